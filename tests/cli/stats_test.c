/* How `stats` ends. tests/acceptance judges its figures. */
#include "tests/cli/harness.h"

CLI_SUITE(stats_command);

Test(stats_command, damage_is_reported_beside_the_figures)
{
    const ending *result = RUN("stats", DAMAGED);
    EXPECT_STATUS(result, 3);
    EXPECT_HAS(result->out.text, "Most self time");
    EXPECT_HAS(result->err.text, "damage");
}

Test(stats_command, a_failure_prints_no_figures)
{
    const ending *result = RUN("stats", "--strict", "--json", DAMAGED);
    EXPECT_STATUS(result, 1);
    cr_expect_eq(result->out.size, 0);
    expect_failure(RUN("stats", "missing.fxt"), "missing.fxt", "No such file");
}

Test(stats_command, an_argument_that_no_slice_has_is_pointed_out)
{
    const ending *result = RUN("stats", DEMO, "--rate", "bites");
    EXPECT_STATUS(result, 0);
    EXPECT_HAS(result->err.text, "no slice has a numeric argument named 'bites'");
    cr_expect_str_empty(RUN("stats", DEMO, "--rate", "rows")->err.text);
}

Test(stats_command, a_filter_that_changes_self_times_is_pointed_out)
{
    const char *trace = FIXTURE("thumbnails.fxt");
    EXPECT_HAS(RUN("stats", trace, "--exclude-name", "memcpy*")->err.text, "parent's self time");
    cr_expect_str_empty(RUN("stats", trace, "--only", "resize")->err.text);
    cr_expect_str_empty(RUN("stats", trace, "--inside", "resize")->err.text);
    cr_expect_str_empty(RUN("stats", trace, "--slowest", "resize")->err.text);
    cr_expect_str_empty(RUN("stats", trace, "--tid", "5203", "--for", "50ms")->err.text);
}

Test(stats_command, options_that_match_nothing_are_pointed_out)
{
    EXPECT_HAS(RUN("stats", DEMO, "--only", "absent")->err.text, "--only matches no name");
    EXPECT_HAS(RUN("slowest", DEMO, "--only", "absent")->err.text, "--only matches no name");
    EXPECT_HAS(RUN("stats", DEMO, "--name-by", "absent")->err.text, "no event has the argument");
}

Test(stats_command, a_quirk_of_many_inputs_is_said_once_and_damage_each_time)
{
    const ending *result = RUN("stats", QUIRKY, QUIRKY, QUIRKY);
    EXPECT_HAS(result->err.text, "2 more inputs: warning: the trace does not start");
    result = RUN("stats", DAMAGED, DEMO, DAMAGED);
    EXPECT_STATUS(result, 3);
    cr_expect_null(strstr(result->err.text, "more input: damage"));
    expect_failure(RUN("stats", DEMO, "missing.fxt"), "missing.fxt", "No such file");
}

Test(stats_command, wrong_usage)
{
    EXPECT_STATUS(RUN("stats", "-", "-"), 2);
    EXPECT_STATUS(RUN("stats", DEMO, "--top", "0"), 2);
    EXPECT_STATUS(RUN("stats", DEMO, "--rate="), 2);
    EXPECT_STATUS(RUN(DEMO, "-o", "out.svg", "--top", "3"), 2);
}
