/* UTF-8 validation that shares no code with the writers. */
#ifndef TC_FUZZ_UTF8_H
#define TC_FUZZ_UTF8_H

#include "core/buffer.h"

#include <stdbool.h>

bool is_utf8(tc_bytes text);

#endif
