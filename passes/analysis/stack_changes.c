#include "passes/analysis/stack_changes.h"

#include "core/limits.h"

#include <stdlib.h>

tc_stack_changes tc_stack_changes_new(tc_context *context)
{
    return (tc_stack_changes){
        .tree = {.names = tc_names_new(context), .frames = TC_TABLE_OF(tc_frame)}};
}

void tc_stack_changes_free(tc_stack_changes *changes)
{
    tc_names_free(&changes->tree.names);
    tc_table_free(&changes->tree.frames);
    tc_buffer_free(&changes->frames);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Masks each number that is a word of its own, but not those of "python3.10". */
static uint32_t mask_numbers(const tc_string *name, char *masked)
{
    static const char separators[] = " -_/:#([";
    uint32_t size = 0;
    for (uint32_t i = 0; i < name->size; i++) {
        const bool starts_word =
            i == 0 || memchr(separators, name->bytes[i - 1], sizeof separators - 1);
        const bool is_masked = starts_word && is_digit(name->bytes[i]);
        masked[size++] = is_masked ? '#' : name->bytes[i];
        while (is_masked && i + 1 < name->size && is_digit(name->bytes[i + 1]))
            i++;
    }
    return size;
}

static tc_status number_name(tc_stack_changes *changes, const tc_stacks *run, const tc_frame *frame,
                             uint32_t *number)
{
    const tc_string *name = tc_names_text(&run->names, tc_frame_name(frame));
    char masked[TC_MAX_SUMMARY_NAME_SIZE + TC_SLACK];
    tc_string steady = {.bytes = name->bytes, .size = tc_size_without_serial(name)};
    if (frame->is_owner) {
        memset(masked, 0, sizeof masked);
        steady = (tc_string){.bytes = masked, .size = mask_numbers(name, masked)};
    }
    const bool is_changed = frame->is_owner || steady.size < name->size;
    return tc_names_number(&changes->tree.names, is_changed ? &steady : name, TC_NOWHERE, number);
}

/* Moves *number from a frame to its child. Past the limit, the frame takes its child's weight. */
static tc_status descend(tc_stack_changes *changes, uint32_t name, bool is_owner, uint32_t *number)
{
    tc_stacks *tree = &changes->tree;
    const tc_key key = {*number, name};
    tc_frame *child = tc_table_find(&tree->frames, key);
    if (!child && tree->frames.count > TC_MAX_STACKS) {
        tc_found(tree->names.context, TC_FOUND_GROUPED, TC_NOWHERE);
        return TC_OK;
    }
    if (!child && !(child = tc_table_add(&tree->frames, key)))
        return TC_ERR_MEMORY;
    child->depth = tc_frame_at(tree, *number)->depth + 1;
    child->is_owner = is_owner;
    *number = (uint32_t)tc_table_index_of(&tree->frames, child);
    return tc_extend_zeroed(&changes->frames, tree->frames.count, sizeof(tc_frame_change));
}

/* `places` gets the number in the tree of each frame of the run. */
static tc_status add_frames(tc_stack_changes *changes, const tc_stacks *run, tc_side side,
                            uint32_t *places)
{
    for (uint32_t i = 1; i < run->frames.count; i++) {
        const tc_frame *frame = tc_frame_at(run, i);
        uint32_t name = 0;
        TC_TRY(number_name(changes, run, frame, &name));
        places[i] = places[tc_frame_parent(frame)];
        TC_TRY(descend(changes, name, frame->is_owner, &places[i]));
        uint64_t *self = &tc_change_of_frame(changes, places[i])->self[side];
        *self = tc_saturate(*self + frame->self);
    }
    return TC_OK;
}

tc_status tc_add_run_stacks(tc_stack_changes *changes, const tc_stacks *run, tc_side side)
{
    tc_table *frames = &changes->tree.frames;
    if (run->frames.count > 1) {
        if (frames->count > 1 && tc_stacks_source(run) != changes->source)
            return tc_fail(run->names.context, TC_ERR_FORMAT,
                           "its stacks are not made of the same kind of event as those of the "
                           "inputs before it, so no flame graph can compare them");
        changes->source = tc_stacks_source(run);
        changes->tree.weigher.dimension = run->weigher.dimension;
    }
    if (!tc_table_get(frames, tc_frame_at(run, 0)->parent_and_name))
        return TC_ERR_MEMORY;
    TC_TRY(tc_extend_zeroed(&changes->frames, 1, sizeof(tc_frame_change)));
    uint32_t *places = calloc(run->frames.count, sizeof *places);
    const tc_status status = places ? add_frames(changes, run, side, places) : TC_ERR_MEMORY;
    free(places);
    return status;
}

void tc_settle_stack_changes(tc_stack_changes *changes, const size_t run_counts[TC_SIDES])
{
    for (uint32_t i = (uint32_t)changes->tree.frames.count; i-- > 0;) {
        tc_frame *frame = tc_frame_at(&changes->tree, i);
        tc_frame_change *own = tc_change_of_frame(changes, i);
        for (tc_side side = 0; side < TC_SIDES; side++) {
            own->self[side] = (uint64_t)tc_divide_rounding(own->self[side], run_counts[side]);
            own->total[side] = tc_saturate((tc_sum)own->total[side] + own->self[side]);
            if (own->self[side] > frame->self)
                frame->self = own->self[side];
            if (i == 0)
                continue;
            uint64_t *above = &tc_change_of_frame(changes, tc_frame_parent(frame))->total[side];
            *above = tc_saturate((tc_sum)*above + own->total[side]);
        }
    }
}
