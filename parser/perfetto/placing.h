/* Puts the event at hand where its track says: on a thread, among the async spans, or in a counter.
 *
 * Some producers describe a track after its first events, so those wait for a while. */
#ifndef TC_PARSER_PERFETTO_PLACING_H
#define TC_PARSER_PERFETTO_PLACING_H

#include "parser/perfetto/counters.h"
#include "parser/perfetto/event_fields.h"
#include "parser/perfetto/spans.h"

typedef struct pfr_placer {
    pfr_sink *sink;
    pfr_tracks *tracks;
    pfr_event event;
    pfr_spans spans;
    pfr_counters counters;
    pfr_waiting undescribed; /* each has its track in as.id */
    bool is_releasing;       /* they all go before any more are read */
} pfr_placer;

typedef struct pfr_place {
    tc_thread thread;
    pfr_track *track; /* NULL for the thread itself; else async, or waiting for its descriptor */
} pfr_place;

TC_INLINE pfr_place pfr_place_of(pfr_track *track)
{
    return (pfr_place){track->thread, track->role == PFR_ON_THREAD ? NULL : track};
}

pfr_placer pfr_placer_new(pfr_sink *sink, pfr_tracks *tracks);
void pfr_placer_free(pfr_placer *placer);

/* Adds a record with the event's time, names and arguments. */
TC_INLINE tc_status pfr_add_event(pfr_placer *placer, tc_record_kind kind, tc_thread thread,
                                  tc_record **record)
{
    const pfr_event *event = &placer->event;
    *record = pfr_add(placer->sink, kind, event->time, thread);
    if (!*record)
        return TC_ERR_MEMORY;
    (*record)->category = event->category;
    (*record)->name = event->name;
    if (event->args.size == 0) {
        placer->sink->text_size += (size_t)event->category->size + event->name->size;
        return TC_OK;
    }
    return pfr_set_args(placer->sink, *record, TC_ITEMS(tc_arg, &event->args),
                        TC_ITEM_COUNT(tc_arg, &event->args));
}

/* Adds the event's flows, or reports that they have no slice of a thread to bind to. */
tc_status pfr_add_flows(pfr_placer *placer, tc_thread thread);
void pfr_skip_flows(const pfr_placer *placer);

tc_status pfr_add_scoped_instant(pfr_placer *placer, tc_thread thread, tc_scope scope);

tc_status pfr_place_rare(pfr_placer *placer, tc_record_kind kind, tc_thread thread,
                         pfr_track *track);

/* For a TC_BEGIN, TC_END_SLICE, TC_INSTANT or TC_LOG. */
TC_INLINE tc_status pfr_place_event(pfr_placer *placer, tc_record_kind kind, pfr_place where)
{
    tc_record *record;
    return TC_UNLIKELY(where.track || placer->event.flows.size > 0)
               ? pfr_place_rare(placer, kind, where.thread, where.track)
               : pfr_add_event(placer, kind, where.thread, &record);
}

/* For the event's counter value, which takes the place of its arguments. */
tc_status pfr_place_counter(pfr_placer *placer, tc_arg value);

/* Whether events that were held back must be released before more are read. */
TC_INLINE bool pfr_has_due_events(const pfr_placer *placer)
{
    return placer->is_releasing || placer->spans.due > 0;
}

tc_status pfr_release_event(pfr_placer *placer);

/* At the end of the input, makes more events due, or else gives TC_END. */
tc_status pfr_finish_placing(pfr_placer *placer);

#endif
