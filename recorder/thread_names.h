/* Giving threads their pthread names, unless the program has named them in the trace.
 *
 * Readers keep a thread's last name, and buffers arrive in any order. So a pthread name is in no
 * buffer: it goes straight to the destination, and never after another was given. The recording's
 * lock is held for all of these. */
#ifndef TC_RECORDER_THREAD_NAMES_H
#define TC_RECORDER_THREAD_NAMES_H

#include "recorder/recording.h"
#include "recorder/thread_id.h"

/* The thread that opened a recorder. Zeroed, it is never named. */
typedef struct tc_opener {
    uint64_t tid;
    tc_thread_name name;
    bool has_unsent_name;
} tc_opener;

/* This one needs no lock. */
tc_opener tc_calling_opener(void);

/* Looks for a new name. The first is quick, but sees none unless the opener itself calls it. */
void tc_opener_glance(tc_opener *opener);
void tc_opener_look_up(tc_opener *opener);

/* The trace must have started. What the destination refuses is sent the next time. */
void tc_opener_send_name(tc_opener *opener, traceconv_recording *recording);

/* Fails for lack of memory. */
bool tc_note_given_name(traceconv_recording *recording, uint64_t tid);
/* For a thread that has ended, whose number another may get. */
void tc_forget_given_name(traceconv_recording *recording, uint64_t tid);

#endif
