#include "parser/json/probe.h"

#include "parser/json/reader.h"
#include "parser/text/encoding.h"

enum {
    MAX_PREAMBLE_SIZE = 1024
};

typedef enum verdict {
    NOT_JSON,
    OTHER_JSON,
    TRACE,
} verdict;

const char tc_json_is_no_trace[] =
    "JSON, but not a trace: its top level has neither \"traceEvents\" nor events with a \"ph\"";

bool json_is_trace_key(const tc_json_value *key)
{
    return tc_json_is(key, "traceEvents") || tc_json_is(key, "systemTraceEvents") ||
           tc_json_is(key, "stackFrames");
}

/* A longer "ph" is more likely acidity, or a telephone number. */
static bool is_phase(const tc_json_value *key, tc_json *json)
{
    return tc_json_is(key, "ph") && tc_json_peek(json) == '"' && json->end - json->at > 2 &&
           json->at[2] == '"';
}

json_object_kind json_judge_object(tc_json *json)
{
    const uint8_t *start = json->at;
    json_object_kind kind = JSON_UNKNOWN_OBJECT;
    tc_json_value key;
    tc_json_value value;
    if (!tc_json_enter(json, '{'))
        return kind;
    while (tc_json_next_member(json, &key) && json->at - start < TC_PROBE_SIZE) {
        if (json_is_trace_key(&key))
            return JSON_DOCUMENT;
        if (is_phase(&key, json))
            return JSON_EVENT;
        if (tc_json_is(&key, "ts") || tc_json_is(&key, "args"))
            kind = JSON_LIKELY_EVENT;
        if (!tc_json_read_member(json, &value))
            break;
    }
    return kind;
}

void json_pass_comment(tc_json *json, bool is_last)
{
    const bool has_slash = *json->at == '/';
    json->at += has_slash;
    const bool is_block = has_slash && *json->at == '*';
    if (has_slash && !is_block && *json->at != '/') {
        tc_json_fail(json);
        return;
    }
    for (json->at++; *json->at != 0; json->at++) {
        if (is_block ? json->at[0] == '*' && json->at[1] == '/'
                     : json->at[0] == '\n' || json->at[0] == '\r') {
            json->at += is_block ? 2 : 1;
            return;
        }
    }
    if (is_block || !is_last || json->at < json->end)
        tc_json_fail(json);
}

/* For text whose first object is broken, or does not show what it is. */
static bool has_trace_words(tc_bytes text)
{
    for (size_t at = 0; at < text.size; at++) {
        tc_json json = tc_json_over((tc_bytes){text.data + at, text.size - at});
        tc_json_value key;
        if (*json.at == '"' && (at == 0 || json.at[-1] != '\\') &&
            tc_json_read_string(&json, &key) && tc_json_expect(&json, ':') &&
            (json_is_trace_key(&key) || is_phase(&key, &json)))
            return true;
    }
    return false;
}

/* Where the first value is larger than a probe sees, the reader finds out the rest. */
static verdict judge_array(tc_json *json, bool is_partial)
{
    tc_json_enter(json, '[');
    const bool has_element = tc_json_next_element(json);
    if (tc_json_peek(json) == 0 && json->at == json->end)
        return TRACE;
    if (!has_element)
        return NOT_JSON;
    const json_object_kind first = json_judge_object(json);
    const bool is_too_large = is_partial && json->fault == TC_JSON_CUT;
    return first >= JSON_EVENT || (first == JSON_LIKELY_EVENT && is_too_large) ? TRACE : OTHER_JSON;
}

/* Lines of other text may come first, such as a comment or what the traced program printed. */
static bool starts_after_text(tc_bytes text)
{
    for (size_t at = 0; at < text.size && at < MAX_PREAMBLE_SIZE; at++) {
        if (text.data[at] < ' ' && !tc_json_is_space(text.data[at]))
            return false;
        if (text.data[at] != '\n')
            continue;
        tc_json json = tc_json_over((tc_bytes){text.data + at + 1, text.size - at - 1});
        json.at += *json.at == '[';
        if (json_judge_object(&json) >= JSON_EVENT)
            return true;
    }
    return false;
}

static tc_bytes without_first_comments(tc_bytes text)
{
    tc_json json = tc_json_over(text);
    while (!json.fault && (tc_json_peek(&json) == '/' || *json.at == '#'))
        json_pass_comment(&json, true);
    return json.fault ? text : (tc_bytes){json.at, (size_t)(json.end - json.at)};
}

static verdict judge_text(tc_bytes text, bool is_partial)
{
    tc_json json = tc_json_over(text);
    const uint8_t first = tc_json_peek(&json);
    if (first != '[' && first != '{')
        return starts_after_text(text) ? TRACE : NOT_JSON;
    if (first == '['
            ? judge_array(&json, is_partial) == TRACE
            : json_judge_object(&json) >= JSON_EVENT || (is_partial && json.fault == TC_JSON_CUT))
        return TRACE;
    tc_json whole = tc_json_over(text);
    tc_json_value value;
    const bool is_broken = !tc_json_read(&whole, &value) && whole.fault == TC_JSON_BROKEN;
    const bool has_more = !whole.fault && tc_json_peek(&whole) != 0;
    if ((is_broken || has_more || first == '[') && has_trace_words(text))
        return TRACE;
    return is_broken ? NOT_JSON : OTHER_JSON;
}

static tc_status judge_start(tc_bytes start, verdict *result)
{
    tc_buffer text = {0};
    const tc_status status = tc_decode_start(start, &text);
    *result = status == TC_OK ? judge_text(without_first_comments(tc_buffer_bytes(&text)),
                                           start.size == TC_PROBE_SIZE)
                              : NOT_JSON;
    tc_buffer_free(&text);
    return status;
}

tc_status json_probe(tc_bytes start, bool *matches)
{
    verdict result = NOT_JSON;
    TC_TRY(judge_start(start, &result));
    *matches = result == TRACE;
    return TC_OK;
}

tc_status tc_is_other_json(tc_bytes start, bool *matches)
{
    verdict result = NOT_JSON;
    TC_TRY(judge_start(start, &result));
    *matches = result == OTHER_JSON;
    return TC_OK;
}

tc_status tc_is_json_document(tc_bytes start, bool *matches)
{
    tc_buffer text = {0};
    const tc_status status = tc_decode_start(start, &text);
    *matches = false;
    if (status == TC_OK) {
        tc_json json = tc_json_over(tc_buffer_bytes(&text));
        *matches = json_judge_object(&json) == JSON_DOCUMENT;
    }
    tc_buffer_free(&text);
    return status;
}
