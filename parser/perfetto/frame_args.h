/* What Android's frame timeline says of a frame, as arguments under Perfetto's names. */
#ifndef TC_PARSER_PERFETTO_FRAME_ARGS_H
#define TC_PARSER_PERFETTO_FRAME_ARGS_H

#include "parser/perfetto/sink.h"

enum {
    PFTRACE_MAX_FRAME_ARGS = 24
};

typedef struct pftrace_frame_args {
    size_t count;
    tc_arg items[PFTRACE_MAX_FRAME_ARGS];
} pftrace_frame_args;

/* `start` is one of the four messages that start a frame. Room is left for one more argument. */
tc_status pftrace_read_frame_args(pftrace_sink *sink, pb_field start, pftrace_frame_args *args);

#endif
