/* Makes records of what parser/profiles/speedscope.c has taken in. Each profile is a thread. Where
 * its unit is one of time, its events are slices and its samples follow each other. In any other
 * unit, both are totals without times. */
#include "core/ticks.h"
#include "parser/profiles/speedscope.h"

#include <math.h>

static speedscope_profile *profile_at_hand(const speedscope_file *file)
{
    return &TC_ITEMS(speedscope_profile, &file->profiles)[file->index];
}

/* In nanoseconds, or else in the profile's own unit. */
static int64_t whole_value(speedscope_file *file, double value)
{
    const double scaled = file->nanoseconds ? value * (double)file->nanoseconds : value;
    if (isnan(scaled)) {
        profile_found_about(&file->builder, TC_FOUND_BAD_SAMPLE, "a value that is no number");
        return 0;
    }
    if (fabs(scaled) >= (double)TC_LATEST_TIME) {
        profile_found(&file->builder, TC_FOUND_TIME_OVERFLOW);
        return scaled > 0 ? TC_LATEST_TIME : -TC_LATEST_TIME;
    }
    const int64_t truncated = (int64_t)scaled;
    const double fraction = scaled - (double)truncated;
    if (!file->nanoseconds && fraction != 0)
        profile_found(&file->builder, TC_FOUND_ROUNDED_WEIGHT);
    return truncated + (fraction >= 0.5) - (fraction < -0.5);
}

static int64_t value_of_bits(speedscope_file *file, int64_t bits)
{
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return whole_value(file, value);
}

static tc_record new_record(const speedscope_file *file, tc_record_kind kind)
{
    tc_record record = tc_record_of(kind);
    record.offset = file->builder.offset;
    record.time = file->nanoseconds ? file->clock : 0;
    record.thread = (tc_thread){TC_MADE_UP_ID(1), TC_MADE_UP_ID(file->index + 2)};
    return record;
}

static tc_status start_profile(speedscope_file *file)
{
    profile_builder *b = &file->builder;
    const speedscope_profile *profile = profile_at_hand(file);
    const bool is_in_bytes = tc_string_equals(profile->unit, "bytes");
    file->has_started = true;
    file->open.size = 0;
    file->nanoseconds = tc_nanoseconds_in(tc_string_bytes(profile->unit));
    b->offset = profile->offset;
    file->clock = whole_value(file, profile->start);
    file->weight = 1;
    const char *name = file->nanoseconds ? "time" : is_in_bytes ? "space" : "samples";
    const char *unit = file->nanoseconds ? "nanoseconds" : is_in_bytes ? "bytes" : "count";
    TC_TRY(profile_make_type(b, tc_text_of(name), tc_text_of(unit), PROFILE_FOR_GOOD, &file->type));
    if (profile->name->size == 0)
        return TC_OK;
    return profile_add_name(b, TC_OBJECT_THREAD, new_record(file, TC_INSTANT).thread,
                            profile->name);
}

static tc_status find_frame(speedscope_file *file, int64_t index, profile_frame *frame)
{
    if ((uint64_t)index < TC_ITEM_COUNT(profile_frame, &file->frames)) {
        *frame = TC_ITEMS(profile_frame, &file->frames)[index];
        return TC_OK;
    }
    profile_found_about(&file->builder, TC_FOUND_BROKEN_STACK, "a frame that is not defined");
    return profile_make_placeholder(&file->builder, "frame", (uint64_t)index, frame);
}

static tc_status open_frame(speedscope_file *file, int64_t index)
{
    if (TC_ITEM_COUNT(int64_t, &file->open) == TC_MAX_OPEN_SLICES)
        return tc_fail_limit(file->builder.context, file->builder.offset, TC_MAX_OPEN_SLICES,
                             "frames in a call stack");
    return tc_buffer_append(&file->open, &index, sizeof index);
}

/* Of the frames that are open. An empty stack is the time in which nothing ran. */
static tc_status add_sample(speedscope_file *file, int64_t weight)
{
    profile_builder *b = &file->builder;
    if (file->open.size == 0)
        return TC_OK;
    tc_record sample = new_record(file, TC_BACKTRACE);
    sample.as.sample.has_no_time = sample.as.sample.is_total = !file->nanoseconds;
    for (size_t i = TC_ITEM_COUNT(int64_t, &file->open); i-- > 0 && !b->is_too_deep;) {
        profile_frame frame;
        TC_TRY(find_frame(file, TC_ITEMS(int64_t, &file->open)[i], &frame));
        TC_TRY(profile_add_frame(b, frame));
    }
    TC_TRY(profile_add_weight(b, file->type, weight));
    return profile_finish_sample(b, &sample);
}

static tc_status release_sample(speedscope_file *file, speedscope_profile *profile)
{
    int64_t number = 0;
    for (;;) {
        TC_TRY(profile_list_take(&file->stacks, &profile->stacks, &number));
        if (number == SPEEDSCOPE_END_OF_STACK)
            break;
        TC_TRY(open_frame(file, number));
    }
    TC_TRY(profile_list_take(&file->stacks, &profile->stacks, &number));
    file->builder.offset = (uint64_t)number;
    if (profile_range_size(profile->weights) > 0) {
        TC_TRY(profile_list_take(&file->weights, &profile->weights, &number));
        file->weight = value_of_bits(file, number);
    } else {
        profile_found(&file->builder, TC_FOUND_UNEVEN_LISTS);
    }
    TC_TRY(add_sample(file, file->weight));
    file->clock = tc_time_after(file->clock, file->weight > 0 ? file->weight : 0);
    file->open.size = 0;
    return TC_OK;
}

static tc_status add_edge(speedscope_file *file, int64_t index, bool opens)
{
    profile_builder *b = &file->builder;
    tc_record edge = new_record(file, opens ? TC_BEGIN : TC_END_SLICE);
    if (opens) {
        profile_frame frame;
        TC_TRY(find_frame(file, index, &frame));
        edge.name = frame.function;
        TC_TRY(profile_move_to_batch(b, &edge.name));
        TC_TRY(tc_set_site_args(b->batch, &edge, frame.site));
        b->batch_text_size += tc_text_size(&edge);
        profile_drop_sample(b);
    }
    return tc_batch_add(b->batch, &edge);
}

static tc_status release_event(speedscope_file *file, speedscope_profile *profile)
{
    enum {
        FRAME,
        VALUE,
        OFFSET,
        OPENS,
        WORDS
    };
    profile_builder *b = &file->builder;
    int64_t event[WORDS];
    for (size_t i = 0; i < WORDS; i++)
        TC_TRY(profile_list_take(&file->events, &profile->events, &event[i]));
    b->offset = (uint64_t)event[OFFSET];
    const size_t depth = TC_ITEM_COUNT(int64_t, &file->open);
    int64_t value = value_of_bits(file, event[VALUE]);
    if (depth > 0 && value < file->clock) {
        profile_found_about(b, TC_FOUND_BAD_SAMPLE, "an event that goes back in time");
        value = file->clock;
    }
    if (!file->nanoseconds && value > file->clock)
        TC_TRY(add_sample(file, tc_time_after(value, -file->clock)));
    file->clock = value;
    if (event[OPENS]) {
        TC_TRY(open_frame(file, event[FRAME]));
    } else {
        if (depth == 0 || TC_ITEMS(int64_t, &file->open)[depth - 1] != event[FRAME])
            profile_found_about(b, TC_FOUND_BAD_SAMPLE, "an event that closes the wrong frame");
        if (depth == 0)
            return TC_OK;
        file->open.size -= sizeof(int64_t);
    }
    return file->nanoseconds ? add_edge(file, event[FRAME], event[OPENS]) : TC_OK;
}

static tc_status release_next(speedscope_file *file)
{
    speedscope_profile *profile = profile_at_hand(file);
    if (!file->has_started)
        return start_profile(file);
    if (profile_range_size(profile->stacks) > 0)
        return release_sample(file, profile);
    if (profile_range_size(profile->events) > 0)
        return release_event(file, profile);
    file->index++;
    file->has_started = false;
    return TC_OK;
}

tc_status speedscope_release(speedscope_file *file)
{
    const size_t count = TC_ITEM_COUNT(speedscope_profile, &file->profiles);
    if (file->index == count)
        return TC_END;
    while (file->index < count && profile_has_room(&file->builder))
        TC_TRY(release_next(file));
    return TC_OK;
}
