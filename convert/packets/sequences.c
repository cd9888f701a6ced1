/* What packets leave for later ones of their sequence: state, and sums of deltas. */
#include "convert/packets/intake.h"

#include "core/limits.h"

static bool is_sequence_clock(uint64_t id)
{
    return id >= FIRST_SEQUENCE_CLOCK && id <= LAST_SEQUENCE_CLOCK;
}

static TC_COLD tc_status find_sum(pcut_intake *in, pcut_sum_kind kind, uint64_t id, pcut_sum **sum)
{
    const uint64_t sequence = tc_table_index_of(&in->trace->sequences, in->sequence);
    *sum = tc_table_get(&in->sums, (tc_key){sequence << 8 | kind, id});
    if (!*sum)
        return TC_ERR_MEMORY;
    if (in->sums.count <= TC_MAX_TRACKS)
        return TC_OK;
    return tc_fail_limit(in->trace->context, in->heard->offset, TC_MAX_TRACKS, "running totals");
}

tc_status pcut_add_up(pcut_intake *in, pcut_sum_kind kind, uint64_t id, uint64_t value,
                      pcut_delta *delta)
{
    pcut_sum *sum;
    TC_TRY(find_sum(in, kind, id, &sum));
    const uint64_t epoch =
        kind == PCUT_OLD_SUM ? in->sequence->thread_descriptors : in->sequence->clearings;
    if (sum->epoch != epoch) {
        sum->epoch = epoch;
        sum->total = 0;
    }
    *delta = (pcut_delta){0, tc_table_index_of(&in->sums, sum), sum->epoch, sum->total};
    sum->total = pcut_plus(sum->total, value, kind == PCUT_DOUBLE_COUNTER_SUM);
    return TC_OK;
}

bool pcut_is_local_snapshot(tc_bytes snapshot)
{
    size_t counts[2] = {0};
    for (pcut_walk walk = {.rest = snapshot}; pcut_step(&walk);) {
        if (walk.field.tag != PB_BYTES(SNAPSHOT_CLOCK))
            return false;
        counts[is_sequence_clock(pcut_get(pb_content(&walk.field), PB_NUMBER(CLOCK_ID)).value)]++;
    }
    return counts[true] > 0 && counts[false] <= 1;
}

static tc_status restart_clocks(pcut_intake *in, tc_bytes snapshot, bool is_local)
{
    for (pcut_walk walk = {.rest = snapshot}; pcut_step(&walk);) {
        if (walk.field.tag != PB_BYTES(SNAPSHOT_CLOCK))
            continue;
        const tc_bytes clock = pb_content(&walk.field);
        const uint64_t id = pcut_get(clock, PB_NUMBER(CLOCK_ID)).value;
        if (!is_sequence_clock(id))
            continue;
        pcut_sum *sum;
        TC_TRY(find_sum(in, PCUT_CLOCK_SUM, id, &sum));
        sum->epoch++;
        sum->total = 0;
        sum->is_incremental = pcut_get(clock, PB_NUMBER(CLOCK_IS_INCREMENTAL)).value != 0;
        sum->is_set_for_all = !is_local;
        sum->clearings = in->sequence->clearings;
    }
    return TC_OK;
}

static void take_thread(pcut_sequence *sequence, tc_bytes thread)
{
    sequence->thread_descriptors++;
    sequence->reference_us = pcut_get(thread, PB_NUMBER(THREAD_TIME_US)).value;
}

/* Sets *is_state if the field belongs in a link. */
static tc_status take_field(pcut_intake *in, const pb_field *field, bool *is_state)
{
    *is_state =
        field->tag == PB_BYTES(PACKET_INTERNED_DATA) || field->tag == PB_BYTES(PACKET_DEFAULTS);
    if (field->tag == PB_BYTES(PACKET_CLOCK_SNAPSHOT)) {
        *is_state = pcut_is_local_snapshot(pb_content(field));
        return restart_clocks(in, pb_content(field), *is_state);
    }
    pb_field thread = field->tag == PB_BYTES(PACKET_THREAD) ? *field : (pb_field){0};
    if (field->tag == PB_BYTES(PACKET_TRACK_DESCRIPTOR))
        thread = pcut_get(pb_content(field), PB_BYTES(TRACK_THREAD));
    if (thread.tag) {
        *is_state = true;
        take_thread(in->sequence, pb_content(&thread));
    }
    return TC_OK;
}

static TC_COLD tc_status add_link(pcut_intake *in, bool follows_loss)
{
    const pftrace_packet *packet = in->heard->packet;
    pcut_sequence *sequence = in->sequence;
    const bool clears = packet->flags & SEQUENCE_CLEARED;
    TC_TRY(pcut_start(&in->built, packet->fields.size));
    uint8_t *const start = in->built.data + sizeof(pcut_link);
    uint8_t *to = start;
    if (clears) {
        sequence->clearings++;
        to = pb_put_uint(to, PACKET_SEQUENCE_FLAGS, SEQUENCE_CLEARED);
    } else if (follows_loss) {
        to = pb_put_uint(to, PACKET_FOLLOWS_LOSS, true);
    }
    bool sets_up = to != start;
    for (pcut_walk walk = {.rest = packet->fields}; pcut_step(&walk);) {
        bool is_state = false;
        TC_TRY(take_field(in, &walk.field, &is_state));
        if (is_state)
            to = pcut_put(to, walk.whole);
        sets_up |= is_state && walk.field.tag != PB_BYTES(PACKET_INTERNED_DATA);
    }
    if (to == start)
        return TC_OK;
    to = pcut_put_only(to, packet->fields, PCUT_LIST(PCUT_OWNER_FIELDS));
    const uint64_t place = pcut_next_place(&in->trace->shelf);
    if (sets_up || !sequence->setup)
        sequence->setup = place;
    const pcut_link link = {clears ? 0 : sequence->context, sequence->setup};
    memcpy(in->built.data, &link, sizeof link);
    sequence->context = place;
    in->packet.flags |= PCUT_HAS_STATE;
    return pcut_shelve(&in->trace->shelf, pcut_finish(&in->built, to));
}

static tc_status follow_clock(pcut_intake *in)
{
    const pftrace_packet *packet = in->heard->packet;
    pcut_sequence *sequence = in->sequence;
    const uint32_t default_id = in->heard->sequence->defaults.clock_id;
    const uint32_t id = packet->clock_id ? packet->clock_id : default_id;
    sequence->has_had_default_clock |= default_id != 0;
    if (!in->heard->moment->is_known || !is_sequence_clock(id))
        return TC_OK;
    pcut_sum *sum;
    if (TC_UNLIKELY(id != sequence->last_clock)) {
        TC_TRY(find_sum(in, PCUT_CLOCK_SUM, id, &sum));
        sequence->last_clock = id;
        sequence->last_clock_sum = tc_table_index_of(&in->sums, sum);
    }
    sum = tc_table_at(&in->sums, sequence->last_clock_sum);
    /* A clock outlives a clearing, but its snapshot is not among the links after that. */
    if (in->has_time && !sum->is_set_for_all && sum->clearings != sequence->clearings)
        in->packet.flags |= PCUT_IS_RESTAMPED;
    if (!sum->is_incremental)
        return TC_OK;
    const pcut_delta delta = {0, sequence->last_clock_sum, sum->epoch, sum->total};
    sum->total += packet->timestamp;
    return pcut_append_delta(&in->deltas, delta);
}

tc_status pcut_follow_sequence(pcut_intake *in)
{
    const pftrace_packet *packet = in->heard->packet;
    tc_table *sequences = &in->trace->sequences;
    const size_t known_count = sequences->count;
    in->sequence = tc_table_get(sequences, (tc_key){packet->sequence_id, packet->machine_id});
    if (!in->sequence)
        return TC_ERR_MEMORY;
    in->packet = (pcut_part){
        .machine = packet->machine_id, .sequence = packet->sequence_id, .bytes = packet->fields};
    in->deltas.size = 0;
    in->has_time = pcut_time_of(in, *in->heard->moment, &in->packet.time);
    /* On a sequence's first packet, the mark of a loss is always there and means nothing. */
    const bool follows_loss = packet->follows_loss && sequences->count == known_count;
    if (packet->has_state || packet->has_other_payload || follows_loss ||
        (packet->flags & SEQUENCE_CLEARED))
        TC_TRY(add_link(in, follows_loss));
    in->packet.context = in->sequence->context;
    return follow_clock(in);
}
