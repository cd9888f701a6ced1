#include "parser/perfetto/clocks.h"

#include "core/limits.h"
#include "core/ticks.h"

enum {
    MAX_HISTORY = 4096, /* snapshots of one clock; past these the older half is forgotten */
    MAX_SEQUENCE_CLOCKS = LAST_SEQUENCE_CLOCK - FIRST_SEQUENCE_CLOCK + 1,
};

typedef struct reading {
    uint32_t id;
    bool is_incremental;
    uint64_t unit; /* nanoseconds */
    uint64_t value;
} reading;

typedef struct sequence_clock {
    reading latest;
    uint32_t shared_id;       /* of the clock that it was read together with, or 0 */
    pftrace_wide_time offset; /* from its nanoseconds to that clock's */
} sequence_clock;

/* What a clock and the trace's showed at once. */
typedef struct relation {
    pftrace_wide_time time;
    pftrace_wide_time trace_time;
} relation;

typedef struct shared_clock {
    tc_key id;
    uint64_t unit;
    tc_buffer history; /* of relation, in order of time */
} shared_clock;

pftrace_clocks pftrace_clocks_new(pftrace_sink *sink)
{
    return (pftrace_clocks){
        .sink = sink, .trace_clock = BOOTTIME_CLOCK, .shared = TC_TABLE_OF(shared_clock)};
}

static void forget_shared(pftrace_clocks *clocks)
{
    for (size_t i = 0; i < clocks->shared.count; i++)
        tc_buffer_free(&((shared_clock *)tc_table_at(&clocks->shared, i))->history);
    tc_table_free(&clocks->shared);
}

void pftrace_clocks_free(pftrace_clocks *clocks)
{
    forget_shared(clocks);
    tc_buffer_free(&clocks->readings);
    tc_buffer_free(&clocks->unrelated);
}

/* Each machine has clocks of its own. Those with the trace clock's id are taken to agree. */
static tc_key clock_key(const pftrace_clocks *clocks, uint32_t id)
{
    return (tc_key){id, clocks->sink->machine};
}

static bool belongs_to_sequence(uint32_t id)
{
    return id >= FIRST_SEQUENCE_CLOCK && id <= LAST_SEQUENCE_CLOCK;
}

/* Units have 32 bits, so sums of these cannot overflow. */
static pftrace_wide_time nanoseconds(uint64_t value, uint64_t unit)
{
    return (pftrace_wide_time)(int64_t)value * (int64_t)unit;
}

int64_t pftrace_clamp_time(const pftrace_sink *sink, pftrace_wide_time time)
{
    if (time >= -PFTRACE_MAX_TIME && time <= PFTRACE_MAX_TIME)
        return (int64_t)time;
    pftrace_found(sink, TC_FOUND_TIME_OVERFLOW);
    return time < 0 ? -PFTRACE_MAX_TIME : PFTRACE_MAX_TIME;
}

/* Goes by the last snapshot before the time, or else by the first. */
static bool to_trace_clock(pftrace_clocks *clocks, uint32_t id, pftrace_wide_time *time)
{
    if (id == 0 || id == clocks->trace_clock)
        return true;
    const shared_clock *clock = tc_table_find(&clocks->shared, clock_key(clocks, id));
    if (!clock || clock->history.size == 0)
        return false;
    const relation *history = TC_ITEMS(relation, &clock->history);
    size_t low = 0;
    for (size_t high = TC_ITEM_COUNT(relation, &clock->history); high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        if (history[middle].time <= *time)
            low = middle;
        else
            high = middle;
    }
    *time += history[low].trace_time - history[low].time;
    return true;
}

TC_COLD bool pftrace_is_related(pftrace_clocks *clocks, uint32_t id)
{
    return to_trace_clock(clocks, id, &(pftrace_wide_time){0});
}

static tc_status add_anchor(pftrace_clocks *clocks, relation real)
{
    if (clocks->has_anchor || real.time <= 0 || real.time > INT64_MAX)
        return TC_OK;
    const int64_t time = pftrace_clamp_time(clocks->sink, real.trace_time);
    tc_record *anchor = pftrace_add(clocks->sink, TC_CLOCK, time, (tc_thread){0});
    if (!anchor)
        return TC_ERR_MEMORY;
    anchor->as.clock.ticks_per_second = TC_NS_PER_SECOND;
    anchor->as.clock.wall_time = (uint64_t)real.time;
    anchor->as.clock.has_anchor = true;
    anchor->fxt.ticks = (uint64_t)time;
    clocks->has_anchor = clocks->is_settled = true;
    return TC_OK;
}

static tc_status add_relation(pftrace_clocks *clocks, const reading *read,
                              pftrace_wide_time trace_time)
{
    shared_clock *clock = tc_table_get(&clocks->shared, clock_key(clocks, read->id));
    if (!clock)
        return TC_ERR_MEMORY;
    if (clocks->shared.count > TC_MAX_CLOCKS)
        return pftrace_fail_limit(clocks->sink, TC_MAX_CLOCKS, "clocks");
    const relation added = {nanoseconds(read->value, read->unit), trace_time};
    tc_buffer *history = &clock->history;
    const size_t count = TC_ITEM_COUNT(relation, history);
    if (count > 0 && TC_ITEMS(relation, history)[count - 1].time > added.time) {
        history->size = 0; /* the clock was set back */
    } else if (count == MAX_HISTORY) {
        history->size /= 2;
        memcpy(history->data, history->data + history->size, history->size);
    }
    clock->unit = read->unit;
    TC_TRY(tc_buffer_append(history, &added, sizeof added));
    return read->id == REALTIME_CLOCK ? add_anchor(clocks, added) : TC_OK;
}

/* The reading of the trace clock, or else of another shared one, a related one if possible. */
static const reading *find_reference(pftrace_clocks *clocks, const tc_buffer *snapshot)
{
    const reading *best = NULL;
    for (size_t i = 0; i < TC_ITEM_COUNT(reading, snapshot); i++) {
        const reading *read = &TC_ITEMS(reading, snapshot)[i];
        if (read->id == clocks->trace_clock)
            return read;
        if (!belongs_to_sequence(read->id) &&
            (!best || tc_table_find(&clocks->shared, clock_key(clocks, read->id))))
            best = read;
    }
    return best;
}

/* Relates a snapshot's shared clocks to the trace's and empties it, if one of them is known. */
static tc_status relate(pftrace_clocks *clocks, tc_buffer *snapshot)
{
    const reading *reference = find_reference(clocks, snapshot);
    pftrace_wide_time trace_time = reference ? nanoseconds(reference->value, reference->unit) : 0;
    if (reference && !to_trace_clock(clocks, reference->id, &trace_time))
        return TC_OK;
    for (size_t i = 0; i < TC_ITEM_COUNT(reading, snapshot); i++) {
        const reading *read = &TC_ITEMS(reading, snapshot)[i];
        if (!belongs_to_sequence(read->id))
            TC_TRY(add_relation(clocks, read, trace_time));
    }
    snapshot->size = 0;
    return TC_OK;
}

TC_INLINE sequence_clock *find_sequence_clock(const pftrace_sequence *sequence, uint32_t id)
{
    for (size_t i = 0; i < TC_ITEM_COUNT(sequence_clock, &sequence->clocks); i++) {
        if (TC_ITEMS(sequence_clock, &sequence->clocks)[i].latest.id == id)
            return &TC_ITEMS(sequence_clock, &sequence->clocks)[i];
    }
    return NULL;
}

static tc_status set_sequence_clocks(pftrace_clocks *clocks, pftrace_sequence *sequence)
{
    const reading *reference = find_reference(clocks, &clocks->readings);
    for (size_t i = 0; reference && i < TC_ITEM_COUNT(reading, &clocks->readings); i++) {
        const reading *read = &TC_ITEMS(reading, &clocks->readings)[i];
        if (!belongs_to_sequence(read->id))
            continue;
        sequence_clock *clock = find_sequence_clock(sequence, read->id);
        if (!clock)
            clock = tc_buffer_push(&sequence->clocks, sizeof *clock);
        if (!clock)
            return TC_ERR_MEMORY;
        *clock = (sequence_clock){*read, reference->id,
                                  nanoseconds(reference->value, reference->unit) -
                                      nanoseconds(read->value, read->unit)};
    }
    return TC_OK;
}

static tc_status add_reading(pftrace_clocks *clocks, tc_bytes message)
{
    reading read = {.unit = 1};
    pb_cursor cursor = pftrace_open(clocks->sink, message);
    for (pb_field field; pb_next(&cursor, &field);) {
        if (field.tag == PB_NUMBER(CLOCK_ID))
            read.id = (uint32_t)field.value;
        else if (field.tag == PB_NUMBER(CLOCK_TIMESTAMP))
            read.value = field.value;
        else if (field.tag == PB_NUMBER(CLOCK_IS_INCREMENTAL))
            read.is_incremental = field.value != 0;
        else if (field.tag == PB_NUMBER(CLOCK_UNIT) && field.value > 0)
            read.unit = field.value;
    }
    clocks->sink->is_broken |= read.unit > UINT32_MAX;
    if (TC_ITEM_COUNT(reading, &clocks->readings) == TC_MAX_CLOCKS + MAX_SEQUENCE_CLOCKS)
        return pftrace_fail_limit(clocks->sink, TC_MAX_CLOCKS, "clocks");
    return read.id ? tc_buffer_append(&clocks->readings, &read, sizeof read) : TC_OK;
}

static void choose_trace_clock(pftrace_clocks *clocks, uint32_t id)
{
    if (id != clocks->trace_clock)
        forget_shared(clocks);
    clocks->trace_clock = id;
    clocks->is_settled = true;
}

tc_status pftrace_read_snapshot(pftrace_clocks *clocks, pftrace_sequence *sequence,
                                tc_bytes message)
{
    uint32_t primary = 0;
    clocks->readings.size = 0;
    pb_cursor cursor = pftrace_open(clocks->sink, message);
    for (pb_field field; pb_next(&cursor, &field);) {
        if (field.tag == PB_BYTES(SNAPSHOT_CLOCK))
            TC_TRY(add_reading(clocks, pb_content(&field)));
        else if (field.tag == PB_NUMBER(SNAPSHOT_PRIMARY))
            primary = (uint32_t)field.value;
    }
    if (clocks->sink->is_broken)
        return TC_OK;
    if (primary && !belongs_to_sequence(primary) && !clocks->is_settled)
        choose_trace_clock(clocks, primary);
    if (sequence)
        TC_TRY(set_sequence_clocks(clocks, sequence));
    TC_TRY(relate(clocks, &clocks->readings));
    if (clocks->readings.size > 0)
        tc_buffer_swap(&clocks->readings, &clocks->unrelated);
    return relate(clocks, &clocks->unrelated);
}

void pftrace_packet_moment(pftrace_clocks *clocks, pftrace_sequence *sequence,
                           const pftrace_packet *packet, pftrace_moment *moment)
{
    const uint32_t id = packet->clock_id ? packet->clock_id : sequence->defaults.clock_id;
    if (!belongs_to_sequence(id)) {
        const shared_clock *clock =
            id ? tc_table_find(&clocks->shared, clock_key(clocks, id)) : NULL;
        *moment =
            (pftrace_moment){nanoseconds(packet->timestamp, clock ? clock->unit : 1), id, true};
        return;
    }
    sequence_clock *clock = find_sequence_clock(sequence, id);
    moment->is_known = clock != NULL;
    if (!clock)
        return;
    reading *latest = &clock->latest;
    latest->value = packet->timestamp + (latest->is_incremental ? latest->value : 0);
    moment->time = nanoseconds(latest->value, latest->unit) + clock->offset;
    moment->clock_id = clock->shared_id;
}

bool pftrace_has_clock(pftrace_clocks *clocks, uint32_t id)
{
    return tc_table_find(&clocks->shared, clock_key(clocks, id)) != NULL;
}

TC_COLD bool pftrace_peek_converted(pftrace_clocks *clocks, pftrace_wide_time given,
                                    uint32_t clock_id, int64_t *time)
{
    if (!to_trace_clock(clocks, clock_id, &given) && clocks->is_settled)
        return false;
    *time = given < -PFTRACE_MAX_TIME  ? -PFTRACE_MAX_TIME
            : given > PFTRACE_MAX_TIME ? PFTRACE_MAX_TIME
                                       : (int64_t)given;
    return true;
}

TC_COLD tc_status pftrace_convert_time(pftrace_clocks *clocks, pftrace_moment *moment,
                                       int64_t *time)
{
    if (moment->is_known && !to_trace_clock(clocks, moment->clock_id, &moment->time)) {
        /* Where nothing says otherwise, the clock of the first event is the trace's. */
        moment->is_known = !clocks->is_settled;
        if (moment->is_known) {
            choose_trace_clock(clocks, moment->clock_id);
            TC_TRY(relate(clocks, &clocks->unrelated));
        }
    }
    if (!moment->is_known) {
        pftrace_found(clocks->sink, TC_FOUND_UNKNOWN_CLOCK);
        return TC_OK;
    }
    clocks->is_settled = true;
    *time = pftrace_clamp_time(clocks->sink, moment->time);
    return TC_OK;
}
