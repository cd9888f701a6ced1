/* Copies of the track descriptors, so that each stretch can repeat those that its events need. */
#ifndef TC_WRITERS_PERFETTO_REPEATS_H
#define TC_WRITERS_PERFETTO_REPEATS_H

#include "writers/perfetto/sequence.h"

typedef struct perfetto_descriptor {
    uint64_t stretch; /* the last that had it */
    uint32_t start;   /* in `packets` */
    uint32_t size;    /* 0 if there was no room for a copy */
    uint32_t above;   /* the number of its parent, or of a thread's process; or 0 */
} perfetto_descriptor;

/* Zeroed, it is ready. A descriptor's number is the low half of its uuid, and these count up. */
typedef struct perfetto_repeats {
    tc_buffer descriptors; /* by number */
    tc_buffer packets;
} perfetto_repeats;

/* Copies the packet that was just written, unless the copies take too much memory already. */
tc_status perfetto_keep_descriptor(perfetto_repeats *repeats, const perfetto_sequence *sequence,
                                   uint64_t uuid, tc_bytes packet);

/* Has `above` repeated before the track `uuid` from now on. They must form no loop. */
void perfetto_repeat_with(perfetto_repeats *repeats, uint64_t uuid, uint64_t above);

tc_status perfetto_repeat_descriptor(perfetto_repeats *repeats, perfetto_sequence *sequence,
                                     uint32_t number);

/* Call it between packets, before one that names this track. */
TC_INLINE tc_status perfetto_use_track(perfetto_repeats *repeats, perfetto_sequence *sequence,
                                       uint64_t uuid)
{
    const uint32_t number = (uint32_t)uuid;
    const bool is_due =
        number < TC_ITEM_COUNT(perfetto_descriptor, &repeats->descriptors) &&
        TC_ITEMS(perfetto_descriptor, &repeats->descriptors)[number].stretch != sequence->stretch;
    return TC_UNLIKELY(is_due) ? perfetto_repeat_descriptor(repeats, sequence, number) : TC_OK;
}

void perfetto_repeats_free(perfetto_repeats *repeats);

#endif
