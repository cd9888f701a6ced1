#include "core/json_text.h"
#include "passes/select/filter.h"
#include "writers/json/excerpt.h"

#include <stdlib.h>

enum {
    MEMORY_LIMIT = 1 << 20
};

typedef struct shelver {
    tc_json_excerpt excerpt;
    select_filter filter;
    tc_spill samples; /* of uint64_t: their places, until their records come */
    uint64_t samples_taken;
    bool has_events;
} shelver;

static bool is_profile(const tc_record *record)
{
    return record->kind == TC_INSTANT && record->as.instant.json_phase == 'P' &&
           (tc_string_equals(record->name, "Profile") ||
            tc_string_equals(record->name, "ProfileChunk"));
}

/* DevTools learns from these which processes and frames to show. */
static bool sets_up_page(const tc_record *record)
{
    static const char *const names[] = {"TracingStartedInBrowser", "TracingStartedInPage",
                                        "TracingSessionIdForWorker", "FrameCommittedInBrowser",
                                        "SetLayerTreeId"};
    for (size_t i = 0; i < TC_COUNT_OF(names) && record->kind == TC_INSTANT; i++) {
        if (tc_string_equals(record->name, names[i]))
            return true;
    }
    return false;
}

static tc_arg_type source_type_of(const tc_record *record)
{
    if (record->kind == TC_BEGIN || record->kind == TC_ASYNC_BEGIN)
        return TC_ARG_BEGIN_SOURCE;
    return record->kind == TC_END_SLICE || record->kind == TC_ASYNC_END ? TC_ARG_END_SOURCE
                                                                        : TC_ARG_SOURCE;
}

/* A series that is carried in keeps only its value, so a counter's values become the place too. */
static tc_status point_to(tc_batch *batch, tc_record *record, uint64_t place)
{
    tc_arg *args = tc_arena_alloc(&batch->arena, (record->arg_count + 1) * sizeof *args);
    if (!args)
        return TC_ERR_MEMORY;
    uint32_t count = 0;
    for (uint32_t i = 0; i < record->arg_count; i++) {
        const tc_arg *arg = &record->args[i];
        if (record->kind == TC_COUNTER && tc_is_counter_value(arg))
            args[count++] = (tc_arg){arg->name, .value.u = place, .type = TC_ARG_UINT64};
        else if (tc_is_sched(record) || arg->type == TC_ARG_BINDS_NEXT)
            args[count++] = *arg;
    }
    args[count++] = (tc_arg){&tc_empty_string, .value.u = place, .type = source_type_of(record)};
    record->args = args;
    record->arg_count = count;
    return TC_OK;
}

static tc_status store(shelver *s, const tc_record *text, const tc_record *record, uint64_t *place)
{
    const tc_bytes bytes = tc_string_bytes(text->as.blob.payload);
    const json_stored_text stored = {.offset = text->offset,
                                     .time = text->time,
                                     .end = record->kind == TC_COMPLETE ? record->as.slice.end : 0,
                                     .thread = text->thread,
                                     .key = text->name,
                                     .size = (uint32_t)bytes.size,
                                     .type = text->as.blob.type,
                                     .kind = record->kind,
                                     .is_profile = is_profile(record),
                                     .sets_up_page = sets_up_page(record)};
    *place = s->excerpt.texts.size;
    TC_TRY(tc_spill_append(&s->excerpt.texts, (const uint8_t *)&stored, sizeof stored));
    return tc_spill_append(&s->excerpt.texts, bytes.data, bytes.size);
}

static tc_status append_place(tc_spill *places, uint64_t place)
{
    return tc_spill_append(places, (const uint8_t *)&place, sizeof place);
}

/* So that an output without events still has its kind of array. */
static tc_status note_first_event(shelver *s, tc_record text)
{
    uint64_t place = 0;
    s->has_events = true;
    text.as.blob.type = TC_PART_NOTHING | (text.as.blob.type & TC_IN_BARE_ARRAY);
    text.as.blob.payload = &tc_empty_string;
    TC_TRY(store(s, &text, &text, &place));
    return append_place(&s->excerpt.standing, place);
}

/* Whether a record is needed outside its own time, as metadata is. */
static tc_status test_standing(shelver *s, const tc_record *record, bool *stands)
{
    static const tc_string chunk_name = TC_STRING("ProfileChunk");
    const bool filters_threads = s->filter.fields & (1U << TC_BY_TID | 1U << TC_BY_THREAD);
    const bool names_thread = tc_is_name(record) && record->as.object.type == TC_OBJECT_THREAD;
    *stands = is_profile(record) || sets_up_page(record) ||
              (tc_is_name(record) && !(names_thread && filters_threads));
    if (!is_profile(record))
        return TC_OK;
    TC_TRY(select_test_text(&s->filter, TC_BY_CATEGORY, record->category, stands));
    return select_test_text(&s->filter, TC_BY_NAME, &chunk_name, stands);
}

/* `text` becomes a record of `kind` that points to it. */
static tc_status stand_in(tc_batch *batch, tc_record *text, tc_record_kind kind, uint64_t place)
{
    tc_record record = tc_record_of(kind);
    record.offset = text->offset;
    record.time = text->time;
    record.thread = text->thread;
    *text = record;
    return point_to(batch, text, place);
}

static tc_status shelve(shelver *s, tc_batch *batch, tc_record *text)
{
    const tc_json_part part = tc_part_of(text);
    tc_record *record = tc_spells_previous(text) ? text - 1 : text;
    uint64_t place = 0;
    if (part < TC_PART_KEY && !s->has_events)
        TC_TRY(note_first_event(s, *text));
    TC_TRY(store(s, text, record, &place));
    text->kind = TC_REMOVED;
    if (part == TC_PART_SAMPLE)
        return append_place(&s->samples, place);
    if (record == text && part == TC_PART_FTRACE_LINE) {
        text->thread.pid = TC_NO_PID;
        return stand_in(batch, text, TC_INSTANT, place);
    }
    if (record == text || record->kind == TC_USERSPACE_OBJECT ||
        (record->kind == TC_KERNEL_OBJECT && !tc_is_name(record)))
        return append_place(&s->excerpt.standing, place);
    bool stands = false;
    TC_TRY(test_standing(s, record, &stands));
    if (stands)
        TC_TRY(stand_in(batch, text, TC_METADATA, place));
    return point_to(batch, record, place);
}

static tc_status point_to_sample(shelver *s, tc_batch *batch, tc_record *sample)
{
    uint64_t place = 0;
    if (s->samples_taken == s->samples.size)
        return TC_OK;
    TC_TRY(tc_spill_read(&s->samples, s->samples_taken, (uint8_t *)&place, sizeof place));
    s->samples_taken += sizeof place;
    return point_to(batch, sample, place);
}

static tc_status shelve_job(void *state, tc_job *job)
{
    tc_record *records = tc_batch_records(&job->batch);
    const size_t count = tc_batch_count(&job->batch);
    for (size_t i = 0; i < count; i++) {
        tc_record *record = &records[i];
        if (record->kind == TC_JSON_TEXT)
            TC_TRY(shelve(state, &job->batch, record));
        else if (record->kind == TC_BACKTRACE && record->as.sample.is_in_document_keys)
            TC_TRY(point_to_sample(state, &job->batch, record));
        else if (record->kind == TC_DOCUMENT_KEY)
            record->kind = TC_REMOVED;
    }
    /* The timeline looks for an async end just after its begin. */
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (records[i].kind != TC_REMOVED)
            records[kept++] = records[i];
    }
    job->batch.records.size = kept * sizeof *records;
    return TC_OK;
}

static void destroy(void *state)
{
    shelver *s = state;
    tc_spill_free(&s->excerpt.texts);
    tc_spill_free(&s->excerpt.standing);
    tc_spill_free(&s->samples);
    select_filter_free(&s->filter);
    free(s);
}

tc_status tc_add_json_shelving(tc_pipeline *pipeline, const tc_selection *selection,
                               tc_json_excerpt **excerpt)
{
    const tc_spill empty = {.context = pipeline->context, .memory_limit = MEMORY_LIMIT};
    shelver initial = {.excerpt = {.texts = empty,
                                   .standing = empty,
                                   .passed = *selection,
                                   .drops_args = selection->no_args},
                       .filter = select_filter_new(selection),
                       .samples = empty};
    initial.excerpt.passed.no_args = false;
    const tc_stage stage = {.run = shelve_job, .ordered = true, .destroy = destroy};
    shelver *s = tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial);
    *excerpt = s ? &s->excerpt : NULL;
    return s ? TC_OK : TC_ERR_MEMORY;
}

static bool always(const tc_trace_facts *facts)
{
    (void)facts;
    return true;
}

tc_timeline_options tc_timeline_for_excerpt(const tc_json_excerpt *excerpt,
                                            tc_properties properties)
{
    tc_timeline_options options = tc_timeline_for(&excerpt->passed, properties);
    options.needs_ends = always; /* so that a slice that is clipped keeps its own end event */
    return options;
}
