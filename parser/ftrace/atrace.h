/* Android's atrace markers, such as "B|1636|draw": text that programs write into the kernel's
 * trace. Protobuf and ftrace text both hold them in this form. */
#ifndef TC_PARSER_FTRACE_ATRACE_H
#define TC_PARSER_FTRACE_ATRACE_H

#include "parser/text/scan.h"

/* Each value is the marker's letter. */
typedef enum atrace_kind {
    ATRACE_BEGIN = 'B',         /* name */
    ATRACE_END = 'E',           /* ends the thread's innermost slice */
    ATRACE_INSTANT = 'I',       /* name */
    ATRACE_COUNTER = 'C',       /* name and value */
    ATRACE_ASYNC_BEGIN = 'S',   /* name and cookie; it does not nest, so a repeat means nothing */
    ATRACE_ASYNC_END = 'F',     /* name and cookie */
    ATRACE_TRACK_BEGIN = 'G',   /* track, name and cookie; it nests */
    ATRACE_TRACK_END = 'H',     /* track and cookie */
    ATRACE_TRACK_INSTANT = 'N', /* track and name */
} atrace_kind;

/* What a kind lacks is empty or 0. The texts point into the body. */
typedef struct atrace_marker {
    atrace_kind kind;
    uint32_t pid;  /* the process; 0 if the writer did not tell */
    tc_bytes name; /* only a begin's may be empty, or hold a bar */
    tc_bytes track;
    int64_t cookie; /* pairs a begin with an end of the same pid and the same name or track */
    int64_t value;
} atrace_marker;

/* The body without the line ends and zero bytes that writers leave after it. */
tc_bytes atrace_trim(tc_bytes body);

/* False if the body is any other text. */
bool atrace_parse(tc_bytes body, atrace_marker *marker);

#endif
