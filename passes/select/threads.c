#include "passes/select/threads.h"

#include "core/limits.h"

typedef struct named {
    tc_key key;
    uint32_t window;
} named;

select_threads select_threads_new(select_window *window, const tc_tracks *tracks)
{
    select_threads threads = {
        .window = window, .tracks = tracks, .threads = TC_TABLE_OF(select_thread)};
    for (size_t i = 0; i < TC_TRACK_CLASSES; i++)
        threads.named[i] = TC_TABLE_OF(named);
    return threads;
}

void select_threads_free(select_threads *threads)
{
    tc_table_free(&threads->threads);
    for (size_t i = 0; i < TC_TRACK_CLASSES; i++)
        tc_table_free(&threads->named[i]);
}

/* As its input has it, so that a filter keeps the same with and without a merge. */
static tc_string name_of(const tc_record *object)
{
    if (!object)
        return tc_empty_string;
    return (tc_string){.bytes = object->name->bytes,
                       .size = object->name->size - object->as.object.label_size};
}

static tc_status test_id(select_window *window, tc_filter_field field, uint64_t id,
                         const tc_string *name, bool *passes)
{
    return select_test_id(&window->filter, field,
                          tc_shared_id(tc_id_before_merge(window->context, id)), name, passes);
}

tc_status select_test_process(select_threads *threads, uint64_t pid, bool *passes)
{
    tc_record room;
    const tc_string name =
        name_of(tc_description_of(threads->tracks, TC_PROCESSES, tc_word_key(pid), &room));
    return test_id(threads->window, TC_BY_PID, pid, &name, passes);
}

/* A thread without a pid stands for the one of its tid. */
static tc_thread with_process(const select_threads *threads, tc_key id)
{
    return (tc_thread){id.first == TC_NO_PID ? tc_pid_of(threads->tracks, id.second) : id.first,
                       id.second};
}

tc_status select_judge_thread(select_threads *threads, tc_thread id, uint64_t offset,
                              select_thread **thread)
{
    if (threads->threads.count == TC_MAX_THREADS)
        return tc_fail_limit(threads->window->context, offset, TC_MAX_THREADS, "threads");
    *thread = tc_table_add(&threads->threads, tc_thread_key(id));
    if (!*thread)
        return TC_ERR_MEMORY;

    id = with_process(threads, tc_thread_key(id));
    tc_record room;
    const tc_string name = name_of(tc_thread_object(threads->tracks, id, &room));
    bool *is_kept = &(*thread)->is_kept;
    *is_kept = true;
    TC_TRY(select_test_process(threads, id.pid, is_kept));
    TC_TRY(test_id(threads->window, TC_BY_TID, id.tid, &name, is_kept));
    return select_test_text(&threads->window->filter, TC_BY_THREAD, &name, is_kept);
}

/* Sets *written to the description, until the batch next grows; or to NULL if there is none or the
 * window has it already. */
static tc_status describe(select_threads *threads, tc_track_class which, tc_key key,
                          const tc_record **written)
{
    tc_batch *batch = threads->window->batch;
    named *entry = tc_table_find(&threads->named[which], key);
    tc_record description;
    *written = NULL;
    if ((entry && entry->window == threads->window->number) ||
        !tc_description_of(threads->tracks, which, key, &description))
        return TC_OK;
    if (!entry && !(entry = tc_table_add(&threads->named[which], key)))
        return TC_ERR_MEMORY;
    entry->window = threads->window->number;
    TC_TRY(tc_batch_add(batch, &description));
    *written = &tc_batch_records(batch)[tc_batch_count(batch) - 1];
    return TC_OK;
}

/* Sets *track to the one that the process or thread stands in for, if that is news, or else 0. */
static tc_status describe_owner(select_threads *threads, tc_thread id, uint32_t *track)
{
    const tc_record *object;
    TC_TRY(describe(threads, TC_PROCESSES, tc_word_key(id.pid), &object));
    const uint32_t of_process = object ? object->track : 0;
    TC_TRY(describe(threads, TC_THREADS, (tc_key){TC_NO_PID, id.tid}, &object));
    TC_TRY(describe(threads, TC_THREADS, tc_thread_key(id), &object));
    *track = object && object->track ? object->track : of_process;
    return TC_OK;
}

tc_status select_use_track(select_threads *threads, uint32_t number)
{
    while (number > TC_PLAIN_TRACK) {
        const tc_record *track;
        TC_TRY(describe(threads, TC_DESCRIBED_TRACKS, tc_word_key(number), &track));
        number = track ? track->as.track.parent : 0;
        if (track && number == 0)
            TC_TRY(describe_owner(threads, track->thread, &number));
    }
    return TC_OK;
}

tc_status select_write_names(select_threads *threads, select_thread *thread)
{
    uint32_t track = 0;
    thread->named_in = threads->window->number;
    TC_TRY(describe_owner(threads, with_process(threads, thread->id), &track));
    return select_use_track(threads, track);
}

tc_status select_use_thread_of(select_threads *threads, tc_thread id, uint64_t offset)
{
    select_thread *thread;
    TC_TRY(select_get_thread(threads, id, offset, &thread));
    return select_use_thread(threads, thread);
}
