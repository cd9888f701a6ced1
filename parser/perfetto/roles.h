/* Settles what the events on a track become: slices of a thread, or async spans. */
#ifndef TC_PARSER_PERFETTO_ROLES_H
#define TC_PARSER_PERFETTO_ROLES_H

#include "parser/perfetto/tracks.h"

/* How a track is used. */
enum {
    PFTRACE_FOR_COUNTER = 1,
    PFTRACE_MAY_WAIT = 2 /* so if it is not described yet, its role is PFTRACE_WAITING */
};

tc_status pftrace_settle_track(pftrace_tracks *tracks, uint64_t uuid, unsigned use,
                               pftrace_track **track);

/* Finds a track and settles its role. It stays in place until another is used or described. */
TC_INLINE tc_status pftrace_use_track(pftrace_tracks *tracks, uint64_t uuid, unsigned use,
                                      pftrace_track **track)
{
    *track = tc_table_find(&tracks->table, tc_word_key(uuid));
    if (TC_UNLIKELY(!*track || (*track)->role <= PFTRACE_WAITING))
        TC_TRY(pftrace_settle_track(tracks, uuid, use, track));
    (*track)->generation = tracks->generation;
    return TC_OK;
}

/* Whether events on a track can be skipped with no effect on how later ones are read. */
TC_INLINE bool pftrace_is_track_fixed(pftrace_tracks *tracks, uint64_t uuid)
{
    const pftrace_track *track =
        tc_table_find(&tracks->table, tc_word_key(pftrace_uuid(tracks->sink, uuid)));
    return track && (track->role == PFTRACE_ON_THREAD ||
                     (track->role == PFTRACE_ASYNC && track->kind != PFTRACE_PLAIN_TRACK));
}

#endif
