/* Context switches and wakeups in FXT's new form, with the names of the threads in them. */
#ifndef TC_PARSER_PERFETTO_SCHEDULING_H
#define TC_PARSER_PERFETTO_SCHEDULING_H

#include "core/table.h"
#include "parser/perfetto/sink.h"

typedef struct pftrace_task {
    uint64_t tid; /* 0 for the idle thread */
    int32_t priority;
    tc_bytes name;
} pftrace_task;

typedef struct pftrace_scheduling {
    pftrace_sink *sink;
    tc_table threads;
    const tc_string *arg_names[4];
    pftrace_task running[TC_MAX_CPUS + 1]; /* without names; the last stands for all further CPUs */
} pftrace_scheduling;

void pftrace_scheduling_init(pftrace_scheduling *scheduling, pftrace_sink *sink);
void pftrace_scheduling_free(pftrace_scheduling *scheduling);

TC_INLINE uint16_t pftrace_cpu(uint64_t number)
{
    return (uint16_t)(number < TC_MAX_CPUS ? number : TC_MAX_CPUS);
}

/* `state` is Linux's, of the thread that leaves. */
tc_status pftrace_add_switch(pftrace_scheduling *scheduling, int64_t time, uint16_t cpu,
                             uint64_t state, const pftrace_task *from, const pftrace_task *to);
/* A waker of 0 is whatever thread is running. */
tc_status pftrace_add_wakeup(pftrace_scheduling *scheduling, int64_t time, uint16_t cpu,
                             const pftrace_task *woken, uint64_t waker);

/* Reads the change of one thread's state that kernels other than Linux record. */
tc_status pftrace_read_task_state(pftrace_scheduling *scheduling, tc_bytes message, int64_t time);

#endif
