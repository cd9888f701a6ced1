#include "parser/signposts/xctrace/repeats.h"

#include "core/limits.h"

typedef struct sighting {
    tc_key key;
    uint32_t table; /* the first that had it */
} sighting;

xctrace_repeats xctrace_repeats_new(tc_context *context)
{
    return (xctrace_repeats){.context = context, .seen = TC_TABLE_OF(sighting)};
}

void xctrace_repeats_free(xctrace_repeats *repeats)
{
    tc_table_free(&repeats->seen);
}

static bool is_in_other_table(xctrace_repeats *repeats, tc_key key, const signpost *post)
{
    const sighting *found = tc_table_find(&repeats->seen, key);
    return found && found->table != post->table;
}

static tc_status note(xctrace_repeats *repeats, tc_key key, const signpost *post)
{
    if (tc_table_find(&repeats->seen, key))
        return TC_OK;
    if (repeats->seen.count == 2 * TC_MAX_SIMULTANEOUS)
        return tc_fail_limit(repeats->context, post->place.offset, TC_MAX_SIMULTANEOUS,
                             "signposts in one nanosecond");
    sighting *added = tc_table_add(&repeats->seen, key);
    if (!added)
        return TC_ERR_MEMORY;
    added->table = post->table;
    return TC_OK;
}

tc_status xctrace_check_repeat(xctrace_repeats *repeats, const signpost *post, bool *is_repeat)
{
    tc_table *seen = &repeats->seen;
    while (post->time != repeats->time && seen->count > 0)
        tc_table_remove(seen, tc_table_at(seen, seen->count - 1));
    repeats->time = post->time;

    uint64_t hash = tc_hash_word(tc_hash_word(signpost_hash_names(post), post->run), post->kind);
    hash = tc_hash_word(tc_hash_word(hash, post->thread.pid), post->thread.tid);
    /* The points-of-interest tables have no ids, so their rows match one with any. */
    const tc_key with_own_id = {hash, post->id};
    const tc_key with_no_id = {hash, SIGNPOST_NULL_ID};
    const tc_key with_any_id = {~hash, 0};
    *is_repeat =
        is_in_other_table(repeats, with_no_id, post) ||
        is_in_other_table(repeats, post->id == SIGNPOST_NULL_ID ? with_any_id : with_own_id, post);
    if (*is_repeat)
        return TC_OK;
    TC_TRY(note(repeats, with_own_id, post));
    return note(repeats, with_any_id, post);
}
