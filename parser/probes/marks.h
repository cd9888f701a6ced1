/* Makes slices of marks: starts and ends that pair by name, in whatever order slices interleave.
 *
 * A mark is a TC_ASYNC_BEGIN or TC_ASYNC_END whose as.id is its line in the input. Its last
 * arguments are strings without names: the name of the slice that it starts, or of each that it
 * can end. An end closes the latest such start of its thread and category.
 *
 * Takes records in time order. A pair comes out as a complete event when it has ended, with the
 * arguments of both marks. Where both have one of the same name, the start's becomes "start_NAME",
 * unless they are the same text. A mark that stays alone becomes an instant, and is reported. */
#ifndef TC_PARSER_PROBES_MARKS_H
#define TC_PARSER_PROBES_MARKS_H

#include "core/pipeline.h"

/* It adds to the symbols, so its records must come from a stage that follows the reader's end. */
tc_status probes_add_mark_pairing(tc_pipeline *pipeline);

#endif
