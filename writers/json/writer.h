/* The writer of Chrome JSON. It takes records with viewer ids.
 *
 * Scheduling goes in a string after the events, so the writer has two parts, and the stages that
 * hold scheduling back and prepare it go between them. */
#ifndef TC_WRITERS_JSON_WRITER_H
#define TC_WRITERS_JSON_WRITER_H

#include "core/pipeline.h"

typedef struct tc_json_writer tc_json_writer;

/* With `rebase`, times too large for viewers have a round offset subtracted. The pipeline owns
 * *writer. */
tc_status tc_add_json_events(tc_pipeline *pipeline, bool rebase, tc_json_writer **writer);
void tc_add_json_ending(tc_pipeline *pipeline, tc_json_writer *writer);

#endif
