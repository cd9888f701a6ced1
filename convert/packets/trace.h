/* A trace as parts: what reading leaves for cutting and writing. */
#ifndef TC_CONVERT_PACKETS_TRACE_H
#define TC_CONVERT_PACKETS_TRACE_H

#include "convert/packets/part.h"
#include "convert/packets/schedule.h"
#include "convert/packets/shelf.h"
#include "parser/perfetto/clocks.h"
#include "passes/select/select.h"
#include "passes/sort/spool.h"

/* A set of track uuids in fixed memory. It may seem to have more than were added. */
typedef struct pcut_track_set {
    tc_buffer bits; /* empty until the first is added */
    size_t size;    /* in bytes */
} pcut_track_set;

tc_status pcut_add_track(pcut_track_set *set, uint64_t uuid);
bool pcut_may_have_track(const pcut_track_set *set, uint64_t uuid);

/* A sequence's state is a chain of links on the shelf, back to where it was last cleared. A link is
 * this, and then a packet with only that state. */
typedef struct pcut_link {
    uint64_t previous; /* or 0 */
    uint64_t setup;    /* the latest link that did more than to intern */
} pcut_link;

/* Parts on their way to a pipeline or a spool. */
typedef struct pcut_queue {
    tc_job job;
    size_t size;
} pcut_queue;

TC_INLINE bool pcut_is_full(const pcut_queue *queue)
{
    return !tc_batch_has_room(&queue->job.batch, queue->size);
}

TC_INLINE void pcut_empty_queue(pcut_queue *queue)
{
    tc_job_reset(&queue->job);
    queue->size = 0;
}

/* Empties the queue into the spool. */
tc_status pcut_spool_queue(pcut_queue *queue, tc_spool *spool);

typedef struct pcut_trace {
    tc_context *context;
    const tc_selection *selection;
    pftrace_clocks *clocks; /* the reader's; NULL if there was no packet */
    tc_table sequences;     /* of pcut_sequence */
    pcut_shelf shelf;

    struct pcut_thinner *thinner; /* or NULL */
    int64_t thinned_before;
    pcut_schedule schedule; /* up to then */
    int64_t sorted_until;   /* later parts lie past the end */
    tc_pipeline sorting;
    pcut_queue timed;
    tc_spool standing; /* the parts that every piece gets, whatever their times */
    pcut_queue untimed;
    uint64_t next_position;

    uint64_t first_bundle;        /* a position before all ftrace events, or 0 */
    pcut_track_set needed_tracks; /* by every piece: parents, and those of standing events */
    uint64_t plain_track_count;
    int64_t earliest_record; /* which times count from, as in the timeline */
    int64_t earliest_part;
    int64_t latest_part;
} pcut_trace;

/* Sets `thinned_before` and `sorted_until` by the earliest record so far. */
void pcut_guess_window(pcut_trace *trace);

/* Gives a timed part the next position, and counts its time. */
TC_INLINE void pcut_place_part(pcut_trace *trace, pcut_part *part)
{
    part->position = trace->next_position++;
    if (trace->earliest_part > part->time)
        trace->earliest_part = part->time;
    if (trace->latest_part < part->time)
        trace->latest_part = part->time;
}

/* For a part that has been placed. */
tc_status pcut_sort_part(pcut_trace *trace, const pcut_part *part);

/* These give the part the next position. */
tc_status pcut_add_timed(pcut_trace *trace, pcut_part *part);
tc_status pcut_add_standing(pcut_trace *trace, pcut_part *part);

/* When the trace starts, which --begin, --end and --every count from, and when it ends. Call it
 * once all has been read. */
tc_trace_facts pcut_facts(const pcut_trace *trace);

/* The stretch that is kept, once all has been read. An open side is -TC_NEVER or TC_NEVER. */
void pcut_range(const pcut_trace *trace, int64_t *begin, int64_t *end);

#endif
