/* Rows of async spans. A row draws each span that is open on a track of its own, and uses that
 * again once it is free. */
#ifndef TC_WRITERS_ROWS_H
#define TC_WRITERS_ROWS_H

#include "core/table.h"

typedef struct tc_rows {
    tc_table with_free_tracks;
} tc_rows;

tc_rows tc_rows_new(void);
void tc_rows_free(tc_rows *rows);

/* A span goes by its process, and by its track if that is described or else by its name. `group`
 * tells spans of one name apart, and may be empty. */
tc_key tc_row_of(const tc_record *span, const tc_string *group);

/* The path of the track that its input drew it on, or else its own name. */
const tc_string *tc_row_name(const tc_record *span);

/* The number of a free track of the row, or 0. */
uint64_t tc_take_free_track(tc_rows *rows, tc_key key);
tc_status tc_free_track(tc_rows *rows, tc_key key, uint64_t track);

#endif
