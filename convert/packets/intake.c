#include "convert/packets/intake.h"

#include "convert/packets/thinning.h"
#include "core/ticks.h"
#include "passes/sort/sort.h"

#include <stdlib.h>

enum {
    NEEDED_SET_SIZE = 128 << 10
};

typedef struct intake_stage {
    pcut_trace trace;
    pcut_intake intake;
    bool has_read_all;
    size_t drained_stages;
} intake_stage;

/* Whether a payload describes the whole trace, or is what later packets of its kind build on. */
static bool is_standing(unsigned payload)
{
    switch (payload) {
    case PACKET_PROCESS_TREE:
    case PACKET_GENERIC_TREE:
    case PACKET_TASK_RENAME:
    case PACKET_PROCESS:
    case PACKET_THREAD:
    case PACKET_SYSTEM_INFO:
    case 4:   /* inode_file_map */
    case 5:   /* chrome_events */
    case 33:  /* trace_config */
    case 34:  /* ftrace_stats */
    case 35:  /* trace_stats */
    case 37:  /* profile_packet */
    case 47:  /* packages_list */
    case 48:  /* chrome_benchmark_metadata */
    case 51:  /* chrome_metadata */
    case 61:  /* module_symbols */
    case 64:  /* deobfuscation_mapping */
    case 67:  /* cpu_info */
    case 72:  /* extension_descriptor */
    case 82:  /* translation_table */
    case 83:  /* android_game_intervention_list */
    case 89:  /* trace_uuid */
    case 90:  /* track_event_range_of_interest */
    case 99:  /* v8_js_code */
    case 100: /* v8_internal_code */
    case 101: /* v8_wasm_code */
    case 102: /* v8_reg_exp_code */
    case 103: /* v8_code_move */
    case 107: /* remote_clock_sync */
    case 111: /* pixel_modem_token_database */
    case 115: /* kernel_wakelock_data */
    case 119: /* cpu_per_uid_data */
    case 123: /* user_list */
    case 124: /* trace_provenance */
    case 125: /* protovms */
    case 126: /* trace_attributes */
    case 127: /* android_aflags */
    case 128: /* gpu_info */
    case 130: /* interrupt_info */
    case 131: /* art_process_metadata */
        return true;
    default:
        return false;
    }
}

/* Payloads that hold until the next one with the same fields, and the same values in `keys`. */
static const struct {
    unsigned payload;
    unsigned keys[3];
} readings[] = {
    {7, {0}},     /* sys_stats */
    {38, {0}},    /* battery */
    {70, {0}},    /* initial_display_state */
    {71, {1, 2}}, /* gpu_mem_total_event: GPU and process */
    {77, {0}},    /* android_energy_estimation_breakdown */
    {86, {0}},    /* android_system_property */
    {91, {0}},    /* entity_state_residency */
    {118, {1}},   /* generic_kernel_cpu_freq_event: CPU */
    {129, {1}},   /* generic_gpu_frequency_event: GPU */
    {PACKET_TASK_STATE, {TASK_STATE_TID}},
};

tc_status pcut_take_packet(pcut_intake *in)
{
    pcut_part *packet = &in->packet;
    packet->deltas = tc_buffer_bytes(&in->deltas);
    return in->has_time ? pcut_add_timed(in->trace, packet) : pcut_add_standing(in->trace, packet);
}

static tc_status take_standing(pcut_intake *in)
{
    in->has_time = false;
    return pcut_take_packet(in);
}

/* It goes without its sequence's state, which most pieces have no other use for. */
static tc_status take_snapshot(pcut_intake *in, tc_bytes snapshot)
{
    if (pcut_is_local_snapshot(snapshot))
        return TC_OK;
    TC_TRY(pcut_start(&in->built, in->packet.bytes.size));
    const uint8_t *end = pcut_put_only(
        in->built.data, in->packet.bytes,
        PCUT_LIST(PCUT_OWNER_FIELDS, PACKET_TIMESTAMP, PACKET_CLOCK_ID, PACKET_CLOCK_SNAPSHOT));
    return pcut_add_standing(in->trace, &(pcut_part){.bytes = pcut_finish(&in->built, end)});
}

/* Flushes let Perfetto sort only what is near in the file, and what carries into a piece is not. */
static tc_status take_service_event(pcut_intake *in, tc_bytes event)
{
    const bool is_of_flush = pcut_get(event, PB_NUMBER(SERVICE_STARTS_FLUSH)).tag ||
                             pcut_get(event, PB_NUMBER(SERVICE_HAS_FLUSHED)).tag ||
                             pcut_get(event, PB_NUMBER(SERVICE_HAS_READ_BUFFERS)).tag;
    return is_of_flush ? TC_OK : take_standing(in);
}

static tc_status take_frame_event(pcut_intake *in, tc_bytes event)
{
    pcut_walk walk = {.rest = event};
    if (!pcut_step(&walk) || (walk.field.tag & 7) != PB_LENGTH ||
        pcut_number(&walk.field) > TIMELINE_FRAME_END)
        return pcut_take_packet(in);
    const uint64_t cookie = pcut_get(pb_content(&walk.field), PB_NUMBER(TIMELINE_COOKIE)).value;
    in->packet.key = pcut_hash_number(pcut_key(in, PACKET_FRAME_TIMELINE), cookie);
    in->packet.role = pcut_number(&walk.field) == TIMELINE_FRAME_END ? PCUT_END : PCUT_BEGIN;
    if (in->packet.role == PCUT_BEGIN) {
        TC_TRY(pcut_start(&in->closing, 0));
        uint8_t *payload = pb_open(in->closing.data, PACKET_FRAME_TIMELINE);
        uint8_t *end = pb_open(payload, TIMELINE_FRAME_END);
        in->packet.closing = pcut_finish(
            &in->closing,
            pb_close(payload, pb_close(end, pb_put_uint(end, TIMELINE_COOKIE, cookie))));
    }
    return pcut_take_packet(in);
}

static tc_status take_other(pcut_intake *in, pb_field payload)
{
    bool is_taken = false;
    TC_TRY(pcut_take_list(in, payload, &is_taken));
    if (is_taken)
        return TC_OK;
    const tc_bytes content = pb_content(&payload);
    for (size_t i = 0; i < TC_COUNT_OF(readings); i++) {
        if (readings[i].payload != pcut_number(&payload))
            continue;
        const uint64_t key = pcut_key(in, readings[i].payload);
        in->packet.role = PCUT_VALUE;
        in->packet.key = readings[i].keys[0] ? pcut_hash_values(key, content, readings[i].keys)
                                             : pcut_hash_shape(key, content);
    }
    return pcut_take_packet(in);
}

/* Perfetto skips such a packet too, and its time would be nonsense. */
TC_INLINE bool lacks_state(const pftrace_heard *heard)
{
    return !heard->sequence->is_valid && (heard->packet->flags & SEQUENCE_NEEDS_STATE);
}

static tc_status take_payload(pcut_intake *in, pb_field payload)
{
    const unsigned number = pcut_number(&payload);
    if (number == PACKET_TRACK_DESCRIPTOR)
        return pcut_take_descriptor(in, payload);
    if (is_standing(number))
        return take_standing(in);
    if (lacks_state(in->heard))
        return TC_OK;
    switch (number) {
    case PACKET_TRACK_EVENT:
        return pcut_take_track_event(in);
    case PACKET_FTRACE_EVENTS:
        return pcut_take_bundle(in, payload);
    case PACKET_STREAMING_PROFILE:
        return pcut_take_streaming_profile(in, pb_content(&payload));
    case PACKET_FRAME_TIMELINE:
        return take_frame_event(in, pb_content(&payload));
    case PACKET_SERVICE_EVENT:
        return take_service_event(in, pb_content(&payload));
    case PACKET_DEFLATED:
    case PACKET_ZSTD:
        return TC_OK;
    default:
        return take_other(in, payload);
    }
}

static TC_COLD tc_status take_any_packet(pcut_intake *in)
{
    const pftrace_packet *packet = in->heard->packet;
    pb_field payload = {0};
    pb_field snapshot = {0};
    size_t payload_count = 0;
    for (pcut_walk walk = {.rest = packet->fields}; pcut_step(&walk);) {
        const unsigned number = pcut_number(&walk.field);
        if (number == PACKET_CLOCK_SNAPSHOT) {
            snapshot = walk.field;
        } else if ((walk.field.tag & 7) == PB_LENGTH && number != PACKET_INTERNED_DATA &&
                   number != PACKET_DEFAULTS) {
            if (payload_count++ == 0 || number == PACKET_TRACK_EVENT)
                payload = walk.field;
        }
    }
    if (snapshot.tag)
        TC_TRY(take_snapshot(in, pb_content(&snapshot)));
    if (payload_count == 0)
        return TC_OK;
    if (snapshot.tag) {
        /* The snapshot and the rest of its state are written apart from it. */
        TC_TRY(pcut_start(&in->stripped, packet->fields.size));
        in->packet.bytes = pcut_finish(
            &in->stripped, pcut_put_without(in->stripped.data, packet->fields,
                                            PCUT_LIST(PCUT_STATE_FIELDS, PACKET_CLOCK_SNAPSHOT)));
        in->packet.flags &= ~(unsigned)PCUT_HAS_STATE;
        in->packet.flags |= in->has_time ? PCUT_IS_RESTAMPED : 0;
    }
    return take_payload(in, payload);
}

TC_FLATTEN static tc_status hear(void *state, pftrace_heard *heard)
{
    pcut_intake *in = state;
    pcut_trace *trace = in->trace;
    const pftrace_packet *packet = heard->packet;
    in->heard = heard;
    trace->clocks = heard->clocks;
    if (trace->next_position < heard->offset)
        trace->next_position = heard->offset;
    if (TC_UNLIKELY(in->known_earliest != trace->earliest_record)) {
        in->known_earliest = trace->earliest_record;
        pcut_guess_window(trace);
    }
    TC_TRY(pcut_follow_sequence(in));
    if (TC_UNLIKELY(!packet->event.data || packet->has_state || packet->has_other_payload))
        return take_any_packet(in);
    return lacks_state(heard) ? TC_OK : pcut_take_track_event(in);
}

static tc_status give_parts(void *state, tc_job *job)
{
    intake_stage *stage = state;
    pcut_trace *trace = &stage->trace;
    if (!stage->has_read_all) {
        stage->has_read_all = true;
        TC_TRY(trace->thinner ? pcut_finish_thinning(trace) : TC_OK);
        TC_TRY(tc_pipeline_push(&trace->sorting, &trace->timed.job));
        TC_TRY(pcut_spool_queue(&trace->untimed, &trace->standing));
        TC_TRY(pcut_flush_shelf(&trace->shelf));
        tc_job_free(&trace->timed.job);
        tc_job_free(&trace->untimed.job);
    }
    TC_TRY(tc_pipeline_pull(&trace->sorting, &stage->drained_stages, job));
    int64_t begin = 0;
    int64_t end = 0;
    pcut_range(trace, &begin, &end);
    tc_batch *batch = &job->batch;
    while (tc_batch_count(batch) > 0 &&
           tc_batch_records(batch)[tc_batch_count(batch) - 1].time > end)
        batch->records.size -= sizeof(tc_record);
    return TC_OK;
}

static void destroy(void *state)
{
    intake_stage *stage = state;
    pcut_trace *trace = &stage->trace;
    tc_table_free(&trace->sequences);
    pcut_schedule_free(&trace->schedule);
    pcut_shelf_free(&trace->shelf);
    tc_pipeline_free(&trace->sorting);
    tc_job_free(&trace->timed.job);
    tc_spool_free(&trace->standing);
    tc_job_free(&trace->untimed.job);
    tc_buffer_free(&trace->needed_tracks.bits);

    pcut_intake *in = &stage->intake;
    tc_table_free(&in->sums);
    tc_table_free(&in->incremental_counters);
    tc_buffer *buffers[] = {&in->recent_descriptors,
                            &in->deltas,
                            &in->closing,
                            &in->stripped,
                            &in->built,
                            &in->encoded,
                            &in->names};
    for (size_t i = 0; i < TC_COUNT_OF(buffers); i++)
        tc_buffer_free(buffers[i]);
    free(stage);
}

tc_status pcut_add_intake(tc_pipeline *pipeline, const tc_selection *selection,
                          pcut_thinner *thinner, pcut_trace **trace)
{
    tc_context *context = pipeline->context;
    intake_stage *stage = calloc(1, sizeof *stage);
    if (!stage)
        return TC_ERR_MEMORY;
    *trace = &stage->trace;
    stage->trace = (pcut_trace){.context = context,
                                .selection = selection,
                                .sequences = TC_TABLE_OF(pcut_sequence),
                                .shelf = pcut_shelf_new(context),
                                .thinner = thinner,
                                .schedule = pcut_schedule_new(context),
                                .sorting.context = context,
                                .standing = tc_spool_new(context),
                                .next_position = 1,
                                .needed_tracks.size = NEEDED_SET_SIZE,
                                .earliest_record = TC_NEVER,
                                .earliest_part = TC_NEVER,
                                .latest_part = -TC_NEVER};
    stage->intake = (pcut_intake){.trace = *trace,
                                  .known_earliest = TC_NEVER,
                                  .sums = TC_TABLE_OF(pcut_sum),
                                  .incremental_counters = TC_TABLE_OF(tc_key)};
    pcut_guess_window(*trace);
    pftrace_listen(pipeline, (pftrace_listener){&stage->intake, hear, &(*trace)->earliest_record});
    tc_pipeline_add(pipeline, (tc_stage){.state = stage, .drain = give_parts, .destroy = destroy});
    return tc_add_sort(&stage->trace.sorting, TC_KIND(TC_BLOB), NULL);
}
