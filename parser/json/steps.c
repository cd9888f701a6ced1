#include "parser/json/steps.h"

#include "parser/json/document.h"
#include "parser/json/phases.h"
#include "parser/json/probe.h"
#include "parser/json/reader.h"
#include "parser/json/recovery.h"
#include "parser/json/swallowing.h"
#include "parser/json/transcript.h"

enum {
    DOS_END_OF_FILE = 0x1a
};

void json_walker_init(json_walker *w, tc_context *context, tc_input *input, uint64_t tick_rate)
{
    *w = (json_walker){.builder = json_builder_new(context, input),
                       .samples = json_samples_new(context)};
    w->builder.profile = (profile_builder){.context = context, .is_in_events = true};
    v8_init(&w->builder.v8, &w->builder.profile);
    ftrace_text_init(&w->ftrace, context, tick_rate);
    w->ftrace.follows_parent_clock = true;
    json_event_init(&w->event);
}

void json_walker_free(json_walker *w)
{
    json_builder_free(&w->builder);
    json_event_free(&w->event);
    json_copier_free(&w->copier);
    tc_buffer_free(&w->transcript.text);
    json_samples_free(&w->samples);
    ftrace_text_free(&w->ftrace);
}

/* What joining files, or saving them, leaves between values. */
static void pass_leftover(tc_json *json)
{
    static const uint8_t byte_order_mark[] = {0xef, 0xbb, 0xbf};
    if (*json->at == ',' || *json->at == DOS_END_OF_FILE) {
        json->at++;
        return;
    }
    for (size_t i = 0; i < sizeof byte_order_mark && !json->fault; i++) {
        if (*json->at == byte_order_mark[i])
            json->at++;
        else
            tc_json_fail(json);
    }
}

static void enter_array(json_walker *w, tc_json *json)
{
    tc_json ahead = *json;
    ahead.at++;
    w->is_in_list = json_look_at_object(w, json, ahead) == JSON_DOCUMENT;
    if (json->fault)
        return;
    json->at++;
    w->place = w->is_in_list ? JSON_AT_TOP : JSON_IN_EVENTS;
    w->has_array = true;
}

static void enter_object(json_walker *w, tc_json *json)
{
    const json_object_kind kind = json_look_at_object(w, json, *json);
    if (json->fault)
        return;
    const bool is_event = kind == JSON_EVENT || kind == JSON_LIKELY_EVENT;
    w->place = is_event ? JSON_IN_EVENTS : JSON_IN_DOCUMENT;
    json->at += !is_event;
}

static void step_at_top(json_walker *w, tc_json *json)
{
    const uint8_t first = *json->at;
    w->outer = JSON_AT_TOP;
    if (first == '[') {
        enter_array(w, json);
    } else if (first == '{') {
        enter_object(w, json);
    } else if (first == ']' && w->is_in_list) {
        json->at++;
        w->is_in_list = false;
    } else if ((first == '/' || first == '#') && !w->has_damage) {
        json_pass_comment(json, w->builder.source.has_ended);
    } else {
        pass_leftover(json);
    }
}

/* The last brackets of a document can close an event that was cut inside an array. */
static TC_COLD void check_last_event(json_walker *w, tc_json *json)
{
    tc_json ahead = *json;
    (void)tc_json_peek(&ahead);
    if (ahead.at == ahead.end && json_undo_swallowing(json_unread(w), json->at - 1, "ph")) {
        json->at--;
        json->fault = TC_JSON_CUT;
    }
}

/* The limit is for an event that is otherwise sound. */
static TC_COLD tc_status refuse_arguments(json_walker *w, tc_json *json)
{
    tc_json_value event;
    *json = json_unread(w);
    return tc_json_read(json, &event) ? json_fail_arguments(w) : TC_OK;
}

/* Commas are optional, and a producer that appends to its file may open the array again. People
 * who edit a trace comment events out, and those must not be found again as after damage. */
static tc_status step_in_events(json_walker *w, tc_json *json)
{
    if (TC_UNLIKELY(*json->at != '{')) {
        if (*json->at == ']')
            w->place = w->outer;
        if (*json->at == ']' || (*json->at == '[' && w->outer == JSON_AT_TOP))
            json->at++;
        else if (*json->at == '/' && !w->has_damage) /* or it may be part of a broken string */
            json_pass_comment(json, w->builder.source.has_ended);
        else
            pass_leftover(json);
        return TC_OK;
    }
    const tc_status status = json_scan_event(&w->event, json);
    if (TC_UNLIKELY(status != TC_OK))
        return status == TC_ERR_LIMIT ? refuse_arguments(w, json) : status;
    if (TC_UNLIKELY(*json->at != ',') && w->outer == JSON_IN_DOCUMENT && !json->fault)
        check_last_event(w, json);
    if (TC_UNLIKELY(json->fault))
        return TC_OK;
    json->at += *json->at == ',';
    json_note_quirks(w);
    w->is_trace |= json_field_of(&w->event, JSON_PH) != NULL;
    return TC_UNLIKELY(w->outer == JSON_IN_SYSTEM) ? json_add_fuchsia_event(&w->builder, &w->event)
                                                   : json_add_event(&w->builder, &w->event);
}

static tc_status step_in_place(json_walker *w, tc_json *json)
{
    switch (w->place) {
    case JSON_IN_EVENTS:
        return step_in_events(w, json);
    case JSON_IN_DOCUMENT:
        return json_step_in_document(w, json);
    case JSON_IN_SYSTEM:
        return json_step_in_system(w, json);
    case JSON_IN_VALUE:
        return json_step_in_value(w, json);
    case JSON_IN_FTRACE:
        return json_step_in_ftrace(w, json);
    default:
        step_at_top(w, json);
        return TC_OK;
    }
}

tc_status json_step(json_walker *w, bool *needs_more)
{
    json_builder *b = &w->builder;
    tc_text_source *source = &b->source;
    tc_json json = json_unread(w);
    if (TC_UNLIKELY(w->place == JSON_IN_DAMAGE)) {
        *needs_more = json_step_in_damage(w, &json);
        return TC_OK;
    }
    const uint8_t *space = json.at;
    /* Space at the start of a line of ftrace text is part of the line. */
    if (w->place != JSON_IN_FTRACE)
        (void)tc_json_peek(&json);
    if (TC_UNLIKELY(w->place == JSON_IN_VALUE))
        TC_TRY(json_transcribe_space(w, (tc_bytes){space, (size_t)(json.at - space)}));
    source->position = (size_t)(json.at - source->window.data);
    if (TC_UNLIKELY(json.at == json.end))
        return TC_OK;
    /* A piece of a value has the offset where it starts, and so does what is read from it. */
    if (w->place != JSON_IN_VALUE || (w->copier.has_pieces && w->copier.text.size == 0))
        b->offset = tc_text_offset(source);
    const json_step_start start = {w->place, tc_batch_count(b->decoder.batch),
                                   w->samples.waiting.size, w->is_in_zeroed_line};
    const uint8_t *text = json.at;
    w->mending.has_bad_escape = w->mending.has_binary = false;
    TC_TRY(step_in_place(w, &json));
    if (TC_UNLIKELY(json.fault))
        return json_recover(w, &json, needs_more);
    if (w->transcript.is_wanted)
        TC_TRY(json_transcribe_step(w, start, (tc_bytes){text, (size_t)(json.at - text)}));
    if (TC_UNLIKELY(start.place != JSON_IN_EVENTS))
        json_note_quirks(w);
    if (TC_UNLIKELY(b->decoder.replaced)) {
        json_found(b, TC_FOUND_INVALID_UTF8);
        b->decoder.replaced = false;
    }
    source->position = (size_t)(json.at - source->window.data);
    return TC_OK;
}

tc_status json_finish_steps(json_walker *w)
{
    json_builder *b = &w->builder;
    if (w->place == JSON_IN_VALUE || w->place == JSON_IN_FTRACE)
        TC_TRY(json_start_damage(w, true, 0));
    if (w->place == JSON_IN_DAMAGE)
        json_end_damage(w);
    b->offset = tc_text_offset(&b->source);
    const bool is_empty_array = w->has_array && !tc_report_has(&b->context->report, TC_DAMAGE);
    if (w->is_trace || is_empty_array || (w->is_cut && w->search.is_in_events))
        return json_end_transcript(w);
    return tc_fail(b->context, TC_ERR_FORMAT, "%s",
                   w->has_damage ? "not a JSON trace: no event can be found in it"
                                 : tc_json_is_no_trace);
}
