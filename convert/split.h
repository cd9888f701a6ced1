/* Writes a trace as a row of pieces that each open alone. */
#ifndef TC_CONVERT_SPLIT_H
#define TC_CONVERT_SPLIT_H

#include "convert/convert.h"

/* The functions describe their failures in the job's context. Any thread may call them. */
typedef struct tc_piece_store {
    void *state;
    tc_status (*open_next)(void *state, tc_byte_sink *sink);
    tc_status (*close)(void *state);
    void (*discard_all)(void *state); /* the split starts over */
} tc_piece_store;

/* One of the first two is set. */
typedef struct tc_split_options {
    int64_t every; /* nanoseconds */
    uint64_t size; /* the most bytes in a piece */
    tc_piece_store store;
} tc_split_options;

/* Returns as tc_convert() does. */
tc_status tc_split(tc_context *context, tc_byte_source source, const tc_read_options *reading,
                   const tc_write_options *writing, const tc_split_options *splitting);

#endif
