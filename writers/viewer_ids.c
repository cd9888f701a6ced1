#include "writers/viewer_ids.h"

#include "core/held.h"
#include "core/limits.h"
#include "writers/id_map.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LABEL_SIZE = 48
};

typedef struct known_thread {
    tc_key original;
    tc_thread shown;
    const tc_string *name; /* kept, or NULL */
    uint32_t track;        /* that it stands in for, or 0 */
} known_thread;

typedef struct lane_thread {
    tc_key thread_index_and_lane;
    uint64_t tid;
} lane_thread;

typedef struct renumberer {
    tc_context *context;
    tc_id_range range;
    tc_id_map pids;
    tc_id_map tids; /* by tid alone, since scheduling records give no more */
    tc_table threads;
    tc_table lanes;
    size_t name_size;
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
        id->has_process = true;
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

static tc_status move_to_lane(renumberer *r, const known_thread *thread, tc_record *record)
{
    const tc_key key = {tc_table_index_of(&r->threads, thread), record->lane};
    lane_thread *lane = tc_table_get(&r->lanes, key);
    if (!lane)
        return TC_ERR_MEMORY;
    if (lane->tid == 0)
        TC_TRY(tc_id_map_take_spare(&r->tids, &lane->tid));
    record->thread.tid = lane->tid;
    record->lane = 0;
    return TC_OK;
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
    return TC_UNLIKELY(record->lane) ? move_to_lane(r, thread, record) : TC_OK;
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

/* Fuchsia gives the idle thread the lowest weight. */
static bool is_idle(const tc_record *record, uint64_t tid, const char *weight_name)
{
    const tc_arg *weight = tc_find_integer_arg(record, weight_name);
    return tid == 0 || (weight && weight->value.i == INT32_MIN);
}

TC_INLINE tc_status renumber_sched(renumberer *r, tc_record *record)
{
    tc_sched *sched = &record->as.sched;
    bool leaves_idle = record->thread.pid == 0 && sched->priority == 0;
    bool enters_idle = sched->next.pid == 0 && sched->next_priority == 0;
    if (record->kind == TC_WAKEUP) {
        const tc_arg *waker = tc_find_integer_arg(record, "waker");
        sched->next = (tc_thread){TC_NO_PID, waker ? waker->value.u : 0};
        leaves_idle = is_idle(record, record->thread.tid, "weight");
        enters_idle = sched->next.tid == 0;
    } else if (!sched->has_priorities) {
        leaves_idle = is_idle(record, record->thread.tid, "outgoing_weight");
        enters_idle = is_idle(record, sched->next.tid, "incoming_weight");
    }
    TC_TRY(renumber_scheduled(r, &record->thread, leaves_idle, record->offset));
    return renumber_scheduled(r, &sched->next, enters_idle, record->offset);
}

static tc_status keep_name(renumberer *r, const tc_record *object, const tc_string **kept)
{
    if (object->name->size == 0)
        return TC_OK;
    r->name_size += object->name->size;
    r->name_size -= *kept ? (*kept)->size : 0;
    free(tc_string_memory(*kept));
    *kept = tc_string_keep(object->name);
    if (r->name_size > TC_MAX_STRING_BYTES)
        return tc_fail_limit(r->context, object->offset, TC_MAX_STRING_BYTES,
                             "bytes in thread and process names");
    return *kept ? TC_OK : TC_ERR_MEMORY;
}

static tc_status name_thread(renumberer *r, tc_record *object)
{
    const tc_thread original = object->thread;
    known_thread *thread;
    TC_TRY(get_thread(r, original, object->offset, &thread));
    object->thread = thread->shown;
    object->as.object.id = thread->shown.tid;
    thread->track = object->track ? object->track : thread->track;
    if (original.pid != TC_NO_PID)
        return keep_name(r, object, &thread->name);
    tc_mapped_id *tid = tc_table_find(&r->tids.ids, tc_word_key(original.tid));
    return keep_name(r, object, &tid->name);
}

static tc_status name_process(renumberer *r, tc_record *object)
{
    tc_mapped_id *process;
    TC_TRY(map_pid(r, object->thread.pid, object->offset, &process));
    object->thread.pid = object->as.object.id = process->shown;
    process->track = object->track ? object->track : process->track;
    return keep_name(r, object, &process->name);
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
    if (!is_thread && object->as.object.type != TC_OBJECT_PROCESS)
        return TC_OK;
    if (r->range == TC_IDS_FOR_VIEWERS) {
        if (object->arg_count > (is_thread && object->thread.pid != TC_NO_PID))
            tc_found(r->context, TC_FOUND_LOST_ARGUMENT, object->offset);
        object->kind = TC_REMOVED;
    }
    return is_thread ? name_thread(r, object) : name_process(r, object);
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
        else if (record->kind == TC_KERNEL_OBJECT)
            TC_TRY(renumber_object(r, record));
    }
    return r->range == TC_IDS_FOR_FXT ? renumber_id_args(&job->batch) : TC_OK;
}

/* A process or thread as it is announced when draining. */
typedef struct announcement {
    uint8_t type;
    tc_thread shown;
    const tc_string *name;  /* or NULL */
    char label[LABEL_SIZE]; /* follows the name */
    bool is_renumbered;
    uint64_t original;
    uint32_t track;
} announcement;

static void label_with_id(announcement *a, const char *word)
{
    if (tc_is_small_negative(a->original))
        (void)snprintf(a->label, sizeof a->label, "%s %" PRId64, word, (int64_t)a->original);
    else
        (void)snprintf(a->label, sizeof a->label, "%s %" PRIu64, word, a->original);
}

static const tc_string *labelled_name(tc_batch *batch, const announcement *a)
{
    const tc_string *name = a->name ? a->name : &tc_empty_string;
    const size_t label_size = strlen(a->label);
    tc_string *joined = tc_arena_alloc(&batch->arena, sizeof *joined + name->size + label_size);
    if (!joined)
        return NULL;
    char *bytes = (char *)(joined + 1);
    memcpy(bytes, name->bytes, name->size);
    memcpy(bytes + name->size, a->label, label_size);
    *joined = (tc_string){.bytes = bytes, .size = name->size + (uint32_t)label_size};
    return joined;
}

static tc_status announce(tc_batch *batch, const announcement *a)
{
    static const tc_string process = TC_STRING("process");
    static const tc_string original_pid = TC_STRING("original_pid");
    static const tc_string original_tid = TC_STRING("original_tid");
    const bool is_thread = a->type == TC_OBJECT_THREAD;
    tc_arg args[2];
    uint32_t arg_count = 0;
    if (is_thread)
        args[arg_count++] = (tc_arg){&process, .value.u = a->shown.pid, .type = TC_ARG_KOID};
    if (a->is_renumbered)
        args[arg_count++] =
            (tc_arg){is_thread ? &original_tid : &original_pid, .value.u = a->original,
                     .type = tc_is_small_negative(a->original) ? TC_ARG_INT64 : TC_ARG_UINT64};

    tc_record object = tc_record_of(TC_KERNEL_OBJECT);
    object.thread = a->shown;
    object.track = a->track;
    object.as.object.type = a->type;
    object.as.object.id = is_thread ? a->shown.tid : a->shown.pid;
    object.name = labelled_name(batch, a);
    if (!object.name)
        return TC_ERR_MEMORY;
    TC_TRY(tc_merge_args(batch, &object, args, arg_count));
    return tc_batch_add(batch, &object);
}

static tc_status announce_process(const renumberer *r, tc_batch *batch, const tc_mapped_id *pid)
{
    const uint64_t original = tc_shared_id(pid->original.first);
    announcement a = {
        .type = TC_OBJECT_PROCESS, .shown.pid = pid->shown, .name = pid->name, .track = pid->track};
    if (r->range == TC_IDS_FOR_FXT && pid->shown == original)
        return TC_OK;
    a.is_renumbered = pid->shown != original && original != TC_STAND_IN_PID &&
                      original != TC_NO_PID && !tc_is_made_up(original);
    a.original = original;
    if (!a.name && a.is_renumbered)
        label_with_id(&a, "pid");
    else if (!a.name && pid->shown != original)
        (void)snprintf(a.label, sizeof a.label, "unknown process");
    return announce(batch, &a);
}

static announcement describe_thread(renumberer *r, const known_thread *thread)
{
    const uint64_t original = tc_shared_id(thread->original.second);
    const tc_mapped_id *tid = tc_table_find(&r->tids.ids, tc_word_key(thread->original.second));
    const bool is_stand_in = tc_is_stand_in((tc_thread){thread->original.first, original});
    announcement a = {.type = TC_OBJECT_THREAD,
                      .shown = thread->shown,
                      .track = thread->track,
                      .name = thread->name ? thread->name : tid->name,
                      .is_renumbered =
                          thread->shown.tid != original && !is_stand_in && !tc_is_made_up(original),
                      .original = original};
    if (!a.name && a.is_renumbered)
        label_with_id(&a, "tid");
    else if (!a.name && is_stand_in)
        (void)snprintf(a.label, sizeof a.label, "thread slot %u", (unsigned)(uint8_t)original);
    return a;
}

static tc_status announce_thread(renumberer *r, tc_batch *batch, const known_thread *thread)
{
    announcement a = describe_thread(r, thread);
    if (r->range == TC_IDS_FOR_FXT && thread->shown.tid == thread->original.second)
        return TC_OK;
    if (a.shown.pid == TC_NO_PID) {
        const tc_mapped_id *tid = tc_table_find(&r->tids.ids, tc_word_key(thread->original.second));
        if (tid->has_process || (!a.name && !a.label[0]))
            return TC_OK;
        TC_TRY(supply_pid(r, 0, &a.shown));
    }
    return announce(batch, &a);
}

static tc_status announce_lane(renumberer *r, tc_batch *batch, const lane_thread *lane)
{
    const known_thread *thread = tc_table_at(&r->threads, lane->thread_index_and_lane.first);
    announcement a = describe_thread(r, thread);
    if (!a.name && !a.label[0])
        label_with_id(&a, "tid");
    const size_t used = strlen(a.label);
    (void)snprintf(a.label + used, sizeof a.label - used, " (overlap %" PRIu64 ")",
                   lane->thread_index_and_lane.second);
    a.shown.tid = lane->tid;
    a.is_renumbered = false;
    a.track = 0;
    if (a.shown.pid == TC_NO_PID)
        TC_TRY(supply_pid(r, 0, &a.shown));
    return announce(batch, &a);
}

/* Threads come before processes, since announcing one can add a process. */
static tc_status announce_next(renumberer *r, tc_batch *batch)
{
    size_t index = r->drained++;
    if (index < r->threads.count)
        return announce_thread(r, batch, tc_table_at(&r->threads, index));
    index -= r->threads.count;
    if (index < r->lanes.count)
        return announce_lane(r, batch, tc_table_at(&r->lanes, index));
    return announce_process(r, batch, tc_table_at(&r->pids.ids, index - r->lanes.count));
}

static tc_status drain(void *state, tc_job *job)
{
    renumberer *r = state;
    tc_batch *batch = &job->batch;
    size_t text_size = 0;
    while (r->drained < r->threads.count + r->lanes.count + r->pids.ids.count &&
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
    for (size_t i = 0; i < r->threads.count; i++)
        free(tc_string_memory(((known_thread *)tc_table_at(&r->threads, i))->name));
    tc_table_free(&r->threads);
    tc_table_free(&r->lanes);
    tc_id_map_free(&r->pids);
    tc_id_map_free(&r->tids);
    free(r);
}

tc_status tc_add_viewer_ids(tc_pipeline *pipeline, tc_id_range range)
{
    renumberer *r = malloc(sizeof *r);
    if (!r)
        return TC_ERR_MEMORY;
    *r = (renumberer){.context = pipeline->context,
                      .range = range,
                      .pids = tc_id_map_new(),
                      .tids = tc_id_map_new(),
                      .threads = TC_TABLE_OF(known_thread),
                      .lanes = TC_TABLE_OF(lane_thread)};
    tc_pipeline_add(
        pipeline,
        (tc_stage){
            .state = r, .run = renumber_job, .ordered = true, .drain = drain, .destroy = destroy});
    return TC_OK;
}
