/* Perfetto traces from text, and what the reader makes of them as text. */
#ifndef TC_TESTS_SUPPORT_PACKETS_H
#define TC_TESTS_SUPPORT_PACKETS_H

#include "tests/support/trial.h"

/* Process 10 "app" as track 1, and its thread 11 "main" as track 2. */
#define TC_APP_TRACKS "1{60{1:1 3{1:10 6'app'}}} 1{60{1:2 4{1:10 2:11 5'main'}}} "

/* Appends fields, each a number and then ":varint", "=fixed64", "~double", "'text'", "<hex>" or
 * "{fields}". Returns the offset of the first. */
size_t tc_append_proto(tc_buffer *trace, const char *format, ...) TC_PRINTF(2, 3);

void tc_append_proto_bytes(tc_buffer *message, unsigned number, tc_bytes content);

/* Appends a packet that holds `packets`, compressed for field 50 (with zlib) or 133. */
void tc_append_packed(tc_buffer *trace, unsigned number, const tc_buffer *packets);

/* Reads a trace, and returns its dump without offsets, empty names and categories, the zeros of
 * times, or TC_APP_TRACKS' objects and ids. It lives in `outcome`. */
const char *tc_read_packets(tc_outcome *outcome, const tc_buffer *trace);

/* Expects that dump of a trace that starts with TC_APP_TRACKS, and findings as "key=count ...". */
void tc_expect_packets(const char *fields, const char *dump, const char *findings);

#endif
