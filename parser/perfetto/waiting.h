/* Events that are held back from their batch until more of the trace is known. */
#ifndef TC_PARSER_PERFETTO_WAITING_H
#define TC_PARSER_PERFETTO_WAITING_H

#include "core/held.h"
#include "parser/perfetto/sink.h"

/* Zeroed, a list is empty and ready. */
typedef struct pftrace_waiting {
    tc_buffer events; /* of tc_held */
    size_t taken;     /* how many of the first have left */
    size_t size;      /* of all that is held */
} pftrace_waiting;

TC_INLINE size_t pftrace_waiting_count(const pftrace_waiting *list)
{
    return TC_ITEM_COUNT(tc_held, &list->events) - list->taken;
}

TC_INLINE tc_held *pftrace_first_waiting(const pftrace_waiting *list)
{
    return &TC_ITEMS(tc_held, &list->events)[list->taken];
}

TC_INLINE bool pftrace_waiting_is_full(const pftrace_waiting *list)
{
    return list->size > 4 << 20;
}

/* Moves the batch's last record to the end of the list. */
tc_status pftrace_hold_last(pftrace_sink *sink, pftrace_waiting *list);

/* Takes the first event, whose memory goes to the batch. */
tc_status pftrace_take_waiting(pftrace_sink *sink, pftrace_waiting *list, tc_record *event);

void pftrace_waiting_free(pftrace_waiting *list);

#endif
