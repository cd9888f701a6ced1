#include "writers/json/fitting.h"

#include "core/json_text.h"
#include "core/limits.h"
#include "core/number.h"
#include "parser/text/numbers.h"
#include "writers/json/edit.h"
#include "writers/json/events.h"

#include <inttypes.h>
#include <stdio.h>

static const struct {
    const char *key;
    const char *original_key;
    const char *naming_event;
    const char *plural;
} owners[2] = {{"pid", "original_pid", "\"process_name\"", "processes"},
               {"tid", "original_tid", "\"thread_name\"", "threads"}};

json_fitter json_fitter_new(tc_context *context)
{
    return (json_fitter){.context = context, .ids = {tc_id_map_new(), tc_id_map_new()}};
}

void json_fitter_free(json_fitter *f)
{
    for (size_t i = 0; i < TC_COUNT_OF(owners); i++) {
        tc_id_map_free(&f->ids[i]);
        tc_buffer_free(&f->labels[i]);
    }
    tc_buffer_free(&f->text);
}

static bool read_id(const tc_buffer *event, const char *key, uint64_t *id)
{
    tc_bytes text = json_get(event, JSON_PATH(key));
    if (text.size > 1 && text.data[0] == '"')
        text = (tc_bytes){text.data + 1, text.size - 2};
    return text.size > 0 && tc_parse_word(text, id);
}

/* A name that the trace gives later takes the place of this one. */
static tc_status make_label(json_fitter *f, size_t owner, uint64_t original)
{
    char event[160];
    (void)snprintf(event, sizeof event,
                   "{\"ph\":\"M\",\"name\":%s,\"args\":{\"name\":\"%s %" PRIu64 "\",\"%s\":%" PRIu64
                   "}}",
                   owners[owner].naming_event, owners[owner].key, original,
                   owners[owner].original_key, original);
    TC_TRY(tc_append_text(&f->labels[owner], tc_text_of(event)));
    for (size_t i = 0; i <= owner; i++) {
        const tc_bytes id = json_get(&f->text, JSON_PATH(owners[i].key));
        if (id.data)
            TC_TRY(json_set(&f->labels[owner], JSON_PATH(owners[i].key), id));
    }
    return TC_OK;
}

static tc_status fit_id(json_fitter *f, const tc_record *text, size_t owner)
{
    uint64_t id = owner ? text->thread.tid : text->thread.pid;
    const bool is_event = tc_part_of(text) == TC_PART_EVENT;
    if (is_event ? tc_is_made_up(id) : !read_id(&f->text, owners[owner].key, &id))
        return TC_OK;
    tc_id_map *map = &f->ids[owner];
    const size_t known = map->ids.count;
    const tc_mapped_id *mapped =
        tc_id_map_get(map, id, id <= UINT32_MAX || tc_is_small_negative(id));
    if (!mapped)
        return TC_ERR_MEMORY;
    if (map->ids.count > TC_MAX_THREADS)
        return tc_fail_limit(f->context, text->offset, TC_MAX_THREADS, owners[owner].plural);
    if (TC_LIKELY(mapped->shown == id))
        return TC_OK;
    if (map->ids.count > known)
        tc_found(f->context, TC_FOUND_RENUMBERED, text->offset);
    TC_TRY(json_set_id(&f->text, JSON_PATH(owners[owner].key), mapped->shown));
    if (!is_event && tc_text_is(json_get(&f->text, JSON_PATH("name")), owners[owner].naming_event))
        return json_set_id(&f->text, JSON_PATH("args", owners[owner].original_key), id);
    return map->ids.count > known ? make_label(f, owner, id) : TC_OK;
}

/* Such a time is often 0 or on another clock, and then stays. */
static tc_status rebase_if_large(tc_buffer *event, const char *const *path, int64_t time_offset)
{
    int64_t time = 0;
    const bool is_large = json_get_time(event, path, &time) && time >= time_offset;
    return is_large ? json_move_time(event, path, -time_offset) : TC_OK;
}

static tc_status rebase_seconds(tc_buffer *line, tc_bytes seconds, int64_t time_offset)
{
    tc_fixed time;
    const bool is_large =
        tc_parse_fixed(seconds, 9, &time) < TC_FIT_OVERFLOW && time.value >= time_offset;
    return is_large ? json_move_seconds(line, seconds, -time_offset) : TC_OK;
}

/* The number that follows `mark` and any colon, or nothing. */
static tc_bytes number_after(const tc_buffer *text, const char *mark)
{
    tc_bytes rest = tc_buffer_bytes(text);
    tc_bytes passed;
    if (!tc_split_at(&rest, mark, &passed))
        return (tc_bytes){text->data, 0};
    rest = tc_trim_start(rest);
    (void)tc_drop_start(&rest, ":");
    rest = tc_trim_start(rest);
    size_t size = 0;
    while (size < rest.size && (tc_is_digit(rest.data[size]) || rest.data[size] == '.'))
        size++;
    return tc_text_before(rest, size);
}

/* An anchor is the wall-clock time at which "ts" is 0. */
static tc_status move_anchor(tc_buffer *text, const char *key, int64_t by)
{
    const tc_bytes old = number_after(text, key);
    int64_t anchor = 0;
    uint8_t moved[TC_NUMBER_ROOM];
    if (!tc_parse_int(old, &anchor) || anchor == 0 || __builtin_add_overflow(anchor, by, &anchor))
        return TC_OK;
    return json_splice(text, old, (tc_bytes){moved, (size_t)(tc_put_int(moved, anchor) - moved)});
}

static tc_status rebase(tc_buffer *text, const tc_record *record, int64_t offset)
{
    switch (tc_part_of(record)) {
    case TC_PART_EVENT:
        if (tc_contains(tc_buffer_bytes(text), "\"startTime\"") &&
            tc_text_is(json_get(text, JSON_PATH("ph")), "\"P\""))
            TC_TRY(rebase_if_large(text, JSON_PATH("args", "data", "startTime"), offset));
        return json_move_time(text, JSON_PATH("ts"), -offset);
    case TC_PART_METADATA:
    case TC_PART_SYSTEM_EVENT:
        return rebase_if_large(text, JSON_PATH("ts"), offset);
    case TC_PART_FTRACE_LINE:
    case TC_PART_FTRACE_NOTE:
        TC_TRY(rebase_seconds(text, number_after(text, TC_CLOCK_SYNC_MARK), offset));
        return rebase_seconds(text, tc_ftrace_seconds(tc_buffer_bytes(text)), offset);
    default:
        if (tc_string_equals(record->name, "beginningOfTime"))
            return move_anchor(text, "\"beginningOfTime\"", offset / 1000);
        if (tc_string_equals(record->name, "baseTimeNanoseconds") ||
            tc_string_equals(record->name, "viztracer_metadata"))
            return move_anchor(text, "\"baseTimeNanoseconds\"", offset);
        return TC_OK;
    }
}

tc_status json_fit(json_fitter *f, const tc_record *text, int64_t time_offset)
{
    const tc_json_part part = tc_part_of(text);
    f->text.size = f->labels[0].size = f->labels[1].size = 0;
    TC_TRY(tc_append_text(&f->text, tc_string_bytes(text->as.blob.payload)));
    for (size_t owner = 0; owner < TC_COUNT_OF(owners) && part <= TC_PART_METADATA; owner++)
        TC_TRY(fit_id(f, text, owner));
    const int64_t time = json_time(text->time, time_offset);
    if (part == TC_PART_EVENT && (uint64_t)time >= JSON_EXACT_TIME_LIMIT)
        json_report_time(f->context, time, text->offset);
    return time_offset ? rebase(&f->text, text, time_offset) : TC_OK;
}
