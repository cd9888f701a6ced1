/* Keeps a stretch of a trace's parts, or hands them all out as a row of pieces. */
#ifndef TC_CONVERT_PACKETS_CUTTER_H
#define TC_CONVERT_PACKETS_CUTTER_H

#include "convert/packets/trace.h"

/* Takes the timed parts in order. `pieces` gets what convert/packets/writer.h takes; with neither
 * `every` nor cuts, there is one piece. */
tc_status pcut_add_cutter(tc_pipeline *pipeline, pcut_trace *trace, const tc_pieces *pieces);

#endif
