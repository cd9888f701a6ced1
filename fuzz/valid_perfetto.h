#ifndef TC_FUZZ_VALID_PERFETTO_H
#define TC_FUZZ_VALID_PERFETTO_H

#include "core/buffer.h"
#include "fuzz/event_counts.h"

#include <stdbool.h>

/* Requires packets that follow the schema, define iids and tracks before using them, and keep each
 * track's slices balanced and in time order.
 *
 * Packets copied from the input's blobs may hold anything. If there can be any, those outside the
 * writer's sequence need only be whole, and their scheduling is counted too. */
event_counts require_valid_perfetto(tc_bytes trace, bool has_copied_packets);

#endif
