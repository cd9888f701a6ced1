/* A speedscope file, with a profile for each row of slices or async spans, or else for each sampled
 * thread. Times count from the start of the trace. */
#ifndef TC_WRITERS_SPEEDSCOPE_WRITER_H
#define TC_WRITERS_SPEEDSCOPE_WRITER_H

#include "passes/analysis/walk.h"

tc_status tc_add_speedscope_writer(tc_pipeline *pipeline, tc_subject subject);

#endif
