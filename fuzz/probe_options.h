#ifndef TC_FUZZ_PROBE_OPTIONS_H
#define TC_FUZZ_PROBE_OPTIONS_H

#include "parser/format.h"

enum {
    PROBE_OPTION_SIZE = 128
};

/* The input's first line, copied to `option`, also serves as --columns or --pair if it suits. */
tc_read_options probe_options_for(const uint8_t *data, size_t size, char option[PROBE_OPTION_SIZE]);

#endif
