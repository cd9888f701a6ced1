#include "parser/perfetto/events.h"

#include "parser/perfetto/legacy.h"
#include "parser/perfetto/skipped.h"

enum {
    NS_PER_US = 1000
};

static pftrace_wide_time from_microseconds(uint64_t microseconds)
{
    return (pftrace_wide_time)(int64_t)microseconds * NS_PER_US;
}

TC_INLINE tc_status find_place(pftrace_events *events, bool has_phase, pftrace_place *where)
{
    const pftrace_event *event = &events->placer.event;
    if (event->track == 0 && event->sequence->has_thread && (!event->has_track || has_phase)) {
        *where = (pftrace_place){event->sequence->thread, NULL};
        return TC_OK;
    }
    pftrace_track *track;
    TC_TRY(pftrace_use_track(events->placer.tracks, event->track, has_phase ? 0 : PFTRACE_MAY_WAIT,
                             &track));
    *where = pftrace_place_of(track);
    return TC_OK;
}

TC_INLINE bool is_edge(uint64_t type)
{
    return type >= TYPE_SLICE_BEGIN && type <= TYPE_INSTANT;
}

TC_INLINE tc_record_kind kind_of_edge(uint64_t type)
{
    static const uint8_t kinds[] = {[TYPE_SLICE_BEGIN] = TC_BEGIN,
                                    [TYPE_SLICE_END] = TC_END_SLICE,
                                    [TYPE_INSTANT] = TC_INSTANT};
    return (tc_record_kind)kinds[type];
}

static tc_status add_cpu_time(pftrace_events *events, tc_arg_type type, int64_t time)
{
    return events->has_cpu_time
               ? pftrace_add_event_arg(&events->placer.event, tc_thread_time_arg(type, time))
               : TC_OK;
}

static tc_status add_complete(pftrace_events *events, const pftrace_legacy *legacy,
                              pftrace_place where)
{
    pftrace_sink *sink = events->sink;
    if (legacy->duration_us < 0)
        pftrace_found(sink, TC_FOUND_END_BEFORE_START);
    const int64_t duration_us = legacy->duration_us < 0 ? 0 : legacy->duration_us;
    const int64_t end = pftrace_clamp_time(sink, events->placer.event.time +
                                                     from_microseconds((uint64_t)duration_us));
    const pftrace_wide_time cpu_end =
        events->cpu_time + from_microseconds(legacy->cpu_duration_us.value);
    TC_TRY(add_cpu_time(events, TC_ARG_THREAD_TIME, events->cpu_time));
    if (legacy->cpu_duration_us.tag)
        TC_TRY(add_cpu_time(events, TC_ARG_THREAD_END_TIME, pftrace_clamp_time(sink, cpu_end)));
    if (where.track) {
        TC_TRY(pftrace_place_event(&events->placer, TC_BEGIN, where));
        events->placer.event.args.size = events->placer.event.flows.size = 0;
        events->placer.event.time = end;
        return pftrace_place_event(&events->placer, TC_END_SLICE, where);
    }
    tc_record *record;
    TC_TRY(pftrace_add_event(&events->placer, TC_COMPLETE, where.thread, &record));
    /* A length must fit in a time's type too. */
    record->as.slice.end =
        events->placer.event.time < 0 && end > events->placer.event.time + PFTRACE_MAX_TIME
            ? events->placer.event.time + PFTRACE_MAX_TIME
            : end;
    return pftrace_add_flows(&events->placer, where.thread, NULL);
}

/* `edge` is the batch's last record. If that is an end, the flows go before it. */
static tc_status add_span_flows(pftrace_events *events, tc_record edge)
{
    pftrace_sink *sink = events->sink;
    const tc_arg binding = {edge.category, .value.u = edge.as.id, .type = TC_ARG_BINDS_SPAN};
    if (edge.kind == TC_ASYNC_BEGIN || events->placer.event.flows.size == 0)
        return pftrace_add_flows(&events->placer, edge.thread, &binding);
    sink->batch->records.size -= sizeof edge;
    TC_TRY(pftrace_add_flows(&events->placer, edge.thread, &binding));
    edge.offset = pftrace_take_offset(sink);
    return tc_batch_add(sink->batch, &edge);
}

static tc_status add_other_phase(pftrace_events *events, const pftrace_legacy *legacy,
                                 pftrace_place where)
{
    tc_record *record;
    if (!strchr("stfCM", legacy->phase))
        TC_TRY(add_cpu_time(
            events, strchr("eF", legacy->phase) ? TC_ARG_THREAD_END_TIME : TC_ARG_THREAD_TIME,
            events->cpu_time));
    TC_TRY(pftrace_add_event(&events->placer, TC_INSTANT, where.thread, &record));
    TC_TRY(pftrace_apply_phase(events->sink, legacy, record));
    if (tc_is_one_of(record, TC_SPAN_KINDS))
        return add_span_flows(events, *record);
    pftrace_skip_flows(&events->placer);
    return TC_OK;
}

/* A message with nothing else to it is a log. Any other is an argument of its event. */
static tc_status add_log(pftrace_events *events, uint64_t type, pftrace_place where, bool *is_done)
{
    static const tc_string text = TC_STRING("message");
    pftrace_event *event = &events->placer.event;
    *is_done = type == TYPE_INSTANT && (!where.track || where.track->role == PFTRACE_WAITING) &&
               event->args.size == 0 && event->flows.size == 0 && event->category->size == 0 &&
               (event->name->size == 0 || tc_string_equals(event->name, "log"));
    if (*is_done) {
        event->name = event->rare.log_body;
        return pftrace_place_event(&events->placer, TC_LOG, where);
    }
    tc_arg message = {.value.string = event->rare.log_body, .type = TC_ARG_STRING};
    TC_TRY(pftrace_name(events->sink, tc_string_bytes(&text), &message.name));
    return pftrace_add_event_arg(event, message);
}

static tc_status add_extra_counter(pftrace_events *events, uint64_t uuid, tc_arg_type type,
                                   uint64_t bits)
{
    pftrace_number value = {.bits = bits, .type = type};
    pftrace_track *track;
    TC_TRY(pftrace_use_track(events->placer.tracks, pftrace_uuid(events->sink, uuid),
                             PFTRACE_FOR_COUNTER, &track));
    pftrace_number total;
    TC_TRY(pftrace_add_up(events->sink, events->placer.event.sequence, track, value, &total));
    value = pftrace_counter_value(track, value, total);
    if (track->counter && track->counter->type == COUNTS_THREAD_TIME &&
        value.type == TC_ARG_INT64) {
        events->has_cpu_time = true;
        events->cpu_time = pftrace_clamp_time(events->sink, value.integer);
        return TC_OK;
    }
    return pftrace_add_counter(&events->placer.counters, track, events->placer.event.time, value);
}

static tc_status add_extra_counters(pftrace_events *events, const pftrace_extras *values,
                                    tc_arg_type type, const pftrace_extras *own_tracks,
                                    const pftrace_extras *default_tracks)
{
    const pftrace_extras *tracks = own_tracks->count > 0 ? own_tracks : default_tracks;
    if (values->count > tracks->count)
        pftrace_skip(events->sink, TC_FOUND_SKIPPED_FIELD, "extra counters without a track");
    for (size_t i = 0; i < values->count && i < tracks->count; i++)
        TC_TRY(add_extra_counter(events, tracks->items[i], type, values->items[i]));
    return TC_OK;
}

static tc_status add_counter_event(pftrace_events *events)
{
    const pftrace_event *event = &events->placer.event;
    pftrace_skip_flows(&events->placer);
    if (event->args.size > 0)
        pftrace_skip(events->sink, TC_FOUND_SKIPPED_FIELD, "arguments of counters");
    if (event->counter_type != TC_ARG_NULL)
        return pftrace_place_counter(&events->placer);
    pftrace_found(events->sink, TC_FOUND_LOST_COUNTER_VALUE);
    return TC_OK;
}

/* Old producers give microseconds in the event, whole or as deltas. */
static void take_old_times(pftrace_events *events, pftrace_moment *moment)
{
    const pftrace_rare_fields *rare = &events->placer.event.rare;
    pftrace_sequence *sequence = events->placer.event.sequence;
    uint64_t time_us = rare->time_us.value;
    uint64_t cpu_time_us = rare->cpu_time_us.value;
    if (rare->time_us.tag == PB_NUMBER(EVENT_TIME_DELTA_US))
        time_us = sequence->time_us += time_us;
    if (rare->cpu_time_us.tag == PB_NUMBER(EVENT_CPU_TIME_DELTA_US))
        cpu_time_us = sequence->cpu_time_us += cpu_time_us;
    if (rare->time_us.tag)
        *moment =
            pftrace_implied_moment(events->clocks, MONOTONIC_CLOCK, from_microseconds(time_us));
    events->has_cpu_time = rare->cpu_time_us.tag != 0;
    events->cpu_time = pftrace_clamp_time(events->sink, from_microseconds(cpu_time_us));
}

static tc_status find_legacy_place(pftrace_events *events, const pftrace_legacy *legacy,
                                   pftrace_place *where)
{
    const pftrace_sequence *sequence = events->placer.event.sequence;
    if (events->placer.event.track == 0 && legacy->pid.tag) {
        where->track = NULL;
        TC_TRY(pftrace_any_thread(events->placer.tracks,
                                  pftrace_id(events->sink, pb_int32(&legacy->pid)),
                                  &where->thread));
    } else {
        TC_TRY(find_place(events, legacy->phase != 0, where));
    }
    /* Chrome gives tid 0 to what is about a whole process. */
    if (events->placer.event.track == 0 && legacy->tid.value &&
        (legacy->pid.tag || sequence->has_thread))
        *where = (pftrace_place){{legacy->pid.tag ? where->thread.pid : sequence->thread.pid,
                                  pftrace_id(events->sink, pb_int32(&legacy->tid))},
                                 NULL};
    return TC_OK;
}

/* The type that a phase stands for, or 0. */
static uint64_t type_of_phase(char phase)
{
    if (phase == 'B' || phase == 'E')
        return phase == 'B' ? TYPE_SLICE_BEGIN : TYPE_SLICE_END;
    return phase == 'i' || phase == 'I' || phase == 'R' ? TYPE_INSTANT : 0;
}

static tc_status add_placed(pftrace_events *events, const pftrace_legacy *legacy)
{
    const uint64_t type = legacy->phase ? type_of_phase(legacy->phase) : events->placer.event.type;
    if (!legacy->phase && !is_edge(type)) {
        pftrace_skip(events->sink, TC_FOUND_SKIPPED_PACKET,
                     type == TYPE_STATE ? "states on state tracks"
                                        : "track events of an unknown type");
        return TC_OK;
    }
    pftrace_place where;
    bool is_done = false;
    TC_TRY(find_legacy_place(events, legacy, &where));
    if (events->placer.event.rare.log_body)
        TC_TRY(add_log(events, type, where, &is_done));
    if (is_done)
        return TC_OK;
    if (!is_edge(type))
        return legacy->phase == 'X' ? add_complete(events, legacy, where)
                                    : add_other_phase(events, legacy, where);
    TC_TRY(add_cpu_time(events,
                        type == TYPE_SLICE_END ? TC_ARG_THREAD_END_TIME : TC_ARG_THREAD_TIME,
                        events->cpu_time));
    if (legacy->phase && type == TYPE_INSTANT && legacy->scope != TC_SCOPE_THREAD)
        return pftrace_add_scoped_instant(&events->placer, where.thread, legacy->scope);
    return pftrace_place_event(&events->placer, kind_of_edge(type), where);
}

static TC_COLD tc_status read_rare_event(pftrace_events *events, pftrace_moment *moment)
{
    static const pftrace_legacy no_legacy;
    pftrace_event *event = &events->placer.event;
    const pftrace_rare_fields *rare = &event->rare;
    const pftrace_defaults *defaults = &event->sequence->defaults;
    pftrace_legacy legacy;
    const bool is_legacy = rare->legacy.data != NULL;
    if (is_legacy) {
        legacy = no_legacy;
        TC_TRY(pftrace_parse_legacy(event, &legacy));
    }
    if (events->sink->is_broken)
        return TC_OK;
    take_old_times(events, moment);
    TC_TRY(pftrace_trace_time(events->clocks, moment, &events->placer.event.time));
    if (!moment->is_known)
        return TC_OK;
    TC_TRY(add_extra_counters(events, &rare->extra_values, TC_ARG_INT64, &rare->extra_tracks,
                              &defaults->extra_tracks));
    TC_TRY(add_extra_counters(events, &rare->extra_double_values, TC_ARG_DOUBLE,
                              &rare->extra_double_tracks, &defaults->extra_double_tracks));
    if (event->type == TYPE_COUNTER)
        return add_counter_event(events);
    return add_placed(events, is_legacy ? &legacy : &no_legacy);
}

tc_status pftrace_read_event(pftrace_events *events, pftrace_sequence *sequence, tc_bytes message,
                             pftrace_moment *moment)
{
    const pftrace_event *event = &events->placer.event;
    TC_TRY(pftrace_parse_event(&events->placer.event, sequence, message));
    if (event->has_rare_fields || !(is_edge(event->type) || event->type == TYPE_COUNTER) ||
        events->sink->is_broken)
        return read_rare_event(events, moment);
    TC_TRY(pftrace_trace_time(events->clocks, moment, &events->placer.event.time));
    if (TC_UNLIKELY(!moment->is_known))
        return TC_OK;
    if (event->type == TYPE_COUNTER)
        return add_counter_event(events);
    pftrace_place where = {0};
    TC_TRY(find_place(events, false, &where));
    return pftrace_place_event(&events->placer, kind_of_edge(event->type), where);
}
