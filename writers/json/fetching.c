/* Each record that is left asks for its text. A request is a record whose offset is its rank in the
 * output, whose one argument is the place, and whose kind and times are those to be written. */
#include "core/json_text.h"
#include "core/ticks.h"
#include "parser/text/scan.h"
#include "passes/sort/sort.h"
#include "writers/json/edit.h"
#include "writers/json/excerpt.h"
#include "writers/json/profile.h"

#include <stdlib.h>

enum {
    RANKS_PER_PLACE = 1 << 10, /* leaves room before each text for slices that are moved there */
    WINDOW_SIZE = 1 << 16,
};

#define REQUEST_KINDS (TC_KIND(TC_METADATA + 1) - 1)

typedef struct latest_complete {
    tc_key thread;
    int64_t start;
    int64_t end;
    uint64_t rank;
} latest_complete;

typedef struct fetcher {
    const tc_json_excerpt *excerpt;
    tc_table completes;
    uint64_t standing_taken;

    uint64_t latest_rank;
    tc_buffer window; /* on the texts */
    uint64_t window_place;
    tc_buffer text;
    json_profiles profiles;
} fetcher;

static uint64_t rank_of(uint64_t place)
{
    return (place + 1) * RANKS_PER_PLACE;
}

static tc_status request(tc_batch *batch, uint8_t kind, uint64_t rank, uint64_t place, int64_t time,
                         int64_t end)
{
    tc_arg *source = tc_arena_alloc(&batch->arena, sizeof *source);
    if (!source)
        return TC_ERR_MEMORY;
    *source = (tc_arg){&tc_empty_string, .value.u = place, .type = TC_ARG_SOURCE};
    tc_record record = tc_record_of(kind);
    record.offset = rank;
    record.time = time;
    record.args = source;
    record.arg_count = 1;
    if (kind == TC_COMPLETE)
        record.as.slice.end = end;
    return tc_batch_add(batch, &record);
}

static tc_status request_at(tc_batch *batch, uint64_t place, int64_t time)
{
    return request(batch, TC_INSTANT, rank_of(place), place, time, 0);
}

static tc_status request_as_is(tc_batch *batch, uint64_t place)
{
    return request(batch, TC_METADATA, rank_of(place), place, 0, 0);
}

/* Clipping can give a slice the times of its child, which comes just before it here. Viewers then
 * take the first in the file for the parent. */
static tc_status request_complete(fetcher *f, tc_batch *batch, const tc_record *slice,
                                  uint64_t place)
{
    latest_complete *child = tc_table_get(&f->completes, tc_thread_key(slice->thread));
    if (!child)
        return TC_ERR_MEMORY;
    const int64_t end = slice->as.slice.end;
    uint64_t rank = rank_of(place);
    if (child->rank && child->rank < rank && child->start == slice->time && child->end == end &&
        end > slice->time)
        rank = child->rank - 1;
    *child = (latest_complete){child->thread, slice->time, end, rank};
    return request(batch, TC_COMPLETE, rank, place, slice->time, end);
}

/* An end that has no text is made from its begin. Those go last of all, the innermost first. */
static tc_status request_pair(tc_batch *batch, const tc_record *begin, uint64_t place)
{
    const int64_t end = begin->as.slice.end;
    TC_TRY(request_at(batch, place, begin->time));
    if (end == TC_NEVER)
        return TC_OK;
    const tc_arg *source = tc_find_arg_of_type(begin, TC_ARG_END_SOURCE);
    if (!source && begin->kind != TC_COMPLETE)
        source = tc_find_arg_of_type(begin + 1, TC_ARG_END_SOURCE);
    return source ? request_at(batch, source->value.u, end)
                  : request(batch, TC_END_SLICE, INT64_MAX - place, place, end, 0);
}

static tc_status request_for(fetcher *f, tc_batch *batch, const tc_record *record)
{
    const tc_arg *source = tc_find_arg_of_type(record, TC_ARG_BEGIN_SOURCE);
    if (source)
        return request_pair(batch, record, source->value.u);
    source = record->kind == TC_COUNTER && record->arg_count > 0
                 ? record->args
                 : tc_find_arg_of_type(record, TC_ARG_SOURCE);
    if (!source)
        return TC_OK;
    const uint64_t place = source->value.u;
    if (record->kind == TC_COMPLETE)
        return request_complete(f, batch, record, place);
    if (tc_is_flow(record))
        return request(batch, record->kind, rank_of(place), place, 0, 0);
    const bool may_be_carried = record->kind == TC_COUNTER || record->kind == TC_CONTEXT_SWITCH;
    return may_be_carried ? request_at(batch, place, record->time) : request_as_is(batch, place);
}

static tc_status request_job(void *state, tc_job *job)
{
    tc_batch_take_records(&job->batch, &job->scratch);
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_record, &job->scratch); i++)
        TC_TRY(request_for(state, &job->batch, &TC_ITEMS(tc_record, &job->scratch)[i]));
    job->scratch.size = 0;
    return TC_OK;
}

static void settle_range(fetcher *f)
{
    const tc_json_excerpt *excerpt = f->excerpt;
    f->profiles.begin = excerpt->begin;
    f->profiles.end = excerpt->end;
    if (excerpt->timeline)
        tc_selected_range(&excerpt->passed, &excerpt->timeline->facts, &f->profiles.begin,
                          &f->profiles.end);
}

static tc_status request_standing(void *state, tc_job *job)
{
    fetcher *f = state;
    const tc_spill *places = &f->excerpt->standing;
    settle_range(f);
    while (f->standing_taken < places->size && tc_batch_has_room(&job->batch, 0)) {
        uint64_t place = 0;
        TC_TRY(tc_spill_read(places, f->standing_taken, (uint8_t *)&place, sizeof place));
        f->standing_taken += sizeof place;
        TC_TRY(request_as_is(&job->batch, place));
    }
    return tc_batch_count(&job->batch) > 0 ? TC_OK : TC_END;
}

static tc_status read_at(fetcher *f, uint64_t place, size_t size, const uint8_t **bytes)
{
    if (place < f->window_place || place + size > f->window_place + f->window.size) {
        const uint64_t left = f->excerpt->texts.size - place;
        const size_t wanted = size > WINDOW_SIZE ? size : WINDOW_SIZE;
        f->window.size = 0;
        f->window_place = place;
        if (!tc_buffer_push(&f->window, left < wanted ? (size_t)left : wanted))
            return TC_ERR_MEMORY;
        TC_TRY(tc_spill_read(&f->excerpt->texts, place, f->window.data, f->window.size));
    }
    *bytes = f->window.data + (place - f->window_place);
    return TC_OK;
}

static tc_status load(fetcher *f, uint64_t place, json_stored_text *stored)
{
    const uint8_t *bytes;
    TC_TRY(read_at(f, place, sizeof *stored, &bytes));
    memcpy(stored, bytes, sizeof *stored);
    TC_TRY(read_at(f, place + sizeof *stored, stored->size, &bytes));
    f->text.size = 0;
    return tc_buffer_append(&f->text, bytes, stored->size);
}

static tc_status drop_args(tc_buffer *event)
{
    const tc_bytes args = json_get(event, JSON_PATH("args"));
    return args.data ? json_splice(event, args, tc_text_of("{}")) : TC_OK;
}

static tc_status make_end(tc_buffer *begin, uint8_t kind)
{
    const bool is_legacy = tc_text_is(json_get(begin, JSON_PATH("ph")), "\"S\"");
    const char *phase = kind == TC_BEGIN ? "\"E\"" : is_legacy ? "\"F\"" : "\"e\"";
    TC_TRY(json_set(begin, JSON_PATH("ph"), tc_text_of(phase)));
    if (json_get(begin, JSON_PATH("bind_id")).data) {
        TC_TRY(json_set(begin, JSON_PATH("flow_in"), tc_text_of("false")));
        TC_TRY(json_set(begin, JSON_PATH("flow_out"), tc_text_of("false")));
    }
    return drop_args(begin);
}

/* These two may empty the text, and leave in `stored` the time that it now has. */
static tc_status edit_event(fetcher *f, const tc_record *wanted, json_stored_text *stored)
{
    tc_buffer *text = &f->text;
    const int64_t begin = f->profiles.begin;
    const bool is_timed = wanted->kind != TC_METADATA && !tc_is_flow(wanted);
    int64_t time = is_timed ? wanted->time : stored->time;
    if (stored->is_profile)
        return json_trim_profile(&f->profiles, stored->thread.pid, text);
    if (stored->sets_up_page && time >= f->profiles.end)
        text->size = 0;
    if (stored->sets_up_page && time < begin)
        time = begin;
    if (wanted->kind == TC_END_SLICE)
        TC_TRY(make_end(text, stored->kind));
    if (wanted->kind == TC_FLOW_BEGIN && stored->kind != TC_FLOW_BEGIN)
        TC_TRY(json_set(text, JSON_PATH("ph"), tc_text_of("\"s\"")));
    if (time != stored->time)
        TC_TRY(json_set_time(text, JSON_PATH("ts"), time));
    if (wanted->kind == TC_COMPLETE &&
        (time != stored->time || wanted->as.slice.end != stored->end))
        TC_TRY(json_set_time(text, JSON_PATH("dur"), wanted->as.slice.end - time));
    stored->time = time;
    const bool keeps_args = !f->excerpt->drops_args || stored->kind == TC_COUNTER ||
                            stored->sets_up_page || stored->kind > TC_FLOW_END;
    return keeps_args ? TC_OK : drop_args(text);
}

static tc_status edit_system_event(fetcher *f, const tc_record *wanted, json_stored_text *stored)
{
    if (wanted->kind == TC_END_SLICE)
        f->text.size = 0;
    if (wanted->kind != TC_INSTANT || wanted->time == stored->time)
        return TC_OK;
    const int64_t move = tc_time_after(wanted->time, -stored->time);
    stored->time = wanted->time;
    if ((stored->type & TC_PART_BITS) == TC_PART_SYSTEM_EVENT)
        return json_move_time(&f->text, JSON_PATH("ts"), move);
    return json_move_seconds(&f->text, tc_ftrace_seconds(tc_buffer_bytes(&f->text)), move);
}

static tc_status fetch(fetcher *f, tc_batch *batch, tc_record *record)
{
    json_stored_text stored;
    TC_TRY(load(f, record->args->value.u, &stored));
    const tc_json_part part = (tc_json_part)(stored.type & TC_PART_BITS);
    TC_TRY(part == TC_PART_EVENT ? edit_event(f, record, &stored)
                                 : edit_system_event(f, record, &stored));
    tc_record_init(record, f->text.size > 0 || stored.size == 0 ? TC_JSON_TEXT : TC_REMOVED);
    record->offset = stored.offset;
    record->time = stored.time;
    record->thread = stored.thread;
    record->name = stored.key;
    record->as.blob.type = (uint8_t)(stored.type & ~TC_SPELLS_PREVIOUS);
    record->as.blob.payload = tc_batch_string(batch, f->text.data, f->text.size);
    return record->as.blob.payload ? TC_OK : TC_ERR_MEMORY;
}

static tc_status fetch_job(void *state, tc_job *job)
{
    fetcher *f = state;
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        tc_record *record = &tc_batch_records(&job->batch)[i];
        const bool is_repeated = record->offset == f->latest_rank;
        if (record->kind == TC_REMOVED || is_repeated) {
            record->kind = TC_REMOVED;
            continue;
        }
        f->latest_rank = record->offset;
        TC_TRY(fetch(f, &job->batch, record));
    }
    return TC_OK;
}

static void destroy(void *state)
{
    fetcher *f = state;
    tc_table_free(&f->completes);
    tc_buffer_free(&f->window);
    tc_buffer_free(&f->text);
    json_profiles_free(&f->profiles);
    free(f);
}

tc_status tc_add_json_fetching(tc_pipeline *pipeline, const tc_json_excerpt *excerpt)
{
    const fetcher initial = {.excerpt = excerpt,
                             .completes = TC_TABLE_OF(latest_complete),
                             .profiles = json_profiles_new()};
    const tc_stage stage = {
        .run = request_job, .ordered = true, .drain = request_standing, .destroy = destroy};
    fetcher *f = tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial);
    if (!f)
        return TC_ERR_MEMORY;
    TC_TRY(tc_add_sort_by(pipeline, TC_BY_OFFSET, REQUEST_KINDS, NULL));
    tc_pipeline_add(pipeline, (tc_stage){.state = f, .run = fetch_job, .ordered = true});
    return TC_OK;
}
