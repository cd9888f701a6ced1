#include "passes/flow_ids.h"

#include "core/held.h"
#include "core/limits.h"
#include "core/table.h"
#include "core/text.h"
#include "passes/sort/sort.h"

#include <stdlib.h>

/* Each later event of a flow repeats its names, which must not make a batch grow without bound. */
enum {
    MAX_NAME_SIZE = 512
};

typedef struct open_flow {
    tc_key id;
    uint64_t number;
    const tc_string *category; /* kept */
    const tc_string *name;
} open_flow;

typedef struct numberer {
    tc_context *context;
    tc_table flows;
    uint64_t flow_count;
    size_t held_size;
} numberer;

/* Events in this batch or earlier ones may still point to the string. */
static tc_status release_name(numberer *n, tc_batch *batch, const tc_string **name)
{
    void *memory = tc_string_memory(*name);
    TC_TRY(tc_batch_adopt(batch, memory));
    n->held_size -= memory ? (*name)->size : 0;
    *name = NULL;
    return TC_OK;
}

static tc_status replace_name(numberer *n, tc_batch *batch, const tc_string *name, uint64_t offset,
                              const tc_string **kept)
{
    TC_TRY(release_name(n, batch, kept));
    if (name->size <= MAX_NAME_SIZE) {
        *kept = tc_string_keep(name);
    } else {
        tc_found(n->context, TC_FOUND_SHORTENED, offset);
        *kept = tc_string_new(tc_shorten(tc_string_bytes(name), MAX_NAME_SIZE));
    }
    if (!*kept)
        return TC_ERR_MEMORY;
    n->held_size += tc_string_lasts(*kept) ? 0 : (*kept)->size;
    if (n->held_size > TC_MAX_HELD_BYTES)
        return tc_fail_limit(n->context, offset, TC_MAX_HELD_BYTES, "bytes in open flows");
    return TC_OK;
}

static tc_status begin_flow(numberer *n, tc_batch *batch, tc_record *event, open_flow **flow)
{
    *flow = tc_table_get(&n->flows, tc_word_key(event->as.id));
    if (!*flow)
        return TC_ERR_MEMORY;
    if (n->flows.count > TC_MAX_OPEN_IDS)
        return tc_fail_limit(n->context, event->offset, TC_MAX_OPEN_IDS, "open flows");
    event->kind = TC_FLOW_BEGIN;
    (*flow)->number = ++n->flow_count;
    TC_TRY(replace_name(n, batch, event->category, event->offset, &(*flow)->category));
    return replace_name(n, batch, event->name, event->offset, &(*flow)->name);
}

static tc_status number_event(numberer *n, tc_batch *batch, tc_record *event)
{
    open_flow *flow = tc_table_find(&n->flows, tc_word_key(event->as.id));
    if (!flow && event->kind == TC_FLOW_END) {
        tc_found(n->context, TC_FOUND_LOST_FLOW_END, event->offset);
        event->kind = TC_REMOVED;
        return TC_OK;
    }
    if (!flow || event->kind == TC_FLOW_BEGIN)
        TC_TRY(begin_flow(n, batch, event, &flow));
    event->as.id = flow->number;
    event->category = flow->category;
    event->name = flow->name;
    if (event->kind == TC_FLOW_END) {
        TC_TRY(release_name(n, batch, &flow->category));
        TC_TRY(release_name(n, batch, &flow->name));
        tc_table_remove(&n->flows, flow);
    }
    return TC_OK;
}

static tc_status number_job(void *state, tc_job *job)
{
    tc_record *records = tc_batch_records(&job->batch);
    const size_t count = tc_batch_count(&job->batch);
    /* Flows come out of their sort in batches of their own. */
    if (count == 0 || !tc_is_flow(&records[0]))
        return TC_OK;
    for (size_t i = 0; i < count; i++)
        TC_TRY(number_event(state, &job->batch, &records[i]));
    return TC_OK;
}

static void destroy(void *state)
{
    numberer *n = state;
    for (size_t i = 0; i < n->flows.count; i++) {
        const open_flow *flow = tc_table_at(&n->flows, i);
        free(tc_string_memory(flow->category));
        free(tc_string_memory(flow->name));
    }
    tc_table_free(&n->flows);
    free(n);
}

tc_status tc_add_flow_ids(tc_pipeline *pipeline)
{
    TC_TRY(tc_add_sort(pipeline, TC_FLOW_KINDS, NULL));
    numberer *n = malloc(sizeof *n);
    if (!n)
        return TC_ERR_MEMORY;
    *n = (numberer){.context = pipeline->context, .flows = TC_TABLE_OF(open_flow)};
    tc_pipeline_add(pipeline,
                    (tc_stage){.state = n, .run = number_job, .ordered = true, .destroy = destroy});
    return TC_OK;
}
