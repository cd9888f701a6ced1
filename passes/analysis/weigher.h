/* Weights of different types do not add up. A summary counts the default weight of its first
 * sample, in all the samples that have one of that type. */
#ifndef TC_PASSES_ANALYSIS_WEIGHER_H
#define TC_PASSES_ANALYSIS_WEIGHER_H

#include "core/context.h"
#include "core/hash.h"
#include "core/sample.h"
#include "passes/analysis/sums.h"

typedef enum tc_value_unit {
    TC_IN_NANOSECONDS,
    TC_IN_CALLS,
    TC_IN_BYTES,
    TC_IN_COUNTS,
} tc_value_unit;

enum {
    TC_DIMENSION_NAME_ROOM = 40,
    TC_MEASURED_ROOM = TC_SUM_ROOM + TC_DIMENSION_NAME_ROOM,
};

/* What a summary adds up. Zeroed, it is the time of slices. */
typedef struct tc_dimension {
    tc_value_unit unit;
    char name[TC_DIMENSION_NAME_ROOM]; /* of a weight, respelled to need no escaping anywhere */
} tc_dimension;

/* Zeroed but for its context, a weigher is ready. */
typedef struct tc_weigher {
    tc_context *context;
    tc_dimension dimension; /* once it has seen a sample */
    uint64_t type;          /* a hash */
    uint64_t scale;         /* 0 until then */
    bool counts_samples;
    bool lacks_times; /* that sample did */
    bool is_quiet;    /* another reports the same samples */
} tc_weigher;

TC_INLINE uint64_t tc_weight_type_key(const tc_arg *weight)
{
    return tc_hash_bytes((const uint8_t *)weight->name->bytes, weight->name->size);
}

/* False, with a finding, if the sample is left out. Any time comes in nanoseconds. */
bool tc_weigh(tc_weigher *weigher, const tc_record *sample, uint64_t *weight);

/* For people, as in "1.25 ms", "3.50 MiB" and "12". `to` has TC_SUM_ROOM. */
uint8_t *tc_put_value(uint8_t *to, tc_sum value, tc_value_unit unit);

/* The same, but a count says of what, as in "12 samples". `to` has TC_MEASURED_ROOM. */
uint8_t *tc_put_measured(uint8_t *to, tc_sum value, const tc_dimension *dimension);

/* As reports for scripts give it. */
const char *tc_unit_name(tc_value_unit unit);

#endif
