#include "passes/timeline/flows.h"

#include "core/held.h"
#include "core/text.h"

/* Each later event of a flow repeats its names, which must not make a batch grow without bound. */
enum {
    MAX_NAME_SIZE = 512
};

typedef struct open_flow {
    tc_key id;
    uint64_t number;
    uint64_t arrow; /* the one that leaves its latest event */
    int64_t latest_start;
    int64_t latest_time;
    uint64_t latest_tid;
    tc_kept_names names;
} open_flow;

tc_flows tc_flows_new(tc_context *context, tc_flow_form form)
{
    return (tc_flows){.context = context, .form = form, .open = TC_TABLE_OF(open_flow)};
}

void tc_flows_free(tc_flows *flows)
{
    for (size_t i = 0; i < flows->open.count; i++)
        tc_free_names(&((open_flow *)tc_table_at(&flows->open, i))->names);
    tc_table_free(&flows->open);
}

static tc_status shorten(const tc_flows *flows, tc_batch *batch, uint64_t offset,
                         const tc_string **name)
{
    if ((*name)->size <= MAX_NAME_SIZE)
        return TC_OK;
    tc_found(flows->context, TC_FOUND_SHORTENED, offset);
    const tc_bytes text = tc_shorten(tc_string_bytes(*name), MAX_NAME_SIZE);
    *name = tc_batch_string(batch, text.data, text.size);
    return *name ? TC_OK : TC_ERR_MEMORY;
}

static tc_status begin_flow(tc_flows *flows, tc_batch *batch, tc_record *event, open_flow **flow)
{
    *flow = tc_table_get(&flows->open, tc_word_key(event->as.id));
    if (!*flow)
        return TC_ERR_MEMORY;
    event->kind = TC_FLOW_BEGIN;
    (*flow)->number = ++flows->flow_count;
    if (flows->form != TC_FLOWS_UNIFORM)
        return TC_OK;

    TC_TRY(shorten(flows, batch, event->offset, &event->category));
    TC_TRY(shorten(flows, batch, event->offset, &event->name));
    TC_TRY(tc_release_names(&(*flow)->names, batch, &flows->held_size));
    return tc_keep_names(&(*flow)->names, event, &flows->held_size);
}

static tc_status close_flow(tc_flows *flows, tc_batch *batch, open_flow *flow)
{
    TC_TRY(tc_release_names(&flow->names, batch, &flows->held_size));
    tc_table_remove(&flows->open, flow);
    return TC_OK;
}

static TC_COLD tc_status forget_idle_flows(tc_flows *flows, tc_batch *batch, uint64_t offset)
{
    const size_t count = flows->open.count;
    for (size_t i = count; i-- > 0;) {
        open_flow *flow = tc_table_at(&flows->open, i);
        if (!tc_is_idle_flow(flows->arrow_count - flow->arrow, count))
            continue;
        tc_found(flows->context, TC_FOUND_FORGOTTEN_FLOW, offset);
        TC_TRY(close_flow(flows, batch, flow));
    }
    return TC_OK;
}

tc_status tc_follow_flow(tc_flows *flows, tc_batch *batch, tc_record *event, int64_t slice_start,
                         tc_flow_link *link)
{
    open_flow *flow = tc_table_find(&flows->open, tc_word_key(event->as.id));
    *link = (tc_flow_link){0};
    if (!flow && event->kind == TC_FLOW_END) {
        tc_found(flows->context, TC_FOUND_LOST_FLOW_END, event->offset);
        event->kind = TC_REMOVED;
        return TC_OK;
    }
    if (!flow || event->kind == TC_FLOW_BEGIN)
        TC_TRY(begin_flow(flows, batch, event, &flow));
    else
        *link = (tc_flow_link){.arrow_in = flow->arrow, .source_start = flow->latest_start};
    link->is_instant =
        link->arrow_in && event->time == flow->latest_time && event->thread.tid != flow->latest_tid;

    if (flows->form != TC_FLOWS_AS_GIVEN)
        event->as.id = flow->number;
    if (flows->form == TC_FLOWS_UNIFORM) {
        event->category = flow->names.category;
        event->name = flow->names.name;
    }
    if (event->kind == TC_FLOW_END)
        return close_flow(flows, batch, flow);
    link->arrow_out = flow->arrow = ++flows->arrow_count;
    flow->latest_start = slice_start;
    flow->latest_time = event->time;
    flow->latest_tid = event->thread.tid;
    while (TC_UNLIKELY(tc_are_too_many_flows(flows->open.count, flows->held_size)))
        TC_TRY(forget_idle_flows(flows, batch, event->offset));
    return TC_OK;
}
