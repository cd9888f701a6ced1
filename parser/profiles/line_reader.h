/* The stage that reads a profile which is made of lines. */
#ifndef TC_PARSER_PROFILES_LINE_READER_H
#define TC_PARSER_PROFILES_LINE_READER_H

#include "core/pipeline.h"
#include "parser/profiles/builder.h"
#include "parser/text/lines.h"

/* The first member of a format's own reader, whose others start as zero. */
typedef struct profile_line_reader {
    const struct profile_line_format *format;
    profile_builder builder; /* it has the place of the line at hand */
    tc_line_reader lines;
    bool has_started;
    bool has_ended;
} profile_line_reader;

typedef struct profile_line_format {
    size_t size; /* of its reader */
    /* Sees as much of the input as a probe does, however that arrives. */
    tc_status (*start)(profile_line_reader *reader, tc_bytes start);
    tc_status (*take)(profile_line_reader *reader, const tc_line *line);
    tc_status (*finish)(profile_line_reader *reader);
    void (*release)(profile_line_reader *reader); /* may be NULL */
} profile_line_format;

tc_status profile_add_line_reader(tc_pipeline *pipeline, tc_input *input,
                                  const profile_line_format *format);

/* DOS's end-of-file mark counts as blank. */
TC_INLINE bool profile_is_blank(tc_bytes line)
{
    return tc_count_blanks(line) == line.size || tc_text_is(line, "\x1a");
}

#endif
