#include "parser/ftrace/markers.h"

#include "core/limits.h"
#include "parser/ftrace/atrace.h"

static tc_record_kind kind_of(const atrace_marker *marker)
{
    switch (marker->kind) {
    case ATRACE_BEGIN:
        return TC_BEGIN;
    case ATRACE_END:
        return TC_END_SLICE;
    case ATRACE_COUNTER:
        return TC_COUNTER;
    case ATRACE_ASYNC_BEGIN:
    case ATRACE_TRACK_BEGIN:
        return TC_ASYNC_BEGIN;
    case ATRACE_ASYNC_END:
    case ATRACE_TRACK_END:
        return TC_ASYNC_END;
    case ATRACE_TRACK_INSTANT:
        return TC_ASYNC_INSTANT;
    default:
        return TC_INSTANT;
    }
}

static tc_status add_track_arg(ftrace_builder *b, const tc_string *name)
{
    return ftrace_add_arg(b, tc_text_of("track"),
                          (tc_arg){.value.string = name, .type = TC_ARG_STRING});
}

/* Describes a track of a process when it is new. Past the limit, its number is TC_PLAIN_TRACK. */
static tc_status number_track(ftrace_builder *b, uint64_t pid, const tc_string *name,
                              uint32_t *number)
{
    const tc_key key = {pid, tc_name_key(name)};
    const void *entry = tc_table_find(b->tracks, key);
    const bool is_new = !entry;
    *number = TC_PLAIN_TRACK;
    if (is_new && b->tracks->count == TC_MAX_TREE_TRACKS) {
        ftrace_found(b, TC_FOUND_FLATTENED_TRACK);
        return TC_OK;
    }
    if (is_new && !(entry = tc_table_add(b->tracks, key)))
        return TC_ERR_MEMORY;
    *number += (uint32_t)tc_table_index_of(b->tracks, entry) + 1;
    if (!is_new)
        return TC_OK;
    tc_record track = tc_record_of(TC_TRACK);
    track.track = *number;
    track.thread.pid = pid;
    track.name = name;
    TC_TRY(add_track_arg(b, name));
    return ftrace_add(b, &track);
}

/* Begins and ends match on their process, their cookie, and their track or else their name. */
static tc_status place_async(ftrace_builder *b, const atrace_marker *marker, tc_record *event)
{
    const bool has_track = marker->track.size > 0;
    const tc_string *row = event->name;
    event->track = TC_PLAIN_TRACK;
    if (has_track) {
        TC_TRY(ftrace_name(b, marker->track, &row));
        TC_TRY(number_track(b, event->thread.pid, row, &event->track));
    }
    const uint64_t family = event->kind == TC_ASYNC_INSTANT ? 2 : has_track;
    const uint64_t row_hash = tc_hash_bytes((const uint8_t *)row->bytes, row->size);
    event->as.id = tc_hash_word(tc_hash_word(tc_hash_word(row_hash, family), event->thread.pid),
                                (uint64_t)marker->cookie);
    event->as.slice.is_local = true;
    event->as.slice.never_nests = marker->kind == ATRACE_ASYNC_BEGIN;
    if (has_track && event->kind != TC_ASYNC_END)
        TC_TRY(add_track_arg(b, row));
    if (event->kind != TC_ASYNC_BEGIN)
        return TC_OK;
    return ftrace_add_arg(b, tc_text_of("cookie"),
                          (tc_arg){.value.i = marker->cookie, .type = TC_ARG_INT64});
}

static tc_status add_text(ftrace_builder *b, const ftrace_stamp *stamp, tc_bytes text)
{
    tc_thread thread;
    if (tc_starts_with(text, FTRACE_CLOCK_SYNC))
        return TC_OK;
    TC_TRY(ftrace_own_thread(b, stamp, &thread));
    return ftrace_add_instant(b, stamp, thread, text);
}

tc_status ftrace_add_marker(ftrace_builder *b, ftrace_stamp stamp, tc_bytes body, uint32_t machine)
{
    atrace_marker marker;
    if (!atrace_parse(body, &marker))
        return add_text(b, &stamp, atrace_trim(body));
    if (marker.kind == ATRACE_BEGIN && marker.name.size == 0)
        marker.name = tc_text_of("[empty slice name]");
    const uint64_t pid = machine && marker.pid ? TC_NAMESAKE_ID(marker.pid, machine) : marker.pid;
    tc_record event = tc_record_of(kind_of(&marker));
    event.time = stamp.time;
    TC_TRY(ftrace_name(b, marker.name, &event.name));

    if (tc_is_one_of(&event, TC_THREAD_SLICE_KINDS | TC_KIND(TC_INSTANT))) {
        /* The kernel's word wins, since a program in a pid namespace knows itself by another. */
        if (stamp.thread.pid == TC_NO_PID)
            stamp.thread.pid = pid;
        TC_TRY(ftrace_own_thread(b, &stamp, &event.thread));
        return ftrace_add(b, &event);
    }
    TC_TRY(ftrace_thread_in(b, &stamp, pid, &event.thread));
    TC_TRY(event.kind == TC_COUNTER
               ? ftrace_add_arg(b, tc_text_of(""),
                                (tc_arg){.value.i = marker.value, .type = TC_ARG_INT64})
               : place_async(b, &marker, &event));
    return ftrace_add(b, &event);
}
