/* The one packet sequence that is written: its packets, its delta clock and its interned strings.
 *
 * Only symbols are interned, which bounds the tables. Any other string is written where it is used.
 *
 * The sequence is a row of stretches. Each states anew all that its events build on, so that damage
 * costs no more than the stretch that it is in. */
#ifndef TC_WRITERS_PERFETTO_SEQUENCE_H
#define TC_WRITERS_PERFETTO_SEQUENCE_H

#include "core/context.h"
#include "core/seal.h"

enum {
    PERFETTO_PACKET_ROOM = 256, /* for all of a packet but its text and arguments */
    PERFETTO_ARG_ROOM = 64,
    PERFETTO_STRETCH_EVENTS = 2048, /* a stretch has a multiple of these */
};

typedef enum perfetto_table {
    PERFETTO_CATEGORIES,
    PERFETTO_NAMES,
    PERFETTO_ARG_NAMES,
    PERFETTO_ARG_VALUES,
    PERFETTO_TABLES
} perfetto_table;

typedef struct perfetto_sequence {
    tc_context *context;
    tc_buffer *output;
    int64_t time;         /* of the delta clock */
    bool replaced;        /* some text of this record was not UTF-8 */
    tc_buffer interned;   /* the entries that the packet under way must bring */
    uint64_t entry_count; /* iids for the tables that are not keyed by symbol */

    uint64_t stretch; /* the number of the one under way, from 1 */
    size_t stretch_events;
    uint64_t stretch_size;  /* up to `summed_size` */
    uint64_t repeated_size; /* of what this stretch has stated that an earlier one had too */
    int64_t snapshot_time; /* the latest boot time in other snapshots, which ours may not precede */
    tc_seal seal;
    size_t summed_size; /* how much of `output` the seals have covered */

    /* These count on through all stretches. An iid is such a number less its stretch's base. */
    uint32_t iid_bases[PERFETTO_TABLES];
    uint32_t iid_counts[PERFETTO_TABLES];
    tc_buffer iids[PERFETTO_TABLES]; /* of uint32_t, by symbol */
    bool is_out_of_memory;           /* for one of those, which spoils the job under way */
} perfetto_sequence;

tc_status perfetto_start_stretch(perfetto_sequence *sequence);

/* Does the same, or if that would make the output much larger, restates only the defaults and the
 * clock. */
tc_status perfetto_offer_stretch(perfetto_sequence *sequence);

/* For the boot time in any other snapshot that is written. */
TC_INLINE void perfetto_note_snapshot(perfetto_sequence *sequence, int64_t time)
{
    sequence->snapshot_time = time > sequence->snapshot_time ? time : sequence->snapshot_time;
}

/* Writes the checksum of all that has none yet. */
tc_status perfetto_seal(perfetto_sequence *sequence);

/* Hands `output` back, after which the sequence may be given another. */
void perfetto_leave_output(perfetto_sequence *sequence);

/* Starts a new stretch if one is due before this event. */
TC_INLINE tc_status perfetto_count_event(perfetto_sequence *sequence)
{
    return TC_UNLIKELY(++sequence->stretch_events % PERFETTO_STRETCH_EVENTS == 0)
               ? perfetto_offer_stretch(sequence)
               : TC_OK;
}
void perfetto_sequence_free(perfetto_sequence *sequence);

/* Each of these adds an entry to the packet under way, which has reserved room for it. */
uint32_t perfetto_intern_symbol(perfetto_sequence *sequence, perfetto_table table,
                                const tc_string *symbol);
uint64_t perfetto_intern_text(perfetto_sequence *sequence, unsigned field, const tc_string *text);

/* Opens a packet, with room for `size` bytes beyond PERFETTO_PACKET_ROOM, be they fields or
 * interned entries. Returns the place of its content, or NULL if out of memory. */
TC_INLINE uint8_t *perfetto_open_packet(perfetto_sequence *sequence, size_t size)
{
    if (tc_buffer_reserve(sequence->output, PERFETTO_PACKET_ROOM + size) != TC_OK ||
        tc_buffer_reserve(&sequence->interned, PERFETTO_PACKET_ROOM + size) != TC_OK)
        return NULL;
    return pb_open(tc_buffer_end(sequence->output), TRACE_PACKET);
}

TC_INLINE void perfetto_close_packet(perfetto_sequence *sequence, uint8_t *packet, uint8_t *to)
{
    if (TC_UNLIKELY(sequence->interned.size > 0)) {
        to = pb_put_bytes(to, PACKET_INTERNED_DATA, sequence->interned.data,
                          sequence->interned.size);
        sequence->interned.size = 0;
    }
    tc_buffer_end_at(sequence->output, pb_close(packet, to));
}

TC_INLINE uint8_t *perfetto_put_sequence(uint8_t *to)
{
    to = pb_put_uint(to, PACKET_SEQUENCE_ID, PERFETTO_SEQUENCE_ID);
    return pb_put_uint(to, PACKET_SEQUENCE_FLAGS, SEQUENCE_NEEDS_STATE);
}

/* A delta cannot go back, so an earlier time is written whole. */
TC_INLINE uint8_t *perfetto_put_time(perfetto_sequence *sequence, uint8_t *to, int64_t time)
{
    if (TC_UNLIKELY(time < sequence->time)) {
        to = pb_put_uint(pb_put_int(to, PACKET_TIMESTAMP, time), PACKET_CLOCK_ID, BOOTTIME_CLOCK);
    } else {
        to = pb_put_int(to, PACKET_TIMESTAMP, time - sequence->time);
        sequence->time = time;
    }
    return perfetto_put_sequence(to);
}

/* Writes a string as `iid_field` if it can be interned, and else as `text_field`. */
TC_INLINE uint8_t *perfetto_put_string(perfetto_sequence *sequence, uint8_t *to,
                                       perfetto_table table, unsigned iid_field,
                                       unsigned text_field, const tc_string *string)
{
    if (!string->symbol)
        return pb_put_text(to, text_field, string, &sequence->replaced);
    const tc_buffer *iids = &sequence->iids[table];
    const bool is_listed = string->symbol * sizeof(uint32_t) < iids->size;
    const uint32_t number = TC_LIKELY(is_listed) ? TC_ITEMS(uint32_t, iids)[string->symbol] : 0;
    const uint32_t base = sequence->iid_bases[table];
    return pb_put_uint(to, iid_field,
                       TC_LIKELY(number > base) ? number - base
                                                : perfetto_intern_symbol(sequence, table, string));
}

#endif
