/* Runs a decompressor on a thread of its own, up to a megabyte ahead of its reader.
 *
 * The source is still read by the caller. The thread only computes, so stopping it never waits
 * for a pipe that has gone quiet. */
#ifndef TC_CORE_COMPRESSION_READ_AHEAD_H
#define TC_CORE_COMPRESSION_READ_AHEAD_H

#include "core/compression/decompressor.h"

typedef struct tc_read_ahead tc_read_ahead;

/* Borrows the decompressor until it is stopped. Where no thread can be had, this succeeds with
 * *ahead NULL. */
tc_status tc_read_ahead_start(tc_decompressor *decompressor, tc_read_ahead **ahead);

/* Gives the same as tc_decompress() would. */
tc_decoding tc_read_ahead_take(tc_read_ahead *ahead, tc_byte_source source, tc_room *room);

/* Accepts NULL. */
void tc_read_ahead_stop(tc_read_ahead *ahead);

#endif
