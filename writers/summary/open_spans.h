/* The async spans that have begun and not ended. Begins and ends match as they do in Perfetto
 * output: on category and id, and among those on the name if they can. */
#ifndef TC_WRITERS_SUMMARY_OPEN_SPANS_H
#define TC_WRITERS_SUMMARY_OPEN_SPANS_H

#include "core/table.h"
#include "writers/summary/slice.h"

typedef struct tc_open_spans {
    tc_table ids;
    tc_buffer nodes;
    uint32_t first_unused;
    size_t count;
} tc_open_spans;

tc_open_spans tc_open_spans_new(void);
void tc_open_spans_free(tc_open_spans *spans);

/* Returns a zeroed slice that is valid until the next call, or NULL if out of memory. */
tc_slice *tc_open_spans_add(tc_open_spans *spans, const tc_record *begin);

/* Moves the span that `end` closes, or any if that is NULL, to *span. False if there is none. */
bool tc_open_spans_take(tc_open_spans *spans, const tc_record *end, tc_slice *span);

#endif
