/* Folded stacks: a line for each stack with its frames, outermost first, and its self time. */
#ifndef TC_WRITERS_FOLDED_WRITER_H
#define TC_WRITERS_FOLDED_WRITER_H

#include "passes/analysis/walk.h"

/* Takes what passes/analysis/walk.h does. */
tc_status tc_add_folded_writer(tc_pipeline *pipeline, tc_subject subject);

#endif
