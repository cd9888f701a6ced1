#include "writers/folded/writer.h"

#include "core/limits.h"
#include "core/text.h"
#include "passes/analysis/stacks.h"

#include <stdlib.h>

enum {
    JOB_SIZE = 256 << 10
};

typedef struct folder {
    tc_stacks *stacks;
    bool has_started;
    uint32_t next;  /* the frame to write, or 0 */
    tc_buffer path; /* the latest frame and its ancestors, each followed by ';' */
    size_t path_sizes[TC_MAX_STACK_DEPTH + 2]; /* up to each depth */
} folder;

/* flamegraph.pl takes the "2" of "worker 2 500" for a second column of weights. */
static bool join_last_number(const uint8_t *start, uint8_t *end)
{
    uint8_t *at = end;
    while (at > start && ((at[-1] >= '0' && at[-1] <= '9') || at[-1] == '.'))
        at--;
    if (at == start || at == end || at[-1] != ' ' || *at == '.')
        return false;
    at[-1] = '_';
    return true;
}

/* Changes whatever a reader would take for the end of a frame, or a terminal for a command, and
 * says if there was any. */
static bool respell(uint8_t *start, uint8_t **end)
{
    bool has_changed = false;
    *end = tc_blank_controls(start, *end, &has_changed);
    for (uint8_t *at = start; (at = memchr(at, ';', (size_t)(*end - at)));) {
        *at = ':';
        has_changed = true;
    }
    return join_last_number(start, *end) || has_changed;
}

static tc_status add_to_path(folder *f, uint32_t name, bool should_report)
{
    const tc_names *names = &f->stacks->names;
    const tc_string *text = tc_frame_text(f->stacks, name);
    TC_TRY(tc_buffer_reserve(&f->path, TC_TEXT_GROWTH * (size_t)text->size + 1));
    bool is_replaced = false;
    uint8_t *end = tc_put_utf8(tc_buffer_end(&f->path), text, &is_replaced);
    if (respell(tc_buffer_end(&f->path), &end) && should_report)
        tc_found(names->context, TC_FOUND_RESPELLED_FRAME, tc_names_offset(names, name));
    if (is_replaced && should_report)
        tc_found(names->context, TC_FOUND_INVALID_UTF8, tc_names_offset(names, name));
    *end = ';';
    tc_buffer_end_at(&f->path, end + 1);
    return TC_OK;
}

/* Reports each changed name once, however many stacks it is in. */
static tc_status start(folder *f)
{
    f->has_started = true;
    for (uint32_t name = 0; name < tc_names_count(&f->stacks->names); name++) {
        f->path.size = 0;
        TC_TRY(add_to_path(f, name, true));
    }
    TC_TRY(tc_stacks_link(f->stacks));
    f->next = tc_next_frame(f->stacks, 0);
    return TC_OK;
}

static tc_status write_frame(folder *f, const tc_frame *frame, tc_buffer *output)
{
    f->path.size = f->path_sizes[frame->depth - 1];
    TC_TRY(add_to_path(f, tc_frame_name(frame), false));
    f->path_sizes[frame->depth] = f->path.size;
    if (frame->self == 0)
        return TC_OK;
    TC_TRY(tc_buffer_append(output, f->path.data, f->path.size));
    TC_TRY(tc_buffer_reserve(output, TC_SUM_ROOM));
    tc_buffer_end(output)[-1] = ' ';
    uint8_t *end = tc_put_sum(tc_buffer_end(output), frame->self);
    *end = '\n';
    tc_buffer_end_at(output, end + 1);
    return TC_OK;
}

static tc_status drain(void *state, tc_job *job)
{
    folder *f = state;
    if (!f->has_started)
        TC_TRY(start(f));
    for (; f->next && job->output.size < JOB_SIZE; f->next = tc_next_frame(f->stacks, f->next))
        TC_TRY(write_frame(f, tc_frame_at(f->stacks, f->next), &job->output));
    return job->output.size > 0 ? TC_OK : TC_END;
}

static void destroy(void *state)
{
    folder *f = state;
    tc_buffer_free(&f->path);
    free(f);
}

tc_status tc_add_folded_writer(tc_pipeline *pipeline, tc_subject subject)
{
    tc_stacks *stacks;
    TC_TRY(tc_add_stacks(pipeline, subject, &stacks));
    folder *f = calloc(1, sizeof *f);
    if (!f)
        return TC_ERR_MEMORY;
    f->stacks = stacks;
    tc_pipeline_add(pipeline, (tc_stage){.state = f, .drain = drain, .destroy = destroy});
    return TC_OK;
}
