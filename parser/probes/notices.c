#include "parser/probes/notices.h"

#include "parser/probes/layouts.h"

static bool has_fields(tc_bytes line, const char *wanted)
{
    tc_bytes words = text_of(wanted);
    while (words.size > 0) {
        if (!texts_equal(take_field(&line), take_field(&words)))
            return false;
    }
    return line.size == 0;
}

static bool has_text(tc_bytes line, const char *part)
{
    return probes_find_text(line, part) < line.size;
}

/* What follows "dtrace: ". */
static probes_notice read_dtrace_notice(tc_bytes text, uint64_t *drops)
{
    if (starts_with(text, "description ") || starts_with(text, "script "))
        return PROBES_BANNER;
    if (starts_with(text, "[DTRACEDROP_"))
        (void)take_field(&text);
    if (starts_with(text, "error"))
        return PROBES_TROUBLE;
    if (!tc_parse_uint(take_field(&text), drops))
        return PROBES_COMMENT;
    return starts_with(take_field(&text), "drop") ? PROBES_DROPS : PROBES_TROUBLE;
}

/* Whether text is "N WORD" or "N WORDs", and perhaps more. */
static bool counts(tc_bytes text, const char *word, uint64_t *count)
{
    return tc_parse_uint(take_field(&text), count) && starts_with(take_field(&text), word);
}

/* An event with a period, such as "250000 cpu-clock:", is a sample. */
static probes_notice read_perf_notice(tc_bytes event, uint64_t *drops)
{
    const tc_bytes first = take_field(&event);
    if (text_is(first, "PERF_RECORD_LOST") && tc_parse_uint(probes_take_last_field(&event), drops))
        return PROBES_DROPS;
    const bool is_sample = is_digits(first) && ends_with(take_field(&event), ":");
    return is_sample || starts_with(first, "PERF_RECORD_") ? PROBES_SKIPPED : PROBES_NO_NOTICE;
}

probes_notice probes_read_notice(tc_bytes line, uint64_t *drops)
{
    tc_bytes text = trimmed(line);
    if (has_fields(text, "CPU ID FUNCTION:NAME") || has_fields(text, "CPU FUNCTION"))
        return PROBES_BANNER;
    if (drop_start(&text, "dtrace: "))
        return read_dtrace_notice(text, drops);
    if (drop_start(&text, "Attaching ") || drop_start(&text, "Attached "))
        return counts(text, "probe", drops) ? PROBES_BANNER : PROBES_NO_NOTICE;
    if (drop_start(&text, "Lost "))
        return counts(text, "event", drops) ? PROBES_DROPS : PROBES_NO_NOTICE;
    if (starts_with(text, "Processed ") && has_text(text, " and lost "))
        return PROBES_TROUBLE;
    /* A thread's name can start like the lines below. */
    const tc_bytes perf_event = probes_perf_event(line);
    if (perf_event.size > 0)
        return read_perf_notice(perf_event, drops);
    if (starts_with(text, "#"))
        return PROBES_COMMENT;
    const bool is_histogram_row = ends_with(text, "|") && find_byte(text, '|') < text.size - 1;
    return starts_with(text, "@") || is_histogram_row ? PROBES_SKIPPED : PROBES_NO_NOTICE;
}

tc_bytes probes_tidy_line(tc_bytes line, bool *is_interrupted)
{
    line = without_last_blanks(line);
    const size_t size = line.size;
    while (drop_start(&line, "^C") || drop_start(&line, "\x03") || drop_end(&line, "^C") ||
           drop_end(&line, "\x03"))
        continue;
    *is_interrupted = line.size < size;
    return without_last_blanks(line);
}

static tc_status append_text(tc_buffer *buffer, tc_bytes text)
{
    return tc_buffer_append(buffer, text.data, text.size);
}

/* A tuple that print() was given reads as its members with blanks between them. */
static tc_status join_tuple(tc_json_decoder *decoder, const tc_json_value *tuple, tc_buffer *joined)
{
    tc_json json = tc_json_over(tuple->text);
    tc_json_value member;
    (void)tc_json_enter(&json, '[');
    while (tc_json_next_element(&json) && tc_json_read(&json, &member)) {
        tc_bytes text;
        TC_TRY(tc_json_text(decoder, &member, &text));
        TC_TRY(append_text(joined, text));
        TC_TRY(append_text(joined, text_of(" ")));
    }
    return TC_OK;
}

static tc_status unwrap_data(tc_json_decoder *decoder, tc_bytes line, bool is_loss, tc_bytes *text)
{
    tc_json json = tc_json_over(line);
    tc_json_value message;
    tc_json_value data;
    tc_json_value count;
    if (!tc_json_read(&json, &message) || json.at < json.end ||
        !tc_json_find(&message, "data", &data))
        return TC_OK;
    tc_buffer *joined = &decoder->compacted;
    joined->size = 0;
    TC_TRY(tc_buffer_reserve(joined, 0));
    if (is_loss && tc_json_find(&data, "events", &count)) {
        TC_TRY(append_text(joined, text_of("Lost ")));
        TC_TRY(append_text(joined, count.text));
        TC_TRY(append_text(joined, text_of(" events")));
    } else if (data.type == TC_JSON_ARRAY) {
        TC_TRY(join_tuple(decoder, &data, joined));
    } else {
        return tc_json_text(decoder, &data, text);
    }
    *text = (tc_bytes){joined->data, joined->size};
    return TC_OK;
}

tc_status probes_unwrap(tc_json_decoder *decoder, tc_bytes line, tc_bytes *text)
{
    static const char *const stand_ins[][2] = {
        {"attached_probes", "Attaching 0 probes..."},
        {"helper_error", "dtrace: error"},
        {"map", "@"},
        {"hist", "@"},
        {"stats", "@"},
    };
    *text = line;
    tc_json json = tc_json_over(line);
    tc_json_value key;
    tc_json_value type;
    if (!starts_with(line, "{") || !tc_json_enter(&json, '{') ||
        !tc_json_next_member(&json, &key) || !tc_json_is(&key, "type") ||
        !tc_json_read_string(&json, &type))
        return TC_OK;
    for (size_t i = 0; i < TC_COUNT_OF(stand_ins); i++) {
        if (tc_json_is(&type, stand_ins[i][0]))
            *text = text_of(stand_ins[i][1]);
    }
    const bool is_loss = tc_json_is(&type, "lost_events");
    if (is_loss || tc_json_is(&type, "printf") || tc_json_is(&type, "value"))
        return unwrap_data(decoder, line, is_loss, text);
    return TC_OK;
}
