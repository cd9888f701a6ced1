#include "api/inputs.h"
#include "convert/stats.h"

typedef struct gatherer {
    api_inputs inputs;
    traceconv_timing_function *take;
    void *user;
    tc_stats stats;
} gatherer;

static tc_status pool_input(void *state, size_t index, tc_byte_source source)
{
    gatherer *g = state;
    (void)index;
    return tc_stats_add(&g->stats, source, &g->inputs.reading);
}

static tc_status give_rows(const gatherer *g, const tc_buffer *rows)
{
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_timing_row, rows); i++) {
        const tc_timing_row *row = &TC_ITEMS(tc_timing_row, rows)[i];
        const traceconv_timing given = {.name = row->name->bytes,
                                        .name_size = row->name->size,
                                        .count = row->timing->count,
                                        .self = tc_saturate(row->timing->self),
                                        .total = tc_saturate(row->timing->total),
                                        .p50 = row->p50,
                                        .p99 = row->p99,
                                        .max = row->timing->max,
                                        .is_async = row->timing->is_async};
        if (!g->take(g->user, &given))
            return TC_END;
    }
    return TC_OK;
}

static tc_status give_timings(gatherer *g)
{
    TC_TRY(api_read_inputs(&g->inputs, pool_input, g));
    TC_TRY(tc_stats_finish(&g->stats));
    TC_TRY(give_rows(g, &g->stats.rankings[TC_RANK_BY_SELF]));
    return give_rows(g, &g->stats.rankings[TC_RANK_ASYNC]);
}

static traceconv_status gather(gatherer *g)
{
    traceconv_report *report = g->inputs.report;
    if (!g->take)
        return api_refuse(report, "there is no function to take the timings");
    g->inputs.own_selection.guards_self_times = true;
    const tc_stats_options options = {
        .top = SIZE_MAX, .selection = g->inputs.selection, .has_only_timings = true};
    tc_stats_init(&g->stats, &report->context, &options);
    const tc_status status = give_timings(g);
    tc_stats_free(&g->stats);
    return api_settle(report, status);
}

traceconv_status traceconv_each_timing(const traceconv_inputs *inputs,
                                       traceconv_timing_function *take, void *user,
                                       traceconv_report **report)
{
    gatherer g = {.take = take, .user = user};
    traceconv_status status = api_open_inputs(&g.inputs, inputs);
    if (status == TRACECONV_OK)
        status = gather(&g);
    return api_close_inputs(&g.inputs, status, report);
}
