#include "passes/analysis/census.h"

#include "core/limits.h"
#include "passes/sort/sort.h"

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

/* What a record is counted under. */
typedef struct headings {
    uint32_t kind;
    uint32_t thread; /* or NONE */
    labels labels;   /* likewise */
} headings;

TC_INLINE void add_usage(tc_usage *usage, uint64_t bytes)
{
    usage->count++;
    usage->bytes += bytes;
}

TC_INLINE void count_record(tc_census *census, const headings *record, uint64_t bytes)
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

/* Divides the bytes up to `offset` among the sharers. */
TC_INLINE void share_bytes(tc_census *census, uint64_t offset)
{
    const headings *sharers = TC_ITEMS(headings, &census->sharers);
    const size_t count = TC_ITEM_COUNT(headings, &census->sharers);
    const uint64_t bytes = offset - census->counted_bytes;
    if (TC_LIKELY(count == 1)) {
        count_record(census, sharers, bytes);
    } else {
        for (size_t i = 0; i < count; i++)
            count_record(census, &sharers[i], bytes / count + (i < bytes % count));
    }
    if (count > 0)
        census->counted_bytes = offset;
    census->sharers.size = 0;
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

TC_INLINE tc_status describe(tc_census *census, const tc_record *record, headings *own)
{
    *own = (headings){record->kind, NONE, {NONE, NONE}};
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
TC_INLINE tc_status add_sharer(tc_census *census, uint64_t offset, headings record)
{
    if (TC_LIKELY(offset > census->last_shared))
        share_bytes(census, offset);
    else if (census->sharers.size == MAX_SHARERS * sizeof record)
        share_bytes(census, census->counted_bytes);
    /* Only damage can be a single byte long. */
    if (TC_LIKELY(offset >= census->last_shared))
        census->last_shared = offset + (record.kind != TC_UNPARSED);
    headings *added = tc_buffer_push(&census->sharers, sizeof record);
    if (!added)
        return TC_ERR_MEMORY;
    *added = record;
    return TC_OK;
}

static tc_status count_job(void *state, tc_job *job)
{
    tc_census *census = state;
    const tc_record *records = tc_batch_records(&job->batch);
    const size_t count = tc_batch_count(&job->batch);
    for (size_t i = 0; i < count; i++) {
        if (records[i].kind == TC_REMOVED)
            continue;
        headings own;
        TC_TRY(describe(census, &records[i], &own));
        TC_TRY(add_sharer(
            census, records[i].offset < census->size ? records[i].offset : census->size, own));
    }
    return TC_OK;
}

/* Sorts copies that have no more than is counted. */
static tc_status sort_job(void *state, tc_job *job)
{
    tc_census *census = state;
    tc_batch *copies = &census->copies.batch;
    TC_TRY(tc_buffer_append(&copies->records, job->batch.records.data, job->batch.records.size));
    for (size_t i = 0; i < tc_batch_count(copies); i++) {
        tc_record *copy = &tc_batch_records(copies)[i];
        copy->arg_count = 0;
        if (copy->kind == TC_DOCUMENT_KEY)
            copy->as.blob.payload = &tc_empty_string;
    }
    TC_TRY(tc_pipeline_push(&census->sorting, &census->copies));
    tc_job_reset(&census->copies);
    return TC_OK;
}

static tc_status drain(void *state, tc_job *job)
{
    tc_census *census = state;
    (void)job;
    census->size = tc_input_offset(census->input);
    TC_TRY(tc_pipeline_run(&census->sorting));
    share_bytes(census, census->size);
    return TC_END;
}

tc_census tc_census_new(tc_context *context)
{
    return (tc_census){.names = tc_names_new(context),
                       .threads = TC_TABLE_OF(tc_thread_usage),
                       .sorting.context = context};
}

static void forget_input(tc_census *census)
{
    for (size_t i = 0; i < census->threads.count; i++)
        tc_buffer_free(&((tc_thread_usage *)tc_table_at(&census->threads, i))->open);
    tc_table_free(&census->threads);
    tc_pipeline_free(&census->sorting);
    census->last_shared = census->counted_bytes = census->open_count = 0;
    census->size = UINT64_MAX;
}

tc_status tc_add_census(tc_pipeline *pipeline, const tc_input *input, bool is_in_order,
                        tc_census *census)
{
    forget_input(census);
    census->input = input;
    tc_pipeline_add(pipeline, (tc_stage){.state = census,
                                         .run = is_in_order ? count_job : sort_job,
                                         .ordered = true,
                                         .drain = drain});
    if (!is_in_order) {
        TC_TRY(
            tc_add_sort_by(&census->sorting, TC_BY_OFFSET, TC_KIND(SORT_LAST_KIND + 1) - 1, NULL));
        tc_pipeline_add(&census->sorting,
                        (tc_stage){.state = census, .run = count_job, .ordered = true});
    }
    return TC_OK;
}

void tc_census_free(tc_census *census)
{
    forget_input(census);
    tc_buffer_free(&census->by_name);
    tc_buffer_free(&census->sharers);
    tc_job_free(&census->copies);
    tc_names_free(&census->names);
}
