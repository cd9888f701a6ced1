#ifndef TC_FUZZ_VALID_JSON_H
#define TC_FUZZ_VALID_JSON_H

#include "core/buffer.h"
#include "fuzz/event_counts.h"

/* All that holds for a copy, which has whatever its input had. */
void require_strict_json(tc_bytes document);

/* Requires a Chrome trace in strict JSON and UTF-8, with well-formed ftrace text. */
event_counts require_valid_json(tc_bytes document);

#endif
