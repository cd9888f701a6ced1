#include "parser/perfetto/placing.h"

#include "core/held.h"
#include "parser/perfetto/track_tree.h"

pftrace_placer pftrace_placer_new(pftrace_sink *sink, pftrace_tracks *tracks)
{
    return (pftrace_placer){.sink = sink,
                            .tracks = tracks,
                            .event.sink = sink,
                            .counters = pftrace_counters_new(tracks)};
}

void pftrace_placer_free(pftrace_placer *placer)
{
    pftrace_event_free(&placer->event);
    pftrace_counters_free(&placer->counters);
    pftrace_waiting_free(&placer->undescribed);
}

/* Perfetto takes an event's flow ids before its terminating ones. */
tc_status pftrace_add_flows(pftrace_placer *placer, tc_thread thread, const tc_arg *binding)
{
    static const tc_string text = TC_STRING("flow");
    const tc_string *name = placer->flow_name;
    if (TC_UNLIKELY(!name)) {
        TC_TRY(pftrace_name(placer->sink, tc_string_bytes(&text), &name));
        placer->flow_name = tc_string_lasts(name) ? name : NULL;
    }
    const tc_buffer *flows = &placer->event.flows;
    for (int ends = 0; ends <= 1; ends++) {
        for (size_t i = 0; i < TC_ITEM_COUNT(pftrace_flow, flows); i++) {
            const pftrace_flow *flow = &TC_ITEMS(pftrace_flow, flows)[i];
            if ((flow->kind == TC_FLOW_END) != ends)
                continue;
            tc_record *record = pftrace_add(placer->sink, flow->kind, placer->event.time, thread);
            if (!record)
                return TC_ERR_MEMORY;
            record->category = record->name = name;
            record->as.id = flow->id;
            TC_TRY(pftrace_set_args(placer->sink, record, binding, binding != NULL));
        }
    }
    return TC_OK;
}

void pftrace_skip_flows(const pftrace_placer *placer)
{
    for (size_t i = 0; i < TC_ITEM_COUNT(pftrace_flow, &placer->event.flows); i++)
        pftrace_found(placer->sink, TC_FOUND_SKIPPED_FLOW);
}

/* Adds the event at hand as a TC_BEGIN, TC_END_SLICE or TC_INSTANT, or on a track as their like. */
static tc_status add_edge(pftrace_placer *placer, tc_record_kind kind, pftrace_place where)
{
    static const tc_record_kind async_kinds[] = {[TC_BEGIN] = TC_ASYNC_BEGIN,
                                                 [TC_END_SLICE] = TC_ASYNC_END,
                                                 [TC_INSTANT] = TC_ASYNC_INSTANT};
    tc_record *record;
    TC_TRY(
        pftrace_add_event(placer, where.track ? async_kinds[kind] : kind, where.thread, &record));
    if (where.track) {
        record->as.id = where.track->uuid.first;
        record->track = where.track->number;
        where.track->open_spans += (kind == TC_BEGIN) - (kind == TC_END_SLICE);
    }
    return TC_OK;
}

/* Flow events lie inside the slice that they bind to, so an instant with some becomes a slice. */
static tc_status add_with_flows(pftrace_placer *placer, tc_record_kind kind, pftrace_place where)
{
    if (placer->event.flows.size == 0)
        return add_edge(placer, kind, where);
    if (kind != TC_END_SLICE)
        TC_TRY(add_edge(placer, TC_BEGIN, where));
    const tc_arg binding = {&tc_empty_string, .value.u = where.track ? where.track->uuid.first : 0,
                            .type = TC_ARG_BINDS_SPAN};
    TC_TRY(pftrace_add_flows(placer, where.thread, where.track ? &binding : NULL));
    if (kind == TC_INSTANT) {
        placer->event.category = placer->event.name = &tc_empty_string;
        placer->event.args.size = 0;
    }
    return kind == TC_BEGIN ? TC_OK : add_edge(placer, TC_END_SLICE, where);
}

tc_status pftrace_add_scoped_instant(pftrace_placer *placer, tc_thread thread, tc_scope scope)
{
    tc_record *record;
    pftrace_skip_flows(placer);
    TC_TRY(pftrace_add_event(placer, TC_INSTANT, thread, &record));
    record->as.instant.scope = (uint8_t)scope;
    return TC_OK;
}

static bool is_same_text(const tc_string *a, const tc_string *b)
{
    return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

/* Without a tree, a row of spans takes the name of its first, so any other goes into an argument.
 */
static tc_status add_track_name(pftrace_placer *placer, const pftrace_track *track)
{
    static const tc_string text = TC_STRING("track");
    pftrace_event *event = &placer->event;
    const tc_string *path = pftrace_path(placer->tracks, track);
    if ((event->is_own && track->number == TC_PLAIN_TRACK) || track->kind != PFTRACE_PLAIN_TRACK ||
        path->size == 0 || is_same_text(path, event->name))
        return TC_OK;
    tc_arg arg = {.value.string = path, .type = TC_ARG_STRING};
    TC_TRY(pftrace_name(placer->sink, tc_string_bytes(&text), &arg.name));
    return pftrace_add_event_arg(event, arg);
}

static TC_COLD tc_status add_async(pftrace_placer *placer, tc_record_kind kind,
                                   pftrace_track *track)
{
    if (kind == TC_INSTANT && placer->event.flows.size == 0 &&
        (track->is_global || track->kind == PFTRACE_PROCESS_TRACK))
        return pftrace_add_scoped_instant(placer, track->thread,
                                          track->is_global ? TC_SCOPE_GLOBAL : TC_SCOPE_PROCESS);
    if (track->number == 0) {
        TC_TRY(
            pftrace_number_track(placer->tracks, track, placer->event.name, placer->event.is_own));
        TC_TRY(pftrace_house_track(placer->tracks, track));
    }
    if (kind != TC_END_SLICE)
        TC_TRY(add_track_name(placer, track));
    return add_with_flows(placer, kind, (pftrace_place){track->thread, track});
}

static TC_COLD tc_status hold_last(pftrace_placer *placer, tc_record *record,
                                   const pftrace_track *track)
{
    record->as.id = track->uuid.first;
    TC_TRY(pftrace_hold_last(placer->sink, &placer->undescribed));
    placer->is_releasing = pftrace_waiting_is_full(&placer->undescribed);
    return TC_OK;
}

/* Each flow waits as a record of its own, ahead of its event. */
static TC_COLD tc_status wait_for_track(pftrace_placer *placer, tc_record_kind kind,
                                        const pftrace_track *track)
{
    const pftrace_event *event = &placer->event;
    tc_record *record;
    for (size_t i = 0; i < TC_ITEM_COUNT(pftrace_flow, &event->flows); i++) {
        const pftrace_flow *flow = &TC_ITEMS(pftrace_flow, &event->flows)[i];
        record = pftrace_add(placer->sink, flow->kind, event->time, track->thread);
        if (!record)
            return TC_ERR_MEMORY;
        record->as.id = flow->id;
        TC_TRY(pftrace_hold_last(placer->sink, &placer->undescribed));
    }
    TC_TRY(pftrace_add_event(placer, kind, track->thread, &record));
    return hold_last(placer, record, track);
}

tc_status pftrace_place_specially(pftrace_placer *placer, tc_record_kind kind, tc_thread thread,
                                  pftrace_track *track)
{
    tc_record *record;
    if (track && track->role == PFTRACE_WAITING)
        return wait_for_track(placer, kind, track);
    if (kind == TC_LOG)
        return pftrace_add_event(placer, kind, thread, &record);
    return track ? add_async(placer, kind, track)
                 : add_with_flows(placer, kind, (pftrace_place){thread, NULL});
}

static tc_status add_counter(pftrace_placer *placer, pftrace_track *track, pftrace_number value,
                             pftrace_number total)
{
    return pftrace_add_counter(&placer->counters, track, placer->event.time,
                               pftrace_counter_value(track, value, total));
}

static tc_arg arg_of(pftrace_number number)
{
    return (tc_arg){&tc_empty_string, .value.u = number.bits, .type = number.type};
}

static pftrace_number number_of(const tc_arg *arg)
{
    return (pftrace_number){.bits = arg->value.u, .type = arg->type};
}

tc_status pftrace_place_counter(pftrace_placer *placer)
{
    const pftrace_event *event = &placer->event;
    const pftrace_number value = {.bits = event->counter_bits, .type = event->counter_type};
    pftrace_track *track;
    TC_TRY(pftrace_use_track(placer->tracks, event->track, PFTRACE_FOR_COUNTER | PFTRACE_MAY_WAIT,
                             &track));
    pftrace_number total;
    TC_TRY(pftrace_add_up(placer->sink, event->sequence, track, value, &total));
    if (track->role != PFTRACE_WAITING)
        return add_counter(placer, track, value, total);
    tc_record *record = pftrace_add(placer->sink, TC_COUNTER, event->time, track->thread);
    if (!record)
        return TC_ERR_MEMORY;
    TC_TRY(pftrace_set_args(placer->sink, record, (tc_arg[]){arg_of(value), arg_of(total)}, 2));
    return hold_last(placer, record, track);
}

/* Makes the first that waits the event at hand. */
static tc_status recall_event(pftrace_placer *placer, tc_record *held)
{
    pftrace_event *event = &placer->event;
    event->args.size = event->flows.size = event->text_size = 0;
    TC_TRY(pftrace_take_waiting(placer->sink, &placer->undescribed, held));
    while (tc_is_flow(held)) {
        TC_TRY(pftrace_add_event_flow(event, held->as.id, (tc_record_kind)held->kind));
        TC_TRY(pftrace_take_waiting(placer->sink, &placer->undescribed, held));
    }
    event->time = held->time;
    event->category = held->category;
    event->name = held->name;
    event->is_own = false;
    return tc_buffer_append(&event->args, held->args, held->arg_count * sizeof(tc_arg));
}

static tc_status release_undescribed(pftrace_placer *placer)
{
    tc_record held;
    pftrace_track *track;
    TC_TRY(recall_event(placer, &held));
    placer->is_releasing = pftrace_waiting_count(&placer->undescribed) > 0;
    const bool is_counter = held.kind == TC_COUNTER;
    TC_TRY(pftrace_use_track(placer->tracks, held.as.id, is_counter ? PFTRACE_FOR_COUNTER : 0,
                             &track));
    if (is_counter)
        return add_counter(placer, track, number_of(&held.args[0]), number_of(&held.args[1]));
    return pftrace_place_event(placer, (tc_record_kind)held.kind, pftrace_place_of(track));
}

/* Findings are about the place that the event came from. */
TC_COLD tc_status pftrace_release_event(pftrace_placer *placer)
{
    const uint64_t offset = placer->sink->offset;
    placer->sink->offset = pftrace_first_waiting(&placer->undescribed)->record.offset;
    const tc_status status = release_undescribed(placer);
    placer->sink->offset = offset;
    return status;
}

tc_status pftrace_finish_placing(pftrace_placer *placer)
{
    placer->is_releasing = pftrace_waiting_count(&placer->undescribed) > 0;
    return pftrace_has_due_events(placer) ? TC_OK : TC_END;
}
