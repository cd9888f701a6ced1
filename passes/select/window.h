/* The stretch of time that is being written, and what the parts of a selection do with it. */
#ifndef TC_PASSES_SELECT_WINDOW_H
#define TC_PASSES_SELECT_WINDOW_H

#include "core/held.h"
#include "core/ticks.h"
#include "passes/select/filter.h"

typedef struct select_window {
    tc_context *context;
    select_filter filter;
    tc_batch *batch; /* where records go */
    int64_t begin;
    int64_t end;
    bool is_open;    /* what carries in has been written, and more may follow */
    uint32_t number; /* of the windows opened so far */
    bool has_events; /* any window has, beside names and counter values that carried in */
    int64_t last_time;
    uint64_t last_place;
    size_t held_size;
    bool is_only_counted;  /* see tc_pieces */
    uint64_t carried_size; /* likewise */
} select_window;

/* Clipping makes times equal that were not, and among equal times the later sort goes by offset. So
 * each record's offset is raised, if need be, past that of the one before it. */
TC_INLINE void select_keep_in_order(select_window *window, tc_record *record)
{
    const uint64_t place = tc_offset_in_source(record->offset);
    if (record->time == window->last_time && place <= window->last_place)
        record->offset += window->last_place + 1 - place;
    window->last_time = record->time;
    window->last_place = tc_offset_in_source(record->offset);
}

/* Writes a copy of `record` at an edge of the window, after all that is there so far. */
tc_status select_write_at(select_window *window, const tc_record *record, int64_t time);

/* tc_hold() and tc_held_release(), within the limit on held bytes. */
tc_status select_hold(select_window *window, tc_held *held, const tc_record *record);
tc_status select_release(select_window *window, tc_held *held);

#endif
