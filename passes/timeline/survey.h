/* The timeline's first stage. It fills in the registry and the facts, and notes how each thread
 * records its slices, so that the later stages do only the work that it needs. */
#ifndef TC_PASSES_TIMELINE_SURVEY_H
#define TC_PASSES_TIMELINE_SURVEY_H

#include "core/held.h"
#include "passes/timeline/timeline.h"
#include "passes/timeline/touching.h"

/* What pairing makes of the slices of a thread. Async spans are always wholes. */
typedef enum tc_pairing_style {
    TC_UNPAIRED, /* nothing: they nest as they come */
    TC_AS_EDGES, /* a begin that knows its end, and that end; this keeps the order of equal times */
    TC_AS_WHOLES, /* complete events */
} tc_pairing_style;

typedef struct tc_thread_habits {
    tc_pairing_style style;
    bool has_begins;
    bool has_flows;
} tc_thread_habits;

/* Complete once it has drained. */
typedef struct tc_survey {
    tc_timeline timeline;
    bool needs_ends;
    bool pairs_spans_early; /* by themselves, as nothing else needs pairing */
    _Atomic bool needs_pairing;

    tc_table threads;
    bool has_drained;
    int64_t first_time; /* of any record, even one that is not dated */
    uint64_t first_offset;
    tc_record anchor; /* its kind is TC_CLOCK if it waits for the shift */
    tc_held span;     /* an async begin that ended a batch, and may be followed by its end */
    bool holds_span;
    tc_touching touching;
} tc_survey;

/* Whether async spans are sorted apart from the rest at first. That must lose no order among equal
 * times, which FXT's offsets see to. */
TC_INLINE bool tc_sorts_spans_early(const tc_timeline_options *options)
{
    return options->properties.is_fxt && !options->shifts && !options->review.add_stages;
}

/* The pipeline owns *survey. */
tc_status tc_add_survey(tc_pipeline *pipeline, const tc_timeline_options *options,
                        tc_survey **survey);

tc_thread_habits tc_habits_of(const tc_survey *survey, tc_thread thread);

/* Frees what tc_habits_of() needs. */
void tc_forget_habits(tc_survey *survey);

/* Makes an async begin a TC_COMPLETE_SPAN, whose arguments live in `batch`. */
tc_status tc_complete_span(tc_batch *batch, tc_record *begin, const tc_record *end);

#endif
