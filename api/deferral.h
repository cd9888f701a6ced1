/* JSON output is a copy only if all records come from one JSON reader, with changes that their text
 * can take. That is known at the end, so until then they wait here. */
#ifndef TC_API_DEFERRAL_H
#define TC_API_DEFERRAL_H

#include "api/handles.h"
#include "passes/sort/spool.h"

typedef struct api_deferral {
    tc_spool records;
    tc_buffer text;
    bool can_copy;
} api_deferral;

/* Follows the writer's copy of `record`, the last in `batch`, with its text if it has one. */
tc_status api_add_json_text(api_deferral *deferral, const traceconv_record *record,
                            tc_batch *batch);

/* Appends a stage that gives the records back, with their text only if it is to be copied. */
void api_add_replay(tc_pipeline *pipeline, api_deferral *deferral);

void api_deferral_free(api_deferral *deferral);

#endif
