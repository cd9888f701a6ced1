/* The slices and async spans that have started, and the rule that pairs an end with its begin: an
 * end with a name closes the innermost of that name, and one without closes the innermost.  */
#ifndef TC_PASSES_TIMELINE_OPEN_H
#define TC_PASSES_TIMELINE_OPEN_H

#include "core/context.h"
#include "core/held.h"
#include "core/slots.h"
#include "core/table.h"

typedef struct tc_arrow {
    uint64_t number;
    int64_t source_start; /* of the slice that it comes from, unless it `leaves` */
    bool leaves;
    uint32_t rival; /* the slot of a begin that takes it over if that ends first, or 0 */
} tc_arrow;

/* The links are slots, or 0. */
typedef struct tc_open_slice {
    uint32_t outer; /* the begins of one stack, in their order */
    uint32_t inner;

    uint32_t namesake; /* the next outer one of its name, once it is indexed */
    bool is_indexed;
    /* These two are the caller's. */
    bool has_twin;       /* another slice of its thread has the same start */
    int64_t latest_flow; /* the time of the latest flow event in it, if it has any */

    tc_held held;     /* its first event */
    tc_buffer arrows; /* of tc_arrow */
} tc_open_slice;

/* The begins of one thread, or of one id of async spans. */
typedef struct tc_open_stack {
    tc_key key;
    uint32_t innermost;

} tc_open_stack;

typedef struct tc_open_slices {
    tc_context *context;
    tc_slots slots;
    tc_table by_name;
    size_t slice_count;
    size_t span_count;
    size_t held_size;
} tc_open_slices;

tc_open_slices tc_open_slices_new(tc_context *context);
void tc_open_slices_free(tc_open_slices *open);

TC_INLINE tc_open_slice *tc_open_slice_at(const tc_open_slices *open, uint32_t slot)
{
    return TC_SLOT(tc_open_slice, &open->slots, slot);
}

/* Holds an event, which is in no stack. */
tc_status tc_hold_slice(tc_open_slices *open, const tc_record *event, uint32_t *slot);

/* Holds a begin, as the innermost of `stack`. */
tc_status tc_open_slice_in(tc_open_slices *open, tc_open_stack *stack, const tc_record *begin);

/* Takes out of `stack` the begin that `end` closes, or sets *slot to 0.  */
tc_status tc_close_slice_in(tc_open_slices *open, tc_open_stack *stack, const tc_record *end,
                            uint32_t *slot);

tc_status tc_add_arrow(tc_open_slices *open, uint32_t slot, tc_arrow arrow);

/* Gives up a slot that is in no stack. *event then lives in `batch`, with its arrows, for which it
 * must have its end. */
tc_status tc_release_slice(tc_open_slices *open, uint32_t slot, tc_batch *batch, tc_record *event);

#endif
