#ifndef TC_FUZZ_VALID_FXT_H
#define TC_FUZZ_VALID_FXT_H

#include "core/buffer.h"

/* Requires FXT that is recognised as such, re-encodes exactly, and has no damage or quirk. */
void require_valid_fxt(tc_bytes trace);

#endif
