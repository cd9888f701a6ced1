#include "cli/edit_options.h"

#include "cli/commands.h"
#include "cli/quantity.h"
#include "core/ticks.h"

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

static bool append_glob(tc_selection *selection, tc_buffer *globs, tc_glob glob)
{
    if (tc_buffer_append(globs, &glob, sizeof glob) != TC_OK)
        return false;
    selection->globs = TC_ITEMS(tc_glob, globs);
    selection->glob_count++;
    return true;
}

bool add_glob(options *given, const char *value)
{
    const option_entry *entry = given->current;
    const tc_glob glob = {entry->field, strncmp(entry->name, "exclude-", strlen("exclude-")) == 0,
                          value};
    return append_glob(&given->selection, &given->globs, glob);
}

/* It also changes how the globs of --only match. */
bool add_naming_argument(options *given, const char *value)
{
    const tc_glob glob = {TC_BY_ARGUMENT, false, value};
    return *value != '\0' && append_glob(&given->selection, &given->globs, glob) &&
           append_glob(&given->only, &given->only_globs, glob);
}

bool add_row_glob(options *given, const char *value)
{
    return append_glob(&given->only, &given->only_globs, (tc_glob){TC_BY_NAME, false, value});
}

bool set_window_length(options *given, const char *value)
{
    return parse_time(value, &given->window_length) && given->window_length > 0;
}

static bool apply_window_length(tc_selection *selection, int64_t length)
{
    if (selection->begin.is_set && selection->end.is_set)
        return usage_error("--for goes with --begin or with --end, but not with both");
    if (!selection->end.is_set) {
        selection->end = (tc_moment){true, selection->begin.is_on_trace_clock,
                                     tc_time_after(selection->begin.time, length)};
    } else if (selection->end.is_on_trace_clock || selection->end.time > length) {
        selection->begin = selection->end;
        selection->begin.time = tc_time_after(selection->end.time, -length);
    }
    return true;
}

bool settle_selection(options *given)
{
    tc_selection *selection = &given->selection;
    selection->guards_self_times =
        given->command->id & (COMMAND_STATS | COMMAND_DIFF | COMMAND_SLOWEST);
    if (given->window_length > 0 && !apply_window_length(selection, given->window_length))
        return false;
    const tc_moment begin = selection->begin;
    const tc_moment end = selection->end;
    if (end.is_set && begin.is_on_trace_clock == end.is_on_trace_clock && end.time <= begin.time)
        return usage_error("--end must be later than %s", begin.is_set ? "--begin" : "0");
    return true;
}
