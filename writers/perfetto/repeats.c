#include "writers/perfetto/repeats.h"

/* Async spans of ever new names make tracks without end. */
enum {
    MAX_DESCRIPTORS = 1 << 16,
    MAX_PACKETS_SIZE = 4 << 20,
};

static perfetto_descriptor *find(const perfetto_repeats *repeats, uint32_t number)
{
    return number > 0 && number < TC_ITEM_COUNT(perfetto_descriptor, &repeats->descriptors)
               ? &TC_ITEMS(perfetto_descriptor, &repeats->descriptors)[number]
               : NULL;
}

tc_status perfetto_keep_descriptor(perfetto_repeats *repeats, const perfetto_sequence *sequence,
                                   uint64_t uuid, tc_bytes packet)
{
    const uint32_t number = (uint32_t)uuid;
    if (number == 0 || number >= MAX_DESCRIPTORS)
        return TC_OK;
    TC_TRY(tc_extend_zeroed(&repeats->descriptors, number + 1, sizeof(perfetto_descriptor)));
    perfetto_descriptor *kept = find(repeats, number);
    const bool fits = repeats->packets.size + packet.size <= MAX_PACKETS_SIZE;
    kept->stretch = sequence->stretch;
    kept->start = (uint32_t)repeats->packets.size;
    kept->size = fits ? (uint32_t)packet.size : 0;
    return tc_buffer_append(&repeats->packets, packet.data, kept->size);
}

void perfetto_repeat_with(perfetto_repeats *repeats, uint64_t uuid, uint64_t above)
{
    perfetto_descriptor *kept = find(repeats, (uint32_t)uuid);
    if (kept)
        kept->above = (uint32_t)above;
}

/* Outermost first, as they were written. */
tc_status perfetto_repeat_descriptor(perfetto_repeats *repeats, perfetto_sequence *sequence,
                                     uint32_t number)
{
    perfetto_descriptor *wanted = find(repeats, number);
    while (wanted && wanted->stretch != sequence->stretch) {
        perfetto_descriptor *next = wanted;
        for (perfetto_descriptor *above = next; above && above->stretch != sequence->stretch;
             above = find(repeats, above->above))
            next = above;
        next->stretch = sequence->stretch;
        sequence->repeated_size += next->size;
        if (next->size > 0)
            TC_TRY(tc_buffer_append(sequence->output, repeats->packets.data + next->start,
                                    next->size));
    }
    return TC_OK;
}

void perfetto_repeats_free(perfetto_repeats *repeats)
{
    tc_buffer_free(&repeats->descriptors);
    tc_buffer_free(&repeats->packets);
}
