/* For how long each thread is in any slice, and the longest gaps between its slices. A track of
 * spans that its input describes, such as a GPU's queue, counts as a thread. */
#ifndef TC_PASSES_ANALYSIS_ACTIVITY_H
#define TC_PASSES_ANALYSIS_ACTIVITY_H

#include "passes/analysis/names.h"
#include "passes/analysis/walk.h"

enum {
    TC_KEPT_GAPS = 3
};

typedef struct tc_gap {
    int64_t start;
    uint64_t duration; /* 0 if there is no gap */
    uint32_t next;     /* the name of the slice that ends it */
} tc_gap;

typedef struct tc_thread_activity {
    tc_key key;
    tc_thread thread; /* of a track's first span */
    uint32_t track;   /* 0 for a thread */
    uint32_t open_roots;
    int64_t since; /* when it last became busy or idle */
    uint64_t busy;
    tc_gap gaps[TC_KEPT_GAPS]; /* longest first, and then earliest */
} tc_thread_activity;

typedef struct tc_activity {
    const tc_timeline *whole;
    tc_names names;
    tc_table threads; /* of tc_thread_activity */
} tc_activity;

/* Takes what passes/analysis/walk.h does. The pipeline owns *activity. */
tc_status tc_add_activity(tc_pipeline *pipeline, tc_subject subject, const tc_activity **activity);

#endif
