#include "passes/select/window.h"

#include "core/limits.h"

tc_status select_write_at(select_window *window, const tc_record *record, int64_t time)
{
    tc_record moved = *record;
    moved.time = time;
    select_keep_in_order(window, &moved);
    return tc_batch_add(window->batch, &moved);
}

tc_status select_hold(select_window *window, tc_held *held, const tc_record *record)
{
    TC_TRY(tc_hold(held, record));
    window->held_size += held->size;
    if (window->held_size <= TC_MAX_HELD_BYTES)
        return TC_OK;
    return tc_fail_limit(window->context, record->offset, TC_MAX_HELD_BYTES,
                         "bytes in open slices, flows and names");
}

tc_status select_release(select_window *window, tc_held *held)
{
    if (!held->memory)
        return TC_OK;
    window->held_size -= held->size;
    return tc_held_release(held, window->batch);
}
