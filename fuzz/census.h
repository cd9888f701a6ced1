/* What the reader finds in a trace, for outputs to be held against. */
#ifndef TC_FUZZ_CENSUS_H
#define TC_FUZZ_CENSUS_H

#include "parser/format.h"

typedef struct census {
    uint64_t counts[TC_REMOVED];
    uint64_t digests[TC_REMOVED]; /* of times, names and arguments, in any order */
    uint64_t flow_time_sum; /* apart from the digests, since sorting may move a flow by 1 ns */
    int64_t last_time;
    bool is_unsorted;
    bool has_perfetto_blob;
} census;

/* `reading` names the format. */
census take_census(tc_bytes input, const tc_read_options *reading);

static inline uint64_t slice_starts(const census *of)
{
    return of->counts[TC_BEGIN] + of->counts[TC_COMPLETE];
}

static inline uint64_t slice_ends(const census *of)
{
    return of->counts[TC_END_SLICE] + of->counts[TC_COMPLETE];
}

/* Adds `bytes` to a digest in which order matters. */
uint64_t digest_bytes(uint64_t digest, tc_bytes bytes);

#endif
