#include "writers/json/writer.h"

#include "core/literal.h"
#include "core/number.h"
#include "passes/sort/sort.h"
#include "writers/json/document_keys.h"
#include "writers/json/events.h"
#include "writers/json/ftrace.h"
#include "writers/viewer.h"

#include <stdlib.h>

#define NS_PER_DAY INT64_C(86400000000000)

enum {
    ENDING_ROOM = 256
};

static const char opening[] = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[";

struct tc_json_writer {
    tc_context *context;
    tc_json_base own_base;
    tc_json_base *base;
    int64_t job_offsets[TC_MAX_JOBS]; /* as each job found it, for the parallel stages */
    int64_t earlier_offset;           /* what had been subtracted before the times came here */
    tc_anchor anchor;
    json_document_keys keys;
    tc_record first_sched; /* by time, while no base is chosen; of kind 0 until there is one */
    _Atomic bool has_sched;
    bool has_opened;
    bool has_closed_events;
    bool has_closed_sched;
    bool has_ended;
};

/* Whole days, and at least one to spare, since the first event need not be the earliest. */
void json_choose_base(tc_context *context, tc_json_base *base, const tc_record *first)
{
    const bool moves = !base->is_chosen && first->time >= JSON_EXACT_TIME_LIMIT;
    base->is_chosen = true;
    if (!moves)
        return;
    base->offset = (first->time / NS_PER_DAY - 1) * NS_PER_DAY;
    tc_found(context, TC_FOUND_REBASED, first->offset);
    tc_report_add_amount(&context->report, TC_FOUND_REBASED, (uint64_t)base->offset);
}

#define ENDING_KINDS (TC_KIND(TC_CLOCK) | TC_KIND(TC_TIME_OFFSET) | TC_KIND(TC_DOCUMENT_KEY))

static tc_status keep_for_ending(tc_json_writer *writer, const tc_record *record,
                                 tc_buffer *scratch)
{
    if (record->kind == TC_CLOCK)
        tc_take_anchor(writer->context, &writer->anchor, record);
    if (record->kind == TC_TIME_OFFSET)
        writer->earlier_offset = (int64_t)((uint64_t)writer->earlier_offset + record->as.id);
    return record->kind == TC_DOCUMENT_KEY ? json_keep_document_key(&writer->keys, record, scratch)
                                           : TC_OK;
}

/* Scheduling may come ahead of the events, and in any order. */
static void offer_as_first(tc_json_writer *writer, const tc_record *record)
{
    tc_record *sched = &writer->first_sched;
    const sort_key own = sort_key_of(sort_head_of(record), TC_BY_TIME);
    const sort_key first = sort_key_of(sort_head_of(sched), TC_BY_TIME);
    const bool is_earlier = !tc_is_sched(sched) || sort_key_precedes(&own, &first);
    if (tc_is_sched(record) && is_earlier)
        *sched = *record;
    else if (!tc_is_sched(record) && record->kind < TC_BUFFER_FULL)
        json_choose_base(writer->context, writer->base, is_earlier ? record : sched);
}

static tc_status observe(void *state, tc_job *job)
{
    tc_json_writer *writer = state;
    const tc_record *records = tc_batch_records(&job->batch);
    const size_t count = tc_batch_count(&job->batch);
    for (size_t i = 0; i < count && !writer->base->is_chosen; i++)
        offer_as_first(writer, &records[i]);
    uint64_t kinds = 0;
    for (size_t i = 0; i < count; i++)
        kinds |= TC_KIND(records[i].kind);
    for (size_t i = 0; i < count && (kinds & ENDING_KINDS); i++)
        TC_TRY(keep_for_ending(writer, &records[i], &job->scratch));
    if (kinds & TC_SCHED_KINDS)
        writer->has_sched = true;
    writer->job_offsets[job->slot] = writer->base->offset;
    return TC_OK;
}

static tc_status format_events(void *state, tc_job *job)
{
    const tc_json_writer *writer = state;
    return json_format_events(writer->context, &job->batch, writer->job_offsets[job->slot],
                              &job->output);
}

/* The opening takes the place of the first event's comma. */
static tc_status open_events(void *state, tc_job *job)
{
    tc_json_writer *writer = state;
    if (writer->has_opened || job->output.size == 0)
        return TC_OK;
    writer->has_opened = true;
    TC_TRY(tc_buffer_append(&job->scratch, opening, strlen(opening)));
    TC_TRY(tc_buffer_append(&job->scratch, job->output.data + 1, job->output.size - 1));
    tc_buffer_swap(&job->scratch, &job->output);
    return TC_OK;
}

static tc_status close_events(void *state, tc_job *job)
{
    tc_json_writer *writer = state;
    if (writer->has_closed_events)
        return TC_END;
    writer->has_closed_events = true;
    if (tc_is_sched(&writer->first_sched))
        json_choose_base(writer->context, writer->base, &writer->first_sched);
    TC_TRY(tc_buffer_reserve(&job->output, ENDING_ROOM));
    uint8_t *to = tc_buffer_end(&job->output);
    if (!writer->has_opened)
        to = TC_PUT(to, opening);
    to = TC_PUT(to, "\n]");
    if (writer->has_sched)
        to = TC_PUT(to, ",\n\"systemTraceEvents\":\"# tracer: nop\\n" JSON_CLOCK_SYNC_LINE);
    tc_buffer_end_at(&job->output, to);
    return TC_OK;
}

/* Scheduling comes only after the events are closed, and with them the choice of offset. */
static tc_status format_ftrace(void *state, tc_job *job)
{
    const tc_json_writer *writer = state;
    const bool is_sched = tc_batch_count(&job->batch) > 0 && writer->has_closed_events;
    return is_sched ? json_format_ftrace(writer->context, &job->batch, writer->base->offset,
                                         &job->output)
                    : TC_OK;
}

/* "baseTimeNanoseconds" is the wall-clock time at which "ts" is 0. */
static uint8_t *put_anchor(const tc_json_writer *writer, uint8_t *to)
{
    int64_t base = 0;
    if (!__builtin_sub_overflow(writer->anchor.wall_time, writer->anchor.time, &base) &&
        !__builtin_add_overflow(base, writer->base->offset, &base))
        return tc_put_int(TC_PUT(to, ",\n\"baseTimeNanoseconds\":"), base);
    tc_found(writer->context, TC_FOUND_LOST_ANCHOR, 0);
    return to;
}

static tc_status end_document(void *state, tc_job *job)
{
    tc_json_writer *writer = state;
    if (writer->has_ended)
        return TC_END;
    TC_TRY(tc_buffer_reserve(&job->output, ENDING_ROOM));
    if (!writer->has_closed_sched) {
        uint8_t *to = tc_buffer_end(&job->output);
        if (writer->has_sched)
            to = TC_PUT(to, "\"");
        tc_buffer_end_at(&job->output, writer->anchor.is_set ? put_anchor(writer, to) : to);
        writer->has_closed_sched = true;
    }
    const int64_t offset =
        (int64_t)((uint64_t)writer->earlier_offset + (uint64_t)writer->base->offset);
    const tc_status status = json_write_document_keys(&writer->keys, offset, &job->output);
    writer->has_ended = status == TC_END;
    return writer->has_ended ? tc_buffer_append(&job->output, "}\n", 2) : status;
}

static void destroy(void *state)
{
    json_document_keys_free(&((tc_json_writer *)state)->keys);
    free(state);
}

tc_status tc_add_json_events(tc_pipeline *pipeline, bool rebase, tc_json_base *base,
                             tc_json_writer **writer)
{
    *writer = malloc(sizeof **writer);
    if (!*writer)
        return TC_ERR_MEMORY;
    **writer = (tc_json_writer){.context = pipeline->context,
                                .base = base ? base : &(*writer)->own_base,
                                .keys = json_document_keys_new(pipeline->context)};
    (*writer)->base->is_chosen |= !rebase;
    tc_pipeline_add(
        pipeline,
        (tc_stage){.state = *writer, .run = observe, .ordered = true, .destroy = destroy});
    tc_pipeline_add(pipeline, (tc_stage){.state = *writer, .run = format_events});
    tc_pipeline_add(
        pipeline,
        (tc_stage){.state = *writer, .run = open_events, .ordered = true, .drain = close_events});
    return tc_add_sort(pipeline, TC_SCHED_KINDS, &(*writer)->has_sched);
}

void tc_add_json_ending(tc_pipeline *pipeline, tc_json_writer *writer)
{
    tc_pipeline_add(pipeline,
                    (tc_stage){.state = writer, .run = format_ftrace, .drain = end_document});
}
