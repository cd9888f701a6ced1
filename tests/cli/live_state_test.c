/* The memory that threads, open slices and counters take. `./dev bench --only resources` has the
 * figures. On one thread, the peak does not depend on timing. */
#include "tests/cli/harness.h"

#include "tests/support/packets.h"
#include "tests/support/sanitizers.h"
#include "tests/support/trace.h"

#include <fcntl.h>

enum {
    COUNT = 250000,
    FIXED_BYTES = 30000000,
};

TestSuite(live_state, .init = enter_sandbox, .fini = leave_sandbox, .timeout = 600);

typedef void item_appender(tc_buffer *trace, uint64_t number);

/* In parts, since a program starts out with the memory of the process that runs it. */
static void write_trace(item_appender *append)
{
    const int fd = open_file("in.fxt", O_WRONLY | O_CREAT);
    tc_buffer part = {0};
    tc_start_trace(&part);
    tc_append_thread_slot(&part, 1, (tc_thread){TC_TEST_PID, TC_TEST_TID});
    tc_append_string_slot(&part, 1, "work");
    for (uint64_t number = 1; number <= COUNT; number++) {
        append(&part, number);
        if (number % 1000 > 0)
            continue;
        cr_assert_eq(write(fd, part.data, part.size), (ssize_t)part.size);
        part.size = 0;
    }
    close(fd);
    tc_buffer_free(&part);
}

static void expect_cost_of_running(const char *const *args, long bytes_each)
{
    EXPECT_STATUS(RUN_WITH(.args = args), 0);
    struct rusage usage;
    cr_assert_eq(getrusage(RUSAGE_CHILDREN, &usage), 0);
    cr_expect_leq(usage.ru_maxrss * 1024, FIXED_BYTES + COUNT * bytes_each, "%ld kB",
                  usage.ru_maxrss);
}

static void skip_if_sanitized(void)
{
    if (TC_IS_SANITIZED)
        cr_skip_test("sanitizers take memory of their own");
}

static void expect_cost(item_appender *append, const char *const *args, long bytes_each)
{
    skip_if_sanitized();
    write_trace(append);
    expect_cost_of_running(args, bytes_each);
}

#define SPLIT(output) ARGS("split", "in.fxt", "-j1", "-o", output, "--every=200us")

static void thread(tc_buffer *trace, uint64_t number)
{
    TC_APPEND(trace, TC_COMPLETE, number, .thread = {1, number}, .name_slot = 1, .extra = number);
}

Test(live_state, threads_in_a_cut)
{
    expect_cost(thread, ARGS("in.fxt", "-j1", "-o", "out.pftrace", "--begin=1ns"), 450);
}

static void span(tc_buffer *trace, uint64_t number)
{
    TC_APPEND(trace, TC_ASYNC_BEGIN, number, .thread_slot = 1, .name_slot = 1, .extra = number);
}

Test(live_state, async_spans_in_a_split)
{
    expect_cost(span, SPLIT("out.pftrace"), 280);
}

static void counter(tc_buffer *trace, uint64_t number)
{
    TC_APPEND(trace, TC_COUNTER, number, .thread_slot = 1, .name_slot = 1, .extra = number,
              .args = TC_ARGS(TC_NUMBER_ARG("value", TC_ARG_INT32, 1)));
}

Test(live_state, counters_in_a_split)
{
    expect_cost(counter, SPLIT("out.pftrace"), 170);
}

static void overlap(tc_buffer *trace, uint64_t number)
{
    TC_APPEND(trace, TC_COMPLETE, number, .thread_slot = 1, .name_slot = 1,
              .extra = number + COUNT);
}

Test(live_state, overlaps_in_a_split)
{
    expect_cost(overlap, SPLIT("out.json"), 190);
}

Test(live_state, large_slices_that_ended_before_a_cut_of_packets)
{
    static const uint8_t text[1 << 20];
    skip_if_sanitized();
    const int fd = open_file("in.pftrace", O_WRONLY | O_CREAT);
    for (int track = 1; track <= 60; track++) {
        tc_buffer fields = {0};
        tc_buffer part = {0};
        tc_append_proto(&fields, "8:%d 11{9:1 11:%d}", track, track);
        tc_append_proto_bytes(&fields, 900, (tc_bytes){text, sizeof text});
        tc_append_proto(&part, "1{60{1:%d}}", track);
        tc_append_proto_bytes(&part, 1, tc_buffer_bytes(&fields));
        tc_append_proto(&part, "1{8:%d 11{9:2 11:%d}}", track, track);
        cr_assert_eq(write(fd, part.data, part.size), (ssize_t)part.size);
        tc_buffer_free(&fields);
        tc_buffer_free(&part);
    }
    close(fd);
    expect_cost_of_running(ARGS("in.pftrace", "-j1", "-o", "out.pftrace", "--begin=@1us"), 0);
}
