/* Events that are held back from their batch until more of the trace is known. */
#ifndef TC_PARSER_PERFETTO_WAITING_H
#define TC_PARSER_PERFETTO_WAITING_H

#include "core/held.h"
#include "parser/perfetto/sink.h"

/* Zeroed, a list is empty and ready. */
typedef struct pfr_waiting {
    tc_buffer events; /* of tc_held */
    size_t taken;     /* how many of the first have left */
    size_t size;      /* of all that is held */
} pfr_waiting;

TC_INLINE size_t pfr_waiting_count(const pfr_waiting *list)
{
    return TC_ITEM_COUNT(tc_held, &list->events) - list->taken;
}

TC_INLINE tc_held *pfr_first_waiting(const pfr_waiting *list)
{
    return &TC_ITEMS(tc_held, &list->events)[list->taken];
}

TC_INLINE bool pfr_waiting_is_full(const pfr_waiting *list)
{
    return list->size > 4 << 20;
}

/* Moves the batch's last record to the end of the list. */
tc_status pfr_hold_last(pfr_sink *sink, pfr_waiting *list);

/* Takes the first event, whose memory goes to the batch. */
tc_status pfr_take_waiting(pfr_sink *sink, pfr_waiting *list, tc_record *event);

/* By time, and then in order of arrival. */
void pfr_sort_waiting(pfr_waiting *list);

void pfr_waiting_free(pfr_waiting *list);

#endif
