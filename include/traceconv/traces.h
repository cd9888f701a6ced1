/* Works on whole traces, as the program does: cuts and merges them, and gives their finished slices
 * and the statistics of their names. Memory does not grow with the number of events.
 *
 * Damage is no
 * failure: ask the report, which holds the findings of all inputs together. Unless `report` is
 * NULL, *report is set whatever the result, and the caller frees it. */
#ifndef TRACECONV_TRACES_H
#define TRACECONV_TRACES_H

#include "writer.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each is as the option of its name. */
typedef enum traceconv_filter_kind {
    TRACECONV_FILTER_PID = 0,
    TRACECONV_FILTER_TID = 1,
    TRACECONV_FILTER_THREAD = 2,
    TRACECONV_FILTER_CATEGORY = 3,
    TRACECONV_FILTER_NAME = 4,
    TRACECONV_FILTER_INSIDE = 5, /* these three cannot exclude */
    TRACECONV_FILTER_SLOWEST = 6,
    TRACECONV_FILTER_NAME_BY = 7,
} traceconv_filter_kind;

typedef struct traceconv_filter {
    traceconv_filter_kind kind;
    bool excludes;
    const char *glob;
} traceconv_filter;

enum {
    TRACECONV_SELECT_TRACE_CLOCK = 1 << 0, /* `begin` and `end` are as with "@" */
    TRACECONV_SELECT_NO_ARGS = 1 << 1,     /* as `--no-args` */
};

/* Times are in nanoseconds, from the earliest event. */
typedef struct traceconv_selection {
    size_t size;
    int64_t begin; /* 0 for the start of the trace */
    int64_t end;   /* the first time that is left out; 0 for none */
    int64_t min_duration;
    const traceconv_filter *filters;
    size_t filter_count;
    uint32_t max_depth;
    uint32_t flags; /* TRACECONV_SELECT_... */
} traceconv_selection;

/* As `--align`. */
typedef enum traceconv_alignment {
    TRACECONV_ALIGN_WALL_CLOCK = 0,
    TRACECONV_ALIGN_START = 1,
    TRACECONV_ALIGN_NONE = 2,
} traceconv_alignment;

/* What the three functions work on. */
typedef struct traceconv_inputs {
    size_t size;
    const char *const *paths; /* "-" is standard input */
    size_t count;             /* at least 1 */
    const traceconv_read_options *reading;
    const traceconv_selection *selection; /* NULL to keep everything */
} traceconv_inputs;

/* Writes what is selected of one input, or of several merged. On failure a regular file at
 * `output_path` is untouched. Neither TRACECONV_WRITE_EXACT nor TRACECONV_WRITE_STREAM applies. */
TRACECONV_API traceconv_status traceconv_edit(const traceconv_inputs *inputs,
                                              traceconv_alignment alignment,
                                              const char *output_path,
                                              const traceconv_write_options *writing,
                                              traceconv_report **report);

/* Later releases may add fields at the end of these two. */
typedef struct traceconv_slice {
    /* Its begin, with the arguments of its end too: ask it for the name, thread and the like. */
    const traceconv_record *event;
    size_t input;  /* the index of its path */
    int64_t start; /* on the trace's clock */
    uint64_t duration;
    uint64_t self;
    uint32_t depth;
    bool is_async;
    bool is_finished; /* if not, it counts up to the end of the trace */
} traceconv_slice;

/* Times are in nanoseconds, as `traceconv stats` counts them. A sum stops at UINT64_MAX. */
typedef struct traceconv_timing {
    const char *name; /* any bytes, not terminated */
    size_t name_size;
    uint64_t count;
    uint64_t self;
    uint64_t total;
    uint64_t p50;
    uint64_t p99;
    uint64_t max;
    bool is_async;
} traceconv_timing;

/* Both are called on the caller's thread, and what they are given lasts only for the call. To
 * return false ends the work early, with the result TRACECONV_END. */
typedef bool traceconv_slice_function(void *user, const traceconv_slice *slice);
typedef bool traceconv_timing_function(void *user, const traceconv_timing *timing);

/* Gives each slice and async span of each input in turn, in the order in which they end. */
TRACECONV_API traceconv_status traceconv_each_slice(const traceconv_inputs *inputs,
                                                    traceconv_slice_function *take, void *user,
                                                    traceconv_report **report);

/* Gives each name of all inputs together: slices by self time, and then spans by total time. */
TRACECONV_API traceconv_status traceconv_each_timing(const traceconv_inputs *inputs,
                                                     traceconv_timing_function *take, void *user,
                                                     traceconv_report **report);

#ifdef __cplusplus
}
#endif

#endif
