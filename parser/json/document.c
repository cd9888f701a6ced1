#include "parser/json/document.h"

#include "core/ticks.h"
#include "parser/format.h"

json_object_kind json_look_at_object(const json_walker *w, tc_json *json, tc_json ahead)
{
    const uint8_t *start = ahead.at;
    const json_object_kind kind = json_judge_object(&ahead);
    ahead.mending->has_bad_escape = ahead.mending->has_binary = false; /* they will come again */
    if (ahead.fault == TC_JSON_CUT && ahead.end - start < TC_PROBE_SIZE &&
        !w->builder.source.has_ended)
        json->fault = TC_JSON_CUT;
    return kind;
}

tc_status json_fail_arguments(json_walker *w)
{
    return json_fail_limit(&w->builder, TC_MAX_ARGS, "arguments in one event");
}

/* A habit of the producer is reported once. */
void json_report_quirks(json_walker *w)
{
    tc_json_decoder *decoder = &w->builder.decoder;
    if (w->mending.has_bad_escape && !decoder->expects_bare_backslashes)
        json_found(&w->builder, TC_FOUND_BARE_BACKSLASHES);
    if (w->mending.has_decimal_comma && !w->has_decimal_commas)
        json_found(&w->builder, TC_FOUND_DECIMAL_COMMAS);
    if (w->mending.has_binary)
        json_found(&w->builder, TC_FOUND_BINARY_TEXT);
    decoder->expects_bare_backslashes |= w->mending.has_bad_escape;
    w->has_decimal_commas |= w->mending.has_decimal_comma;
    w->mending.has_bad_escape = w->mending.has_binary = w->mending.has_decimal_comma = false;
}

/* Passes a comma, a comment or the closing brace, or reads a key and returns the first byte of its
 * value. */
static uint8_t read_key(json_walker *w, tc_json *json, json_place around, tc_json_value *key)
{
    if (*json->at == '/' && !w->has_damage) {
        json_pass_comment(json, w->builder.source.has_ended);
        return 0;
    }
    if (*json->at == ',' || *json->at == '}') {
        if (*json->at++ == ',')
            return 0;
        if (w->place == JSON_IN_DOCUMENT && w->inner_documents > 0)
            w->inner_documents--;
        else
            w->place = around;
        return 0;
    }
    if (tc_json_read_string(json, key) && tc_json_expect(json, ':') && !tc_json_peek(json))
        tc_json_fail(json);
    return json->fault ? 0 : *json->at;
}

static tc_status enter(json_walker *w, tc_json *json, json_place place)
{
    json->at++;
    w->outer = w->place;
    w->place = place;
    return TC_OK;
}

/* With no key, the value is passed over. */
static tc_status start_value(json_walker *w, const tc_json_value *key, json_value_use use)
{
    const tc_string *name = NULL;
    if (key)
        TC_TRY(json_name(&w->builder, key, &name));
    w->outer = w->place;
    w->place = JSON_IN_VALUE;
    w->use = use;
    w->has_time_offset = false;
    return json_start_copy(&w->copier, name);
}

/* The value is the wall-clock time at which "ts" is 0. */
static tc_status add_anchor(json_walker *w, const tc_json_value *value, unsigned decimals)
{
    json_builder *b = &w->builder;
    tc_fixed base;
    if (value->type == TC_JSON_NULL)
        return TC_OK;
    if (tc_parse_fixed(value->text, decimals, &base) >= TC_FIT_OVERFLOW) {
        json_found(b, TC_FOUND_BAD_DOCUMENT);
        return TC_OK;
    }
    if (w->has_anchor && base.value != w->base_time)
        json_found(b, TC_FOUND_LOST_ANCHOR);
    if (w->has_anchor || base.value == 0)
        return TC_OK;
    w->has_anchor = true;
    w->base_time = base.value;
    tc_record clock = json_record(b, TC_CLOCK);
    clock.time = base.value > 0 ? 0 : json_clamp_time(b, -base.value) + 1;
    clock.as.clock.ticks_per_second = TC_NS_PER_SECOND;
    clock.as.clock.wall_time = base.value > 0 ? (uint64_t)base.value : 1;
    clock.as.clock.has_anchor = true;
    return json_add(b, &clock);
}

static tc_status read_anchor(json_walker *w, tc_json *json, unsigned decimals)
{
    tc_json_value value;
    const bool is_read = json_read_closed_value(json, true, w->builder.source.has_ended, &value);
    return is_read ? add_anchor(w, &value, decimals) : TC_OK;
}

static json_value_use use_of(const tc_json_value *key, uint8_t first)
{
    if (first == '{' && tc_json_is(key, "viztracer_metadata"))
        return JSON_VIZTRACER;
    if (first == '{' && tc_json_is(key, "metadata"))
        return JSON_METADATA;
    if (first == '{' && tc_json_is(key, "stackFrames"))
        return JSON_FRAMES;
    return first == '[' && tc_json_is(key, "samples") ? JSON_SAMPLES : JSON_COPY_ONLY;
}

/* A script that wraps a list of events may have been given a whole trace. Its keys join these. */
static tc_status enter_inner_document(json_walker *w, tc_json *json)
{
    const bool is_document = json_look_at_object(w, json, *json) == JSON_DOCUMENT;
    if (json->fault)
        return TC_OK;
    if (!is_document) {
        json_found(&w->builder, TC_FOUND_BAD_DOCUMENT);
        return start_value(w, NULL, JSON_COPY_ONLY);
    }
    json->at++;
    w->inner_documents++;
    return TC_OK;
}

tc_status json_step_in_document(json_walker *w, tc_json *json)
{
    tc_json_value key;
    const uint8_t first = read_key(w, json, JSON_AT_TOP, &key);
    if (!first)
        return TC_OK;
    w->is_trace |= json_is_trace_key(&key);
    const bool is_events = tc_json_is(&key, "traceEvents");
    const bool is_system = tc_json_is(&key, "systemTraceEvents");
    if (is_events && first == '[')
        return enter(w, json, JSON_IN_EVENTS);
    if (is_events && first == '{')
        return enter_inner_document(w, json);
    if (is_system && (first == '"' || first == '{'))
        return enter(w, json, first == '"' ? JSON_IN_FTRACE : JSON_IN_SYSTEM);
    if (tc_json_is(&key, "baseTimeNanoseconds"))
        return read_anchor(w, json, 0);
    if (tc_json_is(&key, "beginningOfTime"))
        return read_anchor(w, json, JSON_MICROSECONDS);
    if (is_system)
        return start_value(w, NULL, JSON_UNREAD_SYSTEM);
    if (is_events && first != 'n')
        json_found(&w->builder, TC_FOUND_BAD_DOCUMENT);
    /* The JSON writer has its own of these. */
    if (is_events || tc_json_is(&key, "displayTimeUnit"))
        return start_value(w, NULL, JSON_COPY_ONLY);
    return start_value(w, &key, use_of(&key, first));
}

tc_status json_step_in_system(json_walker *w, tc_json *json)
{
    tc_json_value key;
    const uint8_t first = read_key(w, json, JSON_IN_DOCUMENT, &key);
    if (!first)
        return TC_OK;
    if (first == '[' && tc_json_is(&key, "events"))
        return enter(w, json, JSON_IN_EVENTS);
    if (!tc_json_is(&key, "type") && !tc_json_is(&key, "name"))
        json_found(&w->builder, TC_FOUND_SKIPPED_FTRACE);
    return start_value(w, NULL, JSON_COPY_ONLY);
}

static tc_status read_sample(json_walker *w, const tc_json_value *sample)
{
    if (sample->type != TC_JSON_OBJECT)
        return TC_OK;
    tc_json json = tc_json_over(sample->text);
    const tc_status status = json_scan_event(&w->event, &json);
    TC_TRY(status == TC_ERR_LIMIT ? json_fail_arguments(w) : status);
    return json_keep_sample(&w->builder, &w->samples, &w->event);
}

static bool is_time_offset(const json_walker *w, const json_item *item, int64_t *offset)
{
    return w->use == JSON_METADATA && item->kind == JSON_WHOLE_VALUE && w->copier.depth == 1 &&
           tc_json_is(&item->key, "traceconv_time_offset_ns") &&
           tc_parse_int(item->value.text, offset);
}

static tc_status take_item(json_walker *w, const json_item *item)
{
    json_builder *b = &w->builder;
    int64_t offset = 0;
    if (is_time_offset(w, item, &offset)) {
        tc_record record = json_record(b, TC_TIME_OFFSET);
        record.as.id = (uint64_t)offset;
        w->has_time_offset = true;
        w->samples.time_offset = json_add_times(b, w->samples.time_offset, offset);
        json_omit_item(&w->copier);
        return json_add(b, &record);
    }
    /* This is copied too, so in traceconv's output the top-level key before it is the true one. */
    if (item->kind == JSON_WHOLE_VALUE && w->use == JSON_VIZTRACER && w->copier.depth == 1 &&
        !w->has_anchor && tc_json_is(&item->key, "baseTimeNanoseconds"))
        TC_TRY(add_anchor(w, &item->value, 0));
    if (item->kind == JSON_WHOLE_VALUE && w->use == JSON_UNREAD_SYSTEM && w->copier.depth > 0) {
        json_found(b, TC_FOUND_SKIPPED_FTRACE);
        w->use = JSON_COPY_ONLY;
    }
    if (item->kind == JSON_WHOLE_VALUE && w->use == JSON_FRAMES)
        TC_TRY(json_keep_frame(b, &w->samples, &item->key, &item->value));
    if (item->kind == JSON_WHOLE_VALUE && w->use == JSON_SAMPLES)
        TC_TRY(read_sample(w, &item->value));
    return json_copy_item(b, &w->copier, item);
}

tc_status json_step_in_value(json_walker *w, tc_json *json)
{
    json_copier *copier = &w->copier;
    const bool whole = copier->depth == 1 && (w->use == JSON_FRAMES || w->use == JSON_SAMPLES);
    json_item item;
    if (!json_read_item(copier, json, whole, w->builder.source.has_ended, &item))
        return TC_OK;
    json_note_quirks(w);
    TC_TRY(take_item(w, &item));
    if (copier->depth > 0)
        return TC_OK;
    w->place = w->outer;
    /* The writer made "metadata" for the offset alone. */
    if (w->has_time_offset && !copier->has_pieces && copier->text.size == strlen("{}"))
        copier->text.size = 0;
    return json_flush_copy(&w->builder, copier);
}

/* A quote that the producer failed to escape does not end the text. */
static bool ends_text(tc_json *json, bool is_last)
{
    tc_json ahead = *json;
    ahead.at++;
    const bool has_comma = tc_json_peek(&ahead) == ',';
    ahead.at += has_comma;
    const uint8_t next = tc_json_peek(&ahead);
    if (ahead.at == ahead.end && !is_last)
        json->fault = TC_JSON_CUT;
    return (has_comma && next == '"') || next == '}' || ahead.at == ahead.end;
}

/* Moves to the line's end, and returns how many bytes that takes; 0 for the closing quote. Zeros
 * leave a fault. */
static size_t find_line_end(tc_json *json, bool is_last)
{
    for (; json->at < json->end; json->at++) {
        if (*json->at == 0 && tc_is_zeroed(json->at, json->end))
            break;
        if (*json->at == '\n')
            return 1;
        if (*json->at == '"' && ends_text(json, is_last))
            return 0;
        if (*json->at != '\\')
            continue;
        uint32_t code = 0;
        const size_t size = (size_t)(tc_json_decode_escape(json->at, json->end, &code) - json->at);
        if (code == '\n')
            return size;
        json->at += size - 1;
    }
    return tc_json_fail(json);
}

/* They cost the lines that they touch. */
static void pass_zeros(json_walker *w, tc_json *json)
{
    if (!w->is_in_zeroed_line)
        json_found(&w->builder, TC_FOUND_BAD_LINE);
    w->is_in_zeroed_line = true;
    json->fault = TC_JSON_SOUND;
    while (tc_is_zeroed(json->at, json->end))
        json->at += TC_WORD;
}

static tc_status add_ftrace_line(json_builder *b, ftrace_text *ftrace, tc_bytes line)
{
    ftrace_builder *records = &ftrace->builder;
    records->batch = b->decoder.batch;
    records->offset = b->offset;
    records->line = tc_text_line(&b->source);
    records->ignores_losses = b->ignores_losses;
    ftrace_verdict verdict = FTRACE_NOTE;
    TC_TRY(ftrace_read_line(ftrace, line, &verdict));
    if (verdict == FTRACE_FOREIGN)
        ftrace_found_about(records, TC_FOUND_SKIPPED_FTRACE, "lines in an unknown layout");
    return verdict == FTRACE_BROKEN ? json_reject(b) : TC_OK;
}

tc_status json_step_in_ftrace(json_walker *w, tc_json *json)
{
    json_builder *b = &w->builder;
    const uint8_t *start = json->at;
    const size_t end_size = find_line_end(json, b->source.has_ended);
    if (json->fault) {
        if (json->fault == TC_JSON_BROKEN)
            pass_zeros(w, json);
        return TC_OK;
    }
    tc_bytes line = {start, (size_t)(json->at - start)};
    json->at += end_size ? end_size : 1;
    if (end_size == 0)
        w->place = JSON_IN_DOCUMENT;
    if (w->is_in_zeroed_line) {
        w->is_in_zeroed_line = false;
        return TC_OK;
    }
    if (tc_find_garbling(line) == TC_BINARY)
        json_found(b, TC_FOUND_BINARY_TEXT);
    if (memchr(start, '\\', line.size))
        TC_TRY(tc_json_unescape(&b->decoder, line, &line));
    return add_ftrace_line(b, &w->ftrace, line);
}
