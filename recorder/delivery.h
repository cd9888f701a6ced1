/* Passing a recorder's buffers to the destination, and making up for those that it does not take.
 * The recording's lock is held for all of these. */
#ifndef TC_RECORDER_DELIVERY_H
#define TC_RECORDER_DELIVERY_H

#include "recorder/recorder.h"

/* Gives the recorder, which has no buffer, one with room for `words`. It cannot fail. */
void tc_take_buffer(traceconv_recorder *recorder, size_t words);

/* Sends or drops the buffer's records, and leaves the recorder without a buffer. */
traceconv_status tc_deliver_buffer(traceconv_recorder *recorder);

#endif
