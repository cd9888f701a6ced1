/* A cut works on parts: a packet, or one row of a packet that lists many events. They are sorted by
 * time, to find what each piece needs, and then written in the order of the input. */
#ifndef TC_CONVERT_PACKETS_PART_H
#define TC_CONVERT_PACKETS_PART_H

#include "core/pipeline.h"

/* What a part means for later times. */
typedef enum pcut_role {
    PCUT_PLAIN,
    PCUT_BEGIN, /* opens a slice on the stack `key` */
    PCUT_END,
    PCUT_VALUE, /* holds until the next of its `key` */
    /* Of ftrace. */
    PCUT_SWITCH,
    PCUT_WAKING,
    PCUT_NEW_TASK,
    PCUT_FREED_TASK,
} pcut_role;

/* What a part's bytes are. */
typedef enum pcut_form {
    PCUT_PACKET,      /* the fields of a TracePacket */
    PCUT_ROW,         /* a whole field of its frame's payload */
    PCUT_FTRACE_ROW,  /* the fields of an FtraceEvent */
    PCUT_COMPACT_ROW, /* one value of each compact column, under that column's number */
} pcut_form;

enum {
    PCUT_HAS_STATE = 1 << 0,    /* it holds the last link of its context itself */
    PCUT_IS_IMPLIED = 1 << 1,   /* another part says the same, so it is written only to carry in */
    PCUT_IS_COMPLETE = 1 << 2,  /* a begin that has its own length */
    PCUT_IS_OF_CPU = 1 << 3,    /* an ftrace event that must stay on its CPU */
    PCUT_IS_RESTAMPED = 1 << 4, /* it is written with `time`, on the trace's clock */
    PCUT_IS_MOVED = 1 << 5,     /* to an edge, where what else it measured would be untrue */
    PCUT_IS_OPENED = 1 << 6,    /* a complete event that is written as a begin */
    PCUT_IS_DISPLACED = 1 << 7, /* in the file, and so written on a sequence of its own */
    PCUT_IS_FLAT = 1 << 8,      /* a begin that opens nothing while its key has an open one */
};

typedef struct pcut_part {
    int64_t time;
    uint64_t position; /* orders the output; it is near the offset in the input */
    pcut_role role;
    pcut_form form;
    unsigned flags;
    uint32_t machine;
    uint32_t sequence;
    uint32_t cpu;
    uint64_t key;
    uint64_t name;     /* a key; an end that has one closes only a begin that has the same */
    uint64_t track;    /* the uuid that it uses or, if it may be left out when unused, describes */
    uint64_t duration; /* of a complete event */
    uint64_t context;  /* on the shelf: the last pcut_link that it builds on, or 0 */
    uint64_t frame;    /* on the shelf: a row's packet without its rows, as a part */
    tc_bytes deltas;   /* of pcut_delta, encoded */
    tc_bytes closing;  /* for a begin: the bytes of an end, which need no context */
    tc_bytes bytes;
} pcut_part;

/* A value that adds to those before it, which a cut may leave out. */
typedef struct pcut_delta {
    uint64_t place;  /* where it ends in the packet's payload; 0 for the packet's timestamp */
    uint64_t sum;    /* numbers what it adds to, from 0 */
    uint64_t epoch;  /* changes whenever that sum starts over */
    uint64_t before; /* the sum so far; for a double, its bits */
} pcut_delta;

/* The sum of two integers, or of two doubles given as their bits. */
uint64_t pcut_plus(uint64_t a, uint64_t b, bool are_doubles);

tc_status pcut_append_delta(tc_buffer *deltas, pcut_delta delta);
bool pcut_next_delta(tc_bytes *deltas, pcut_delta *delta);

/* These two leave out the time and the position. */
tc_status pcut_append_part(tc_buffer *to, const pcut_part *part);
pcut_part pcut_decode_part(const uint8_t *encoded);

/* Adds the part as a TC_BLOB record with its time, using the job's scratch. *size grows by that of
 * its bytes. */
tc_status pcut_add_record(tc_job *job, const pcut_part *part, size_t *size);

/* The part points into the record. */
pcut_part pcut_part_of(const tc_record *record);

#endif
