#include "convert/packets/thinning.h"

#include "core/text.h"
#include "core/ticks.h"
#include "core/word.h"

/* Past these, the rest is left to the sort. */
enum {
    MAX_KEYS = 1 << 15,
    MAX_THREADS = 1 << 16,
    MAX_HELD_SIZE = 12 << 20,
};

/* A held part follows its runs of bytes, so that several are read from the last. */
typedef struct held_parts {
    tc_key key;
    tc_buffer parts;
    /* Of a stack. */
    int64_t latest_edge;
    int64_t thinned_until; /* the end of the last pair that was left out */
    bool is_left_alone;
} held_parts;

pcut_thinner pcut_thinner_new(void)
{
    return (pcut_thinner){.before = TC_NEVER,
                          .latest = INT64_MIN,
                          .stacks = TC_TABLE_OF(held_parts),
                          .values = TC_TABLE_OF(held_parts)};
}

static void drop_held(tc_table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        held_parts *held = tc_table_at(table, i);
        tc_buffer_free(&held->parts);
        held->latest_edge = held->thinned_until = INT64_MIN;
    }
}

void pcut_thinner_free(pcut_thinner *thinner)
{
    drop_held(&thinner->stacks);
    drop_held(&thinner->values);
    tc_table_free(&thinner->stacks);
    tc_table_free(&thinner->values);
}

int64_t pcut_aim_thinner(pcut_thinner *thinner, int64_t begin)
{
    if (begin < thinner->before)
        thinner->before = begin > thinner->latest ? begin : thinner->latest + 1;
    return thinner->before;
}

TC_INLINE size_t held_size_of(const pcut_part *part)
{
    return (size_t)tc_round_up_to_word(part->bytes.size + part->deltas.size + part->closing.size) +
           sizeof *part;
}

/* Its pointers are stale. */
TC_INLINE pcut_part *last_of(const held_parts *held)
{
    return (pcut_part *)(void *)tc_buffer_end(&held->parts) - 1;
}

TC_INLINE tc_status hold(pcut_thinner *thinner, held_parts *held, const pcut_part *part)
{
    const size_t old_capacity = held->parts.capacity;
    uint8_t *to = tc_buffer_push(&held->parts, held_size_of(part));
    if (!to)
        return TC_ERR_MEMORY;
    to = tc_put_short(to, part->bytes.data, part->bytes.size);
    to = tc_put_short(to, part->deltas.data, part->deltas.size);
    tc_put_short(to, part->closing.data, part->closing.size);
    *last_of(held) = *part;
    thinner->held_size += held->parts.capacity - old_capacity;
    return TC_OK;
}

TC_INLINE void drop_last(pcut_thinner *thinner, held_parts *held)
{
    held->parts.size -= held_size_of(last_of(held));
    if (held->parts.size > 0)
        return;
    thinner->held_size -= held->parts.capacity;
    tc_buffer_empty(&held->parts);
    thinner->held_size += held->parts.capacity;
}

static tc_status release(pcut_trace *trace, held_parts *held)
{
    while (held->parts.size > 0) {
        pcut_part part = *last_of(held);
        part.bytes.data = tc_buffer_end(&held->parts) - held_size_of(&part);
        part.deltas.data = part.bytes.data + part.bytes.size;
        part.closing.data = part.deltas.data + part.deltas.size;
        TC_TRY(pcut_sort_part(trace, &part));
        drop_last(trace->thinner, held);
    }
    return TC_OK;
}

/* Sets *held to NULL if the table is full. */
TC_INLINE tc_status find_held(tc_table *table, uint64_t key, held_parts **held)
{
    *held = tc_table_find(table, tc_word_key(key));
    if (TC_LIKELY(*held) || table->count == MAX_KEYS)
        return TC_OK;
    if (!(*held = tc_table_add(table, tc_word_key(key))))
        return TC_ERR_MEMORY;
    (*held)->latest_edge = (*held)->thinned_until = INT64_MIN;
    return TC_OK;
}

TC_INLINE bool has_room(const pcut_thinner *thinner, const pcut_part *part)
{
    return thinner->held_size + held_size_of(part) <= MAX_HELD_SIZE;
}

static tc_status thin_value(pcut_trace *trace, const pcut_part *value)
{
    pcut_thinner *thinner = trace->thinner;
    held_parts *held;
    TC_TRY(find_held(&thinner->values, value->key, &held));
    if (held && held->parts.size > 0) {
        if (value->time < last_of(held)->time)
            return TC_OK;
        drop_last(thinner, held);
    }
    return held && has_room(thinner, value) ? hold(thinner, held, value)
                                            : pcut_sort_part(trace, value);
}

static TC_COLD tc_status leave_alone(pcut_trace *trace, held_parts *stack, const pcut_part *edge)
{
    trace->thinner->is_misled |= edge->time < stack->thinned_until;
    stack->is_left_alone = true;
    TC_TRY(release(trace, stack));
    return pcut_sort_part(trace, edge);
}

static tc_status thin_edge(pcut_trace *trace, const pcut_part *edge)
{
    pcut_thinner *thinner = trace->thinner;
    held_parts *stack;
    TC_TRY(find_held(&thinner->stacks, edge->key, &stack));
    if (TC_UNLIKELY(!stack))
        return pcut_sort_part(trace, edge);
    if (TC_UNLIKELY(stack->is_left_alone || edge->time < stack->latest_edge))
        return leave_alone(trace, stack, edge);
    stack->latest_edge = edge->time;
    const bool is_open = stack->parts.size > 0;
    if (edge->role == PCUT_BEGIN && !(is_open && (edge->flags & PCUT_IS_FLAT)))
        return has_room(thinner, edge) ? hold(thinner, stack, edge)
                                       : leave_alone(trace, stack, edge);
    if (edge->role == PCUT_END) {
        if (!is_open)
            return pcut_sort_part(trace, edge);
        if (edge->name && edge->name != last_of(stack)->name)
            return leave_alone(trace, stack, edge);
        drop_last(thinner, stack);
    }
    stack->thinned_until = edge->time;
    return TC_OK;
}

TC_INLINE void note_time(pcut_thinner *thinner, int64_t time)
{
    thinner->latest = time > thinner->latest ? time : thinner->latest;
}

/* A thread's ftrace events are spread over the bundles of all CPUs, and so out of order. A complete
 * event and its end pair with each other alone, and go if both lie before the window. */
static tc_status thin_slice(pcut_trace *trace, const pcut_part *edge)
{
    if (edge->form == PCUT_FTRACE_ROW && !(edge->flags & PCUT_IS_OF_CPU))
        return pcut_sort_part(trace, edge);
    if (TC_LIKELY(!(edge->flags & (PCUT_IS_COMPLETE | PCUT_IS_IMPLIED))))
        return thin_edge(trace, edge);
    const int64_t end = tc_time_after(edge->time, (int64_t)edge->duration);
    return end < trace->thinner->before ? TC_OK : pcut_sort_part(trace, edge);
}

/* A schedule keeps dead threads until its events come in order. */
TC_INLINE bool can_follow(pcut_schedule *schedule)
{
    schedule->is_misled |= schedule->threads.count > MAX_THREADS;
    return !schedule->is_misled;
}

tc_status pcut_thin(pcut_trace *trace, const pcut_part *part)
{
    note_time(trace->thinner, part->time);
    if (part->role == PCUT_BEGIN || part->role == PCUT_END)
        return thin_slice(trace, part);
    if (part->role == PCUT_PLAIN)
        return TC_OK;
    if (part->role == PCUT_VALUE)
        return thin_value(trace, part);
    if (trace->thinner->leaves_scheduling)
        return pcut_sort_part(trace, part);
    return can_follow(&trace->schedule) ? pcut_follow_schedule(&trace->schedule, part) : TC_OK;
}

tc_status pcut_thin_compact(pcut_trace *trace, const pcut_part *row, const pcut_mention *seen,
                            uint64_t detail)
{
    note_time(trace->thinner, row->time);
    return can_follow(&trace->schedule) ? pcut_follow_compact(&trace->schedule, row, seen, detail)
                                        : TC_OK;
}

/* The next reading takes no part that this one did not, so the tracks that were in order stay so.
 */
static void start_over(pcut_thinner *thinner, int64_t begin, bool has_misled_schedule)
{
    drop_held(&thinner->stacks);
    drop_held(&thinner->values);
    thinner->held_size = 0;
    thinner->before = begin < thinner->before ? begin : thinner->before;
    thinner->latest = INT64_MIN;
    thinner->is_misled = false;
    thinner->leaves_scheduling |= has_misled_schedule;
}

tc_status pcut_finish_thinning(pcut_trace *trace)
{
    pcut_thinner *thinner = trace->thinner;
    int64_t begin = 0;
    int64_t end = 0;
    pcut_range(trace, &begin, &end);
    if (thinner->is_misled || trace->schedule.is_misled || thinner->latest >= begin) {
        start_over(thinner, begin, trace->schedule.is_misled);
        return TC_PAUSED;
    }
    for (size_t i = 0; i < thinner->stacks.count; i++)
        TC_TRY(release(trace, tc_table_at(&thinner->stacks, i)));
    for (size_t i = 0; i < thinner->values.count; i++)
        TC_TRY(release(trace, tc_table_at(&thinner->values, i)));
    pcut_thinner_free(thinner);
    return TC_OK;
}
