/* Members for the machine-readable reports. Each function returns false or NULL when out of memory.
 */
#ifndef TC_CLI_JSON_FIELDS_H
#define TC_CLI_JSON_FIELDS_H

#include "core/record.h"

#include <cjson/cJSON.h>

/* cJSON's own numbers are doubles, which lose digits past 2^53. */
bool add_integer(cJSON *object, const char *key, tc_uint128 value);
bool add_signed(cJSON *object, const char *key, tc_int128 value);

/* cJSON passes any bytes through, and these need not be UTF-8. */
bool add_string(cJSON *object, const char *key, const tc_string *string);
bool add_text(cJSON *object, const char *key, const char *text);

cJSON *append_object(cJSON *array);

/* Prints `report` if it was built whole, and deletes it either way. */
bool print_report(cJSON *report, bool is_built);

#endif
