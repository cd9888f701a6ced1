/* A flame graph as one SVG file of at most about 1 MB, which draws the widest frames. */
#ifndef TC_WRITERS_SVG_FLAME_GRAPH_H
#define TC_WRITERS_SVG_FLAME_GRAPH_H

#include "passes/analysis/stack_changes.h"

/* Takes what passes/analysis/walk.h does. */
tc_status tc_add_flame_graph_writer(tc_pipeline *pipeline, tc_subject subject);

/* Starts a pipeline with the graph of settled changes, which must outlive it. */
tc_status tc_add_differential_flame_graph(tc_pipeline *pipeline, tc_stack_changes *changes);

#endif
