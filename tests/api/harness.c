#include "tests/api/harness.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

tc_buffer api_load(const char *path)
{
    tc_buffer content = {0};
    FILE *file = fopen(path, "rb");
    cr_assert_not_null(file, "%s", path);
    char block[4096];
    for (size_t got; (got = fread(block, 1, sizeof block, file)) > 0;)
        cr_assert_eq(tc_buffer_append(&content, block, got), TC_OK);
    cr_assert_eq(fclose(file), 0);
    return content;
}

int api_append(void *user, const void *data, size_t size)
{
    return tc_buffer_append(user, data, size) == TC_OK ? 0 : ENOMEM;
}

traceconv_status api_pass_on(traceconv_reader *reader, api_change *change,
                             const traceconv_write_options *options, tc_buffer *output)
{
    traceconv_writer *writer;
    traceconv_record *record;
    traceconv_status status = traceconv_writer_open_callback(api_append, output, options, &writer);
    while (status == TRACECONV_OK &&
           (status = traceconv_reader_next(reader, &record)) == TRACECONV_OK) {
        if (change)
            change(record);
        status = traceconv_writer_write(writer, record);
    }
    if (status == TRACECONV_END)
        status = traceconv_writer_finish(writer);
    traceconv_writer_close(writer);
    return status;
}

tc_buffer api_rewrite(const tc_buffer *trace, api_change *change, const char *format,
                      uint32_t flags)
{
    const traceconv_write_options options = {
        .size = sizeof options, .format = format, .flags = flags};
    tc_buffer output = {0};
    traceconv_reader *reader;
    cr_assert_eq(traceconv_reader_open_memory(trace->data, trace->size, NULL, &reader),
                 TRACECONV_OK);
    cr_assert_eq(api_pass_on(reader, change, &options, &output), TRACECONV_OK);
    traceconv_reader_close(reader);
    return output;
}

bool api_is_named(const traceconv_record *record, const char *name)
{
    size_t size = 0;
    const char *bytes = traceconv_record_name(record, &size);
    return size == strlen(name) && memcmp(bytes, name, size) == 0;
}

bool api_are_equal(const tc_buffer *a, const tc_buffer *b)
{
    return a->size == b->size && (a->size == 0 || memcmp(a->data, b->data, a->size) == 0);
}
