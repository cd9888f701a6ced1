/* Reads the descriptors of tracks, processes and threads. */
#ifndef TC_PARSER_PERFETTO_DESCRIPTORS_H
#define TC_PARSER_PERFETTO_DESCRIPTORS_H

#include "parser/perfetto/tracks.h"

tc_status pftrace_read_track_descriptor(pftrace_tracks *tracks, pftrace_sequence *sequence,
                                        tc_bytes message);

/* The old descriptors that are packets of their own. */
tc_status pftrace_read_process(pftrace_tracks *tracks, tc_bytes message);
tc_status pftrace_read_thread(pftrace_tracks *tracks, pftrace_sequence *sequence, tc_bytes message);

#endif
