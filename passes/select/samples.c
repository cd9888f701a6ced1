#include "passes/select/samples.h"

#include "core/sample.h"

/* The name of all samples, by which they can be kept or left out whole. */
static bool is_named_whole(const tc_selection *selection, bool excludes)
{
    for (size_t i = 0; i < selection->glob_count; i++) {
        const tc_glob *glob = &selection->globs[i];
        if (glob->field == TC_BY_NAME && glob->excludes == excludes &&
            strcmp(glob->pattern, "backtrace") == 0)
            return true;
    }
    return false;
}

static tc_status test_frame(select_filter *filter, tc_filter_field field, const tc_arg *frame,
                            bool *passes)
{
    tc_frame_name_room room;
    *passes = true;
    return select_test_symbol(filter, field, tc_function_of(frame, &room), passes);
}

static tc_status filter_frames(select_window *window, tc_record *sample, bool is_inside,
                               bool *passes)
{
    select_filter *filter = &window->filter;
    const uint64_t max_depth = filter->selection->max_depth;
    const bool keeps_any_name = is_named_whole(filter->selection, false);
    const uint32_t count = tc_frame_count(sample);
    tc_arg *args = tc_arena_alloc(&window->batch->arena, sample->arg_count * sizeof *args);
    if (!args)
        return TC_ERR_MEMORY;
    uint32_t first = count;
    for (uint32_t i = count; i-- > 0 && (max_depth == 0 || count - first < max_depth);) {
        if (!is_inside)
            TC_TRY(test_frame(filter, TC_BY_INSIDE, &sample->args[i], &is_inside));
        bool is_kept = is_inside;
        if (is_inside && !keeps_any_name)
            TC_TRY(test_frame(filter, TC_BY_NAME, &sample->args[i], &is_kept));
        if (is_kept)
            args[--first] = sample->args[i];
    }
    for (uint32_t i = count; i < sample->arg_count; i++)
        args[i] = sample->args[i];
    *passes = first < count;
    sample->args = args + first;
    sample->arg_count -= first;
    return TC_OK;
}

tc_status select_test_sample(select_window *window, tc_record *sample, bool is_in_focus,
                             bool *passes)
{
    select_filter *filter = &window->filter;
    const tc_selection *selection = filter->selection;
    if (sample->as.sample.has_no_time && (selection->begin.is_set || selection->end.is_set))
        return tc_fail(window->context, TC_ERR_FORMAT,
                       "the profile has no times, so --begin, --end and --for cannot cut it");
    /* A copy of JSON has only the place of a sample's text. */
    if (tc_frame_count(sample) == 0 || sample->args[0].type == TC_ARG_SOURCE) {
        *passes &= is_in_focus;
        return select_test_names(filter, sample, passes);
    }
    TC_TRY(select_test_symbol(filter, TC_BY_CATEGORY, sample->category, passes));
    *passes &= !is_named_whole(selection, true) &&
               (is_in_focus || !select_has_globs(filter, TC_BY_SLOWEST));
    const bool may_change =
        !is_in_focus || select_has_globs(filter, TC_BY_NAME) || selection->max_depth > 0;
    return *passes && may_change ? filter_frames(window, sample, is_in_focus, passes) : TC_OK;
}
