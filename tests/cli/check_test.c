#include "tests/cli/harness.h"

#include <cjson/cJSON.h>

CLI_SUITE(cli_check);

Test(cli_check, failure_outranks_damage_and_damage_outranks_success)
{
    EXPECT_STATUS(RUN("check", DEMO, QUIRKY), 0);
    EXPECT_STATUS(RUN("check", DEMO, DAMAGED, DEMO), 3);
    EXPECT_STATUS(RUN("check", DAMAGED, "missing", DEMO), 1);
    EXPECT_STATUS(RUN("check", "missing", DAMAGED), 1);
    EXPECT_STATUS(RUN("check", "--strict", QUIRKY), 1);
    EXPECT_STATUS(RUN("check", "--strict", DAMAGED), 1);
}

Test(cli_check, each_file_gets_a_result_and_its_findings)
{
    const ending *result = RUN("check", "missing\n", DEMO, QUIRKY, DAMAGED);
    EXPECT_HAS(result->out.text, "missing\\n: failed: cannot open: No such file");
    EXPECT_HAS(result->out.text, "demo.ftf: ok: ");
    EXPECT_HAS(result->out.text, "\n  quirk no_magic: ");
    EXPECT_HAS(result->out.text, "damaged-garbage.fxt: damaged: ");
    EXPECT_HAS(result->out.text, "\n  damage unparsed: ");
    cr_expect_eq(result->err.size, 0);
}

Test(cli_check, quiet_lists_only_what_is_wrong)
{
    cr_expect_eq(RUN("check", "-q", DEMO, QUIRKY)->out.size, 0);
    cr_expect_eq(count_lines(RUN("check", "-q", DEMO, DAMAGED)->out.text), 2);
}

static const cJSON *field(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static const char *text_of(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(field(object, key));
    return text ? text : "(none)";
}

static double number_of(const cJSON *object, const char *key)
{
    return cJSON_GetNumberValue(field(object, key));
}

static void expect_damaged(const cJSON *file)
{
    cr_expect_str_eq(text_of(file, "result"), "damaged");
    const cJSON *finding = cJSON_GetArrayItem(field(file, "findings"), 0);
    cr_expect_str_eq(text_of(finding, "kind"), "unparsed");
    cr_expect_str_eq(text_of(finding, "severity"), "damage");
    cr_expect_str_eq(text_of(finding, "unit"), "bytes");
    cr_expect_eq(number_of(finding, "count"), 1);
    cr_expect_gt(number_of(finding, "first_offset"), 0);
    cr_expect_gt(number_of(finding, "amount"), 0);
}

Test(cli_check, json_has_the_documented_fields)
{
    const ending *result = RUN("check", "--json", DEMO, DAMAGED, "odd\"\n\xff");
    EXPECT_STATUS(result, 1);
    cJSON *report = cJSON_ParseWithOpts(result->out.text, NULL, true);
    const cJSON *files = field(report, "files");
    cr_assert_eq(cJSON_GetArraySize(files), 3);

    const cJSON *good = cJSON_GetArrayItem(files, 0);
    cr_expect_str_eq(text_of(good, "file"), DEMO);
    cr_expect_str_eq(text_of(good, "result"), "ok");
    cr_expect_gt(number_of(good, "events"), 0);
    cr_expect_gt(number_of(good, "records"), number_of(good, "events"));
    cr_expect(cJSON_IsArray(field(good, "findings")));
    cr_expect_null(field(good, "error"));

    expect_damaged(cJSON_GetArrayItem(files, 1));

    const cJSON *missing = cJSON_GetArrayItem(files, 2);
    cr_expect_str_eq(text_of(missing, "file"), "odd\"\n\xef\xbf\xbd");
    cr_expect_str_eq(text_of(missing, "result"), "failed");
    EXPECT_HAS(text_of(field(missing, "error"), "message"), "No such file");
    cJSON_Delete(report);
}
