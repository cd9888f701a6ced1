/* Spells the timeline's slices so that every viewer of JSON reads them rightly.
 *
 * DevTools keeps one stack of begins for all threads, so slices are complete events, unless the
 * input has just begins and ends on one thread. But only begins and ends can keep a slice of no
 * length at the very end of its parent, or show Perfetto a flow event that follows a child. A trace
 * that has those is written as begins and ends, one thread after another. So is one whose slices
 * touch, which speedscope misorders as complete events, unless that order could move a flow. */
#ifndef TC_WRITERS_JSON_SPELLING_H
#define TC_WRITERS_JSON_SPELLING_H

#include "passes/timeline/timeline.h"

/* For the options of that timeline. */
bool tc_json_needs_ends(const tc_trace_facts *facts);

tc_status tc_add_json_spelling(tc_pipeline *pipeline, const tc_timeline *timeline);

#endif
