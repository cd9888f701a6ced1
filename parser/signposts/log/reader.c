#include "parser/signposts/log/reader.h"

#include "parser/signposts/events.h"
#include "parser/signposts/log/clock.h"
#include "parser/signposts/log/framing.h"
#include "passes/sort/spool.h"

#include <stdlib.h>

typedef struct reader {
    tc_context *context;
    log_framing framing;
    log_clock clock;
    signpost_events events;

    /* Signposts that wait for the length of a tick go through the queue into the spool. */
    signpost_queue queue;
    tc_batch held;
    tc_spool spool;
    bool is_holding;
    uint64_t held_resolution;

    bool has_signposts;
    bool has_anchor;
    bool has_noted_wall_clock;
    bool has_time;
    int64_t latest_time;
    bool input_has_ended;
    bool has_ended;
} reader;

static tc_status add_timed(reader *r, const signpost *post, const int64_t *wall_time)
{
    if (wall_time && !r->has_anchor)
        TC_TRY(signpost_add_anchor(&r->events, post, *wall_time));
    r->has_anchor |= wall_time != NULL;
    r->has_time = true;
    r->latest_time = post->time;
    return signpost_add_records(&r->events, post);
}

static tc_status add_by_wall_clock(reader *r, const signpost *post, uint64_t resolution,
                                   bool has_zone)
{
    if (!r->has_noted_wall_clock) {
        signpost_found(r->context, TC_FOUND_COARSE_TIME, post->place);
        tc_report_add_amount(&r->context->report, TC_FOUND_COARSE_TIME, resolution);
    }
    r->has_noted_wall_clock = true;
    return add_timed(r, post, has_zone ? &post->time : NULL);
}

static tc_status add_by_ticks(reader *r, signpost *post)
{
    const int64_t wall_time = post->time;
    bool fits = false;
    TC_TRY(log_convert_ticks(&r->clock, post, &fits));
    if (fits)
        return add_timed(r, post, &wall_time);
    signpost_found(r->context, TC_FOUND_BAD_LINE, post->place);
    return TC_OK;
}

static tc_status spool_held(reader *r)
{
    TC_TRY(tc_spool_append(&r->spool, tc_batch_records(&r->held), tc_batch_count(&r->held)));
    tc_batch_reset(&r->held);
    r->queue.packed_size = 0;
    return TC_OK;
}

static tc_status release_held(reader *r)
{
    if (tc_batch_count(&r->held) > 0)
        TC_TRY(spool_held(r));
    const tc_status status = tc_spool_read(&r->spool, &r->held);
    r->is_holding = status != TC_END;
    if (status != TC_OK)
        return status == TC_END ? TC_OK : status;
    for (size_t i = 0; i < tc_batch_count(&r->held); i++) {
        signpost post = signpost_unpack(&tc_batch_records(&r->held)[i]);
        TC_TRY(log_knows_rate(&r->clock) ? add_by_ticks(r, &post)
                                         : add_by_wall_clock(r, &post, r->held_resolution, true));
    }
    tc_batch_reset(&r->held);
    return TC_OK;
}

/* A notice that has no time is marked at that of the signpost before it, if there is one. */
static tc_status add_untimed_loss(reader *r, signpost *post)
{
    post->time = r->latest_time;
    return r->has_time ? signpost_add_records(&r->events, post) : TC_OK;
}

static tc_status take_signpost(reader *r, log_entry *entry)
{
    signpost *post = &entry->post;
    if (post->kind == SIGNPOST_LOSS) {
        signpost_found(r->context, TC_FOUND_DROPPED, post->place);
        tc_report_add_amount(&r->context->report, TC_FOUND_DROPPED, entry->loss_count);
        if (!entry->has_ticks && !(entry->has_time && r->framing.style == LOG_TEXT))
            return add_untimed_loss(r, post);
    } else {
        r->has_signposts = true;
    }
    if (!entry->has_ticks)
        return add_by_wall_clock(r, post, entry->resolution, entry->has_zone);
    if (log_knows_rate(&r->clock) && !r->is_holding)
        return add_by_ticks(r, post);
    r->is_holding = true;
    r->held_resolution = entry->resolution;
    TC_TRY(signpost_enqueue(&r->queue, post));
    return tc_batch_has_room(&r->held, r->queue.packed_size) ? TC_OK : spool_held(r);
}

static tc_status read_entry(reader *r)
{
    log_entry entry;
    bool has_entry = false;
    const tc_status status = log_read_on(&r->framing, &entry, &has_entry);
    r->input_has_ended = status == TC_END;
    if (status != TC_OK || !has_entry)
        return status == TC_END ? TC_OK : status;
    if (entry.has_ticks && entry.type != LOG_BROKEN)
        log_observe(&r->clock, &entry.post);
    if (entry.type == LOG_OTHER || entry.type == LOG_BROKEN)
        signpost_found(r->context,
                       entry.type == LOG_OTHER ? TC_FOUND_SKIPPED_LOG : TC_FOUND_BAD_LINE,
                       entry.post.place);
    return entry.type == LOG_SIGNPOST ? take_signpost(r, &entry) : TC_OK;
}

static tc_status finish(reader *r)
{
    r->has_ended = true;
    signpost_report_open_intervals(&r->events.pairing);
    if (r->has_signposts || tc_report_has(&r->context->report, TC_DAMAGE))
        return TC_OK;
    return tc_fail(r->context, TC_ERR_FORMAT,
                   "output of `log` that has no signposts in a style that is read; capture them "
                   "with `/usr/bin/log show --signpost --style ndjson --last 5m`");
}

static tc_status read_batch(void *state, tc_job *job)
{
    reader *r = state;
    tc_text_source *source = &r->framing.lines.source;
    if (r->has_ended)
        return TC_END;
    signpost_start_batch(&r->events, &job->batch);
    const uint64_t end = tc_text_offset(source) + tc_batch_input_size(r->context);
    tc_status status = TC_OK;
    while (status == TC_OK && !r->has_ended && signpost_batch_has_room(&r->events) &&
           tc_text_offset(source) < end) {
        if (r->is_holding && (log_knows_rate(&r->clock) || r->input_has_ended))
            status = release_held(r);
        else
            status = r->input_has_ended ? finish(r) : read_entry(r);
    }
    return status == TC_PAUSED && tc_batch_count(&job->batch) > 0 ? TC_OK : status;
}

static tc_status probe(tc_bytes start, bool *matches)
{
    return tc_probe_text(start, log_is_output, matches);
}

static void destroy(void *state)
{
    reader *r = state;
    log_framing_free(&r->framing);
    log_clock_free(&r->clock);
    signpost_events_free(&r->events);
    tc_batch_free(&r->held);
    tc_spool_free(&r->spool);
    free(r);
}

static tc_status add_reader(tc_pipeline *pipeline, tc_input *input, const tc_read_options *options)
{
    tc_context *context = pipeline->context;
    reader *r = malloc(sizeof *r);
    if (!r)
        return TC_ERR_MEMORY;
    *r = (reader){.context = context,
                  .framing = log_framing_new(context, input),
                  .clock = log_clock_new(context, options->tick_rate),
                  .events = signpost_events_new(context),
                  .queue.batch = &r->held,
                  .spool = tc_spool_new(context)};
    tc_pipeline_add(pipeline, (tc_stage){.state = r, .drain = read_batch, .destroy = destroy});
    return TC_OK;
}

const tc_input_format tc_input_log = {
    .name = "log", .properties = {.groups_spans = true}, .probe = probe, .add_reader = add_reader};
