#include "convert/packets/lasting.h"

#include "core/limits.h"
#include "core/ticks.h"

#include <stdlib.h>

enum {
    MAX_SEARCH = 512 /* slices that an end looks through; Perfetto nests no deeper */
};

/* It follows its encoded part, so that a stack is read from the top. */
typedef struct open_slice {
    int64_t time;
    uint64_t position;
    uint64_t name;
    uint32_t size;
    bool is_complete;
} open_slice;

typedef struct stack {
    tc_key key;
    tc_buffer slices;
    uint64_t window;        /* the number of the last that a slice was carried into */
    uint64_t last_position; /* of the parts at that window's start */
} stack;

typedef struct last_value {
    tc_key key;
    int64_t time;
    uint64_t position;
    tc_buffer encoded;
} last_value;

typedef struct listed_part {
    int64_t time;
    uint64_t position;
    const uint8_t *encoded;
} listed_part;

pcut_lasting pcut_lasting_new(pcut_window *window)
{
    return (pcut_lasting){
        .window = window, .stacks = TC_TABLE_OF(stack), .values = TC_TABLE_OF(last_value)};
}

void pcut_lasting_free(pcut_lasting *lasting)
{
    for (size_t i = 0; i < lasting->stacks.count; i++)
        tc_buffer_free(&((stack *)tc_table_at(&lasting->stacks, i))->slices);
    for (size_t i = 0; i < lasting->values.count; i++)
        tc_buffer_free(&((last_value *)tc_table_at(&lasting->values, i))->encoded);
    tc_table_free(&lasting->stacks);
    tc_table_free(&lasting->values);
    tc_buffer_free(&lasting->spare);
    tc_buffer_free(&lasting->ended);
    tc_buffer_free(&lasting->order);
}

/* Takes the slice that ends at *top, and moves that to its start. */
static open_slice step_down(const stack *s, size_t *top)
{
    open_slice slice;
    memcpy(&slice, s->slices.data + *top - sizeof slice, sizeof slice);
    *top -= sizeof slice + slice.size;
    return slice;
}

tc_status pcut_push(pcut_lasting *lasting, const pcut_part *begin)
{
    stack *s = tc_table_get(&lasting->stacks, tc_word_key(begin->key));
    if (!s)
        return TC_ERR_MEMORY;
    const size_t old_size = s->slices.size;
    if (old_size > 0 && (begin->flags & PCUT_IS_FLAT))
        return TC_OK;
    if (++lasting->open_count > TC_MAX_OPEN_SLICES)
        return tc_fail_limit(lasting->window->trace->context, begin->position, TC_MAX_OPEN_SLICES,
                             "open slices");
    if (!s->slices.data)
        tc_buffer_swap(&s->slices, &lasting->spare);
    TC_TRY(pcut_append_part(&s->slices, begin));
    const open_slice slice = {begin->time, begin->position, begin->name,
                              (uint32_t)(s->slices.size - old_size),
                              (begin->flags & PCUT_IS_COMPLETE) != 0};
    TC_TRY(tc_buffer_append(&s->slices, &slice, sizeof slice));
    return pcut_hold(lasting->window, old_size, s->slices.size, begin);
}

static void remove_slice(pcut_lasting *lasting, stack *s, size_t start, size_t size)
{
    s->slices.size -= size;
    memmove(s->slices.data + start, s->slices.data + start + size, s->slices.size - start);
    lasting->window->held_size -= size;
    lasting->open_count--;
    if (s->slices.size > 0)
        return;
    tc_buffer_swap(&s->slices, &lasting->spare);
    tc_buffer_free(&s->slices);
    tc_buffer_empty(&lasting->spare);
    tc_table_remove(&lasting->stacks, s);
}

tc_status pcut_pop(pcut_lasting *lasting, const pcut_part *end, pcut_part *begin)
{
    *begin = (pcut_part){.time = TC_NEVER};
    stack *s = tc_table_find(&lasting->stacks, tc_word_key(end->key));
    size_t top = s ? s->slices.size : 0;
    for (size_t depth = 0; top > 0 && depth < MAX_SEARCH; depth++) {
        const open_slice slice = step_down(s, &top);
        if (end->name ? end->name != slice.name : slice.is_complete)
            continue;
        if (slice.is_complete) {
            lasting->ended.size = 0;
            TC_TRY(tc_buffer_append(&lasting->ended, s->slices.data + top, slice.size));
            *begin = pcut_decode_part(lasting->ended.data);
        }
        begin->time = slice.time;
        remove_slice(lasting, s, top, slice.size + sizeof slice);
        break;
    }
    return TC_OK;
}

tc_status pcut_set_value(pcut_lasting *lasting, const pcut_part *value)
{
    last_value *last = tc_table_get(&lasting->values, tc_word_key(value->key));
    if (!last)
        return TC_ERR_MEMORY;
    if (lasting->values.count > TC_MAX_TRACKS)
        return tc_fail_limit(lasting->window->trace->context, value->position, TC_MAX_TRACKS,
                             "counter series");
    const size_t old_size = last->encoded.size;
    last->time = value->time;
    last->position = value->position;
    tc_buffer_empty(&last->encoded);
    TC_TRY(pcut_append_part(&last->encoded, value));
    return pcut_hold(lasting->window, old_size, last->encoded.size, value);
}

static int compare_parts(const void *first, const void *second)
{
    const listed_part *a = first;
    const listed_part *b = second;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

static void sort_list(const tc_buffer *list)
{
    if (list->size > 0)
        qsort(list->data, TC_ITEM_COUNT(listed_part, list), sizeof(listed_part), compare_parts);
}

/* Lists the slices that began before `edge` in lasting->order, as they began. */
static tc_status list_slices(pcut_lasting *lasting, int64_t edge)
{
    tc_buffer *order = &lasting->order;
    order->size = 0;
    for (size_t i = 0; i < lasting->stacks.count; i++) {
        const stack *s = tc_table_at(&lasting->stacks, i);
        for (size_t top = s->slices.size; top > 0;) {
            const open_slice slice = step_down(s, &top);
            const listed_part listed = {slice.time, slice.position, s->slices.data + top};
            if (slice.time < edge)
                TC_TRY(tc_buffer_append(order, &listed, sizeof listed));
        }
    }
    sort_list(order);
    return TC_OK;
}

void pcut_place_behind_carried(pcut_lasting *lasting, pcut_part *part)
{
    stack *s = tc_table_find(&lasting->stacks, tc_word_key(part->key));
    if (!s || s->window != lasting->window->number || part->form != PCUT_PACKET)
        return;
    if (part->position < s->last_position) {
        part->position = s->last_position;
        part->flags |= PCUT_IS_MOVED | PCUT_IS_DISPLACED;
    }
    s->last_position = part->position;
}

static tc_status carry_slices(pcut_lasting *lasting)
{
    TC_TRY(list_slices(lasting, lasting->window->begin));
    for (size_t i = 0; i < TC_ITEM_COUNT(listed_part, &lasting->order); i++) {
        const listed_part *listed = &TC_ITEMS(listed_part, &lasting->order)[i];
        pcut_part begin = pcut_decode_part(listed->encoded);
        begin.position = listed->position;
        stack *s = tc_table_find(&lasting->stacks, tc_word_key(begin.key));
        if (s->window != lasting->window->number)
            s->last_position = 0;
        s->window = lasting->window->number;
        pcut_place_behind_carried(lasting, &begin);
        TC_TRY(pcut_carry_in(lasting->window, begin));
    }
    return TC_OK;
}

static tc_status carry_values(pcut_lasting *lasting)
{
    tc_buffer *order = &lasting->order;
    order->size = 0;
    for (size_t i = 0; i < lasting->values.count; i++) {
        const last_value *last = tc_table_at(&lasting->values, i);
        const listed_part listed = {last->time, last->position, last->encoded.data};
        if (last->time < lasting->window->begin)
            TC_TRY(tc_buffer_append(order, &listed, sizeof listed));
    }
    sort_list(order);
    for (size_t i = 0; i < TC_ITEM_COUNT(listed_part, order); i++) {
        pcut_part value = pcut_decode_part(TC_ITEMS(listed_part, order)[i].encoded);
        value.position = TC_ITEMS(listed_part, order)[i].position;
        TC_TRY(pcut_carry_in(lasting->window, value));
    }
    return TC_OK;
}

tc_status pcut_carry_lasting(pcut_lasting *lasting)
{
    TC_TRY(carry_values(lasting));
    return carry_slices(lasting);
}

tc_status pcut_clip_slices(pcut_lasting *lasting)
{
    pcut_window *window = lasting->window;
    TC_TRY(list_slices(lasting, window->end));
    for (size_t i = TC_ITEM_COUNT(listed_part, &lasting->order); i-- > 0;) {
        const pcut_part begin = pcut_decode_part(TC_ITEMS(listed_part, &lasting->order)[i].encoded);
        TC_TRY(pcut_write_closing(window, &begin, window->end, window->trace->next_position));
    }
    return TC_OK;
}
