#include "passes/select/window.h"

tc_status select_write_at(select_window *window, const tc_record *record, int64_t time)
{
    tc_record moved = *record;
    moved.time = time;
    select_keep_in_order(window, &moved);
    return tc_batch_add(window->batch, &moved);
}

tc_status select_make_room(const select_window *window)
{
    return select_has_room(window) || !window->hand_over
               ? TC_OK
               : window->hand_over(window->hand_over_state);
}
