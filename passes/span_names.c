#include "passes/span_names.h"

#include "core/held.h"
#include "core/limits.h"
#include "core/open_spans.h"

#include <stdlib.h>

typedef struct named_span {
    const tc_string *name; /* kept */
} named_span;

typedef struct namer {
    tc_open_spans spans;
    size_t held_size;
} namer;

static size_t size_held_for(const tc_string *kept)
{
    return tc_string_lasts(kept) ? 0 : kept->size;
}

static void free_span(void *item)
{
    free(tc_string_memory(((named_span *)item)->name));
}

static tc_status begin_span(namer *n, const tc_record *begin)
{
    void *item;
    TC_TRY(tc_begin_span(&n->spans, begin, &item));
    named_span *span = item;
    span->name = tc_string_keep(begin->name);
    if (!span->name)
        return TC_ERR_MEMORY;
    n->held_size += size_held_for(span->name);
    if (n->held_size > TC_MAX_HELD_BYTES)
        return tc_fail_limit(n->spans.context, begin->offset, TC_MAX_HELD_BYTES,
                             "bytes in open async spans");
    return TC_OK;
}

static tc_status end_span(namer *n, tc_batch *batch, tc_record *end)
{
    named_span *span = tc_end_span(&n->spans, end);
    if (!span)
        return TC_OK;
    n->held_size -= size_held_for(span->name);
    if (end->name->size == 0)
        end->name = span->name;
    const tc_status status = tc_batch_adopt(batch, tc_string_memory(span->name));
    if (status != TC_OK)
        free_span(span);
    return status;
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
    tc_open_spans_free(&((namer *)state)->spans, free_span);
    free(state);
}

tc_status tc_add_span_names(tc_pipeline *pipeline)
{
    namer *n = malloc(sizeof *n);
    if (!n)
        return TC_ERR_MEMORY;
    *n = (namer){.spans = tc_open_spans_new(pipeline->context, sizeof(named_span))};
    tc_pipeline_add(pipeline,
                    (tc_stage){.state = n, .run = name_spans, .ordered = true, .destroy = destroy});
    return TC_OK;
}
