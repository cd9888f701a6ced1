/* The states in which Linux leaves a thread, which are finer than tc_thread_state. A switch whose
 * own state says too little has the argument "linux_state", spelled as ftrace does: "R+", "D|K". */
#ifndef TC_CORE_LINUX_STATE_H
#define TC_CORE_LINUX_STATE_H

#include "core/record.h"

/* The bits of Linux 4.4, which Perfetto assumes of a trace that names no kernel. None is runnable.
 */
enum {
    TC_LINUX_SLEEPING = 1,
    TC_LINUX_UNINTERRUPTIBLE = 2,
    TC_LINUX_STOPPED = 4,
    TC_LINUX_TRACED = 8,
    TC_LINUX_DEAD = 16,
    TC_LINUX_ZOMBIE = 32,
    TC_LINUX_EXITING = 64,
    TC_LINUX_PARKED = 512,
    TC_LINUX_IDLE = TC_LINUX_UNINTERRUPTIBLE | 1024,
    TC_LINUX_PREEMPTED = 2048,
};

enum {
    TC_LINUX_STATE_ROOM = 24
};

/* False if the text has an unknown letter; it then reads as a sleep. */
bool tc_parse_linux_state(tc_bytes text, unsigned *state);
uint8_t *tc_put_linux_state(uint8_t *to, unsigned state);

/* Sets a switch's own state, and returns whether it needs the argument too. */
bool tc_set_linux_state(tc_sched *sched, unsigned state);

unsigned tc_linux_state_of(const tc_record *context_switch);

#endif
