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

Test(stats_command, wrong_usage)
{
    EXPECT_STATUS(RUN("stats", DEMO, DEMO), 2);
    EXPECT_STATUS(RUN("stats", DEMO, "--top", "0"), 2);
    EXPECT_STATUS(RUN("stats", DEMO, "--rate="), 2);
    EXPECT_STATUS(RUN(DEMO, "-o", "out.svg", "--top", "3"), 2);
}
