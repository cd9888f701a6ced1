/* Keeps flows apart when an id is used again while its last end still waits for a slice.
 *
 * That end takes effect later than it was written, and would close the newer flow. So the newer
 * flow goes under another id. */
#ifndef TC_PASSES_TIMELINE_FLOW_ALIASES_H
#define TC_PASSES_TIMELINE_FLOW_ALIASES_H

#include "core/context.h"
#include "core/table.h"

typedef struct tc_flow_aliases {
    tc_table ids;
    uint64_t alias_count;
} tc_flow_aliases;

tc_flow_aliases tc_flow_aliases_new(void);
void tc_flow_aliases_free(tc_flow_aliases *aliases);

/* Takes each flow event in time order, and changes its id if need be. `waits` is for an end that
 * binds to the next slice. */
tc_status tc_alias_flow(tc_flow_aliases *aliases, tc_context *context, tc_record *event,
                        bool waits);

/* A waiting end, with the id that tc_alias_flow() left it, has found its slice. */
void tc_end_flow_wait(tc_flow_aliases *aliases, uint64_t id);

#endif
