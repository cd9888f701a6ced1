/* JSON output, parsed back. */
#ifndef TC_TESTS_SUPPORT_JSON_H
#define TC_TESTS_SUPPORT_JSON_H

#include "core/buffer.h"

#include <cjson/cJSON.h>

/* Fails the test unless `output`, which a zero byte follows, is exactly one document with an array
 * of events. The caller deletes the result. */
cJSON *tc_parse_json(const tc_buffer *output);

const cJSON *tc_json_events(const cJSON *document);

size_t tc_count_json_events(const cJSON *document, const char *phase);

#endif
