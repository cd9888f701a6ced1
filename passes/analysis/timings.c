#include "passes/analysis/timings.h"

#include <math.h>

#define NOT_PICKED UINT32_MAX

static tc_timing *timing_at(const tc_timings *t, uint32_t index)
{
    return &TC_ITEMS(tc_timing, &t->timings)[index];
}

static TC_COLD tc_status add_timing(tc_timings *t, uint32_t name, bool is_async)
{
    const size_t count = TC_ITEM_COUNT(tc_timing, &t->timings) + 1;
    TC_TRY(tc_extend_zeroed(&t->places, 2 * ((size_t)name + 1), sizeof(uint32_t)));
    TC_TRY(tc_extend_zeroed(&t->amounts, t->options.amount_name ? count : 0, sizeof(tc_amount)));
    const tc_timing added = {.name = name, .is_async = is_async};
    TC_ITEMS(uint32_t, &t->places)[2 * name + is_async] = (uint32_t)count;
    return tc_buffer_append(&t->timings, &added, sizeof added);
}

TC_INLINE tc_status find_timing(tc_timings *t, const tc_string *text, uint64_t offset,
                                bool is_async, uint32_t *index)
{
    uint32_t name = 0;
    TC_TRY(tc_names_number(&t->names, text, offset, &name));
    const size_t place = 2 * name + is_async;
    if (TC_UNLIKELY(place >= TC_ITEM_COUNT(uint32_t, &t->places) ||
                    TC_ITEMS(uint32_t, &t->places)[place] == 0))
        TC_TRY(add_timing(t, name, is_async));
    *index = TC_ITEMS(uint32_t, &t->places)[place] - 1;
    return TC_OK;
}

/* A slice's tally is the index of its timing, or NOT_PICKED. */
static tc_status begin_slice(void *state, tc_slice *slice, const tc_slice *parent,
                             const tc_record *begin)
{
    tc_timings *t = state;
    (void)parent;
    bool is_picked = !(slice->is_async && t->options.pools_spans && tc_goes_by_samples(t->subject));
    if (t->only.fields)
        TC_TRY(select_test_symbol(&t->only, TC_BY_NAME, begin->name, &is_picked));
    if (!is_picked) {
        slice->tally = NOT_PICKED;
        return TC_OK;
    }
    TC_TRY(find_timing(t, begin->name, begin->offset, slice->is_async && !t->options.pools_spans,
                       &slice->tally));

    tc_timing *timing = timing_at(t, slice->tally);
    const tc_key key = {slice->root, slice->tally};
    slice->is_recursive =
        timing->open_on == slice->root ||
        (timing->open_elsewhere_count > 0 && tc_table_find(&t->open_elsewhere, key));
    if (slice->is_recursive)
        return TC_OK;
    if (TC_LIKELY(timing->open_on == 0)) {
        timing->open_on = slice->root;
        return TC_OK;
    }
    timing->open_elsewhere_count++;
    return tc_table_add(&t->open_elsewhere, key) ? TC_OK : TC_ERR_MEMORY;
}

static void end_outermost(tc_timings *t, tc_timing *timing, const tc_slice *slice)
{
    timing->total += slice->duration;

    if (TC_LIKELY(timing->open_on == slice->root)) {
        timing->open_on = 0;
        return;
    }
    timing->open_elsewhere_count--;
    tc_table_remove(&t->open_elsewhere,
                    tc_table_find(&t->open_elsewhere, (tc_key){slice->root, slice->tally}));
}

static bool is_number(const tc_arg *arg)
{
    if (arg->type == TC_ARG_DOUBLE)
        return isfinite(arg->value.real);
    return (arg->type >= TC_ARG_INT32 && arg->type <= TC_ARG_UINT64) ||
           arg->type == TC_ARG_POINTER || arg->type == TC_ARG_KOID;
}

static const tc_arg *find_arg(const tc_record *event, const char *name)
{
    for (uint32_t i = event ? event->arg_count : 0; i > 0; i--) {
        const tc_arg *arg = &event->args[i - 1];
        if (arg->type <= TC_ARG_JSON && tc_string_equals(arg->name, name))
            return arg;
    }
    return NULL;
}

static void add_amount(tc_timings *t, const tc_slice *slice, const tc_record *end)
{
    const tc_arg *arg = find_arg(end, t->options.amount_name);
    if (!arg)
        arg = find_arg(slice->begin, t->options.amount_name);
    if (!arg || !is_number(arg))
        return;
    tc_amount *amount = &TC_ITEMS(tc_amount, &t->amounts)[slice->tally];
    amount->is_present = true;
    amount->has_reals |= arg->type == TC_ARG_DOUBLE;
    if (arg->type == TC_ARG_DOUBLE)
        amount->reals += arg->value.real;
    else if (arg->type == TC_ARG_INT32 || arg->type == TC_ARG_INT64)
        amount->integers += arg->value.i;
    else
        amount->integers += arg->value.u;
}

static tc_status end_slice(void *state, tc_job *job, const tc_slice *slice, const tc_record *end)
{
    tc_timings *t = state;
    (void)job;
    t->totals.span_count += slice->is_async;
    t->totals.slice_count += !slice->is_async;
    t->totals.slice_time += slice->is_async ? 0 : tc_self_time(slice);
    if (slice->tally == NOT_PICKED)
        return TC_OK;
    tc_timing *timing = timing_at(t, slice->tally);
    timing->count++;
    timing->self += tc_self_time(slice);
    timing->durations += slice->duration;
    if (slice->duration > timing->max)
        timing->max = slice->duration;
    if (!slice->is_recursive)
        end_outermost(t, timing, slice);
    if (t->options.amount_name)
        add_amount(t, slice, end);
    return t->options.skips_percentiles
               ? TC_OK
               : tc_durations_add(&t->durations, slice->tally, slice->duration);
}

static tc_status add_frame(tc_timings *t, const tc_string *name, uint64_t offset, uint64_t weight,
                           bool is_innermost)
{
    bool is_picked = true;
    uint32_t index = 0;
    if (t->only.fields)
        TC_TRY(select_test_symbol(&t->only, TC_BY_NAME, name, &is_picked));
    if (!is_picked)
        return TC_OK;
    TC_TRY(find_timing(t, name, offset, false, &index));
    tc_timing *timing = timing_at(t, index);
    timing->self += is_innermost ? weight : 0;
    if (timing->latest_sample != t->totals.sample_count) {
        timing->latest_sample = t->totals.sample_count;
        timing->total += weight;
        timing->count++;
    }
    return TC_OK;
}

static tc_status add_sample(void *state, const tc_record *sample)
{
    tc_timings *t = state;
    uint64_t weight = 0;
    if (!tc_weigh(&t->weigher, sample, &weight))
        return TC_OK;
    t->totals.sample_count++;
    t->totals.sample_weight += weight;
    const uint32_t count = tc_frame_count(sample);
    for (uint32_t i = 0; i < count; i++) {
        tc_frame_name_room room;
        TC_TRY(
            add_frame(t, tc_function_of(&sample->args[i], &room), sample->offset, weight, i == 0));
    }
    return count > 0 ? TC_OK : add_frame(t, &tc_empty_string, sample->offset, weight, true);
}

tc_timings tc_timings_new(tc_context *context, const tc_timing_options *options)
{
    return (tc_timings){.options = *options,
                        .only = select_filter_new(options->only),
                        .weigher = {.context = context, .is_quiet = options->is_second_walk},
                        .names = tc_names_new(context),
                        .open_elsewhere = TC_TABLE_OF(tc_key),
                        .durations = tc_durations_new(context)};
}

tc_status tc_add_timings(tc_pipeline *pipeline, tc_subject subject, tc_timings *timings)
{
    timings->subject = subject;
    return tc_add_slice_walk(
        pipeline, subject,
        (tc_slice_visitor){.state = timings,
                           .holds_begins = timings->options.amount_name != NULL,
                           .is_second = timings->options.is_second_walk,
                           .begin = begin_slice,
                           .end = end_slice,
                           .sample = add_sample});
}

tc_status tc_find_timing_percentiles(tc_timings *timings, tc_percentiles *wanted, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        wanted[i].count = timing_at(timings, wanted[i].series)->count;
        wanted[i].max = timing_at(timings, wanted[i].series)->max;
    }
    return tc_find_percentiles(
        &timings->durations, (uint32_t)TC_ITEM_COUNT(tc_timing, &timings->timings), wanted, count);
}

void tc_timings_free(tc_timings *timings)
{
    select_filter_free(&timings->only);
    tc_names_free(&timings->names);
    tc_buffer_free(&timings->places);
    tc_buffer_free(&timings->timings);
    tc_buffer_free(&timings->amounts);
    tc_table_free(&timings->open_elsewhere);
    tc_durations_free(&timings->durations);
}
