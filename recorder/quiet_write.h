/* Writing that cannot end the program, whose signal handling is not the library's to change. */
#ifndef TC_RECORDER_QUIET_WRITE_H
#define TC_RECORDER_QUIET_WRITE_H

#include "core/buffer.h"

/* Writes all of the bytes and returns 0, or returns an errno value. A closed pipe or a limit on the
 * file's size raises no signal. */
int tc_write_quietly(int fd, tc_bytes bytes);

#endif
