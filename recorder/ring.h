/* The flight recorder: a ring of the latest records, and the definitions among those it forgot. */
#ifndef TC_RECORDER_RING_H
#define TC_RECORDER_RING_H

#include "recorder/destination.h"

/* Appends a whole trace to `output`. TRACECONV_ERR_USAGE if the destination is no ring. */
traceconv_status tc_ring_snapshot(const traceconv_destination *destination, tc_buffer *output);

#endif
