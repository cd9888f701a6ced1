#include "writers/perfetto/sequence.h"

#include "core/slots.h"

tc_status perfetto_start_sequence(perfetto_sequence *sequence)
{
    uint8_t *packet = perfetto_open_packet(sequence, 0);
    if (!packet)
        return TC_ERR_MEMORY;
    uint8_t *to = pb_put_uint(packet, PACKET_SEQUENCE_ID, PERFETTO_SEQUENCE_ID);
    to = pb_put_uint(to, PACKET_SEQUENCE_FLAGS, SEQUENCE_CLEARED);

    uint8_t *defaults = pb_open(to, PACKET_DEFAULTS);
    uint8_t *event =
        pb_open(pb_put_uint(defaults, DEFAULTS_CLOCK_ID, DELTA_CLOCK), DEFAULTS_TRACK_EVENT);
    to = pb_close(defaults,
                  pb_close(event, pb_put_uint(event, EVENT_TRACK, PERFETTO_DEFAULT_TRACK)));

    uint8_t *snapshot = pb_open(to, PACKET_CLOCK_SNAPSHOT);
    uint8_t *clock = pb_open(snapshot, SNAPSHOT_CLOCK);
    to = pb_close(clock,
                  pb_put_uint(pb_put_uint(clock, CLOCK_ID, BOOTTIME_CLOCK), CLOCK_TIMESTAMP, 0));
    clock = pb_open(to, SNAPSHOT_CLOCK);
    to = pb_put_uint(pb_put_uint(clock, CLOCK_ID, DELTA_CLOCK), CLOCK_TIMESTAMP, 0);
    to = pb_close(clock, pb_put_uint(to, CLOCK_IS_INCREMENTAL, true));
    perfetto_close_packet(sequence, packet, pb_close(snapshot, to));
    return TC_OK;
}

void perfetto_sequence_free(perfetto_sequence *sequence)
{
    for (perfetto_table table = 0; table < PERFETTO_TABLES; table++)
        tc_buffer_free(&sequence->iids[table]);
    tc_buffer_free(&sequence->interned);
}

static void add_entry(perfetto_sequence *sequence, unsigned field, uint64_t iid,
                      const tc_string *text)
{
    uint8_t *entry = pb_open(tc_buffer_end(&sequence->interned), field);
    uint8_t *to =
        pb_put_text(pb_put_uint(entry, ENTRY_IID, iid), ENTRY_TEXT, text, &sequence->replaced);
    tc_buffer_end_at(&sequence->interned, pb_close(entry, to));
}

uint32_t perfetto_intern_symbol(perfetto_sequence *sequence, perfetto_table table,
                                const tc_string *symbol)
{
    static const unsigned fields[PERFETTO_TABLES] = {
        [PERFETTO_CATEGORIES] = INTERNED_CATEGORY,
        [PERFETTO_NAMES] = INTERNED_EVENT_NAME,
        [PERFETTO_ARG_NAMES] = INTERNED_ANNOTATION_NAME,
        [PERFETTO_ARG_VALUES] = INTERNED_ANNOTATION_STRING,
    };
    const uint32_t iid = ++sequence->iid_counts[table];
    uint32_t *listed = tc_beside_slot(&sequence->iids[table], sizeof iid, symbol->symbol);
    if (listed)
        *listed = iid;
    else
        sequence->is_out_of_memory = true;
    add_entry(sequence, fields[table], iid, symbol);
    return iid;
}

uint64_t perfetto_intern_text(perfetto_sequence *sequence, unsigned field, const tc_string *text)
{
    add_entry(sequence, field, ++sequence->entry_count, text);
    return sequence->entry_count;
}
