/* The stretch of time that is being written, and what the parts of a selection do with it. */
#ifndef TC_PASSES_SELECT_WINDOW_H
#define TC_PASSES_SELECT_WINDOW_H

#include "core/held.h"
#include "core/limits.h"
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
    /* Empties the batch; NULL if that must wait for the end of the job. */
    tc_status (*hand_over)(void *state);
    void *hand_over_state;
    bool is_only_counted;  /* see tc_pieces */
    uint64_t carried_size; /* see tc_split_load */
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

TC_INLINE bool select_has_room(const select_window *window)
{
    return tc_batch_has_room(window->batch, 0);
}

/* For use between the many records that may carry in. */
tc_status select_make_room(const select_window *window);

TC_INLINE tc_status select_check_held_size(const select_window *window, uint64_t offset)
{
    if (TC_LIKELY(window->held_size <= TC_MAX_HELD_BYTES))
        return TC_OK;
    return tc_fail_limit(window->context, offset, TC_MAX_HELD_BYTES,
                         "bytes in open slices and counters");
}

/* tc_hold_details(), by whose size *held_size grows. */
TC_INLINE tc_status select_hold(tc_held_details *held, const tc_record *record, size_t *held_size)
{
    TC_TRY(tc_hold_details(held, record));
    const tc_details_block *block = tc_details_memory(*held);
    *held_size += block ? block->size : 0;
    return TC_OK;
}

/* Hands the memory over to the batch, whose records may still point to it. */
TC_INLINE tc_status select_release(const select_window *window, tc_held_details *held,
                                   size_t *held_size)
{
    tc_details_block *block = tc_details_memory(*held);
    if (!block)
        return TC_OK;
    TC_TRY(tc_batch_adopt(window->batch, block));
    *held_size -= block->size;
    *held = (tc_held_details){.symbols = 0};
    return TC_OK;
}

/* Makes `record` one of `kind` with the details that were held. */
TC_INLINE void select_restore(const select_window *window, tc_held_details held,
                              tc_record_kind kind, tc_record *record)
{
    tc_record_init(record, kind);
    tc_restore_details(held, &window->context->symbols, record);
}

#endif
