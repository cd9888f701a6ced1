/* Makes samples of what parser/profiles/v8.c has taken in. Each lasts until the next. */
#include "core/ticks.h"
#include "parser/profiles/v8.h"

#include <stdlib.h>

enum {
    USUAL_INTERVAL = 1000000
};

static int compare_parts(const void *first, const void *second)
{
    const v8_part *a = first;
    const v8_part *b = second;
    if (a->profile != b->profile)
        return a->profile < b->profile ? -1 : 1;
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static tc_status add_frames(v8_profiles *v8, uint32_t profile, uint64_t id)
{
    profile_builder *b = v8->builder;
    const uint64_t visit = ++v8->release.visit;
    while (!b->is_too_deep) {
        v8_node *node = tc_table_find(&v8->nodes, (tc_key){profile, id});
        if (node && node->visit == visit) {
            profile_found_about(b, TC_FOUND_BROKEN_STACK, "a cycle of nodes");
            break;
        }
        profile_frame frame = node ? node->frame : (profile_frame){0};
        if (!frame.function) {
            profile_found_about(b, TC_FOUND_BROKEN_STACK, "a node that is not defined");
            TC_TRY(profile_make_placeholder(b, "node", id, &frame));
        }
        if (!node || !node->is_root || b->args.size == 0)
            TC_TRY(profile_add_frame(b, frame));
        if (!node || !node->has_parent)
            break;
        node->visit = visit;
        id = node->parent;
    }
    return TC_OK;
}

static tc_record sample_of(const v8_profiles *v8, uint32_t profile, uint64_t offset)
{
    tc_record sample = tc_record_of(TC_BACKTRACE);
    sample.offset = v8->builder->offset = offset;
    sample.thread = v8_profile_at(v8, profile)->thread;
    sample.as.sample.is_in_document_keys = sample.as.sample.is_from_events =
        v8->builder->is_in_events;
    return sample;
}

static tc_status add_weight(profile_builder *b, const char *name, const char *unit, int64_t weight)
{
    const tc_string *type;
    TC_TRY(profile_make_type(b, tc_text_of(name), tc_text_of(unit), PROFILE_FOR_SAMPLE, &type));
    return profile_add_weight(b, type, weight);
}

static int64_t difference(int64_t later, int64_t earlier)
{
    return later > earlier ? tc_time_after(later, -earlier) : 0;
}

/* As in DevTools, the last sample lasts as long as the others do on average. */
static int64_t length_of_earliest(const v8_release *r, const v8_profile *profile)
{
    const int64_t time = r->window[0].time;
    if (r->window_count > 1)
        return difference(r->window[1].time, time);
    if (r->has_end)
        return difference(r->clock, time);
    if (r->count > 0)
        return difference(time, r->first_time) / (int64_t)r->count;
    return profile->end > time ? difference(profile->end, time) : USUAL_INTERVAL;
}

/* NULL unless that is a function of the program, and not one of V8's own states. */
static const v8_node *find_outermost_function(v8_profiles *v8, uint64_t id)
{
    const v8_node *outermost = NULL;
    const v8_node *node = tc_table_find(&v8->nodes, (tc_key){v8->release.profile, id});
    for (size_t depth = 0; node && !node->is_root && depth < TC_MAX_SAMPLE_DEPTH; depth++) {
        outermost = node;
        node = node->has_parent
                   ? tc_table_find(&v8->nodes, (tc_key){v8->release.profile, node->parent})
                   : NULL;
    }
    const tc_string *name = outermost ? outermost->frame.function : NULL;
    return !name || tc_string_equals(name, "(idle)") || tc_string_equals(name, "(program)") ||
                   tc_string_equals(name, "(garbage collector)")
               ? NULL
               : outermost;
}

/* V8 gives no stack while it collects garbage, or where it fails to unwind one. As DevTools does,
 * we take a lone "(program)" within one outermost function for the second. */
static bool lies_on_previous(v8_profiles *v8)
{
    const v8_release *r = &v8->release;
    const tc_buffer *frames = &v8->builder->args;
    const tc_string *name = TC_ITEMS(tc_arg, frames)->value.string;
    if (frames->size != sizeof(tc_arg))
        return false;
    if (!tc_string_equals(name, "(program)") || r->count == 0 || r->window_count < 2)
        return tc_string_equals(name, "(garbage collector)");
    const v8_node *before = find_outermost_function(v8, r->latest_node);
    return before && before == find_outermost_function(v8, r->window[1].node);
}

static tc_status release_earliest(v8_profiles *v8)
{
    v8_release *r = &v8->release;
    profile_builder *b = v8->builder;
    tc_record sample = sample_of(v8, r->profile, r->window[0].offset);
    sample.time = r->window[0].time;
    TC_TRY(add_frames(v8, r->profile, r->window[0].node));
    sample.as.sample.lies_on_previous = lies_on_previous(v8);
    r->latest_node = r->window[0].node;
    TC_TRY(
        add_weight(b, "cpu", "nanoseconds", length_of_earliest(r, v8_profile_at(v8, r->profile))));
    if (r->count++ == 0)
        r->first_time = sample.time;
    memmove(r->window, r->window + 1, --r->window_count * sizeof *r->window);
    return profile_finish_sample(b, &sample);
}

/* The interval for the samples of a part that has too few times. */
static int64_t guess_step(const v8_release *r, const v8_profile *profile, const v8_part *part)
{
    if (profile->end > r->clock && !profile->has_absolute_times)
        return difference(profile->end, r->clock) / (int64_t)(profile_range_size(part->nodes) + 1);
    if (r->timed_count > 1 && r->count > 0)
        return difference(r->clock, r->first_time) / (int64_t)(r->timed_count - 1);
    return USUAL_INTERVAL;
}

static tc_status advance_clock(v8_profiles *v8, v8_part *part)
{
    v8_release *r = &v8->release;
    const v8_profile *profile = v8_profile_at(v8, part->profile);
    int64_t time = 0;
    if (profile_range_size(part->times) > 0) {
        TC_TRY(profile_list_take(&v8->times, &part->times, &time));
        r->clock = tc_time_after(profile->has_absolute_times ? 0 : r->clock, time);
        r->timed_count++;
        r->step = 0;
        return TC_OK;
    }
    if (r->step == 0)
        r->step = guess_step(r, profile, part);
    tc_found(v8->builder->context, TC_FOUND_UNEVEN_LISTS, part->offset);
    r->clock = tc_time_after(r->clock, r->step);
    return TC_OK;
}

/* A delta can be negative, so samples pass through a window that puts them in order. */
static tc_status admit_sample(v8_profiles *v8, v8_part *part)
{
    v8_release *r = &v8->release;
    int64_t node = 0;
    TC_TRY(advance_clock(v8, part));
    TC_TRY(profile_list_take(&v8->sampled_nodes, &part->nodes, &node));
    size_t place = r->window_count++;
    for (; place > 0 && r->window[place - 1].time > r->clock; place--)
        r->window[place] = r->window[place - 1];
    r->window[place] = (v8_sample){r->clock, (uint64_t)node, part->offset};
    return TC_OK;
}

static void start_profile(v8_profiles *v8, uint32_t profile)
{
    v8_release *r = &v8->release;
    r->profile = profile;
    r->clock = v8_profile_at(v8, profile)->start;
    r->count = r->timed_count = 0;
    r->step = 0;
    r->has_end = false;
}

/* A heap profile has only totals, and so has a file that is cut before its samples. */
static tc_status release_total(v8_profiles *v8, const v8_node *node)
{
    const uint32_t profile = (uint32_t)node->profile_and_id.first;
    if (node->own_weight <= 0 || v8_profile_at(v8, profile)->has_samples ||
        v8->builder->is_in_events)
        return TC_OK;
    tc_record sample = sample_of(v8, profile, node->offset);
    sample.as.sample.has_no_time = sample.as.sample.is_total = true;
    TC_TRY(add_frames(v8, profile, node->profile_and_id.second));
    TC_TRY(node->weighs_bytes ? add_weight(v8->builder, "space", "bytes", node->own_weight)
                              : add_weight(v8->builder, "samples", "count", node->own_weight));
    return profile_finish_sample(v8->builder, &sample);
}

static tc_status release_next(v8_profiles *v8)
{
    v8_release *r = &v8->release;
    v8_part *part = r->next_part < TC_ITEM_COUNT(v8_part, &v8->parts)
                        ? &TC_ITEMS(v8_part, &v8->parts)[r->next_part]
                        : NULL;
    const bool ends_profile = !part || part->profile != r->profile;
    if (r->window_count == V8_WINDOW || (ends_profile && r->window_count > 0))
        return release_earliest(v8);
    if (!part)
        return r->next_node < v8->nodes.count
                   ? release_total(v8, tc_table_at(&v8->nodes, r->next_node++))
                   : TC_END;
    if (ends_profile)
        start_profile(v8, part->profile);
    if (profile_range_size(part->nodes) > 0)
        return admit_sample(v8, part);
    r->next_part++;
    /* The old form has one more time than it has samples. */
    r->has_end =
        v8_profile_at(v8, part->profile)->has_absolute_times && profile_range_size(part->times) > 0;
    return r->has_end ? advance_clock(v8, part) : TC_OK;
}

tc_status v8_release_samples(v8_profiles *v8)
{
    if (v8->parts.size == 0)
        return TC_END;
    if (!v8->release.has_started) {
        qsort(v8->parts.data, TC_ITEM_COUNT(v8_part, &v8->parts), sizeof(v8_part), compare_parts);
        start_profile(v8, 0);
    }
    v8->release.has_started = true;
    tc_status status = TC_OK;
    while (status == TC_OK && profile_has_room(v8->builder))
        status = release_next(v8);
    return status == TC_END && tc_batch_count(v8->builder->batch) > 0 ? TC_OK : status;
}
