/* Counts the records of an input, and the bytes that they take, by kind, thread, name and category.
 *
 * A record takes the bytes from its offset to the next one's. The records of one packet or event
 * have equal or successive offsets, and share its bytes. An end counts with the name and category
 * of the begin before it in the input. */
#ifndef TC_PASSES_ANALYSIS_CENSUS_H
#define TC_PASSES_ANALYSIS_CENSUS_H

#include "core/input.h"
#include "core/pipeline.h"
#include "passes/analysis/names.h"
#include "passes/analysis/ranking.h"

typedef struct tc_usage {
    uint64_t count;
    uint64_t bytes;
} tc_usage;

/* Most bytes first. */
TC_INLINE int tc_compare_usage(tc_usage a, tc_usage b)
{
    return a.bytes != b.bytes ? TC_LARGER_FIRST(a.bytes, b.bytes)
                              : TC_LARGER_FIRST(a.count, b.count);
}

typedef struct tc_thread_usage {
    tc_key thread;
    tc_usage usage;
    tc_buffer open; /* the labels of its begins that have had no end */
} tc_thread_usage;

/* The usages of a name, as that of events and as their category. */
typedef struct tc_name_usage {
    tc_usage as_name;
    tc_usage as_category;
} tc_name_usage;

typedef struct tc_census {
    const tc_input *input;
    tc_names names;
    tc_usage kinds[TC_REMOVED];
    tc_table threads; /* of tc_thread_usage */
    tc_buffer by_name;
    tc_buffer sharers;      /* the records of the latest packet, whose size is not known yet */
    uint64_t last_shared;   /* the highest offset that would join them */
    uint64_t counted_bytes; /* of the records before them */
    uint64_t size;          /* of the input, once that has ended */
    size_t open_count;
    tc_pipeline sorting; /* by offset; empty if there is no need */
    tc_job copies;       /* on their way into it */
} tc_census;

tc_census tc_census_new(tc_context *context);

/* Follows the reader of `input`, which `is_in_order` if it yields records by offset. Pipelines of
 * one context may add to `census` in turn; its threads and size are those of the last. */
tc_status tc_add_census(tc_pipeline *pipeline, const tc_input *input, bool is_in_order,
                        tc_census *census);

/* Accepts a zeroed census. */
void tc_census_free(tc_census *census);

#endif
