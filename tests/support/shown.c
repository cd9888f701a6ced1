#include "tests/support/shown.h"

#include "tests/support/json.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_ITEMS = 32,
    ITEM_SIZE = 128,
    LIST_SIZE = MAX_ITEMS * (ITEM_SIZE + 2)
};

typedef struct item {
    double time;
    double depth;
    char text[ITEM_SIZE];
} item;

typedef struct item_list {
    item items[MAX_ITEMS];
    size_t count;
} item_list;

/* Returns the new item's text, for the caller to fill. */
static char *add_item(item_list *list, double time, double depth)
{
    if (list->count == MAX_ITEMS)
        abort();
    item *added = &list->items[list->count++];
    *added = (item){.time = time, .depth = depth};
    return added->text;
}

#define PRINT_ITEM(text, ...) cr_assert_lt(snprintf(text, ITEM_SIZE, __VA_ARGS__), ITEM_SIZE)

static int compare_items(const void *first, const void *second)
{
    const item *a = first;
    const item *b = second;
    if (a->time < b->time || a->time > b->time)
        return a->time < b->time ? -1 : 1;
    if (a->depth < b->depth || a->depth > b->depth)
        return a->depth < b->depth ? -1 : 1;
    return strcmp(a->text, b->text);
}

static void join_items(item_list *list, char text[LIST_SIZE])
{
    qsort(list->items, list->count, sizeof(item), compare_items);
    size_t size = 0;
    text[0] = '\0';
    for (size_t i = 0; i < list->count; i++)
        size += (size_t)snprintf(text + size, LIST_SIZE - size, "%s%s", i > 0 ? ", " : "",
                                 list->items[i].text);
}

static const cJSON *member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static const char *text_of(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(member(object, key));
    return text ? text : "";
}

static double number_of(const cJSON *object, const char *key)
{
    return cJSON_GetNumberValue(member(object, key));
}

static double start_of(const cJSON *row)
{
    return number_of(row, "start_ns") / 1000;
}

static double end_of(const cJSON *row)
{
    return (number_of(row, "start_ns") + number_of(row, "duration_ns")) / 1000;
}

/* The trace's JSON Lines, as an array that the caller deletes. */
static cJSON *rows_of(const tc_buffer *trace)
{
    tc_outcome table = {0};
    tc_try_converting(&table, trace, (tc_trial){.to = "jsonl"});
    cJSON *rows = cJSON_CreateArray();
    const char *line = table.output.data ? (const char *)table.output.data : "";
    for (; *line; line++)
        cr_assert(cJSON_AddItemToArray(rows, cJSON_ParseWithOpts(line, &line, false)));
    tc_outcome_free(&table);
    return rows;
}

static void describe_slice(const cJSON *row, char *text)
{
    const char *name = text_of(row, "name");
    char end[ITEM_SIZE] = "open";
    if (cJSON_IsTrue(member(row, "finished")))
        PRINT_ITEM(end, "%g", end_of(row));
    if (cJSON_IsTrue(member(row, "async"))) {
        PRINT_ITEM(text, "%s %g..%s async", name, start_of(row), end);
        return;
    }
    static const char mark[] = "overlap ";
    const char *overlap = strstr(text_of(row, "thread"), mark);
    char extra_row[ITEM_SIZE] = "";
    if (overlap)
        PRINT_ITEM(extra_row, " row %ld", strtol(overlap + strlen(mark), NULL, 10));
    PRINT_ITEM(text, "%s %g..%s depth %g%s", name, start_of(row), end, number_of(row, "depth"),
               extra_row);
}

static void list_slices(const tc_buffer *trace, tc_aspect aspect, item_list *list)
{
    cJSON *rows = rows_of(trace);
    for (const cJSON *row = rows->child; row; row = row->next) {
        char *text = add_item(list, start_of(row), number_of(row, "depth"));
        const char *name = text_of(row, "name");
        if (aspect == TC_SHOWN_SLICES)
            describe_slice(row, text);
        else if (aspect == TC_SHOWN_OWNERS)
            PRINT_ITEM(text, "%s in %s/%s", name, text_of(row, "process"), text_of(row, "thread"));
        else
            PRINT_ITEM(text, "%s %s", name, text_of(row, "args"));
    }
    cJSON_Delete(rows);
}

static bool have_same(const cJSON *a, const cJSON *b, const char *key)
{
    return cJSON_Compare(member(a, key), member(b, key), true);
}

static const char *slice_around(const cJSON *event, const cJSON *rows)
{
    const double time = number_of(event, "ts");
    const cJSON *innermost = NULL;
    for (const cJSON *row = rows->child; row; row = row->next) {
        if (have_same(row, event, "pid") && have_same(row, event, "tid") && start_of(row) <= time &&
            time <= end_of(row) &&
            (!innermost || number_of(row, "depth") > number_of(innermost, "depth")))
            innermost = row;
    }
    return innermost ? text_of(innermost, "name") : "nothing";
}

static bool has_phase(const cJSON *event, const char *phases)
{
    return strpbrk(text_of(event, "ph"), phases) != NULL;
}

/* The latest start or step of the same flow before `target`, or NULL. */
static const cJSON *source_of(const cJSON *target, const cJSON *events)
{
    const cJSON *source = NULL;
    for (const cJSON *event = events->child; event; event = event->next) {
        const double time = number_of(event, "ts");
        if (has_phase(event, "st") && have_same(event, target, "id") &&
            time < number_of(target, "ts") && (!source || time > number_of(source, "ts")))
            source = event;
    }
    return source;
}

static void list_arrows(const tc_buffer *json, const cJSON *events, item_list *list)
{
    cJSON *rows = rows_of(json);
    for (const cJSON *event = events->child; event; event = event->next) {
        const cJSON *source = has_phase(event, "tf") ? source_of(event, events) : NULL;
        if (source) {
            char *text = add_item(list, number_of(source, "ts"), 0);
            PRINT_ITEM(text, "%s -> %s", slice_around(source, rows), slice_around(event, rows));
        }
    }
    cJSON_Delete(rows);
}

static void list_counters(const cJSON *events, item_list *list)
{
    for (const cJSON *event = events->child; event; event = event->next) {
        if (!has_phase(event, "C"))
            continue;
        const double time = number_of(event, "ts");
        for (const cJSON *value = member(event, "args")->child; value; value = value->next) {
            char *text = add_item(list, time, 0);
            PRINT_ITEM(text, "%g at %g", value->valuedouble, time);
        }
    }
}

static void list_events(const tc_buffer *trace, tc_aspect aspect, item_list *list)
{
    tc_outcome json = {0};
    tc_try_converting(&json, trace, (tc_trial){.to = "json", .sort = true});
    cJSON *document = tc_parse_json(&json.output);
    if (aspect == TC_SHOWN_ARROWS)
        list_arrows(&json.output, tc_json_events(document), list);
    else
        list_counters(tc_json_events(document), list);
    cJSON_Delete(document);
    tc_outcome_free(&json);
}

static void expect_in_one_format(const tc_buffer *input, tc_trial trial, tc_aspect aspect,
                                 const char *expected)
{
    tc_outcome converted = {0};
    trial.sort = true;
    tc_try_converting(&converted, input, trial);
    item_list list = {0};
    if (aspect == TC_SHOWN_ARROWS || aspect == TC_SHOWN_COUNTERS)
        list_events(&converted.output, aspect, &list);
    else
        list_slices(&converted.output, aspect, &list);
    char shown[LIST_SIZE];
    join_items(&list, shown);
    cr_expect_str_eq(shown, expected, "%s shows\n  %s\nand not\n  %s", trial.to, shown, expected);
    tc_outcome_free(&converted);
}

void tc_expect_trace_shows(const tc_buffer *input, tc_trial trial, tc_aspect aspect,
                           const char *expected)
{
    if (trial.to) {
        expect_in_one_format(input, trial, aspect, expected);
        return;
    }
    static const char *const formats[] = {"fxt", "json", "perfetto"};
    for (size_t i = 0; i < TC_COUNT_OF(formats); i++) {
        trial.to = formats[i];
        expect_in_one_format(input, trial, aspect, expected);
    }
}

static tc_buffer trace_of(const char *events)
{
    tc_buffer trace = {0};
    cr_assert_eq(tc_buffer_append(&trace, events, strlen(events)), TC_OK);
    return trace;
}

void tc_expect_shown(const char *events, tc_trial trial, tc_aspect aspect, const char *expected)
{
    tc_buffer input = trace_of(events);
    tc_expect_trace_shows(&input, trial, aspect, expected);
    tc_buffer_free(&input);
}

uint64_t tc_times_found(const char *events, tc_trial trial, tc_finding finding)
{
    tc_buffer input = trace_of(events);
    tc_outcome outcome = {0};
    if (!trial.to)
        trial.to = "perfetto";
    tc_try_converting(&outcome, &input, trial);
    const uint64_t count = outcome.findings[finding].count;
    tc_outcome_free(&outcome);
    tc_buffer_free(&input);
    return count;
}
