/* The threads and processes of a selection: whether each is kept, and its name, which is written
 * once in each window that uses it. */
#ifndef TC_PASSES_SELECT_THREADS_H
#define TC_PASSES_SELECT_THREADS_H

#include "passes/select/window.h"
#include "passes/timeline/tracks.h"

typedef struct select_thread {
    tc_key id;
    bool is_kept;
    uint32_t named_in; /* the number of a window */
} select_thread;

typedef struct select_threads {
    select_window *window;
    const tc_tracks *tracks;
    tc_table threads;
    tc_table named[TC_TRACK_CLASSES]; /* the window that last had each description */
} select_threads;

select_threads select_threads_new(select_window *window, const tc_tracks *tracks);
void select_threads_free(select_threads *threads);

tc_status select_judge_thread(select_threads *threads, tc_thread id, uint64_t offset,
                              select_thread **thread);

/* *thread is valid until the next call. */
TC_INLINE tc_status select_get_thread(select_threads *threads, tc_thread id, uint64_t offset,
                                      select_thread **thread)
{
    *thread = tc_table_find(&threads->threads, tc_thread_key(id));
    return TC_LIKELY(*thread) ? TC_OK : select_judge_thread(threads, id, offset, thread);
}

/* A thread's number stays valid. */
TC_INLINE uint32_t select_thread_number(const select_threads *threads, const select_thread *thread)
{
    return (uint32_t)(thread - TC_ITEMS(select_thread, &threads->threads.entries));
}

TC_INLINE select_thread *select_thread_at(const select_threads *threads, uint32_t number)
{
    return &TC_ITEMS(select_thread, &threads->threads.entries)[number];
}

TC_INLINE tc_thread select_thread_id(const select_threads *threads, uint32_t number)
{
    const tc_key id = select_thread_at(threads, number)->id;
    return (tc_thread){id.first, id.second};
}

/* Clears *passes if the process is not kept. */
tc_status select_test_process(select_threads *threads, uint64_t pid, bool *passes);

tc_status select_write_names(select_threads *threads, select_thread *thread);

/* Makes sure that the open window has the names of a thread and its process. */
TC_INLINE tc_status select_use_thread(select_threads *threads, select_thread *thread)
{
    return TC_LIKELY(thread->named_in == threads->window->number)
               ? TC_OK
               : select_write_names(threads, thread);
}

/* The same, for a track with all that it lies in. */
tc_status select_use_track(select_threads *threads, uint32_t number);

/* The same, for the thread of a record. */
tc_status select_use_thread_of(select_threads *threads, tc_thread id, uint64_t offset);

#endif
