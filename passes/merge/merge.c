#include "passes/merge/merge.h"

#include "core/held.h"
#include "core/limits.h"
#include "core/losses.h"
#include "core/ticks.h"
#include "passes/merge/ids.h"
#include "passes/sort/spool.h"
#include "passes/sort/whole_blobs.h"

#include <stdlib.h>

typedef struct source {
    const char *label;
    bool ends_pair_by_name;
    int64_t shift;       /* asked for; once all are in, the whole move */
    int64_t time_offset; /* see TC_TIME_OFFSET */
    int64_t earliest;    /* TC_NEVER if nothing has a time */
    tc_record anchor;    /* its kind is TC_CLOCK if there is one */
} source;

struct tc_merger {
    tc_context *context;
    tc_alignment alignment;
    tc_properties properties;
    tc_buffer sources;
    merge_ids ids;
    tc_spool spool;
    bool is_aligned;
    bool adds_labels;
    size_t labelled; /* how many of the processes and threads have been given a name */
};

tc_merger *tc_merger_new(tc_context *context, tc_alignment alignment)
{
    tc_merger *merger = malloc(sizeof *merger);
    if (merger)
        *merger = (tc_merger){.context = context,
                              .alignment = alignment,
                              .ids = merge_ids_new(context),
                              .spool = tc_spool_new(context)};
    return merger;
}

void tc_merger_free(tc_merger *merger)
{
    if (!merger)
        return;
    tc_spool_free(&merger->spool);
    merge_ids_free(&merger->ids);
    tc_buffer_free(&merger->sources);
    free(merger);
}

static size_t source_count(const tc_merger *merger)
{
    return TC_ITEM_COUNT(source, &merger->sources);
}

static source *source_at(const tc_merger *merger, size_t index)
{
    return &TC_ITEMS(source, &merger->sources)[index];
}

/* Notes what a record says of its input's clock, and returns whether it goes on. */
static bool take_in(tc_merger *merger, source *from, tc_record *record)
{
    if (tc_is_dated(record) && record->time < from->earliest)
        from->earliest = record->time;
    if (record->kind == TC_TIME_OFFSET)
        from->time_offset = tc_time_after(from->time_offset, (int64_t)record->as.id);
    if (record->kind == TC_CLOCK && from->anchor.kind != TC_CLOCK && record->as.clock.has_anchor &&
        record->as.clock.wall_time > 0 && record->as.clock.wall_time <= TC_LATEST_TIME)
        from->anchor = *record;
    if (record->kind == TC_END_SLICE && !from->ends_pair_by_name)
        record->name = &tc_empty_string;
    if (record->kind == TC_BACKTRACE)
        record->as.sample.is_in_document_keys = false;
    const bool starts_key = record->kind == TC_DOCUMENT_KEY && record->as.blob.type == 1;
    if (tc_is_perfetto_blob(record)) {
        tc_found(merger->context, TC_FOUND_NOT_EDITABLE, record->offset);
        tc_lose_packets(&merger->context->report, TC_FOUND_NOT_EDITABLE, record->offset,
                        record->as.blob.payload->size);
    }
    if (starts_key && !tc_is_samples_key(record))
        tc_found_about(merger->context, TC_FOUND_NOT_EDITABLE, record->offset,
                       tc_string_bytes(record->name));
    return record->kind < TC_DOCUMENT_KEY && record->kind != TC_CLOCK &&
           !tc_is_perfetto_blob(record);
}

static tc_status intake_job(void *state, tc_job *job)
{
    tc_merger *merger = state;
    const size_t index = source_count(merger) - 1;
    tc_record *records = tc_batch_records(&job->batch);
    const size_t count = tc_batch_count(&job->batch);
    for (size_t i = 0; i < count; i++) {
        if (take_in(merger, source_at(merger, index), &records[i]))
            TC_TRY(merge_renumber(&merger->ids, &job->batch, &records[i]));
        else
            records[i].kind = TC_REMOVED;
        records[i].offset |= (uint64_t)index << TC_SOURCE_SHIFT;
    }
    return tc_spool_append(&merger->spool, records, count);
}

tc_status tc_add_merge_intake(tc_pipeline *pipeline, tc_merger *merger, tc_properties properties,
                              const char *label, int64_t shift)
{
    if (source_count(merger) == TC_MAX_INPUTS)
        return tc_fail_limit(merger->context, 0, TC_MAX_INPUTS, "inputs");
    merge_start_source(&merger->ids, source_count(merger));
    merger->properties.ends_pair_by_name |= properties.ends_pair_by_name;
    merger->properties.has_adjacent_spans |= properties.has_adjacent_spans;
    merger->properties.groups_spans |= properties.groups_spans;
    merger->properties.may_lack_times |= properties.may_lack_times;
    const source added = {.label = label,
                          .ends_pair_by_name = properties.ends_pair_by_name,
                          .shift = shift,
                          .earliest = TC_NEVER};
    TC_TRY(tc_buffer_append(&merger->sources, &added, sizeof added));
    TC_TRY(tc_add_whole_blobs(pipeline));
    tc_pipeline_add(pipeline, (tc_stage){.state = merger, .run = intake_job, .ordered = true});
    return TC_OK;
}

/* The time on an input's own clock that is to meet the same point of the others. */
static int64_t meeting_point(const source *s, tc_alignment alignment)
{
    if (alignment == TC_ALIGN_START)
        return s->earliest;
    if (alignment == TC_ALIGN_WALL)
        return tc_time_after(s->anchor.time, -(int64_t)s->anchor.as.clock.wall_time);
    return -s->time_offset;
}

static tc_alignment possible_alignment(const tc_merger *merger)
{
    for (size_t i = 0; i < source_count(merger) && merger->alignment == TC_ALIGN_WALL; i++) {
        const source *s = source_at(merger, i);
        if (s->anchor.kind == TC_CLOCK || s->earliest == TC_NEVER)
            continue;
        if (source_count(merger) > 1)
            tc_found(merger->context, TC_FOUND_UNALIGNED, TC_NOWHERE);
        return TC_ALIGN_NONE;
    }
    return merger->alignment;
}

/* Settles each input's move, and writes the anchor of the first that has one. */
static tc_status align(tc_merger *merger, tc_batch *batch)
{
    const tc_alignment alignment = possible_alignment(merger);
    int64_t target = TC_NEVER;
    bool has_anchor = false;
    for (size_t i = 0; i < source_count(merger); i++) {
        source *s = source_at(merger, i);
        if (s->earliest == TC_NEVER)
            continue;
        if (target == TC_NEVER)
            target = tc_time_after(meeting_point(s, alignment), s->time_offset);
        const int64_t move = tc_time_after(target, -meeting_point(s, alignment));
        s->shift = tc_time_after(s->shift, move);
        if (s->anchor.kind == TC_CLOCK && !has_anchor) {
            s->anchor.time = tc_time_after(s->anchor.time, move);
            TC_TRY(tc_batch_add(batch, &s->anchor));
            has_anchor = true;
        }
    }
    merger->is_aligned = true;
    return TC_OK;
}

static tc_status label(tc_merger *merger, tc_batch *batch, tc_record *object)
{
    return merge_label(&merger->ids, batch, object,
                       source_at(merger, tc_source_of(object->offset))->label);
}

/* These come first, so that the names which the inputs give replace them. */
static tc_status name_owners(tc_merger *merger, tc_batch *batch)
{
    static const tc_string process = TC_STRING("process");
    while (merger->labelled < merge_owner_count(&merger->ids) && tc_batch_has_room(batch, 0)) {
        tc_record object;
        if (!merge_owner(&merger->ids, merger->labelled++, &object))
            continue;
        const tc_arg pid = {&process, .value.u = object.thread.pid, .type = TC_ARG_KOID};
        TC_TRY(tc_merge_args(batch, &object, &pid, object.as.object.type == TC_OBJECT_THREAD));
        TC_TRY(label(merger, batch, &object));
        TC_TRY(tc_batch_add(batch, &object));
    }
    return TC_OK;
}

static void move_in_time(const tc_merger *merger, tc_record *record)
{
    const source *from = source_at(merger, tc_source_of(record->offset));
    const int64_t shift = from->shift;
    /* A mapping often has the time 0. Moved below that, it would make the whole output move. */
    if (shift < 0 && record->time < from->earliest && from->earliest != TC_NEVER)
        record->time = from->earliest;
    bool overflowed = false;
    record->time = tc_add_times(record->time, shift, &overflowed);
    if (record->kind == TC_COMPLETE)
        record->as.slice.end = tc_add_times(record->as.slice.end, shift, &overflowed);
    if (TC_UNLIKELY(overflowed))
        tc_found(merger->context, TC_FOUND_TIME_OVERFLOW, record->offset);
}

static tc_status replay(void *state, tc_job *job)
{
    tc_merger *merger = state;
    tc_batch *batch = &job->batch;
    if (!merger->is_aligned)
        TC_TRY(align(merger, batch));
    if (merger->adds_labels)
        TC_TRY(name_owners(merger, batch));
    if (tc_batch_count(batch) > 0)
        return TC_OK;
    TC_TRY(tc_spool_drain(&merger->spool, batch));
    for (size_t i = 0; i < tc_batch_count(batch); i++) {
        tc_record *record = &tc_batch_records(batch)[i];
        if (record->kind <= TC_BLOB_PIECE)
            move_in_time(merger, record);
        else if (merger->adds_labels && tc_is_name(record) && record->name->size > 0)
            TC_TRY(label(merger, batch, record));
    }
    return TC_OK;
}

tc_properties tc_add_merge_source(tc_pipeline *pipeline, tc_merger *merger, bool adds_labels)
{
    merger->adds_labels = adds_labels && source_count(merger) > 1;
    tc_pipeline_add(pipeline, (tc_stage){.state = merger, .drain = replay});
    return merger->properties;
}
