#include "passes/analysis/outline.h"

#include "core/held.h"
#include "core/limits.h"
#include "core/ticks.h"

#include <stdlib.h>

typedef struct named {
    tc_key id;
    const tc_string *name; /* kept, or NULL */
} named;

typedef struct trimmer {
    tc_outline *outline;
    uint64_t kinds;
    uint64_t kinds_without_args;
} trimmer;

tc_outline tc_outline_new(tc_context *context)
{
    return (tc_outline){.context = context,
                        .earliest = INT64_MAX,
                        .latest = INT64_MIN,
                        .process_names = TC_TABLE_OF(named),
                        .thread_names = TC_TABLE_OF(named)};
}

static void free_names(tc_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        free(tc_string_memory(((named *)tc_table_at(table, i))->name));
    tc_table_free(table);
}

void tc_outline_free(tc_outline *outline)
{
    free_names(&outline->process_names);
    free_names(&outline->thread_names);
}

static tc_status note_name(tc_outline *outline, const tc_record *object)
{
    const bool is_thread = object->as.object.type == TC_OBJECT_THREAD;
    if (object->name->size == 0)
        return TC_OK;
    tc_table *table = is_thread ? &outline->thread_names : &outline->process_names;
    named *entry = tc_table_get(table, is_thread ? tc_thread_key(object->thread)
                                                 : tc_word_key(object->thread.pid));
    if (!entry)
        return TC_ERR_MEMORY;
    if (table->count > TC_MAX_THREADS)
        return tc_fail_limit(outline->context, object->offset, TC_MAX_THREADS,
                             is_thread ? "threads" : "processes");
    outline->name_size += object->name->size;
    outline->name_size -= entry->name ? entry->name->size : 0;
    if (outline->name_size > TC_MAX_STRING_BYTES)
        return tc_fail_limit(outline->context, object->offset, TC_MAX_STRING_BYTES,
                             "bytes in thread and process names");
    free(tc_string_memory(entry->name));
    entry->name = tc_string_keep(object->name);
    return entry->name ? TC_OK : TC_ERR_MEMORY;
}

TC_INLINE void note_time(tc_outline *outline, const tc_record *record)
{
    const bool has_end = record->kind == TC_COMPLETE && record->as.slice.end != TC_NEVER;
    const int64_t end = has_end ? record->as.slice.end : record->time;
    if (record->time < outline->earliest)
        outline->earliest = record->time;
    if (end > outline->latest)
        outline->latest = end;
}

tc_status tc_outline_note(tc_outline *outline, const tc_batch *batch)
{
    const tc_record *records = tc_batch_records(batch);
    const size_t count = tc_batch_count(batch);
    for (size_t i = 0; i < count; i++) {
        const tc_record *record = &records[i];
        if (TC_LIKELY(tc_is_dated(record)))
            note_time(outline, record);
        else if (tc_is_name(record))
            TC_TRY(note_name(outline, record));
        else if (record->kind == TC_TIME_OFFSET)
            outline->time_offset += record->as.id;
    }
    return TC_OK;
}

const tc_string *tc_process_name(tc_outline *outline, uint64_t pid)
{
    const named *found = tc_table_find(&outline->process_names, tc_word_key(pid));
    return found ? found->name : &tc_empty_string;
}

const tc_string *tc_thread_name(tc_outline *outline, tc_thread thread)
{
    const named *found = tc_table_find(&outline->thread_names, tc_thread_key(thread));
    if (!found)
        found = tc_table_find(&outline->thread_names, (tc_key){TC_NO_PID, thread.tid});
    return found ? found->name : &tc_empty_string;
}

int64_t tc_true_time(const tc_outline *outline, int64_t time)
{
    const int64_t offset = (int64_t)outline->time_offset;
    int64_t sum = 0;
    if (!__builtin_add_overflow(time, offset, &sum))
        return sum;
    return offset > 0 ? TC_LATEST_TIME : -TC_LATEST_TIME;
}

static tc_status outline_job(void *state, tc_job *job)
{
    return tc_outline_note(state, &job->batch);
}

static void destroy(void *state)
{
    tc_outline_free(state);
    free(state);
}

tc_status tc_add_outline(tc_pipeline *pipeline, tc_outline **outline)
{
    *outline = malloc(sizeof **outline);
    if (!*outline)
        return TC_ERR_MEMORY;
    **outline = tc_outline_new(pipeline->context);
    tc_pipeline_add(
        pipeline,
        (tc_stage){.state = *outline, .run = outline_job, .ordered = true, .destroy = destroy});
    return TC_OK;
}

static tc_status trim_job(void *state, tc_job *job)
{
    const trimmer t = *(const trimmer *)state;
    tc_record *records = tc_batch_records(&job->batch);
    const size_t count = tc_batch_count(&job->batch);
    uint64_t seen = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t kind = TC_KIND(records[i].kind);
        seen |= kind;
        if (!(t.kinds & kind))
            records[i].kind = TC_REMOVED;
        else if (t.kinds_without_args & kind)
            records[i].arg_count = 0;
    }
    atomic_fetch_or(&t.outline->kept_kinds, seen & t.kinds);
    return TC_OK;
}

tc_status tc_add_trimming(tc_pipeline *pipeline, tc_outline *outline, uint64_t kinds,
                          bool keeps_args)
{
    trimmer *t = malloc(sizeof *t);
    if (!t)
        return TC_ERR_MEMORY;
    *t = (trimmer){outline, kinds, keeps_args ? 0 : TC_SLICE_KINDS};
    tc_pipeline_add(pipeline, (tc_stage){.state = t, .run = trim_job, .destroy = free});
    return TC_OK;
}
