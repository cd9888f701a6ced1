#include "tests/cli/harness.h"

#include <fcntl.h>
#include <stdint.h>

CLI_SUITE(cli_usage);

static void expect_wrong_usage(const ending *result, const char *cause)
{
    EXPECT_STATUS(result, 2);
    EXPECT_HAS(result->err.text, cause);
    EXPECT_HAS(result->err.text, "--help");
    cr_expect_eq(result->out.size, 0);
    cr_expect_eq(count_files(), 0);
}

Test(cli_usage, help_and_version_go_to_standard_output)
{
    const ending *result = RUN("check", "--help");
    EXPECT_STATUS(result, 0);
    EXPECT_HAS(result->out.text, "Examples:");
    EXPECT_HAS(result->out.text, "--tick-rate HZ");
    EXPECT_HAS(result->out.text, ".perfetto-trace");
    cr_expect_eq(result->err.size, 0);

    result = RUN("--version");
    EXPECT_STATUS(result, 0);
    cr_expect_eq(strncmp(result->out.text, "traceconv ", 10), 0);
    cr_expect_eq(count_lines(result->out.text), 1);
}

Test(cli_usage, wrong_options_are_named)
{
    expect_wrong_usage(RUN(DEMO, "-o", "a.json", "--fast"), "'--fast'");
    expect_wrong_usage(RUN(DEMO, "-o", "a.json", "-qx"), "'-qx'");
    expect_wrong_usage(RUN(DEMO, "-o", "a.json", "-xq"), "'-xq'");
    expect_wrong_usage(RUN(DEMO, "--out", "a.json"), "unknown option '--out'");
    expect_wrong_usage(RUN(DEMO, "-o"), "--output needs");
    expect_wrong_usage(RUN(DEMO, "--to"), "--to needs");
    expect_wrong_usage(RUN(DEMO, "-o", ""), "--output needs");
    expect_wrong_usage(RUN(DEMO, "-o", "a.json", "--sort=yes"), "--sort takes no value");
    expect_wrong_usage(RUN(DEMO, "-o", "a.json", "--to", "xml"), "'xml'");
    expect_wrong_usage(RUN(DEMO, "-o", "a.json", "--from", "\033"), "'\\x1b'");
    expect_wrong_usage(RUN(DEMO, "-o", "a.svg", "--repair"), "only to FXT");
    expect_wrong_usage(RUN(DEMO, "-o", "a.json", "--json"), "--json does not apply");
    expect_wrong_usage(RUN("check", DEMO, "-o", "a.json"), "--output does not apply to check");
}

Test(cli_usage, wrong_files_are_explained)
{
    expect_wrong_usage(RUN("-q"), "no input");
    expect_wrong_usage(RUN("check"), "no input");
    expect_wrong_usage(RUN(DEMO), "no output");
    expect_wrong_usage(RUN(DEMO, "a.json"), "put -o before the output");
    expect_wrong_usage(RUN("dump", DEMO, DEMO), "one input");
    expect_wrong_usage(RUN("json", DEMO, "a.json", "b.json"), "too many files");
    expect_wrong_usage(RUN("json", DEMO, "--to", "fxt"), "given twice");
    expect_wrong_usage(RUN(DEMO, "-o", "a.txt"), "'a.txt'");
    expect_wrong_usage(RUN(DEMO, "-o", "a.gz"), "--to");
    expect_wrong_usage(RUN(DEMO, "-o", "-"), "--to");
}

Test(cli_usage, options_go_anywhere_in_any_spelling)
{
    cr_assert_eq(setenv("POSIXLY_CORRECT", "1", 1), 0);
    EXPECT_STATUS(RUN("--output=a.fxt", "--jobs=3", "--from=fxt", DEMO), 0);
    EXPECT_STATUS(RUN("-qj1", DEMO, "-ob.fxt"), 0);
    EXPECT_STATUS(RUN("-j", "2", "check", DEMO, "--strict"), 0);
    expect_same_bytes(read_file("a.fxt"), DEMO);
    expect_same_bytes(read_file("b.fxt"), DEMO);
}

Test(cli_usage, after_two_dashes_everything_is_a_file)
{
    append_copies("-q", DEMO, 1);
    append_copies("check", DEMO, 1);
    expect_same_bytes(RUN("--to", "fxt", "--", "-q")->out, DEMO);
    expect_same_bytes(RUN("--to", "fxt", "--", "check")->out, DEMO);
    EXPECT_STATUS(RUN("check", "--", "-q", "check"), 0);
}

Test(cli_usage, bad_amounts_are_refused)
{
    static const char *const rates[] = {
        "",     "0",      "-1", "1.5", "1e",   "1e-1",  "1.0000001MHz", "18446744073709551616",
        "1e20", "1e9999", "Hz", "3MB", "0x10", "1.2.3",
    };
    for (size_t i = 0; i < sizeof rates / sizeof *rates; i++)
        expect_wrong_usage(RUN("check", DEMO, "--tick-rate", rates[i]), "--tick-rate needs");
    expect_wrong_usage(RUN("check", DEMO, "-j0"), "--jobs needs");
    expect_wrong_usage(RUN("check", DEMO, "-j", "2k"), "--jobs needs");
    expect_wrong_usage(RUN("check", DEMO, "-j", "4294967296"), "--jobs needs");
    expect_wrong_usage(RUN("json", DEMO, "--memory", "12X"), "--memory needs");
    expect_wrong_usage(RUN("json", DEMO, "--memory", "99999999999G"), "--memory needs");
}

Test(cli_usage, sizes_take_suffixes)
{
    static const char *const sizes[] = {"1000000", "512k", "64M", "64MB", "0.1GiB"};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        EXPECT_STATUS(RUN("json", DEMO, "--sort", "--memory", sizes[i]), 0);
}

Test(cli_usage, a_tick_rate_is_read_exactly)
{
    /* The magic record, then an instant at 4,800,000,000 ticks on an inline thread. */
    static const uint64_t words[] = {0x0016547846040010, 0x44, 4800000000, 1, 2};
    const int fd = open_file("ticks.fxt", O_WRONLY | O_CREAT);
    cr_assert(write(fd, words, sizeof words) == sizeof words && close(fd) == 0);

    static const char *const cases[][2] = {
        {"2400000000", " time=2.000000000 "},
        {"2.4e9", " time=2.000000000 "},
        {"2.4GHz", " time=2.000000000 "},
        {"24MHz", " time=200.000000000 "},
        {"4.8khz", " time=1000000.000000000 "},
        {"10E-1Hz", " time=4800000000.000000000 "},
        {"18446744073709551615", " time=0.000000000 "},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const ending *result = RUN("dump", "ticks.fxt", "--tick-rate", cases[i][0]);
        EXPECT_HAS(result->out.text, cases[i][1]);
    }
}

Test(cli_usage, an_unknown_command_is_called_that)
{
    const ending *result = RUN("stast", DEMO, "--top", "3");
    EXPECT_STATUS(result, 2);
    EXPECT_HAS(result->err.text, "unknown command 'stast'; did you mean 'traceconv stats'?");
    EXPECT_HAS(RUN("slow", DEMO)->err.text, "'traceconv slowest'");
    EXPECT_HAS(RUN("compare", DEMO, DEMO)->err.text, "'traceconv diff'");
    EXPECT_HAS(RUN("spilt", DEMO, "-o", "part.fxt")->err.text, "'traceconv split'");
    EXPECT_HAS(RUN("frobnicate")->err.text, "the commands are open, check, dump, stats");
}

Test(cli_usage, a_file_is_not_taken_for_an_unknown_command)
{
    expect_failure(RUN("stat", "-o", "out.json"), "stat", "No such file");
    expect_failure(RUN("absent", DEMO, "-o", "out.json"), "absent", "No such file");
    append_copies("stat", DEMO, 1);
    EXPECT_STATUS(RUN("stat", DEMO, "-o", "out.json"), 0);
}
