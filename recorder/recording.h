/* What the threads of one trace share. */
#ifndef TC_RECORDER_RECORDING_H
#define TC_RECORDER_RECORDING_H

#include "core/table.h"
#include "recorder/clock.h"
#include "recorder/destination.h"
#include "traceconv/macros.h"

#include <pthread.h>
#include <stdatomic.h>

struct traceconv_category {
    _Atomic bool is_on;
    traceconv_recording *recording;
    traceconv_category *next;
    char name[];
};

struct traceconv_recording {
    /* These never change. */
    tc_clock clock;
    uint64_t pid;
    size_t buffer_words;
    tc_buffer process_name;
    pthread_key_t own_recorder;

    /* It was opened before a fork(), and this is the child. What the lock guards may then be in any
     * state, and is left alone. */
    bool is_inherited;

    _Atomic bool ends_at_exit; /* its destination asks for that */
    _Atomic uint64_t dropped;
    _Atomic uint64_t interval_ids; /* how many were given */

    /* The process's lock guards these. */
    traceconv_recording *next;
    tc_buffer recorders; /* pointers, by provider id; NULL where an id is free */

    /* This lock guards the rest. */
    pthread_mutex_t lock;
    int holders_cancel_state;
    traceconv_destination *destination;
    /* Until there is a real destination, one in memory stands in, and is closed into `held`. */
    bool is_holding;
    void *held;
    size_t held_size;
    bool has_magic;
    uint32_t current_provider; /* whose records the destination got last */
    tc_table named_threads;    /* the tids to which the program has given names */
    traceconv_category *categories;
};

/* The holder cannot be cancelled, which a write would otherwise allow. */
void tc_recording_lock(traceconv_recording *recording);
void tc_recording_unlock(traceconv_recording *recording);
/* Of any recording. A signal handler may ask. */
bool tc_thread_holds_recording_lock(void);

void tc_recording_count_dropped(traceconv_recording *recording, uint64_t events);

/* With the lock held: starts the trace if that is still to do, and returns whether it is started.
 */
bool tc_recording_send_magic(traceconv_recording *recording);

#endif
