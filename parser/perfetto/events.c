#include "parser/perfetto/events.h"

#include "parser/perfetto/legacy.h"

enum {
    NS_PER_US = 1000
};

/* Where an event goes. */
typedef struct place {
    tc_thread thread;
    pfr_track *async_track; /* NULL for the thread itself */
} place;

pfr_events pfr_events_new(pfr_sink *sink, pfr_clocks *clocks, pfr_tracks *tracks)
{
    return (pfr_events){.sink = sink,
                        .clocks = clocks,
                        .tracks = tracks,
                        .spans = pfr_spans_new(sink),
                        .counters = pfr_counters_new(sink),
                        .event.sink = sink};
}

void pfr_events_free(pfr_events *events)
{
    pfr_spans_free(&events->spans, events->tracks);
    pfr_counters_free(&events->counters);
    pfr_event_free(&events->event);
}

static pfr_wide_time from_microseconds(uint64_t microseconds)
{
    return (pfr_wide_time)(int64_t)microseconds * NS_PER_US;
}

/* Adds a record with the event's time, names and arguments. */
TC_INLINE tc_status add_record(pfr_events *events, tc_record_kind kind, tc_thread thread,
                               tc_record **record)
{
    const pfr_event *event = &events->event;
    *record = pfr_add(events->sink, kind, events->time, thread);
    if (!*record)
        return TC_ERR_MEMORY;
    (*record)->category = event->category;
    (*record)->name = event->name;
    if (event->args.size == 0) {
        events->sink->text_size += (size_t)event->category->size + event->name->size;
        return TC_OK;
    }
    return pfr_set_args(events->sink, *record, TC_ITEMS(tc_arg, &event->args),
                        TC_ITEM_COUNT(tc_arg, &event->args));
}

/* Perfetto takes an event's flow ids before its terminating ones. */
static tc_status add_flows(pfr_events *events, tc_thread thread)
{
    static const tc_string text = TC_STRING("flow");
    const tc_string *name;
    TC_TRY(pfr_name(events->sink, tc_string_bytes(&text), &name));
    const tc_buffer *flows = &events->event.flows;
    for (int ends = 0; ends <= 1; ends++) {
        for (size_t i = 0; i < TC_ITEM_COUNT(pfr_flow, flows); i++) {
            const pfr_flow *flow = &TC_ITEMS(pfr_flow, flows)[i];
            if ((flow->kind == TC_FLOW_END) != ends)
                continue;
            tc_record *record = pfr_add(events->sink, flow->kind, events->time, thread);
            if (!record)
                return TC_ERR_MEMORY;
            record->category = record->name = name;
            record->as.id = flow->id;
        }
    }
    return TC_OK;
}

static void skip_flows(const pfr_events *events)
{
    for (size_t i = 0; i < TC_ITEM_COUNT(pfr_flow, &events->event.flows); i++)
        pfr_found(events->sink, TC_FOUND_SKIPPED_FLOW);
}

/* Flow events lie inside the slice that they bind to, so an instant with some becomes a slice. */
static tc_status add_with_flows(pfr_events *events, tc_record_kind kind, tc_thread thread)
{
    tc_record *record;
    if (kind != TC_END_SLICE)
        TC_TRY(add_record(events, TC_BEGIN, thread, &record));
    TC_TRY(add_flows(events, thread));
    if (kind == TC_END_SLICE)
        return add_record(events, kind, thread, &record);
    return kind == TC_BEGIN || pfr_add(events->sink, TC_END_SLICE, events->time, thread)
               ? TC_OK
               : TC_ERR_MEMORY;
}

static tc_status add_scoped_instant(pfr_events *events, tc_thread thread, tc_scope scope)
{
    tc_record *record;
    skip_flows(events);
    TC_TRY(add_record(events, TC_INSTANT, thread, &record));
    record->as.instant.scope = (uint8_t)scope;
    return TC_OK;
}

static bool is_same_text(const tc_string *a, const tc_string *b)
{
    return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

/* A row of spans takes the name of its first, so any other name goes into an argument. */
static tc_status add_track_name(pfr_events *events, const pfr_track *track)
{
    static const tc_string text = TC_STRING("track");
    pfr_event *event = &events->event;
    if (event->sequence->is_own || track->kind != PFR_PLAIN_TRACK || track->name->size == 0 ||
        is_same_text(track->name, event->name))
        return TC_OK;
    tc_arg arg = {.value.string = track->name, .type = TC_ARG_STRING};
    TC_TRY(pfr_name(events->sink, tc_string_bytes(&text), &arg.name));
    return pfr_add_event_arg(event, arg);
}

static tc_status add_async(pfr_events *events, tc_record_kind kind, pfr_track *track)
{
    if (kind == TC_INSTANT && (track->is_global || track->kind == PFR_PROCESS_TRACK))
        return add_scoped_instant(events, track->thread,
                                  track->is_global ? TC_SCOPE_GLOBAL : TC_SCOPE_PROCESS);
    skip_flows(events);
    if (kind != TC_END_SLICE)
        TC_TRY(add_track_name(events, track));
    tc_record *record;
    TC_TRY(add_record(events, TC_ASYNC_INSTANT, track->thread, &record));
    record->as.id = track->uuid.first;
    if (kind == TC_INSTANT)
        return TC_OK;
    record->kind = kind == TC_BEGIN ? TC_ASYNC_BEGIN : TC_ASYNC_END;
    return kind == TC_BEGIN ? pfr_begin_span(&events->spans, track)
                            : pfr_end_span(&events->spans, track);
}

/* For a TC_BEGIN, TC_END_SLICE or TC_INSTANT. */
TC_INLINE tc_status add_edge(pfr_events *events, tc_record_kind kind, place where)
{
    if (where.async_track)
        return add_async(events, kind, where.async_track);
    if (TC_UNLIKELY(events->event.flows.size > 0))
        return add_with_flows(events, kind, where.thread);
    tc_record *record;
    return add_record(events, kind, where.thread, &record);
}

TC_INLINE tc_status find_place(pfr_events *events, bool has_phase, place *where)
{
    const pfr_event *event = &events->event;
    if (event->track == 0 && event->sequence->has_thread && (!event->has_track || has_phase)) {
        *where = (place){event->sequence->thread, NULL};
        return TC_OK;
    }
    pfr_track *track;
    TC_TRY(pfr_use_track(events->tracks, event->track, false, &track));
    *where = (place){track->thread, track->role == PFR_ASYNC ? track : NULL};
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

static tc_status add_cpu_time(pfr_events *events, tc_arg_type type, int64_t time)
{
    return events->has_cpu_time ? pfr_add_event_arg(&events->event, tc_thread_time_arg(type, time))
                                : TC_OK;
}

static tc_status add_complete(pfr_events *events, const pfr_legacy *legacy, place where)
{
    pfr_sink *sink = events->sink;
    if (legacy->duration_us < 0)
        pfr_found(sink, TC_FOUND_END_BEFORE_START);
    const int64_t duration_us = legacy->duration_us < 0 ? 0 : legacy->duration_us;
    const int64_t end =
        pfr_clamp_time(sink, events->time + from_microseconds((uint64_t)duration_us));
    const pfr_wide_time cpu_end =
        events->cpu_time + from_microseconds(legacy->cpu_duration_us.value);
    TC_TRY(add_cpu_time(events, TC_ARG_THREAD_TIME, events->cpu_time));
    if (legacy->cpu_duration_us.tag)
        TC_TRY(add_cpu_time(events, TC_ARG_THREAD_END_TIME, pfr_clamp_time(sink, cpu_end)));
    if (where.async_track) {
        TC_TRY(add_async(events, TC_BEGIN, where.async_track));
        events->event.args.size = events->event.flows.size = 0;
        events->time = end;
        return add_async(events, TC_END_SLICE, where.async_track);
    }
    tc_record *record;
    TC_TRY(add_record(events, TC_COMPLETE, where.thread, &record));
    /* A length must fit in a time's type too. */
    record->as.slice.end =
        events->time < 0 && end > events->time + PFR_MAX_TIME ? events->time + PFR_MAX_TIME : end;
    return add_flows(events, where.thread);
}

static tc_status add_other_phase(pfr_events *events, const pfr_legacy *legacy, place where)
{
    tc_record *record;
    skip_flows(events);
    if (!strchr("stfCM", legacy->phase))
        TC_TRY(add_cpu_time(
            events, strchr("eF", legacy->phase) ? TC_ARG_THREAD_END_TIME : TC_ARG_THREAD_TIME,
            events->cpu_time));
    TC_TRY(add_record(events, TC_INSTANT, where.thread, &record));
    return pfr_apply_phase(events->sink, legacy, record);
}

/* A message with nothing else to it is a log. Any other is an argument of its event. */
static tc_status add_log(pfr_events *events, uint64_t type, place where, bool *is_done)
{
    static const tc_string text = TC_STRING("message");
    pfr_event *event = &events->event;
    *is_done = type == TYPE_INSTANT && !where.async_track && event->args.size == 0 &&
               event->flows.size == 0 && event->category->size == 0 &&
               (event->name->size == 0 || tc_string_equals(event->name, "log"));
    if (*is_done) {
        tc_record *record;
        event->name = event->rare.log_body;
        return add_record(events, TC_LOG, where.thread, &record);
    }
    tc_arg message = {.value.string = event->rare.log_body, .type = TC_ARG_STRING};
    TC_TRY(pfr_name(events->sink, tc_string_bytes(&text), &message.name));
    return pfr_add_event_arg(event, message);
}

static tc_status add_counter(pfr_events *events, uint64_t uuid, tc_arg value, bool is_extra)
{
    pfr_track *track;
    TC_TRY(pfr_use_track(events->tracks, uuid, true, &track));
    value = pfr_counter_value(track, events->event.sequence, value);
    if (is_extra && track->counter && track->counter->type == COUNTS_THREAD_TIME &&
        value.type == TC_ARG_INT64) {
        events->has_cpu_time = true;
        events->cpu_time = pfr_clamp_time(events->sink, value.value.i);
        return TC_OK;
    }
    return pfr_add_counter(&events->counters, track, events->time, value);
}

static tc_status add_extra_counters(pfr_events *events, const pfr_extras *values, tc_arg_type type,
                                    const pfr_extras *own_tracks, const pfr_extras *default_tracks)
{
    const pfr_extras *tracks = own_tracks->count > 0 ? own_tracks : default_tracks;
    if (values->count > tracks->count)
        pfr_found(events->sink, TC_FOUND_SKIPPED_FIELD);
    for (size_t i = 0; i < values->count && i < tracks->count; i++)
        TC_TRY(add_counter(events, tracks->items[i],
                           (tc_arg){.value.u = values->items[i], .type = type}, true));
    return TC_OK;
}

static tc_status add_counter_event(pfr_events *events)
{
    const pfr_event *event = &events->event;
    skip_flows(events);
    if (event->args.size > 0)
        pfr_found(events->sink, TC_FOUND_SKIPPED_FIELD);
    if (event->rare.counter_value.type != TC_ARG_NULL)
        return add_counter(events, event->track, event->rare.counter_value, false);
    pfr_found(events->sink, TC_FOUND_LOST_COUNTER_VALUE);
    return TC_OK;
}

/* Old producers give microseconds in the event, whole or as deltas. */
static void take_old_times(pfr_events *events, pfr_moment *moment)
{
    const pfr_rare_fields *rare = &events->event.rare;
    pfr_sequence *sequence = events->event.sequence;
    uint64_t time_us = rare->time_us.value;
    uint64_t cpu_time_us = rare->cpu_time_us.value;
    if (rare->time_us.tag == PB_NUMBER(EVENT_TIME_DELTA_US))
        time_us = sequence->time_us += time_us;
    if (rare->cpu_time_us.tag == PB_NUMBER(EVENT_CPU_TIME_DELTA_US))
        cpu_time_us = sequence->cpu_time_us += cpu_time_us;
    if (rare->time_us.tag)
        *moment = pfr_implied_moment(events->clocks, MONOTONIC_CLOCK, from_microseconds(time_us));
    events->has_cpu_time = rare->cpu_time_us.tag != 0;
    events->cpu_time = pfr_clamp_time(events->sink, from_microseconds(cpu_time_us));
}

static tc_status find_legacy_place(pfr_events *events, const pfr_legacy *legacy, place *where)
{
    const pfr_sequence *sequence = events->event.sequence;
    if (events->event.track == 0 && legacy->pid.tag) {
        where->async_track = NULL;
        TC_TRY(pfr_any_thread(events->tracks, pb_int32(&legacy->pid), &where->thread));
    } else {
        TC_TRY(find_place(events, legacy->phase != 0, where));
    }
    /* Chrome gives tid 0 to what is about a whole process. */
    if (events->event.track == 0 && legacy->tid.value && (legacy->pid.tag || sequence->has_thread))
        *where = (place){
            {legacy->pid.tag ? where->thread.pid : sequence->thread.pid, pb_int32(&legacy->tid)},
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

static tc_status add_placed(pfr_events *events, const pfr_legacy *legacy)
{
    const uint64_t type = legacy->phase ? type_of_phase(legacy->phase) : events->event.type;
    if (!legacy->phase && !is_edge(type)) {
        pfr_found(events->sink, TC_FOUND_SKIPPED_PACKET);
        return TC_OK;
    }
    place where;
    bool is_done = false;
    TC_TRY(find_legacy_place(events, legacy, &where));
    if (events->event.rare.log_body)
        TC_TRY(add_log(events, type, where, &is_done));
    if (is_done)
        return TC_OK;
    if (!is_edge(type))
        return legacy->phase == 'X' ? add_complete(events, legacy, where)
                                    : add_other_phase(events, legacy, where);
    TC_TRY(add_cpu_time(events,
                        type == TYPE_SLICE_END ? TC_ARG_THREAD_END_TIME : TC_ARG_THREAD_TIME,
                        events->cpu_time));
    if (type == TYPE_INSTANT && legacy->scope != TC_SCOPE_THREAD)
        return add_scoped_instant(events, where.thread, legacy->scope);
    return add_edge(events, kind_of_edge(type), where);
}

static TC_COLD tc_status read_rare_event(pfr_events *events, pfr_moment *moment)
{
    static const pfr_legacy no_legacy;
    pfr_event *event = &events->event;
    const pfr_rare_fields *rare = &event->rare;
    const pfr_defaults *defaults = &event->sequence->defaults;
    pfr_legacy legacy;
    if (rare->legacy.data) {
        legacy = no_legacy;
        TC_TRY(pfr_parse_legacy(event, &legacy));
    }
    if (events->sink->is_broken)
        return TC_OK;
    take_old_times(events, moment);
    TC_TRY(pfr_trace_time(events->clocks, moment, &events->time));
    if (!moment->is_known)
        return TC_OK;
    TC_TRY(add_extra_counters(events, &rare->extra_values, TC_ARG_INT64, &rare->extra_tracks,
                              &defaults->extra_tracks));
    TC_TRY(add_extra_counters(events, &rare->extra_double_values, TC_ARG_DOUBLE,
                              &rare->extra_double_tracks, &defaults->extra_double_tracks));
    if (event->type == TYPE_COUNTER)
        return add_counter_event(events);
    return add_placed(events, rare->legacy.data ? &legacy : &no_legacy);
}

tc_status pfr_read_event(pfr_events *events, pfr_sequence *sequence, tc_bytes message,
                         pfr_moment *moment)
{
    const pfr_event *event = &events->event;
    TC_TRY(pfr_parse_event(&events->event, sequence, message));
    if (event->has_rare_fields || !is_edge(event->type) || events->sink->is_broken)
        return read_rare_event(events, moment);
    TC_TRY(pfr_trace_time(events->clocks, moment, &events->time));
    if (TC_UNLIKELY(!moment->is_known))
        return TC_OK;
    place where;
    TC_TRY(find_place(events, false, &where));
    return add_edge(events, kind_of_edge(event->type), where);
}
