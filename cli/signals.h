/* Tidying up when a signal ends the process. */
#ifndef TC_CLI_SIGNALS_H
#define TC_CLI_SIGNALS_H

#include <sys/types.h>

/* The process still dies by the signal, and one that was ignored at the start stays ignored. A
 * file-size limit becomes a failed write, which can be explained. */
void handle_signals(void);

/* Creates a new file as open() does. A fatal signal removes it until cancel_removal_on_signal(),
 * and `path` must last that long. Call both while there is only one thread. */
int create_removed_on_signal(const char *path, mode_t mode);
void cancel_removal_on_signal(void);

#endif
