#include "writers/svg/flame_layout.h"

#include "core/limits.h"
#include "core/text.h"

#include <stdlib.h>

enum {
    MAX_FILE_SIZE = 950 * 1000, /* without the script */
    BOX_SIZE = 230,             /* but for its name */
    CHANGE_SIZE = 60,           /* more, in a differential graph */
    ESCAPE_SIZE = 5,
};

/* Which frames are drawn: those above `total`, and of those at it, the ones up to `number`. A
 * parent is as wide as its child and has a lower number, so it is never left out before it. */
typedef struct cutoff {
    tc_sum total;
    uint32_t number;
} cutoff;

/* The name is there twice, in the tooltip and in the label. */
static uint32_t box_size(const tc_string *name)
{
    const tc_bytes text = tc_shorten(tc_string_bytes(name), FLAME_MAX_NAME_SIZE);
    uint32_t size = 0;
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t byte = text.data[i];
        size += byte >= 0x80 || byte == '&' || byte == '<' || byte == '>' ? ESCAPE_SIZE : 1;
    }
    return BOX_SIZE + 2 * size;
}

typedef struct planner {
    const tc_stacks *stacks;
    uint32_t count;
    tc_sum *totals;
    uint32_t *sizes; /* for each name */
} planner;

static uint32_t size_of(const planner *p, uint32_t number)
{
    return p->sizes[tc_frame_name(tc_frame_at(p->stacks, number))];
}

static uint64_t size_above(const planner *p, tc_sum total)
{
    uint64_t size = 0;
    for (uint32_t i = 1; i < p->count; i++)
        size += p->totals[i] > total ? size_of(p, i) : 0;
    return size;
}

/* Bisects, since sorting would need as much memory again. */
static cutoff find_cutoff(const planner *p)
{
    if (size_above(p, 0) <= MAX_FILE_SIZE)
        return (cutoff){0, 0};
    tc_sum low = 1;
    for (tc_sum high = p->totals[0]; low < high;) {
        const tc_sum middle = low + (high - low) / 2;
        if (size_above(p, middle) > MAX_FILE_SIZE)
            low = middle + 1;
        else
            high = middle;
    }
    cutoff found = {low, 0};
    for (uint64_t size = size_above(p, low); found.number + 1 < p->count; found.number++) {
        size += p->totals[found.number + 1] == low ? size_of(p, found.number + 1) : 0;
        if (size > MAX_FILE_SIZE)
            break;
    }
    return found;
}

static tc_status place(const planner *p, cutoff limit, tc_buffer *boxes, uint32_t *left_out)
{
    tc_sum next_start[TC_MAX_STACK_DEPTH + 3] = {0}; /* at each depth */
    uint32_t number = 0;
    do {
        const uint32_t depth = tc_frame_at(p->stacks, number)->depth;
        const flame_box box = {next_start[depth], p->totals[number], number};
        if (box.total > limit.total || (box.total == limit.total && number <= limit.number) ||
            number == 0) {
            TC_TRY(tc_buffer_append(boxes, &box, sizeof box));
            next_start[depth + 1] = box.start;
            next_start[depth] += box.total;
        } else {
            *left_out += box.total > 0;
        }
        number = tc_next_frame(p->stacks, number);
    } while (number);
    return TC_OK;
}

tc_status flame_lay_out(tc_stacks *stacks, bool shows_changes, tc_buffer *boxes, uint32_t *left_out)
{
    *left_out = 0;
    TC_TRY(tc_stacks_link(stacks));
    const uint32_t name_count = tc_names_count(&stacks->names);
    planner p = {.stacks = stacks, .count = (uint32_t)stacks->frames.count};
    p.totals = calloc(p.count, sizeof *p.totals);
    p.sizes = calloc(name_count, sizeof *p.sizes);
    tc_status status = TC_ERR_MEMORY;
    if (p.totals && p.sizes) {
        for (uint32_t name = 0; name < name_count; name++)
            p.sizes[name] =
                box_size(tc_frame_text(stacks, name)) + (shows_changes ? CHANGE_SIZE : 0);
        for (uint32_t i = p.count - 1; i > 0; i--) {
            p.totals[i] += tc_frame_at(stacks, i)->self;
            p.totals[tc_frame_parent(tc_frame_at(stacks, i))] += p.totals[i];
        }
        status = place(&p, find_cutoff(&p), boxes, left_out);
    }
    free(p.totals);
    free(p.sizes);
    return status;
}
