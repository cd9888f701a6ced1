#include "parser/perfetto/track_tree.h"

#include "core/limits.h"

static pftrace_node *node_of(const pftrace_tracks *tracks, uint32_t number)
{
    return tc_table_at(&tracks->tree, number - TC_PLAIN_TRACK - 1);
}

static const tc_string *name_of(const pftrace_track *track)
{
    static const tc_string names[] = {
        TC_STRING("counter"), [COUNTS_THREAD_TIME] = TC_STRING("thread_time"),
        [COUNTS_INSTRUCTIONS] = TC_STRING("thread_instruction_count")};
    if (track->name->size > 0 || !track->counter)
        return track->name;
    return &names[track->counter->type < TC_COUNT_OF(names) ? track->counter->type : 0];
}

const tc_string *pftrace_path(const pftrace_tracks *tracks, const pftrace_track *track)
{
    return track->number > TC_PLAIN_TRACK ? node_of(tracks, track->number)->path : name_of(track);
}

static tc_status make_path(pftrace_tracks *tracks, const tc_record *described,
                           const tc_string *unit, const tc_string **path)
{
    pftrace_sink *sink = tracks->sink;
    const uint32_t parent = described->as.track.parent;
    sink->text.size = 0;
    if (parent)
        TC_TRY(pftrace_put_bytes(sink, tc_string_bytes(node_of(tracks, parent)->path)));
    if (sink->text.size > 0 && described->name->size > 0)
        TC_TRY(pftrace_put(sink, " / "));
    TC_TRY(pftrace_put_bytes(sink, tc_string_bytes(described->name)));
    if (unit) {
        TC_TRY(pftrace_put(sink, " ("));
        TC_TRY(pftrace_put_bytes(sink, tc_string_bytes(unit)));
        TC_TRY(pftrace_put(sink, ")"));
    }
    return pftrace_keep(sink, pftrace_text(sink), true, path);
}

static tc_status describe(pftrace_tracks *tracks, tc_record *described, const tc_string *unit)
{
    static const tc_string unit_key = TC_STRING("unit");
    static const tc_string path_key = TC_STRING("track");
    const tc_string **path = &node_of(tracks, described->track)->path;
    TC_TRY(make_path(tracks, described, unit, path));
    const tc_arg arg = {unit ? &unit_key : &path_key, .value.string = unit ? unit : *path,
                        .type = TC_ARG_STRING};
    described->offset = pftrace_take_offset(tracks->sink);
    TC_TRY(
        pftrace_set_args(tracks->sink, described, &arg, unit || !described->as.track.is_counter));
    return tc_batch_add(tracks->sink->batch, described);
}

/* Turns the record of a track's parent into its own. Its number is TC_PLAIN_TRACK past the limit.
 */
static tc_status descend(pftrace_tracks *tracks, const pftrace_track *track, const tc_string *name,
                         tc_record *described)
{
    const uint32_t parent = described->track;
    const uint64_t owner =
        tc_hash_word(tc_hash_word(1, described->thread.pid), described->thread.tid);
    /* Perfetto never merges counters. */
    const uint64_t merge_key = track->place.is_counter ? track->uuid.first : track->merge_key;
    const tc_key key = {tc_hash_word(tc_hash_word(owner, parent), merge_key), tc_name_key(name)};
    const pftrace_node *node = tc_table_find(&tracks->tree, key);
    const bool is_new = !node;
    if (is_new && tracks->tree.count == TC_MAX_TREE_TRACKS) {
        pftrace_found(tracks->sink, TC_FOUND_FLATTENED_TRACK);
        described->track = TC_PLAIN_TRACK;
        return TC_OK;
    }
    node = is_new ? tc_table_add(&tracks->tree, key) : node;
    if (!node)
        return TC_ERR_MEMORY;
    described->track = (uint32_t)tc_table_index_of(&tracks->tree, node) + TC_PLAIN_TRACK + 1;
    described->name = name;
    described->as.track = track->place;
    described->as.track.parent = parent;
    return is_new ? describe(tracks, described, track->counter ? track->counter->unit : NULL)
                  : TC_OK;
}

/* Whether it says no more than the process and names of its events do. traceconv names the rows of
 * plain spans itself, and gives every other track a merge key. */
static bool is_plain(const pftrace_track *track, const pftrace_lineage *line, bool is_own)
{
    if (track->is_global || (track->kind != PFTRACE_PLAIN_TRACK && !track->place.is_counter))
        return true;
    if (line->count > 1 || track->is_parent || track->place.has_order ||
        (line->owner && line->owner->kind == PFTRACE_THREAD_TRACK))
        return false;
    if (track->counter)
        return line->owner && !track->counter->unit;
    return track->name->size == 0 || (is_own && line->owner && track->merge_key == 0);
}

TC_COLD tc_status pftrace_number_track(pftrace_tracks *tracks, pftrace_track *track,
                                       const tc_string *event_name, bool is_own)
{
    pftrace_lineage line;
    (void)pftrace_trace_lineage(tracks, track, &line);
    track->number = TC_PLAIN_TRACK;
    if (is_plain(track, &line, is_own))
        return TC_OK;
    tc_record described = tc_record_of(TC_TRACK);
    described.thread.pid = line.owner ? line.owner->thread.pid : TC_NO_PID;
    if (line.owner && line.owner->kind == PFTRACE_THREAD_TRACK)
        described.thread.tid = line.owner->thread.tid;
    for (size_t i = line.count; i-- > 0 && described.track != TC_PLAIN_TRACK;) {
        const tc_string *name = name_of(line.tracks[i]);
        TC_TRY(descend(tracks, line.tracks[i], name->size == 0 && i == 0 ? event_name : name,
                       &described));
    }
    track->number = described.track;
    track->is_nested = line.count > 1;
    return TC_OK;
}

tc_status pftrace_number_implied_track(pftrace_tracks *tracks, uint64_t pid, const tc_string *name,
                                       bool is_counter, uint32_t *number)
{
    const pftrace_track track = {.uuid.first = pftrace_uuid(tracks->sink, UINT64_MAX),
                                 .place.is_counter = is_counter};
    tc_record described = tc_record_of(TC_TRACK);
    described.thread.pid = pid;
    TC_TRY(descend(tracks, &track, name, &described));
    *number = described.track;
    return TC_OK;
}

tc_status pftrace_house_track(pftrace_tracks *tracks, pftrace_track *track)
{
    if (track->number == TC_PLAIN_TRACK || !track->is_nested ||
        track->thread.pid != PFTRACE_GLOBAL_ID)
        return TC_OK;
    pftrace_node *node = node_of(tracks, track->number);
    const bool is_new = node->stand_in_pid == 0;
    if (is_new)
        node->stand_in_pid = TC_MADE_UP_ID(++tracks->made_up_count);
    track->thread = (tc_thread){node->stand_in_pid, node->stand_in_pid};
    return is_new ? pftrace_add_stand_in_process(tracks->sink, track->thread, node->path,
                                                 track->number)
                  : TC_OK;
}
