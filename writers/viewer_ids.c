#include "writers/viewer_ids.h"

#include "core/held.h"
#include "core/limits.h"
#include "passes/timeline/tracks.h"
#include "writers/viewer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LABEL_SIZE = 48
};

typedef struct known_thread {
    tc_key original;
    tc_thread shown;
} known_thread;

typedef struct renumberer {
    tc_context *context;
    tc_id_range range;
    tc_id_map pids;
    tc_id_map tids; /* by tid alone, since scheduling records give no more */
    tc_table threads;
    tc_tracks originals;
    size_t drained;
} renumberer;

static tc_status map_id(renumberer *r, tc_id_map *map, uint64_t id, bool is_real, uint64_t offset,
                        tc_mapped_id **mapped)
{
    const size_t known = map->ids.count;
    is_real = is_real && !tc_is_made_up(id);
    const bool fits = r->range == TC_IDS_FOR_FXT || (id > 0 && id <= INT32_MAX);
    *mapped = tc_id_map_get(map, id, is_real && fits);
    if (!*mapped)
        return TC_ERR_MEMORY;
    if (map->ids.count > TC_MAX_THREADS)
        return tc_fail_limit(r->context, offset, TC_MAX_THREADS,
                             map == &r->pids ? "processes" : "threads");
    if (map->ids.count > known && is_real && (*mapped)->shown != tc_shared_id(id))
        tc_found(r->context, TC_FOUND_RENUMBERED, offset);
    return TC_OK;
}

static tc_status map_pid(renumberer *r, uint64_t pid, uint64_t offset, tc_mapped_id **mapped)
{
    return map_id(r, &r->pids, pid, pid != TC_STAND_IN_PID && pid != TC_NO_PID, offset, mapped);
}

static TC_COLD tc_status add_thread(renumberer *r, tc_thread original, uint64_t offset,
                                    known_thread **thread)
{
    if (r->threads.count == TC_MAX_THREADS)
        return tc_fail_limit(r->context, offset, TC_MAX_THREADS, "threads");
    tc_mapped_id *id;
    TC_TRY(map_id(r, &r->tids, original.tid, !tc_is_stand_in(original), offset, &id));
    tc_thread shown = {TC_NO_PID, id->shown};
    if (original.pid != TC_NO_PID) {
        TC_TRY(tc_note_thread(&r->originals, original, offset));
        TC_TRY(map_pid(r, original.pid, offset, &id));
        shown.pid = id->shown;
    }
    *thread = tc_table_add(&r->threads, tc_thread_key(original));
    if (!*thread)
        return TC_ERR_MEMORY;
    (*thread)->shown = shown;
    return TC_OK;
}

TC_INLINE tc_status get_thread(renumberer *r, tc_thread original, uint64_t offset,
                               known_thread **thread)
{
    *thread = tc_table_find(&r->threads, tc_thread_key(original));
    return TC_LIKELY(*thread) ? TC_OK : add_thread(r, original, offset, thread);
}

/* Where a record has no pid although it needs one, it goes to a process made up for the purpose. */
static TC_COLD tc_status supply_pid(renumberer *r, uint64_t offset, tc_thread *shown)
{
    tc_mapped_id *process;
    TC_TRY(map_pid(r, TC_NO_PID, offset, &process));
    shown->pid = process->shown;
    return TC_OK;
}

/* Perfetto shows an FXT instant on its thread whatever its scope, so a converted trace does too. */
static TC_COLD tc_status keep_instant_on_thread(tc_batch *batch, tc_record *record)
{
    static const tc_string name = TC_STRING("instant_scope");
    static const tc_string value = TC_STRING("process");
    static const tc_arg scope = {.name = &name, .value.string = &value, .type = TC_ARG_STRING};
    record->as.instant.scope = TC_SCOPE_THREAD;
    return tc_merge_args(batch, record, &scope, 1);
}

TC_INLINE tc_status renumber_event(renumberer *r, tc_batch *batch, tc_record *record)
{
    known_thread *thread;
    TC_TRY(get_thread(r, record->thread, record->offset, &thread));
    record->thread = thread->shown;
    if (TC_UNLIKELY(record->thread.pid == TC_NO_PID) && r->range == TC_IDS_FOR_VIEWERS) {
        tc_found(r->context, TC_FOUND_RENUMBERED, record->offset);
        TC_TRY(supply_pid(r, record->offset, &record->thread));
    }
    if (record->kind == TC_INSTANT && record->as.instant.scope == TC_SCOPE_PROCESS &&
        record->as.instant.fxt_has_scope && r->range == TC_IDS_FOR_VIEWERS)
        TC_TRY(keep_instant_on_thread(batch, record));
    return TC_OK;
}

TC_INLINE tc_status renumber_scheduled(renumberer *r, tc_thread *id, bool is_idle, uint64_t offset)
{
    if (is_idle && r->range == TC_IDS_FOR_VIEWERS) {
        *id = (tc_thread){0, 0};
        return TC_OK;
    }
    known_thread *thread;
    TC_TRY(get_thread(r, *id, offset, &thread));
    *id = thread->shown;
    return TC_OK;
}

TC_INLINE tc_status renumber_sched(renumberer *r, tc_record *record)
{
    tc_sched *sched = &record->as.sched;
    if (record->kind == TC_WAKEUP) {
        const tc_arg *waker = tc_find_integer_arg(record, "waker");
        sched->next = (tc_thread){TC_NO_PID, waker ? waker->value.u : 0};
    }
    const bool leaves_idle = tc_is_idle_thread(record);
    const bool enters_idle = tc_is_next_idle(record);
    TC_TRY(renumber_scheduled(r, &record->thread, leaves_idle, record->offset));
    return renumber_scheduled(r, &sched->next, enters_idle, record->offset);
}

static tc_status renumber_process_only(renumberer *r, tc_record *record)
{
    tc_mapped_id *process;
    TC_TRY(map_pid(r, record->thread.pid, record->offset, &process));
    record->thread = (tc_thread){process->shown, 0};
    return TC_OK;
}

static tc_status renumber_object(renumberer *r, tc_record *object)
{
    const bool is_thread = object->as.object.type == TC_OBJECT_THREAD;
    tc_record name = *object;
    name.arg_count = 0;
    TC_TRY(tc_note_description(&r->originals, &name));
    if (r->range == TC_IDS_FOR_VIEWERS) {
        if (object->arg_count > (is_thread && object->thread.pid != TC_NO_PID))
            tc_found(r->context, TC_FOUND_LOST_ARGUMENT, object->offset);
        object->kind = TC_REMOVED;
    }
    if (!is_thread) {
        TC_TRY(renumber_process_only(r, object));
        object->as.object.id = object->thread.pid;
        return TC_OK;
    }
    known_thread *thread;
    TC_TRY(get_thread(r, object->thread, object->offset, &thread));
    object->thread = thread->shown;
    object->as.object.id = thread->shown.tid;
    return TC_OK;
}

/* FXT repeats a thread's pid, and a waker's tid, in an argument. */
static tc_status renumber_arg(tc_batch *batch, tc_record *record, const char *name, uint64_t id)
{
    const tc_arg *old = tc_find_integer_arg(record, name);
    if (!old || old->value.u == id)
        return TC_OK;
    const tc_arg renumbered = {.name = old->name, .value.u = id, .type = TC_ARG_KOID};
    return tc_merge_args(batch, record, &renumbered, 1);
}

static tc_status renumber_id_args(tc_batch *batch)
{
    for (size_t i = 0; i < tc_batch_count(batch); i++) {
        tc_record *record = &tc_batch_records(batch)[i];
        if (record->kind == TC_WAKEUP)
            TC_TRY(renumber_arg(batch, record, "waker", record->as.sched.next.tid));
        else if (record->kind == TC_KERNEL_OBJECT && record->as.object.type == TC_OBJECT_THREAD)
            TC_TRY(renumber_arg(batch, record, "process", record->thread.pid));
    }
    return TC_OK;
}

static tc_status renumber_job(void *state, tc_job *job)
{
    renumberer *r = state;
    tc_record *records = tc_batch_records(&job->batch);
    const size_t count = tc_batch_count(&job->batch);
    for (size_t i = 0; i < count; i++) {
        tc_record *record = &records[i];
        if (tc_is_sched(record))
            TC_TRY(renumber_sched(r, record));
        else if (record->kind < TC_BUFFER_FULL || tc_is_thread_metadata(record))
            TC_TRY(renumber_event(r, &job->batch, record));
        else if (record->kind == TC_USERSPACE_OBJECT || record->kind == TC_METADATA)
            TC_TRY(renumber_process_only(r, record));
        else if (record->kind == TC_TRACK && record->thread.pid != TC_NO_PID)
            TC_TRY(record->thread.tid ? renumber_event(r, &job->batch, record)
                                      : renumber_process_only(r, record));
        else if (tc_is_name(record))
            TC_TRY(renumber_object(r, record));
    }
    return r->range == TC_IDS_FOR_FXT ? renumber_id_args(&job->batch) : TC_OK;
}

static tc_status announce(tc_batch *batch, uint8_t type, tc_thread shown, const tc_record *given,
                          const char *label, const uint64_t *original)
{
    static const tc_string original_pid = TC_STRING("original_pid");
    static const tc_string original_tid = TC_STRING("original_tid");
    tc_record object;
    TC_TRY(tc_make_name_object(batch, type, shown, given ? given->name : &tc_empty_string, label,
                               &object));
    object.track = given ? given->track : 0;
    if (original) {
        const tc_arg arg = {type == TC_OBJECT_THREAD ? &original_tid : &original_pid,
                            .value.u = *original,
                            .type = tc_is_small_negative(*original) ? TC_ARG_INT64 : TC_ARG_UINT64};
        TC_TRY(tc_merge_args(batch, &object, &arg, 1));
    }
    return tc_batch_add(batch, &object);
}

static void label_with_id(char label[static LABEL_SIZE], const char *word, uint64_t id)
{
    const bool is_negative = tc_is_small_negative(id);
    (void)snprintf(label, LABEL_SIZE, "%s %s%" PRIu64, word, is_negative ? "-" : "",
                   is_negative ? 0 - id : id);
}

static tc_status announce_process(const renumberer *r, tc_batch *batch, const tc_mapped_id *pid)
{
    const uint64_t original = tc_shared_id(pid->original.first);
    if (r->range == TC_IDS_FOR_FXT && pid->shown == original)
        return TC_OK;
    tc_record room;
    const tc_record *given = tc_description_of(&r->originals, TC_PROCESSES, pid->original, &room);
    const bool has_name = given && given->name->size > 0;
    const bool is_renumbered = pid->shown != original && original != TC_STAND_IN_PID &&
                               original != TC_NO_PID && !tc_is_made_up(original);
    char label[LABEL_SIZE] = "";
    if (!has_name && is_renumbered)
        label_with_id(label, "pid", original);
    else if (!has_name && pid->shown != original)
        (void)snprintf(label, sizeof label, "unknown process");
    return announce(batch, TC_OBJECT_PROCESS, (tc_thread){pid->shown, 0}, given, label,
                    is_renumbered ? &original : NULL);
}

static tc_status announce_thread(renumberer *r, tc_batch *batch, const known_thread *thread)
{
    const tc_thread original = {thread->original.first, thread->original.second};
    tc_thread shown = thread->shown;
    if (r->range == TC_IDS_FOR_FXT && shown.tid == original.tid)
        return TC_OK;
    tc_record room;
    const tc_record *given = tc_thread_object(&r->originals, original, &room);
    const bool has_name = given && given->name->size > 0;
    const uint64_t tid = tc_shared_id(original.tid);
    const bool is_renumbered =
        shown.tid != tid && !tc_is_stand_in(original) && !tc_is_made_up(original.tid);
    char label[LABEL_SIZE] = "";
    if (!has_name && is_renumbered)
        label_with_id(label, "tid", tid);
    else if (!has_name && tc_is_stand_in(original))
        (void)snprintf(label, sizeof label, "thread slot %u", (unsigned)(uint8_t)original.tid);

    if (shown.pid == TC_NO_PID) {
        if (tc_pid_of(&r->originals, original.tid) != TC_NO_PID || (!has_name && !label[0]))
            return TC_OK;
        TC_TRY(supply_pid(r, 0, &shown));
    }
    return announce(batch, TC_OBJECT_THREAD, shown, given, label, is_renumbered ? &tid : NULL);
}

/* Threads come before processes, since announcing one can add a process. */
static tc_status announce_next(renumberer *r, tc_batch *batch)
{
    const size_t index = r->drained++;
    if (index < r->threads.count)
        return announce_thread(r, batch, tc_table_at(&r->threads, index));
    return announce_process(r, batch, tc_table_at(&r->pids.ids, index - r->threads.count));
}

static tc_status drain(void *state, tc_job *job)
{
    renumberer *r = state;
    tc_batch *batch = &job->batch;
    size_t text_size = 0;
    while (r->drained < r->threads.count + r->pids.ids.count &&
           tc_batch_has_room(batch, text_size)) {
        const size_t count = tc_batch_count(batch);
        TC_TRY(announce_next(r, batch));
        if (tc_batch_count(batch) > count)
            text_size += tc_batch_records(batch)[count].name->size;
    }
    return tc_batch_count(batch) > 0 ? TC_OK : TC_END;
}

static void destroy(void *state)
{
    renumberer *r = state;
    tc_tracks_free(&r->originals);
    tc_table_free(&r->threads);

    tc_id_map_free(&r->pids);
    tc_id_map_free(&r->tids);
    free(r);
}

tc_status tc_add_viewer_ids(tc_pipeline *pipeline, tc_id_range range, tc_id_map **tids)
{
    const renumberer initial = {.context = pipeline->context,
                                .range = range,
                                .pids = tc_id_map_new(),
                                .tids = tc_id_map_new(),
                                .threads = TC_TABLE_OF(known_thread),
                                .originals = tc_tracks_new(pipeline->context)};
    const tc_stage stage = {
        .run = renumber_job, .ordered = true, .drain = drain, .destroy = destroy};
    renumberer *r = tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial);
    *tids = r ? &r->tids : NULL;
    return r ? TC_OK : TC_ERR_MEMORY;
}
