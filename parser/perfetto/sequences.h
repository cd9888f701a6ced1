/* What each sequence of packets has set up for its later ones. Unlike Perfetto, the reader needs no
 * sequence id and no initial clearing. */
#ifndef TC_PARSER_PERFETTO_SEQUENCES_H
#define TC_PARSER_PERFETTO_SEQUENCES_H

#include "core/table.h"
#include "parser/perfetto/framing.h"
#include "parser/perfetto/sink.h"

/* The tables of interned data. */
typedef enum pftrace_table {
    PFTRACE_CATEGORIES,
    PFTRACE_NAMES,
    PFTRACE_ARG_NAMES,
    PFTRACE_ARG_VALUES,
    PFTRACE_DENSE_TABLES, /* those above are read so often that they have arrays */
    PFTRACE_LOG_BODIES = PFTRACE_DENSE_TABLES,
    PFTRACE_FUNCTIONS,
    PFTRACE_PATHS,
    PFTRACE_SOURCE_PATHS,
    PFTRACE_HISTOGRAM_NAMES,
    PFTRACE_FIRST_OF_MESSAGES, /* an entry of those below is its whole message, and not its text */
    PFTRACE_FRAMES = PFTRACE_FIRST_OF_MESSAGES,
    PFTRACE_CALLSTACKS,
    PFTRACE_MAPPINGS,
    PFTRACE_LOCATIONS,
    PFTRACE_SAMPLE_TASKS,
    PFTRACE_WEIGHT_TYPES,
    PFTRACE_TABLES
} pftrace_table;

/* As many as Perfetto takes. */
enum {
    PFTRACE_MAX_EXTRA_COUNTERS = 8
};

typedef struct pftrace_extras {
    size_t count;
    uint64_t items[PFTRACE_MAX_EXTRA_COUNTERS];
} pftrace_extras;

typedef struct pftrace_defaults {
    uint32_t clock_id;
    uint64_t track;
    pftrace_extras extra_tracks;
    pftrace_extras extra_double_tracks;
} pftrace_defaults;

/* A counter's value, small enough to be passed in registers. */
typedef struct pftrace_number {
    union {
        int64_t integer;
        double real;
        uint64_t bits;
    };
    tc_arg_type type; /* TC_ARG_INT64 or TC_ARG_DOUBLE; TC_ARG_NULL for none */
} pftrace_number;

/* What the values of a counter on one sequence add up to. */
typedef struct pftrace_total {
    tc_key uuid;
    pftrace_number sum;
} pftrace_total;

typedef struct pftrace_sequence {
    tc_key id;
    bool is_valid;    /* it has been cleared, and has lost no packet since */
    bool is_own;      /* it starts as traceconv's writer starts its own */
    uint32_t machine; /* as the sink numbers it */
    tc_table totals;  /* for parser/perfetto/counters.h */
    pftrace_defaults defaults;
    const tc_string *sample_defaults;      /* their message, kept; or NULL */
    tc_buffer dense[PFTRACE_DENSE_TABLES]; /* of kept strings, for the iids from 1 up to a gap */
    tc_table sparse;
    tc_buffer clocks; /* for parser/perfetto/clocks.h */

    bool has_thread;
    tc_thread thread; /* the last that was described on it */
    uint64_t time_us; /* what old producers' deltas add to */
    uint64_t cpu_time_us;
} pftrace_sequence;

/* The latest iids of one table, in a ring. */
typedef struct pftrace_recent_iids {
    tc_buffer iids;
    size_t oldest;
} pftrace_recent_iids;

typedef struct pftrace_sequences {
    pftrace_sink *sink;
    tc_table table;
    tc_table machines;
    size_t interned_count;
    pftrace_recent_iids own[PFTRACE_TABLES];
} pftrace_sequences;

pftrace_sequences pftrace_sequences_new(pftrace_sink *sink);
void pftrace_sequences_free(pftrace_sequences *sequences);

tc_status pftrace_prepare_sequence(pftrace_sequences *sequences, const pftrace_packet *packet,
                                   pftrace_sequence **sequence);

/* Finds a packet's sequence, which stays in place until the next call, and applies its flags. */
TC_INLINE tc_status pftrace_enter_sequence(pftrace_sequences *sequences,
                                           const pftrace_packet *packet,
                                           pftrace_sequence **sequence)
{
    *sequence = tc_table_find(&sequences->table, (tc_key){packet->sequence_id, packet->machine_id});
    if (TC_UNLIKELY(!*sequence || packet->follows_loss || (packet->flags & SEQUENCE_CLEARED)))
        TC_TRY(pftrace_prepare_sequence(sequences, packet, sequence));
    sequences->sink->machine = (*sequence)->machine;
    return TC_OK;
}

tc_status pftrace_read_defaults(pftrace_sink *sink, pftrace_sequence *sequence, tc_bytes message);
tc_status pftrace_read_interned_data(pftrace_sequences *sequences, pftrace_sequence *sequence,
                                     tc_bytes message);

/* Adds a field's number, or its packed ones, which are of this wire type. */
void pftrace_add_extras(pftrace_sink *sink, pftrace_extras *extras, pb_field field, unsigned type);

const tc_string *pftrace_find_sparse(pftrace_sequence *sequence, pftrace_table table, uint64_t iid);

/* An interned entry, or NULL. */
TC_INLINE const tc_string *pftrace_find_interned(pftrace_sequence *sequence, pftrace_table table,
                                                 uint64_t iid)
{
    if (table < PFTRACE_DENSE_TABLES &&
        TC_LIKELY(iid - 1 < TC_ITEM_COUNT(const tc_string *, &sequence->dense[table])))
        return TC_ITEMS(const tc_string *, &sequence->dense[table])[iid - 1];
    return pftrace_find_sparse(sequence, table, iid);
}

/* Interned text, or a placeholder. */
TC_INLINE tc_status pftrace_interned_text(pftrace_sink *sink, pftrace_sequence *sequence,
                                          pftrace_table table, uint64_t iid, const tc_string **text)
{
    *text = pftrace_find_interned(sequence, table, iid);
    return TC_LIKELY(*text) ? TC_OK : pftrace_placeholder(sink, "string", iid, text);
}

#endif
