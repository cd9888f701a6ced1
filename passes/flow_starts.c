#include "passes/flow_starts.h"

#include "core/limits.h"
#include "core/table.h"

#include <stdlib.h>

typedef struct open_id {
    tc_key id;
    uint64_t written_as;
    bool is_open;
    bool is_spoilt; /* a flow under the id itself never ended, so viewers would not start another */
} open_id;

typedef struct starter {
    tc_context *context;
    tc_table open_ids;
    uint64_t alias_count;
} starter;

static tc_status begin_flow(starter *s, tc_record *event, open_id *known)
{
    if (!known && s->open_ids.count == TC_MAX_OPEN_IDS)
        return tc_fail_limit(s->context, event->offset, TC_MAX_OPEN_IDS, "open flows");
    open_id *flow = known ? known : tc_table_add(&s->open_ids, tc_word_key(event->as.id));
    if (!flow)
        return TC_ERR_MEMORY;
    flow->is_open = true;
    flow->is_spoilt = known != NULL;
    if (flow->is_spoilt)
        event->as.id = tc_hash_word(tc_hash_word(1, ++s->alias_count), event->as.id);
    flow->written_as = event->as.id;
    event->kind = TC_FLOW_BEGIN;
    return TC_OK;
}

static tc_status take_flow(starter *s, tc_record *event)
{
    open_id *flow = tc_table_find(&s->open_ids, tc_word_key(event->as.id));
    const bool is_open = flow && flow->is_open;
    if (!is_open && event->kind == TC_FLOW_END) {
        tc_found(s->context, TC_FOUND_LOST_FLOW_END, event->offset);
        event->kind = TC_REMOVED;
        return TC_OK;
    }
    if (!is_open || event->kind == TC_FLOW_BEGIN)
        return begin_flow(s, event, flow);
    event->as.id = flow->written_as;
    flow->is_open = event->kind != TC_FLOW_END;
    if (!flow->is_open && !flow->is_spoilt)
        tc_table_remove(&s->open_ids, flow);
    return TC_OK;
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
    *s = (starter){.context = pipeline->context, .open_ids = TC_TABLE_OF(open_id)};
    tc_pipeline_add(
        pipeline, (tc_stage){.state = s, .run = start_flows, .ordered = true, .destroy = destroy});
    return TC_OK;
}
