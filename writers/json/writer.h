/* The writer of Chrome JSON. It takes records with viewer ids.
 *
 * Scheduling goes in a string after the events, so the writer has two parts, and the stages that
 * hold scheduling back and prepare it go between them. */
#ifndef TC_WRITERS_JSON_WRITER_H
#define TC_WRITERS_JSON_WRITER_H

#include "core/pipeline.h"

typedef struct tc_json_writer tc_json_writer;

/* The round offset that is subtracted from times too large for viewers. Zeroed, the first event is
 * to choose it. */
typedef struct tc_json_base {
    bool is_chosen;
    int64_t offset;
} tc_json_base;

/* Does nothing if the offset has been chosen. */
void json_choose_base(tc_context *context, tc_json_base *base, const tc_record *first);

/* Outputs that are to stay on one clock share a `base`, which may be NULL. The pipeline owns
 * *writer. Scheduling records go on in time order, for the ending. */
tc_status tc_add_json_events(tc_pipeline *pipeline, bool rebase, tc_json_base *base,
                             tc_json_writer **writer);
void tc_add_json_ending(tc_pipeline *pipeline, tc_json_writer *writer);

#endif
