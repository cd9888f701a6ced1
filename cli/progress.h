/* A line on a terminal's standard error that shows how far a long job has come. */
#ifndef TC_CLI_PROGRESS_H
#define TC_CLI_PROGRESS_H

#include "core/context.h"

typedef struct progress_line progress_line;

/* `tc_input_size` is 0 if it is not known. Returns NULL where no line can be shown. */
progress_line *start_progress(const tc_progress *progress, uint64_t tc_input_size);

/* Leaves no trace on the terminal. Accepts NULL. */
void stop_progress(progress_line *line);

/* Safe in a signal handler. */
void erase_progress_line(void);

/* On a clock that never jumps. */
double seconds_now(void);

#endif
