/* The process's open recordings and their recorders, which exit() and fork() must find. This is the
 * library's only global state. Its lock is taken before that of any recording. */
#ifndef TC_RECORDER_PROCESS_H
#define TC_RECORDER_PROCESS_H

#include "recorder/recorder.h"

/* Both that add fail only for lack of memory. */
bool tc_process_add_recording(traceconv_recording *recording);
/* Accepts one that was never added. */
void tc_process_remove_recording(traceconv_recording *recording);

/* Gives the recorder its provider id. */
bool tc_process_add_recorder(traceconv_recorder *recorder);
void tc_process_remove_recorder(traceconv_recorder *recorder);

bool tc_process_has_recorder_of(traceconv_recording *recording, uint64_t tid);

#endif
