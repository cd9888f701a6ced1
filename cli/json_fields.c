#include "cli/json_fields.h"

#include "core/held.h"
#include "core/json_values.h"
#include "passes/analysis/arguments.h"
#include "passes/analysis/sums.h"
#include "passes/timeline/tracks.h"

#include <stdlib.h>

static bool add_number(cJSON *object, const char *key, bool is_negative, tc_uint128 magnitude)
{
    uint8_t text[1 + TC_SUM_ROOM] = "-";
    *tc_put_sum(text + is_negative, magnitude) = '\0';
    return cJSON_AddRawToObject(object, key, (const char *)text) != NULL;
}

bool add_integer(cJSON *object, const char *key, tc_uint128 value)
{
    return add_number(object, key, false, value);
}

bool add_signed(cJSON *object, const char *key, tc_int128 value)
{
    return add_number(object, key, value < 0, value < 0 ? -(tc_uint128)value : (tc_uint128)value);
}

bool add_real(cJSON *object, const char *key, double value)
{
    if (!isfinite(value))
        return cJSON_AddNullToObject(object, key) != NULL;
    uint8_t text[TC_NUMBER_ROOM + 1];
    *tc_put_double(text, value) = '\0';
    return cJSON_AddRawToObject(object, key, (const char *)text) != NULL;
}

bool add_bool(cJSON *object, const char *key, bool value)
{
    return cJSON_AddBoolToObject(object, key, value) != NULL;
}

static cJSON *create_string(const tc_string *string)
{
    tc_buffer quoted = {0};
    if (tc_buffer_reserve(&quoted, TC_TEXT_GROWTH * (size_t)string->size + JSON_ARG_ROOM) != TC_OK)
        return NULL;
    bool replaced = false;
    *json_put_text(quoted.data, string, &replaced) = '\0';
    cJSON *item = cJSON_CreateRaw((const char *)quoted.data);
    tc_buffer_free(&quoted);
    return item;
}

static cJSON *create_text(const char *text)
{
    tc_string *padded = tc_string_new((tc_bytes){(const uint8_t *)text, strlen(text)});
    cJSON *item = padded ? create_string(padded) : NULL;
    free(padded);
    return item;
}

static bool add_item(cJSON *object, const char *key, cJSON *item)
{
    if (cJSON_AddItemToObject(object, key, item))
        return true;
    cJSON_Delete(item);
    return false;
}

bool add_string(cJSON *object, const char *key, const tc_string *string)
{
    return add_item(object, key, create_string(string));
}

bool add_text(cJSON *object, const char *key, const char *text)
{
    return add_item(object, key, create_text(text));
}

bool add_paths(cJSON *object, const char *key, char *const *paths, size_t count)
{
    cJSON *list = cJSON_AddArrayToObject(object, key);
    for (size_t i = 0; list && i < count; i++) {
        if (!cJSON_AddItemToArray(list, create_text(paths[i])))
            return false;
    }
    return list != NULL;
}

bool add_thread(cJSON *object, tc_thread id, const tc_string *process, const tc_string *thread)
{
    return add_signed(object, "pid", tc_stated_pid(id)) && add_string(object, "process", process) &&
           add_signed(object, "tid", tc_stated_tid(id)) && add_string(object, "thread", thread);
}

bool add_arguments(cJSON *object, const char *key, const tc_record *event)
{
    tc_buffer text = {0};
    bool replaced = false;
    const bool is_added = tc_format_arguments(event, &text, &replaced) == TC_OK &&
                          cJSON_AddRawToObject(object, key, (const char *)text.data);
    tc_buffer_free(&text);
    return is_added;
}

cJSON *append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    if (object)
        cJSON_AddItemToArray(array, object);
    return object;
}

static bool fill_row(cJSON *object, row_list rows, size_t index)
{
    return object && rows.add_members(object, (const uint8_t *)rows.items + index * rows.item_size);
}

bool add_rows(cJSON *object, const char *key, row_list rows)
{
    cJSON *list = cJSON_AddArrayToObject(object, key);
    for (size_t i = 0; list && i < rows.count; i++) {
        if (!fill_row(append_object(list), rows, i))
            return false;
    }
    return list != NULL;
}

/* JSON lets a string hold controls from DEL on as they are, but a report may go to a terminal. */
static void print_escaped(FILE *to, const char *json, size_t left)
{
    for (size_t size; left > 0; left -= size, json += size) {
        uint32_t code = 0;
        size = tc_control_size((tc_bytes){(const uint8_t *)json, left}, &code);
        if (size > 0 && code > ' ') {
            (void)fprintf(to, "\\u%04x", (unsigned)code);
        } else {
            size = 1;
            (void)putc(*json, to);
        }
    }
}

/* Prints all but the last `dropped` bytes of `text`, which may be NULL, and deletes both. */
static bool print_and_delete(FILE *to, cJSON *object, char *text, size_t dropped)
{
    const bool is_printed = text != NULL;
    if (is_printed)
        print_escaped(to, text, strlen(text) - dropped);
    cJSON_Delete(object);
    cJSON_free(text);
    return is_printed;
}

bool print_report(cJSON *report, bool is_built)
{
    if (!print_and_delete(stdout, report, is_built ? cJSON_Print(report) : NULL, 0))
        return false;
    (void)putchar('\n');
    return true;
}

bool print_report_with_rows(FILE *to, cJSON *report, bool is_built, row_list rows)
{
    if (!print_and_delete(to, report, is_built ? cJSON_Print(report) : NULL, strlen("\n}")))
        return false;
    (void)fputs(",\n\t\"rows\":\t[", to);
    for (size_t i = 0; i < rows.count; i++) {
        (void)fputs(i > 0 ? ",\n\t\t" : "\n\t\t", to);
        cJSON *row = cJSON_CreateObject();
        if (!print_and_delete(to, row, fill_row(row, rows, i) ? cJSON_PrintUnformatted(row) : NULL,
                              0))
            return false;
    }
    (void)fputs("\n\t]\n}\n", to);
    return true;
}
