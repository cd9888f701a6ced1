#include "passes/analysis/census.h"

#include "core/limits.h"

#define NONE UINT32_MAX

/* Those that are something a thread did. */
#define THREAD_KINDS (TC_TIMED_KINDS & ~TC_SCHED_KINDS & ~TC_KIND(TC_BUFFER_FULL))

enum {
    MAX_SHARERS = 1 << 16
};

typedef struct labels {
    uint32_t name;
    uint32_t category;
} labels;

/* Where the bytes of a record are put down. */
typedef struct payer {
    uint32_t kind;
    uint32_t thread; /* or NONE */
    labels labels;   /* likewise */
} payer;

TC_INLINE void add_usage(tc_usage *usage, uint64_t bytes)
{
    usage->count++;
    usage->bytes += bytes;
}

TC_INLINE void charge(tc_census *census, const payer *record, uint64_t bytes)
{
    add_usage(&census->kinds[record->kind], bytes);
    if (record->thread != NONE)
        add_usage(&TC_ITEMS(tc_thread_usage, &census->threads.entries)[record->thread].usage,
                  bytes);
    if (record->labels.name == NONE)
        return;
    tc_name_usage *by_name = TC_ITEMS(tc_name_usage, &census->by_name);
    add_usage(&by_name[record->labels.name].as_name, bytes);
    add_usage(&by_name[record->labels.category].as_category, bytes);
}

/* Charges the unpaid records with the bytes up to `offset`. */
TC_INLINE void settle(tc_census *census, uint64_t offset)
{
    const payer *unpaid = TC_ITEMS(payer, &census->unpaid);
    const size_t count = TC_ITEM_COUNT(payer, &census->unpaid);
    const uint64_t bytes = offset - census->paid;
    if (TC_LIKELY(count == 1)) {
        charge(census, unpaid, bytes);
    } else {
        for (size_t i = 0; i < count; i++)
            charge(census, &unpaid[i], bytes / count + (i < bytes % count));
    }
    if (count > 0)
        census->paid = offset;
    census->unpaid.size = 0;
}

TC_INLINE tc_status label(tc_census *census, const tc_record *event, labels *own)
{
    TC_TRY(tc_names_number(&census->names, event->name, event->offset, &own->name));
    TC_TRY(tc_names_number(&census->names, event->category, event->offset, &own->category));
    const size_t count = tc_names_count(&census->names);
    if (TC_LIKELY(count == TC_ITEM_COUNT(tc_name_usage, &census->by_name)))
        return TC_OK;
    return tc_extend_zeroed(&census->by_name, count, sizeof(tc_name_usage));
}

TC_INLINE tc_status label_on_thread(tc_census *census, tc_buffer *open, const tc_record *event,
                                    labels *own)
{
    if (event->kind == TC_END_SLICE && open->size > 0) {
        open->size -= sizeof *own;
        census->open_count--;
        memcpy(own, tc_buffer_end(open), sizeof *own);
        return TC_OK;
    }
    TC_TRY(label(census, event, own));
    /* An input may well have all its begins first; past the limit their ends keep their own names.
     */
    if (event->kind != TC_BEGIN || census->open_count == TC_MAX_OPEN_SLICES)
        return TC_OK;
    labels *pushed = tc_buffer_push(open, sizeof *own);
    if (!pushed)
        return TC_ERR_MEMORY;
    *pushed = *own;
    census->open_count++;
    return TC_OK;
}

TC_INLINE tc_status describe(tc_census *census, const tc_record *record, payer *own)
{
    *own = (payer){record->kind, NONE, {NONE, NONE}};
    if (!(THREAD_KINDS & TC_KIND(record->kind)))
        return TC_OK;
    tc_thread_usage *thread = tc_table_get(&census->threads, tc_thread_key(record->thread));
    if (!thread)
        return TC_ERR_MEMORY;
    if (TC_UNLIKELY(census->threads.count > TC_MAX_THREADS))
        return tc_fail_limit(census->names.context, record->offset, TC_MAX_THREADS, "threads");
    own->thread = (uint32_t)(thread - TC_ITEMS(tc_thread_usage, &census->threads.entries));
    return tc_is_event(record) ? label_on_thread(census, &thread->open, record, &own->labels)
                               : TC_OK;
}

/* Takes records in the order of their offsets. */
TC_INLINE tc_status add_payer(tc_census *census, uint64_t offset, payer record)
{
    if (TC_LIKELY(offset > census->last_shared))
        settle(census, offset);
    else if (census->unpaid.size == MAX_SHARERS * sizeof record)
        settle(census, census->paid);
    /* Only damage can be a single byte long. */
    if (TC_LIKELY(offset >= census->last_shared))
        census->last_shared = offset + (record.kind != TC_UNPARSED);
    payer *added = tc_buffer_push(&census->unpaid, sizeof record);
    if (!added)
        return TC_ERR_MEMORY;
    *added = record;
    return TC_OK;
}

/* The sort takes only records and goes by time, so a payer travels as an instant at its offset. */
static tc_status add_proxy(tc_batch *batch, uint64_t offset, payer record)
{
    tc_record *proxy = tc_batch_push(batch);
    if (!proxy)
        return TC_ERR_MEMORY;
    tc_record_init(proxy, TC_INSTANT);
    proxy->time = (int64_t)offset;
    proxy->thread = (tc_thread){record.kind, record.thread};
    proxy->as.id = (uint64_t)record.labels.category << 32 | record.labels.name;
    return TC_OK;
}

static tc_status take_proxies(void *state, tc_job *job)
{
    tc_census *census = state;
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        const tc_record *proxy = &tc_batch_records(&job->batch)[i];
        const payer record = {(uint32_t)proxy->thread.pid,
                              (uint32_t)proxy->thread.tid,
                              {(uint32_t)proxy->as.id, (uint32_t)(proxy->as.id >> 32)}};
        const uint64_t offset = (uint64_t)proxy->time;
        TC_TRY(add_payer(census, offset < census->size ? offset : census->size, record));
    }
    return TC_OK;
}

static tc_status count_job(void *state, tc_job *job)
{
    tc_census *census = state;
    const bool must_sort = census->sorting.stage_count > 0;
    const tc_record *records = tc_batch_records(&job->batch);
    const size_t count = tc_batch_count(&job->batch);
    for (size_t i = 0; i < count; i++) {
        payer own;
        if (records[i].kind == TC_REMOVED)
            continue;
        TC_TRY(describe(census, &records[i], &own));
        TC_TRY(must_sort ? add_proxy(&census->proxies.batch, records[i].offset, own)
                         : add_payer(census, records[i].offset, own));
    }
    TC_TRY(tc_pipeline_push(&census->sorting, &census->proxies));
    tc_job_reset(&census->proxies);
    return tc_outline_note(&census->outline, &job->batch);
}

static tc_status drain(void *state, tc_job *job)
{
    tc_census *census = state;
    (void)job;
    census->size = tc_input_offset(census->input);
    TC_TRY(tc_pipeline_run(&census->sorting));
    settle(census, census->size);
    return TC_END;
}

tc_status tc_add_census(tc_pipeline *pipeline, const tc_input *input, tc_sort_adder *add_sort,
                        tc_census *census)
{
    *census = (tc_census){.input = input,
                          .outline = tc_outline_new(pipeline->context),
                          .threads = TC_TABLE_OF(tc_thread_usage),
                          .sorting.context = pipeline->context};
    tc_pipeline_add(pipeline,
                    (tc_stage){.state = census, .run = count_job, .ordered = true, .drain = drain});
    if (add_sort) {
        TC_TRY(add_sort(&census->sorting));
        tc_pipeline_add(&census->sorting,
                        (tc_stage){.state = census, .run = take_proxies, .ordered = true});
    }
    return tc_names_start(&census->names, pipeline->context);
}

void tc_census_free(tc_census *census)
{
    for (size_t i = 0; i < census->threads.count; i++)
        tc_buffer_free(&((tc_thread_usage *)tc_table_at(&census->threads, i))->open);
    tc_table_free(&census->threads);
    tc_buffer_free(&census->by_name);
    tc_buffer_free(&census->unpaid);
    tc_pipeline_free(&census->sorting);
    tc_job_free(&census->proxies);
    tc_names_free(&census->names);
    tc_outline_free(&census->outline);
}
