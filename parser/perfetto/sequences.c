#include "parser/perfetto/sequences.h"

#include "core/held.h"
#include "core/limits.h"

#include <stdlib.h>

typedef struct sparse_entry {
    tc_key iid_and_table;
    const tc_string *content; /* kept */
} sparse_entry;

_Static_assert((int)TC_MAX_ARGS <= (int)PF_CACHE_SIZE,
               "the frames of one stack must all be in use");

/* traceconv's writer never clears its state, but it uses only so many of its latest entries. */
static const size_t own_entries_in_use[PFR_TABLES] = {
    [PFR_LOG_BODIES] = 1,
    [PFR_FUNCTIONS] = PF_CACHE_SIZE,
    [PFR_FRAMES] = PF_CACHE_SIZE,
    [PFR_CALLSTACKS] = PF_CACHE_SIZE,
};

pfr_sequences pfr_sequences_new(pfr_sink *sink)
{
    return (pfr_sequences){.sink = sink, .table = TC_TABLE_OF(pfr_sequence)};
}

static void free_sequence(pfr_sequence *sequence)
{
    for (size_t table = 0; table < PFR_DENSE_TABLES; table++) {
        tc_buffer *dense = &sequence->dense[table];
        for (size_t i = 0; i < TC_ITEM_COUNT(const tc_string *, dense); i++)
            free(tc_string_memory(TC_ITEMS(const tc_string *, dense)[i]));
        tc_buffer_free(dense);
    }
    for (size_t i = 0; i < sequence->sparse.count; i++)
        free(tc_string_memory(((sparse_entry *)tc_table_at(&sequence->sparse, i))->content));
    tc_table_free(&sequence->sparse);
    tc_buffer_free(&sequence->clocks);
}

void pfr_sequences_free(pfr_sequences *sequences)
{
    for (size_t i = 0; i < sequences->table.count; i++)
        free_sequence(tc_table_at(&sequences->table, i));
    tc_table_free(&sequences->table);
    for (size_t table = 0; table < PFR_TABLES; table++)
        tc_buffer_free(&sequences->own[table].iids);
}

static tc_status release_entry(pfr_sequences *sequences, const tc_string **content)
{
    sequences->interned_count--;
    return pfr_release(sequences->sink, content);
}

static tc_status clear(pfr_sequences *sequences, pfr_sequence *sequence)
{
    for (size_t table = 0; table < PFR_DENSE_TABLES; table++) {
        tc_buffer *dense = &sequence->dense[table];
        for (size_t i = 0; i < TC_ITEM_COUNT(const tc_string *, dense); i++)
            TC_TRY(release_entry(sequences, &TC_ITEMS(const tc_string *, dense)[i]));
        tc_buffer_empty(dense);
    }
    for (size_t i = 0; i < sequence->sparse.count; i++)
        TC_TRY(release_entry(sequences,
                             &((sparse_entry *)tc_table_at(&sequence->sparse, i))->content));
    tc_table_free(&sequence->sparse);
    for (size_t table = 0; sequence->is_own && table < PFR_TABLES; table++)
        sequences->own[table].iids.size = sequences->own[table].oldest = 0;
    sequence->defaults = (pfr_defaults){0};
    sequence->is_valid = true;
    sequence->is_own = false;
    sequence->epoch = ++sequences->epochs;
    return TC_OK;
}

tc_status pfr_prepare_sequence(pfr_sequences *sequences, const pfr_packet *packet,
                               pfr_sequence **sequence)
{
    if (!*sequence) {
        if (sequences->table.count == TC_MAX_SEQUENCES)
            return pfr_fail_limit(sequences->sink, TC_MAX_SEQUENCES, "packet sequences");
        *sequence = tc_table_add(&sequences->table, tc_word_key(packet->sequence_id));
        if (!*sequence)
            return TC_ERR_MEMORY;
        (*sequence)->sparse = TC_TABLE_OF(sparse_entry);
    } else if (packet->follows_loss) {
        /* On a sequence's first packet, the mark is always there and means nothing. */
        pfr_found(sequences->sink, TC_FOUND_BUFFER_FULL);
        (*sequence)->is_valid = false;
    }
    return packet->flags & SEQUENCE_CLEARED ? clear(sequences, *sequence) : TC_OK;
}

static void add_extra(pfr_sink *sink, pfr_extras *extras, uint64_t item)
{
    if (extras->count < PFR_MAX_EXTRA_COUNTERS)
        extras->items[extras->count++] = item;
    else
        pfr_found(sink, TC_FOUND_SKIPPED_FIELD);
}

void pfr_add_extras(pfr_sink *sink, pfr_extras *extras, pb_field field, unsigned type)
{
    if ((field.tag & 7) != PB_LENGTH) {
        add_extra(sink, extras, field.value);
        return;
    }
    pb_cursor packed = pfr_open(sink, pb_content(&field));
    for (uint64_t item = 0; pb_next_packed(&packed, type, &item);)
        add_extra(sink, extras, item);
}

static void read_event_defaults(pfr_sink *sink, pfr_defaults *defaults, tc_bytes message)
{
    pb_cursor cursor = pfr_open(sink, message);
    for (pb_field field; pb_next(&cursor, &field);) {
        if (field.tag == PB_NUMBER(EVENT_TRACK))
            defaults->track = field.value;
        else if (field.tag >> 3 == EVENT_EXTRA_TRACK)
            pfr_add_extras(sink, &defaults->extra_tracks, field, PB_VARINT);
        else if (field.tag >> 3 == EVENT_EXTRA_DOUBLE_TRACK)
            pfr_add_extras(sink, &defaults->extra_double_tracks, field, PB_VARINT);
    }
}

void pfr_read_defaults(pfr_sink *sink, pfr_sequence *sequence, tc_bytes message)
{
    pfr_defaults *defaults = &sequence->defaults;
    *defaults = (pfr_defaults){0};
    pb_cursor cursor = pfr_open(sink, message);
    for (pb_field field; pb_next(&cursor, &field);) {
        if (field.tag == PB_NUMBER(DEFAULTS_CLOCK_ID))
            defaults->clock_id = (uint32_t)field.value;
        else if (field.tag == PB_BYTES(DEFAULTS_TRACK_EVENT))
            read_event_defaults(sink, defaults, pb_content(&field));
    }
    sequence->is_own |= sequence->id.first == PF_SEQUENCE_ID && defaults->clock_id == DELTA_CLOCK &&
                        defaults->track == PF_DEFAULT_TRACK;
}

const tc_string *pfr_find_sparse(pfr_sequence *sequence, pfr_table table, uint64_t iid)
{
    const sparse_entry *entry = tc_table_find(&sequence->sparse, (tc_key){iid, table});
    return entry ? entry->content : NULL;
}

static tc_status forget_oldest(pfr_sequences *sequences, pfr_sequence *sequence, pfr_table table,
                               uint64_t newest)
{
    pfr_recent_iids *recent = &sequences->own[table];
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
static tc_status intern(pfr_sequences *sequences, pfr_sequence *sequence, pfr_table table,
                        uint64_t iid, tc_bytes content)
{
    if (pfr_find_interned(sequence, table, iid))
        return TC_OK;
    if (sequence->is_own && own_entries_in_use[table] > 0)
        TC_TRY(forget_oldest(sequences, sequence, table, iid));
    if (++sequences->interned_count > TC_MAX_INTERNED)
        return pfr_fail_limit(sequences->sink, TC_MAX_INTERNED, "interned entries");
    const tc_string **place = NULL;
    if (table < PFR_DENSE_TABLES &&
        iid - 1 == TC_ITEM_COUNT(const tc_string *, &sequence->dense[table])) {
        place = (const tc_string **)tc_buffer_push(&sequence->dense[table], sizeof(void *));
    } else {
        sparse_entry *entry = tc_table_add(&sequence->sparse, (tc_key){iid, table});
        place = entry ? &entry->content : NULL;
    }
    if (!place)
        return TC_ERR_MEMORY;
    return pfr_keep(sequences->sink, content, table < PFR_DENSE_TABLES || table == PFR_FUNCTIONS,
                    place);
}

/* PFR_TABLES for data that only skipped packets and fields refer to. */
static pfr_table table_of(uint64_t tag)
{
    static const unsigned fields[PFR_TABLES] = {
        [PFR_CATEGORIES] = INTERNED_CATEGORY,       [PFR_NAMES] = INTERNED_EVENT_NAME,
        [PFR_ARG_NAMES] = INTERNED_ANNOTATION_NAME, [PFR_ARG_VALUES] = INTERNED_ANNOTATION_STRING,
        [PFR_LOG_BODIES] = INTERNED_LOG_BODY,       [PFR_FUNCTIONS] = INTERNED_FUNCTION_NAME,
        [PFR_PATHS] = INTERNED_MAPPING_PATH,        [PFR_FRAMES] = INTERNED_FRAME,
        [PFR_CALLSTACKS] = INTERNED_CALLSTACK,      [PFR_MAPPINGS] = INTERNED_MAPPING,
        [PFR_LOCATIONS] = INTERNED_LOCATION,
    };
    unsigned table = 0;
    while (table < PFR_TABLES && PB_BYTES(fields[table]) != tag)
        table++;
    return (pfr_table)table;
}

static tc_status read_entry(pfr_sequences *sequences, pfr_sequence *sequence, pfr_table table,
                            tc_bytes message)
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
    return intern(sequences, sequence, table, iid, table < PFR_FIRST_OF_MESSAGES ? text : message);
}

tc_status pfr_read_interned_data(pfr_sequences *sequences, pfr_sequence *sequence, tc_bytes message)
{
    pb_cursor cursor = pfr_open(sequences->sink, message);
    for (pb_field field; pb_next(&cursor, &field);) {
        const pfr_table table = table_of(field.tag);
        if (table < PFR_TABLES)
            TC_TRY(read_entry(sequences, sequence, table, pb_content(&field)));
    }
    return TC_OK;
}
