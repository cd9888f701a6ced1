/* Track descriptors, which every piece gets: once, and without their sequence's state. */
#include "convert/packets/intake.h"

#include "core/limits.h"

enum {
    RECENT_DESCRIPTORS = 1 << 14
};

/* Producers repeat theirs at each clearing. A repeat that is missed only takes room. */
static tc_status find_repeat(pcut_intake *in, uint64_t uuid, tc_bytes descriptor, bool *is_repeat)
{
    if (in->recent_descriptors.size == 0)
        TC_TRY(tc_extend_zeroed(&in->recent_descriptors, RECENT_DESCRIPTORS, sizeof(uint64_t)));
    const uint64_t key = pcut_key(in, uuid);
    const uint64_t hash = pcut_hash_text(key, descriptor);
    uint64_t *recent = &TC_ITEMS(uint64_t, &in->recent_descriptors)[key % RECENT_DESCRIPTORS];
    *is_repeat = *recent == hash;
    *recent = hash;
    return TC_OK;
}

static tc_status note_counter(pcut_intake *in, uint64_t uuid, tc_bytes counter)
{
    if (!pcut_get(counter, PB_NUMBER(COUNTER_IS_INCREMENTAL)).value)
        return TC_OK;
    if (!tc_table_get(&in->incremental_counters, (tc_key){uuid, in->packet.machine}))
        return TC_ERR_MEMORY;
    if (in->incremental_counters.count <= TC_MAX_TRACKS)
        return TC_OK;
    return tc_fail_limit(in->trace->context, in->heard->offset, TC_MAX_TRACKS, "running totals");
}

tc_status pcut_take_descriptor(pcut_intake *in, pb_field payload)
{
    const pftrace_packet *packet = in->heard->packet;
    const tc_bytes descriptor = pb_content(&payload);
    const uint64_t uuid = pcut_get(descriptor, PB_NUMBER(TRACK_UUID)).value;
    bool is_repeat = false;
    TC_TRY(find_repeat(in, uuid, descriptor, &is_repeat));
    if (is_repeat)
        return TC_OK;

    pcut_part part = {.track = uuid};
    for (pcut_walk walk = {.rest = descriptor}; pcut_step(&walk);) {
        if (pcut_is_listed(PCUT_LIST(TRACK_PROCESS, TRACK_THREAD, TRACK_COUNTER),
                           pcut_number(&walk.field)))
            part.track = 0;
        if (walk.field.tag == PB_NUMBER(TRACK_PARENT))
            TC_TRY(pcut_add_track(&in->trace->needed_tracks, walk.field.value));
        else if (walk.field.tag == PB_BYTES(TRACK_COUNTER))
            TC_TRY(note_counter(in, uuid, pb_content(&walk.field)));
    }
    in->trace->plain_track_count += part.track != 0;

    const bool has_own_time = packet->clock_id ? packet->clock_id < FIRST_SEQUENCE_CLOCK
                                               : !in->sequence->has_had_default_clock;
    TC_TRY(pcut_start(&in->built, in->packet.bytes.size));
    const uint8_t *end = pcut_put_without(
        in->built.data, in->packet.bytes,
        has_own_time ? PCUT_LIST(PCUT_STATE_FIELDS)
                     : PCUT_LIST(PCUT_STATE_FIELDS, PACKET_TIMESTAMP, PACKET_CLOCK_ID));
    part.bytes = pcut_finish(&in->built, end);
    return pcut_add_standing(in->trace, &part);
}
