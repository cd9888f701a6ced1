/* What exit(), a kill and fork() leave in a trace. Each program under test is a child process. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): defines MAP_ANONYMOUS */

#include "tests/recorder/harness.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(threads_process, .init = tc_make_folder, .fini = tc_remove_folder);

enum {
    THREADS = 4,
    BUSY_THREADS = 2, /* the first ones, which record until the process is gone */
    FEW_EVENTS = 300,
    MOST_EVENTS = 100000,
    HANG_SECONDS = 120,
};

typedef enum file_kind {
    PLAIN,
    GZIP,
    ZSTD,
    MAPPED,
    FILE_KINDS
} file_kind;

static file_kind kind;
static traceconv_recording *recording;
static traceconv_category *category;

/* How many events each thread has finished, in memory that is shared with the test. */
typedef struct progress {
    _Atomic uint64_t finished[THREADS];
    uint64_t before_the_end[THREADS];
} progress;
static progress *shared;

static bool is_child;

/* A child has the memory of the test runner's threads, but not the stacks that lead to it. */
int __lsan_is_turned_off(void) /* NOLINT(bugprone-reserved-identifier): the sanitizer's name */
{
    return is_child;
}

/* Criterion's assertions are not for a child. */
static void require(bool condition)
{
    if (!condition)
        abort();
}

static void open_recording(traceconv_destination *destination)
{
    require(traceconv_recording_open(destination, NULL, &recording) == TRACECONV_OK &&
            traceconv_category_get(recording, "c", &category) == TRACECONV_OK);
}

static void open_file(void)
{
    static const traceconv_compression compressions[] = {
        TRACECONV_COMPRESSION_NONE, TRACECONV_COMPRESSION_GZIP, TRACECONV_COMPRESSION_ZSTD};
    traceconv_destination *file;
    require((kind == MAPPED
                 ? traceconv_destination_mapped_file(tc_path, &file)
                 : traceconv_destination_file(tc_path, compressions[kind], &file)) == TRACECONV_OK);
    open_recording(file);
}

/* Returns its wait status. */
static int run_child(void (*program)(void))
{
    const pid_t child = fork();
    if (child == 0) {
        is_child = true;
        (void)alarm(HANG_SECONDS);
        program();
        exit(EXIT_SUCCESS);
    }
    int status = -1;
    require(waitpid(child, &status, 0) == child);
    return status;
}

static int run_program(void (*program)(void))
{
    if (!shared)
        shared =
            mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    cr_assert_neq(shared, MAP_FAILED);
    *shared = (progress){0};
    tc_name_file("t");
    return run_child(program);
}

static _Noreturn void idle(void)
{
    for (;;)
        (void)pause();
}

static void record_until(size_t thread, uint64_t count)
{
    for (uint64_t number = shared->finished[thread]; number < count; number++) {
        TRACECONV_TRACE_INSTANT(category, "step", "%zu %llu of thread number %zu", thread,
                                (unsigned long long)number, thread);
        shared->finished[thread] = number + 1;
    }
}

static void *work(void *finished)
{
    const size_t thread = (size_t)((_Atomic uint64_t *)finished - shared->finished);
    record_until(thread, thread < BUSY_THREADS ? MOST_EVENTS : FEW_EVENTS);
    idle();
}

static void start_thread(void *(*run)(void *), void *state)
{
    pthread_t thread;
    require(pthread_create(&thread, NULL, run, state) == 0 && pthread_detach(thread) == 0);
}

/* The calling thread is the last of them. */
static void start_work(void)
{
    open_file();
    record_until(THREADS - 1, FEW_EVENTS);
    for (size_t i = 0; i < THREADS - 1; i++)
        start_thread(work, (void *)&shared->finished[i]);
    for (size_t i = 0; i < THREADS; i++) {
        while (shared->finished[i] < FEW_EVENTS)
            (void)sched_yield();
    }
    for (size_t i = 0; i < THREADS; i++)
        shared->before_the_end[i] = shared->finished[i];
}

/* Each thread's events are whole, and numbered from 0 without a gap. */
static void count_step(void *state, const tc_record *record)
{
    uint64_t *counts = state;
    if (!tc_is_event(record))
        return;
    const tc_string *message = record->arg_count == 1 ? record->args[0].value.string : NULL;
    const size_t thread = message ? (size_t)(message->bytes[0] - '0') % THREADS : 0;
    char expected[64];
    (void)snprintf(expected, sizeof expected, "%zu %llu of thread number %zu", thread,
                   (unsigned long long)counts[thread]++, thread);
    if (!message || !tc_string_equals(message, expected))
        cr_assert_fail("\"%s\" is not next in a file of kind %u", expected, kind);
}

static void expect_steps_from_before_the_end(void)
{
    uint64_t counts[THREADS] = {0};
    tc_visit_file(count_step, counts);
    for (size_t i = 0; i < THREADS; i++) {
        cr_expect_geq(counts[i], shared->before_the_end[i], "thread %zu, kind %u", i, kind);
        cr_expect_leq(counts[i], shared->finished[i] + 1);
    }
}

static void *call_exit(void *unused)
{
    (void)unused;
    exit(EXIT_SUCCESS);
}

static void exit_on_another_thread(void)
{
    start_work();
    start_thread(call_exit, NULL);
    idle();
}

Test(threads_process, exit_keeps_the_finished_events_of_running_and_idle_threads)
{
    for (kind = PLAIN; kind < FILE_KINDS; kind++) {
        cr_assert_eq(run_program(kind % 2 ? start_work : exit_on_another_thread), 0);
        expect_steps_from_before_the_end();
        cr_expect_eq(tc_findings_in_file(TC_FOUND_NOT_CLOSED), 0);
    }
}

static void be_killed(void)
{
    start_work();
    (void)raise(SIGKILL);
}

Test(threads_process, a_mapped_file_keeps_every_event_of_a_killed_process)
{
    kind = MAPPED;
    const int status = run_program(be_killed);
    cr_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    for (size_t i = 0; i < THREADS; i++)
        shared->before_the_end[i] = shared->finished[i];
    expect_steps_from_before_the_end();
    cr_expect_eq(tc_findings_in_file(TC_FOUND_NOT_CLOSED), 1);
}

static void begin_an_event(traceconv_recorder *recorder)
{
    (void)traceconv_fast_event(traceconv_recorder_cursor(recorder),
                               traceconv_fast_header(TRACECONV_ASYNC_BEGIN, 1, 0, 1, 0, 0));
}

static void exit_within_events(void)
{
    traceconv_recorder *other;
    open_file();
    require(traceconv_recorder_open(recording, NULL, &other) == TRACECONV_OK);
    tc_write_range(other, 0, 3);
    tc_write_range(traceconv_recorder_of_thread(recording), 3, 5);
    begin_an_event(other);
    begin_an_event(traceconv_recorder_of_thread(recording));
}

Test(threads_process, exit_leaves_out_events_that_are_not_finished)
{
    for (kind = PLAIN; kind < FILE_KINDS; kind++) {
        cr_assert_eq(run_program(exit_within_events), 0);
        cr_expect_eq(tc_summarise_file().events, 5);
    }
}

static void record_and_close(void)
{
    uint64_t dropped;
    record_until(0, 2 * FEW_EVENTS);
    require(traceconv_recording_close(recording, &dropped) == TRACECONV_OK && dropped == 0);
}

static void close_in_an_exit_handler(void)
{
    require(atexit(record_and_close) == 0);
    open_file();
    record_until(0, FEW_EVENTS);
}

Test(threads_process, the_programs_own_exit_handlers_come_first)
{
    kind = GZIP;
    cr_assert_eq(run_program(close_in_an_exit_handler), 0);
    cr_expect_eq(tc_summarise_file().events, 2 * FEW_EVENTS);
}

/* A destination of the program's, which writes to the test's file. */
static struct {
    int fd;
    bool asks_for_exit;
    bool exits_in_append;
} custom;

static traceconv_status append_to_fd(void *state, const void *records, size_t size)
{
    (void)state;
    if (custom.exits_in_append && size > sizeof(uint64_t))
        exit(EXIT_SUCCESS);
    return write(custom.fd, records, size) == (ssize_t)size ? TRACECONV_OK : TRACECONV_ERR_WRITE;
}

static void do_nothing(void)
{
}

static void exit_at_once(void)
{
    _exit(EXIT_SUCCESS);
}

static void note_exit(void *state)
{
    (void)state;
    shared->before_the_end[0]++;
    require(run_child(exit_at_once) == 0);
}

static void record_to_custom(void)
{
    const traceconv_destination_callbacks callbacks = {.size = sizeof callbacks,
                                                       .append = append_to_fd,
                                                       .at_exit =
                                                           custom.asks_for_exit ? note_exit : NULL};
    traceconv_destination *destination;
    custom.fd = open(tc_path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    require(traceconv_destination_custom(&callbacks, NULL, &destination) == TRACECONV_OK);
    open_recording(NULL);
    require(traceconv_recording_set_destination(recording, destination) == TRACECONV_OK);
    record_until(0, custom.exits_in_append ? MOST_EVENTS : FEW_EVENTS);
}

Test(threads_process, exit_calls_a_custom_destination_only_if_it_asks_and_is_not_the_caller)
{
    for (unsigned i = 0; i < 3; i++) {
        custom.asks_for_exit = i > 0;
        custom.exits_in_append = i == 2;
        cr_assert_eq(run_program(record_to_custom), 0);
        cr_expect_eq(tc_summarise_file().events, i == 1 ? FEW_EVENTS : 0);
        cr_expect_eq(shared->before_the_end[0], i == 1);
    }
}

static void use_inherited_handles(void)
{
    traceconv_destination *discard;
    for (unsigned i = 0; i < 5000; i++)
        TRACECONV_TRACE_INSTANT(category, "of the child");
    require(traceconv_trace_name_thread(recording, "child") == TRACECONV_OK &&
            traceconv_recorder_flush(traceconv_recorder_of_thread(recording)) ==
                TRACECONV_ERR_USAGE &&
            traceconv_destination_discard(&discard) == TRACECONV_OK &&
            traceconv_recording_dump(recording, discard) == TRACECONV_ERR_USAGE &&
            traceconv_recording_close(recording, NULL) == TRACECONV_OK);
}

static pthread_key_t last_key;

/* Ends a process in the second round of its thread's destructors, so after the library's. The
 * sanitizers do not survive an exit that comes later still. */
static void exit_after_destructors(void *round)
{
    if (round == &last_key)
        _exit(EXIT_SUCCESS);
    require(pthread_setspecific(last_key, &last_key) == 0);
}

/* The child's copy of this thread returns, which closes its recorder. */
static void *fork_and_return(void *unused)
{
    record_until(1, FEW_EVENTS);
    int status = 0;
    const pid_t child = fork();
    if (child == 0)
        require(pthread_key_create(&last_key, exit_after_destructors) == 0 &&
                pthread_setspecific(last_key, &is_child) == 0);
    else
        require(waitpid(child, &status, 0) == child && status == 0);
    return unused;
}

static void fork_in_every_way(void)
{
    pthread_t thread;
    open_file();
    record_until(0, FEW_EVENTS);
    require(run_child(do_nothing) == 0 && run_child(use_inherited_handles) == 0);
    require(pthread_create(&thread, NULL, fork_and_return, NULL) == 0 &&
            pthread_join(thread, NULL) == 0);
    record_and_close();
}

Test(threads_process, a_forked_child_writes_nothing_to_its_parents_trace)
{
    for (kind = PLAIN; kind < FILE_KINDS; kind++) {
        uint64_t counts[THREADS] = {0};
        cr_assert_eq(run_program(fork_in_every_way), 0);
        tc_visit_file(count_step, counts);
        cr_expect(counts[0] == 2 * FEW_EVENTS && counts[1] == FEW_EVENTS, "kind %u", kind);
    }
}

static void record_anew(void)
{
    open_file();
    record_until(0, 2 * FEW_EVENTS);
}

Test(threads_process, a_forked_child_can_have_a_recording_of_its_own)
{
    tc_take take;
    kind = MAPPED;
    tc_take_open(&take, tc_take_memory(&take, 0), 0);
    tc_write_range(traceconv_recorder_of_thread(take.recording), 0, 10);
    cr_assert_eq(run_program(record_anew), 0);
    tc_take_close(&take);
    cr_expect_eq(tc_summarise_file().events, 2 * FEW_EVENTS);
    cr_expect_eq(tc_summarise(tc_take_bytes(&take)).events, 10);
    free(take.data);
}
