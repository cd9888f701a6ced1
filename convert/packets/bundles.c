/* The events of an ftrace bundle, and what each means for later times. */
#include "convert/packets/intake.h"

#include "core/number.h"
#include "parser/ftrace/atrace.h"

/* Events that hold until the next of their kind with the same values in `keys`. */
static const struct {
    unsigned event;
    unsigned kind;
    unsigned keys[3];
} readings[] = {
    {FTRACE_CPU_FREQUENCY, FTRACE_CPU_FREQUENCY, {CPU_STATE_CPU}},
    {FTRACE_CPU_IDLE, FTRACE_CPU_IDLE, {CPU_STATE_CPU}},
    {12, 12, {3}},      /* cpu_frequency_limits: CPU */
    {14, 14, {1}},      /* clock_enable: name */
    {15, 14, {1}},      /* clock_disable */
    {16, 16, {1}},      /* clock_set_rate */
    {313, 313, {1, 4}}, /* rss_stat: member and address space */
    {359, 359, {2, 3}}, /* rss_stat_throttled */
    {326, 326, {3}},    /* oom_score_adj_update: process */
    {332, 332, {1}},    /* gpu_frequency: GPU */
    {340, 340, {1, 2}}, /* gpu_mem_total: GPU and process */
    {341, 341, {4}},    /* thermal_temperature: zone */
    {342, 342, {2}},    /* cdev_update: type */
    {541, 541, {1}},    /* devfreq_frequency: device */
};

/* Pairs of events that Perfetto shows as slices. */
static const struct {
    unsigned begin;
    unsigned end;
    unsigned shared[2]; /* a field that the end has too */
    bool is_of_cpu;     /* and not of a thread */
} pairs[] = {
    {24, 25, {1}, true},    /* softirq */
    {36, 37, {1}, true},    /* irq_handler */
    {46, 47, {0}, false},   /* mm_vmscan_direct_reclaim */
    {58, 57, {1}, false},   /* workqueue_execute */
    {329, 330, {1}, false}, /* sys_enter and sys_exit */
};

/* Starts in->closing as an event of this kind, and returns the place of its content. */
static uint8_t *start_closing(pcut_intake *in, uint64_t tid, unsigned event)
{
    return pb_open(pb_put_uint(in->closing.data, FTRACE_TID, tid), event);
}

/* An async marker ends as it begins, but for its letter; one on a named track loses its name. */
static tc_status close_marker(pcut_intake *in, uint64_t tid, const atrace_marker *marker,
                              tc_bytes body, pcut_part *row)
{
    TC_TRY(pcut_start(&in->closing, body.size));
    uint8_t *print = start_closing(in, tid, FTRACE_PRINT);
    uint8_t *text = pb_open(print, PRINT_TEXT);
    uint8_t *to = text;
    *to++ = marker->kind == ATRACE_BEGIN         ? ATRACE_END
            : marker->kind == ATRACE_ASYNC_BEGIN ? ATRACE_ASYNC_END
                                                 : ATRACE_TRACK_END;
    *to++ = '|';
    to = tc_put_uint(to, marker->pid);
    if (marker->kind != ATRACE_BEGIN) {
        *to++ = '|';
        to = pcut_put(to, marker->kind == ATRACE_ASYNC_BEGIN ? marker->name : marker->track);
        *to++ = '|';
        to = tc_put_int(to, marker->cookie);
    }
    *to++ = '\n';
    row->closing = pcut_finish(&in->closing, pb_close(print, pb_close(text, to)));
    return TC_OK;
}

static tc_status take_marker(pcut_intake *in, uint64_t tid, tc_bytes body, pcut_part *row)
{
    atrace_marker marker;
    if (!atrace_parse(body, &marker))
        return TC_OK;
    const uint64_t process = pcut_hash_number(pcut_key(in, FTRACE_PRINT), marker.pid);
    const uint64_t span = pcut_hash_number(process, (uint64_t)marker.cookie);
    switch (marker.kind) {
    case ATRACE_BEGIN:
    case ATRACE_END:
        row->role = marker.kind == ATRACE_BEGIN ? PCUT_BEGIN : PCUT_END;
        row->key = pcut_hash_number(pcut_key(in, FTRACE_TID), tid);
        break;
    case ATRACE_ASYNC_BEGIN:
    case ATRACE_ASYNC_END:
        row->role = marker.kind == ATRACE_ASYNC_BEGIN ? PCUT_BEGIN : PCUT_END;
        row->flags |= PCUT_IS_FLAT;
        row->key = pcut_hash_text(span, marker.name);
        break;
    case ATRACE_TRACK_BEGIN:
    case ATRACE_TRACK_END:
        row->role = marker.kind == ATRACE_TRACK_BEGIN ? PCUT_BEGIN : PCUT_END;
        row->key = pcut_hash_text(~span, marker.track);
        break;
    case ATRACE_COUNTER:
        row->role = PCUT_VALUE;
        row->key = pcut_hash_text(process, marker.name);
        break;
    default:
        break;
    }
    return row->role == PCUT_BEGIN ? close_marker(in, tid, &marker, body, row) : TC_OK;
}

static tc_status take_listed(pcut_intake *in, uint64_t tid, pb_field details, pcut_part *row)
{
    const unsigned event = pcut_number(&details);
    const tc_bytes content = pb_content(&details);
    for (size_t i = 0; i < TC_COUNT_OF(readings); i++) {
        if (readings[i].event != event)
            continue;
        row->role = PCUT_VALUE;
        row->key = pcut_hash_values(~pcut_key(in, readings[i].kind), content, readings[i].keys);
    }
    for (size_t i = 0; i < TC_COUNT_OF(pairs); i++) {
        if (pairs[i].begin != event && pairs[i].end != event)
            continue;
        row->role = pairs[i].begin == event ? PCUT_BEGIN : PCUT_END;
        row->flags |= PCUT_IS_FLAT | (pairs[i].is_of_cpu ? PCUT_IS_OF_CPU : 0);
        row->key =
            pcut_hash_number(~pcut_key(in, pairs[i].begin), pairs[i].is_of_cpu ? row->cpu : tid);
        if (row->role == PCUT_END)
            continue;
        row->context = in->packet.context; /* for the names of kernel functions */
        TC_TRY(pcut_start(&in->closing, content.size));
        uint8_t *end = start_closing(in, tid, pairs[i].end);
        row->closing =
            pcut_finish(&in->closing, pb_close(end, pcut_put_only(end, content, pairs[i].shared)));
    }
    return TC_OK;
}

static tc_status take_event(const pcut_bundle *b, tc_bytes event)
{
    uint64_t timestamp = 0;
    uint64_t tid = 0;
    pb_field details = {0};
    pcut_walk walk = {.rest = event};
    while (pcut_step(&walk)) {
        if (walk.field.tag == PB_NUMBER(FTRACE_TIMESTAMP))
            timestamp = walk.field.value;
        else if (walk.field.tag == PB_NUMBER(FTRACE_TID))
            tid = walk.field.value;
        else if ((walk.field.tag & 7) == PB_LENGTH)
            details = walk.field;
    }
    if (walk.is_broken)
        return TC_OK;
    pcut_part row = b->row;
    row.form = PCUT_FTRACE_ROW;
    row.bytes = event;
    if (details.tag == PB_BYTES(FTRACE_SWITCH))
        row.role = PCUT_SWITCH;
    else if (details.tag == PB_BYTES(FTRACE_WAKING))
        row.role = PCUT_WAKING;
    else if (details.tag == PB_BYTES(FTRACE_NEW_TASK))
        row.role = PCUT_NEW_TASK;
    else if (details.tag == PB_BYTES(FTRACE_FREED_TASK))
        row.role = PCUT_FREED_TASK;
    else if (details.tag == PB_BYTES(FTRACE_PRINT))
        TC_TRY(take_marker(b->in, tid, pcut_get_content(pb_content(&details), PRINT_TEXT), &row));
    else
        TC_TRY(take_listed(b->in, tid, details, &row));
    return pcut_bundle_time(b, timestamp, &row.time) ? pcut_add_timed(b->in->trace, &row) : TC_OK;
}

/* Of the compact events, the frame keeps the names. */
static tc_status start_frame(pcut_bundle *b, tc_bytes content, tc_bytes compact)
{
    pcut_intake *in = b->in;
    TC_TRY(pcut_start(&in->built, content.size));
    uint8_t *to = pcut_put_without(in->built.data, content,
                                   PCUT_LIST(BUNDLE_EVENT, BUNDLE_COMPACT, BUNDLE_DESCRIPTOR));
    if (compact.size > 0) {
        uint8_t *names = pb_open(to, BUNDLE_COMPACT);
        to = pb_close(names, pcut_put_only(names, compact, PCUT_LIST(COMPACT_NAME)));
    }
    const tc_bytes frame = pcut_finish(&in->built, to);
    const bool is_raw =
        pcut_get(frame, PB_NUMBER(BUNDLE_CLOCK)).value == FTRACE_CLOCK_MONOTONIC_RAW;
    b->clock_offset = pcut_get(frame, PB_NUMBER(BUNDLE_BOOT_TIME)).value -
                      pcut_get(frame, PB_NUMBER(BUNDLE_FTRACE_TIME)).value;
    b->clock_id = is_raw && b->clock_offset == 0 ? MONOTONIC_RAW_CLOCK : BOOTTIME_CLOCK;
    TC_TRY(pcut_start_rows(in, PACKET_FTRACE_EVENTS, frame, &b->row));
    b->row.cpu = (uint32_t)pcut_get(frame, PB_NUMBER(BUNDLE_CPU)).value;
    return TC_OK;
}

tc_status pcut_take_bundle(pcut_intake *in, pb_field payload)
{
    const tc_bytes content = pb_content(&payload);
    if (!in->trace->first_bundle)
        in->trace->first_bundle = in->trace->next_position++;
    if (pcut_get(content, PB_BYTES(BUNDLE_DESCRIPTOR)).tag)
        TC_TRY(pcut_keep_definitions(in, payload, PCUT_LIST(BUNDLE_CPU, BUNDLE_DESCRIPTOR)));
    pcut_bundle b = {.in = in};
    const tc_bytes compact = pcut_get_content(content, BUNDLE_COMPACT);
    TC_TRY(start_frame(&b, content, compact));
    for (pcut_walk walk = {.rest = content}; pcut_step(&walk);) {
        if (walk.field.tag == PB_BYTES(BUNDLE_EVENT))
            TC_TRY(take_event(&b, pb_content(&walk.field)));
    }
    return compact.size > 0 ? pcut_take_compact(&b, compact) : TC_OK;
}
