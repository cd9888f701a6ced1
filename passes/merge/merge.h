/* Makes one trace of several. Each input is read in turn and put aside; then all come out, moved in
 * time, with ids that keep them apart and with their input's number in their offsets. A pid or tid
 * that collides becomes a made-up one; see tc_id_before_merge(). */
#ifndef TC_PASSES_MERGE_MERGE_H
#define TC_PASSES_MERGE_MERGE_H

#include "core/pipeline.h"
#include "core/properties.h"

/* The first input stays where it is, and the others are moved to suit it. */
typedef enum tc_alignment {
    TC_ALIGN_WALL, /* by the wall-clock anchors, if every input has one */
    TC_ALIGN_START,
    TC_ALIGN_NONE,
} tc_alignment;

typedef struct tc_merger tc_merger;

/* NULL if out of memory. */
tc_merger *tc_merger_new(tc_context *context, tc_alignment alignment);
/* Accepts NULL. */
void tc_merger_free(tc_merger *merger);

/* Ends a pipeline that reads the next input. `label` marks its processes and colliding threads, and
 * must outlive the merger. `shift` moves it further once it is aligned. */
tc_status tc_add_merge_intake(tc_pipeline *pipeline, tc_merger *merger, tc_properties properties,
                              const char *label, int64_t shift);

/* Starts a pipeline with the records of all inputs, which are not in time order. Without
 * labels, processes and threads keep the names that their inputs gave them. */
tc_properties tc_add_merge_source(tc_pipeline *pipeline, tc_merger *merger, bool adds_labels);

#endif
