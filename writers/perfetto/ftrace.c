#include "writers/perfetto/ftrace.h"

#include "core/hash.h"
#include "core/linux_state.h"
#include "core/seal.h"
#include "writers/viewer.h"

enum {
    EVENT_ROOM = 128,
    LENGTH_SIZE = 4,
    MIN_COMPACT_RUN = 8, /* a shorter one saves less than its two bundles cost */
    NAME_CACHE_SIZE = 256,
};

TC_INLINE uint8_t *put_name(uint8_t *to, unsigned field, const tc_string *name)
{
    return tc_put_string(pb_put_varint(pb_put_tag(to, field, PB_LENGTH), name->size), name);
}

TC_INLINE uint8_t *put_switch(uint8_t *to, const tc_record *record)
{
    uint8_t *fields = pb_open(pb_put_uint(to, FTRACE_TID, record->thread.tid), FTRACE_SWITCH);
    to = put_name(fields, SWITCH_PREV_NAME, record->name);
    to = pb_put_uint(to, SWITCH_PREV_TID, record->thread.tid);
    to = pb_put_int(to, SWITCH_PREV_PRIORITY, tc_outgoing_priority(record));
    to = pb_put_uint(to, SWITCH_PREV_STATE, tc_linux_state_of(record));
    to = put_name(to, SWITCH_NEXT_NAME, record->as.sched.next_name);
    to = pb_put_uint(to, SWITCH_NEXT_TID, record->as.sched.next.tid);
    return pb_close(fields, pb_put_int(to, SWITCH_NEXT_PRIORITY, tc_incoming_priority(record)));
}

static uint8_t *put_wakeup(uint8_t *to, const tc_record *record)
{
    uint8_t *fields =
        pb_open(pb_put_uint(to, FTRACE_TID, record->as.sched.next.tid), FTRACE_WAKING);
    to = pb_put_uint(put_name(fields, WAKING_NAME, record->name), WAKING_TID, record->thread.tid);
    to = pb_put_int(to, WAKING_PRIORITY, tc_outgoing_priority(record));
    to = pb_put_uint(to, WAKING_SUCCESS, true);
    return pb_close(fields, pb_put_uint(to, WAKING_CPU, tc_target_cpu(record)));
}

/* A bundle is long, so its length is padded to a fixed size and it need not move. */
static uint8_t *open_long(uint8_t *to, unsigned field)
{
    return pb_put_tag(to, field, PB_LENGTH) + LENGTH_SIZE;
}

static void close_long(uint8_t *content, const uint8_t *end)
{
    const size_t size = (size_t)(end - content);
    for (int i = 0; i < LENGTH_SIZE; i++)
        content[i - LENGTH_SIZE] =
            (uint8_t)((size >> (7 * i) & 0x7f) | (i < LENGTH_SIZE - 1 ? 0x80 : 0));
}

/* A row of the columns of compact scheduling. */
typedef enum compact_column {
    TIME_STEP,
    TID,
    PRIORITY,
    NAME_INDEX,
    DETAIL, /* a switch's state, or a wakeup's target */
    COLUMNS
} compact_column;

typedef struct compact_row {
    uint64_t cells[COLUMNS];
    const tc_string *name;
    bool is_wakeup;
} compact_row;

/* What is noted beside each scheduling record. Records are numbered from 1. */
typedef struct record_link {
    uint32_t next; /* the following one of its CPU, or 0 */
    bool may_tie;  /* with another of any CPU, perhaps in another batch */
} record_link;

/* The records of one CPU. */
typedef struct cpu_walk {
    const tc_record *records;
    const record_link *links;
    uint32_t number; /* of the record at hand, or 0 */
    bool has_switched;
    uint64_t running_tid;
    int32_t running_priority;
} cpu_walk;

typedef struct bundle {
    uint8_t *packet; /* NULL if none is open */
    uint8_t *content;
} bundle;

static uint8_t *open_bundle(uint8_t *to, uint16_t cpu, bundle *b)
{
    b->packet = open_long(to, TRACE_PACKET);
    b->content = open_long(b->packet, PACKET_FTRACE_EVENTS);
    to = pb_put_uint(b->content, BUNDLE_CPU, cpu);
    /* Without these, Perfetto hides what happened before every CPU has had an event. */
    return pb_put_uint(pb_put_uint(to, BUNDLE_LAST_READ, 0), BUNDLE_PREVIOUS_END, 0);
}

static void close_bundle(bundle *b, const uint8_t *end)
{
    if (!b->packet)
        return;
    close_long(b->content, end);
    close_long(b->packet, end);
    b->packet = NULL;
}

TC_INLINE const tc_record *take_record(cpu_walk *walk)
{
    const tc_record *record = &walk->records[walk->number - 1];
    walk->number = walk->links[walk->number - 1].next;
    if (record->kind == TC_CONTEXT_SWITCH) {
        walk->has_switched = true;
        walk->running_tid = record->as.sched.next.tid;
        walk->running_priority = tc_incoming_priority(record);
    }
    return record;
}

/* A compact event leaves out the running thread, which readers take from the switch before it. */
TC_INLINE bool fill_row(cpu_walk *walk, compact_row *row)
{
    const tc_record *record = &walk->records[walk->number - 1];
    const int32_t priority = tc_outgoing_priority(record);
    if (record->kind == TC_WAKEUP) {
        if (record->as.sched.next.tid != walk->running_tid || (uint32_t)priority > UINT16_MAX)
            return false;
        *row = (compact_row){{0, record->thread.tid, (uint32_t)priority, 0, tc_target_cpu(record)},
                             record->name,
                             true};
        take_record(walk);
        return true;
    }
    if (priority != walk->running_priority)
        return false;
    take_record(walk);
    *row = (compact_row){
        {0, walk->running_tid, (uint32_t)walk->running_priority, 0, tc_linux_state_of(record)},
        record->as.sched.next_name,
        false};
    return true;
}

/* Takes the records that one compact bundle can hold, and returns how many. */
static size_t fill_rows(cpu_walk *walk, compact_row *rows)
{
    int64_t last_times[2] = {0}; /* of switches and of wakeups */
    size_t count = 0;
    for (; walk->has_switched && walk->number; count++) {
        const tc_record *record = &walk->records[walk->number - 1];
        /* Perfetto keeps events of one time in their order only if they are all whole. */
        if (walk->links[walk->number - 1].may_tie || !fill_row(walk, &rows[count]))
            break;
        int64_t *last = &last_times[rows[count].is_wakeup];
        rows[count].cells[TIME_STEP] = (uint64_t)record->time - (uint64_t)*last;
        *last = record->time;
    }
    return count;
}

/* A name that has been forgotten is merely listed again. */
static uint8_t *put_names(uint8_t *to, compact_row *rows, size_t count)
{
    const compact_row *recent[NAME_CACHE_SIZE] = {0};
    uint64_t listed = 0;
    for (compact_row *row = rows; row < rows + count; row++) {
        const compact_row **known = &recent[tc_hash_word(0, row->cells[TID]) % NAME_CACHE_SIZE];
        const bool is_listed = *known && (*known)->cells[TID] == row->cells[TID];
        row->cells[NAME_INDEX] = is_listed ? (*known)->cells[NAME_INDEX] : listed++;
        if (!is_listed)
            to = put_name(to, COMPACT_NAME, row->name);
        *known = row;
    }
    return to;
}

static uint8_t *put_columns(uint8_t *to, const compact_row *rows, size_t count, bool of_wakeups)
{
    static const unsigned fields[2][COLUMNS] = {
        {COMPACT_SWITCH_TIME, COMPACT_SWITCH_TID, COMPACT_SWITCH_PRIORITY, COMPACT_SWITCH_NAME,
         COMPACT_SWITCH_STATE},
        {COMPACT_WAKING_TIME, COMPACT_WAKING_TID, COMPACT_WAKING_PRIORITY, COMPACT_WAKING_NAME,
         COMPACT_WAKING_CPU}};
    for (compact_column column = 0; column < COLUMNS; column++) {
        uint8_t *content = open_long(to, fields[of_wakeups][column]);
        uint8_t *end = content;
        for (size_t i = 0; i < count; i++) {
            if (rows[i].is_wakeup == of_wakeups)
                end = column <= TID ? pb_put_uneven_varint(end, rows[i].cells[column])
                                    : pb_put_varint(end, rows[i].cells[column]);
        }
        if (end == content)
            break;
        close_long(content, to = end);
    }
    return to;
}

static uint8_t *put_compact_bundle(uint8_t *to, uint16_t cpu, compact_row *rows, size_t count)
{
    bundle b;
    uint8_t *compact = open_long(open_bundle(to, cpu, &b), BUNDLE_COMPACT);
    to = put_columns(put_names(compact, rows, count), rows, count, false);
    to = put_columns(to, rows, count, true);
    close_long(compact, to);
    close_bundle(&b, to);
    return to;
}

static uint8_t *put_event(uint8_t *to, const tc_record *record)
{
    uint8_t *event = pb_open(to, BUNDLE_EVENT);
    to = pb_put_int(event, FTRACE_TIMESTAMP, record->time);
    return pb_close(event,
                    record->kind == TC_WAKEUP ? put_wakeup(to, record) : put_switch(to, record));
}

/* No bundle has both forms, since readers differ on which comes first. The first switch is whole,
 * so that nothing depends on an earlier batch. */
static uint8_t *put_bundles(uint8_t *to, uint16_t cpu, cpu_walk walk, compact_row *rows)
{
    bundle whole = {0};
    while (walk.number) {
        cpu_walk ahead = walk;
        const size_t count = fill_rows(&ahead, rows);
        if (count >= MIN_COMPACT_RUN) {
            close_bundle(&whole, to);
            to = put_compact_bundle(to, cpu, rows, count);
            walk = ahead;
            continue;
        }
        if (!whole.packet)
            to = open_bundle(to, cpu, &whole);
        do
            to = put_event(to, take_record(&walk));
        while (count > 0 && walk.number != ahead.number);
    }
    close_bundle(&whole, to);
    return to;
}

/* Sets the first record of each CPU, and returns the room that they all may need. */
static size_t link_records(const tc_batch *batch, record_link *links, uint32_t *first)
{
    const tc_record *records = tc_batch_records(batch);
    size_t room = 0;
    uint32_t later = 0;
    for (uint32_t i = (uint32_t)tc_batch_count(batch); i-- > 0;) {
        if (!tc_is_sched(&records[i]))
            continue;
        links[i] = (record_link){first[records[i].as.sched.cpu],
                                 !later || records[later - 1].time == records[i].time};
        if (later)
            links[later - 1].may_tie |= links[i].may_tie;
        later = first[records[i].as.sched.cpu] = i + 1;
        room += (size_t)EVENT_ROOM + records[i].name->size + records[i].as.sched.next_name->size;
    }
    return room;
}

TC_FLATTEN tc_status perfetto_format_ftrace(const tc_batch *batch, tc_buffer *scratch,
                                            tc_buffer *output)
{
    const size_t count = tc_batch_count(batch);
    compact_row *rows = tc_buffer_push(scratch, count * (sizeof *rows + sizeof(record_link)));
    if (!rows)
        return TC_ERR_MEMORY;
    record_link *links = (record_link *)(rows + count);
    uint32_t first[TC_MAX_CPUS] = {0};
    const size_t room = link_records(batch, links, first);
    if (room == 0)
        return TC_OK;
    TC_TRY(tc_buffer_reserve(output, room + TC_SEAL_ROOM));
    const size_t start = output->size;
    for (uint32_t cpu = 0; cpu < TC_MAX_CPUS; cpu++) {
        if (first[cpu])
            tc_buffer_end_at(output, put_bundles(tc_buffer_end(output), (uint16_t)cpu,
                                                 (cpu_walk){.records = tc_batch_records(batch),
                                                            .links = links,
                                                            .number = first[cpu]},
                                                 rows));
    }
    tc_seal seal = {0};
    tc_seal_add(&seal, (tc_bytes){output->data + start, output->size - start});
    tc_buffer_end_at(output, tc_put_seal(tc_buffer_end(output), seal));
    return TC_OK;
}
