#include "parser/json/search.h"

#include "core/limits.h"
#include "parser/json/probe.h"
#include "parser/json/swallowing.h"

/* Each of these looks ahead with a cursor of its own, whose fault tells if it ran out of text. */

static bool is_event(const json_search *s, tc_json *ahead)
{
    const bool follows_item = s->previous == ',' || s->previous == '}';
    if (s->is_in_events && s->braces <= 0 && s->squares <= 0 && follows_item)
        return true;
    if (s->previous == ':' && !s->is_at_line_start)
        return false;
    tc_json_value key;
    tc_json_value value;
    tc_json_enter(ahead, '{');
    while (tc_json_next_member(ahead, &key) && !json_is_trace_key(&key) &&
           tc_json_read_member(ahead, &value)) {
        if (value.type == TC_JSON_STRING && tc_json_is(&key, "ph"))
            return true;
    }
    return false;
}

static bool is_end_of_events(const json_search *s, tc_json *ahead, bool is_last)
{
    /* An array that is laid out over lines ends no further left than it began. */
    const bool closes_inner =
        s->squares > 0 && !(s->is_at_line_start && s->indent < s->square_indent);
    if (!s->is_in_events || closes_inner || (s->braces > 0 && !s->is_at_line_start))
        return false;
    ahead->at++;
    if (tc_json_peek(ahead) == '}' || (is_last && ahead->at == ahead->end))
        return true;
    return tc_json_expect(ahead, ',') && tc_json_expect(ahead, '"');
}

static bool is_key(const json_search *s, tc_json *ahead)
{
    tc_json_value key;
    if ((s->previous != ',' && s->previous != '{' && !s->is_at_line_start) ||
        !tc_json_read_string(ahead, &key) || !tc_json_expect(ahead, ':'))
        return false;
    return (!s->is_in_events && s->braces + s->squares <= 0 && s->previous == ',') ||
           json_is_trace_key(&key);
}

static bool is_trace(tc_json *ahead)
{
    const bool is_array = *ahead->at++ == '[';
    return tc_json_expect(ahead, is_array ? '{' : '"');
}

static json_landmark landmark_at(const json_search *s, tc_json *ahead, bool is_last)
{
    if (s->passed < s->blind_size)
        return JSON_NO_LANDMARK;
    if (s->is_at_top && s->is_at_line_start && s->braces + s->squares <= 0 &&
        (*ahead->at == '{' || *ahead->at == '['))
        return is_trace(ahead) ? JSON_AT_TRACE : JSON_NO_LANDMARK;
    switch (*ahead->at) {
    case '{':
        return is_event(s, ahead) ? JSON_AT_EVENT : JSON_NO_LANDMARK;
    case ']':
        return is_end_of_events(s, ahead, is_last) ? JSON_AT_END_OF_EVENTS : JSON_NO_LANDMARK;
    case '"':
        return is_key(s, ahead) ? JSON_AT_KEY : JSON_NO_LANDMARK;
    default:
        return JSON_NO_LANDMARK;
    }
}

static void pass_byte(json_search *s, uint8_t byte)
{
    s->passed++;
    s->braces += (byte == '{') - (byte == '}');
    if (byte == '[' && s->squares == 0)
        s->square_indent = s->is_past_first_line ? s->indent : SIZE_MAX;
    s->squares += (byte == '[') - (byte == ']' && s->squares > 0);
    if (!tc_json_is_space(byte))
        s->previous = byte;
    s->is_at_line_start = byte == '\n' || (s->is_at_line_start && tc_json_is_space(byte));
    s->is_past_first_line |= byte == '\n';
    s->indent = byte == '\n' ? 0 : s->indent + s->is_at_line_start;
}

json_landmark json_search_on(json_search *search, tc_json *json, bool is_last)
{
    while (json->at < json->end) {
        tc_json ahead = {.at = json->at, .end = json->end, .mending = json->mending};
        const json_landmark landmark = landmark_at(search, &ahead, is_last);
        if (landmark != JSON_NO_LANDMARK)
            return landmark;
        if (ahead.fault == TC_JSON_CUT && !is_last && json->end - json->at < TC_MAX_VALUE_SIZE) {
            json->fault = TC_JSON_CUT;
            break;
        }
        if (ahead.fault && *json->at == '{')
            (void)json_undo_swallowing(*json, ahead.at, "ph");
        const size_t tried = (size_t)(ahead.at - json->at);
        search->tried += tried;
        const bool is_costly = search->tried > JSON_MAX_TRIES * (search->passed + tried);
        do
            pass_byte(search, *json->at++);
        while (is_costly && json->at < ahead.at);
    }
    return JSON_NO_LANDMARK;
}
