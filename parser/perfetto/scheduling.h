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
    uint64_t renames; /* how often a thread has shown a new name */
    const tc_string *arg_names[6];
    unsigned linux_version; /* 414 for 4.14, or 0 if it is not known */
    bool has_cpus;
    uint32_t first_machine;
    size_t other_cpu_count;
    tc_key other_cpus[TC_MAX_CPUS / 2];    /* by machine and number */
    pftrace_task running[TC_MAX_CPUS + 1]; /* without names; the last stands for all further CPUs */
} pftrace_scheduling;

void pftrace_scheduling_init(pftrace_scheduling *scheduling, pftrace_sink *sink);
void pftrace_scheduling_free(pftrace_scheduling *scheduling);

/* A CPU of the packet's machine as one of the whole trace. The first machine to have any keeps its
 * numbers, and those of others are numbered from 512 as they come. */
uint16_t pftrace_cpu(pftrace_scheduling *scheduling, uint64_t number);

void pftrace_read_system_info(pftrace_scheduling *scheduling, tc_bytes message);

/* The state that ftrace's number stands for, which depends on the kernel. */
unsigned pftrace_linux_state(const pftrace_scheduling *scheduling, uint64_t number);

/* Adds an object whenever a thread shows a new name. */
tc_status pftrace_note_name(pftrace_scheduling *scheduling, const pftrace_task *task);

/* `state` is one of core/linux_state.h, of the thread that leaves. */
tc_status pftrace_add_switch(pftrace_scheduling *scheduling, int64_t time, uint16_t cpu,
                             unsigned state, const pftrace_task *from, const pftrace_task *to);
/* A waker of 0 is whatever thread is running. */
tc_status pftrace_add_wakeup(pftrace_scheduling *scheduling, int64_t time, uint16_t cpu,
                             const pftrace_task *woken, uint64_t waker, uint16_t target_cpu);

/* Reads the change of one thread's state that kernels other than Linux record. */
tc_status pftrace_read_task_state(pftrace_scheduling *scheduling, tc_bytes message, int64_t time);

#endif
