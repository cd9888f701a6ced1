/* JSON Lines with a row for each slice and async span, in the order in which they end. */
#ifndef TC_WRITERS_JSONL_WRITER_H
#define TC_WRITERS_JSONL_WRITER_H

#include "passes/analysis/walk.h"

/* Takes what passes/analysis/walk.h does, with arguments. `input_names` has one for each input, or
 * is NULL; it outlives the pipeline. */
tc_status tc_add_table_writer(tc_pipeline *pipeline, tc_subject subject,
                              const char *const *input_names);

#endif
