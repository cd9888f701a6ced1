/* V8's CPU profiles, as "Profile" and "ProfileChunk" events hold them, trimmed to a stretch of
 * time.
 *
 * A chunk's samples are timed by their distance from the one before, and use the nodes of all
 * earlier chunks. Its own time says only when it was written. */
#ifndef TC_WRITERS_JSON_PROFILE_H
#define TC_WRITERS_JSON_PROFILE_H

#include "core/table.h"

typedef struct json_profiles {
    int64_t begin;
    int64_t end;
    tc_table clocks;
    tc_buffer kept;
    tc_buffer keeps; /* a bool for each sample of a chunk */
} json_profiles;

json_profiles json_profiles_new(void);
void json_profiles_free(json_profiles *profiles);

/* Takes each event of a profile in turn, and empties its text if nothing of it is needed. */
tc_status json_trim_profile(json_profiles *profiles, uint64_t pid, tc_buffer *event);

#endif
