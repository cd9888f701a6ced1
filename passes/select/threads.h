/* The threads and processes of a selection: whether each is kept, and its name, which is written
 * once in each window that uses it. All names must come before the first event. */
#ifndef TC_PASSES_SELECT_THREADS_H
#define TC_PASSES_SELECT_THREADS_H

#include "core/table.h"
#include "passes/select/window.h"

/* Processes are entries too, in a table of their own. */
typedef struct select_thread {
    tc_key id;
    tc_held object;
    bool has_object;
    bool is_judged;
    bool is_kept;
    uint32_t named_in; /* the number of a window */

    /* For passes/select/slices.h. */
    tc_buffer frames;
    size_t kept_depth;
    size_t sweep_at;
} select_thread;

typedef struct select_threads {
    select_window *window;
    tc_table threads;
    tc_table processes;
    tc_table pids_by_tid;
} select_threads;

select_threads select_threads_new(select_window *window);
void select_threads_free(select_threads *threads);

/* Takes the object of a process or thread. */
tc_status select_learn_name(select_threads *threads, const tc_record *object);

tc_status select_judge_thread(select_threads *threads, tc_thread id, uint64_t offset,
                              select_thread **thread);

/* *thread is valid until the next call. A thread without a pid stands for the one of its tid. */
TC_INLINE tc_status select_get_thread(select_threads *threads, tc_thread id, uint64_t offset,
                                      select_thread **thread)
{
    *thread = tc_table_find(&threads->threads, tc_thread_key(id));
    return TC_LIKELY(*thread && (*thread)->is_judged) && id.pid != TC_NO_PID
               ? TC_OK
               : select_judge_thread(threads, id, offset, thread);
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

/* The same, for the thread of a record. */
tc_status select_use_thread_of(select_threads *threads, tc_thread id, uint64_t offset);

#endif
