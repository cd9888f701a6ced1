#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): declares pthread_setname_np() */

#include "recorder/thread_id.h"
#include "tests/recorder/harness.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

TestSuite(threads_names, .init = tc_make_folder, .fini = tc_remove_folder);

static tc_take take;
static pthread_barrier_t meeting;

typedef struct search {
    uint64_t tid;
    char name[32]; /* the last, which is the one that viewers show */
} search;

static void keep_name(void *state, const tc_record *record)
{
    search *found = state;
    if (record->kind == TC_KERNEL_OBJECT && record->thread.tid == found->tid &&
        record->thread.pid == (uint64_t)getpid())
        (void)snprintf(found->name, sizeof found->name, "%.*s", (int)record->name->size,
                       record->name->bytes);
}

static void expect_name(uint64_t tid, const char *name)
{
    search found = {.tid = tid};
    tc_visit_file(keep_name, &found);
    cr_expect_str_eq(found.name, name);
}

static void open_file(bool mapped)
{
    tc_take_open(&take, mapped ? tc_mapped_file() : tc_file_named("t", TRACECONV_COMPRESSION_NONE),
                 0);
}

static void *record_and_rename(void *tid)
{
    *(uint64_t *)tid = tc_calling_thread_id();
    tc_write_numbered(traceconv_recorder_of_thread(take.recording), 1);
    (void)pthread_setname_np(pthread_self(), "renamed");
    return NULL;
}

static void *rename_and_linger(void *tid)
{
    (void)record_and_rename(tid);
    (void)pthread_barrier_wait(&meeting);
    (void)pthread_barrier_wait(&meeting);
    return NULL;
}

Test(threads_names, a_thread_has_its_latest_pthread_name_whether_or_not_it_has_ended)
{
    cr_assert_eq(pthread_barrier_init(&meeting, NULL, 2), 0);
    for (int mapped = 0; mapped <= 1; mapped++) {
        pthread_t ended, idle;
        uint64_t ended_tid, idle_tid;
        open_file(mapped);
        cr_assert_eq(pthread_create(&ended, NULL, record_and_rename, &ended_tid), 0);
        cr_assert_eq(pthread_create(&idle, NULL, rename_and_linger, &idle_tid), 0);
        cr_assert_eq(pthread_join(ended, NULL), 0);
        (void)pthread_barrier_wait(&meeting);
        tc_take_close(&take);
        (void)pthread_barrier_wait(&meeting);
        cr_assert_eq(pthread_join(idle, NULL), 0);
        expect_name(ended_tid, "renamed");
        expect_name(idle_tid, "renamed");
    }
    cr_assert_eq(pthread_barrier_destroy(&meeting), 0);
}

Test(threads_names, a_mapped_file_has_the_name_from_the_first_event_on)
{
    cr_assert_eq(pthread_setname_np(pthread_self(), "first"), 0);
    open_file(true);
    traceconv_recorder *recorder = traceconv_recorder_of_thread(take.recording);
    expect_name(tc_calling_thread_id(), "first");
    cr_assert_eq(pthread_setname_np(pthread_self(), "second"), 0);
    tc_write_range(recorder, 0, 100);
    expect_name(tc_calling_thread_id(), "second");
    tc_take_close(&take);
}

Test(threads_names, a_name_that_the_program_gives_wins_whichever_recorder_gives_it)
{
    for (int mapped = 0; mapped <= 1; mapped++) {
        traceconv_recorder *earlier, *later;
        open_file(mapped);
        (void)traceconv_recorder_of_thread(take.recording);
        MUST(traceconv_recorder_open(take.recording, NULL, &earlier));
        MUST(traceconv_trace_name_thread(take.recording, "given"));
        MUST(traceconv_recorder_close(traceconv_recorder_of_thread(take.recording)));
        cr_assert_eq(pthread_setname_np(pthread_self(), mapped ? "one" : "another"), 0);
        MUST(traceconv_recorder_open(take.recording, NULL, &later));
        tc_take_close(&take);
        expect_name(tc_calling_thread_id(), "given");
    }
}

Test(threads_names, a_bare_recorder_names_no_thread)
{
    open_file(false);
    tc_write_numbered(tc_plain_recorder(take.recording), 1);
    tc_take_close(&take);
    expect_name(tc_calling_thread_id(), "");
}
