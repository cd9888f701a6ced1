#include "parser/signposts/events.h"

#include "core/text_store.h"
#include "core/ticks.h"

enum {
    MAX_ARGS = 6,
    MAX_REMEMBERED_NAMES = 1 << 16, /* past these, threads are simply named again */
};

typedef struct known_name {
    tc_key thread; /* a process has TC_NO_PID as its tid */
    uint64_t hash;
} known_name;

/* An event in the making. The first failure stays in `status`. */
typedef struct draft {
    signpost_events *events;
    tc_record record;
    tc_arg args[MAX_ARGS];
    tc_status status;
} draft;

signpost_events signpost_events_new(tc_context *context)
{
    return (signpost_events){.context = context,
                             .pairing = signpost_pairing_new(context),
                             .names = TC_TABLE_OF(known_name)};
}

void signpost_events_free(signpost_events *events)
{
    signpost_pairing_free(&events->pairing);
    tc_table_free(&events->names);
}

void signpost_start_batch(signpost_events *events, tc_batch *batch)
{
    events->batch = batch;
    events->text_size = 0;
}

bool signpost_batch_has_room(const signpost_events *events)
{
    return tc_batch_has_room(events->batch, events->text_size);
}

static draft start_record(signpost_events *events, tc_record_kind kind, const signpost *post)
{
    if (events->offset < post->place.offset)
        events->offset = post->place.offset;
    draft d = {.events = events, .record = tc_record_of(kind)};
    d.record.offset = events->offset;
    return d;
}

/* An Instruments export gives a text once, and then refers to it. */
static const tc_string *check_string(draft *d, const tc_string *string)
{
    const tc_status status =
        string ? tc_share_text(d->events->context, d->events->batch, &string) : TC_ERR_MEMORY;
    if (status != TC_OK)
        d->status = status;
    return string;
}

static const tc_string *intern_joined(draft *d, const tc_bytes *parts, size_t count)
{
    return check_string(
        d, tc_batch_name(d->events->batch, &d->events->context->symbols, parts, count));
}

static const tc_string *intern(draft *d, tc_bytes text)
{
    return intern_joined(d, &text, 1);
}

static void add_number(draft *d, const char *name, tc_arg_type type, uint64_t value)
{
    d->args[d->record.arg_count++] =
        (tc_arg){.name = intern(d, tc_text_of(name)), .value.u = value, .type = type};
}

static void add_text(draft *d, const char *name, tc_bytes text)
{
    if (text.size == 0)
        return;
    const tc_string *copy =
        check_string(d, tc_batch_string(d->events->batch, text.data, text.size));
    d->args[d->record.arg_count++] =
        (tc_arg){.name = intern(d, tc_text_of(name)), .value.string = copy, .type = TC_ARG_STRING};
}

static tc_status finish_record(draft *d)
{
    signpost_events *events = d->events;
    TC_TRY(d->status);
    if (d->record.arg_count > 0) {
        const size_t size = d->record.arg_count * sizeof(tc_arg);
        tc_arg *args = tc_arena_alloc(&events->batch->arena, size);
        if (!args)
            return TC_ERR_MEMORY;
        d->record.args = memcpy(args, d->args, size);
    }
    events->text_size += tc_text_size(&d->record);
    events->context->progress.records++;
    events->context->progress.events += tc_has_time(&d->record);
    return tc_batch_add(events->batch, &d->record);
}

static tc_status name_object(signpost_events *events, const signpost *post, uint8_t type)
{
    static const tc_string unknown = TC_STRING("unknown");
    const bool is_thread = type == TC_OBJECT_THREAD;
    const uint64_t id = is_thread ? post->thread.tid : post->thread.pid;
    const tc_bytes name =
        id == SIGNPOST_UNKNOWN
            ? tc_string_bytes(&unknown)
            : post->texts[is_thread ? SIGNPOST_THREAD_NAME : SIGNPOST_PROCESS_NAME];
    if (name.size == 0)
        return TC_OK;
    if (events->names.count == MAX_REMEMBERED_NAMES)
        tc_table_free(&events->names);
    known_name *known =
        tc_table_get(&events->names, (tc_key){post->thread.pid, is_thread ? id : TC_NO_PID});
    if (!known)
        return TC_ERR_MEMORY;
    const uint64_t hash = tc_hash_bytes(name.data, name.size);
    if (known->hash == hash)
        return TC_OK;
    known->hash = hash;

    draft d = start_record(events, TC_KERNEL_OBJECT, post);
    d.record.thread = (tc_thread){post->thread.pid, is_thread ? id : 0};
    d.record.name = intern(&d, name);
    d.record.as.object.id = id;
    d.record.as.object.type = type;
    if (is_thread)
        add_number(&d, "process", TC_ARG_KOID, post->thread.pid);
    return finish_record(&d);
}

static draft start_event(signpost_events *events, tc_record_kind kind, const signpost *post)
{
    const tc_bytes subsystem = post->texts[SIGNPOST_SUBSYSTEM];
    const tc_bytes category = post->texts[SIGNPOST_CATEGORY];
    const tc_bytes parts[] = {subsystem, tc_text_of(subsystem.size && category.size ? ":" : ""),
                              category};
    draft d = start_record(events, kind, post);
    d.record.time = post->time;
    d.record.thread = post->thread;
    d.record.category = intern_joined(&d, parts, TC_COUNT_OF(parts));
    d.record.name = intern(&d, post->texts[SIGNPOST_NAME]);
    /* Viewers show the arguments of both ends together. */
    const bool is_end = post->kind == SIGNPOST_END;
    add_text(&d, is_end ? "end_message" : "message", post->texts[SIGNPOST_MESSAGE]);
    add_text(&d, is_end ? "end_location" : "location", post->texts[SIGNPOST_LOCATION]);
    if (kind != TC_ASYNC_END && post->id != SIGNPOST_NULL_ID && post->id != SIGNPOST_EXCLUSIVE_ID)
        add_number(&d, "signpost_id", TC_ARG_POINTER, post->id);
    return d;
}

static tc_status add_instant(signpost_events *events, const signpost *post)
{
    draft d = start_event(events, TC_INSTANT, post);
    if (post->kind != SIGNPOST_EVENT)
        add_text(&d, "unpaired", tc_text_of(post->kind == SIGNPOST_BEGIN ? "begin" : "end"));
    return finish_record(&d);
}

static tc_status add_begin(signpost_events *events, const signpost *post)
{
    signpost_interval interval;
    TC_TRY(signpost_open_interval(&events->pairing, post, &interval));
    draft d = start_event(events, TC_ASYNC_BEGIN, post);
    d.record.as.id = interval.number;
    /* Viewers draw a span under its process, and forget the thread. */
    if (post->thread.tid != SIGNPOST_UNKNOWN)
        add_number(&d, "tid", TC_ARG_UINT64, post->thread.tid);
    if (tc_contains(post->texts[SIGNPOST_MESSAGE], "isAnimation=YES"))
        add_number(&d, "animation", TC_ARG_BOOL, true);
    return finish_record(&d);
}

static tc_status add_end(signpost_events *events, const signpost *post)
{
    signpost_interval interval;
    if (!signpost_close_interval(&events->pairing, post, &interval)) {
        signpost_found(events->context, TC_FOUND_LONE_END, post->place);
        return add_instant(events, post);
    }
    draft d = start_event(events, TC_ASYNC_END, post);
    d.record.as.id = interval.number;
    if (post->thread.tid != interval.thread.tid && post->thread.tid != SIGNPOST_UNKNOWN)
        add_number(&d, "end_tid", TC_ARG_UINT64, post->thread.tid);
    /* Perfetto's FXT importer looks for the begin in the end's process. */
    if (post->thread.pid != interval.thread.pid) {
        d.record.thread = interval.thread;
        if (post->thread.pid != SIGNPOST_UNKNOWN)
            add_number(&d, "end_pid", TC_ARG_UINT64, post->thread.pid);
    }
    return finish_record(&d);
}

tc_status signpost_add_records(signpost_events *events, const signpost *post)
{
    if (post->kind == SIGNPOST_LOSS) {
        draft d = start_record(events, TC_BUFFER_FULL, post);
        d.record.time = post->time;
        return finish_record(&d);
    }
    TC_TRY(name_object(events, post, TC_OBJECT_PROCESS));
    TC_TRY(name_object(events, post, TC_OBJECT_THREAD));
    if (post->kind == SIGNPOST_EVENT)
        return add_instant(events, post);
    if (post->scope != SIGNPOST_ROW_SCOPE &&
        (post->id == SIGNPOST_NULL_ID || post->id == SIGNPOST_INVALID_ID)) {
        signpost_found(events->context, TC_FOUND_ILLEGAL_ID, post->place);
        return add_instant(events, post);
    }
    return post->kind == SIGNPOST_BEGIN ? add_begin(events, post) : add_end(events, post);
}

tc_status signpost_add_anchor(signpost_events *events, const signpost *post, int64_t wall_time)
{
    draft d = start_record(events, TC_CLOCK, post);
    d.record.time = post->time;
    d.record.fxt.ticks = (uint64_t)post->time;
    d.record.as.clock.ticks_per_second = TC_NS_PER_SECOND;
    d.record.as.clock.wall_time = (uint64_t)wall_time;
    d.record.as.clock.has_anchor = true;
    return finish_record(&d);
}
