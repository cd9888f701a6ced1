#include "cli/json_fields.h"

#include "core/json_values.h"
#include "passes/analysis/sums.h"

#include <stdio.h>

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

bool add_string(cJSON *object, const char *key, const tc_string *string)
{
    tc_buffer quoted = {0};
    if (tc_buffer_reserve(&quoted, TC_TEXT_GROWTH * (size_t)string->size + JSON_ARG_ROOM) != TC_OK)
        return false;
    bool replaced = false;
    *json_put_text(quoted.data, string, &replaced) = '\0';
    const bool added = cJSON_AddRawToObject(object, key, (const char *)quoted.data) != NULL;
    tc_buffer_free(&quoted);
    return added;
}

bool add_text(cJSON *object, const char *key, const char *text)
{
    const size_t size = strlen(text);
    tc_buffer padded = {0};
    if (tc_buffer_append(&padded, text, size + 1) != TC_OK)
        return false;
    const tc_string string = {.bytes = (const char *)padded.data, .size = (uint32_t)size};
    const bool added = add_string(object, key, &string);
    tc_buffer_free(&padded);
    return added;
}

cJSON *append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    if (object)
        cJSON_AddItemToArray(array, object);
    return object;
}

/* JSON lets a string hold controls from DEL on as they are, but a report may go to a terminal. */
static void print_escaped(const char *json)
{
    for (size_t left = strlen(json), size; left > 0; left -= size, json += size) {
        uint32_t code = 0;
        size = tc_control_size((tc_bytes){(const uint8_t *)json, left}, &code);
        if (size > 0 && code > ' ') {
            printf("\\u%04x", (unsigned)code);
        } else {
            size = 1;
            (void)putchar(*json);
        }
    }
    (void)putchar('\n');
}

bool print_report(cJSON *report, bool is_built)
{
    char *text = is_built ? cJSON_Print(report) : NULL;
    cJSON_Delete(report);
    if (!text)
        return false;
    print_escaped(text);
    cJSON_free(text);
    return true;
}
