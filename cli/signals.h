/* Tidying up when a signal ends the process. */
#ifndef TC_CLI_SIGNALS_H
#define TC_CLI_SIGNALS_H

#include "core/files/output_file.h"

/* The process still dies by the signal, and one that was ignored at the start stays ignored. A
 * file-size limit becomes a failed write, which can be explained. */
void handle_signals(void);

/* Has a fatal signal remove the drafts that there are, of which a split has one for each piece. */
extern const tc_draft_guard removed_on_signal;

#endif
