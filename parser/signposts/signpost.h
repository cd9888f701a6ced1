/* One signpost, as every export gives it, and what the readers of those exports share. */
#ifndef TC_PARSER_SIGNPOSTS_SIGNPOST_H
#define TC_PARSER_SIGNPOSTS_SIGNPOST_H

#include "core/context.h"
#include "parser/text/scan.h"

#define SP_NULL_ID UINT64_C(0)
#define SP_INVALID_ID UINT64_MAX
#define SP_EXCLUSIVE_ID UINT64_C(0xeeeeb0b5b2b2eeee)

/* Stands for a pid or tid that the export does not give. */
#define SP_UNKNOWN TC_MADE_UP_ID(1)

#define SP_MAX_TIME ((INT64_C(3) << 61) - 1)

typedef enum sp_kind {
    SP_EVENT,
    SP_BEGIN,
    SP_END,
    SP_LOSS, /* a notice that records were dropped */
} sp_kind;

typedef enum sp_scope {
    SP_PROCESS_SCOPE,
    SP_THREAD_SCOPE,
    SP_SYSTEM_SCOPE,
    SP_ROW_SCOPE, /* the begin and the end come from one row, and so have the same offset */
} sp_scope;

typedef enum sp_text {
    SP_SUBSYSTEM,
    SP_CATEGORY,
    SP_NAME,
    SP_MESSAGE,
    SP_LOCATION,
    SP_PROCESS_NAME,
    SP_THREAD_NAME,
    SP_TEXT_COUNT
} sp_text;

typedef struct sp_place {
    uint64_t offset;
    uint64_t line;
} sp_place;

typedef struct signpost {
    sp_place place;
    int64_t time;
    uint64_t ticks; /* `log`'s, until they have become the time */
    uint64_t id;
    uint64_t run; /* tells apart boots or runs, across which nothing pairs */
    tc_thread thread;
    uint32_t table; /* which of an export's tables has it */
    uint8_t kind;   /* an sp_kind */
    uint8_t scope;  /* an sp_scope */
    /* Last, as they are spilled apart. Each is empty, or has TC_SLACK readable bytes after it. */
    tc_bytes texts[SP_TEXT_COUNT];
} signpost;

TC_INLINE void sp_found(tc_context *context, tc_finding finding, sp_place place)
{
    tc_report_add_on_line(&context->report, finding, place.offset, place.line);
}

/* How much input one batch is made of. */
TC_INLINE size_t sp_block_size(const tc_context *context)
{
    return context->batch_size ? context->batch_size : 64 << 10;
}

/* These take the words of any export, in any letter case. */
bool sp_parse_kind(tc_bytes word, signpost *post);
bool sp_parse_scope(tc_bytes word, signpost *post);

/* Stands for the subsystem, category and name. */
uint64_t sp_hash_names(const signpost *post);

#endif
