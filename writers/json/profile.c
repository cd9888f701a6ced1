#include "writers/json/profile.h"

#include "core/limits.h"
#include "core/number.h"
#include "core/ticks.h"
#include "parser/text/json.h"
#include "writers/json/edit.h"

#define DATA(...) JSON_PATH("args", "data", __VA_ARGS__)

typedef struct profile_clock {
    tc_key pid_and_id;
    int64_t read;    /* the time of the latest sample */
    int64_t written; /* and of the latest that was kept */
} profile_clock;

json_profiles json_profiles_new(void)
{
    return (json_profiles){.clocks = TC_TABLE_OF(profile_clock)};
}

void json_profiles_free(json_profiles *p)
{
    tc_table_free(&p->clocks);
    tc_buffer_free(&p->kept);
    tc_buffer_free(&p->keeps);
}

static tc_status start_list(json_profiles *p, tc_bytes list, tc_json *json)
{
    *json = tc_json_over(list);
    tc_json_enter(json, '[');
    p->kept.size = 0;
    return tc_buffer_append(&p->kept, "[", 1);
}

static tc_status keep(json_profiles *p, tc_bytes element)
{
    TC_TRY(tc_buffer_append(&p->kept, ",", p->kept.size > 1));
    return tc_append_text(&p->kept, element);
}

static tc_status end_list(json_profiles *p, tc_buffer *event, tc_bytes list)
{
    TC_TRY(tc_buffer_append(&p->kept, "]", 1));
    return json_splice(event, list, tc_buffer_bytes(&p->kept));
}

static bool next_element(tc_json *json, tc_bytes *element)
{
    tc_json_value value;
    if (!tc_json_next_element(json) || !tc_json_peek(json))
        return false;
    element->data = json->at;
    const bool is_read = tc_json_read(json, &value);
    element->size = (size_t)(json->at - element->data);
    return is_read;
}

static tc_status trim_deltas(json_profiles *p, profile_clock *clock, tc_buffer *event)
{
    const tc_bytes list = json_get(event, DATA("timeDeltas"));
    tc_json json;
    tc_bytes element;
    p->keeps.size = 0;
    if (!tc_starts_with(list, "["))
        return TC_OK;
    TC_TRY(start_list(p, list, &json));
    while (next_element(&json, &element)) {
        tc_fixed delta = {0};
        uint8_t text[TC_NUMBER_ROOM];
        (void)tc_parse_fixed(element, 3, &delta);
        clock->read = tc_time_after(clock->read, delta.value);
        const bool stays = clock->read >= p->begin && clock->read < p->end;
        TC_TRY(tc_buffer_append(&p->keeps, &stays, sizeof stays));
        if (!stays)
            continue;
        const uint8_t *end = tc_put_microseconds(text, tc_time_after(clock->read, -clock->written));
        clock->written = clock->read;
        TC_TRY(keep(p, (tc_bytes){text, (size_t)(end - text)}));
    }
    return end_list(p, event, list);
}

/* Trims a list that has an element for each sample. */
static tc_status trim_alike(json_profiles *p, tc_buffer *event, const char *const *path)
{
    const tc_bytes list = json_get(event, path);
    tc_json json;
    tc_bytes element;
    if (!tc_starts_with(list, "["))
        return TC_OK;
    TC_TRY(start_list(p, list, &json));
    for (size_t i = 0; next_element(&json, &element); i++) {
        if (i >= p->keeps.size || p->keeps.data[i])
            TC_TRY(keep(p, element));
    }
    return end_list(p, event, list);
}

static tc_status trim_chunk(json_profiles *p, profile_clock *clock, tc_buffer *event)
{
    const bool is_too_late = clock->read >= p->end;
    TC_TRY(trim_deltas(p, clock, event));
    const bool has_samples = p->keeps.size > 0 && memchr(p->keeps.data, true, p->keeps.size);
    const bool is_needed = p->keeps.size == 0 || json_get(event, DATA("cpuProfile", "nodes")).data;
    if (!has_samples && (is_too_late || !is_needed)) {
        event->size = 0;
        return TC_OK;
    }
    TC_TRY(trim_alike(p, event, DATA("cpuProfile", "samples")));
    TC_TRY(trim_alike(p, event, DATA("lines")));
    return trim_alike(p, event, DATA("columns"));
}

/* Some viewers count from the header's "ts" and some from its "startTime", so both move alike. */
static tc_status trim_header(const json_profiles *p, profile_clock *clock, tc_buffer *event,
                             int64_t time)
{
    clock->read = time;
    clock->written = time > p->begin ? time : p->begin;
    if (time >= p->end)
        event->size = 0;
    return time < p->begin
               ? json_move_time(event, DATA("startTime"), tc_time_after(p->begin, -time))
               : TC_OK;
}

tc_status json_trim_profile(json_profiles *p, uint64_t pid, tc_buffer *event)
{
    const tc_bytes id = json_get(event, JSON_PATH("id"));
    const tc_key key = {pid, id.data ? tc_hash_bytes(id.data, id.size) : 0};
    const bool is_header = tc_text_is(json_get(event, JSON_PATH("name")), "\"Profile\"");
    int64_t time = 0;
    (void)json_get_time(event, JSON_PATH("ts"), &time);
    profile_clock *clock = tc_table_find(&p->clocks, key);
    if (!clock && is_header && p->clocks.count < TC_MAX_THREADS &&
        !(clock = tc_table_add(&p->clocks, key)))
        return TC_ERR_MEMORY;
    if (clock)
        TC_TRY(is_header ? trim_header(p, clock, event, time) : trim_chunk(p, clock, event));
    else if (time < p->begin || time >= p->end)
        event->size = 0;
    if (event->size == 0 || (time >= p->begin && time < p->end))
        return TC_OK;
    /* DevTools sorts the chunks by time, which must not put this one before an earlier one. */
    return json_set_time(event, JSON_PATH("ts"), time < p->begin ? p->begin : p->end);
}
