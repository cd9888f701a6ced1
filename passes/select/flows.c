#include "passes/select/flows.h"

#include "passes/timeline/flows.h"

#include <stdlib.h>

/* The latest event of a run is held until it is known whether another follows. */
typedef struct run {
    tc_key id;
    tc_held_details details;
    int64_t time;
    uint64_t offset;
    tc_thread thread;
    uint64_t number; /* among the events that were kept */
    bool has_begun;
} run;

select_flows select_flows_new(select_window *window)
{
    return (select_flows){.window = window, .runs = TC_TABLE_OF(run)};
}

void select_flows_free(select_flows *flows)
{
    for (size_t i = 0; i < flows->runs.count; i++)
        free(tc_details_memory(((run *)tc_table_at(&flows->runs, i))->details));
    tc_table_free(&flows->runs);
}

static tc_status write_latest(select_window *window, run *r, tc_record_kind kind)
{
    tc_record *event = tc_batch_push(window->batch);
    if (!event)
        return TC_ERR_MEMORY;
    select_restore(window, r->details, kind, event);
    event->time = r->time;
    event->offset = r->offset;
    event->thread = r->thread;
    event->as.id = r->id.first;
    r->has_begun = window->has_events = true;
    return TC_OK;
}

static tc_status end_run(select_flows *flows, run *r)
{
    if (r->has_begun)
        TC_TRY(write_latest(flows->window, r, TC_FLOW_END));
    else
        tc_found(flows->window->context, TC_FOUND_CUT_FLOW, r->offset);
    TC_TRY(select_release(flows->window, &r->details, &flows->held_size));
    tc_table_remove(&flows->runs, r);
    return TC_OK;
}

static TC_COLD tc_status end_idle_runs(select_flows *flows, uint64_t offset)
{
    const size_t count = flows->runs.count;
    tc_found(flows->window->context, TC_FOUND_FORGOTTEN_FLOW, offset);
    for (size_t i = count; i-- > 0;) {
        run *r = tc_table_at(&flows->runs, i);
        if (tc_is_idle_flow(flows->event_count - r->number, count))
            TC_TRY(end_run(flows, r));
    }
    return TC_OK;
}

tc_status select_take_flow(select_flows *flows, const tc_record *event, bool is_kept)
{
    select_window *window = flows->window;
    const tc_key id = tc_word_key(event->as.id);
    run *r = tc_table_find(&flows->runs, id);
    if (r && (!is_kept || event->kind == TC_FLOW_BEGIN)) {
        TC_TRY(end_run(flows, r));
        r = NULL;
    }
    if (!is_kept)
        return TC_OK;
    if (r) {
        TC_TRY(write_latest(window, r, r->has_begun ? TC_FLOW_STEP : TC_FLOW_BEGIN));
        TC_TRY(select_release(window, &r->details, &flows->held_size));
    } else if (!(r = tc_table_add(&flows->runs, id))) {
        return TC_ERR_MEMORY;
    }
    r->time = event->time;
    r->offset = event->offset;
    r->thread = event->thread;
    r->number = ++flows->event_count;
    TC_TRY(select_hold(&r->details, event, &flows->held_size));
    if (event->kind == TC_FLOW_END)
        return end_run(flows, r);
    while (TC_UNLIKELY(tc_are_too_many_flows(flows->runs.count, flows->held_size)))
        TC_TRY(end_idle_runs(flows, event->offset));
    return TC_OK;
}

tc_status select_end_flows(select_flows *flows)
{
    while (flows->runs.count > 0 && select_has_room(flows->window))
        TC_TRY(end_run(flows, tc_table_at(&flows->runs, flows->runs.count - 1)));
    return TC_OK;
}
