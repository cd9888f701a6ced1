#include "passes/merge/ids.h"

#include "core/held.h"
#include "core/limits.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct owner {
    tc_key id;
    size_t source;
} owner;

typedef struct renumbering {
    tc_key id_and_source;
    uint64_t merged;
} renumbering;

typedef struct renumbered_thread {
    tc_key merged;
    size_t source;
} renumbered_thread;

static merge_id_space new_space(void)
{
    return (merge_id_space){TC_TABLE_OF(owner), TC_TABLE_OF(renumbering)};
}

merge_ids merge_ids_new(tc_context *context)
{
    return (merge_ids){.context = context,
                       .pids = new_space(),
                       .tids = new_space(),
                       .threads = TC_TABLE_OF(renumbered_thread)};
}

void merge_ids_free(merge_ids *ids)
{
    tc_table_free(&ids->pids.owners);
    tc_table_free(&ids->pids.renumbered);
    tc_table_free(&ids->tids.owners);
    tc_table_free(&ids->tids.renumbered);
    tc_table_free(&ids->threads);
}

void merge_start_source(merge_ids *ids, size_t source)
{
    ids->source = source;
    ids->first_cpu = ids->cpu_count;
    ids->earlier_tracks = ids->track_count;
}

static tc_status check_count(const merge_ids *ids, size_t count, uint64_t offset)
{
    return count <= TC_MAX_THREADS
               ? TC_OK
               : tc_fail_limit(ids->context, offset, TC_MAX_THREADS, "threads or processes");
}

static tc_status make_up_id(merge_ids *ids, merge_id_space *space, uint64_t *id, uint64_t offset)
{
    renumbering *entry = tc_table_get(&space->renumbered, (tc_key){*id, ids->source});
    if (!entry)
        return TC_ERR_MEMORY;
    if (entry->merged == 0) {
        TC_TRY(check_count(ids, space->renumbered.count, offset));
        TC_TRY(tc_buffer_append(&ids->context->merged_ids, id, sizeof *id));
        entry->merged = TC_MADE_UP_ID(TC_ITEM_COUNT(uint64_t, &ids->context->merged_ids));
    }
    *id = entry->merged;
    return TC_OK;
}

/* Ids that a reader made up are all made up again, or they would meet those made here. */
static tc_status map_id(merge_ids *ids, merge_id_space *space, uint64_t *id, uint64_t offset)
{
    owner *first = tc_table_find(&space->owners, tc_word_key(*id));
    if (!first) {
        TC_TRY(check_count(ids, space->owners.count + 1, offset));
        if (!(first = tc_table_add(&space->owners, tc_word_key(*id))))
            return TC_ERR_MEMORY;
        first->source = ids->source;
    }
    return first->source == ids->source && !tc_is_made_up(*id) ? TC_OK
                                                               : make_up_id(ids, space, id, offset);
}

static tc_status map_pid(merge_ids *ids, uint64_t *pid, uint64_t offset)
{
    return *pid == TC_NO_PID ? TC_OK : map_id(ids, &ids->pids, pid, offset);
}

static tc_status map_thread(merge_ids *ids, tc_thread *thread, uint64_t offset)
{
    const uint64_t tid = thread->tid;
    TC_TRY(map_pid(ids, &thread->pid, offset));
    TC_TRY(map_id(ids, &ids->tids, &thread->tid, offset));
    if (thread->tid == tid || tc_is_made_up(tid) || thread->pid == TC_NO_PID)
        return TC_OK;
    renumbered_thread *entry = tc_table_get(&ids->threads, tc_thread_key(*thread));
    if (!entry)
        return TC_ERR_MEMORY;
    entry->source = ids->source;
    return check_count(ids, ids->threads.count, offset);
}

/* The idle thread is known by its ids, so it keeps them. */
static tc_status map_scheduled(merge_ids *ids, const tc_record *record, tc_thread *thread,
                               uint8_t priority)
{
    const bool is_idle =
        record->as.sched.has_priorities ? thread->pid == 0 && priority == 0 : thread->tid == 0;
    return is_idle ? TC_OK : map_thread(ids, thread, record->offset);
}

static tc_status map_waker(merge_ids *ids, tc_batch *batch, tc_record *wakeup)
{
    const tc_arg *old = tc_find_integer_arg(wakeup, "waker");
    if (!old || old->value.u == 0)
        return TC_OK;
    tc_arg waker = {.name = old->name, .value.u = old->value.u, .type = TC_ARG_KOID};
    TC_TRY(map_id(ids, &ids->tids, &waker.value.u, wakeup->offset));
    return tc_merge_args(batch, wakeup, &waker, 1);
}

static tc_status map_target_cpu(merge_ids *ids, tc_batch *batch, tc_record *wakeup)
{
    const tc_arg *old = tc_find_integer_arg(wakeup, "target_cpu");
    if (!old || old->value.u >= TC_MAX_CPUS)
        return TC_OK;
    const tc_arg cpu = {old->name, .value.u = ids->first_cpu + old->value.u, .type = TC_ARG_UINT32};
    if (ids->cpu_count <= cpu.value.u)
        ids->cpu_count = (uint32_t)cpu.value.u + 1;
    return tc_merge_args(batch, wakeup, &cpu, 1);
}

/* Each input's CPUs are numbered on from those of the ones before. */
static tc_status map_sched(merge_ids *ids, tc_batch *batch, tc_record *record)
{
    tc_sched *sched = &record->as.sched;
    const uint32_t cpu = ids->first_cpu + sched->cpu;
    sched->cpu = cpu < UINT16_MAX ? (uint16_t)cpu : UINT16_MAX;
    if (ids->cpu_count <= sched->cpu)
        ids->cpu_count = sched->cpu + 1U;
    TC_TRY(map_target_cpu(ids, batch, record));
    TC_TRY(map_scheduled(ids, record, &record->thread, sched->priority));
    return record->kind == TC_WAKEUP
               ? map_waker(ids, batch, record)
               : map_scheduled(ids, record, &sched->next, sched->next_priority);
}

static tc_status map_object(merge_ids *ids, tc_record *object)
{
    if (object->as.object.type == TC_OBJECT_THREAD) {
        TC_TRY(map_thread(ids, &object->thread, object->offset));
        object->as.object.id = object->thread.tid;
    } else if (object->as.object.type == TC_OBJECT_PROCESS) {
        TC_TRY(map_pid(ids, &object->thread.pid, object->offset));
        object->as.object.id = object->thread.pid;
    }
    return TC_OK;
}

static tc_status map_track(merge_ids *ids, tc_record *track)
{
    ids->track_count++;
    if (track->as.track.parent)
        track->as.track.parent += ids->earlier_tracks;
    return track->thread.tid ? map_thread(ids, &track->thread, track->offset)
                             : map_pid(ids, &track->thread.pid, track->offset);
}

tc_status merge_renumber(merge_ids *ids, tc_batch *batch, tc_record *record)
{
    /* An input's ids stay distinct, and meet another's only by a 64-bit coincidence. Counters need
     * nothing, since each belongs to its process. */
    const uint64_t mask = ids->source * UINT64_C(0x9e3779b97f4a7c15);
    if (record->kind >= TC_ASYNC_BEGIN && record->kind <= TC_FLOW_END)
        record->as.id ^= mask;
    const tc_arg *binding =
        tc_is_flow(record) ? tc_find_arg_of_type(record, TC_ARG_BINDS_SPAN) : NULL;
    if (binding) {
        const tc_arg moved = {binding->name, .value.u = binding->value.u ^ mask,
                              .type = binding->type};
        TC_TRY(tc_remove_args(batch, record, TC_ARG_BINDS_SPAN));
        TC_TRY(tc_merge_args(batch, record, &moved, 1));
    }
    if (record->track > TC_PLAIN_TRACK)
        record->track += ids->earlier_tracks;
    if (record->kind == TC_TRACK)
        return map_track(ids, record);
    if (tc_is_sched(record))
        return map_sched(ids, batch, record);
    if (record->kind < TC_BUFFER_FULL || tc_is_thread_metadata(record))
        return map_thread(ids, &record->thread, record->offset);
    if (record->kind == TC_USERSPACE_OBJECT || record->kind == TC_METADATA)
        return map_pid(ids, &record->thread.pid, record->offset);
    return record->kind == TC_KERNEL_OBJECT ? map_object(ids, record) : TC_OK;
}

size_t merge_owner_count(const merge_ids *ids)
{
    return ids->pids.owners.count + ids->pids.renumbered.count + ids->threads.count;
}

static void make_object(tc_record *object, uint8_t type, tc_thread thread, uint64_t source)
{
    tc_record_init(object, TC_KERNEL_OBJECT);
    object->offset = source << TC_SOURCE_SHIFT;
    object->thread = thread;
    object->as.object.type = type;
    object->as.object.id = type == TC_OBJECT_THREAD ? thread.tid : thread.pid;
}

bool merge_owner(merge_ids *ids, size_t index, tc_record *object)
{
    if (index < ids->pids.owners.count) {
        const owner *first = tc_table_at(&ids->pids.owners, index);
        make_object(object, TC_OBJECT_PROCESS, (tc_thread){first->id.first, 0}, first->source);
        return !tc_is_made_up(first->id.first) && first->id.first != TC_STAND_IN_PID;
    }
    index -= ids->pids.owners.count;
    if (index < ids->pids.renumbered.count) {
        const renumbering *later = tc_table_at(&ids->pids.renumbered, index);
        make_object(object, TC_OBJECT_PROCESS, (tc_thread){later->merged, 0},
                    later->id_and_source.second);
        return true;
    }
    const renumbered_thread *thread =
        tc_table_at(&ids->threads, index - ids->pids.renumbered.count);
    make_object(object, TC_OBJECT_THREAD, (tc_thread){thread->merged.first, thread->merged.second},
                thread->source);
    return true;
}

/* As in "python (b.json, pid 7)", or without a name "pid 7 (b.json)". */
static tc_status add_label(tc_batch *batch, tc_record *object, const char *label,
                           const char *original_id)
{
    const tc_string *name = object->name;
    const size_t room = strlen(label) + strlen(original_id) + sizeof " (, )";
    tc_string *joined = tc_arena_alloc(&batch->arena, sizeof *joined + name->size + room);
    if (!joined)
        return TC_ERR_MEMORY;
    char *text = (char *)(joined + 1);
    memcpy(text, name->bytes, name->size);
    const int added = name->size == 0 ? snprintf(text, room, "%s (%s)", original_id, label)
                                      : snprintf(text + name->size, room, " (%s%s%s)", label,
                                                 *original_id ? ", " : "", original_id);
    *joined = (tc_string){.bytes = text, .size = name->size + (uint32_t)added};
    object->name = joined;
    object->as.object.label_size = (uint32_t)added;
    return TC_OK;
}

tc_status merge_label(merge_ids *ids, tc_batch *batch, tc_record *object, const char *label)
{
    const bool is_thread = object->as.object.type == TC_OBJECT_THREAD;
    const uint64_t merged = object->as.object.id;
    const uint64_t original = tc_id_before_merge(ids->context, merged);
    const bool is_renumbered = merged != original && !tc_is_made_up(original);
    if (is_thread && !is_renumbered)
        return TC_OK;
    char original_id[32] = "";
    if (!tc_is_made_up(original) && (is_renumbered || object->name->size == 0)) {
        const uint64_t shown = tc_shared_id(original);
        const bool is_negative = tc_is_small_negative(shown);
        (void)snprintf(original_id, sizeof original_id, "%s %s%" PRIu64, is_thread ? "tid" : "pid",
                       is_negative ? "-" : "", is_negative ? 0 - shown : shown);
    } else if (object->name->size == 0) {
        return add_label(batch, object, label, "unknown process");
    }
    return add_label(batch, object, label, original_id);
}
