#include "tests/recorder/harness.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    THREADS = 4,
    EVENTS = 3000, /* for each of them */
};

typedef struct worker {
    pthread_t thread;
    traceconv_recording *recording;
    uint64_t first_number;
} worker;

static void *write_own_range(void *state)
{
    const worker *self = state;
    traceconv_recorder *recorder = traceconv_recorder_of_thread(self->recording);
    (void)traceconv_trace_name_thread(self->recording, "worker");
    for (uint64_t i = 0; i < EVENTS; i++)
        tc_write_numbered(recorder, self->first_number + i);
    return NULL;
}

static void start_workers(worker workers[THREADS], traceconv_recording *recording)
{
    for (size_t i = 0; i < THREADS; i++) {
        workers[i] = (worker){.recording = recording, .first_number = i * EVENTS};
        cr_assert_eq(pthread_create(&workers[i].thread, NULL, write_own_range, &workers[i]), 0);
    }
}

static void join_workers(const worker workers[THREADS])
{
    for (size_t i = 0; i < THREADS; i++)
        cr_assert_eq(pthread_join(workers[i].thread, NULL), 0);
}

typedef struct progress {
    uint64_t tid[THREADS];
    uint64_t last[THREADS];
} progress;

/* Each worker's events are on one thread of its own, in order and without gaps. */
static void check_event(void *state, const tc_record *record)
{
    progress *seen = state;
    if (!tc_is_event(record))
        return;
    const uint64_t number = record->fxt.ticks;
    const size_t own = number / EVENTS;
    if (seen->tid[own] && (seen->tid[own] != record->thread.tid || seen->last[own] + 1 != number))
        cr_assert_fail("event %llu is out of place", (unsigned long long)number);
    seen->tid[own] = record->thread.tid;
    seen->last[own] = number;
}

static uint64_t check_and_free(const tc_take *take)
{
    tc_visit_trace(tc_take_bytes(take), check_event, &(progress){0});
    const uint64_t events = tc_summarise(tc_take_bytes(take)).events;
    free(take->data);
    return events;
}

Test(threads_recording, threads_share_a_trace_whose_destination_comes_late)
{
    tc_take take;
    worker workers[THREADS];
    tc_take_open(&take, NULL, 256);
    start_workers(workers, take.recording);
    MUST(traceconv_recording_set_destination(take.recording, tc_take_memory(&take, 0)));
    join_workers(workers);
    tc_take_close(&take);
    cr_assert_eq(check_and_free(&take), THREADS * EVENTS);
}

Test(threads_recording, a_ring_is_dumped_while_threads_record_and_exit)
{
    tc_take take;
    worker workers[THREADS];
    traceconv_destination *ring;
    MUST(traceconv_destination_ring(5000, &ring));
    tc_take_open(&take, ring, 256);
    start_workers(workers, take.recording);
    for (unsigned i = 0; i < 20; i++) {
        MUST(traceconv_recording_dump(take.recording, tc_take_memory(&take, 0)));
        (void)check_and_free(&take);
    }
    join_workers(workers);
    MUST(traceconv_recording_dump(take.recording, tc_take_memory(&take, 0)));
    cr_assert_gt(check_and_free(&take), 100);
    tc_take_close(&take);
}

typedef struct handover {
    traceconv_category *category;
    uint64_t id;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    enum {
        STARTED,
        RECORDED,
        CLOSED
    } stage;
} handover;

static void reach(handover *shared, unsigned stage)
{
    pthread_mutex_lock(&shared->lock);
    shared->stage = stage;
    pthread_cond_broadcast(&shared->changed);
    pthread_mutex_unlock(&shared->lock);
}

static void wait_for(handover *shared, unsigned stage)
{
    pthread_mutex_lock(&shared->lock);
    while (shared->stage != stage)
        pthread_cond_wait(&shared->changed, &shared->lock);
    pthread_mutex_unlock(&shared->lock);
}

static void *end_interval_and_linger(void *state)
{
    handover *shared = state;
    TRACECONV_INTERVAL_END(shared->category, shared->id, "job");
    reach(shared, RECORDED);
    wait_for(shared, CLOSED);
    return NULL;
}

static void keep_interval(void *state, const tc_record *record)
{
    if (record->kind == TC_ASYNC_BEGIN || record->kind == TC_ASYNC_END)
        ((tc_record *)state)[record->kind == TC_ASYNC_END] = *record;
}

Test(threads_recording, closing_flushes_an_idle_thread_that_ended_an_interval)
{
    tc_take take;
    handover shared = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    pthread_t thread;
    tc_take_open(&take, tc_take_memory(&take, 0), 0);
    MUST(traceconv_category_get(take.recording, "jobs", &shared.category));
    shared.id = traceconv_interval_id_new(shared.category);
    TRACECONV_INTERVAL_BEGIN(shared.category, shared.id, "job");
    cr_assert_eq(pthread_create(&thread, NULL, end_interval_and_linger, &shared), 0);
    wait_for(&shared, RECORDED);
    tc_take_close(&take);
    reach(&shared, CLOSED);
    cr_assert_eq(pthread_join(thread, NULL), 0);

    tc_record ends[2] = {{0}};
    tc_visit_trace(tc_take_bytes(&take), keep_interval, ends);
    cr_assert(ends[0].kind == TC_ASYNC_BEGIN && ends[1].kind == TC_ASYNC_END);
    cr_assert(ends[0].as.id == ends[1].as.id && ends[0].thread.tid != ends[1].thread.tid);
    free(take.data);
}

Test(threads_recording, a_thread_that_closes_its_recorder_gets_a_new_one)
{
    tc_take take;
    tc_take_open(&take, tc_take_memory(&take, 0), 0);
    for (uint64_t number = 0; number < 2; number++) {
        tc_write_numbered(traceconv_recorder_of_thread(take.recording), number);
        MUST(traceconv_recorder_close(traceconv_recorder_of_thread(take.recording)));
    }
    tc_take_close(&take);
    cr_assert_eq(check_and_free(&take), 2);
}
