/* Leaves out, as a trace is read, most of what lies before a cut, so that it need not be sorted.
 *
 * It keeps each counter's last value, the slices that are open, and the trace's schedule. The cut
 * is the same as one of the whole, on two guesses: that no earlier event is still to come, which
 * would move the window, and that the events of a track or a CPU come in order. If one fails, the
 * trace must be read again; the thinner then knows better. */
#ifndef TC_CONVERT_PACKETS_THINNING_H
#define TC_CONVERT_PACKETS_THINNING_H

#include "convert/packets/trace.h"

typedef struct pcut_thinner {
    int64_t before; /* it has taken all the parts before this, which can only go back */
    int64_t latest; /* of those */
    bool is_misled;
    bool leaves_scheduling; /* to the sort */
    tc_table stacks;
    tc_table values;
    size_t held_size; /* the capacity of all their buffers */
} pcut_thinner;

pcut_thinner pcut_thinner_new(void);
void pcut_thinner_free(pcut_thinner *thinner);

/* Says where the window begins, as far as is known. Returns the time before which it takes parts.
 */
int64_t pcut_aim_thinner(pcut_thinner *thinner, int64_t begin);

/* Takes a part from before that. */
tc_status pcut_thin(pcut_trace *trace, const pcut_part *part);

/* The same for a compact row without its bytes, unless it leaves scheduling. */
tc_status pcut_thin_compact(pcut_trace *trace, const pcut_part *row, const pcut_mention *seen,
                            uint64_t detail);

/* Hands what it holds to the sort. Gives TC_PAUSED instead if a guess has failed. */
tc_status pcut_finish_thinning(pcut_trace *trace);

#endif
