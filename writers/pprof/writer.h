/* A pprof profile: the weights of samples, or the self times of slices, for each distinct stack.
 * The names of processes and threads become labels. */
#ifndef TC_WRITERS_PPROF_WRITER_H
#define TC_WRITERS_PPROF_WRITER_H

#include "passes/analysis/walk.h"

tc_status tc_add_pprof_writer(tc_pipeline *pipeline, tc_subject subject);

#endif
