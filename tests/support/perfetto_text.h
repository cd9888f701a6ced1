/* A short Perfetto trace as text, with its times, tracks and interned strings resolved. */
#ifndef TC_TESTS_SUPPORT_PERFETTO_TEXT_H
#define TC_TESTS_SUPPORT_PERFETTO_TEXT_H

#include "core/buffer.h"

typedef struct tc_text {
    char chars[4096]; /* terminated */
    size_t size;
} tc_text;

/* A track is shown as "pid", "pid/tid" or "parent/name", with a ' for each earlier namesake. */
typedef struct tc_perfetto_text {
    tc_text names;  /* a line for each process and thread */
    tc_text events; /* a line for each event, sample, wall clock and packet of another producer */
} tc_perfetto_text;

/* Fails the test if anything is used before it is defined. */
void tc_show_perfetto(const tc_buffer *trace, tc_perfetto_text *text);

#endif
