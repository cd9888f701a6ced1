/* What the tests of the public interface share. */
#ifndef TC_TESTS_API_HARNESS_H
#define TC_TESTS_API_HARNESS_H

#include "core/buffer.h"

#include <traceconv/writer.h>

/* The caller frees these buffers. */
tc_buffer api_load(const char *path);
#define API_FIXTURE(name) TC_FIXTURES "/" name

/* A traceconv_write_function whose `user` is a tc_buffer. */
int api_append(void *user, const void *data, size_t size);

typedef void api_change(traceconv_record *record);

/* Passes each record, changed by `change` unless that is NULL, to a writer and finishes it. */
traceconv_status api_pass_on(traceconv_reader *reader, api_change *change,
                             const traceconv_write_options *options, tc_buffer *output);

/* The same for a trace in memory, which must succeed. */
tc_buffer api_rewrite(const tc_buffer *trace, api_change *change, const char *format,
                      uint32_t flags);

bool api_is_named(const traceconv_record *record, const char *name);
bool api_are_equal(const tc_buffer *a, const tc_buffer *b);

#endif
