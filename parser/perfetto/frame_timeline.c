#include "parser/perfetto/frame_timeline.h"

#include "core/number.h"
#include "core/properties.h"
#include "parser/perfetto/frame_args.h"
#include "parser/perfetto/skipped.h"
#include "parser/perfetto/track_tree.h"

/* SurfaceFlinger writes a display frame and those of its layers together, once it is shown. */
enum {
    RECENT_FRAMES = 256
};

/* Keeps the ids of frames apart from the uuids of tracks, which their spans have as ids. */
#define FRAME_IDS (UINT64_C(0x6672) << 47)

typedef struct frame {
    uint64_t id;
    uint64_t kind; /* the field that started it */
    uint64_t token;
    uint64_t display_token;
    int64_t time;
    tc_thread thread;
    uint32_t track; /* 0 if it is left out */
    bool has_arrow;
} frame;

void pftrace_frame_timeline_free(pftrace_frame_timeline *timeline)
{
    tc_buffer_free(&timeline->recent);
}

/* The latest has the age 0. NULL past the oldest. */
static frame *recent_frame(const pftrace_frame_timeline *timeline, size_t age)
{
    return age < TC_ITEM_COUNT(frame, &timeline->recent)
               ? &TC_ITEMS(frame, &timeline->recent)[(timeline->count - 1 - age) % RECENT_FRAMES]
               : NULL;
}

static tc_status remember(pftrace_frame_timeline *timeline, const frame *started)
{
    if (timeline->count < RECENT_FRAMES && !tc_buffer_push(&timeline->recent, sizeof *started))
        return TC_ERR_MEMORY;
    timeline->count++;
    *recent_frame(timeline, 0) = *started;
    return TC_OK;
}

/* An app's layers share one expected frame, which Perfetto shows once. */
static bool is_shared(const pftrace_frame_timeline *timeline, const frame *started)
{
    const frame *other;
    for (size_t age = 0;
         started->kind == EXPECTED_SURFACE_FRAME && (other = recent_frame(timeline, age)); age++) {
        if (other->kind == started->kind && other->token == started->token &&
            other->thread.pid == started->thread.pid)
            return true;
    }
    return false;
}

static tc_status add_flow_event(pftrace_sink *sink, tc_record_kind kind, uint64_t id,
                                const frame *in)
{
    const tc_arg binding = {&tc_empty_string, .value.u = in->id, .type = TC_ARG_BINDS_SPAN};
    tc_record *record = pftrace_add(sink, kind, in->time, in->thread);
    if (!record)
        return TC_ERR_MEMORY;
    record->as.id = id;
    TC_TRY(pftrace_literal(sink, "flow", &record->name));
    TC_TRY(pftrace_literal(sink, TC_FRAME_FLOW_CATEGORY, &record->category));
    return pftrace_set_args(sink, record, &binding, 1);
}

/* From each layer's frame to the display frame that shows it, whichever of them is the latest. */
static tc_status add_arrows(pftrace_frame_timeline *timeline)
{
    frame *latest = recent_frame(timeline, 0);
    frame *other;
    for (size_t age = 1; (other = recent_frame(timeline, age)); age++) {
        frame *surface = latest->kind == ACTUAL_SURFACE_FRAME ? latest : other;
        const frame *display = surface == latest ? other : latest;
        if (surface->kind != ACTUAL_SURFACE_FRAME || display->kind != ACTUAL_DISPLAY_FRAME ||
            surface->display_token != display->token || surface->has_arrow ||
            surface->time > display->time)
            continue;
        surface->has_arrow = true;
        TC_TRY(add_flow_event(timeline->tracks->sink, TC_FLOW_BEGIN, surface->id, surface));
        TC_TRY(add_flow_event(timeline->tracks->sink, TC_FLOW_END, surface->id, display));
    }
    return TC_OK;
}

static tc_record *add_edge(pftrace_sink *sink, tc_record_kind kind, int64_t time, const frame *of)
{
    tc_record *edge = pftrace_add(sink, kind, time, of->thread);
    if (edge) {
        edge->as.id = of->id;
        edge->track = of->track;
    }
    return edge;
}

static tc_status add_begin(pftrace_tracks *tracks, pb_field start, frame *started)
{
    pftrace_sink *sink = tracks->sink;
    pftrace_frame_args args;
    TC_TRY(pftrace_read_frame_args(sink, start, &args));
    const bool is_actual =
        started->kind == ACTUAL_SURFACE_FRAME || started->kind == ACTUAL_DISPLAY_FRAME;
    tc_arg *path = &args.items[args.count++];
    *path = (tc_arg){.type = TC_ARG_STRING};
    TC_TRY(pftrace_literal(sink, "track", &path->name));
    TC_TRY(pftrace_literal(sink, is_actual ? "Actual Timeline" : "Expected Timeline",
                           &path->value.string));
    TC_TRY(pftrace_number_implied_track(tracks, started->thread.pid, path->value.string, false,
                                        &started->track));
    tc_record *begin = add_edge(sink, TC_ASYNC_BEGIN, started->time, started);
    if (!begin)
        return TC_ERR_MEMORY;
    /* Tokens never come again, so they would only fill the pool of names. */
    uint8_t digits[TC_NUMBER_ROOM];
    begin->name = tc_batch_string(sink->batch, digits,
                                  (size_t)(tc_put_int(digits, (int64_t)started->token) - digits));
    return begin->name ? pftrace_set_args(sink, begin, args.items, args.count) : TC_ERR_MEMORY;
}

static tc_status read_start(pftrace_frame_timeline *timeline, pb_field start, uint64_t id,
                            int64_t time)
{
    pftrace_sink *sink = timeline->tracks->sink;
    const pb_cursor fields = pftrace_open(sink, pb_content(&start));
    frame started = {.id = id,
                     .kind = start.tag >> 3,
                     .token = pb_get(fields, PB_NUMBER(TIMELINE_TOKEN)).value,
                     .display_token = pb_get(fields, PB_NUMBER(SURFACE_DISPLAY_TOKEN)).value,
                     .time = time};
    const uint64_t pid_field =
        started.kind >= EXPECTED_SURFACE_FRAME ? SURFACE_FRAME_PID : DISPLAY_FRAME_PID;
    const pb_field pid = pb_get(fields, PB_NUMBER(pid_field));
    TC_TRY(pftrace_any_thread(timeline->tracks, pftrace_id(sink, pb_int32(&pid)), &started.thread));
    if (!is_shared(timeline, &started))
        TC_TRY(add_begin(timeline->tracks, start, &started));
    TC_TRY(remember(timeline, &started));
    return add_arrows(timeline);
}

/* If its start is not recent, the id alone finds it. */
static tc_status read_end(pftrace_frame_timeline *timeline, uint64_t id, int64_t time)
{
    frame ended = {.id = id, .track = TC_PLAIN_TRACK};
    const frame *found = recent_frame(timeline, 0);
    for (size_t age = 1; found && found->id != id; age++)
        found = recent_frame(timeline, age);
    if (found)
        ended = *found;
    else
        TC_TRY(pftrace_any_thread(timeline->tracks, TC_NO_PID, &ended.thread));
    return ended.track == 0 || add_edge(timeline->tracks->sink, TC_ASYNC_END, time, &ended)
               ? TC_OK
               : TC_ERR_MEMORY;
}

tc_status pftrace_read_frame(pftrace_frame_timeline *timeline, pb_field event, int64_t time)
{
    pftrace_sink *sink = timeline->tracks->sink;
    if ((event.tag & 7) != PB_LENGTH || event.tag >> 3 > TIMELINE_FRAME_END) {
        pftrace_skip(sink, TC_FOUND_SKIPPED_PACKET, "frames of newer kinds");
        return TC_OK;
    }
    const pb_field cookie =
        pb_get(pftrace_open(sink, pb_content(&event)), PB_NUMBER(TIMELINE_COOKIE));
    sink->is_broken |= !cookie.tag;
    if (sink->is_broken)
        return TC_OK;
    const uint64_t id = pftrace_uuid(sink, cookie.value ^ FRAME_IDS);
    return event.tag == PB_BYTES(TIMELINE_FRAME_END) ? read_end(timeline, id, time)
                                                     : read_start(timeline, event, id, time);
}
