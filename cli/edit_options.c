#include "cli/edit_options.h"

#include "cli/messages.h"
#include "cli/quantity.h"

#include <string.h>

static bool set_moment(tc_moment *moment, const char *value)
{
    moment->is_set = true;
    moment->is_on_trace_clock = *value == '@';
    return parse_time(value + moment->is_on_trace_clock, &moment->time) &&
           (moment->is_on_trace_clock || moment->time >= 0);
}

bool set_begin(options *given, const char *value)
{
    return set_moment(&given->selection.begin, value);
}

bool set_end(options *given, const char *value)
{
    return set_moment(&given->selection.end, value);
}

bool set_min_duration(options *given, const char *value)
{
    return parse_time(value, &given->selection.min_duration) && given->selection.min_duration >= 0;
}

bool set_max_depth(options *given, const char *value)
{
    return parse_count(value, &given->selection.max_depth);
}

bool set_piece_duration(options *given, const char *value)
{
    return parse_time(value, &given->piece_duration) && given->piece_duration > 0;
}

bool set_piece_size(options *given, const char *value)
{
    return parse_size(value, &given->piece_size);
}

bool set_alignment(options *given, const char *value)
{
    given->alignment = strcmp(value, "start") == 0 ? TC_ALIGN_START : TC_ALIGN_NONE;
    return given->alignment == TC_ALIGN_START || strcmp(value, "none") == 0;
}

bool add_shift(options *given, const char *value)
{
    const char *equals = strrchr(value, '=');
    if (!equals)
        return false;
    file_shift shift = {.file = value, .file_length = (size_t)(equals - value)};
    return parse_time(equals + 1, &shift.time) &&
           tc_buffer_append(&given->shifts, &shift, sizeof shift) == TC_OK;
}

bool add_glob(options *given, const char *value)
{
    const option_entry *entry = given->current;
    const tc_glob glob = {entry->field, strncmp(entry->name, "exclude-", strlen("exclude-")) == 0,
                          value};
    if (tc_buffer_append(&given->globs, &glob, sizeof glob) != TC_OK)
        return false;
    given->selection.globs = TC_ITEMS(tc_glob, &given->globs);
    given->selection.glob_count++;
    return true;
}

bool check_selection(const tc_selection *selection)
{
    const tc_moment begin = selection->begin;
    const tc_moment end = selection->end;
    if (end.is_set && begin.is_on_trace_clock == end.is_on_trace_clock && end.time <= begin.time)
        return usage_error("--end must be later than %s", begin.is_set ? "--begin" : "0");
    return true;
}
