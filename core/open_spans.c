#include "core/open_spans.h"

#include "core/limits.h"

enum {
    /* How far out an end looks for its name before it takes the innermost span, so that deep
     * nesting does not take quadratic time. */
    NAMES_TO_TRY = 16
};

/* The item follows. Nodes are numbered from 1, so that 0 ends a list. */
typedef struct node {
    uint64_t name;
    uint32_t next;
} node;

typedef struct open_id {
    tc_key category_and_id;
    uint32_t innermost;
} open_id;

tc_open_spans tc_open_spans_new(tc_context *context, size_t item_size)
{
    return (tc_open_spans){.context = context,
                           .node_size = sizeof(node) + tc_round_up_to_word(item_size),
                           .ids = TC_TABLE_OF(open_id)};
}

void tc_open_spans_free(tc_open_spans *spans, void (*free_item)(void *item))
{
    for (void *item; (item = tc_end_any_span(spans));)
        free_item(item);
    tc_table_free(&spans->ids);
    tc_buffer_free(&spans->nodes);
}

static node *node_at(const tc_open_spans *spans, uint32_t number)
{
    return (node *)(void *)(spans->nodes.data + (number - 1) * spans->node_size);
}

static void *item_at(const tc_open_spans *spans, uint32_t number)
{
    return number ? node_at(spans, number) + 1 : NULL;
}

/* Moves the first node of one list to the front of another, and returns its item. */
static void *move_node(const tc_open_spans *spans, uint32_t *from, uint32_t *to)
{
    const uint32_t number = *from;
    *from = node_at(spans, number)->next;
    node_at(spans, number)->next = *to;
    *to = number;
    return item_at(spans, number);
}

static tc_key key_of(const tc_record *event)
{
    return (tc_key){tc_name_key(event->category), event->as.id};
}

tc_status tc_begin_span(tc_open_spans *spans, const tc_record *begin, void **item)
{
    if (spans->count == TC_MAX_OPEN_IDS)
        return tc_fail_limit(spans->context, begin->offset, TC_MAX_OPEN_IDS, "open async spans");
    if (spans->unused == 0) {
        node *added = tc_buffer_push(&spans->nodes, spans->node_size);
        if (!added)
            return TC_ERR_MEMORY;
        added->next = 0;
        spans->unused = (uint32_t)spans->count + 1;
    }
    open_id *id = tc_table_get(&spans->ids, key_of(begin));
    if (!id)
        return TC_ERR_MEMORY;
    *item = move_node(spans, &spans->unused, &id->innermost);
    memset(*item, 0, spans->node_size - sizeof(node));
    node_at(spans, id->innermost)->name = tc_name_key(begin->name);
    spans->count++;
    return TC_OK;
}

/* The link to the span that an end closes, or NULL. */
static uint32_t *span_to_close(const tc_open_spans *spans, open_id *id, const tc_string *name)
{
    const uint64_t key = tc_name_key(name);
    uint32_t *link = &id->innermost;
    for (unsigned tried = 0; name->size > 0 && tried < NAMES_TO_TRY; tried++) {
        if (node_at(spans, *link)->name == key)
            return link;
        link = &node_at(spans, *link)->next;
        if (*link == 0)
            return NULL;
    }
    return &id->innermost;
}

static void *close_span(tc_open_spans *spans, open_id *id, uint32_t *link)
{
    void *item = move_node(spans, link, &spans->unused);
    spans->count--;
    if (id->innermost == 0)
        tc_table_remove(&spans->ids, id);
    return item;
}

void *tc_end_span(tc_open_spans *spans, const tc_record *end)
{
    open_id *id = tc_table_find(&spans->ids, key_of(end));
    uint32_t *link = id ? span_to_close(spans, id, end->name) : NULL;
    return link ? close_span(spans, id, link) : NULL;
}

void *tc_end_any_span(tc_open_spans *spans)
{
    if (spans->ids.count == 0)
        return NULL;
    open_id *last = tc_table_at(&spans->ids, spans->ids.count - 1);
    return close_span(spans, last, &last->innermost);
}

void *tc_innermost_span(tc_open_spans *spans, const tc_record *event)
{
    const open_id *id = tc_table_find(&spans->ids, key_of(event));
    return id ? item_at(spans, id->innermost) : NULL;
}

void *tc_outer_span(const tc_open_spans *spans, const void *item)
{
    return item_at(spans, ((const node *)item - 1)->next);
}

tc_status tc_list_spans(const tc_open_spans *spans, tc_buffer *items)
{
    items->size = 0;
    for (size_t i = 0; i < spans->ids.count; i++) {
        const open_id *id = tc_table_at(&spans->ids, i);
        for (void *item = item_at(spans, id->innermost); item; item = tc_outer_span(spans, item))
            TC_TRY(tc_buffer_append(items, &item, sizeof item));
    }
    return TC_OK;
}
