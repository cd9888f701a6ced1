/* Where to cut a trace so that its pieces have a given size.
 *
 * What a stretch of time comes to in the output is known only once it is written. So the plan
 * starts from a guess, and is corrected by the sizes of the pieces that it led to. */
#ifndef TC_CONVERT_SPLIT_PLAN_H
#define TC_CONVERT_SPLIT_PLAN_H

#include "core/batch.h"

/* Zeroed, a plan is empty and ready. */
typedef struct tc_split_plan {
    tc_buffer stretches;
    double grain;      /* the guessed size at which a stretch ends */
    int64_t last_time; /* of the records so far */
    size_t corrected;  /* how many stretches the pieces so far have covered */
    tc_buffer cuts;    /* of int64_t */
} tc_split_plan;

/* Takes the trace's records, in time order, or else the parts of convert/packets/. */
tc_status tc_plan_weigh(tc_split_plan *plan, const tc_batch *batch, bool has_parts);

double tc_plan_total(const tc_split_plan *plan);

/* Sets plan->cuts for pieces of about `size` at most. */
tc_status tc_plan_cut(tc_split_plan *plan, double size);

/* Takes each piece in turn. Returns whether it could be cut further. */
bool tc_plan_correct(tc_split_plan *plan, int64_t begin, int64_t end, uint64_t size);

void tc_plan_free(tc_split_plan *plan);

#endif
