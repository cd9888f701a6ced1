/* Linked into a copy of the program, this prints the share of a job that cannot run in parallel.
 * Run that with -j1.
 *
 * While one stage drains, all later ones overlap, so with enough cores that takes as long as the
 * slowest of those that are ordered. Work outside a pipeline is all serial. */
#include "core/pipeline.h"

#include <stdio.h>
#include <time.h>

typedef struct timed_stage {
    tc_stage stage;
    double ordered_seconds; /* since the last stage had drained */
} timed_stage;

static timed_stage stages[TC_MAX_STAGES];
static double start;
static double overlapped_seconds;
static bool is_running;

static double now(void)
{
    struct timespec time;
    (void)clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static tc_status time_step(timed_stage *timed, tc_job_function *step, bool is_ordered, tc_job *job)
{
    const double before = now();
    const tc_status status = step(timed->stage.state, job);
    const double seconds = now() - before;
    overlapped_seconds += seconds;
    timed->ordered_seconds += is_ordered ? seconds : 0;
    return status;
}

static void take_out_slowest(void)
{
    double slowest = 0;
    for (size_t i = 0; i < TC_MAX_STAGES; i++) {
        slowest = stages[i].ordered_seconds > slowest ? stages[i].ordered_seconds : slowest;
        stages[i].ordered_seconds = 0;
    }
    overlapped_seconds -= slowest;
}

static tc_status run(void *state, tc_job *job)
{
    timed_stage *timed = state;
    return time_step(timed, timed->stage.run, timed->stage.ordered, job);
}

static tc_status drain(void *state, tc_job *job)
{
    timed_stage *timed = state;
    const tc_status status = time_step(timed, timed->stage.drain, true, job);
    if (status != TC_OK)
        take_out_slowest();
    return status;
}

static void destroy(void *state)
{
    timed_stage *timed = state;
    timed->stage.destroy(timed->stage.state);
    timed->stage = (tc_stage){0};
}

/* The build gives the library's function the name tc_run_untimed, and the one below takes its
 * place. */
#undef tc_pipeline_run
tc_status tc_pipeline_run(tc_pipeline *pipeline);

/* A pipeline that a stage runs counts as that stage's work. */
tc_status tc_pipeline_run(tc_pipeline *pipeline)
{
    if (is_running)
        return tc_run_untimed(pipeline);
    for (size_t i = 0; i < pipeline->stage_count; i++) {
        tc_stage *stage = &pipeline->stages[i];
        stages[i] = (timed_stage){.stage = *stage};
        stage->state = &stages[i];
        stage->run = stage->run ? run : NULL;
        stage->drain = stage->drain ? drain : NULL;
        stage->destroy = destroy;
    }
    is_running = true;
    const tc_status status = tc_run_untimed(pipeline);
    is_running = false;
    for (size_t i = 0; i < pipeline->stage_count; i++)
        pipeline->stages[i] = stages[i].stage;
    return status;
}

__attribute__((constructor)) static void start_clock(void)
{
    start = now();
}

__attribute__((destructor)) static void print_share(void)
{
    (void)fprintf(stderr, "%f\n", 1 - overlapped_seconds / (now() - start));
}
