/* A long trace with every kind of record and argument. */
#ifndef TC_TESTS_SUPPORT_MIXED_TRACE_H
#define TC_TESTS_SUPPORT_MIXED_TRACE_H

#include "core/buffer.h"

/* Replaces `trace` with about `count` records that are out of order, often share a time, overlap
 * and redefine their slots. Slices, spans and flows need not balance, but there is no damage. */
void tc_make_mixed_trace(tc_buffer *trace, uint64_t seed, size_t count);

#endif
