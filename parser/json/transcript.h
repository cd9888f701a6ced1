/* Gives out the input's own text beside its records, as core/json_text.h describes. */
#ifndef TC_PARSER_JSON_TRANSCRIPT_H
#define TC_PARSER_JSON_TRANSCRIPT_H

#include "parser/json/steps.h"

/* How things stood before a step. */
typedef struct json_step_start {
    json_place place;
    size_t record_count;
    uint64_t sample_bytes;
    bool is_in_zeroed_line;
} json_step_start;

tc_status json_transcribe_step(json_walker *w, json_step_start start, tc_bytes text);

/* The rest do nothing unless the transcript is wanted. The first is for space within a value. */
tc_status json_transcribe_space(json_walker *w, tc_bytes space);
/* Closes the value that damage has cut off, before the copier does. */
tc_status json_transcribe_damage(json_walker *w);
tc_status json_flush_transcript(json_walker *w);
tc_status json_end_transcript(json_walker *w);

#endif
