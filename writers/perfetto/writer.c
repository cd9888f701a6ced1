#include "writers/perfetto/writer.h"

#include "writers/perfetto/embedded.h"
#include "writers/perfetto/ftrace.h"
#include "writers/perfetto/profile.h"
#include "writers/perfetto/spans.h"
#include "writers/viewer.h"

#include <stdlib.h>

typedef struct writer {
    tc_context *context;
    bool has_events;
    tc_anchor anchor;
    perfetto_tracks tracks;
    perfetto_spans spans;
    perfetto_profile profile;
    perfetto_embedded embedded;
    tc_buffer args; /* of the async event at hand */
    perfetto_sequence sequence;
} writer;

/* A track event under way. */
typedef struct event {
    uint8_t *packet;
    uint8_t *content;
    uint8_t *to;
} event;

TC_INLINE tc_status open_event(writer *w, const tc_record *record, unsigned type, uint64_t track,
                               event *e)
{
    perfetto_sequence *sequence = &w->sequence;
    TC_TRY(perfetto_use_track(&w->tracks.repeats, sequence, track));
    e->packet = perfetto_open_packet(sequence, (size_t)record->arg_count * PERFETTO_ARG_ROOM +
                                                   TC_TEXT_GROWTH * tc_text_size(record));
    if (!e->packet)
        return TC_ERR_MEMORY;
    e->content = pb_open(perfetto_put_time(sequence, e->packet, record->time), PACKET_TRACK_EVENT);
    e->to = pb_put_uint(e->content, EVENT_TYPE, type);
    if (track != PERFETTO_DEFAULT_TRACK)
        e->to = pb_put_uint(e->to, EVENT_TRACK, track);
    return TC_OK;
}

TC_INLINE void close_event(perfetto_sequence *sequence, const event *e)
{
    perfetto_close_packet(sequence, e->packet, pb_close(e->content, e->to));
}

TC_INLINE uint8_t *put_value(perfetto_sequence *sequence, uint8_t *to, const tc_arg *arg)
{
    if (arg->type == TC_ARG_STRING)
        return perfetto_put_string(sequence, to, PERFETTO_ARG_VALUES, ANNOTATION_STRING_IID,
                                   ANNOTATION_STRING, arg->value.string);
    switch (arg->type) {
    case TC_ARG_INT32:
    case TC_ARG_INT64:
    case TC_ARG_THREAD_TIME:
    case TC_ARG_THREAD_END_TIME:
        return pb_put_int(to, ANNOTATION_INT, arg->value.i);
    case TC_ARG_DOUBLE:
        return pb_put_fixed64(to, ANNOTATION_DOUBLE, arg->value.u);
    case TC_ARG_POINTER:
        return pb_put_uint(to, ANNOTATION_POINTER, arg->value.u);
    case TC_ARG_BOOL:
        return pb_put_uint(to, ANNOTATION_BOOL, arg->value.u);
    case TC_ARG_NULL:
        /* Perfetto has no null, and does not show a name without a value. */
        return pb_put_literal(to, ANNOTATION_STRING, "null");
    case TC_ARG_JSON:
        return pb_put_bytes(to, ANNOTATION_JSON, arg->value.string->bytes, arg->value.string->size);
    case TC_ARG_BLOB:
        to = pb_open(to, ANNOTATION_STRING);
        return pb_close(to, tc_put_hex_bytes(to, arg->value.string));
    default:
        return pb_put_uint(to, ANNOTATION_UINT, arg->value.u);
    }
}

/* Which CPU time an argument is, or 0. FXT has them as integers under their names. */
TC_INLINE tc_arg_type cpu_time_type(const tc_arg *arg)
{
    if (arg->type == TC_ARG_THREAD_TIME || arg->type == TC_ARG_THREAD_END_TIME)
        return arg->type;
    if (arg->type != TC_ARG_INT64 || arg->name->size < strlen("thread_time_ns"))
        return 0;
    if (tc_string_equals(arg->name, "thread_time_ns"))
        return TC_ARG_THREAD_TIME;
    return tc_string_equals(arg->name, "thread_end_time_ns") ? TC_ARG_THREAD_END_TIME : 0;
}

/* `cpu_time_track` is 0 where CPU times can only be annotations. */
TC_INLINE uint8_t *put_args(perfetto_sequence *sequence, uint8_t *to, const tc_record *record,
                            uint64_t cpu_time_track)
{
    for (uint32_t i = 0; i < record->arg_count; i++) {
        const tc_arg *arg = &record->args[i];
        if (TC_UNLIKELY(cpu_time_track) && cpu_time_type(arg)) {
            if ((cpu_time_type(arg) == TC_ARG_THREAD_END_TIME) == (record->kind == TC_END_SLICE))
                to = pb_put_int(pb_put_uint(to, EVENT_EXTRA_TRACK, cpu_time_track),
                                EVENT_EXTRA_VALUE, arg->value.i);
        } else if (arg->type < TC_ARG_EVENT_KEY) {
            uint8_t *annotation = pb_open(to, EVENT_ANNOTATION);
            to = perfetto_put_string(sequence, annotation, PERFETTO_ARG_NAMES, ANNOTATION_NAME_IID,
                                     ANNOTATION_NAME, arg->name);
            to = pb_close(annotation, put_value(sequence, to, arg));
        } else if (arg->type == TC_ARG_EVENT_KEY) {
            tc_found(sequence->context, TC_FOUND_LOST_JSON_KEY, record->offset);
        } else if (arg->type == TC_ARG_FLOW_OUT) {
            to = pb_put_fixed64(to, EVENT_FLOW_ID, arg->value.u);
        } else if (arg->type == TC_ARG_FLOW_IN ||
                   (arg->type == TC_ARG_FLOW_IN_LATE && record->kind != TC_BEGIN &&
                    record->kind != TC_ASYNC_BEGIN)) {
            to = pb_put_fixed64(to, EVENT_TERMINATING_FLOW_ID, arg->value.u);
        }
    }
    return to;
}

TC_INLINE tc_status write_event(writer *w, const tc_record *record, unsigned type, uint64_t track,
                                uint64_t cpu_time_track)
{
    perfetto_sequence *sequence = &w->sequence;
    event e;
    TC_TRY(open_event(w, record, type, track, &e));
    /* An end has no name, since Perfetto would close only a slice of that name. */
    if (type != TYPE_SLICE_END) {
        if (record->category->size > 0)
            e.to = perfetto_put_string(sequence, e.to, PERFETTO_CATEGORIES, EVENT_CATEGORY_IID,
                                       EVENT_CATEGORY, record->category);
        e.to = perfetto_put_string(sequence, e.to, PERFETTO_NAMES, EVENT_NAME_IID, EVENT_NAME,
                                   record->name);
    }
    e.to = put_args(sequence, e.to, record, cpu_time_track);
    close_event(sequence, &e);
    return TC_OK;
}

TC_INLINE tc_status write_on_thread(writer *w, const tc_record *record, unsigned type)
{
    uint64_t track = 0;
    uint64_t cpu_time_track = 0;
    TC_TRY(perfetto_thread_track(&w->tracks, record, &track));
    for (uint32_t i = 0; i < record->arg_count; i++) {
        if (TC_UNLIKELY(cpu_time_type(&record->args[i]))) {
            TC_TRY(perfetto_cpu_time_track(&w->tracks, record->thread, &cpu_time_track));
            TC_TRY(perfetto_use_track(&w->tracks.repeats, &w->sequence, cpu_time_track));
        }
    }
    return write_event(w, record, type, track, cpu_time_track);
}

/* `tag` is NULL if there is none. */
static tc_status write_log(writer *w, const tc_record *log, const tc_string *body,
                           const tc_string *tag, uint64_t priority)
{
    perfetto_sequence *sequence = &w->sequence;
    uint64_t track = 0;
    event e;
    TC_TRY(perfetto_thread_track(&w->tracks, log, &track));
    TC_TRY(open_event(w, log, TYPE_INSTANT, track, &e));
    uint8_t *message = pb_open(pb_put_literal(e.to, EVENT_NAME, "log"), EVENT_LOG_MESSAGE);
    e.to =
        pb_put_uint(message, LOG_BODY_IID, perfetto_intern_text(sequence, INTERNED_LOG_BODY, body));
    /* Perfetto shows the file of a log's location as its tag. */
    if (tag)
        e.to = pb_put_uint(e.to, LOG_LOCATION_IID,
                           perfetto_intern_text(sequence, INTERNED_LOCATION, tag));
    if (priority != PRIORITY_INFO)
        e.to = pb_put_uint(e.to, LOG_PRIORITY, priority);
    e.to = pb_close(message, e.to);
    close_event(sequence, &e);
    return TC_OK;
}

static bool is_text_named(const tc_arg *arg, const char *name)
{
    return arg->type == TC_ARG_STRING && tc_string_equals(arg->name, name);
}

/* Whether an instant is what the reader makes of a log with a tag. If so, sets *priority. */
static bool is_tagged_log(const tc_record *instant, uint64_t *priority)
{
    const uint32_t count = instant->arg_count;
    if (count < 2 || count > 3 || !tc_string_equals(instant->name, "log") ||
        instant->category->size > 0 || !is_text_named(&instant->args[0], "tag") ||
        !is_text_named(&instant->args[count - 1], "message"))
        return false;
    const tc_arg *given = tc_find_integer_arg(instant, "priority");
    *priority = given ? given->value.u : PRIORITY_INFO;
    return count == 2 || (*priority >= PRIORITY_VERBOSE && *priority <= PRIORITY_FATAL &&
                          *priority != PRIORITY_INFO);
}

static tc_status write_instant(writer *w, const tc_record *record, tc_scope scope)
{
    uint64_t track = 0;
    uint64_t priority = 0;
    if (scope == TC_SCOPE_THREAD && is_tagged_log(record, &priority))
        return write_log(w, record, record->args[record->arg_count - 1].value.string,
                         record->args[0].value.string, priority);
    if (scope == TC_SCOPE_THREAD)
        return write_on_thread(w, record, TYPE_INSTANT);
    if (scope == TC_SCOPE_PROCESS)
        TC_TRY(perfetto_process_track(&w->tracks, record->thread.pid, &track));
    else
        TC_TRY(perfetto_global_track(&w->tracks, &track));
    return write_event(w, record, TYPE_INSTANT, track, 0);
}

/* Leaves out the argument that repeats the path of an event's track. */
static tc_status drop_path(writer *w, tc_record *span)
{
    const tc_record *track = perfetto_find_track(&w->tracks, span);
    const tc_arg *path = track ? tc_find_arg_of_type(track, TC_ARG_STRING) : NULL;
    if (!path)
        return TC_OK;
    w->args.size = 0;
    for (uint32_t i = 0; i < span->arg_count; i++) {
        const tc_arg *arg = &span->args[i];
        if (arg->type != TC_ARG_STRING || !tc_string_equals(arg->name, "track") ||
            tc_name_key(arg->value.string) != tc_name_key(path->value.string))
            TC_TRY(tc_buffer_append(&w->args, arg, sizeof *arg));
    }
    span->args = TC_ITEMS(tc_arg, &w->args);
    span->arg_count = (uint32_t)TC_ITEM_COUNT(tc_arg, &w->args);
    return TC_OK;
}

static tc_status write_async(writer *w, const tc_record *record)
{
    uint64_t track = 0;
    TC_TRY(perfetto_span_track(&w->spans, record, &track));

    static const unsigned types[] = {TYPE_SLICE_BEGIN, TYPE_INSTANT, TYPE_SLICE_END};
    tc_record span = *record;
    TC_TRY(drop_path(w, &span));
    return write_event(w, &span, types[record->kind - TC_ASYNC_BEGIN], track, 0);
}

static uint8_t *put_counter_value(writer *w, uint8_t *to, const tc_record *counter, tc_arg series)
{
    if (series.type == TC_ARG_UINT64 && series.value.u > INT64_MAX) {
        tc_found(w->context, TC_FOUND_ROUNDED_COUNTER, counter->offset);
        series = (tc_arg){.value.real = (double)series.value.u, .type = TC_ARG_DOUBLE};
    }
    return series.type == TC_ARG_DOUBLE
               ? pb_put_fixed64(to, EVENT_DOUBLE_COUNTER_VALUE, series.value.u)
               : pb_put_int(to, EVENT_COUNTER_VALUE, series.value.i);
}

static tc_status write_counter(writer *w, const tc_record *counter)
{
    /* Each value is a packet, which needs no room for the others. */
    tc_record moment = tc_record_of(TC_COUNTER);
    moment.time = counter->time;
    tc_count_counter_values(w->context, counter);
    for (uint32_t i = 0; i < counter->arg_count; i++) {
        if (!tc_is_counter_value(&counter->args[i]))
            continue;
        uint64_t track = 0;
        event e;
        TC_TRY(perfetto_counter_track(&w->tracks, counter, &counter->args[i], &track));
        TC_TRY(open_event(w, &moment, TYPE_COUNTER, track, &e));
        e.to = put_counter_value(w, e.to, counter, counter->args[i]);
        close_event(&w->sequence, &e);
    }
    return TC_OK;
}

static tc_status write_buffer_full(writer *w, const tc_record *record)
{
    tc_arg provider;
    const tc_record mark = tc_mark_buffer_full(record, &provider);
    return write_instant(w, &mark, TC_SCOPE_GLOBAL);
}

static uint8_t *put_clock(uint8_t *to, unsigned id, int64_t time)
{
    uint8_t *clock = pb_open(to, SNAPSHOT_CLOCK);
    return pb_close(clock, pb_put_int(pb_put_uint(clock, CLOCK_ID, id), CLOCK_TIMESTAMP, time));
}

static tc_status write_anchor(writer *w, const tc_record *clock)
{
    if (!tc_take_anchor(w->context, &w->anchor, clock))
        return TC_OK;
    uint8_t *packet = perfetto_open_packet(&w->sequence, 0);
    if (!packet)
        return TC_ERR_MEMORY;
    uint8_t *snapshot = pb_open(packet, PACKET_CLOCK_SNAPSHOT);
    uint8_t *to = put_clock(snapshot, BOOTTIME_CLOCK, w->anchor.time);
    perfetto_note_snapshot(&w->sequence, w->anchor.time);
    to = put_clock(to, REALTIME_CLOCK, w->anchor.wall_time);
    perfetto_close_packet(&w->sequence, packet, pb_close(snapshot, to));
    return TC_OK;
}

static tc_status write_blob(writer *w, const tc_record *blob)
{
    if (tc_is_perfetto_blob(blob)) {
        perfetto_avoid_small_uuids(&w->tracks);
        return perfetto_write_embedded(&w->embedded, blob);
    }
    tc_report_lost_blob(w->context, blob);
    return blob->kind == TC_BLOB_EVENT ? write_instant(w, blob, TC_SCOPE_THREAD) : TC_OK;
}

static tc_status write_object(writer *w, const tc_record *object)
{
    if (tc_is_name(object))
        return perfetto_describe_object(&w->tracks, object);
    tc_found(w->context, TC_FOUND_LOST_OBJECT, object->offset);
    return TC_OK;
}

static TC_COLD tc_status write_other(writer *w, const tc_record *record)
{
    switch (record->kind) {
    case TC_INSTANT:
        return write_instant(w, record, (tc_scope)record->as.instant.scope);
    case TC_COUNTER:
        return write_counter(w, record);
    case TC_ASYNC_BEGIN:
    case TC_ASYNC_INSTANT:
    case TC_ASYNC_END:
        return write_async(w, record);
    case TC_LOG:
        return write_log(w, record, record->name, NULL, PRIORITY_INFO);
    case TC_MODULE:
    case TC_MAPPING:
    case TC_BACKTRACE:
        return perfetto_write_profile(&w->profile, record);
    case TC_BUFFER_FULL:
        return write_buffer_full(w, record);
    case TC_BLOB_EVENT:
    case TC_LARGE_BLOB:
    case TC_BLOB_PIECE:
    case TC_BLOB:
        return write_blob(w, record);
    case TC_KERNEL_OBJECT:
    case TC_USERSPACE_OBJECT:
    case TC_PROVIDER_EVENT:
        return write_object(w, record);
    case TC_TRACK:
        return perfetto_keep_track(&w->tracks, record);
    case TC_METADATA:
        return perfetto_keep_metadata(&w->tracks, record);
    case TC_DOCUMENT_KEY:
        tc_report_lost_json(w->context, record);
        return TC_OK;
    case TC_CLOCK:
        return write_anchor(w, record);
    default:
        return TC_OK;
    }
}

TC_INLINE tc_status count_event(writer *w)
{
    /* The names of processes and threads come before all events. */
    if (TC_UNLIKELY(!w->has_events))
        perfetto_join_threads_to_processes(&w->tracks);
    w->has_events = true;
    return perfetto_count_event(&w->sequence);
}

static tc_status write_job(void *state, tc_job *job)
{
    writer *w = state;
    w->sequence.output = &job->output;
    if (w->sequence.stretch == 0)
        TC_TRY(perfetto_start_stretch(&w->sequence));

    const tc_record *records = tc_batch_records(&job->batch);
    const size_t count = tc_batch_count(&job->batch);
    bool has_scheduling = false;
    for (size_t i = 0; i < count; i++) {
        const tc_record *record = &records[i];
        if (record->kind == TC_BEGIN || record->kind == TC_END_SLICE) {
            const unsigned type = record->kind == TC_BEGIN ? TYPE_SLICE_BEGIN : TYPE_SLICE_END;
            TC_TRY(write_on_thread(w, record, type));
        } else if (tc_is_sched(record)) {
            has_scheduling = true;
        } else {
            TC_TRY(write_other(w, record));
        }
        if (TC_UNLIKELY(w->sequence.replaced)) {
            tc_found(w->context, TC_FOUND_INVALID_UTF8, record->offset);
            w->sequence.replaced = false;
        }
        if (TC_LIKELY(tc_has_time(record) && !tc_is_sched(record)))
            TC_TRY(count_event(w));
    }
    /* The bundles that a later stage appends have a seal of their own. */
    if (has_scheduling)
        TC_TRY(perfetto_seal(&w->sequence));
    perfetto_leave_output(&w->sequence);
    return w->sequence.is_out_of_memory ? TC_ERR_MEMORY : TC_OK;
}

static tc_status finish(void *state, tc_job *job)
{
    writer *w = state;
    if (w->sequence.seal.size > 0) {
        w->sequence.output = &job->output;
        return perfetto_seal(&w->sequence);
    }
    perfetto_finish_embedded(&w->embedded);
    return TC_END;
}

static tc_status format_ftrace(void *state, tc_job *job)
{
    (void)state;
    return perfetto_format_ftrace(&job->batch, &job->scratch, &job->output);
}

static void destroy(void *state)
{
    writer *w = state;
    perfetto_embedded_free(&w->embedded);
    perfetto_profile_free(&w->profile);
    perfetto_spans_free(&w->spans);
    perfetto_tracks_free(&w->tracks);
    perfetto_sequence_free(&w->sequence);
    tc_buffer_free(&w->args);
    free(w);
}

tc_status tc_add_perfetto_writer(tc_pipeline *pipeline, bool groups_spans)
{
    writer *w = calloc(1, sizeof *w);
    if (!w)
        return TC_ERR_MEMORY;
    w->context = w->sequence.context = pipeline->context;
    w->tracks = perfetto_tracks_new(&w->sequence);
    w->spans = perfetto_spans_new(&w->tracks, groups_spans);
    w->profile = perfetto_profile_new(&w->sequence);
    w->embedded = perfetto_embedded_new(&w->sequence);
    tc_pipeline_add(
        pipeline,
        (tc_stage){
            .state = w, .run = write_job, .ordered = true, .drain = finish, .destroy = destroy});
    tc_pipeline_add(pipeline, (tc_stage){.run = format_ftrace});
    return TC_OK;
}
