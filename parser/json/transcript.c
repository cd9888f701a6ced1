#include "parser/json/transcript.h"

#include "core/held.h"
#include "core/json_text.h"

static bool is_plain(tc_bytes text)
{
    bool is_odd = false;
    for (size_t i = 0; i < text.size; i++)
        is_odd |= (uint8_t)(text.data[i] - ' ') > '~' - ' ';
    return !is_odd;
}

static bool is_strict(const tc_json_value *scalar)
{
    if (scalar->type == TC_JSON_STRING)
        return !scalar->has_escapes && is_plain(scalar->text);
    const uint8_t *digits = scalar->text.data + (scalar->text.data[0] == '-');
    return scalar->type != TC_JSON_NON_FINITE && !(digits[0] == '0' && tc_is_digit(digits[1]));
}

static bool is_last_comma(tc_json json)
{
    json.at++;
    const uint8_t next = tc_json_peek(&json);
    return next == '}' || next == ']';
}

/* `text` has been read once, so it is a row of scalars, punctuation and space. */
static tc_status append_mended(json_builder *b, tc_bytes text, tc_buffer *output)
{
    const uint8_t *sound = text.data; /* where the text that is not yet appended starts */
    tc_json json = tc_json_over(text);
    while (json.at < json.end && !json.fault) {
        const uint8_t *start = json.at;
        tc_json_value scalar = {0};
        const bool is_scalar = *start > ' ' && *start != ',' && *start != ':' &&
                               (*start | 0x20) != '{' && (*start | 0x20) != '}';
        const bool stays = is_scalar ? !tc_json_read(&json, &scalar) || is_strict(&scalar)
                                     : *start != ',' || !is_last_comma(json);
        json.at += !is_scalar;
        if (TC_LIKELY(stays))
            continue;
        TC_TRY(tc_buffer_append(output, sound, (size_t)(start - sound)));
        if (is_scalar)
            TC_TRY(tc_json_compact(&b->decoder, &scalar, output));
        sound = json.at;
    }
    return tc_buffer_append(output, sound, (size_t)(json.end - sound));
}

/* Adds the waiting text as a record, just after `spelled` if that is not NULL. */
static tc_status add_text(json_walker *w, unsigned type, const tc_record *spelled)
{
    json_transcript *t = &w->transcript;
    tc_batch *batch = w->builder.decoder.batch;
    tc_record text = json_record(&w->builder, TC_JSON_TEXT);
    const size_t count = tc_batch_count(batch);
    const size_t index = spelled ? (size_t)(spelled - tc_batch_records(batch)) + 1 : count;
    if (spelled) {
        text.time = spelled->time;
        text.thread = spelled->thread;
    }
    if ((type & TC_PART_BITS) >= TC_PART_KEY && t->key)
        text.name = t->key;
    if ((type & TC_PART_BITS) == TC_PART_KEY)
        text.offset = t->key_offset;
    text.as.blob.type = (uint8_t)(type | (spelled ? TC_SPELLS_PREVIOUS : 0) |
                                  (t->has_entered_events ? TC_AFTER_EVENTS : 0));
    TC_TRY(tc_buffer_reserve(&t->text, 0));
    text.as.blob.payload = tc_batch_string(batch, t->text.data, t->text.size);
    t->text.size = 0;
    if (!text.as.blob.payload || !tc_batch_push(batch))
        return TC_ERR_MEMORY;
    tc_record *place = &tc_batch_records(batch)[index];
    memmove(place + 1, place, (count - index) * sizeof *place);
    *place = text;
    return TC_OK;
}

tc_status json_flush_transcript(json_walker *w)
{
    json_transcript *t = &w->transcript;
    if (t->text.size == 0)
        return TC_OK;
    const tc_json_part part = t->starts_key ? TC_PART_KEY : TC_PART_MORE;
    t->starts_key = false;
    return add_text(w, part, NULL);
}

static tc_status append_own(json_walker *w, const char *text)
{
    return tc_append_text(&w->transcript.text, tc_text_of(text));
}

/* Damage may have taken the brackets of "systemTraceEvents", so they are never copied. */
static tc_status close_system(json_walker *w, unsigned depth)
{
    for (json_transcript *t = &w->transcript; t->system_depth > depth; t->system_depth--)
        TC_TRY(append_own(w, t->system_depth == 2 ? "\n]" : "}"));
    return TC_OK;
}

static tc_status end_key(json_walker *w)
{
    TC_TRY(close_system(w, 0));
    return json_flush_transcript(w);
}

static tc_status start_key(json_walker *w, tc_bytes text)
{
    json_transcript *t = &w->transcript;
    tc_json json = tc_json_over(text);
    tc_json_value key;
    if (!tc_json_read_string(&json, &key))
        return TC_OK;
    TC_TRY(end_key(w));
    t->skips_value = tc_json_is(&key, "traceEvents");
    if (t->skips_value)
        return TC_OK;
    TC_TRY(json_name(&w->builder, &key, &t->key));
    t->key = tc_string_lasts(t->key) ? t->key : NULL;
    t->key_offset = w->builder.offset;
    t->starts_key = true;
    t->system_depth = w->place == JSON_IN_SYSTEM;
    t->has_system_members = false;
    if (w->place != JSON_IN_FTRACE)
        return append_mended(&w->builder, text, &t->text);
    TC_TRY(append_mended(&w->builder, tc_text_before(text, text.size - 1), &t->text));
    TC_TRY(append_own(w, "\""));
    return json_flush_transcript(w);
}

static tc_status start_system_member(json_walker *w, tc_bytes text)
{
    json_transcript *t = &w->transcript;
    TC_TRY(close_system(w, 1));
    TC_TRY(append_own(w, t->has_system_members ? "," : ""));
    t->has_system_members = true;
    t->system_depth += w->place == JSON_IN_EVENTS;
    TC_TRY(append_mended(&w->builder, text, &t->text));
    return json_flush_transcript(w);
}

/* Names that were made up come before an event's own record, and a bound flow may follow it. */
static const tc_record *record_of_step(const json_walker *w, json_step_start start)
{
    const tc_batch *batch = w->builder.decoder.batch;
    const size_t count = tc_batch_count(batch) - start.record_count;
    if (count == 0)
        return NULL;
    const tc_record *last = &tc_batch_records(batch)[tc_batch_count(batch) - 1];
    return count > 1 && tc_is_flow(last) && tc_has_time(last - 1) ? last - 1 : last;
}

static tc_status take_event(json_walker *w, json_step_start start, tc_bytes text)
{
    json_transcript *t = &w->transcript;
    const tc_record *record = record_of_step(w, start);
    text.size -= text.data[text.size - 1] == ',';
    const bool is_system = w->outer == JSON_IN_SYSTEM;
    const bool is_empty = tc_trim((tc_bytes){text.data + 1, text.size - 2}).size == 0;
    if (!record && !is_empty && !is_system)
        return TC_OK;
    t->has_entered_events |= !is_system; /* damage may have taken their key */
    TC_TRY(append_mended(&w->builder, text, &t->text));
    if (is_system)
        return add_text(w, TC_PART_SYSTEM_EVENT, record);
    t->has_events = true;
    const unsigned part = record && tc_is_dated(record) ? TC_PART_EVENT : TC_PART_METADATA;
    return add_text(w, part | (t->is_bare ? TC_IN_BARE_ARRAY : 0), record);
}

static tc_status take_line(json_walker *w, json_step_start start, tc_bytes text)
{
    json_builder *b = &w->builder;
    tc_buffer *line = &w->transcript.text;
    const bool is_last = w->place != JSON_IN_FTRACE;
    if (start.is_in_zeroed_line || w->is_in_zeroed_line)
        return append_own(w, is_last ? "\"" : "");
    text.size -= is_last;
    tc_json_value plain = {.type = TC_JSON_STRING};
    TC_TRY(tc_json_unescape(&b->decoder, text, &plain.text));
    TC_TRY(tc_json_compact(&b->decoder, &plain, line));
    line->size -= 2; /* the quotes */
    memmove(line->data, line->data + 1, line->size);

    tc_fixed time = {0};
    const bool is_note =
        tc_starts_with(tc_trim_start(text), "#") || tc_contains(text, TC_CLOCK_SYNC_MARK) ||
        tc_parse_fixed(tc_ftrace_seconds(text), JSON_SECONDS, &time) >= TC_FIT_OVERFLOW;
    const tc_record *record = is_note ? NULL : record_of_step(w, start);
    record = record && tc_has_time(record) ? record : NULL;
    if (record)
        w->transcript.ftrace_offset = json_add_times(b, record->time, -time.value);
    TC_TRY(add_text(w, is_note ? TC_PART_FTRACE_NOTE : TC_PART_FTRACE_LINE, record));
    if (!record && !is_note)
        tc_batch_records(b->decoder.batch)[tc_batch_count(b->decoder.batch) - 1].time =
            json_add_times(b, time.value, w->transcript.ftrace_offset);
    return append_own(w, is_last ? "\"" : "");
}

static bool is_among_samples(const json_walker *w)
{
    return w->use == JSON_SAMPLES && w->place == JSON_IN_VALUE && w->copier.depth == 1;
}

static tc_status take_item(json_walker *w, json_step_start start, tc_bytes text)
{
    json_transcript *t = &w->transcript;
    if (t->skips_value)
        return TC_OK;
    if (!is_among_samples(w) || w->copier.is_first)
        return append_mended(&w->builder, text, &t->text);
    if (w->samples.waiting.size == start.sample_bytes)
        return TC_OK;
    TC_TRY(json_flush_transcript(w));
    TC_TRY(append_mended(&w->builder, tc_text_from(text, tc_find_byte(text, '{')), &t->text));
    return add_text(w, TC_PART_SAMPLE, NULL);
}

static tc_status enter_events(json_walker *w)
{
    json_transcript *t = &w->transcript;
    TC_TRY(end_key(w));
    if (!t->has_entered_events)
        t->is_bare = w->outer == JSON_AT_TOP;
    t->has_entered_events = true;
    return TC_OK;
}

tc_status json_transcribe_step(json_walker *w, json_step_start start, tc_bytes text)
{
    const bool is_in_events = w->place == JSON_IN_EVENTS && w->outer != JSON_IN_SYSTEM;
    if (is_in_events && start.place != JSON_IN_EVENTS)
        return enter_events(w);
    switch (start.place) {
    case JSON_IN_EVENTS:
        return text.data[0] == '{' ? take_event(w, start, text) : TC_OK;
    case JSON_IN_DOCUMENT:
        return start_key(w, text);
    case JSON_IN_SYSTEM:
        return text.data[0] == '"' ? start_system_member(w, text) : TC_OK;
    case JSON_IN_VALUE:
        return take_item(w, start, text);
    case JSON_IN_FTRACE:
        return take_line(w, start, text);
    default:
        return TC_OK;
    }
}

tc_status json_transcribe_space(json_walker *w, tc_bytes space)
{
    json_transcript *t = &w->transcript;
    const bool is_kept = t->is_wanted && !t->skips_value && !is_among_samples(w);
    return is_kept ? tc_append_text(&t->text, space) : TC_OK;
}

tc_status json_transcribe_damage(json_walker *w)
{
    json_transcript *t = &w->transcript;
    if (!t->is_wanted || w->place == JSON_IN_EVENTS)
        return TC_OK;
    if (w->place == JSON_IN_FTRACE)
        TC_TRY(append_own(w, "\""));
    if (w->place == JSON_IN_VALUE && !t->skips_value) {
        TC_TRY(append_own(w, w->copier.depth == 0 ? "null" : ""));
        for (unsigned depth = w->copier.depth; depth > 0; depth--)
            TC_TRY(tc_buffer_append(&t->text, &w->copier.closers[depth - 1], 1));
    }
    return end_key(w);
}

tc_status json_end_transcript(json_walker *w)
{
    const json_transcript *t = &w->transcript;
    TC_TRY(end_key(w));
    return t->is_wanted && !t->has_events
               ? add_text(w, TC_PART_NOTHING | (t->is_bare ? TC_IN_BARE_ARRAY : 0), NULL)
               : TC_OK;
}
