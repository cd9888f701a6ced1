/* Android's frame timeline, as async spans on the tracks "Expected Timeline" and "Actual Timeline"
 * of each process. */
#ifndef TC_PARSER_PERFETTO_FRAME_TIMELINE_H
#define TC_PARSER_PERFETTO_FRAME_TIMELINE_H

#include "parser/perfetto/tracks.h"

/* Zeroed but for its tracks, it is ready. */
typedef struct pftrace_frame_timeline {
    pftrace_tracks *tracks;
    tc_buffer recent; /* a ring of the latest frames */
    uint64_t count;   /* of all so far */
} pftrace_frame_timeline;

/* Takes one field of a FrameTimelineEvent. */
tc_status pftrace_read_frame(pftrace_frame_timeline *timeline, pb_field event, int64_t time);

void pftrace_frame_timeline_free(pftrace_frame_timeline *timeline);

#endif
