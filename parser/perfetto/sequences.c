#include "parser/perfetto/sequences.h"

#include "core/held.h"
#include "core/limits.h"
#include "parser/perfetto/skipped.h"

#include <stdlib.h>

typedef struct sparse_entry {
    tc_key iid_and_table;
    const tc_string *content; /* kept */
} sparse_entry;

typedef struct machine {
    tc_key id;
    uint32_t number;
} machine;

_Static_assert((int)TC_MAX_ARGS <= (int)PERFETTO_CACHE_SIZE,
               "the frames of one stack must all be in use");

/* traceconv's writer may never clear its state, but it uses only so many of its latest entries. */
static const size_t own_entries_in_use[PFTRACE_TABLES] = {
    [PFTRACE_LOG_BODIES] = 1,
    [PFTRACE_LOCATIONS] = 1,
    [PFTRACE_FUNCTIONS] = PERFETTO_CACHE_SIZE,
    [PFTRACE_SOURCE_PATHS] = PERFETTO_CACHE_SIZE,
    [PFTRACE_FRAMES] = PERFETTO_CACHE_SIZE,
    [PFTRACE_CALLSTACKS] = PERFETTO_CACHE_SIZE,
};

pftrace_sequences pftrace_sequences_new(pftrace_sink *sink)
{
    return (pftrace_sequences){
        .sink = sink, .table = TC_TABLE_OF(pftrace_sequence), .machines = TC_TABLE_OF(machine)};
}

static void free_sequence(pftrace_sequence *sequence)
{
    for (size_t table = 0; table < PFTRACE_DENSE_TABLES; table++) {
        tc_buffer *dense = &sequence->dense[table];
        for (size_t i = 0; i < TC_ITEM_COUNT(const tc_string *, dense); i++)
            free(tc_string_memory(TC_ITEMS(const tc_string *, dense)[i]));
        tc_buffer_free(dense);
    }
    for (size_t i = 0; i < sequence->sparse.count; i++)
        free(tc_string_memory(((sparse_entry *)tc_table_at(&sequence->sparse, i))->content));
    tc_table_free(&sequence->sparse);
    tc_table_free(&sequence->totals);
    tc_buffer_free(&sequence->clocks);
    free(tc_string_memory(sequence->sample_defaults));
}

void pftrace_sequences_free(pftrace_sequences *sequences)
{
    for (size_t i = 0; i < sequences->table.count; i++)
        free_sequence(tc_table_at(&sequences->table, i));
    tc_table_free(&sequences->table);
    tc_table_free(&sequences->machines);
    for (size_t table = 0; table < PFTRACE_TABLES; table++)
        tc_buffer_free(&sequences->own[table].iids);
}

static tc_status release_entry(pftrace_sequences *sequences, const tc_string **content)
{
    sequences->interned_count--;
    return pftrace_release(sequences->sink, content);
}

static tc_status clear(pftrace_sequences *sequences, pftrace_sequence *sequence)
{
    for (size_t table = 0; table < PFTRACE_DENSE_TABLES; table++) {
        tc_buffer *dense = &sequence->dense[table];
        for (size_t i = 0; i < TC_ITEM_COUNT(const tc_string *, dense); i++)
            TC_TRY(release_entry(sequences, &TC_ITEMS(const tc_string *, dense)[i]));
        tc_buffer_empty(dense);
    }
    for (size_t i = 0; i < sequence->sparse.count; i++)
        TC_TRY(release_entry(sequences,
                             &((sparse_entry *)tc_table_at(&sequence->sparse, i))->content));
    tc_table_free(&sequence->sparse);
    for (size_t table = 0; sequence->is_own && table < PFTRACE_TABLES; table++)
        sequences->own[table].iids.size = sequences->own[table].oldest = 0;
    sequence->defaults = (pftrace_defaults){0};
    TC_TRY(pftrace_release(sequences->sink, &sequence->sample_defaults));
    sequence->is_valid = true;
    sequence->is_own = false;
    sequences->sink->total_count -= sequence->totals.count;
    tc_table_free(&sequence->totals);
    return TC_OK;
}

TC_COLD tc_status pftrace_prepare_sequence(pftrace_sequences *sequences,
                                           const pftrace_packet *packet,
                                           pftrace_sequence **sequence)
{
    if (!*sequence) {
        if (sequences->table.count == TC_MAX_SEQUENCES)
            return pftrace_fail_limit(sequences->sink, TC_MAX_SEQUENCES, "packet sequences");
        *sequence =
            tc_table_add(&sequences->table, (tc_key){packet->sequence_id, packet->machine_id});
        machine *own = tc_table_get(&sequences->machines, tc_word_key(packet->machine_id));
        if (!*sequence || !own)
            return TC_ERR_MEMORY;
        if (packet->machine_id && !own->number)
            own->number = ++sequences->sink->namesakes;
        (*sequence)->machine = own->number;
        (*sequence)->totals = TC_TABLE_OF(pftrace_total);
        (*sequence)->sparse = TC_TABLE_OF(sparse_entry);
    } else if (packet->follows_loss) {
        /* On a sequence's first packet, the mark is always there and means nothing. */
        pftrace_found(sequences->sink, TC_FOUND_BUFFER_FULL);
        (*sequence)->is_valid = false;
    }
    return packet->flags & SEQUENCE_CLEARED ? clear(sequences, *sequence) : TC_OK;
}

static void add_extra(pftrace_sink *sink, pftrace_extras *extras, uint64_t item)
{
    if (extras->count < PFTRACE_MAX_EXTRA_COUNTERS)
        extras->items[extras->count++] = item;
    else
        pftrace_skip(sink, TC_FOUND_SKIPPED_FIELD, "extra counters past the eighth");
}

void pftrace_add_extras(pftrace_sink *sink, pftrace_extras *extras, pb_field field, unsigned type)
{
    if ((field.tag & 7) != PB_LENGTH) {
        add_extra(sink, extras, field.value);
        return;
    }
    pb_cursor packed = pftrace_open(sink, pb_content(&field));
    for (uint64_t item = 0; pb_next_packed(&packed, type, &item);)
        add_extra(sink, extras, item);
}

static void read_event_defaults(pftrace_sink *sink, pftrace_defaults *defaults, tc_bytes message)
{
    pb_cursor cursor = pftrace_open(sink, message);
    for (pb_field field; pb_next(&cursor, &field);) {
        if (field.tag == PB_NUMBER(EVENT_TRACK))
            defaults->track = field.value;
        else if (field.tag >> 3 == EVENT_EXTRA_TRACK)
            pftrace_add_extras(sink, &defaults->extra_tracks, field, PB_VARINT);
        else if (field.tag >> 3 == EVENT_EXTRA_DOUBLE_TRACK)
            pftrace_add_extras(sink, &defaults->extra_double_tracks, field, PB_VARINT);
    }
}

tc_status pftrace_read_defaults(pftrace_sink *sink, pftrace_sequence *sequence, tc_bytes message)
{
    pftrace_defaults *defaults = &sequence->defaults;
    *defaults = (pftrace_defaults){0};
    pb_cursor cursor = pftrace_open(sink, message);
    for (pb_field field; pb_next(&cursor, &field);) {
        if (field.tag == PB_NUMBER(DEFAULTS_CLOCK_ID))
            defaults->clock_id = (uint32_t)field.value;
        else if (field.tag == PB_BYTES(DEFAULTS_TRACK_EVENT))
            read_event_defaults(sink, defaults, pb_content(&field));
    }
    sequence->is_own |= sequence->id.first == PERFETTO_SEQUENCE_ID &&
                        defaults->clock_id == DELTA_CLOCK &&
                        defaults->track == PERFETTO_DEFAULT_TRACK;
    sink->has_own_sequence |= sequence->is_own;
    const pb_field samples = pb_get(pftrace_open(sink, message), PB_BYTES(DEFAULTS_STACK_SAMPLE));
    TC_TRY(pftrace_release(sink, &sequence->sample_defaults));
    return samples.tag ? pftrace_keep(sink, pb_content(&samples), false, &sequence->sample_defaults)
                       : TC_OK;
}

const tc_string *pftrace_find_sparse(pftrace_sequence *sequence, pftrace_table table, uint64_t iid)
{
    const sparse_entry *entry = tc_table_find(&sequence->sparse, (tc_key){iid, table});
    return entry ? entry->content : NULL;
}

static tc_status forget_oldest(pftrace_sequences *sequences, pftrace_sequence *sequence,
                               pftrace_table table, uint64_t newest)
{
    pftrace_recent_iids *recent = &sequences->own[table];
    if (TC_ITEM_COUNT(uint64_t, &recent->iids) < own_entries_in_use[table])
        return tc_buffer_append(&recent->iids, &newest, sizeof newest);
    uint64_t *oldest = &TC_ITEMS(uint64_t, &recent->iids)[recent->oldest];
    sparse_entry *entry = tc_table_find(&sequence->sparse, (tc_key){*oldest, table});
    TC_TRY(release_entry(sequences, &entry->content));
    tc_table_remove(&sequence->sparse, entry);
    *oldest = newest;
    recent->oldest = (recent->oldest + 1) % own_entries_in_use[table];
    return TC_OK;
}

/* As in Perfetto, an iid keeps its first meaning. */
static tc_status intern(pftrace_sequences *sequences, pftrace_sequence *sequence,
                        pftrace_table table, uint64_t iid, tc_bytes content)
{
    if (pftrace_find_interned(sequence, table, iid))
        return TC_OK;
    if (sequence->is_own && own_entries_in_use[table] > 0)
        TC_TRY(forget_oldest(sequences, sequence, table, iid));
    if (++sequences->interned_count > TC_MAX_INTERNED)
        return pftrace_fail_limit(sequences->sink, TC_MAX_INTERNED, "interned entries");
    const tc_string **place = NULL;
    if (table < PFTRACE_DENSE_TABLES &&
        iid - 1 == TC_ITEM_COUNT(const tc_string *, &sequence->dense[table])) {
        place = (const tc_string **)tc_buffer_push(&sequence->dense[table], sizeof(void *));
    } else {
        sparse_entry *entry = tc_table_add(&sequence->sparse, (tc_key){iid, table});
        place = entry ? &entry->content : NULL;
    }
    if (!place)
        return TC_ERR_MEMORY;
    return pftrace_keep(sequences->sink, content,
                        table < PFTRACE_DENSE_TABLES || table == PFTRACE_FUNCTIONS, place);
}

/* PFTRACE_TABLES for data that only skipped packets and fields refer to. */
static pftrace_table table_of(uint64_t tag)
{
    static const unsigned fields[PFTRACE_TABLES] = {
        [PFTRACE_CATEGORIES] = INTERNED_CATEGORY,
        [PFTRACE_NAMES] = INTERNED_EVENT_NAME,
        [PFTRACE_ARG_NAMES] = INTERNED_ANNOTATION_NAME,
        [PFTRACE_ARG_VALUES] = INTERNED_ANNOTATION_STRING,
        [PFTRACE_LOG_BODIES] = INTERNED_LOG_BODY,
        [PFTRACE_FUNCTIONS] = INTERNED_FUNCTION_NAME,
        [PFTRACE_PATHS] = INTERNED_MAPPING_PATH,
        [PFTRACE_HISTOGRAM_NAMES] = INTERNED_HISTOGRAM_NAME,
        [PFTRACE_FRAMES] = INTERNED_FRAME,
        [PFTRACE_CALLSTACKS] = INTERNED_CALLSTACK,
        [PFTRACE_MAPPINGS] = INTERNED_MAPPING,
        [PFTRACE_LOCATIONS] = INTERNED_LOCATION,
        [PFTRACE_SOURCE_PATHS] = INTERNED_SOURCE_PATH,
        [PFTRACE_SAMPLE_TASKS] = INTERNED_SAMPLE_TASK,
        [PFTRACE_WEIGHT_TYPES] = INTERNED_WEIGHT_TYPE,
    };
    unsigned table = 0;
    while (table < PFTRACE_TABLES && PB_BYTES(fields[table]) != tag)
        table++;
    return (pftrace_table)table;
}

static tc_status read_entry(pftrace_sequences *sequences, pftrace_sequence *sequence,
                            pftrace_table table, tc_bytes message)
{
    uint64_t iid = 0;
    tc_bytes text = {message.data, 0};
    bool is_broken = false;
    pb_cursor cursor = pb_cursor_on(message, &is_broken);
    for (pb_field field; pb_next(&cursor, &field);) {
        if (field.tag == PB_NUMBER(ENTRY_IID))
            iid = field.value;
        else if (field.tag == PB_BYTES(ENTRY_TEXT))
            text = pb_content(&field);
    }
    sequences->sink->is_broken |= is_broken;
    if (is_broken)
        return TC_OK;
    return intern(sequences, sequence, table, iid,
                  table < PFTRACE_FIRST_OF_MESSAGES ? text : message);
}

tc_status pftrace_read_interned_data(pftrace_sequences *sequences, pftrace_sequence *sequence,
                                     tc_bytes message)
{
    pb_cursor cursor = pftrace_open(sequences->sink, message);
    for (pb_field field; pb_next(&cursor, &field);) {
        const pftrace_table table = table_of(field.tag);
        if (table < PFTRACE_TABLES)
            TC_TRY(read_entry(sequences, sequence, table, pb_content(&field)));
    }
    return TC_OK;
}
