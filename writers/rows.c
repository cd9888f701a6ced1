#include "writers/rows.h"

enum {
    MAX_ROWS = 1 << 14 /* past these, free tracks are forgotten */
};

typedef struct row {
    tc_key key;
    tc_buffer free_tracks; /* of uint64_t */
} row;

tc_rows tc_rows_new(void)
{
    return (tc_rows){TC_TABLE_OF(row)};
}

void tc_rows_free(tc_rows *rows)
{
    for (size_t i = 0; i < rows->with_free_tracks.count; i++)
        tc_buffer_free(&((row *)tc_table_at(&rows->with_free_tracks, i))->free_tracks);
    tc_table_free(&rows->with_free_tracks);
}

tc_key tc_row_of(const tc_record *span, const tc_string *group)
{
    const uint64_t process = tc_hash_word(0, span->thread.pid);
    if (span->track > TC_PLAIN_TRACK)
        return (tc_key){~process, span->track};
    return (tc_key){tc_hash_word(process, tc_name_key(group)), tc_name_key(span->name)};
}

const tc_string *tc_row_name(const tc_record *span)
{
    for (uint32_t i = span->arg_count; span->track && i-- > 0;) {
        if (span->args[i].type == TC_ARG_STRING && tc_string_equals(span->args[i].name, "track"))
            return span->args[i].value.string;
    }
    return span->name;
}

uint64_t tc_take_free_track(tc_rows *rows, tc_key key)
{
    row *own = tc_table_find(&rows->with_free_tracks, key);
    if (!own || own->free_tracks.size == 0)
        return 0;
    own->free_tracks.size -= sizeof(uint64_t);
    return TC_ITEMS(uint64_t, &own->free_tracks)[TC_ITEM_COUNT(uint64_t, &own->free_tracks)];
}

tc_status tc_free_track(tc_rows *rows, tc_key key, uint64_t track)
{
    if (rows->with_free_tracks.count == MAX_ROWS)
        tc_rows_free(rows);
    row *own = tc_table_get(&rows->with_free_tracks, key);
    return own ? tc_buffer_append(&own->free_tracks, &track, sizeof track) : TC_ERR_MEMORY;
}
