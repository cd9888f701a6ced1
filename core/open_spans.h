/* The async spans that are open, each with an item of the caller's, and the rule that pairs them.
 *
 * An end closes the innermost span of its category, id and name; without a name, the innermost of
 * its category and id. An item stays valid, even once its span has ended, until the next begin. */
#ifndef TC_CORE_OPEN_SPANS_H
#define TC_CORE_OPEN_SPANS_H

#include "core/context.h"
#include "core/table.h"

typedef struct tc_open_spans {
    tc_context *context;
    size_t node_size;
    tc_table ids;
    tc_buffer nodes;
    uint32_t unused; /* a list of nodes */
    size_t count;
} tc_open_spans;

tc_open_spans tc_open_spans_new(tc_context *context, size_t item_size);

/* Calls `free_item` for each span that is still open. */
void tc_open_spans_free(tc_open_spans *spans, void (*free_item)(void *item));

/* Sets *item to the new span's, zeroed. */
tc_status tc_begin_span(tc_open_spans *spans, const tc_record *begin, void **item);

/* Each of these returns an item, or NULL if there is no such span. */
void *tc_end_span(tc_open_spans *spans, const tc_record *end);
void *tc_end_any_span(tc_open_spans *spans);
void *tc_innermost_span(tc_open_spans *spans, const tc_record *event);
void *tc_outer_span(const tc_open_spans *spans, const void *item);

/* Fills `items` with a pointer to each, inner spans before outer ones. */
tc_status tc_list_spans(const tc_open_spans *spans, tc_buffer *items);

#endif
