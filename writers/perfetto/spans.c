#include "writers/perfetto/spans.h"

#include "core/held.h"
#include "core/limits.h"

#include <stdlib.h>

enum {
    MAX_ROWS = 1 << 14, /* past these, free tracks are forgotten */
    NAMES_TO_TRY = 16,  /* how far out an end looks for a begin of its name */
};

/* Nodes are numbered from 1, so that 0 ends a list. */
typedef struct node {
    uint64_t uuid;
    uint64_t span_name; /* the key of the open span's name */
    uint32_t next;
} node;

typedef struct open_id {
    tc_key category_and_id;
    uint64_t pid;
    const tc_string *row_name; /* kept */
    uint32_t innermost;
} open_id;

typedef struct row {
    tc_key pid_and_name;
    uint32_t first_free;
} row;

pf_spans pf_spans_new(pf_tracks *tracks)
{
    return (pf_spans){.tracks = tracks, .ids = TC_TABLE_OF(open_id), .rows = TC_TABLE_OF(row)};
}

void pf_spans_free(pf_spans *spans)
{
    for (size_t i = 0; i < spans->ids.count; i++)
        free(tc_string_memory(((open_id *)tc_table_at(&spans->ids, i))->row_name));
    tc_table_free(&spans->ids);
    tc_table_free(&spans->rows);
    tc_buffer_free(&spans->nodes);
}

static node *node_at(const pf_spans *spans, uint32_t number)
{
    return &TC_ITEMS(node, &spans->nodes)[number - 1];
}

/* Moves the first node of one list to the front of another. */
static void move_node(const pf_spans *spans, uint32_t *from, uint32_t *to)
{
    const uint32_t number = *from;
    *from = node_at(spans, number)->next;
    node_at(spans, number)->next = *to;
    *to = number;
}

static tc_key row_key(const open_id *id)
{
    return (tc_key){id->pid, tc_name_key(id->row_name)};
}

static tc_status take_new_track(pf_spans *spans, open_id *id)
{
    if (spans->unused == 0) {
        const node added = {0};
        TC_TRY(tc_buffer_append(&spans->nodes, &added, sizeof added));
        spans->unused = (uint32_t)TC_ITEM_COUNT(node, &spans->nodes);
    }
    move_node(spans, &spans->unused, &id->innermost);
    uint64_t process = 0;
    TC_TRY(pf_process_track(spans->tracks, id->pid, &process));
    return pf_new_track(spans->tracks, process, id->row_name, &node_at(spans, id->innermost)->uuid);
}

static tc_status open_span(pf_spans *spans, open_id *id, const tc_record *event)
{
    tc_context *context = spans->tracks->sequence->context;
    if (!id->row_name) {
        id->pid = event->thread.pid;
        id->row_name = tc_string_keep(event->name);
        if (!id->row_name)
            return TC_ERR_MEMORY;
        spans->held_size += tc_string_lasts(id->row_name) ? 0 : id->row_name->size;
    }
    if (++spans->open_count > TC_MAX_OPEN_IDS)
        return tc_fail_limit(context, event->offset, TC_MAX_OPEN_IDS, "open async spans");
    if (spans->held_size > TC_MAX_HELD_BYTES)
        return tc_fail_limit(context, event->offset, TC_MAX_HELD_BYTES,
                             "bytes in open async spans");

    row *own = tc_table_find(&spans->rows, row_key(id));
    if (own && own->first_free)
        move_node(spans, &own->first_free, &id->innermost);
    else
        TC_TRY(take_new_track(spans, id));
    node_at(spans, id->innermost)->span_name = tc_name_key(event->name);
    return TC_OK;
}

static void forget_free_tracks(pf_spans *spans)
{
    for (size_t i = 0; i < spans->rows.count; i++) {
        row *forgotten = tc_table_at(&spans->rows, i);
        while (forgotten->first_free)
            move_node(spans, &forgotten->first_free, &spans->unused);
    }
    tc_table_free(&spans->rows);
}

/* The link to the innermost open span of this name, or NULL if there is none. An end with no name
 * closes the innermost of all. */
static uint32_t *span_to_close(const pf_spans *spans, open_id *id, const tc_string *name)
{
    const uint64_t key = tc_name_key(name);
    uint32_t *link = &id->innermost;
    for (unsigned tried = 0; name->size > 0 && tried < NAMES_TO_TRY; tried++) {
        if (node_at(spans, *link)->span_name == key)
            return link;
        link = &node_at(spans, *link)->next;
        if (*link == 0)
            return NULL;
    }
    return &id->innermost;
}

static tc_status close_span(pf_spans *spans, open_id *id, const tc_record *event, uint64_t *uuid)
{
    uint32_t *closed = span_to_close(spans, id, event->name);
    if (!closed)
        return TC_OK;
    if (spans->rows.count == MAX_ROWS)
        forget_free_tracks(spans);
    row *own = tc_table_get(&spans->rows, row_key(id));
    if (!own)
        return TC_ERR_MEMORY;
    move_node(spans, closed, &own->first_free);
    *uuid = node_at(spans, own->first_free)->uuid;
    spans->open_count--;
    if (id->innermost == 0) {
        spans->held_size -= tc_string_lasts(id->row_name) ? 0 : id->row_name->size;
        free(tc_string_memory(id->row_name));
        tc_table_remove(&spans->ids, id);
    }
    return TC_OK;
}

tc_status pf_span_track(pf_spans *spans, const tc_record *event, uint64_t *uuid)
{
    const tc_key key = {tc_name_key(event->category), event->as.id};
    open_id *id = tc_table_find(&spans->ids, key);
    *uuid = 0;
    if (event->kind == TC_ASYNC_END)
        return id ? close_span(spans, id, event, uuid) : TC_OK;

    const bool is_lone_instant = !id && event->kind == TC_ASYNC_INSTANT;
    if (!id && !(id = tc_table_add(&spans->ids, key)))
        return TC_ERR_MEMORY;
    if (event->kind == TC_ASYNC_BEGIN || is_lone_instant)
        TC_TRY(open_span(spans, id, event));
    *uuid = node_at(spans, id->innermost)->uuid;
    return is_lone_instant ? close_span(spans, id, event, uuid) : TC_OK;
}
