#include "parser/json/steps.h"

#include "parser/json/document.h"
#include "parser/json/phases.h"
#include "parser/json/probe.h"
#include "parser/json/reader.h"
#include "parser/json/transcript.h"

enum {
    DOS_END_OF_FILE = 0x1a
};

void json_walker_init(json_walker *w, tc_context *context, tc_input *input)
{
    *w = (json_walker){.builder = json_builder_new(context, input),
                       .samples = json_samples_new(context),
                       .ftrace = json_ftrace_new()};
    json_event_init(&w->event);
}

void json_walker_free(json_walker *w)
{
    json_builder_free(&w->builder);
    json_event_free(&w->event);
    json_copier_free(&w->copier);
    tc_buffer_free(&w->transcript.text);
    json_samples_free(&w->samples);
    json_ftrace_free(&w->ftrace);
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

static void step_at_top(json_walker *w, tc_json *json)
{
    w->outer = JSON_AT_TOP;
    if (*json->at == '[') {
        json->at++;
        w->place = JSON_IN_EVENTS;
        w->has_array = true;
    } else if (*json->at == '{') {
        tc_json ahead = *json;
        const json_object_kind kind = json_judge_object(&ahead);
        if (ahead.fault == TC_JSON_CUT && json->end - json->at < TC_PROBE_SIZE &&
            !w->builder.source.has_ended) {
            json->fault = TC_JSON_CUT;
            return;
        }
        const bool is_event = kind == JSON_EVENT || kind == JSON_LIKELY_EVENT;
        w->place = is_event ? JSON_IN_EVENTS : JSON_IN_DOCUMENT;
        json->at += !is_event;
    } else {
        pass_leftover(json);
    }
}

/* People who edit a trace comment events out, and those must not be found again as after damage. */
static TC_COLD void pass_comment(tc_json *json, bool is_last)
{
    json->at++;
    const bool is_block = *json->at == '*';
    if (!is_block && *json->at != '/') {
        tc_json_fail(json);
        return;
    }
    for (json->at++; json->at < json->end; json->at++) {
        if (is_block ? json->at[0] == '*' && json->at[1] == '/'
                     : json->at[0] == '\n' || json->at[0] == '\r') {
            json->at += is_block ? 2 : 1;
            return;
        }
    }
    if (is_block || !is_last)
        tc_json_fail(json);
}

/* Commas are optional, and a producer that appends to its file may open the array again. */
static tc_status step_in_events(json_walker *w, tc_json *json)
{
    if (TC_UNLIKELY(*json->at != '{')) {
        if (*json->at == ']')
            w->place = w->outer;
        if (*json->at == ']' || (*json->at == '[' && w->outer == JSON_AT_TOP))
            json->at++;
        else if (*json->at == '/' && !w->has_damage) /* or it may be part of a broken string */
            pass_comment(json, w->builder.source.has_ended);
        else
            pass_leftover(json);
        return TC_OK;
    }
    TC_TRY(json_scan(w, json));
    if (TC_UNLIKELY(json->fault))
        return TC_OK;
    json->at += *json->at == ',';
    w->is_trace |= json_field_of(&w->event, JSON_PH) != NULL;
    return TC_UNLIKELY(w->outer == JSON_IN_SYSTEM) ? json_add_fuchsia_event(&w->builder, &w->event)
                                                   : json_add_event(&w->builder, &w->event);
}

static void end_damage(json_walker *w)
{
    if (w->is_cut)
        tc_report_add_amount(&w->builder.context->report, TC_FOUND_CUT_RECORD,
                             tc_text_offset(&w->builder.source) - w->damage_offset);
}

static TC_COLD tc_status start_damage(json_walker *w, tc_json_fault fault, size_t tried)
{
    json_builder *b = &w->builder;
    if (fault == TC_JSON_TOO_DEEP)
        return json_fail_limit(b, TC_MAX_NESTING, "levels of nesting in a JSON value");
    TC_TRY(json_transcribe_damage(w));
    const bool is_in_events = w->place == JSON_IN_EVENTS;
    w->is_cut = fault == TC_JSON_CUT;
    w->has_damage = true;
    w->damage_offset = tc_text_offset(&b->source);
    json_found(b, w->is_cut      ? TC_FOUND_CUT_RECORD
                  : is_in_events ? TC_FOUND_BAD_EVENT
                                 : TC_FOUND_BAD_DOCUMENT);
    w->tried += tried;
    const bool is_costly = w->tried > JSON_MAX_TRIES * (w->damage_offset + tried);
    w->search = (json_search){.is_in_events = is_in_events,
                              .blind_size = is_costly && tried > 0 ? tried : 1,
                              .is_at_top = w->place == JSON_AT_TOP};
    for (unsigned i = 0; i < w->copier.depth; i++) {
        w->search.braces += w->copier.closers[i] == '}';
        w->search.squares += w->copier.closers[i] == ']';
    }
    if (!is_in_events && w->place != JSON_AT_TOP)
        w->outer = JSON_IN_DOCUMENT;
    w->place = JSON_IN_DAMAGE;
    return json_end_copy(b, &w->copier);
}

static TC_COLD bool step_in_damage(json_walker *w, tc_json *json)
{
    tc_text_source *source = &w->builder.source;
    const uint8_t *start = json->at;
    const json_landmark landmark = json_search_on(&w->search, json, source->has_ended);
    source->position += (size_t)(json->at - start);
    if (landmark != JSON_NO_LANDMARK) {
        static const json_place places[] = {[JSON_AT_EVENT] = JSON_IN_EVENTS,
                                            [JSON_AT_END_OF_EVENTS] = JSON_IN_EVENTS,
                                            [JSON_AT_KEY] = JSON_IN_DOCUMENT,
                                            [JSON_AT_TRACE] = JSON_AT_TOP};
        end_damage(w);
        w->place = places[landmark];
    }
    return json->fault == TC_JSON_CUT;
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
    tc_json json = tc_json_over(tc_text_unread(source));
    if (TC_UNLIKELY(w->place == JSON_IN_DAMAGE)) {
        *needs_more = step_in_damage(w, &json);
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
                                   w->samples.waiting.size};
    const uint8_t *text = json.at;
    TC_TRY(step_in_place(w, &json));
    if (TC_UNLIKELY(json.fault)) {
        *needs_more = json.fault == TC_JSON_CUT && !source->has_ended;
        const size_t tried = (size_t)(json.at - tc_text_unread(source).data);
        return *needs_more ? TC_OK : start_damage(w, json.fault, tried);
    }
    if (w->transcript.is_wanted)
        TC_TRY(json_transcribe_step(w, start, (tc_bytes){text, (size_t)(json.at - text)}));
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
        TC_TRY(start_damage(w, TC_JSON_CUT, 0));
    if (w->place == JSON_IN_DAMAGE)
        end_damage(w);
    b->offset = tc_text_offset(&b->source);
    const bool is_empty_array = w->has_array && !tc_report_has(&b->context->report, TC_DAMAGE);
    if (w->is_trace || is_empty_array || (w->is_cut && w->search.is_in_events))
        return json_end_transcript(w);
    return tc_fail(b->context, TC_ERR_FORMAT, "%s",
                   w->has_damage ? "not a JSON trace: no event can be found in it"
                                 : tc_json_is_no_trace);
}
