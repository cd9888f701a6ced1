/* Timestamps on any clock as nanoseconds on the trace's own, by the snapshots so far. */
#ifndef TC_PARSER_PERFETTO_CLOCKS_H
#define TC_PARSER_PERFETTO_CLOCKS_H

#include "parser/perfetto/sequences.h"

/* Times stay within this either way, so that any two can be subtracted. */
#define PFTRACE_MAX_TIME ((INT64_C(3) << 61) - 1)

__extension__ typedef __int128 pftrace_wide_time;

typedef struct pftrace_clocks {
    pftrace_sink *sink;
    uint32_t trace_clock;
    bool is_settled; /* the trace clock can no longer change */
    bool has_anchor;
    tc_table shared;     /* the clocks that belong to no sequence */
    tc_buffer readings;  /* of the snapshot at hand */
    tc_buffer unrelated; /* those of the last snapshot that had no known clock */
} pftrace_clocks;

pftrace_clocks pftrace_clocks_new(pftrace_sink *sink);
void pftrace_clocks_free(pftrace_clocks *clocks);

/* The first snapshot with the real time adds a TC_CLOCK record. `sequence` may be NULL. */
tc_status pftrace_read_snapshot(pftrace_clocks *clocks, pftrace_sequence *sequence,
                                tc_bytes message);

/* Whether times on a clock that belongs to no sequence can be converted yet. */
bool pftrace_is_related(pftrace_clocks *clocks, uint32_t id);

/* A moment on a clock that belongs to no sequence; clock 0 is the trace's, whichever that is. */
typedef struct pftrace_moment {
    pftrace_wide_time time;
    uint32_t clock_id;
    bool is_known;
} pftrace_moment;

/* Call it once for each packet with a timestamp, since that moves an incremental clock. */
void pftrace_packet_moment(pftrace_clocks *clocks, pftrace_sequence *sequence,
                           const pftrace_packet *packet, pftrace_moment *moment);

/* Whether a snapshot has had this clock. */
bool pftrace_has_clock(pftrace_clocks *clocks, uint32_t id);

/* A moment that the producer put on a clock by convention; without a snapshot of that clock, it is
 * taken to be the trace's. */
TC_INLINE pftrace_moment pftrace_implied_moment(pftrace_clocks *clocks, uint32_t clock_id,
                                                pftrace_wide_time time)
{
    const bool is_related = clock_id != clocks->trace_clock && pftrace_has_clock(clocks, clock_id);
    return (pftrace_moment){time, is_related ? clock_id : 0, true};
}

TC_INLINE bool pftrace_is_trace_time(const pftrace_clocks *clocks, const pftrace_moment *moment)
{
    return moment->time >= 0 && moment->time <= PFTRACE_MAX_TIME &&
           (!moment->clock_id || moment->clock_id == clocks->trace_clock);
}

int64_t pftrace_clamp_time(const pftrace_sink *sink, pftrace_wide_time time);

bool pftrace_peek_converted(pftrace_clocks *clocks, pftrace_wide_time given, uint32_t clock_id,
                            int64_t *time);

/* Converts as pftrace_trace_time() would, but settles and reports nothing. False if it cannot. */
TC_INLINE bool pftrace_peek_time(pftrace_clocks *clocks, pftrace_moment moment, int64_t *time)
{
    if (TC_UNLIKELY(!moment.is_known || !pftrace_is_trace_time(clocks, &moment)))
        return moment.is_known &&
               pftrace_peek_converted(clocks, moment.time, moment.clock_id, time);
    *time = (int64_t)moment.time;
    return true;
}

tc_status pftrace_convert_time(pftrace_clocks *clocks, pftrace_moment *moment, int64_t *time);

/* Sets *time, or else reports that and clears moment->is_known. */
TC_INLINE tc_status pftrace_trace_time(pftrace_clocks *clocks, pftrace_moment *moment,
                                       int64_t *time)
{
    if (TC_UNLIKELY(!moment->is_known || !clocks->is_settled ||
                    !pftrace_is_trace_time(clocks, moment)))
        return pftrace_convert_time(clocks, moment, time);
    *time = (int64_t)moment->time;
    return TC_OK;
}

#endif
