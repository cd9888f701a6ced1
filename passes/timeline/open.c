#include "passes/timeline/open.h"

#include "core/limits.h"
#include "core/ticks.h"

/* Ends nearly always close the innermost slice, so a stack is indexed only when one does not. */
typedef struct named_slice {
    tc_key stack_and_name;
    uint32_t innermost;
} named_slice;

tc_open_slices tc_open_slices_new(tc_context *context)
{
    return (tc_open_slices){.context = context, .by_name = TC_TABLE_OF(named_slice)};
}

void tc_open_slices_free(tc_open_slices *open)
{
    for (uint32_t slot = 1; slot <= TC_ITEM_COUNT(tc_open_slice, &open->slots.items); slot++) {
        tc_held_free(&tc_open_slice_at(open, slot)->held);
        tc_buffer_free(&tc_open_slice_at(open, slot)->arrows);
    }
    tc_buffer_free(&open->slots.items);
    tc_table_free(&open->by_name);
}

static tc_status check_held_size(const tc_open_slices *open, uint64_t offset)
{
    if (open->held_size <= TC_MAX_HELD_BYTES)
        return TC_OK;
    return tc_fail_limit(open->context, offset, TC_MAX_HELD_BYTES, "bytes in open slices");
}

tc_status tc_hold_slice(tc_open_slices *open, const tc_record *event, uint32_t *slot)
{
    if (event->kind == TC_ASYNC_BEGIN && ++open->span_count > TC_MAX_OPEN_IDS)
        return tc_fail_limit(open->context, event->offset, TC_MAX_OPEN_IDS, "open async spans");
    if (event->kind != TC_ASYNC_BEGIN && ++open->slice_count > TC_MAX_OPEN_SLICES)
        return tc_fail_limit(open->context, event->offset, TC_MAX_OPEN_SLICES, "open slices");

    TC_TRY(tc_take_slot(&open->slots, sizeof(tc_open_slice), slot));
    tc_held *held = &tc_open_slice_at(open, *slot)->held;
    TC_TRY(tc_hold(held, event));
    open->held_size += held->size;
    return check_held_size(open, event->offset);
}

tc_status tc_open_slice_in(tc_open_slices *open, tc_open_stack *stack, const tc_record *begin)
{
    uint32_t slot = 0;
    TC_TRY(tc_hold_slice(open, begin, &slot));
    tc_open_slice *slice = tc_open_slice_at(open, slot);
    slice->outer = stack->innermost;
    slice->inner = 0;

    slice->is_indexed = false;
    if (slice->outer)
        tc_open_slice_at(open, slice->outer)->inner = slot;
    stack->innermost = slot;
    return TC_OK;
}

/* A thread and a span's id may have one key, so the kind of their begins tells them apart. */
static tc_key name_key(const tc_open_slices *open, const tc_open_stack *stack,
                       const tc_string *name)
{
    const uint64_t kind = tc_open_slice_at(open, stack->innermost)->held.record.kind;
    return (tc_key){tc_hash_word(tc_hash_word(kind, stack->key.first), stack->key.second),
                    tc_name_key(name)};
}

/* Those that are not indexed are always the innermost ones. */
static TC_COLD tc_status index_names(tc_open_slices *open, const tc_open_stack *stack)
{
    uint32_t first = 0;
    for (uint32_t at = stack->innermost; at && !tc_open_slice_at(open, at)->is_indexed;
         at = tc_open_slice_at(open, at)->outer)
        first = at;
    for (uint32_t at = first; at; at = tc_open_slice_at(open, at)->inner) {
        tc_open_slice *slice = tc_open_slice_at(open, at);
        named_slice *named =
            tc_table_get(&open->by_name, name_key(open, stack, slice->held.record.name));
        if (!named)
            return TC_ERR_MEMORY;
        slice->namesake = named->innermost;
        slice->is_indexed = true;
        named->innermost = at;
    }
    return TC_OK;
}

static void unlink_slice(tc_open_slices *open, tc_open_stack *stack, uint32_t slot)
{
    const tc_open_slice *slice = tc_open_slice_at(open, slot);
    if (slice->is_indexed) {
        named_slice *named =
            tc_table_find(&open->by_name, name_key(open, stack, slice->held.record.name));
        named->innermost = slice->namesake;
        if (!named->innermost)
            tc_table_remove(&open->by_name, named);
    }
    *(slice->inner ? &tc_open_slice_at(open, slice->inner)->outer : &stack->innermost) =
        slice->outer;
    if (slice->outer)
        tc_open_slice_at(open, slice->outer)->inner = slice->inner;
}

tc_status tc_close_slice_in(tc_open_slices *open, tc_open_stack *stack, const tc_record *end,
                            uint32_t *slot)
{
    const tc_string *name = end->name;
    *slot = stack->innermost;
    if (*slot && name->size > 0 &&
        tc_name_key(name) != tc_name_key(tc_open_slice_at(open, *slot)->held.record.name)) {
        TC_TRY(index_names(open, stack));
        const named_slice *named = tc_table_find(&open->by_name, name_key(open, stack, name));
        *slot = named ? named->innermost : 0;
    }
    if (*slot)
        unlink_slice(open, stack, *slot);
    return TC_OK;
}

tc_status tc_add_arrow(tc_open_slices *open, uint32_t slot, tc_arrow arrow)
{
    tc_open_slice *slice = tc_open_slice_at(open, slot);
    tc_arrow *added = tc_buffer_push(&slice->arrows, sizeof *added);
    if (!added)
        return TC_ERR_MEMORY;
    *added = arrow;
    open->held_size += sizeof arrow;
    return check_held_size(open, slice->held.record.offset);
}

/* Perfetto v47 draws an arrow from whichever end it meets first, so one from a slice that starts
 * later is carried by this slice's end. Where that is no later, neither slice can be known to come
 * first, and both are given as its start. */
static tc_arg_type type_of(const tc_arrow *arrow, const tc_record *slice)
{
    if (arrow->leaves)
        return TC_ARG_FLOW_OUT;
    if (arrow->source_start < slice->time)
        return TC_ARG_FLOW_IN;
    const int64_t end = slice->as.slice.end;
    return end > arrow->source_start && end != TC_NEVER ? TC_ARG_FLOW_IN_LATE : TC_ARG_FLOW_OUT;
}

static tc_status add_arrow_args(tc_batch *batch, tc_record *event, const tc_buffer *arrows)
{
    const uint32_t count = (uint32_t)TC_ITEM_COUNT(tc_arrow, arrows);
    tc_arg *args = tc_arena_alloc(&batch->arena, (event->arg_count + count) * sizeof *args);
    if (!args)
        return TC_ERR_MEMORY;
    for (uint32_t i = 0; i < event->arg_count; i++)
        args[i] = event->args[i];
    for (uint32_t i = 0; i < count; i++) {
        const tc_arrow *arrow = &TC_ITEMS(tc_arrow, arrows)[i];
        args[event->arg_count + i] = (tc_arg){
            .name = &tc_empty_string, .value.u = arrow->number, .type = type_of(arrow, event)};
    }
    event->args = args;
    event->arg_count += count;
    return TC_OK;
}

tc_status tc_release_slice(tc_open_slices *open, uint32_t slot, tc_batch *batch, tc_record *event)
{
    tc_open_slice *slice = tc_open_slice_at(open, slot);
    *event = slice->held.record;
    --*(event->kind == TC_ASYNC_BEGIN ? &open->span_count : &open->slice_count);
    open->held_size -= slice->held.size + slice->arrows.size;
    TC_TRY(tc_held_release(&slice->held, batch));
    if (slice->arrows.size > 0)
        TC_TRY(add_arrow_args(batch, event, &slice->arrows));
    tc_buffer_empty(&slice->arrows);
    tc_give_slot_back(&open->slots, sizeof *slice, slot);
    return TC_OK;
}
