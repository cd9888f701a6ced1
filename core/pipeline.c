/* Each worker carries a job through as many stages as it can, which keeps the job in that core's
 * cache. When the job must wait for its turn, the worker leaves it and takes up another. */
#include "core/pipeline.h"

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

enum {
    SPARE_JOBS = TC_MAX_JOBS - TC_MAX_WORKERS,
    WORKER_STACK_SIZE = 512 << 10,
    POLLS_BEFORE_SLEEP = 1 << 15, /* about a millisecond */
    POLLS_BEFORE_YIELD = 1 << 9,
    TRIES_BEFORE_SLEEP = 200,
    JOBS_BEFORE_THREADS = 2, /* a small trace is done before a thread could start */
};

typedef struct step {
    tc_job_function *run;
    void *state;
    bool ordered;
    uint64_t turn; /* the number of the job that an ordered step takes next */
} step;

typedef struct ticket {
    tc_job *job;
    uint64_t number;
    size_t step; /* the next one to run; step_count once the job is done */
    bool taken;
} ticket;

/* One stage's drain, and the stages after it. All that changes is guarded by `lock`. */
typedef struct pump {
    step steps[TC_MAX_STAGES];
    size_t step_count;
    ticket tickets[TC_MAX_JOBS]; /* job n has ticket n % ticket_count */
    size_t ticket_count;
    tc_job *jobs;                /* as many as there are tickets */
    bool is_in_use[TC_MAX_JOBS]; /* by a job from `oldest` on */
    pthread_t last_users[TC_MAX_JOBS];
    uint64_t oldest; /* the first job that is not done */
    uint64_t next;   /* the first job that has not started */
    bool source_ended;
    tc_status status;

    pthread_mutex_t lock;
    pthread_cond_t work_to_do;
    unsigned sleeping_workers;
    bool is_polling;
    _Atomic uint64_t finished_steps; /* read without the lock, by the worker that polls */
    pthread_t threads[TC_MAX_WORKERS];
    unsigned thread_count;
    unsigned threads_wanted;
} pump;

/* The lock is held only for moments, which are not worth sleeping through. */
static void lock(pump *p)
{
    for (unsigned i = 0; i < TRIES_BEFORE_SLEEP; i++) {
        if (pthread_mutex_trylock(&p->lock) == 0)
            return;
    }
    pthread_mutex_lock(&p->lock);
}

static ticket *ticket_of(pump *p, uint64_t number)
{
    return &p->tickets[number % p->ticket_count];
}

static bool can_run(const pump *p, const ticket *t)
{
    if (t->taken || t->step == p->step_count)
        return false;
    return !p->steps[t->step].ordered || p->steps[t->step].turn == t->number;
}

static bool can_start_job(const pump *p)
{
    return !p->source_ended && p->steps[0].turn == p->next && p->next - p->oldest < p->ticket_count;
}

static ticket *oldest_runnable(pump *p)
{
    for (uint64_t number = p->oldest; number < p->next; number++) {
        if (can_run(p, ticket_of(p, number)))
            return ticket_of(p, number);
    }
    return NULL;
}

/* A batch's memory is about as large as a core's cache, so a worker takes what it last used. */
static tc_job *take_free_job(pump *p)
{
    size_t chosen = 0;
    while (p->is_in_use[chosen])
        chosen++;
    for (size_t i = chosen; i < p->ticket_count; i++) {
        if (!p->is_in_use[i] && pthread_equal(p->last_users[i], pthread_self())) {
            chosen = i;
            break;
        }
    }
    p->is_in_use[chosen] = true;
    return &p->jobs[chosen];
}

static ticket *choose_work(pump *p, ticket *own)
{
    if (own && can_run(p, own))
        return own;
    ticket *waiting = oldest_runnable(p);
    if (waiting || !can_start_job(p))
        return waiting;
    ticket *fresh = ticket_of(p, p->next);
    fresh->number = p->next++;
    fresh->step = 0;
    fresh->job = take_free_job(p);
    return fresh;
}

static bool is_over(const pump *p)
{
    return p->status != TC_OK || (p->source_ended && p->oldest == p->next);
}

static tc_status run_step(const pump *p, size_t index, tc_job *job)
{
    if (index == 0)
        tc_job_reset(job);
    job->scratch.size = 0;
    return p->steps[index].run(p->steps[index].state, job);
}

static void finish_step(pump *p, ticket *t, tc_status status)
{
    p->steps[t->step++].turn++;
    t->taken = false;
    p->last_users[t->job->slot] = pthread_self();
    p->finished_steps++;
    if (status == TC_END) {
        p->source_ended = true;
        t->step = p->step_count;
    } else if (status != TC_OK && p->status == TC_OK) {
        p->status = status;
    }
    while (p->oldest < p->next && ticket_of(p, p->oldest)->step == p->step_count)
        p->is_in_use[ticket_of(p, p->oldest++)->job->slot] = false;
}

/* Waking a thread takes about as long as a step, so one idle worker polls for a while first. */
static void wait_for_work(pump *p, bool *has_polled)
{
    if (p->is_polling || *has_polled) {
        p->sleeping_workers++;
        pthread_cond_wait(&p->work_to_do, &p->lock);
        p->sleeping_workers--;
        *has_polled = false;
        return;
    }
    const uint64_t seen = p->finished_steps;
    p->is_polling = true;
    pthread_mutex_unlock(&p->lock);
    for (unsigned i = 1; i <= POLLS_BEFORE_SLEEP && p->finished_steps == seen; i++) {
        if (i % POLLS_BEFORE_YIELD == 0)
            sched_yield();
        TC_RELAX();
    }
    lock(p);
    p->is_polling = false;
    *has_polled = p->finished_steps == seen;
}

static void *work(void *state);

/* A thread that cannot start is done without. */
static void start_threads(pump *p)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) == 0) {
        (void)pthread_attr_setstacksize(&attributes, WORKER_STACK_SIZE);
        while (p->thread_count < p->threads_wanted &&
               pthread_create(&p->threads[p->thread_count], &attributes, work, p) == 0)
            p->thread_count++;
        pthread_attr_destroy(&attributes);
    }
    p->threads_wanted = 0;
}

static void *work(void *state)
{
    pump *p = state;
    ticket *own = NULL;
    bool has_polled = false;
    lock(p);
    while (!is_over(p)) {
        own = choose_work(p, own);
        if (!own) {
            wait_for_work(p, &has_polled);
            continue;
        }
        own->taken = true;
        if (p->threads_wanted > 0 && p->next > JOBS_BEFORE_THREADS)
            start_threads(p);
        const bool wake_another =
            p->sleeping_workers > 0 && !p->is_polling && (can_start_job(p) || oldest_runnable(p));
        pthread_mutex_unlock(&p->lock);
        if (wake_another)
            pthread_cond_signal(&p->work_to_do);
        const tc_status status = run_step(p, own->step, own->job);
        lock(p);
        finish_step(p, own, status);
    }
    pthread_cond_broadcast(&p->work_to_do);
    pthread_mutex_unlock(&p->lock);
    return NULL;
}

static void plan_steps(pump *p, const tc_pipeline *pipeline, size_t source)
{
    const tc_stage *stages = pipeline->stages;
    p->steps[p->step_count++] = (step){stages[source].drain, stages[source].state, true, 0};
    for (size_t i = source + 1; i < pipeline->stage_count; i++) {
        if (stages[i].run)
            p->steps[p->step_count++] =
                (step){stages[i].run, stages[i].state, stages[i].ordered, 0};
    }
}

static tc_status drain_stage(const tc_pipeline *pipeline, size_t source, tc_job *jobs)
{
    unsigned workers = pipeline->context->threads;
    if (workers > TC_MAX_WORKERS)
        workers = TC_MAX_WORKERS;
    pump p = {
        .ticket_count = workers > 1 ? workers + SPARE_JOBS : 1,
        .jobs = jobs,
        .threads_wanted = workers > 1 ? workers - 1 : 0,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .work_to_do = PTHREAD_COND_INITIALIZER,
    };
    plan_steps(&p, pipeline, source);
    for (size_t i = 0; i < p.ticket_count; i++)
        p.last_users[i] = pthread_self();

    work(&p);
    for (unsigned i = 0; i < p.thread_count; i++)
        pthread_join(p.threads[i], NULL);
    pthread_cond_destroy(&p.work_to_do);
    pthread_mutex_destroy(&p.lock);
    return p.status;
}

void tc_pipeline_add(tc_pipeline *pipeline, tc_stage stage)
{
    assert(pipeline->stage_count < TC_MAX_STAGES);
    pipeline->stages[pipeline->stage_count++] = stage;
}

tc_status tc_pipeline_run(tc_pipeline *pipeline)
{
    tc_job jobs[TC_MAX_JOBS];
    for (unsigned i = 0; i < TC_MAX_JOBS; i++)
        jobs[i] = (tc_job){.slot = i};

    tc_status status = TC_OK;
    for (size_t i = 0; i < pipeline->stage_count && status == TC_OK; i++) {
        tc_stage *stage = &pipeline->stages[i];
        if (stage->drain)
            status = drain_stage(pipeline, i, jobs);
        if (stage->is_transient) {
            stage->destroy(stage->state);
            *stage = (tc_stage){0};
        }
    }

    for (unsigned i = 0; i < TC_MAX_JOBS; i++)
        tc_job_free(&jobs[i]);
    return status;
}

static tc_status run_from(const tc_pipeline *pipeline, size_t first, tc_job *job)
{
    for (size_t i = first; i < pipeline->stage_count; i++) {
        job->scratch.size = 0;
        if (pipeline->stages[i].run)
            TC_TRY(pipeline->stages[i].run(pipeline->stages[i].state, job));
    }
    return TC_OK;
}

tc_status tc_pipeline_push(const tc_pipeline *pipeline, tc_job *job)
{
    return run_from(pipeline, 0, job);
}

tc_status tc_pipeline_pull(const tc_pipeline *pipeline, size_t *drained_stages, tc_job *job)
{
    for (; *drained_stages < pipeline->stage_count; ++*drained_stages) {
        const tc_stage *stage = &pipeline->stages[*drained_stages];
        tc_job_reset(job);
        job->scratch.size = 0;
        const tc_status status = stage->drain ? stage->drain(stage->state, job) : TC_END;
        if (status != TC_END)
            return status == TC_OK ? run_from(pipeline, *drained_stages + 1, job) : status;
    }
    return TC_END;
}

void tc_job_reset(tc_job *job)
{
    tc_batch_reset(&job->batch);
    job->output.size = 0;
}

void tc_job_free(tc_job *job)
{
    tc_batch_free(&job->batch);
    tc_buffer_free(&job->output);
    tc_buffer_free(&job->scratch);
}

void tc_pipeline_free(tc_pipeline *pipeline)
{
    while (pipeline->stage_count > 0) {
        const tc_stage *stage = &pipeline->stages[--pipeline->stage_count];
        if (stage->destroy)
            stage->destroy(stage->state);
    }
}

void *tc_pipeline_add_copy(tc_pipeline *pipeline, tc_stage stage, const void *initial, size_t size)
{
    stage.state = malloc(size);
    if (stage.state)
        tc_pipeline_add(pipeline, stage);
    return stage.state ? memcpy(stage.state, initial, size) : NULL;
}
