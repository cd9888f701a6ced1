/* Perfetto to Perfetto, which is a copy of packets unless the timeline is asked for or needed. */
#ifndef TC_CONVERT_PERFETTO_COPY_H
#define TC_CONVERT_PERFETTO_COPY_H

#include "convert/job.h"
#include "convert/packets/trace.h"

/* Whether these options copy an input of this format as packets. */
bool tc_copies_packets(const tc_input_format *format, const tc_write_options *writing);

/* Follows the reader with the stages that give the parts for pcut_add_cutter(). */
tc_status tc_add_packet_parts(tc_pipeline *pipeline, const tc_selection *selection,
                              struct pcut_thinner *thinner, pcut_trace **trace);

/* Does the rest of a conversion that has started, tc_finish() included. */
tc_status tc_copy_packets(tc_conversion *c, const tc_read_options *reading, tc_byte_sink sink,
                          const tc_write_options *writing);

#endif
