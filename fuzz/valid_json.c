/* cJSON checks the structure. It lets bad strings and numbers pass, so tokens are checked here. */
#include "fuzz/valid_json.h"

#include "fuzz/require.h"
#include "fuzz/utf8.h"

#include <cjson/cJSON.h>
#include <string.h>

#define DIGITS "0123456789"

/* The functions that skip take terminated text, and return what follows the part they skip. */
static const char *skip_digits(const char *at)
{
    const char *start = at;
    while (*at >= '0' && *at <= '9')
        at++;
    require(at > start, "each part of a number has digits");
    return at;
}

static const char *skip_number(const char *at)
{
    at += *at == '-';
    const char *end = skip_digits(at);
    require(*at != '0' || end == at + 1, "a JSON number has no leading zero");
    if (*end == '.')
        end = skip_digits(end + 1);
    if (*end == 'e' || *end == 'E')
        end = skip_digits(end + 1 + (end[1] == '+' || end[1] == '-'));
    return end;
}

static const char *skip_string(const char *at, bool is_copy)
{
    for (at++; *at != '"'; at++) {
        require((uint8_t)*at >= ' ', "a JSON string has no raw control character");
        if (*at != '\\')
            continue;
        at++;
        require(*at == 'u' ? strspn(at + 1, DIGITS "abcdefABCDEF") >= 4
                           : *at && strchr("\"\\/bfnrt", *at),
                "a JSON string has only known escapes");
        /* Perfetto refuses escaped surrogates, and nothing but controls needs a code. */
        require(is_copy || *at != 'u' || (at[1] == '0' && at[2] == '0'),
                "only controls have codes");
    }
    return at + 1;
}

static void require_strict_tokens(const char *at, const char *end, bool is_copy)
{
    while (at < end) {
        if (*at == '"') {
            at = skip_string(at, is_copy);
        } else if (*at == '-' || (*at >= '0' && *at <= '9')) {
            at = skip_number(at);
        } else {
            require(*at == '\n' || *at >= ' ' || (is_copy && (*at == '\r' || *at == '\t')),
                    "no control character lies between JSON tokens");
            at++;
        }
    }
}

static const char *skip_thread_name(const char *at)
{
    while ((uint8_t)*at > ' ' && *at != '=' && *at != 0x7f)
        at++;
    return at;
}

/* In `form`, # is an integer and * a thread's name. Returns NULL if the text has another form. */
static const char *skip_form(const char *at, const char *form)
{
    for (; *form; form++) {
        if (*form == '#')
            at = skip_digits(at + (*at == '-'));
        else if (*form == '*')
            at = skip_thread_name(at);
        else if (*at++ != *form)
            return NULL;
    }
    return at;
}

static const char *skip_ftrace_line(const char *line)
{
    static const char *const forms[] = {
        "<...>-# [#] #.#: sched_switch: prev_comm=* prev_pid=# prev_prio=# prev_state=* ==> "
        "next_comm=* next_pid=# next_prio=#\n",
        "<...>-# [#] #.#: sched_waking: comm=* pid=# prio=# target_cpu=#\n",
    };
    const char *next = NULL;
    for (size_t i = 0; i < TC_COUNT_OF(forms) && !next; i++)
        next = skip_form(line, forms[i]);
    require(next != NULL, "each ftrace line is well formed");
    return next;
}

static uint64_t count_ftrace_lines(const cJSON *text)
{
    static const char heading[] = "# tracer: nop\n<...>-0 [0] 0.000000: tracing_mark_write: "
                                  "trace_event_clock_sync: parent_ts=0.0\n";
    require(cJSON_IsString(text) && strncmp(text->valuestring, heading, strlen(heading)) == 0,
            "ftrace text has its heading");
    uint64_t count = 0;
    for (const char *at = text->valuestring + strlen(heading); *at; count++)
        at = skip_ftrace_line(at);
    return count;
}

static const cJSON *member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static bool is_viewer_id(const cJSON *id)
{
    return cJSON_IsNumber(id) && id->valuedouble >= 1 && id->valuedouble <= INT32_MAX;
}

static void count_event(const cJSON *event, event_counts *counts)
{
    const char *phase = cJSON_GetStringValue(member(event, "ph"));
    require(phase && strlen(phase) == 1 && (*phase == 'M' || cJSON_IsNumber(member(event, "ts"))),
            "a JSON event has a phase and a time");
    const cJSON *length = member(event, "dur");
    require(*phase != 'X' || (cJSON_IsNumber(length) && length->valuedouble >= 0),
            "a complete event has a length that is not negative");
    require(*phase == 'M' || *phase == 'i' ||
                (is_viewer_id(member(event, "pid")) && is_viewer_id(member(event, "tid"))),
            "a JSON event has ids that viewers can hold");
    counts->starts += strchr("BXb", *phase) != NULL;
    counts->ends += strchr("EXe", *phase) != NULL;
}

static event_counts count_events(const cJSON *trace)
{
    const cJSON *events = member(trace, "traceEvents");
    require(cJSON_IsArray(events), "the output parses as a JSON trace");
    event_counts counts = {0};
    for (const cJSON *event = events->child; event; event = event->next)
        count_event(event, &counts);
    const cJSON *ftrace = member(trace, "systemTraceEvents");
    if (ftrace)
        counts.scheduling = count_ftrace_lines(ftrace);
    return counts;
}

static cJSON *parse_strictly(tc_bytes document, bool is_copy)
{
    require(is_utf8(document), "JSON is valid UTF-8");
    tc_buffer terminated = {0};
    require(tc_buffer_append(&terminated, document.data, document.size) == TC_OK &&
                tc_buffer_append(&terminated, "", 1) == TC_OK,
            "there is memory");
    const char *text = (const char *)terminated.data;
    require_strict_tokens(text, text + document.size, is_copy);
    cJSON *trace = cJSON_ParseWithOpts(text, NULL, true);
    require(trace != NULL, "the output parses as JSON");
    tc_buffer_free(&terminated);
    return trace;
}

void require_strict_json(tc_bytes document)
{
    cJSON_Delete(parse_strictly(document, true));
}

event_counts require_valid_json(tc_bytes document)
{
    cJSON *trace = parse_strictly(document, false);
    const event_counts counts = count_events(trace);
    cJSON_Delete(trace);
    return counts;
}
