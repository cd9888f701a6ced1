#include "writers/summary/open_spans.h"

enum {
    NAMES_TO_TRY = 16 /* how far out an end looks for a begin of its name */
};

/* Nodes are numbered from 1, so that 0 ends a list. */
typedef struct node {
    tc_slice span;
    uint64_t name;
    uint32_t next;
} node;

typedef struct open_id {
    tc_key category_and_id;
    uint32_t innermost;
} open_id;

tc_open_spans tc_open_spans_new(void)
{
    return (tc_open_spans){.ids = TC_TABLE_OF(open_id)};
}

void tc_open_spans_free(tc_open_spans *spans)
{
    for (size_t i = 0; i < TC_ITEM_COUNT(node, &spans->nodes); i++)
        tc_slice_free(&TC_ITEMS(node, &spans->nodes)[i].span);
    tc_buffer_free(&spans->nodes);
    tc_table_free(&spans->ids);
}

static node *node_at(const tc_open_spans *spans, uint32_t number)
{
    return &TC_ITEMS(node, &spans->nodes)[number - 1];
}

static tc_key key_of(const tc_record *event)
{
    return (tc_key){tc_name_key(event->category), event->as.id};
}

tc_slice *tc_open_spans_add(tc_open_spans *spans, const tc_record *begin)
{
    open_id *id = tc_table_get(&spans->ids, key_of(begin));
    if (!id)
        return NULL;
    uint32_t number = spans->first_unused;
    if (number)
        spans->first_unused = node_at(spans, number)->next;
    else if (tc_buffer_push(&spans->nodes, sizeof(node)))
        number = (uint32_t)TC_ITEM_COUNT(node, &spans->nodes);
    else
        return NULL;
    node *added = node_at(spans, number);
    *added = (node){.name = tc_name_key(begin->name), .next = id->innermost};
    id->innermost = number;
    spans->count++;
    return &added->span;
}

static uint32_t *link_to_span(const tc_open_spans *spans, open_id *id, uint64_t name)
{
    uint32_t *link = &id->innermost;
    for (unsigned tried = 0; *link && tried < NAMES_TO_TRY; tried++) {
        if (node_at(spans, *link)->name == name)
            return link;
        link = &node_at(spans, *link)->next;
    }
    return &id->innermost;
}

bool tc_open_spans_take(tc_open_spans *spans, const tc_record *end, tc_slice *span)
{
    if (spans->count == 0)
        return false;
    open_id *id = end ? tc_table_find(&spans->ids, key_of(end))
                      : tc_table_at(&spans->ids, spans->ids.count - 1);
    if (!id)
        return false;
    uint32_t *link = end ? link_to_span(spans, id, tc_name_key(end->name)) : &id->innermost;
    const uint32_t number = *link;
    node *taken = node_at(spans, number);
    *span = taken->span;
    *link = taken->next;
    *taken = (node){.next = spans->first_unused};
    spans->first_unused = number;
    spans->count--;
    if (id->innermost == 0)
        tc_table_remove(&spans->ids, id);
    return true;
}
