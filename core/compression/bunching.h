/* Moves the output of jobs to later jobs, so that those with any output come in bunches.
 *
 * Where it takes ten jobs to fill a piece, two pieces would otherwise never be under way at once,
 * and compression would have the use of one core only. */
#ifndef TC_CORE_COMPRESSION_BUNCHING_H
#define TC_CORE_COMPRESSION_BUNCHING_H

#include "core/pipeline.h"

tc_status tc_add_bunching(tc_pipeline *pipeline);

#endif
