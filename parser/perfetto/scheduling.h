/* Context switches and wakeups in FXT's new form, with the names of the threads in them. */
#ifndef TC_PARSER_PERFETTO_SCHEDULING_H
#define TC_PARSER_PERFETTO_SCHEDULING_H

#include "core/table.h"
#include "parser/perfetto/sink.h"

typedef struct pfr_task {
    uint64_t tid; /* 0 for the idle thread */
    int32_t priority;
    tc_bytes name;
} pfr_task;

typedef struct pfr_scheduling {
    pfr_sink *sink;
    tc_table threads;
    const tc_string *arg_names[4];
    pfr_task running[TC_MAX_CPUS + 1]; /* without names; the last stands for all further CPUs */
} pfr_scheduling;

void pfr_scheduling_init(pfr_scheduling *scheduling, pfr_sink *sink);
void pfr_scheduling_free(pfr_scheduling *scheduling);

TC_INLINE uint16_t pfr_cpu(uint64_t number)
{
    return (uint16_t)(number < TC_MAX_CPUS ? number : TC_MAX_CPUS);
}

/* `state` is Linux's, of the thread that leaves. */
tc_status pfr_add_switch(pfr_scheduling *scheduling, int64_t time, uint16_t cpu, uint64_t state,
                         const pfr_task *from, const pfr_task *to);
/* A waker of 0 is whatever thread is running. */
tc_status pfr_add_wakeup(pfr_scheduling *scheduling, int64_t time, uint16_t cpu,
                         const pfr_task *woken, uint64_t waker);

/* Reads the change of one thread's state that kernels other than Linux record. */
tc_status pfr_read_task_state(pfr_scheduling *scheduling, tc_bytes message, int64_t time);

#endif
