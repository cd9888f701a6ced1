#include "parser/perfetto/waiting.h"

#include <stdlib.h>

tc_status pftrace_hold_last(pftrace_sink *sink, pftrace_waiting *list)
{
    if (list->taken > 0) {
        list->events.size -= list->taken * sizeof(tc_held);
        memmove(list->events.data, pftrace_first_waiting(list), list->events.size);
        list->taken = 0;
    }
    tc_held *held = tc_buffer_push(&list->events, sizeof *held);
    if (!held)
        return TC_ERR_MEMORY;
    sink->batch->records.size -= sizeof(tc_record);
    TC_TRY(tc_hold(held, &tc_batch_records(sink->batch)[tc_batch_count(sink->batch)]));
    list->size += sizeof *held + held->size;
    return TC_OK;
}

tc_status pftrace_take_waiting(pftrace_sink *sink, pftrace_waiting *list, tc_record *event)
{
    tc_held *held = pftrace_first_waiting(list);
    TC_TRY(tc_held_release(held, sink->batch));
    *event = held->record;
    list->taken++;
    list->size -= sizeof *held + held->size;
    return TC_OK;
}

void pftrace_waiting_free(pftrace_waiting *list)
{
    for (size_t i = 0; i < pftrace_waiting_count(list); i++)
        tc_held_free(pftrace_first_waiting(list) + i);
    tc_buffer_free(&list->events);
}
