/* Passing a recorder's buffers to the destination, and making up for those that it does not take.
 * The recording's lock is held for all of these. */
#ifndef TC_RECORDER_DELIVERY_H
#define TC_RECORDER_DELIVERY_H

#include "recorder/recorder.h"

/* Gives the recorder, which has no buffer, one with room for `words`. It cannot fail. */
void tc_take_buffer(traceconv_recorder *recorder, size_t words);

/* Sends or drops the buffer's records, and leaves the recorder without a buffer. */
traceconv_status tc_deliver_buffer(traceconv_recorder *recorder);

/* Both of those, with the destination notified in between if asked. A chunk of a mapped file is
 * kept while it has room, since its records are in the file already. */
traceconv_status tc_switch_buffer(traceconv_recorder *recorder, size_t words, bool notify);

/* For a process that is exiting: sends the records that are whole, while the recorder's thread may
 * be adding more. The destination must take nothing of this recorder's afterwards. */
void tc_deliver_finished(traceconv_recorder *recorder);

/* After that, for the thread that called exit(): takes back an event that it was in the middle of.
 */
void tc_abandon_unfinished(traceconv_recorder *recorder);

#endif
