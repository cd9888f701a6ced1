/* Runs batches through a row of stages, on several threads, with a result that does not depend on
 * how many. */
#ifndef TC_CORE_PIPELINE_H
#define TC_CORE_PIPELINE_H

#include "core/batch.h"
#include "core/context.h"

enum {
    TC_MAX_WORKERS = 8,
    TC_MAX_JOBS = TC_MAX_WORKERS + 2,
    TC_MAX_STAGES = 56
};

/* One batch on its way. The batch and both buffers start empty. */
typedef struct tc_job {
    tc_batch batch;
    tc_buffer output;  /* what a writer made of the batch */
    tc_buffer scratch; /* for any stage to use while it has the job */
    unsigned slot;     /* below TC_MAX_JOBS, and unique among the jobs under way */
} tc_job;

typedef tc_status tc_job_function(void *state, tc_job *job);

/* Any of the functions may be NULL. */
typedef struct tc_stage {
    void *state;
    /* Works on a job in place. It also sees jobs that earlier stages have emptied. */
    tc_job_function *run;
    /* Whether `run` takes jobs one at a time, in order. If not, it must not change `state`, but
     * for what it keeps by job->slot. */
    bool ordered;
    /* Called once all earlier stages have drained, until it returns TC_END. Each TC_OK fills a job
     * with what the stage held back, and sends it through the later stages. A reader is a first
     * stage that only drains. */
    tc_job_function *drain;
    void (*destroy)(void *state);
    /* Nothing else uses its state, so tc_pipeline_run() destroys it as soon as its work is done. */
    bool is_transient;
} tc_stage;

/* Zeroed but for its context, a pipeline is empty and ready. */
typedef struct tc_pipeline {
    tc_context *context;
    tc_stage stages[TC_MAX_STAGES];
    size_t stage_count;
} tc_pipeline;

/* Appends a stage, and takes over its state. */
void tc_pipeline_add(tc_pipeline *pipeline, tc_stage stage);

/* Appends a stage whose state is a copy of `initial`, and returns that. NULL if out of memory. */
void *tc_pipeline_add_copy(tc_pipeline *pipeline, tc_stage stage, const void *initial, size_t size);

/* Drains each stage in turn, and returns TC_OK or the first failure. */
tc_status tc_pipeline_run(tc_pipeline *pipeline);

/* For a caller that supplies the batches: takes one job through every stage, on this thread.
 * tc_pipeline_run() then finishes the work. */
tc_status tc_pipeline_push(const tc_pipeline *pipeline, tc_job *job);

/* For a caller that takes the batches: fills `job` with the next one to leave the last stage, on
 * this thread. *drained_stages starts at 0. Returns what a stage's `drain` does. */
tc_status tc_pipeline_pull(const tc_pipeline *pipeline, size_t *drained_stages, tc_job *job);

void tc_job_reset(tc_job *job);
void tc_job_free(tc_job *job);

void tc_pipeline_free(tc_pipeline *pipeline);

#endif
