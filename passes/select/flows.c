#include "passes/select/flows.h"

#include "core/limits.h"

/* The latest event of a run is held until it is known whether another follows. */
typedef struct run {
    tc_key id;
    tc_held latest;
    bool has_begun;
} run;

select_flows select_flows_new(select_window *window)
{
    return (select_flows){.window = window, .runs = TC_TABLE_OF(run)};
}

void select_flows_free(select_flows *flows)
{
    for (size_t i = 0; i < flows->runs.count; i++)
        tc_held_free(&((run *)tc_table_at(&flows->runs, i))->latest);
    tc_table_free(&flows->runs);
}

static tc_status write_latest(select_window *window, run *r, tc_record_kind kind)
{
    r->latest.record.kind = (uint8_t)kind;
    r->has_begun = window->has_events = true;
    return tc_batch_add(window->batch, &r->latest.record);
}

static tc_status end_run(select_flows *flows, run *r)
{
    if (r->has_begun)
        TC_TRY(write_latest(flows->window, r, TC_FLOW_END));
    else
        tc_found(flows->window->context, TC_FOUND_CUT_FLOW, r->latest.record.offset);
    TC_TRY(select_release(flows->window, &r->latest));
    tc_table_remove(&flows->runs, r);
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
        TC_TRY(select_release(window, &r->latest));
    } else if (flows->runs.count == TC_MAX_OPEN_IDS) {
        return tc_fail_limit(window->context, event->offset, TC_MAX_OPEN_IDS, "open flows");
    } else if (!(r = tc_table_add(&flows->runs, id))) {
        return TC_ERR_MEMORY;
    }
    TC_TRY(select_hold(window, &r->latest, event));
    return event->kind == TC_FLOW_END ? end_run(flows, r) : TC_OK;
}

tc_status select_end_flows(select_flows *flows)
{
    while (flows->runs.count > 0)
        TC_TRY(end_run(flows, tc_table_at(&flows->runs, flows->runs.count - 1)));
    return TC_OK;
}
