#include "writers/perfetto/sequence.h"

#include "core/slots.h"

enum {
    SIZE_PER_REPEATED_BYTE = 32,
    MAX_STRETCH_EVENTS = 16 * PERFETTO_STRETCH_EVENTS,
};

static void sum_up(perfetto_sequence *sequence)
{
    const tc_buffer *output = sequence->output;
    const size_t size = output->size - sequence->summed_size;
    if (size > 0)
        tc_seal_add(&sequence->seal, (tc_bytes){output->data + sequence->summed_size, size});
    sequence->stretch_size += size;
    sequence->summed_size = output->size;
}

void perfetto_leave_output(perfetto_sequence *sequence)
{
    sum_up(sequence);
    sequence->summed_size = 0;
}

tc_status perfetto_seal(perfetto_sequence *sequence)
{
    tc_buffer *output = sequence->output;
    sum_up(sequence);
    if (sequence->seal.size == 0)
        return TC_OK;
    TC_TRY(tc_buffer_reserve(output, TC_SEAL_ROOM));
    tc_buffer_end_at(output, tc_put_seal(tc_buffer_end(output), sequence->seal));
    sequence->summed_size = output->size;
    sequence->seal = (tc_seal){0};
    return TC_OK;
}

/* States the defaults and the clock. `flags` may clear the interned data too. */
static tc_status write_state(perfetto_sequence *sequence, unsigned flags)
{
    if (sequence->time < sequence->snapshot_time)
        sequence->time = sequence->snapshot_time;
    uint8_t *packet = perfetto_open_packet(sequence, 0);
    if (!packet)
        return TC_ERR_MEMORY;
    uint8_t *to = pb_put_uint(packet, PACKET_SEQUENCE_ID, PERFETTO_SEQUENCE_ID);
    to = pb_put_uint(to, PACKET_SEQUENCE_FLAGS, flags);

    uint8_t *defaults = pb_open(to, PACKET_DEFAULTS);
    uint8_t *event =
        pb_open(pb_put_uint(defaults, DEFAULTS_CLOCK_ID, DELTA_CLOCK), DEFAULTS_TRACK_EVENT);
    to = pb_close(defaults,
                  pb_close(event, pb_put_uint(event, EVENT_TRACK, PERFETTO_DEFAULT_TRACK)));

    uint8_t *snapshot = pb_open(to, PACKET_CLOCK_SNAPSHOT);
    uint8_t *clock = pb_open(snapshot, SNAPSHOT_CLOCK);
    to = pb_close(clock, pb_put_int(pb_put_uint(clock, CLOCK_ID, BOOTTIME_CLOCK), CLOCK_TIMESTAMP,
                                    sequence->time));
    clock = pb_open(to, SNAPSHOT_CLOCK);
    to = pb_put_int(pb_put_uint(clock, CLOCK_ID, DELTA_CLOCK), CLOCK_TIMESTAMP, sequence->time);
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

static void forget_symbols(perfetto_sequence *sequence)
{
    for (size_t table = 0; table < PERFETTO_TABLES; table++) {
        if (sequence->iid_counts[table] > UINT32_MAX - TC_MAX_SYMBOLS) {
            tc_buffer_free(&sequence->iids[table]);
            sequence->iid_counts[table] = 0;
        }
        sequence->iid_bases[table] = sequence->iid_counts[table];
    }
}

/* The state is cleared twice. If that were lost, the new iids would keep their old meanings. */
tc_status perfetto_start_stretch(perfetto_sequence *sequence)
{
    TC_TRY(write_state(sequence, SEQUENCE_CLEARED));
    TC_TRY(perfetto_seal(sequence));
    forget_symbols(sequence);
    sequence->stretch++;
    sequence->stretch_events = sequence->stretch_size = sequence->repeated_size = 0;
    return write_state(sequence, SEQUENCE_CLEARED);
}

tc_status perfetto_offer_stretch(perfetto_sequence *sequence)
{
    sum_up(sequence);
    const bool is_cheap =
        sequence->repeated_size <= sequence->stretch_size / SIZE_PER_REPEATED_BYTE;
    if (is_cheap || sequence->stretch_events == MAX_STRETCH_EVENTS)
        return perfetto_start_stretch(sequence);
    TC_TRY(perfetto_seal(sequence));
    return write_state(sequence, 0);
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
    const uint32_t iid = ++sequence->iid_counts[table] - sequence->iid_bases[table];
    uint32_t *listed = tc_beside_slot(&sequence->iids[table], sizeof iid, symbol->symbol);
    const bool is_repeated = listed && *listed != 0;
    if (listed)
        *listed = sequence->iid_counts[table];
    else
        sequence->is_out_of_memory = true;
    const size_t earlier_size = sequence->interned.size;
    add_entry(sequence, fields[table], iid, symbol);
    sequence->repeated_size += is_repeated ? sequence->interned.size - earlier_size : 0;
    return iid;
}

uint64_t perfetto_intern_text(perfetto_sequence *sequence, unsigned field, const tc_string *text)
{
    add_entry(sequence, field, ++sequence->entry_count, text);
    return sequence->entry_count;
}
