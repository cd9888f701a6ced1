#include "passes/select/threads.h"

#include "core/limits.h"

typedef struct tid_owner {
    tc_key tid;
    uint64_t pid;
} tid_owner;

select_threads select_threads_new(select_window *window)
{
    return (select_threads){.window = window,
                            .threads = TC_TABLE_OF(select_thread),
                            .processes = TC_TABLE_OF(select_thread),
                            .pids_by_tid = TC_TABLE_OF(tid_owner)};
}

static void free_entries(tc_table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        select_thread *entry = tc_table_at(table, i);
        tc_held_free(&entry->object);
        select_free_frames(&entry->frames);
    }
    tc_table_free(table);
}

void select_threads_free(select_threads *threads)
{
    free_entries(&threads->threads);
    free_entries(&threads->processes);
    tc_table_free(&threads->pids_by_tid);
}

static tc_status get_entry(select_threads *threads, tc_table *table, tc_key key, uint64_t offset,
                           select_thread **entry)
{
    *entry = tc_table_get(table, key);
    if (!*entry)
        return TC_ERR_MEMORY;
    if (table->count <= TC_MAX_THREADS)
        return TC_OK;
    return tc_fail_limit(threads->window->context, offset, TC_MAX_THREADS,
                         table == &threads->threads ? "threads" : "processes");
}

static tc_status get_thread(select_threads *threads, tc_thread id, uint64_t offset,
                            select_thread **thread)
{
    TC_TRY(get_entry(threads, &threads->threads, tc_thread_key(id), offset, thread));
    if (id.pid == TC_NO_PID || (*thread)->is_judged)
        return TC_OK;
    tid_owner *owner = tc_table_get(&threads->pids_by_tid, tc_word_key(id.tid));
    if (!owner)
        return TC_ERR_MEMORY;
    owner->pid = id.pid;
    return TC_OK;
}

tc_status select_learn_name(select_threads *threads, const tc_record *object)
{
    select_thread *entry;
    TC_TRY(object->as.object.type == TC_OBJECT_THREAD
               ? get_thread(threads, object->thread, object->offset, &entry)
               : get_entry(threads, &threads->processes, tc_word_key(object->thread.pid),
                           object->offset, &entry));
    if (entry->has_object && object->name->size == 0)
        return TC_OK;
    TC_TRY(select_release(threads->window, &entry->object));
    entry->has_object = true;
    return select_hold(threads->window, &entry->object, object);
}

/* As its input has it, so that a filter keeps the same with and without a merge. */
static tc_string name_of(const select_thread *entry)
{
    if (!entry || !entry->has_object)
        return tc_empty_string;
    const tc_record *object = &entry->object.record;
    return (tc_string){.bytes = object->name->bytes,
                       .size = object->name->size - object->as.object.label_size};
}

/* Scheduling records name a thread by its tid alone. */
static select_thread *find_by_tid_alone(select_threads *threads, uint64_t tid)
{
    return tc_table_find(&threads->threads, (tc_key){TC_NO_PID, tid});
}

static tc_status test_id(select_window *window, tc_filter_field field, uint64_t id,
                         const tc_string *name, bool *passes)
{
    return select_test_id(&window->filter, field,
                          tc_shared_id(tc_id_before_merge(window->context, id)), name, passes);
}

tc_status select_test_process(select_threads *threads, uint64_t pid, bool *passes)
{
    const tc_string name = name_of(tc_table_find(&threads->processes, tc_word_key(pid)));
    return test_id(threads->window, TC_BY_PID, pid, &name, passes);
}

tc_status select_judge_thread(select_threads *threads, tc_thread id, uint64_t offset,
                              select_thread **thread)
{
    const tid_owner *owner = tc_table_find(&threads->pids_by_tid, tc_word_key(id.tid));
    if (id.pid == TC_NO_PID && owner)
        id.pid = owner->pid;
    TC_TRY(get_thread(threads, id, offset, thread));
    select_thread *found = *thread;
    if (found->is_judged)
        return TC_OK;
    tc_string name = name_of(found);
    if (name.size == 0)
        name = name_of(find_by_tid_alone(threads, id.tid));
    found->is_judged = found->is_kept = true;
    TC_TRY(select_test_process(threads, id.pid, &found->is_kept));
    TC_TRY(test_id(threads->window, TC_BY_TID, id.tid, &name, &found->is_kept));
    return select_test_text(&threads->window->filter, TC_BY_THREAD, &name, &found->is_kept);
}

static tc_status write_name(const select_window *window, select_thread *entry)
{
    if (!entry || entry->named_in == window->number)
        return TC_OK;
    entry->named_in = window->number;
    return entry->has_object ? tc_batch_add(window->batch, &entry->object.record) : TC_OK;
}

tc_status select_write_names(select_threads *threads, select_thread *thread)
{
    const select_window *window = threads->window;
    TC_TRY(write_name(window, tc_table_find(&threads->processes, tc_word_key(thread->id.first))));
    TC_TRY(write_name(window, find_by_tid_alone(threads, thread->id.second)));
    return write_name(window, thread);
}

tc_status select_use_thread_of(select_threads *threads, tc_thread id, uint64_t offset)
{
    select_thread *thread;
    TC_TRY(select_get_thread(threads, id, offset, &thread));
    return select_use_thread(threads, thread);
}
