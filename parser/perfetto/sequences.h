/* What each sequence of packets has set up for its later ones. */
#ifndef TC_PARSER_PERFETTO_SEQUENCES_H
#define TC_PARSER_PERFETTO_SEQUENCES_H

#include "core/table.h"
#include "parser/perfetto/framing.h"
#include "parser/perfetto/sink.h"

/* The tables of interned data. */
typedef enum pfr_table {
    PFR_CATEGORIES,
    PFR_NAMES,
    PFR_ARG_NAMES,
    PFR_ARG_VALUES,
    PFR_DENSE_TABLES, /* those above are read so often that they have arrays */
    PFR_LOG_BODIES = PFR_DENSE_TABLES,
    PFR_FUNCTIONS,
    PFR_PATHS,
    PFR_FIRST_OF_MESSAGES, /* an entry of those below is its whole message, and not its text */
    PFR_FRAMES = PFR_FIRST_OF_MESSAGES,
    PFR_CALLSTACKS,
    PFR_MAPPINGS,
    PFR_LOCATIONS,
    PFR_TABLES
} pfr_table;

/* As many as Perfetto takes. */
enum {
    PFR_MAX_EXTRA_COUNTERS = 8
};

typedef struct pfr_extras {
    size_t count;
    uint64_t items[PFR_MAX_EXTRA_COUNTERS];
} pfr_extras;

typedef struct pfr_defaults {
    uint32_t clock_id;
    uint64_t track;
    pfr_extras extra_tracks;
    pfr_extras extra_double_tracks;
} pfr_defaults;

typedef struct pfr_sequence {
    tc_key id;
    bool is_valid;  /* it has been cleared, and has lost no packet since */
    bool is_own;    /* it starts as traceconv's writer starts its own */
    uint64_t epoch; /* new with each clearing */
    pfr_defaults defaults;
    tc_buffer dense[PFR_DENSE_TABLES]; /* of kept strings, for the iids from 1 up to a gap */
    tc_table sparse;
    tc_buffer clocks; /* for parser/perfetto/clocks.h */

    bool has_thread;
    tc_thread thread; /* the last that was described on it */
    uint64_t time_us; /* what old producers' deltas add to */
    uint64_t cpu_time_us;
} pfr_sequence;

/* The latest iids of one table, in a ring. */
typedef struct pfr_recent_iids {
    tc_buffer iids;
    size_t oldest;
} pfr_recent_iids;

typedef struct pfr_sequences {
    pfr_sink *sink;
    tc_table table;
    uint64_t epochs;
    size_t interned_count;
    pfr_recent_iids own[PFR_TABLES];
} pfr_sequences;

pfr_sequences pfr_sequences_new(pfr_sink *sink);
void pfr_sequences_free(pfr_sequences *sequences);

tc_status pfr_prepare_sequence(pfr_sequences *sequences, const pfr_packet *packet,
                               pfr_sequence **sequence);

/* Finds a packet's sequence, which stays in place until the next call, and applies its flags. */
TC_INLINE tc_status pfr_enter_sequence(pfr_sequences *sequences, const pfr_packet *packet,
                                       pfr_sequence **sequence)
{
    *sequence = tc_table_find(&sequences->table, tc_word_key(packet->sequence_id));
    if (TC_LIKELY(*sequence && !packet->follows_loss && !(packet->flags & SEQUENCE_CLEARED)))
        return TC_OK;
    return pfr_prepare_sequence(sequences, packet, sequence);
}

void pfr_read_defaults(pfr_sink *sink, pfr_sequence *sequence, tc_bytes message);
tc_status pfr_read_interned_data(pfr_sequences *sequences, pfr_sequence *sequence,
                                 tc_bytes message);

/* Adds a field's number, or its packed ones, which are of this wire type. */
void pfr_add_extras(pfr_sink *sink, pfr_extras *extras, pb_field field, unsigned type);

const tc_string *pfr_find_sparse(pfr_sequence *sequence, pfr_table table, uint64_t iid);

/* An interned entry, or NULL. */
TC_INLINE const tc_string *pfr_find_interned(pfr_sequence *sequence, pfr_table table, uint64_t iid)
{
    if (table < PFR_DENSE_TABLES &&
        TC_LIKELY(iid - 1 < TC_ITEM_COUNT(const tc_string *, &sequence->dense[table])))
        return TC_ITEMS(const tc_string *, &sequence->dense[table])[iid - 1];
    return pfr_find_sparse(sequence, table, iid);
}

/* Interned text, or a placeholder. */
TC_INLINE tc_status pfr_interned_text(pfr_sink *sink, pfr_sequence *sequence, pfr_table table,
                                      uint64_t iid, const tc_string **text)
{
    *text = pfr_find_interned(sequence, table, iid);
    return TC_LIKELY(*text) ? TC_OK : pfr_placeholder(sink, "string", iid, text);
}

#endif
