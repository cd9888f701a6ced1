/* The one place that decides what a trace means.
 *
 * It takes records in any order. Those without a time come out first, and the rest in time order:
 *
 * - Every slice and async span is a begin and then its end, with their tc_slice_fields. An end has
 *   the names of its begin. An end that closes nothing is left out.
 * - Slices nest properly on each lane of a thread, and spans under each id. A slice that overlaps
 *   another partly has a lane other than 0, and such a span has another id.
 * - Each flow starts with a begin, and each of its events lies within the slice that it binds to,
 *   which is then the latest to have started of those open on its thread.
 * - An async instant has the span that it lies in as its as.slice.parent. */
#ifndef TC_PASSES_TIMELINE_TIMELINE_H
#define TC_PASSES_TIMELINE_TIMELINE_H

#include "core/pipeline.h"
#include "core/properties.h"
#include "passes/timeline/tracks.h"

/* A slice that a review has picked out. */
typedef struct tc_sought_slice {
    bool is_found;
    bool is_span;
    tc_key stack; /* its thread, or its tc_span_key() */
    uint64_t offset;
    int64_t start;
    int64_t end;
} tc_sought_slice;

/* What the timeline learns of a trace. All is known before the first record with a time leaves. */
typedef struct tc_trace_facts {
    int64_t earliest; /* after `latest` if the trace has no events; both before any shift */
    int64_t latest;
    int64_t time_offset; /* what an earlier conversion subtracted from every time */
    int64_t shift;       /* what this timeline adds to every time */
    uint64_t kinds;      /* of the records that go on */
    size_t threads_with_slices;
    bool nests_empty_slices;  /* a pair of no length lies at the very end of another */
    bool has_touching_slices; /* one may end where another starts or ends */
    bool has_bare_slices;     /* which start with no argument */
    bool may_overlap; /* some slices are nested by their times, and not by begins and ends */
    bool has_span_flows;
    bool has_devtools_events;
    bool has_dropped_samples;
    bool has_instant_arrows; /* a flow goes from one thread to another in no time */
    bool
        ties_with_unfinished; /* a slice that was paired starts together with one that never ends */
    /* Perfetto binds a flow event to the latest slice of its thread to start, until an end event
     * closes that. These say that a flow event is in another slice, so that it takes end events. */
    bool flows_need_ends;          /* on a thread that has begins */
    bool complete_flows_need_ends; /* on a thread of complete events alone */
    tc_sought_slice sought;
} tc_trace_facts;

typedef enum tc_flow_form {
    TC_FLOWS_AS_GIVEN,
    TC_FLOWS_NUMBERED,  /* no two flows have one id */
    TC_FLOWS_UNIFORM,   /* and each event has the category and name of its flow's first */
    TC_FLOWS_DROPPED,   /* once their times have counted */
    TC_FLOWS_AS_ARROWS, /* no events, but TC_ARG_FLOW_OUT and its like on the slices */
} tc_flow_form;

struct tc_timeline;

/* Stages that see every slice, paired but in no order, before any leaves the timeline. */
typedef struct tc_review {
    tc_status (*add_stages)(tc_pipeline *pipeline, struct tc_timeline *timeline, const void *task);
    const void *task;
} tc_review;

typedef struct tc_timeline_options {
    tc_properties properties;
    uint64_t kinds;    /* the records to put in order */
    bool drops_others; /* which otherwise come out first */
    bool drops_slice_args;
    /* Adds back the time offset, and moves the trace later still if it would start before 0. That
     * last amount goes on as a negative TC_TIME_OFFSET. */
    bool shifts;
    tc_flow_form flows;
    /* Whether every begin is to know its end, and to have its end's arguments. May be NULL. */
    bool (*needs_ends)(const tc_trace_facts *facts);
    tc_review review;     /* zeroed for none */
    bool any_depth;       /* no slice changes lane just because viewers cannot nest so deep */
    bool is_preliminary;  /* another timeline follows, and reports the overlaps */
    bool forgets_tracks;  /* once its last record has gone through the pipeline */
    bool ends_unfinished; /* what never ends gets an end last of all, at the time TC_NEVER */
} tc_timeline_options;

typedef struct tc_timeline {
    tc_context *context;
    tc_timeline_options options;
    tc_tracks tracks;
    tc_trace_facts facts;
} tc_timeline;

/* The pipeline owns *timeline. */
tc_status tc_add_timeline(tc_pipeline *pipeline, const tc_timeline_options *options,
                          const tc_timeline **timeline);

/* Its two halves, for a caller that puts the records aside between them. */
tc_status tc_add_time_order(tc_pipeline *pipeline, const tc_timeline_options *options,
                            const tc_timeline **timeline);
tc_status tc_add_nesting(tc_pipeline *pipeline, const tc_timeline *timeline);

#endif
