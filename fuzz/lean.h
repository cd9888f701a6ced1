/* One pass of one reader and no writer, so that it can be run millions of times. */
#ifndef TC_FUZZ_LEAN_H
#define TC_FUZZ_LEAN_H

#include "fuzz/choices.h"
#include "parser/format.h"

/* Reads `input` as the format `name`, and looks at the text that its records point to. `reading`
 * gives the other options. Compressed input is passed over. */
void read_leanly(const char *name, tc_bytes input, tc_read_options reading);

#endif
