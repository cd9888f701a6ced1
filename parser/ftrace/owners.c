#include "parser/ftrace/owners.h"

#include "core/json_text.h"
#include "core/limits.h"
#include "parser/ftrace/builder.h"
#include "passes/sort/spool.h"

#include <stdlib.h>

typedef struct owner {
    tc_key tid;
    uint64_t pid;
} owner;

typedef struct owners {
    tc_context *context;
    tc_table by_tid;
    tc_spool waiting;
} owners;

static tc_status note_owner(owners *o, const tc_record *object)
{
    if (object->as.object.type != TC_OBJECT_THREAD || object->thread.pid == TC_NO_PID)
        return TC_OK;
    owner *entry = tc_table_get(&o->by_tid, tc_word_key(object->thread.tid));
    if (!entry)
        return TC_ERR_MEMORY;
    entry->pid = object->thread.pid;
    return o->by_tid.count <= TC_MAX_THREADS
               ? TC_OK
               : tc_fail_limit(o->context, object->offset, TC_MAX_THREADS, "threads");
}

/* An event whose JSON text is being copied has to stay beside that. */
TC_INLINE bool must_wait(const tc_record *record, const tc_record *end)
{
    return record->thread.pid == TC_NO_PID && tc_is_event(record) &&
           !(record + 1 < end && tc_spells_previous(record + 1));
}

static tc_status take_job(void *state, tc_job *job)
{
    owners *o = state;
    tc_record *records = tc_batch_records(&job->batch);
    const size_t count = tc_batch_count(&job->batch);
    tc_buffer *waiting = &job->scratch;
    size_t kept = 0;
    waiting->size = 0;
    for (size_t i = 0; i < count; i++) {
        if (TC_UNLIKELY(records[i].kind == TC_KERNEL_OBJECT))
            TC_TRY(note_owner(o, &records[i]));
        if (TC_UNLIKELY(must_wait(&records[i], records + count)))
            TC_TRY(tc_buffer_append(waiting, &records[i], sizeof *records));
        else if (kept++ < i)
            records[kept - 1] = records[i];
    }
    if (kept == count)
        return TC_OK;
    job->batch.records.size = kept * sizeof *records;
    waiting->size = 0;
    return tc_spool_append(&o->waiting, TC_ITEMS(tc_record, waiting), count - kept);
}

static tc_status drain(void *state, tc_job *job)
{
    owners *o = state;
    TC_TRY(tc_spool_read(&o->waiting, &job->batch));
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        tc_thread *thread = &tc_batch_records(&job->batch)[i].thread;
        const owner *known = tc_table_find(&o->by_tid, tc_word_key(thread->tid));
        thread->pid = known ? known->pid : FTRACE_UNKNOWN_PID;
    }
    return TC_OK;
}

static void destroy(void *state)
{
    owners *o = state;
    tc_table_free(&o->by_tid);
    tc_spool_free(&o->waiting);
    free(o);
}

tc_status ftrace_add_owners(tc_pipeline *pipeline)
{
    const owners initial = {pipeline->context, TC_TABLE_OF(owner), tc_spool_new(pipeline->context)};
    const tc_stage stage = {.run = take_job, .ordered = true, .drain = drain, .destroy = destroy};
    return tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial) ? TC_OK : TC_ERR_MEMORY;
}
