/* Keeps part of a trace, as one valid trace or as a row of them.
 *
 * Slices and async spans that cross an edge in time are clipped to it. Names, counter values and
 * running threads carry in, and a flow keeps only arrows of which both ends are kept. */
#ifndef TC_PASSES_SELECT_SELECT_H
#define TC_PASSES_SELECT_SELECT_H

#include "passes/timeline/timeline.h"

typedef enum tc_filter_field {
    TC_BY_PID,
    TC_BY_TID,
    TC_BY_THREAD,
    TC_BY_CATEGORY,
    TC_BY_NAME,
    TC_BY_INSIDE,   /* the name of a slice, or of any that a record lies in */
    TC_BY_SLOWEST,  /* likewise, but only the longest such slice counts, and its parents stay */
    TC_BY_ARGUMENT, /* no filter: the value of such an argument is added to an event's name */
} tc_filter_field;

/* Between a name and such a value. A glob then matches with or without the value. */
#define TC_NAME_SEPARATOR ": "

/* A field passes if it matches none of its globs that exclude, and one of the others if there are
 * any. */
typedef struct tc_glob {
    tc_filter_field field;
    bool excludes;
    const char *pattern;
} tc_glob;

typedef struct tc_moment {
    bool is_set;
    bool is_on_trace_clock; /* and not counted from the earliest event */
    int64_t time;
} tc_moment;

/* Zeroed, it keeps everything. */
typedef struct tc_selection {
    tc_moment begin;
    tc_moment end; /* the first time that is left out */
    const tc_glob *globs;
    size_t glob_count;
    int64_t min_duration;
    uint64_t max_depth; /* in levels, among the slices that are kept; 0 for any */
    bool no_args;
    bool frames_slowest; /* its parents reach a little past it, so that none has just its times */
    bool guards_self_times; /* reports each slice that is left out of a parent that is kept */
} tc_selection;

bool tc_selects_everything(const tc_selection *selection);

/* `selection` may be NULL. */
bool tc_selects_by(const tc_selection *selection, tc_filter_field field);

/* The stretch of a trace that a selection keeps. An open side is -TC_NEVER or TC_NEVER. */
void tc_selected_range(const tc_selection *selection, const tc_trace_facts *facts, int64_t *begin,
                       int64_t *end);

/* The options of the timeline that a selection follows. Large blobs must be whole before it,
 * and `selection` must outlive it. */
tc_timeline_options tc_timeline_for(const tc_selection *selection, tc_properties properties);

/* Those of what a selection yields, whose slices have been paired once and for all. */
TC_INLINE tc_properties tc_properties_of_selection(tc_properties properties)
{
    properties.ends_pair_by_name = properties.has_adjacent_spans = false;
    return properties;
}

/* About how many bytes a record takes in a trace. */
TC_INLINE size_t tc_guess_size(const tc_record *record)
{
    enum {
        RECORD_GUESS = 32, /* beside its text */
        ARG_GUESS = 8,
    };
    return RECORD_GUESS + (size_t)record->arg_count * ARG_GUESS + tc_text_size(record);
}

typedef struct tc_split_load {
    uint64_t carried_size; /* tc_guess_size() of all that has carried in so far */
    size_t most_open;      /* slices and async spans, at one time */
} tc_split_load;

/* Where pieces start, and who takes them. A piece in which nothing happens is skipped. */
typedef struct tc_pieces {
    int64_t every;       /* from the start of the selection; 0 to go by `cuts` */
    const int64_t *cuts; /* increasing times */
    size_t cut_count;
    bool are_only_counted; /* so that each needs only some of what carries into it */
    tc_split_load *load;   /* NULL, or set before each piece ends */
    void *state;
    /* Gets the next records of a piece, which last only for the call. */
    tc_job_function *take;
    tc_status (*end_piece)(void *state, int64_t begin, int64_t end);
} tc_pieces;

/* What comes out is for another timeline, and is in no order. With `pieces` that are not NULL,
 * nothing does. `selection` must outlive the pipeline. */
tc_status tc_add_selector(tc_pipeline *pipeline, const tc_timeline *timeline,
                          const tc_selection *selection, const tc_pieces *pieces);

#endif
