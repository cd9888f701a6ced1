/* The calls of one name: how their durations are spread, and what runs inside the slow ones and
 * inside the typical ones.
 *
 * Which calls are slow is known only at the end. So each slice in a call is spilled as it ends, and
 * the spill is read backwards, which gives a call before all that is inside it. */
#ifndef TC_PASSES_ANALYSIS_CALLS_H
#define TC_PASSES_ANALYSIS_CALLS_H

#include "passes/analysis/names.h"
#include "passes/analysis/percentiles.h"
#include "passes/analysis/sums.h"

enum {
    TC_MAX_BARS = 12
};

typedef struct tc_call_log {
    tc_names names;
    tc_durations durations;
    tc_spill entries;
    tc_buffer block;
    uint64_t count;
    uint64_t min;
    uint64_t max;
} tc_call_log;

typedef enum tc_call_class {
    TC_TYPICAL, /* from the first quartile to the third, but far nearer the median than the slow
                   ones */
    TC_SLOW,    /* the slowest hundredth; if any takes twice the median, only those that do */
    TC_CALL_CLASSES
} tc_call_class;

typedef struct tc_call_group {
    uint64_t shortest; /* the bounds of the class */
    uint64_t longest;
    uint64_t count;
    tc_sum time;
} tc_call_group;

/* The self time of a name inside the calls. The causes of a class add up to its time. */
typedef struct tc_cause {
    const tc_string *name; /* NULL for the calls' own self time */
    tc_sum self[TC_CALL_CLASSES];
    uint64_t count[TC_CALL_CLASSES];
    tc_int128 excess; /* of the mean slow call over the mean typical one */
} tc_cause;

typedef struct tc_bar {
    uint64_t from; /* up to that of the next */
    uint64_t count;
} tc_bar;

typedef struct tc_explanation {
    tc_percentiles percentiles;
    size_t bar_count;
    tc_bar bars[TC_MAX_BARS];
    tc_call_group groups[TC_CALL_CLASSES];
    tc_buffer causes; /* of tc_cause, greatest excess first; none unless both groups have calls */
} tc_explanation;

tc_call_log tc_call_log_new(tc_context *context);
void tc_call_log_free(tc_call_log *log);

/* `call` is a small number that no other open call has. A call comes after the slices in it. */
tc_status tc_log_inner_slice(tc_call_log *log, uint32_t call, const tc_record *begin,
                             uint64_t self);
tc_status tc_log_call(tc_call_log *log, uint32_t call, uint64_t self, uint64_t duration);

/* The log has a call. Whatever this returns, the caller frees explanation->causes, which point into
 * the log. */
tc_status tc_explain_calls(tc_call_log *log, tc_explanation *explanation);

#endif
