/* What a summary must know of the whole trace before its first slice: when it starts and ends, and
 * what its processes and threads are called. */
#ifndef TC_PASSES_ANALYSIS_OUTLINE_H
#define TC_PASSES_ANALYSIS_OUTLINE_H

#include "core/pipeline.h"
#include "core/table.h"

#define TC_THREAD_SLICE_KINDS (TC_KIND(TC_BEGIN) | TC_KIND(TC_END_SLICE) | TC_KIND(TC_COMPLETE))
#define TC_SLICE_KINDS (TC_THREAD_SLICE_KINDS | TC_KIND(TC_ASYNC_BEGIN) | TC_KIND(TC_ASYNC_END))

typedef struct tc_outline {
    tc_context *context;
    int64_t earliest; /* after `latest` if the trace has no events */
    int64_t latest;
    uint64_t time_offset; /* see tc_true_time() */
    tc_table process_names;
    tc_table thread_names;
    size_t name_size;
    _Atomic uint64_t kept_kinds; /* of the records that passed tc_add_trimming() */
} tc_outline;

tc_outline tc_outline_new(tc_context *context);
void tc_outline_free(tc_outline *outline);

/* Takes batches in any order of time. */
tc_status tc_outline_note(tc_outline *outline, const tc_batch *batch);

/* The last name given, or the empty string. */
const tc_string *tc_process_name(tc_outline *outline, uint64_t pid);
const tc_string *tc_thread_name(tc_outline *outline, tc_thread thread);

/* Adds back what an earlier conversion subtracted from every time. */
int64_t tc_true_time(const tc_outline *outline, int64_t time);

/* The id that the trace gave, or 0 where its reader made one up. */
TC_INLINE int64_t tc_stated_pid(tc_thread thread)
{
    const uint64_t pid = thread.pid;
    return pid == TC_NO_PID || pid == TC_STAND_IN_PID || tc_is_made_up(pid)
               ? 0
               : (int64_t)tc_shared_id(pid);
}

TC_INLINE int64_t tc_stated_tid(tc_thread thread)
{
    return tc_is_stand_in(thread) || tc_is_made_up(thread.tid) ? 0
                                                               : (int64_t)tc_shared_id(thread.tid);
}

/* The pipeline owns *outline, which is complete once the stages before have drained. */
tc_status tc_add_outline(tc_pipeline *pipeline, tc_outline **outline);

/* Removes all records but those of `kinds`, and unless `keeps_args` the arguments of slices, so
 * that little is left to sort. */
tc_status tc_add_trimming(tc_pipeline *pipeline, tc_outline *outline, uint64_t kinds,
                          bool keeps_args);

#endif
