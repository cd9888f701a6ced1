/* The values of the options that cut, filter, split and merge; see `set` in cli/options.h. */
#ifndef TC_CLI_EDIT_OPTIONS_H
#define TC_CLI_EDIT_OPTIONS_H

#include "cli/options.h"

bool set_begin(options *given, const char *value);
bool set_end(options *given, const char *value);
bool set_window_length(options *given, const char *value);
bool add_naming_argument(options *given, const char *value);
bool add_row_glob(options *given, const char *value);
bool set_min_duration(options *given, const char *value);
bool set_max_depth(options *given, const char *value);
bool set_piece_duration(options *given, const char *value);
bool set_piece_size(options *given, const char *value);
bool set_alignment(options *given, const char *value);
bool add_shift(options *given, const char *value);

/* Takes the field, and whether to exclude, from given->current. */
bool add_glob(options *given, const char *value);

/* Completes the selection once all options are in. On wrong usage, says why and returns false. */
bool settle_selection(options *given);

#endif
