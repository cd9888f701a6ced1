/* What must hold of any reader whose records are written anew in every output. */
#ifndef TC_FUZZ_ANY_READER_H
#define TC_FUZZ_ANY_READER_H

#include "parser/format.h"

/* Reads `input` as the format `name`. Requires the same result however the bytes arrive, and valid
 * output in each format, which reads back. */
void test_reader_of(const char *name, tc_bytes input);

/* The same, with options but for the format. */
void test_reader_with(const char *name, tc_bytes input, tc_read_options reading);

#endif
