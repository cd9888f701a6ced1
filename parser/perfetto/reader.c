#include "parser/perfetto/reader.h"

#include "parser/ftrace/owners.h"
#include "parser/perfetto/android_log.h"
#include "parser/perfetto/descriptors.h"
#include "parser/perfetto/events.h"
#include "parser/perfetto/feed.h"
#include "parser/perfetto/frame_timeline.h"
#include "parser/perfetto/ftrace.h"
#include "parser/perfetto/listener.h"
#include "parser/perfetto/process_tree.h"
#include "parser/perfetto/queue.h"
#include "parser/perfetto/skipped.h"
#include "parser/perfetto/stacks.h"
#include "parser/perfetto/statistics.h"

#include <stdlib.h>

/* The payloads that can make more records than a batch holds. */
typedef enum long_payload {
    NO_PAYLOAD,
    FTRACE_BUNDLE,
    PROCESS_TREE,
    GENERIC_TREE,
    PROCESS_STATS,
    SYSTEM_STATS,
    ANDROID_LOG,
    FRAME_TIMELINE,
} long_payload;

typedef struct reader {
    /* Of the first stage. */
    bool echoes;
    pftrace_feed feed;

    const pftrace_block *block; /* or NULL between two */
    const pftrace_packet *next_packet;
    uint64_t next_offset;
    bool has_ended;       /* the feed will get no more */
    uint64_t packet_size; /* of the one at hand */
    long_payload unfinished;
    pb_cursor entries; /* of that payload */
    int64_t entries_time;
    pftrace_queue queue;
    pftrace_listener listener;
    uint64_t dropped_events; /* from the batch at hand, for the listener */

    pftrace_sink sink;
    pftrace_sequences sequences;
    pftrace_clocks clocks;
    pftrace_tracks tracks;
    pftrace_events events;
    pftrace_ftrace ftrace;
    pftrace_scheduling scheduling;
    pftrace_frame_timeline frame_timeline;
    tc_buffer frames;
} reader;

/* Applies the defaults, interned data and snapshot, which the rest of the packet may use. */
static TC_COLD tc_status read_state(reader *r, pftrace_sequence *sequence,
                                    const pftrace_packet *packet, bool *has_snapshot)
{
    pb_cursor cursor = pftrace_open(&r->sink, packet->fields);
    for (pb_field field; pb_next(&cursor, &field);) {
        if (field.tag == PB_BYTES(PACKET_DEFAULTS)) {
            TC_TRY(pftrace_read_defaults(&r->sink, sequence, pb_content(&field)));
        } else if (field.tag == PB_BYTES(PACKET_INTERNED_DATA)) {
            TC_TRY(pftrace_read_interned_data(&r->sequences, sequence, pb_content(&field)));
        } else if (field.tag == PB_BYTES(PACKET_CLOCK_SNAPSHOT)) {
            TC_TRY(pftrace_read_snapshot(&r->clocks, sequence, pb_content(&field)));
            *has_snapshot = true;
        }
    }
    return TC_OK;
}

/* Without its sequence's state, a packet's time and names would be nonsense. */
TC_INLINE bool lacks_state(reader *r, const pftrace_sequence *sequence,
                           const pftrace_packet *packet)
{
    if (TC_LIKELY(sequence->is_valid || !(packet->flags & SEQUENCE_NEEDS_STATE)))
        return false;
    if (sequence->is_own)
        r->sink.is_broken = true; /* traceconv never drops a packet */
    else
        pftrace_found(&r->sink, TC_FOUND_LOST_STATE);
    return true;
}

static tc_status start_entries(reader *r, long_payload kind, pb_field payload, int64_t time)
{
    r->unfinished = kind;
    r->entries = pftrace_open(&r->sink, pb_content(&payload));
    r->entries_time = time;
    return TC_OK;
}

static tc_status read_timed_payload(reader *r, pftrace_sequence *sequence, pb_field payload,
                                    pftrace_moment moment)
{
    int64_t time = 0;
    TC_TRY(pftrace_trace_time(&r->clocks, &moment, &time));
    if (!moment.is_known)
        return TC_OK;
    switch (payload.tag) {
    case PB_BYTES(PACKET_TASK_STATE):
        return pftrace_read_task_state(&r->scheduling, pb_content(&payload), time);
    case PB_BYTES(PACKET_PROCESS_STATS):
        return start_entries(r, PROCESS_STATS, payload, time);
    case PB_BYTES(PACKET_SYSTEM_STATS):
        return start_entries(r, SYSTEM_STATS, payload, time);
    case PB_BYTES(PACKET_FRAME_TIMELINE):
        return start_entries(r, FRAME_TIMELINE, payload, time);
    default:
        return pftrace_read_sample(&r->sink, sequence, payload, time, &r->frames);
    }
}

static tc_status read_payload(reader *r, pftrace_sequence *sequence, const pftrace_packet *packet,
                              pb_field payload, const pftrace_moment *moment)
{
    switch (payload.tag) {
    case PB_BYTES(PACKET_TRACK_DESCRIPTOR):
        return pftrace_read_track_descriptor(&r->tracks, sequence, pb_content(&payload));
    case PB_BYTES(PACKET_PROCESS):
        return pftrace_read_process(&r->tracks, pb_content(&payload));
    case PB_BYTES(PACKET_THREAD):
        return pftrace_read_thread(&r->tracks, sequence, pb_content(&payload));
    case PB_BYTES(PACKET_FTRACE_EVENTS):
        r->unfinished = FTRACE_BUNDLE;
        return pftrace_start_bundle(&r->ftrace, pb_content(&payload));
    case PB_BYTES(PACKET_TASK_RENAME):
        return pftrace_read_listed_thread(&r->tracks.owners, pb_content(&payload), false);
    case PB_BYTES(PACKET_PROCESS_TREE):
    case PB_BYTES(PACKET_GENERIC_TREE):
        return start_entries(
            r, payload.tag == PB_BYTES(PACKET_PROCESS_TREE) ? PROCESS_TREE : GENERIC_TREE, payload,
            0);
    case PB_BYTES(PACKET_ANDROID_LOG):
        return start_entries(r, ANDROID_LOG, payload, 0);
    case PB_BYTES(PACKET_PERF_SAMPLE):
    case PB_BYTES(PACKET_STACK_SAMPLE):
    case PB_BYTES(PACKET_TASK_STATE):
    case PB_BYTES(PACKET_PROCESS_STATS):
    case PB_BYTES(PACKET_SYSTEM_STATS):
    case PB_BYTES(PACKET_FRAME_TIMELINE):
        return lacks_state(r, sequence, packet) ? TC_OK
                                                : read_timed_payload(r, sequence, payload, *moment);
    case PB_BYTES(PACKET_TRACK_EVENT):
    case PB_BYTES(PACKET_DEFAULTS):
    case PB_BYTES(PACKET_INTERNED_DATA):
    case PB_BYTES(PACKET_CLOCK_SNAPSHOT):
    case PB_BYTES(PACKET_SYNC_MARKER):
    case PB_BYTES(PACKET_DEFLATED):
    case PB_BYTES(PACKET_ZSTD):
        return TC_OK;
    default:
        if (payload.tag == PB_BYTES(PACKET_SYSTEM_INFO))
            pftrace_read_system_info(&r->scheduling, pb_content(&payload));
        pftrace_skip_payload(&r->sink, payload.tag >> 3);
        return TC_OK;
    }
}

static TC_COLD tc_status read_other_payloads(reader *r, pftrace_sequence *sequence,
                                             const pftrace_packet *packet,
                                             const pftrace_moment *moment)
{
    r->tracks.owners.producer_pid = packet->producer_pid;
    pb_cursor cursor = pftrace_open(&r->sink, packet->fields);
    for (pb_field field; pb_next(&cursor, &field);) {
        if ((field.tag & 7) == PB_LENGTH)
            TC_TRY(read_payload(r, sequence, packet, field, moment));
    }
    return TC_OK;
}

static TC_COLD tc_status look_ahead(reader *r, const pftrace_packet *packet)
{
    return pftrace_packed_payload(packet).tag ? TC_OK : pftrace_look_ahead(&r->queue, packet);
}

/* A listener needs only their earliest time. */
static TC_COLD void drop_records(reader *r)
{
    tc_batch *batch = r->sink.batch;
    for (size_t i = 0; i < tc_batch_count(batch); i++) {
        const tc_record *record = &tc_batch_records(batch)[i];
        r->dropped_events += tc_has_time(record);
        if (tc_is_dated(record) && *r->listener.earliest > record->time)
            *r->listener.earliest = record->time;
    }
    batch->records.size = 0;
}

TC_INLINE tc_status tell_listener(reader *r, const pftrace_packet *packet,
                                  pftrace_sequence *sequence, const pftrace_moment *moment,
                                  bool *is_vouched_for)
{
    if (r->sink.batch->records.size > 0)
        drop_records(r);
    pftrace_heard heard = {packet, sequence, &r->clocks, &r->tracks, moment, r->sink.offset, 0};
    TC_TRY(r->listener.hear(r->listener.state, &heard));
    r->dropped_events += heard.vouched_count;
    *is_vouched_for = heard.vouched_count > 0;
    if (*is_vouched_for && !packet->event.data)
        r->ftrace.switches = r->ftrace.wakings = (pftrace_columns){0};
    return TC_OK;
}

TC_INLINE tc_status read_packet(reader *r, const pftrace_packet *packet)
{
    pftrace_sequence *sequence;
    bool has_snapshot = false;
    TC_TRY(pftrace_enter_sequence(&r->sequences, packet, &sequence));
    if (TC_UNLIKELY(packet->has_state))
        TC_TRY(read_state(r, sequence, packet, &has_snapshot));
    /* A snapshot's own timestamp is no delta on the clock that it has just set. */
    pftrace_moment moment = {0};
    if (packet->has_timestamp && (packet->event.data || !has_snapshot))
        pftrace_packet_moment(&r->clocks, sequence, packet, &moment);
    if (TC_UNLIKELY(moment.clock_id && moment.clock_id != r->clocks.trace_clock) &&
        pftrace_queue_is_empty(&r->queue) && !pftrace_is_related(&r->clocks, moment.clock_id))
        return pftrace_await_snapshot(&r->queue, *packet, &moment);
    if (TC_UNLIKELY(packet->has_other_payload))
        TC_TRY(read_other_payloads(r, sequence, packet, &moment));
    bool is_vouched_for = false;
    if (r->listener.hear)
        TC_TRY(tell_listener(r, packet, sequence, &moment, &is_vouched_for));
    if (!packet->event.data || is_vouched_for || lacks_state(r, sequence, packet))
        return TC_OK;
    return pftrace_read_event(&r->events, sequence, packet->event, &moment);
}

static TC_COLD tc_status read_queued_packet(reader *r)
{
    const pftrace_packet *packet = pftrace_first_queued(&r->queue);
    r->packet_size = packet->size;
    const tc_status status = read_packet(r, packet);
    pftrace_drop_queued(&r->queue);
    return status;
}

/* TC_PAUSED ends the batch, which has had all of its block. */
static TC_COLD tc_status change_block(reader *r)
{
    if (r->block) {
        pftrace_drop_block(&r->feed);
        r->block = NULL;
        return TC_PAUSED;
    }
    if ((r->block = pftrace_first_block(&r->feed))) {
        r->next_packet = TC_ITEMS(pftrace_packet, &r->block->packets);
        r->next_offset = r->block->offset;
        return TC_OK;
    }
    if (!r->has_ended)
        return TC_PAUSED;
    if (!r->queue.is_filling)
        return pftrace_finish_placing(&r->events.placer);
    r->queue.is_filling = false;
    return TC_OK;
}

TC_INLINE tc_status read_next_packet(reader *r)
{
    if (TC_UNLIKELY(!pftrace_queue_is_empty(&r->queue)) && !r->queue.is_filling)
        return read_queued_packet(r);
    const pftrace_packet *packet = r->next_packet;
    if (TC_UNLIKELY(!r->block || (const uint8_t *)packet == tc_buffer_end(&r->block->packets)))
        return change_block(r);
    r->next_packet++;
    r->sink.offset = r->next_offset;
    r->next_offset += r->block->is_unpacked ? 0 : packet->size;
    r->packet_size = packet->size;
    if (TC_UNLIKELY(r->queue.is_filling))
        return look_ahead(r, packet);
    if (TC_UNLIKELY(packet->has_other_payload && packet->producer_pid))
        TC_TRY(pftrace_await_trees(&r->queue, packet));
    return TC_UNLIKELY(r->queue.is_filling) ? TC_OK : read_packet(r, packet);
}

static tc_status read_entry(reader *r)
{
    pb_field entry;
    if (!pb_next(&r->entries, &entry))
        return TC_END;
    switch (r->unfinished) {
    case PROCESS_STATS:
        return pftrace_read_process_stats(&r->tracks, entry, r->entries_time);
    case SYSTEM_STATS:
        return pftrace_read_system_stats(&r->tracks, entry, r->entries_time);
    case ANDROID_LOG:
        return pftrace_read_android_log(&r->clocks, &r->ftrace.builder, entry);
    case FRAME_TIMELINE:
        return pftrace_read_frame(&r->frame_timeline, entry, r->entries_time);
    default:
        return pftrace_read_tree_entry(&r->tracks.owners, entry, r->unfinished == PROCESS_TREE);
    }
}

static TC_COLD tc_status continue_payload(reader *r)
{
    const tc_status status =
        r->unfinished == FTRACE_BUNDLE ? pftrace_read_bundled_events(&r->ftrace) : read_entry(r);
    if (status != TC_END)
        return status;
    r->unfinished = NO_PAYLOAD;
    return TC_OK;
}

TC_FLATTEN static tc_status fill_batch(reader *r)
{
    pftrace_sink *sink = &r->sink;
    while (tc_batch_has_room(sink->batch, sink->text_size)) {
        if (TC_UNLIKELY(pftrace_has_due_events(&r->events.placer)))
            TC_TRY(pftrace_release_event(&r->events.placer));
        else
            TC_TRY(r->unfinished ? continue_payload(r) : read_next_packet(r));
        if (TC_UNLIKELY(sink->is_broken) && !r->unfinished) {
            pftrace_found(sink, TC_FOUND_BAD_PACKET);
            tc_report_add_amount(&sink->context->report, TC_FOUND_BAD_PACKET, r->packet_size);
            sink->is_broken = false;
        }
    }
    return TC_OK;
}

static tc_status find_packets(void *state, tc_job *job)
{
    reader *r = state;
    return pftrace_fill_feed(&r->feed, r->echoes ? &job->output : NULL);
}

/* TC_END only once the feed has ended, and with an empty batch. */
static tc_status read_batch(void *state, tc_job *job)
{
    reader *r = state;
    r->sink.batch = r->sink.json.batch = &job->batch;
    r->sink.text_size = 0;
    const tc_status status = fill_batch(r);
    if (r->listener.hear) {
        drop_records(r);
        r->sink.context->progress.events += r->dropped_events;
        r->dropped_events = 0;
    }
    return status == TC_PAUSED || (status == TC_END && tc_batch_count(&job->batch) > 0) ? TC_OK
                                                                                        : status;
}

static tc_status read_rest(void *state, tc_job *job)
{
    ((reader *)state)->has_ended = true;
    return read_batch(state, job);
}

/* A stage of its own, since reading is the step that all others wait for. */
static tc_status count_progress(void *progress, tc_job *job)
{
    tc_count_progress(progress, &job->batch);
    return TC_OK;
}

static void destroy(void *state)
{
    reader *r = state;
    pftrace_feed_free(&r->feed);
    pftrace_placer_free(&r->events.placer);
    pftrace_tracks_free(&r->tracks);
    pftrace_sequences_free(&r->sequences);
    pftrace_clocks_free(&r->clocks);
    pftrace_ftrace_free(&r->ftrace);
    pftrace_scheduling_free(&r->scheduling);
    pftrace_frame_timeline_free(&r->frame_timeline);
    tc_buffer_free(&r->frames);
    pftrace_queue_free(&r->queue);
    pftrace_sink_free(&r->sink);
    free(r);
}

static tc_status add_reader(tc_pipeline *pipeline, tc_input *input, const tc_read_options *options)
{
    tc_context *context = pipeline->context;
    reader *r = calloc(1, sizeof *r);
    if (!r)
        return TC_ERR_MEMORY;
    if (options->tick_rate)
        tc_found(context, TC_FOUND_TICK_RATE_UNUSED, 0);
    pftrace_feed_init(&r->feed, context, input);
    r->sink = (pftrace_sink){.context = context, .json.symbols = &context->symbols};
    r->sequences = pftrace_sequences_new(&r->sink);
    r->clocks = pftrace_clocks_new(&r->sink);
    r->tracks = pftrace_tracks_new(&r->sink);
    r->queue = (pftrace_queue){.clocks = &r->clocks, .owners = &r->tracks.owners};
    r->frame_timeline.tracks = &r->tracks;
    r->events = (pftrace_events){
        .sink = &r->sink, .clocks = &r->clocks, .placer = pftrace_placer_new(&r->sink, &r->tracks)};
    r->ftrace = (pftrace_ftrace){.sink = &r->sink,
                                 .clocks = &r->clocks,
                                 .scheduling = &r->scheduling,
                                 .builder = ftrace_builder_new(context, &r->tracks.tree)};
    pftrace_scheduling_init(&r->scheduling, &r->sink);
    tc_pipeline_add(pipeline, (tc_stage){.state = r, .drain = find_packets, .destroy = destroy});
    tc_pipeline_add(pipeline,
                    (tc_stage){.state = r, .run = read_batch, .ordered = true, .drain = read_rest});
    tc_pipeline_add(pipeline, (tc_stage){.state = &context->progress, .run = count_progress});
    return ftrace_add_owners(pipeline);
}

void pftrace_listen(tc_pipeline *pipeline, pftrace_listener listener)
{
    ((reader *)pipeline->stages[0].state)->listener = listener;
}

void pftrace_echo_packets(tc_pipeline *pipeline)
{
    ((reader *)pipeline->stages[0].state)->echoes = true;
}

static tc_status probe(tc_bytes start, bool *matches)
{
    *matches = pftrace_starts_with_packets(start, start.size < TC_PROBE_SIZE);
    return TC_OK;
}

const tc_input_format tc_input_perfetto = {.name = "perfetto",
                                           .properties = {.ends_pair_by_name = true},
                                           .probe = probe,
                                           .add_reader = add_reader};
