#include "tests/parser/json_harness.h"

#include "tests/support/json.h"

#include <criterion/criterion.h>
#include <string.h>

static void append_requoted(tc_buffer *buffer, const char *text)
{
    uint8_t *to = tc_buffer_push(buffer, strlen(text));
    if (!to) {
        cr_assert_fail("out of memory");
        return;
    }
    for (; *text; text++)
        *to++ = *text == '\'' ? '"' : (uint8_t)*text;
    *to = 0;
}

void json_append(json_case *c, const char *text)
{
    append_requoted(&c->input, text);
}

void json_repeat(json_case *c, const char *text, size_t count)
{
    for (size_t i = 0; i < count; i++)
        json_append(c, text);
}

void json_try(json_case *c, const char *text, tc_trial trial)
{
    if (text) {
        c->input.size = 0;
        json_append(c, text);
    }
    tc_try(&c->got, tc_buffer_bytes(&c->input), trial);
}

void json_convert(json_case *c, const char *text)
{
    /* Not a copy, so that the output shows the records. */
    json_try(c, text, (tc_trial){.to = "json", .stream = true, .repair = true, .no_rebase = true});
    cr_assert_eq(c->got.status, TC_OK, "%s", c->got.error.message);
    cJSON_Delete(tc_parse_json(&c->got.output));
}

bool json_output_has(const json_case *c, const char *part)
{
    tc_buffer wanted = {0};
    append_requoted(&wanted, part);
    const bool is_there =
        wanted.data && strstr((const char *)c->got.output.data, (const char *)wanted.data);
    tc_buffer_free(&wanted);
    return is_there;
}

void json_expect(const json_case *c, const char *part)
{
    cr_expect(json_output_has(c, part), "no %s in %.2000s", part, c->got.output.data);
}

void json_expect_events(const json_case *c, const char *events)
{
    tc_buffer wanted = {0};
    append_requoted(&wanted, *events ? "'traceEvents':[\n" : "'traceEvents':[");
    for (; *events; events++)
        append_requoted(&wanted, *events == '\n' ? ",\n" : (char[]){*events, 0});
    append_requoted(&wanted, "\n]");
    json_expect(c, (const char *)wanted.data);
    tc_buffer_free(&wanted);
}

void json_expect_finding(const json_case *c, tc_finding finding, uint64_t count, uint64_t line)
{
    const tc_finding_info *info = tc_finding_describe(finding);
    const tc_tally *tally = &c->got.findings[finding];
    cr_expect(tally->count == count && tally->first_line == line, "%s: %lu, on line %lu, in %s",
              info->key, (unsigned long)tally->count, (unsigned long)tally->first_line,
              c->input.data);
    cr_expect_eq(tc_count_findings(&c->got, TC_DAMAGE) + tc_count_findings(&c->got, TC_QUIRK),
                 info->severity <= TC_QUIRK ? count : 0, "in %s", c->input.data);
}

void json_case_free(json_case *c)
{
    tc_buffer_free(&c->input);
    tc_outcome_free(&c->got);
}
