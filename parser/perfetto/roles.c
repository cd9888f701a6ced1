#include "parser/perfetto/roles.h"

#include "core/number.h"
#include "parser/perfetto/track_tree.h"

static tc_status put_number(pftrace_sink *sink, const char *label, uint64_t number)
{
    TC_TRY(pftrace_put(sink, label));
    TC_TRY(pftrace_reserve_text(sink, TC_NUMBER_ROOM));
    tc_buffer_end_at(&sink->text, tc_put_uint(tc_buffer_end(&sink->text), number));
    return TC_OK;
}

static tc_status put_name_or_number(pftrace_sink *sink, const tc_string *name, const char *label,
                                    uint64_t number)
{
    return name->size > 0 ? pftrace_put_bytes(sink, tc_string_bytes(name))
                          : put_number(sink, label, number);
}

static tc_status make_up_thread(pftrace_tracks *tracks, pftrace_track *track, uint64_t pid,
                                const tc_string *name)
{
    track->role = PFTRACE_ON_THREAD;
    track->thread = (tc_thread){pid, TC_MADE_UP_ID(++tracks->made_up_count)};
    return pftrace_add_stand_in(tracks->sink, TC_OBJECT_THREAD, track->thread, name, track->number);
}

/* Named "<thread> (<path>)", like the extra rows of overlapping slices. */
static tc_status settle_under_thread(pftrace_tracks *tracks, pftrace_track *track,
                                     const pftrace_track *owner)
{
    pftrace_sink *sink = tracks->sink;
    const tc_string *name;
    TC_TRY(pftrace_number_track(tracks, track, &tc_empty_string, false));
    sink->text.size = 0;
    TC_TRY(put_name_or_number(sink, owner->name, "tid ", owner->thread.tid));
    TC_TRY(pftrace_put(sink, " ("));
    TC_TRY(put_name_or_number(sink, pftrace_path(tracks, track), "track ", track->uuid.first));
    TC_TRY(pftrace_put(sink, ")"));
    TC_TRY(pftrace_name(sink, pftrace_text(sink), &name));
    return make_up_thread(tracks, track, owner->thread.pid, name);
}

/* As a thread, it keeps its slices whatever it is, and a late descriptor can still name it. */
static tc_status settle_undescribed(pftrace_tracks *tracks, pftrace_track *track, bool for_counter)
{
    const tc_string *name;
    TC_TRY(pftrace_placeholder(tracks->sink, "track", track->uuid.first, &name));
    TC_TRY(pftrace_keep(tracks->sink, tc_string_bytes(name), true, &track->name));
    TC_TRY(pftrace_global_thread(tracks, &track->thread));
    track->role = PFTRACE_ASYNC;
    return for_counter ? TC_OK : make_up_thread(tracks, track, PFTRACE_GLOBAL_ID, name);
}

TC_COLD tc_status pftrace_settle_track(pftrace_tracks *tracks, uint64_t uuid, unsigned use,
                                       pftrace_track **track)
{
    TC_TRY(pftrace_get_track(tracks, uuid, track));
    pftrace_track *settled = *track;
    const bool is_undescribed = settled->kind == PFTRACE_UNDESCRIBED && uuid != 0;
    if ((use & PFTRACE_MAY_WAIT) && (is_undescribed || settled->role == PFTRACE_WAITING)) {
        settled->role = PFTRACE_WAITING;
        return TC_OK;
    }
    if (is_undescribed)
        return settle_undescribed(tracks, settled, use & PFTRACE_FOR_COUNTER);
    pftrace_lineage line;
    if (!pftrace_trace_lineage(tracks, settled, &line))
        pftrace_found(tracks->sink, TC_FOUND_UNRESOLVED);
    const pftrace_track *owner = line.owner;
    settled->role = settled->kind == PFTRACE_THREAD_TRACK ? PFTRACE_ON_THREAD : PFTRACE_ASYNC;
    if (!owner) {
        settled->is_global =
            uuid == 0 || tc_string_equals(settled->name, PERFETTO_GLOBAL_TRACK_NAME);
        return settled->is_global ? pftrace_any_thread(tracks, TC_NO_PID, &settled->thread)
                                  : pftrace_global_thread(tracks, &settled->thread);
    }
    if (owner->kind == PFTRACE_PROCESS_TRACK)
        return pftrace_any_thread(tracks, owner->thread.pid, &settled->thread);
    settled->thread = owner->thread;
    return settled->kind == PFTRACE_PLAIN_TRACK ? settle_under_thread(tracks, settled, owner)
                                                : TC_OK;
}
