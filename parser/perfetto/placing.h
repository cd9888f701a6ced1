/* Puts the event at hand where its track says: on a thread, among the async spans, or in a counter.
 *
 * Some producers describe a track after its first events, so those wait for a while. */
#ifndef TC_PARSER_PERFETTO_PLACING_H
#define TC_PARSER_PERFETTO_PLACING_H

#include "parser/perfetto/counters.h"
#include "parser/perfetto/event_fields.h"
#include "parser/perfetto/roles.h"
#include "parser/perfetto/waiting.h"

typedef struct pftrace_placer {
    pftrace_sink *sink;
    pftrace_tracks *tracks;
    pftrace_event event;

    const tc_string *flow_name; /* NULL until it has been pooled */
    pftrace_counters counters;
    pftrace_waiting undescribed; /* each has its track in as.id */
    bool is_releasing;           /* they all go before any more are read */
} pftrace_placer;

typedef struct pftrace_place {
    tc_thread thread;
    pftrace_track
        *track; /* NULL for the thread itself; else async, or waiting for its descriptor */
} pftrace_place;

TC_INLINE pftrace_place pftrace_place_of(pftrace_track *track)
{
    return (pftrace_place){track->thread, track->role == PFTRACE_ON_THREAD ? NULL : track};
}

pftrace_placer pftrace_placer_new(pftrace_sink *sink, pftrace_tracks *tracks);
void pftrace_placer_free(pftrace_placer *placer);

/* Adds a record with the event's time, names and arguments. */
TC_INLINE tc_status pftrace_add_event(pftrace_placer *placer, tc_record_kind kind, tc_thread thread,
                                      tc_record **record)
{
    const pftrace_event *event = &placer->event;
    *record = pftrace_add(placer->sink, kind, event->time, thread);
    if (!*record)
        return TC_ERR_MEMORY;
    (*record)->category = event->category;
    (*record)->name = event->name;
    if (event->args.size == 0) {
        placer->sink->text_size += (size_t)event->category->size + event->name->size;
        return TC_OK;
    }
    return pftrace_set_args(placer->sink, *record, TC_ITEMS(tc_arg, &event->args),
                            TC_ITEM_COUNT(tc_arg, &event->args));
}

/* Adds the event's flows, or reports that they have no slice to bind to. `binding` is a
 * TC_ARG_BINDS_SPAN, or NULL. */
tc_status pftrace_add_flows(pftrace_placer *placer, tc_thread thread, const tc_arg *binding);
void pftrace_skip_flows(const pftrace_placer *placer);

tc_status pftrace_add_scoped_instant(pftrace_placer *placer, tc_thread thread, tc_scope scope);

/* For a log, or an event that has flows or is on a track of its own. */
tc_status pftrace_place_specially(pftrace_placer *placer, tc_record_kind kind, tc_thread thread,
                                  pftrace_track *track);

/* For a TC_BEGIN, TC_END_SLICE, TC_INSTANT or TC_LOG. */
TC_INLINE tc_status pftrace_place_event(pftrace_placer *placer, tc_record_kind kind,
                                        pftrace_place where)
{
    tc_record *record;
    return where.track || placer->event.flows.size > 0
               ? pftrace_place_specially(placer, kind, where.thread, where.track)
               : pftrace_add_event(placer, kind, where.thread, &record);
}

/* For the event's counter value, which takes the place of its arguments. */
tc_status pftrace_place_counter(pftrace_placer *placer);

/* Whether events that were held back must be released before more are read. */
TC_INLINE bool pftrace_has_due_events(const pftrace_placer *placer)
{
    return placer->is_releasing;
}

tc_status pftrace_release_event(pftrace_placer *placer);

/* At the end of the input, makes more events due, or else gives TC_END. */
tc_status pftrace_finish_placing(pftrace_placer *placer);

#endif
