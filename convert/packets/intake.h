/* Turns the packets that the reader hears into parts. */
#ifndef TC_CONVERT_PACKETS_INTAKE_H
#define TC_CONVERT_PACKETS_INTAKE_H

#include "convert/packets/fields.h"
#include "convert/packets/trace.h"
#include "parser/perfetto/listener.h"

typedef struct pcut_sequence {
    tc_key id_and_machine;
    uint64_t context; /* its last link, or 0 */
    uint64_t setup;
    uint64_t clearings;
    uint64_t thread_descriptors; /* each restarts the deltas of old producers */
    uint64_t reference_us;       /* what their times add to */
    bool has_had_default_clock;
    uint32_t last_clock;   /* the last of its own that a packet was on, or 0 */
    size_t last_clock_sum; /* as an index */
} pcut_sequence;

typedef struct pcut_intake {
    pcut_trace *trace;
    int64_t known_earliest; /* when the window was last guessed */
    tc_table sums;
    tc_table incremental_counters; /* of tc_key: uuid and machine */
    tc_buffer recent_descriptors;  /* of uint64_t: a hash of each, in a slot by its uuid */

    /* Of the packet at hand. */
    pftrace_heard *heard;
    pcut_sequence *sequence;
    pcut_part packet;
    bool has_time;
    tc_buffer deltas;
    tc_buffer closing;
    tc_buffer stripped; /* its bytes, where some are left out */
    tc_buffer built;    /* a message that is made from it */
    tc_buffer encoded;
    tc_buffer names; /* of tc_bytes: those of its compact events */
} pcut_intake;

/* intake.c */

/* Follows the Perfetto reader. Gives the parts that have a time, in order, up to the end of
 * `selection`. The pipeline owns *trace. With a `thinner`, it may end in TC_PAUSED. */
tc_status pcut_add_intake(tc_pipeline *pipeline, const tc_selection *selection,
                          struct pcut_thinner *thinner, pcut_trace **trace);

/* Adds the packet at hand: by its time if it has one, and else for every piece. */
tc_status pcut_take_packet(pcut_intake *in);

/* Sets *time, unless the moment is on no known clock. */
TC_INLINE bool pcut_time_of(const pcut_intake *in, pftrace_moment moment, int64_t *time)
{
    return pftrace_peek_time(in->heard->clocks, moment, time);
}

/* Whether the reader has no use for an event of this time: it neither starts the trace nor
 * overflows. */
TC_INLINE bool pcut_may_vouch(const pcut_intake *in, int64_t time)
{
    return time >= in->trace->earliest_record && time < PFTRACE_MAX_TIME;
}

/* The start of a key for things of this kind on the packet's machine. */
TC_INLINE uint64_t pcut_key(const pcut_intake *in, uint64_t kind)
{
    return pcut_hash_number(kind, in->packet.machine);
}

/* sequences.c */

typedef enum pcut_sum_kind {
    PCUT_CLOCK_SUM,
    PCUT_COUNTER_SUM,
    PCUT_DOUBLE_COUNTER_SUM,
    PCUT_OLD_SUM, /* its id is the number of the event's field */
} pcut_sum_kind;

typedef struct pcut_sum {
    tc_key key;
    uint64_t epoch;
    uint64_t total;
    /* Of a clock. */
    bool is_incremental;
    bool is_set_for_all; /* by a snapshot that every piece gets */
    uint64_t clearings;  /* of its sequence, at that snapshot */
} pcut_sum;

/* Sets in->sequence and starts in->packet. Puts the packet's state on the shelf. */
tc_status pcut_follow_sequence(pcut_intake *in);

/* Whether a snapshot only sets clocks of its sequence, and so is part of that one's state. */
bool pcut_is_local_snapshot(tc_bytes snapshot);

/* Adds `value` to a sum of the sequence that is no clock's, and describes that in *delta but for
 * its place. */
tc_status pcut_add_up(pcut_intake *in, pcut_sum_kind kind, uint64_t id, uint64_t value,
                      pcut_delta *delta);

/* descriptors.c */

tc_status pcut_take_descriptor(pcut_intake *in, pb_field payload);

/* track_events.c */

tc_status pcut_take_track_event(pcut_intake *in);
tc_status pcut_take_streaming_profile(pcut_intake *in, tc_bytes profile);

/* lists.c */

/* Shelves the packet at hand with `content` as its payload. Sets *row to one without bytes. */
tc_status pcut_start_rows(pcut_intake *in, unsigned payload, tc_bytes content, pcut_part *row);

/* Gives every piece the packet at hand with only these fields of its payload. */
tc_status pcut_keep_definitions(pcut_intake *in, pb_field payload, const unsigned *numbers);

/* Sets *is_taken if the payload is a list that is cut row by row. */
tc_status pcut_take_list(pcut_intake *in, pb_field payload, bool *is_taken);

/* bundles.c */

typedef struct pcut_bundle {
    pcut_intake *in;
    pcut_part row; /* what all of them share */
    uint32_t clock_id;
    uint64_t clock_offset;
} pcut_bundle;

TC_INLINE bool pcut_bundle_time(const pcut_bundle *bundle, uint64_t timestamp, int64_t *time)
{
    const pftrace_moment moment = pftrace_implied_moment(
        bundle->in->heard->clocks, bundle->clock_id, (int64_t)(timestamp + bundle->clock_offset));
    return pcut_time_of(bundle->in, moment, time);
}

tc_status pcut_take_bundle(pcut_intake *in, pb_field payload);

/* compact.c */

tc_status pcut_take_compact(const pcut_bundle *bundle, tc_bytes message);

#endif
