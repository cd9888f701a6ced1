#include "passes/analysis/stacks.h"

#include "core/limits.h"
#include "core/losses.h"

#include <stdlib.h>

#define NO_PARENT UINT64_MAX
/* Keeps a thread apart from a function of its name. */
#define OWNER_SITE UINT32_MAX

typedef struct thread_root {
    tc_key thread;
    uint32_t frame;
    uint64_t name; /* that its latest sample gave it */
} thread_root;

typedef struct sibling {
    const tc_string *text;
    uint32_t parent;
    uint32_t number;
} sibling;

tc_stack_source tc_stacks_source(const tc_stacks *stacks)
{
    const uint64_t kinds = stacks->subject.selected->facts.kinds;
    if (tc_goes_by_samples(stacks->subject))
        return TC_STACKS_OF_SAMPLES;
    if (kinds & (TC_KIND(TC_BEGIN) | TC_KIND(TC_COMPLETE)))
        return TC_STACKS_OF_SLICES;
    return kinds & TC_KIND(TC_ASYNC_BEGIN) ? TC_STACKS_OF_SPANS : TC_STACKS_OF_SLICES;
}

/* Past the limits, a frame gets just one more child, "(other)", which takes all that is below. */
static TC_COLD tc_status add_frame(tc_stacks *stacks, tc_key key, uint64_t offset, tc_frame **frame)
{
    tc_frame *parent = tc_frame_at(stacks, (uint32_t)key.first);
    const uint32_t depth = parent->depth + 1;
    if (parent->depth > 0 && tc_frame_name(parent) == TC_OTHER_NAME) {
        *frame = parent;
        return TC_OK;
    }
    if ((uint32_t)key.second == TC_OTHER_NAME)
        key.second = TC_OTHER_NAME;
    if (key.second != TC_OTHER_NAME &&
        (stacks->frames.count > TC_MAX_STACKS || depth > TC_MAX_STACK_DEPTH)) {
        tc_found(stacks->names.context, TC_FOUND_GROUPED, offset);
        key.second = TC_OTHER_NAME;
    }
    *frame = tc_table_get(&stacks->frames, key);
    if (!*frame)
        return TC_ERR_MEMORY;
    (*frame)->depth = depth;
    return TC_OK;
}

/* Moves *number from a frame to its child of this name. */
TC_INLINE tc_status descend_at(tc_stacks *stacks, const tc_string *text, uint32_t site,
                               uint64_t offset, uint32_t *number)
{
    uint32_t name = 0;
    TC_TRY(tc_names_number(&stacks->names, text, offset, &name));
    const tc_key key = {*number, (uint64_t)site << 32 | name};
    tc_frame *child = tc_table_find(&stacks->frames, key);
    if (TC_UNLIKELY(!child))
        TC_TRY(add_frame(stacks, key, offset, &child));
    *number = (uint32_t)(child - tc_frame_at(stacks, 0));
    return TC_OK;
}

TC_INLINE tc_status descend(tc_stacks *stacks, const tc_string *text, uint64_t offset,
                            uint32_t *number)
{
    return descend_at(stacks, text, 0, offset, number);
}

static tc_status descend_to_owner(tc_stacks *stacks, const tc_string *text, bool is_process,
                                  uint64_t offset, uint32_t *number)
{
    if (text->size == 0)
        return TC_OK;
    TC_TRY(descend_at(stacks, text, stacks->take_sample ? OWNER_SITE : 0, offset, number));
    tc_frame_at(stacks, *number)->is_owner = true;
    tc_frame_at(stacks, *number)->is_process = is_process;
    return TC_OK;
}

static tc_status find_root(tc_stacks *stacks, const tc_record *event, uint32_t *number)
{
    const tc_tracks *tracks = &stacks->subject.whole->tracks;
    const tc_string *own_name = event->kind == TC_BACKTRACE ? event->name : &tc_empty_string;
    thread_root *root = tc_table_find(&stacks->threads, tc_thread_key(event->thread));
    if (!root || root->name != tc_name_key(own_name)) {
        if (!root && stacks->threads.count == TC_MAX_THREADS)
            return tc_fail_limit(stacks->names.context, event->offset, TC_MAX_THREADS, "threads");
        root = tc_table_get(&stacks->threads, tc_thread_key(event->thread));
        if (!root)
            return TC_ERR_MEMORY;
        root->frame = 0;
        root->name = tc_name_key(own_name);
        TC_TRY(descend_to_owner(stacks, tc_process_name(tracks, event->thread.pid), true,
                                event->offset, &root->frame));
        /* An async span belongs to no one thread. */
        if (event->kind != TC_ASYNC_BEGIN)
            TC_TRY(descend_to_owner(
                stacks, own_name->size ? own_name : tc_thread_name(tracks, event->thread), false,
                event->offset, &root->frame));
    }
    *number = root->frame;
    return TC_OK;
}

/* A slice's tally is its frame, or 0 if it is left out. */
static tc_status begin_slice(void *state, tc_slice *slice, const tc_slice *parent,
                             const tc_record *begin)
{
    tc_stacks *stacks = state;
    if (slice->is_async && tc_stacks_source(stacks) != TC_STACKS_OF_SPANS) {
        tc_found(stacks->names.context, TC_FOUND_NOT_STACKED, begin->offset);
        tc_lose_further_events(&stacks->names.context->report, TC_FOUND_NOT_STACKED,
                               1); /* its end */
        return TC_OK;
    }
    if (TC_LIKELY(parent))
        slice->tally = parent->tally;
    else
        TC_TRY(find_root(stacks, begin, &slice->tally));
    if (slice->is_async && !parent && begin->category->size > 0)
        TC_TRY(descend(stacks, begin->category, begin->offset, &slice->tally));
    return descend(stacks, begin->name, begin->offset, &slice->tally);
}

static tc_status end_slice(void *state, tc_job *job, const tc_slice *slice, const tc_record *end)
{
    (void)job;
    (void)end;
    if (slice->tally)
        tc_frame_at(state, slice->tally)->self += tc_self_time(slice);
    return TC_OK;
}

TC_INLINE tc_status descend_to_sampled(tc_stacks *stacks, const tc_arg *frame, uint64_t offset,
                                       uint32_t *number)
{
    uint32_t site = 0;
    tc_frame_name_room room;
    if (stacks->take_sample && frame->name->size > 0)
        TC_TRY(tc_names_number(&stacks->sites, frame->name, offset, &site));
    return descend_at(stacks, tc_function_of(frame, &room), site, offset, number);
}

static tc_status add_sample(void *state, const tc_record *sample)
{
    tc_stacks *stacks = state;
    uint64_t weight = 0;
    if (!stacks->take_sample && !tc_weigh(&stacks->weigher, sample, &weight))
        return TC_OK;
    const uint32_t count = tc_frame_count(sample);
    uint32_t number = 0;
    TC_TRY(find_root(stacks, sample, &number));
    if (count == 0)
        TC_TRY(descend(stacks, &tc_empty_string, sample->offset, &number));
    for (uint32_t i = count; i > 0; i--)
        TC_TRY(descend_to_sampled(stacks, &sample->args[i - 1], sample->offset, &number));
    tc_frame_at(stacks, number)->self += weight;
    return stacks->take_sample ? stacks->take_sample(stacks->taker, number, sample) : TC_OK;
}

tc_site tc_frame_site(const tc_stacks *stacks, const tc_frame *frame)
{
    const uint32_t site = (uint32_t)(frame->parent_and_name.second >> 32);
    return tc_unpack_site(site && site != OWNER_SITE ? tc_names_text(&stacks->sites, site)
                                                     : &tc_empty_string);
}

static int compare_siblings(const void *first, const void *second)
{
    const sibling *a = first;
    const sibling *b = second;
    if (a->parent != b->parent)
        return a->parent < b->parent ? -1 : 1;
    const int order = tc_compare_names(a->text, b->text);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

tc_status tc_stacks_link(tc_stacks *stacks)
{
    const uint32_t count = (uint32_t)stacks->frames.count - 1;
    if (count == 0)
        return TC_OK;
    sibling *sorted = malloc(count * sizeof *sorted);
    if (!sorted)
        return TC_ERR_MEMORY;
    for (uint32_t i = 0; i < count; i++) {
        const tc_frame *frame = tc_frame_at(stacks, i + 1);
        sorted[i] =
            (sibling){tc_frame_text(stacks, tc_frame_name(frame)), tc_frame_parent(frame), i + 1};
    }
    qsort(sorted, count, sizeof *sorted, compare_siblings);
    for (uint32_t i = count; i > 0; i--) {
        tc_frame *parent = tc_frame_at(stacks, sorted[i - 1].parent);
        tc_frame_at(stacks, sorted[i - 1].number)->next_sibling = parent->first_child;
        parent->first_child = sorted[i - 1].number;
    }
    free(sorted);
    return TC_OK;
}

uint32_t tc_next_frame(const tc_stacks *stacks, uint32_t number)
{
    const tc_frame *frame = tc_frame_at(stacks, number);
    if (frame->first_child)
        return frame->first_child;
    while (frame->depth > 0 && !frame->next_sibling)
        frame = tc_frame_at(stacks, tc_frame_parent(frame));
    return frame->next_sibling;
}

const tc_string *tc_frame_text(const tc_stacks *stacks, uint32_t name)
{
    static const tc_string unnamed = TC_STRING("(unnamed)");
    const tc_string *text = tc_names_text(&stacks->names, name);
    return text->size > 0 ? text : &unnamed;
}

static void destroy(void *state)
{
    tc_stacks *stacks = state;
    tc_names_free(&stacks->names);
    tc_names_free(&stacks->sites);
    tc_table_free(&stacks->frames);
    tc_table_free(&stacks->threads);
    free(stacks);
}

tc_status tc_add_stacks(tc_pipeline *pipeline, tc_subject subject, tc_stacks **stacks)
{
    tc_stacks *self = *stacks = malloc(sizeof *self);
    if (!self)
        return TC_ERR_MEMORY;
    *self = (tc_stacks){.subject = subject,
                        .names = tc_names_new(pipeline->context),
                        .sites = tc_names_new(pipeline->context),
                        .weigher.context = pipeline->context,
                        .frames = TC_TABLE_OF(tc_frame),
                        .threads = TC_TABLE_OF(thread_root)};
    tc_pipeline_add(pipeline, (tc_stage){.state = self, .destroy = destroy});
    if (!tc_table_add(&self->frames, (tc_key){NO_PARENT, 0}))
        return TC_ERR_MEMORY;
    return tc_add_slice_walk(pipeline, subject,
                             (tc_slice_visitor){.state = self,
                                                .begin = begin_slice,
                                                .end = end_slice,
                                                .sample = add_sample,
                                                .makes_stacks = true});
}
