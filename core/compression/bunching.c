#include "core/compression/bunching.h"

#include <stdlib.h>

enum {
    MAX_BUNCH = 4 /* each costs the memory of a piece */
};

typedef struct bunching {
    tc_buffer queue[MAX_BUNCH]; /* a ring, whose unused buffers are empty */
    size_t oldest;
    size_t count;
    size_t bunch;
    bool releasing;
} bunching;

static tc_status release_oldest(void *state, tc_job *job)
{
    bunching *self = state;
    if (self->count == 0)
        return TC_END;
    tc_buffer_swap(&self->queue[self->oldest], &job->output);
    self->oldest = (self->oldest + 1) % self->bunch;
    self->count--;
    self->releasing = self->count > 0;
    return TC_OK;
}

static tc_status hold_or_release(void *state, tc_job *job)
{
    bunching *self = state;
    if (job->output.size > 0) {
        tc_buffer_swap(&self->queue[(self->oldest + self->count) % self->bunch], &job->output);
        self->count++;
    }
    return self->releasing || self->count == self->bunch ? release_oldest(self, job) : TC_OK;
}

static void destroy(void *state)
{
    bunching *self = state;
    for (size_t i = 0; i < MAX_BUNCH; i++)
        tc_buffer_free(&self->queue[i]);
    free(self);
}

tc_status tc_add_bunching(tc_pipeline *pipeline)
{
    const unsigned threads = pipeline->context->threads;
    if (threads <= 1)
        return TC_OK;
    bunching *self = calloc(1, sizeof *self);
    if (!self)
        return TC_ERR_MEMORY;
    self->bunch = threads < MAX_BUNCH ? threads : MAX_BUNCH;
    tc_pipeline_add(pipeline, (tc_stage){.state = self,
                                         .run = hold_or_release,
                                         .ordered = true,
                                         .drain = release_oldest,
                                         .destroy = destroy});
    return TC_OK;
}
