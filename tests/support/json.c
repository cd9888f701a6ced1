#include "tests/support/json.h"

#include <criterion/criterion.h>
#include <string.h>

cJSON *tc_parse_json(const tc_buffer *output)
{
    const char *text = output->data ? (const char *)output->data : "";
    cr_assert_eq(strlen(text), output->size);
    cJSON *document = cJSON_ParseWithOpts(text, NULL, true);
    cr_assert(cJSON_IsArray(tc_json_events(document)), "not a trace: %.2000s", text);
    return document;
}

const cJSON *tc_json_events(const cJSON *document)
{
    return cJSON_GetObjectItemCaseSensitive(document, "traceEvents");
}

size_t tc_count_json_events(const cJSON *document, const char *phase)
{
    size_t count = 0;
    for (const cJSON *event = tc_json_events(document)->child; event; event = event->next)
        count += strcmp(cJSON_GetStringValue(cJSON_GetObjectItem(event, "ph")), phase) == 0;
    return count;
}
