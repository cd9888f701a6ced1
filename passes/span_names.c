#include "passes/span_names.h"

#include "core/held.h"
#include "core/limits.h"
#include "core/table.h"

#include <stdlib.h>

enum {
    NAMES_TO_TRY = 16 /* how far out an end looks for a begin of its name */
};

typedef struct open_span {
    struct open_span *outer;
    const tc_string *name; /* kept */
} open_span;

typedef struct open_id {
    tc_key category_and_id;
    open_span *innermost;
} open_id;

typedef struct namer {
    tc_context *context;
    tc_table ids;
    size_t open_count;
    size_t held_size;
} namer;

static tc_key key_of(const tc_record *event)
{
    return (tc_key){tc_name_key(event->category), event->as.id};
}

static size_t size_held_for(const tc_string *kept)
{
    return tc_string_lasts(kept) ? 0 : kept->size;
}

static tc_status begin_span(namer *n, const tc_record *begin)
{
    if (++n->open_count > TC_MAX_OPEN_IDS)
        return tc_fail_limit(n->context, begin->offset, TC_MAX_OPEN_IDS, "open async spans");
    open_id *id = tc_table_get(&n->ids, key_of(begin));
    open_span *span = id ? malloc(sizeof *span) : NULL;
    if (!span)
        return TC_ERR_MEMORY;
    *span = (open_span){id->innermost, tc_string_keep(begin->name)};
    id->innermost = span;
    if (!span->name)
        return TC_ERR_MEMORY;
    n->held_size += size_held_for(span->name);
    if (n->held_size > TC_MAX_HELD_BYTES)
        return tc_fail_limit(n->context, begin->offset, TC_MAX_HELD_BYTES,
                             "bytes in open async spans");
    return TC_OK;
}

/* The link to the span that an end closes, or NULL if no open one has its name. */
static open_span **span_to_close(open_id *id, const tc_string *name)
{
    open_span **link = &id->innermost;
    for (unsigned tried = 0; name->size > 0 && tried < NAMES_TO_TRY; tried++) {
        if (tc_name_key((*link)->name) == tc_name_key(name))
            return link;
        link = &(*link)->outer;
        if (!*link)
            return NULL;
    }
    return &id->innermost;
}

static tc_status end_span(namer *n, tc_batch *batch, tc_record *end)
{
    open_id *id = tc_table_find(&n->ids, key_of(end));
    open_span **link = id ? span_to_close(id, end->name) : NULL;
    if (!link)
        return TC_OK;
    open_span *span = *link;
    TC_TRY(tc_batch_adopt(batch, tc_string_memory(span->name)));
    if (end->name->size == 0)
        end->name = span->name;
    n->open_count--;
    n->held_size -= size_held_for(span->name);
    *link = span->outer;
    free(span);
    if (!id->innermost)
        tc_table_remove(&n->ids, id);
    return TC_OK;
}

static tc_status name_spans(void *state, tc_job *job)
{
    tc_record *records = tc_batch_records(&job->batch);
    const size_t count = tc_batch_count(&job->batch);
    for (size_t i = 0; i < count; i++) {
        if (records[i].kind == TC_ASYNC_BEGIN)
            TC_TRY(begin_span(state, &records[i]));
        else if (records[i].kind == TC_ASYNC_END)
            TC_TRY(end_span(state, &job->batch, &records[i]));
    }
    return TC_OK;
}

static void destroy(void *state)
{
    namer *n = state;
    for (size_t i = 0; i < n->ids.count; i++) {
        open_span *span = ((open_id *)tc_table_at(&n->ids, i))->innermost;
        while (span) {
            open_span *outer = span->outer;
            free(tc_string_memory(span->name));
            free(span);
            span = outer;
        }
    }
    tc_table_free(&n->ids);
    free(n);
}

tc_status tc_add_span_names(tc_pipeline *pipeline)
{
    namer *n = malloc(sizeof *n);
    if (!n)
        return TC_ERR_MEMORY;
    *n = (namer){.context = pipeline->context, .ids = TC_TABLE_OF(open_id)};
    tc_pipeline_add(pipeline,
                    (tc_stage){.state = n, .run = name_spans, .ordered = true, .destroy = destroy});
    return TC_OK;
}
