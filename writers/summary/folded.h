/* Folded stacks: a line for each stack with its frames, outermost first, and its self time. */
#ifndef TC_WRITERS_SUMMARY_FOLDED_H
#define TC_WRITERS_SUMMARY_FOLDED_H

#include "writers/summary/outline.h"

/* Takes what writers/summary/walk.h does. */
tc_status tc_add_folded_writer(tc_pipeline *pipeline, tc_outline *outline);

#endif
