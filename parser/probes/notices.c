#include "parser/probes/notices.h"

#include "parser/probes/layouts.h"

static bool has_fields(tc_bytes line, const char *wanted)
{
    tc_bytes words = tc_text_of(wanted);
    while (words.size > 0) {
        if (!tc_texts_equal(tc_take_word(&line), tc_take_word(&words)))
            return false;
    }
    return line.size == 0;
}

/* What follows "dtrace: ". */
static probes_notice read_dtrace_notice(tc_bytes text, uint64_t *drops)
{
    if (tc_starts_with(text, "description ") || tc_starts_with(text, "script "))
        return PROBES_BANNER;
    if (tc_starts_with(text, "[DTRACEDROP_"))
        (void)tc_take_word(&text);
    if (tc_starts_with(text, "error"))
        return PROBES_TROUBLE;
    if (!tc_parse_uint(tc_take_word(&text), drops))
        return PROBES_COMMENT;
    return tc_starts_with(tc_take_word(&text), "drop") ? PROBES_DROPS : PROBES_TROUBLE;
}

/* Whether text is "N WORD" or "N WORDs", and perhaps more. */
static bool counts(tc_bytes text, const char *word, uint64_t *count)
{
    return tc_parse_uint(tc_take_word(&text), count) && tc_starts_with(tc_take_word(&text), word);
}

/* An event with a period, such as "250000 cpu-clock:", is a sample. */
static probes_notice read_perf_notice(tc_bytes event, uint64_t *drops)
{
    const tc_bytes first = tc_take_word(&event);
    if (tc_text_is(first, "PERF_RECORD_LOST") && tc_parse_uint(tc_take_last_word(&event), drops))
        return PROBES_DROPS;
    const bool is_sample = tc_is_digits(first) && tc_ends_with(tc_take_word(&event), ":");
    return is_sample || tc_starts_with(first, "PERF_RECORD_") ? PROBES_SKIPPED : PROBES_NO_NOTICE;
}

probes_notice probes_read_notice(tc_bytes line, uint64_t *drops)
{
    tc_bytes text = tc_trim(line);
    if (has_fields(text, "CPU ID FUNCTION:NAME") || has_fields(text, "CPU FUNCTION"))
        return PROBES_BANNER;
    if (tc_drop_start(&text, "dtrace: "))
        return read_dtrace_notice(text, drops);
    if (tc_drop_start(&text, "Attaching ") || tc_drop_start(&text, "Attached "))
        return counts(text, "probe", drops) ? PROBES_BANNER : PROBES_NO_NOTICE;
    if (tc_drop_start(&text, "Lost "))
        return counts(text, "event", drops) ? PROBES_DROPS : PROBES_NO_NOTICE;
    if (tc_starts_with(text, "Processed ") && tc_contains(text, " and lost "))
        return PROBES_TROUBLE;
    /* A thread's name can start like the lines below. */
    const tc_bytes perf_event = probes_perf_event(line);
    if (perf_event.size > 0)
        return read_perf_notice(perf_event, drops);
    if (tc_starts_with(text, "#"))
        return PROBES_COMMENT;
    const bool is_histogram_row =
        tc_ends_with(text, "|") && tc_find_byte(text, '|') < text.size - 1;
    return tc_starts_with(text, "@") || is_histogram_row ? PROBES_SKIPPED : PROBES_NO_NOTICE;
}

tc_bytes probes_take_line(tc_bytes *rest)
{
    size_t size = 0;
    while (size < rest->size && rest->data[size] != '\n' && rest->data[size] != '\r')
        size++;
    const tc_bytes line = tc_text_before(*rest, size);
    *rest = tc_text_from(*rest, size + (size < rest->size));
    return tc_trim_end(line);
}

tc_bytes probes_tidy_line(tc_bytes line, bool *is_interrupted)
{
    line = tc_trim_end(line);
    const size_t size = line.size;
    while (tc_drop_start(&line, "^C") || tc_drop_start(&line, "\x03") || tc_drop_end(&line, "^C") ||
           tc_drop_end(&line, "\x03"))
        continue;
    *is_interrupted = line.size < size;
    return tc_trim_end(line);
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
        TC_TRY(tc_append_text(joined, text));
        TC_TRY(tc_append_text(joined, tc_text_of(" ")));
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
        TC_TRY(tc_append_text(joined, tc_text_of("Lost ")));
        TC_TRY(tc_append_text(joined, count.text));
        TC_TRY(tc_append_text(joined, tc_text_of(" events")));
    } else if (data.type == TC_JSON_ARRAY) {
        TC_TRY(join_tuple(decoder, &data, joined));
    } else {
        return tc_json_text(decoder, &data, text);
    }
    *text = tc_buffer_bytes(joined);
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
    if (!tc_starts_with(line, "{") || !tc_json_enter(&json, '{') ||
        !tc_json_next_member(&json, &key) || !tc_json_is(&key, "type") ||
        !tc_json_read_string(&json, &type))
        return TC_OK;
    for (size_t i = 0; i < TC_COUNT_OF(stand_ins); i++) {
        if (tc_json_is(&type, stand_ins[i][0]))
            *text = tc_text_of(stand_ins[i][1]);
    }
    const bool is_loss = tc_json_is(&type, "lost_events");
    if (is_loss || tc_json_is(&type, "printf") || tc_json_is(&type, "value"))
        return unwrap_data(decoder, line, is_loss, text);
    return TC_OK;
}
