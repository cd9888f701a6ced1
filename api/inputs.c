#include "api/inputs.h"

#include "core/limits.h"
#include "core/options.h"
#include "core/ticks.h"

#include <stdio.h>
#include <stdlib.h>

_Static_assert((int)TRACECONV_FILTER_PID == (int)TC_BY_PID &&
                   (int)TRACECONV_FILTER_TID == (int)TC_BY_TID &&
                   (int)TRACECONV_FILTER_THREAD == (int)TC_BY_THREAD &&
                   (int)TRACECONV_FILTER_CATEGORY == (int)TC_BY_CATEGORY &&
                   (int)TRACECONV_FILTER_NAME == (int)TC_BY_NAME &&
                   (int)TRACECONV_FILTER_INSIDE == (int)TC_BY_INSIDE &&
                   (int)TRACECONV_FILTER_SLOWEST == (int)TC_BY_SLOWEST &&
                   (int)TRACECONV_FILTER_NAME_BY == (int)TC_BY_ARGUMENT,
               "kinds of filter are passed on as they are");

enum {
    KNOWN_FLAGS = TRACECONV_SELECT_TRACE_CLOCK | TRACECONV_SELECT_NO_ARGS
};

static traceconv_status take_filters(api_inputs *inputs, const traceconv_selection *given)
{
    for (size_t i = 0; i < given->filter_count; i++) {
        const traceconv_filter *filter = given->filters ? &given->filters[i] : NULL;
        if (!filter || !filter->glob || (unsigned)filter->kind > TRACECONV_FILTER_NAME_BY ||
            (filter->excludes && filter->kind > TRACECONV_FILTER_NAME))
            return api_refuse(inputs->report,
                              "a filter has no glob, is of no known kind, or cannot exclude");
        const tc_glob glob = {(tc_filter_field)filter->kind, filter->excludes, filter->glob};
        if (tc_buffer_append(&inputs->globs, &glob, sizeof glob) != TC_OK)
            return api_settle(inputs->report, TC_ERR_MEMORY);
    }
    return TRACECONV_OK;
}

static bool is_valid_time(int64_t time, bool is_on_trace_clock)
{
    return time <= TC_LATEST_TIME && time >= (is_on_trace_clock ? -TC_LATEST_TIME : 0);
}

static traceconv_status take_selection(api_inputs *inputs, const traceconv_selection *given)
{
    traceconv_selection own;
    if (!tc_copy_options(&own, sizeof own, given) || (own.flags & ~(uint32_t)KNOWN_FLAGS))
        return api_refuse(inputs->report,
                          "the selection has no size, or a setting that is not known");
    const bool is_absolute = own.flags & TRACECONV_SELECT_TRACE_CLOCK;
    if (!is_valid_time(own.begin, is_absolute) || !is_valid_time(own.end, is_absolute) ||
        own.min_duration < 0 || (own.begin != 0 && own.end != 0 && own.end <= own.begin))
        return api_refuse(inputs->report,
                          "the selection has a time out of range, or ends before it begins");
    const traceconv_status status = take_filters(inputs, &own);
    inputs->own_selection = (tc_selection){.begin = {own.begin != 0, is_absolute, own.begin},
                                           .end = {own.end != 0, is_absolute, own.end},
                                           .globs = TC_ITEMS(tc_glob, &inputs->globs),
                                           .glob_count = TC_ITEM_COUNT(tc_glob, &inputs->globs),
                                           .min_duration = own.min_duration,
                                           .max_depth = own.max_depth,
                                           .no_args = own.flags & TRACECONV_SELECT_NO_ARGS};
    if (!tc_selects_everything(&inputs->own_selection))
        inputs->selection = &inputs->own_selection;
    return status;
}

static bool has_paths(const traceconv_inputs *given)
{
    size_t count = 0;
    while (given->paths && count < given->count && given->paths[count])
        count++;
    return count > 0 && count == given->count;
}

traceconv_status api_open_inputs(api_inputs *inputs, const traceconv_inputs *given)
{
    *inputs = (api_inputs){.report = calloc(1, sizeof *inputs->report)};
    if (!inputs->report)
        return TRACECONV_ERR_MEMORY;
    traceconv_inputs own;
    if (!tc_copy_options(&own, sizeof own, given) || own.count > TC_MAX_INPUTS || !has_paths(&own))
        return api_refuse(inputs->report, "the inputs need their size, and from 1 to 32768 paths");
    inputs->paths = own.paths;
    inputs->count = own.count;
    const traceconv_status status = api_read_options(inputs->report, own.reading, &inputs->reading);
    return status == TRACECONV_OK ? take_selection(inputs, own.selection) : status;
}

static tc_status read_input(const api_inputs *inputs, size_t index, api_input_function *read,
                            void *state)
{
    tc_context *context = &inputs->report->context;
    tc_input_file input;
    TC_TRY(tc_open_input(context, inputs->paths[index], &input));
    tc_status status = inputs->output ? tc_protect_input(context, inputs->output, &input) : TC_OK;
    if (status == TC_OK)
        status = read(state, index, tc_source_from_fd(&input.fd));
    tc_close_input(&input);
    return status;
}

static void blame(tc_error *error, const char *path)
{
    const tc_error bare = *error;
    (void)snprintf(error->message, sizeof error->message, "%.100s: %.150s", path, bare.message);
}

tc_status api_read_inputs(const api_inputs *inputs, api_input_function *read, void *state)
{
    tc_context *context = &inputs->report->context;
    for (size_t i = 0; i < inputs->count; i++) {
        const tc_status status = read_input(inputs, i, read, state);
        if (status != TC_OK && context->failed && inputs->count > 1)
            blame(&context->error, inputs->paths[i]);
        TC_TRY(status);
    }
    return TC_OK;
}

traceconv_status api_close_inputs(api_inputs *inputs, traceconv_status result,
                                  traceconv_report **report)
{
    tc_buffer_free(&inputs->globs);
    if (report)
        *report = inputs->report;
    else
        traceconv_report_free(inputs->report);
    return result;
}
