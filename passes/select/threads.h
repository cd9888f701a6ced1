/* The threads and processes of a selection: whether each is kept, and its name, which is written
 * once in each window that uses it. All names must come before the first event. */
#ifndef TC_PASSES_SELECT_THREADS_H
#define TC_PASSES_SELECT_THREADS_H

#include "core/table.h"
#include "passes/select/window.h"

/* Processes are entries too, in a table of their own. */
typedef struct sel_thread {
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
} sel_thread;

typedef struct sel_threads {
    sel_window *window;
    tc_table threads;
    tc_table processes;
    tc_table pids_by_tid;
} sel_threads;

sel_threads sel_threads_new(sel_window *window);
void sel_threads_free(sel_threads *threads);

/* Takes the object of a process or thread. */
tc_status sel_learn_name(sel_threads *threads, const tc_record *object);

tc_status sel_judge_thread(sel_threads *threads, tc_thread id, uint64_t offset,
                           sel_thread **thread);

/* *thread is valid until the next call. A thread without a pid stands for the one of its tid. */
TC_INLINE tc_status sel_get_thread(sel_threads *threads, tc_thread id, uint64_t offset,
                                   sel_thread **thread)
{
    *thread = tc_table_find(&threads->threads, tc_thread_key(id));
    return TC_LIKELY(*thread && (*thread)->is_judged) && id.pid != TC_NO_PID
               ? TC_OK
               : sel_judge_thread(threads, id, offset, thread);
}

/* Clears *passes if the process is not kept. */
tc_status sel_test_process(sel_threads *threads, uint64_t pid, bool *passes);

tc_status sel_write_names(sel_threads *threads, sel_thread *thread);

/* Makes sure that the open window has the names of a thread and its process. */
TC_INLINE tc_status sel_use_thread(sel_threads *threads, sel_thread *thread)
{
    return TC_LIKELY(thread->named_in == threads->window->number)
               ? TC_OK
               : sel_write_names(threads, thread);
}

/* The same, for the thread of a record. */
tc_status sel_use_thread_of(sel_threads *threads, tc_thread id, uint64_t offset);

#endif
