#include "parser/perfetto/spans.h"

#include "core/limits.h"

#include <stdlib.h>

/* Nodes are numbered from 1, so that 0 ends a list. */
typedef struct open_span {
    const tc_string *category; /* kept, or NULL */
    const tc_string *name;
    uint32_t next;
} open_span;

typedef struct stack {
    tc_key id;
    uint32_t innermost;
} stack;

pftrace_spans pftrace_spans_new(pftrace_sink *sink)
{
    return (pftrace_spans){.sink = sink, .stacks = TC_TABLE_OF(stack)};
}

void pftrace_spans_free(pftrace_spans *spans)
{
    for (size_t i = 0; i < TC_ITEM_COUNT(open_span, &spans->nodes); i++) {
        free(tc_string_memory(TC_ITEMS(open_span, &spans->nodes)[i].category));
        free(tc_string_memory(TC_ITEMS(open_span, &spans->nodes)[i].name));
    }
    tc_buffer_free(&spans->nodes);
    tc_table_free(&spans->stacks);
    pftrace_waiting_free(&spans->window);
}

/* Moves the first node of one list to the front of another, and returns it. */
static open_span *move_first(const pftrace_spans *spans, uint32_t *from, uint32_t *to)
{
    const uint32_t number = *from;
    open_span *span = &TC_ITEMS(open_span, &spans->nodes)[number - 1];
    *from = span->next;
    span->next = *to;
    *to = number;
    return span;
}

/* Until it is matched, a legacy event is marked by its lane. Its id holds within its category. */
static tc_key stack_key(const tc_record *event)
{
    return (tc_key){event->as.id, event->lane ? ~tc_name_key(event->category) : 0};
}

static tc_status keep_name(pftrace_sink *sink, const tc_string *name, const tc_string **kept)
{
    *kept = name;
    return tc_string_lasts(name) ? TC_OK : pftrace_keep(sink, tc_string_bytes(name), false, kept);
}

static tc_status begin_span(pftrace_spans *spans, const tc_record *begin)
{
    if (spans->unused == 0) {
        if (TC_ITEM_COUNT(open_span, &spans->nodes) == TC_MAX_OPEN_IDS)
            return pftrace_fail_limit(spans->sink, TC_MAX_OPEN_IDS, "open async spans");
        TC_TRY(tc_buffer_append(&spans->nodes, &(open_span){0}, sizeof(open_span)));
        spans->unused = (uint32_t)TC_ITEM_COUNT(open_span, &spans->nodes);
    }
    stack *open = tc_table_get(&spans->stacks, stack_key(begin));
    if (!open)
        return TC_ERR_MEMORY;
    open_span *span = move_first(spans, &spans->unused, &open->innermost);
    TC_TRY(keep_name(spans->sink, begin->category, &span->category));
    return keep_name(spans->sink, begin->name, &span->name);
}

static tc_status end_span(pftrace_spans *spans, tc_record *end)
{
    stack *open = tc_table_find(&spans->stacks, stack_key(end));
    if (!open)
        return TC_OK;
    open_span *span = move_first(spans, &open->innermost, &spans->unused);
    if (open->innermost == 0)
        tc_table_remove(&spans->stacks, open);
    end->category = span->category;
    if (!end->lane || end->name->size == 0)
        end->name = span->name;
    spans->sink->text_size += (size_t)end->category->size + end->name->size;
    TC_TRY(pftrace_release(spans->sink, &span->category));
    return pftrace_release(spans->sink, &span->name);
}

static tc_record *last_record(const pftrace_spans *spans)
{
    return &tc_batch_records(spans->sink->batch)[tc_batch_count(spans->sink->batch) - 1];
}

static tc_status match_last(pftrace_spans *spans)
{
    tc_record *event = last_record(spans);
    if (event->kind != TC_ASYNC_INSTANT)
        TC_TRY(event->kind == TC_ASYNC_BEGIN ? begin_span(spans, event) : end_span(spans, event));
    event->lane = 0;
    return TC_OK;
}

tc_status pftrace_take_legacy_span(pftrace_spans *spans)
{
    last_record(spans)->lane = 1;
    return pftrace_take_span(spans, false);
}

tc_status pftrace_take_span(pftrace_spans *spans, bool is_in_order)
{
    if (is_in_order && spans->window.size == 0)
        return match_last(spans);
    TC_TRY(pftrace_hold_last(spans->sink, &spans->window));
    if (pftrace_waiting_is_full(&spans->window)) {
        pftrace_sort_waiting(&spans->window);
        spans->due = (pftrace_waiting_count(&spans->window) + 1) / 2;
    }
    return TC_OK;
}

tc_status pftrace_release_span(pftrace_spans *spans)
{
    tc_record event;
    spans->due--;
    TC_TRY(pftrace_take_waiting(spans->sink, &spans->window, &event));
    event.offset = pftrace_take_offset(spans->sink);
    spans->sink->text_size += tc_text_size(&event);
    TC_TRY(tc_batch_add(spans->sink->batch, &event));
    return match_last(spans);
}

void pftrace_finish_spans(pftrace_spans *spans)
{
    pftrace_sort_waiting(&spans->window);
    spans->due = pftrace_waiting_count(&spans->window);
}
