#include "passes/flow_starts.h"

#include "core/limits.h"
#include "core/table.h"

#include <stdlib.h>

typedef struct starter {
    tc_context *context;
    tc_table open_ids;
} starter;

static tc_status take_flow(starter *s, tc_record *event)
{
    tc_key *open = tc_table_find(&s->open_ids, tc_word_key(event->as.id));
    if (open) {
        if (event->kind == TC_FLOW_END)
            tc_table_remove(&s->open_ids, open);
        return TC_OK;
    }
    if (event->kind == TC_FLOW_END) {
        tc_found(s->context, TC_FOUND_LOST_FLOW_END, event->offset);
        event->kind = TC_REMOVED;
        return TC_OK;
    }
    if (s->open_ids.count == TC_MAX_OPEN_IDS)
        return tc_fail_limit(s->context, event->offset, TC_MAX_OPEN_IDS, "open flows");
    event->kind = TC_FLOW_BEGIN;
    return tc_table_add(&s->open_ids, tc_word_key(event->as.id)) ? TC_OK : TC_ERR_MEMORY;
}

static tc_status start_flows(void *state, tc_job *job)
{
    tc_record *records = tc_batch_records(&job->batch);
    const size_t count = tc_batch_count(&job->batch);
    for (size_t i = 0; i < count; i++) {
        if (tc_is_flow(&records[i]))
            TC_TRY(take_flow(state, &records[i]));
    }
    return TC_OK;
}

static void destroy(void *state)
{
    tc_table_free(&((starter *)state)->open_ids);
    free(state);
}

tc_status tc_add_flow_starts(tc_pipeline *pipeline)
{
    starter *s = malloc(sizeof *s);
    if (!s)
        return TC_ERR_MEMORY;
    *s = (starter){pipeline->context, TC_TABLE_OF(tc_key)};
    tc_pipeline_add(
        pipeline, (tc_stage){.state = s, .run = start_flows, .ordered = true, .destroy = destroy});
    return TC_OK;
}
