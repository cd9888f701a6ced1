/* Members for the machine-readable reports. Each function returns false or NULL when out of memory.
 */
#ifndef TC_CLI_JSON_FIELDS_H
#define TC_CLI_JSON_FIELDS_H

#include "core/record.h"

#include <cjson/cJSON.h>
#include <stdio.h>

/* cJSON's own numbers are doubles, which lose digits past 2^53. */
bool add_integer(cJSON *object, const char *key, tc_uint128 value);
bool add_signed(cJSON *object, const char *key, tc_int128 value);
/* null unless it is finite. */
bool add_real(cJSON *object, const char *key, double value);
bool add_bool(cJSON *object, const char *key, bool value);

/* cJSON passes any bytes through, and these need not be UTF-8. */
bool add_string(cJSON *object, const char *key, const tc_string *string);
bool add_text(cJSON *object, const char *key, const char *text);

bool add_paths(cJSON *object, const char *key, char *const *paths, size_t count);

/* "pid", "process", "tid" and "thread". */
bool add_thread(cJSON *object, tc_thread id, const tc_string *process, const tc_string *thread);

/* An object of an event's arguments. */
bool add_arguments(cJSON *object, const char *key, const tc_record *event);

cJSON *append_object(cJSON *array);

/* An array whose items each become an object. */
typedef struct row_list {
    const void *items;
    size_t count;
    size_t item_size;
    bool (*add_members)(cJSON *object, const void *item);
} row_list;

#define ROWS(items, count, add_members) ((row_list){items, count, sizeof *(items), add_members})
#define ROWS_IN(type, buffer, add_members)                                                         \
    ROWS(TC_ITEMS(type, buffer), TC_ITEM_COUNT(type, buffer), add_members)

bool add_rows(cJSON *object, const char *key, row_list rows);

/* As print_report(), with a last member "rows" that is never in memory as a whole. */
bool print_report_with_rows(FILE *to, cJSON *report, bool is_built, row_list rows);

/* Prints `report` if it was built whole, and deletes it either way. */
bool print_report(cJSON *report, bool is_built);

#endif
