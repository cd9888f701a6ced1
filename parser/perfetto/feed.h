/* Finds the sound packets of the input, those inside compressed ones too, a few blocks ahead of
 * their use. One thread may fill the feed while another takes from it. */
#ifndef TC_PARSER_PERFETTO_FEED_H
#define TC_PARSER_PERFETTO_FEED_H

#include "parser/perfetto/stream.h"

enum {
    PFTRACE_FEED_BLOCKS = 4
};

/* Packets that follow each other in one stream. Where a block ends depends on the content alone. */
typedef struct pftrace_block {
    tc_buffer packets; /* of pftrace_packet */
    tc_buffer bytes;
    uint64_t offset;  /* in the input */
    bool is_unpacked; /* then `offset` is that of the compressed packet */
} pftrace_block;

typedef struct pftrace_feed {
    pftrace_stream input;
    pftrace_stream unpacked;
    bool is_unpacking;
    bool has_large_block; /* the last one */
    tc_status failure;    /* held back until the blocks before it have been taken */
    pftrace_block blocks[PFTRACE_FEED_BLOCKS];
    _Atomic uint64_t filled_count;
    _Atomic uint64_t dropped_count;
} pftrace_feed;

/* For a zeroed feed. */
void pftrace_feed_init(pftrace_feed *feed, tc_context *context, tc_input *input);
void pftrace_feed_free(pftrace_feed *feed);

/* Adds a block if there is room for one. Its bytes in the input are appended to `echo`, unless that
 * is NULL. Gives TC_END at the end, and TC_PAUSED only once the feed is empty. */
tc_status pftrace_fill_feed(pftrace_feed *feed, tc_buffer *echo);

/* The oldest block, or NULL. It stays in place until it is dropped. */
const pftrace_block *pftrace_first_block(pftrace_feed *feed);
void pftrace_drop_block(pftrace_feed *feed);

/* A packet's compressed payload; all zero if it has none. */
pb_field pftrace_packed_payload(const pftrace_packet *packet);

#endif
