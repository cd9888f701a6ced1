/* Tidying up when a signal ends the process. */
#ifndef TC_CLI_SIGNALS_H
#define TC_CLI_SIGNALS_H

#include "core/files/output_file.h"

#include <signal.h>

/* The process still dies by the signal, and one that was ignored at the start stays ignored. A
 * file-size limit becomes a failed write, which can be explained. */
void handle_signals(void);

/* Makes fatal signals wait until they are released, while the process has one thread. */
sigset_t hold_signals(void);
void release_signals(const sigset_t *before);

/* Has a fatal signal remove the drafts that there are, of which a split has one for each piece. */
extern const tc_draft_guard removed_on_signal;

#endif
