/* What each CPU runs and what state each thread is in, after the scheduling events so far.
 *
 * Each fact is kept with its time, so events may come in any order of time, but for compact ones:
 * they leave out the running thread, and must be in order on their CPU. Equal times count in the
 * order in which they come. */
#ifndef TC_CONVERT_PACKETS_SCHEDULE_H
#define TC_CONVERT_PACKETS_SCHEDULE_H

#include "convert/packets/part.h"
#include "core/table.h"

enum {
    PCUT_RUNNABLE = 0,       /* as Linux numbers states */
    PCUT_MAX_NAME_SIZE = 256 /* of a thread; far past Linux's 16 bytes */
};

typedef enum pcut_activity {
    PCUT_UNSEEN,
    PCUT_RUNNING,
    PCUT_SWITCHED_OUT,
    PCUT_WOKEN
} pcut_activity;

/* A time, moved so that 0 is before all. */
typedef uint64_t pcut_stamp;

typedef struct pcut_thread {
    tc_key tid_and_machine;
    pcut_activity switched_to;
    bool is_woken;  /* since then */
    uint64_t state; /* that it was switched out in */
    uint64_t priority;
    uint64_t waker; /* of its last waking */
    uint64_t target_cpu;
    tc_buffer name;
    pcut_stamp switched;
    pcut_stamp woken;
    pcut_stamp freed;
    pcut_stamp named;
    pcut_stamp prioritized;
} pcut_thread;

typedef struct pcut_cpu {
    tc_key number_and_machine;
    uint64_t tid;
    pcut_stamp switched;  /* 0 if it is not known what it runs */
    pcut_stamp relied_on; /* by the last compact event */
} pcut_cpu;

typedef struct pcut_schedule {
    tc_context *context;
    tc_table threads;
    tc_table cpus;
    size_t busy_count; /* of the CPUs */
    bool has_many;     /* threads, so that the dead ones are left out */
    bool is_in_order;  /* no earlier event is still to come */
    bool is_misled;    /* by compact events that were out of order */
} pcut_schedule;

/* What an event says about one thread. A priority of 0 or an empty name says nothing. */
typedef struct pcut_mention {
    uint64_t tid;
    uint64_t priority;
    tc_bytes name;
} pcut_mention;

pcut_schedule pcut_schedule_new(tc_context *context);
void pcut_schedule_free(pcut_schedule *schedule);

/* Takes a part of any of ftrace's roles. */
tc_status pcut_follow_schedule(pcut_schedule *schedule, const pcut_part *part);

/* The same for a compact row without its bytes. `detail` is a switch's state or a waking's CPU. */
tc_status pcut_follow_compact(pcut_schedule *schedule, const pcut_part *row,
                              const pcut_mention *seen, uint64_t detail);

/* Where a freed tid is in use again, drops what was known of the thread before. Call it once the
 * events are in order, and before looking at the threads. */
void pcut_forget_past_lives(pcut_schedule *schedule);

pcut_activity pcut_activity_of(const pcut_thread *thread);

/* Perfetto shows a thread as dead until the trace ends, but every piece would repeat them all. */
bool pcut_is_left_out(const pcut_schedule *schedule, const pcut_thread *thread);

#endif
