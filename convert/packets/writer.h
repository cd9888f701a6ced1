/* Writes the parts of one piece as packets, each after the state that it builds on. */
#ifndef TC_CONVERT_PACKETS_WRITER_H
#define TC_CONVERT_PACKETS_WRITER_H

#include "convert/packets/trace.h"
#include "core/stream.h"

/* The parts may come in any order; those of one position keep theirs. */
tc_status pcut_add_writer(tc_pipeline *pipeline, pcut_trace *trace, tc_byte_sink sink,
                          tc_compression compression);

#endif
