/* Makes records of the kernel's events, whether they came as text or as protobuf. */
#ifndef TC_PARSER_FTRACE_BUILDER_H
#define TC_PARSER_FTRACE_BUILDER_H

#include "core/batch.h"
#include "core/context.h"
#include "core/table.h"

/* These lie above the ids that any reader makes up for itself. */
#define FTRACE_MADE_UP_ID(n) TC_MADE_UP_ID((UINT64_C(1) << 24) + (n))
#define FTRACE_UNKNOWN_PID FTRACE_MADE_UP_ID(0)
#define FTRACE_KERNEL_PID FTRACE_MADE_UP_ID(1)
#define FTRACE_IDLE_TID(cpu) FTRACE_MADE_UP_ID(2 + (cpu))

/* When and where an event was logged. */
typedef struct ftrace_stamp {
    int64_t time;
    tc_thread thread; /* the pid may be TC_NO_PID; the tid is 0 for an idle CPU */
    uint16_t cpu;
} ftrace_stamp;

typedef enum ftrace_cpu_measure {
    FTRACE_FREQUENCY,
    FTRACE_IDLE_STATE,
} ftrace_cpu_measure;

typedef struct ftrace_builder {
    tc_context *context;
    /* The input's described tracks in the order of their numbers, with entries of any type. */
    tc_table *tracks;
    bool ignores_losses;

    /* The reader sets these for each event. */
    tc_batch *batch;
    uint64_t offset;
    uint64_t line; /* 0 if the input has none */

    tc_table threads;
    tc_buffer args; /* of tc_arg, for the next record */
    bool has_kernel_process;
} ftrace_builder;

ftrace_builder ftrace_builder_new(tc_context *context, tc_table *tracks);
void ftrace_builder_free(ftrace_builder *b);

void ftrace_found(const ftrace_builder *b, tc_finding finding);
void ftrace_found_about(const ftrace_builder *b, tc_finding finding, const char *topic);

/* A symbol, or else a copy that lives as long as the batch. */
tc_status ftrace_name(ftrace_builder *b, tc_bytes text, const tc_string **name);

/* The next record gets `value` as its argument `name`. */
tc_status ftrace_add_arg(ftrace_builder *b, tc_bytes name, tc_arg value);
tc_status ftrace_add(ftrace_builder *b, tc_record *record);

/* Adds the object that names a process or thread. */
tc_status ftrace_add_object(ftrace_builder *b, uint8_t type, tc_thread thread, tc_bytes name);

/* These two add an object if they tell something new. `name` has TC_SLACK readable bytes after it.
 * A name that ftrace gives is cut to 15 bytes, so any other source's wins over it. */
tc_status ftrace_learn_name(ftrace_builder *b, uint64_t tid, tc_bytes name);
tc_status ftrace_learn_process(ftrace_builder *b, tc_thread thread);

/* The thread that an event is shown on. Its pid is TC_NO_PID if nothing has told it yet, which
 * parser/ftrace/owners.h puts right. */
tc_status ftrace_own_thread(ftrace_builder *b, const ftrace_stamp *stamp, tc_thread *thread);

/* The thread for an event of the process `pid`, which is 0 for the kernel. Drivers give unrelated
 * pids, so the thread that logged it may be in another process. */
tc_status ftrace_thread_in(ftrace_builder *b, const ftrace_stamp *stamp, uint64_t pid,
                           tc_thread *thread);

/* Adds an instant of the category "ftrace", with the arguments so far. */
tc_status ftrace_add_instant(ftrace_builder *b, const ftrace_stamp *stamp, tc_thread thread,
                             tc_bytes name);

tc_status ftrace_add_cpu_counter(ftrace_builder *b, int64_t time, ftrace_cpu_measure measure,
                                 uint64_t cpu, uint64_t value);

#endif
