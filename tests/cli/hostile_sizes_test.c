/* Small files that could cost much memory or quadratic time, through the real program. */
#include "tests/cli/harness.h"

#include "tests/support/sanitizers.h"
#include "tests/support/trace.h"

#include <fcntl.h>
#include <sys/wait.h>

#define INPUT "hostile.fxt"
#define MESSAGES "messages"

enum {
    MILLION = 1000000,
    /* Far more than is needed, and far less than a quadratic method would take. */
    CPU_SECONDS = 60,
    /* Threads and malloc's arenas reserve some 200 MB that they never touch. */
    ADDRESS_SPACE = 512 << 20,
};

TestSuite(hostile_sizes, .init = enter_sandbox, .fini = leave_sandbox, .timeout = 600);

static tc_buffer trace;

static void start_trace(void)
{
    if (TC_IS_SANITIZED)
        cr_skip_test("sanitizers cannot run in a limited address space");
    tc_start_trace(&trace);
    tc_append_thread_slot(&trace, 1, (tc_thread){TC_TEST_PID, TC_TEST_TID});
    tc_append_string_slot(&trace, 1, "work");
}

static void save_trace(void)
{
    const int fd = open_file(INPUT, O_WRONLY | O_CREAT);
    cr_assert_eq(write(fd, trace.data, trace.size), (ssize_t)trace.size);
    close(fd);
    tc_buffer_free(&trace);
}

/* Returns the result of wait(). */
static int run_within_limits(const char *const *args)
{
    const int messages = open_file(MESSAGES, O_WRONLY | O_CREAT | O_TRUNC);
    const pid_t pid = fork();
    if (pid == 0) {
        if (dup2(messages, STDOUT_FILENO) >= 0 && dup2(messages, STDERR_FILENO) >= 0 &&
            setrlimit(RLIMIT_AS, &(struct rlimit){ADDRESS_SPACE, ADDRESS_SPACE}) == 0 &&
            setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS}) == 0)
            execv(TC_PROGRAM, (char *const *)args);
        _exit(127);
    }
    close(messages);
    int result = 0;
    cr_assert(pid > 0 && waitpid(pid, &result, 0) == pid);
    return result;
}

static void expect_run(const char *const *args, int status, const char *message)
{
    const int result = run_within_limits(args);
    const contents said = read_file(MESSAGES);
    cr_expect(WIFEXITED(result) && WEXITSTATUS(result) == status, "%s: result %#x: %s", args[1],
              (unsigned)result, said.text);
    EXPECT_HAS(said.text, message);
}

static void expect_every_job(int status, const char *message)
{
    save_trace();
    expect_run(ARGS("--to=json", "-j2", INPUT, "-o", "/dev/null"), status, message);
    expect_run(ARGS("--to=perfetto", "-j2", INPUT, "-o", "/dev/null"), status, message);
    expect_run(ARGS("check", "-j2", INPUT), status, message);
}

Test(hostile_sizes, a_hundred_thousand_providers)
{
    start_trace();
    for (uint32_t id = 1; id <= 100000; id++) {
        tc_append_provider_section(&trace, id);
        tc_append_string_slot(&trace, INT16_MAX, "last slot");
        tc_append_thread_slot(&trace, UINT8_MAX, (tc_thread){id, id});
        TC_APPEND(&trace, TC_INSTANT, id, .thread_slot = UINT8_MAX, .name_slot = INT16_MAX);
    }
    expect_every_job(0, "100000 events");
}

Test(hostile_sizes, a_million_begins_that_never_end)
{
    start_trace();
    for (uint64_t i = 0; i < MILLION; i++)
        TC_APPEND(&trace, TC_BEGIN, i, .thread_slot = 1, .name_slot = 1);
    expect_every_job(0, "1000000 events");
}

Test(hostile_sizes, a_million_slices_that_all_overlap)
{
    start_trace();
    for (uint64_t i = 0; i < MILLION; i++)
        TC_APPEND(&trace, TC_COMPLETE, i, .thread_slot = 1, .name_slot = 1, .extra = i + MILLION);
    expect_every_job(0, "1000000 events");
}

Test(hostile_sizes, a_size_field_of_32_gigabytes)
{
    start_trace();
    const uint64_t words = UINT32_MAX;
    TC_APPEND(&trace, TC_INSTANT, 1, .thread_slot = 1, .name_slot = 1);
    TC_APPEND_WORDS(&trace, UINT64_C(1) << 40 | words << 4 | 15, 0, (words - 3) * 8, 0x1234);
    expect_every_job(3, "ends in the middle of a record");
}

static void append_zstd_block_header(uint32_t size, bool is_repeated_byte, bool is_last)
{
    const uint32_t header = size << 3 | (uint32_t)is_repeated_byte << 1 | is_last;
    const uint8_t bytes[] = {(uint8_t)header, (uint8_t)(header >> 8), (uint8_t)(header >> 16)};
    cr_assert_eq(tc_buffer_append(&trace, bytes, sizeof bytes), TC_OK);
}

/* The frame is spelled out, since compressing so much would take longer than reading it. */
Test(hostile_sizes, ten_gigabytes_of_zeros_in_a_small_zstd_file)
{
    static const uint8_t frame_header[] = {0x28, 0xb5, 0x2f, 0xfd, 0, (21 - 10) << 3};
    const uint32_t block_size = 1 << 17;
    start_trace();
    trace.size = 0;
    cr_assert_eq(tc_buffer_append(&trace, frame_header, sizeof frame_header), TC_OK);
    append_zstd_block_header(8, false, false);
    tc_append_magic(&trace);
    for (uint64_t size = 0; size < UINT64_C(10000000000); size += block_size) {
        append_zstd_block_header(block_size, true, false);
        tc_append_zeros(&trace, 1);
    }
    append_zstd_block_header(4 * 8, false, true);
    TC_APPEND(&trace, TC_INSTANT, 1);
    expect_every_job(0, "1 event");
}
