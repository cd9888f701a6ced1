#include "tests/parser/signposts_harness.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

tc_outcome signpost_got;

void signpost_clean_up(void)
{
    tc_outcome_free(&signpost_got);
}

void signpost_append(tc_buffer *text, const char *format, ...)
{
    enum {
        ROOM = 4096
    };
    cr_assert_eq(tc_buffer_reserve(text, ROOM), TC_OK);
    va_list arguments;
    va_start(arguments, format);
    const int size = vsnprintf((char *)tc_buffer_end(text), ROOM, format, arguments);
    va_end(arguments);
    if (size < 0 || size >= ROOM)
        abort();
    text->size += (size_t)size;
}

static const char *dump_of(const tc_outcome *outcome)
{
    return outcome->output.data ? (const char *)outcome->output.data : "";
}

void signpost_read_bytes(tc_bytes input, uint64_t tick_rate)
{
    tc_outcome again = {0};
    tc_try(&signpost_got, input, (tc_trial){.to = "dump", .tick_rate = tick_rate});
    cr_assert_eq(signpost_got.status, TC_OK, "%s", signpost_got.error.message);
    tc_try(&again, input,
           (tc_trial){.to = "dump",
                      .tick_rate = tick_rate,
                      .read_size = input.size < 4096 ? 7 : 4093,
                      .batch_size = 100,
                      .sort_memory = input.size < 1 << 16 ? 8 : 1 << 16});
    cr_expect(strcmp(dump_of(&again), dump_of(&signpost_got)) == 0);
    cr_expect_null(tc_differing_finding(&again, &signpost_got));
    tc_outcome_free(&again);
}

void signpost_read(const char *text)
{
    signpost_read_bytes((tc_bytes){(const uint8_t *)text, strlen(text)}, 0);
}

static void summarise(const char *line, tc_buffer *events)
{
    static const char *const kinds[][2] = {
        {"async_begin ", "B"}, {"async_end ", "E"}, {"instant ", "i"}, {"buffer_full ", "loss"}};
    const char *kind = strchr(line, ' ') + 1;
    for (size_t i = 0; i < TC_COUNT_OF(kinds); i++) {
        if (strncmp(kind, kinds[i][0], strlen(kinds[i][0])) != 0)
            continue;
        signpost_append(events, "%s%s", events->size ? ", " : "", kinds[i][1]);
        const char *name = strstr(line, " name=\"");
        if (name)
            signpost_append(events, " %.*s", (int)strcspn(name + 7, "\""), name + 7);
        const char *time = strstr(line, " time=");
        char *point = NULL;
        const long long seconds = time ? strtoll(time + 6, &point, 10) : 0;
        if (time)
            signpost_append(events, "@%lld", seconds * 1000000000 + strtoll(point + 1, NULL, 10));
        if (i < 2)
            signpost_append(events, "#%ld", strtol(strstr(line, " id=") + 4, NULL, 10));
    }
}

void signpost_expect_events(const char *expected)
{
    tc_buffer events = {0};
    tc_buffer line = {0};
    signpost_append(&events, "%s", "");
    for (const char *at = dump_of(&signpost_got); *at; at = strchr(at, '\n') + 1) {
        const size_t size = strcspn(at, "\n");
        line.size = 0;
        signpost_append(&line, "%.*s", size < 1000 ? (int)size : 1000, at);
        summarise((const char *)line.data, &events);
    }
    cr_expect(strcmp((const char *)events.data, expected) == 0, "got %s, not %s", events.data,
              expected);
    tc_buffer_free(&line);
    tc_buffer_free(&events);
}

void signpost_expect_in_dump(const char *part)
{
    cr_expect_not_null(strstr(dump_of(&signpost_got), part), "no %s in\n%.2000s", part,
                       dump_of(&signpost_got));
}

void signpost_expect_finding(tc_finding finding, uint64_t count, uint64_t first_line)
{
    const tc_tally *tally = &signpost_got.findings[finding];
    cr_expect(tally->count == count && tally->first_line == first_line,
              "%s: %" PRIu64 " from line %" PRIu64 ", not %" PRIu64 " from %" PRIu64,
              tc_finding_describe(finding)->key, tally->count, tally->first_line, count,
              first_line);
}

void signpost_expect_no_damage(void)
{
    cr_expect_eq(tc_count_findings(&signpost_got, TC_DAMAGE), 0);
}

void signpost_expect_refusal(const char *text, const char *cause)
{
    tc_try(&signpost_got, (tc_bytes){(const uint8_t *)text, strlen(text)}, (tc_trial){0});
    cr_expect(signpost_got.status == TC_ERR_FORMAT && strstr(signpost_got.error.message, cause),
              "status %d: %s", signpost_got.status, signpost_got.error.message);
}
