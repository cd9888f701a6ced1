#include "core/stream.h"
#include "tests/support/compressed.h"
#include "tests/support/faults.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

Test(stream, memory_source_gives_its_bytes_and_then_ends)
{
    tc_bytes unread = {(const uint8_t *)"abcde", 5};
    const tc_byte_source source = tc_source_from_memory(&unread);
    const char *const reads[] = {"abc", "de", ""};
    for (size_t i = 0; i < TC_COUNT_OF(reads); i++) {
        uint8_t data[4];
        size_t got = 0;
        cr_assert_eq(source.read(source.state, data, 3, &got), 0);
        data[got] = '\0';
        cr_assert_str_eq((const char *)data, reads[i]);
    }
}

Test(stream, interrupted_calls_are_retried)
{
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    const tc_byte_sink sink = tc_sink_to_fd(&ends[1]);
    tc_fault_arm((tc_fault){.site = TC_FAULT_WRITE, .error = EINTR});
    cr_assert_eq(sink.write(sink.state, (const uint8_t *)"abc", 3), 0);
    cr_assert(tc_fault_disarm());

    const tc_byte_source source = tc_source_from_fd(&ends[0]);
    uint8_t data[8] = {0};
    size_t got = 0;
    tc_fault_arm((tc_fault){.site = TC_FAULT_READ, .error = EINTR});
    cr_assert_eq(source.read(source.state, data, sizeof data, &got), 0);
    cr_assert(tc_fault_disarm());
    cr_assert_eq(got, 3);
    cr_assert_str_eq((const char *)data, "abc");
}

Test(stream, failures_give_the_errno_value)
{
    int fd = open(TC_FIXTURES, O_RDONLY);
    const tc_byte_source source = tc_source_from_fd(&fd);
    const tc_byte_sink sink = tc_sink_to_fd(&fd);
    uint8_t byte = 0;
    size_t got = 0;
    cr_assert_eq(source.read(source.state, &byte, 1, &got), EISDIR);
    cr_assert_eq(sink.write(sink.state, &byte, 1), EBADF);
}

typedef struct sender {
    int fd;
    tc_buffer bytes;
    int error;
} sender;

static void *send_all(void *state)
{
    sender *self = state;
    const tc_byte_sink sink = tc_sink_to_fd(&self->fd);
    self->error = sink.write(sink.state, self->bytes.data, self->bytes.size);
    close(self->fd);
    return NULL;
}

/* Far more than a pipe holds, so writes come up short and both ends must wait. */
Test(threads_stream, a_non_blocking_pipe_carries_everything)
{
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    cr_assert_eq(fcntl(ends[0], F_SETFL, O_NONBLOCK), 0);
    cr_assert_eq(fcntl(ends[1], F_SETFL, O_NONBLOCK), 0);
    sender sending = {.fd = ends[1]};
    tc_append_noise(&sending.bytes, 4 << 20);
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, send_all, &sending), 0);

    const tc_byte_source source = tc_source_from_fd(&ends[0]);
    tc_buffer received = {0};
    const tc_byte_sink sink = tc_sink_to_buffer(&received);
    for (size_t got = 1; got > 0;) {
        uint8_t data[1 << 16];
        cr_assert_eq(source.read(source.state, data, sizeof data, &got), 0);
        cr_assert_eq(sink.write(sink.state, data, got), 0);
    }
    pthread_join(thread, NULL);
    close(ends[0]);
    cr_assert_eq(sending.error, 0);
    cr_assert(tc_buffers_equal(&received, &sending.bytes));
    tc_buffer_free(&received);
    tc_buffer_free(&sending.bytes);
}
