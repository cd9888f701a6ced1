#include "tests/cli/harness.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>

CLI_SUITE(cli_output);

static mode_t mode_of(const char *path)
{
    struct stat file;
    cr_assert(lstat(path, &file) == 0);
    return file.st_mode;
}

static void expect_only_the_old_file(void)
{
    expect_file_text("old.json", "old");
    cr_expect_eq(count_files(), 1);
}

Test(cli_output, a_new_file_honours_the_umask_and_an_old_one_keeps_its_permissions)
{
    umask(027);
    EXPECT_STATUS(RUN(DEMO, "-o", "a.fxt"), 0);
    cr_expect_eq(mode_of("a.fxt") & 0777, 0640);

    write_file("a.fxt", "old");
    cr_assert(chmod("a.fxt", 0764) == 0);
    EXPECT_STATUS(RUN(DEMO, "-o", "a.fxt"), 0);
    cr_expect_eq(mode_of("a.fxt") & 0777, 0764);
    expect_same_bytes(read_file("a.fxt"), DEMO);
    cr_expect_eq(count_files(), 1);
}

Test(cli_output, a_read_only_target_is_refused)
{
    write_file("old.json", "old");
    cr_assert(chmod("old.json", 0444) == 0);
    expect_failure(RUN(DEMO, "-o", "old.json"), "old.json", "read-only");
    expect_only_the_old_file();
}

Test(cli_output, an_impossible_target_is_named)
{
    cr_assert(mkdir("folder.json", 0777) == 0 && symlink("loop.json", "loop.json") == 0);
    expect_failure(RUN(DEMO, "-o", "folder.json"), "folder.json", "directory");
    expect_failure(RUN(DEMO, "-o", "loop.json"), "loop.json", "symbolic links");
    expect_failure(RUN(DEMO, "-o", "missing/a.json"), "missing/a.json", "No such file");
    cr_expect_eq(count_files(), 2);
}

Test(cli_output, the_longest_name_works)
{
    char name[256] = {0};
    memset(name, 'n', sizeof name - 1);
    EXPECT_STATUS(RUN("fxt", DEMO, name), 0);
    expect_same_bytes(read_file(name), DEMO);
}

Test(cli_output, symbolic_links_are_followed_even_if_they_dangle)
{
    cr_assert(mkdir("folder", 0777) == 0);
    cr_assert(symlink("folder/second", "first.fxt") == 0 && symlink("real", "folder/second") == 0);
    EXPECT_STATUS(RUN(DEMO, "-o", "first.fxt"), 0);
    expect_same_bytes(read_file("folder/real"), DEMO);

    EXPECT_STATUS(RUN(DAMAGED, "--strict", "-o", "first.fxt"), 1);
    expect_same_bytes(read_file("folder/real"), DEMO);
    EXPECT_STATUS(RUN(QUIRKY, "-o", "first.fxt"), 0);
    expect_same_bytes(read_file("folder/real"), QUIRKY);
    cr_expect(S_ISLNK(mode_of("first.fxt")) && S_ISLNK(mode_of("folder/second")));
}

Test(cli_output, a_fifo_and_a_device_are_written_in_place)
{
    cr_assert(mkfifo("fifo.fxt", 0666) == 0);
    const process program = start_program((launch){.args = ARGS(DEMO, "-o", "fifo.fxt")});
    expect_same_bytes(read_file("fifo.fxt"), DEMO);
    EXPECT_STATUS(finish_program(program), 0);
    cr_assert(S_ISFIFO(mode_of("fifo.fxt")));

    EXPECT_STATUS(RUN("json", DEMO, "/dev/null"), 0);
    cr_expect(S_ISCHR(mode_of("/dev/null")));
}

Test(cli_output, dev_stdout_is_the_descriptor_and_not_its_file)
{
    expect_same_bytes(RUN("fxt", DEMO, "/dev/stdout")->out, DEMO);

    append_copies("log", QUIRKY, 1);
    append_copies("expected", QUIRKY, 1);
    append_copies("expected", DEMO, 1);
    const int log = open_file("log", O_WRONLY | O_APPEND);
    EXPECT_STATUS(RUN_WITH(ARGS("fxt", DEMO, "/dev/stdout"), .out = log), 0);
    expect_same_bytes(read_file("log"), "expected");
}

Test(cli_output, the_input_is_never_overwritten)
{
    append_copies("in", DEMO, 1);
    cr_assert(link("in", "hard") == 0 && symlink("in", "soft") == 0);
    static const char *const names[] = {"in", "./in", "hard", "soft"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        expect_failure(RUN("json", "in", names[i]), names[i], "is the input");
        expect_failure(RUN("json", names[i], "in"), "in", "is the input");
    }
    expect_failure(RUN_WITH(ARGS("json", "-", "in"), .in = open_file("in", O_RDONLY)), "in",
                   "is the input");
    expect_failure(RUN_WITH(ARGS("dump", "in"), .out = open_file("in", O_WRONLY | O_APPEND)),
                   "standard output", "is the input");
    expect_failure(RUN_WITH(ARGS("json", "in", "/dev/stdout"), .out = open_file("in", O_RDWR)),
                   "standard output", "is the input");
    expect_same_bytes(read_file("in"), DEMO);
    cr_expect_eq(count_files(), 3);
}

Test(cli_output, no_command_prints_into_its_input)
{
    append_copies("in", DEMO, 1);
    const char *first = DEMO;
    const char *const *commands[] = {ARGS("stats", "in"),
                                     ARGS("stats", "--json", "-"),
                                     ARGS("check", first, "in"),
                                     ARGS("check", "--json", "in"),
                                     ARGS(first, "in", "--to", "json"),
                                     ARGS("split", "in", "-o", "a.json", "--every=1h")};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        expect_failure(RUN_WITH(commands[i], .in = open_file("in", O_RDONLY),
                                .out = open_file("in", O_WRONLY | O_APPEND)),
                       "standard output", "is the input");
        EXPECT_STATUS(RUN_WITH(commands[i], .in = open_file("in", O_RDONLY),
                               .err = open_file("in", O_WRONLY | O_APPEND)),
                      1);
    }
    expect_same_bytes(read_file("in"), DEMO);
    cr_expect_eq(count_files(), 1);
}

Test(cli_output, no_text_for_people_has_a_control_of_the_trace)
{
    write_file("in.json",
               "[{\"ph\":\"X\",\"name\":\"a\\u009bb\\u202ec\\u007fd\",\"ts\":0,\"dur\":1}]");
    cr_expect_str_eq(RUN("in.json", "--to", "folded")->out.text, "a b c d 1000\n");
    EXPECT_HAS(RUN("in.json", "--to", "svg")->out.text, "a b c d");
    EXPECT_HAS(RUN("stats", "--json", "in.json")->out.text, "a\\u009bb\\u202ec\\u007fd");
    EXPECT_HAS(RUN("stats", "in.json")->out.text, "a\\xc2\\x9bb");
    EXPECT_HAS(RUN("dump", "in.json")->out.text, "a\\xc2\\x9bb");
    EXPECT_HAS(RUN("check", "--json", "a\xc2\x9b.json")->out.text, "a\\u009b.json");
}

Test(cli_output, a_full_disk_is_a_failure)
{
    if (access("/dev/full", W_OK) != 0)
        cr_skip_test("there is no /dev/full");
    expect_failure(RUN("json", DEMO, "/dev/full"), "/dev/full", "No space left");
    expect_failure(RUN_WITH(ARGS("dump", DEMO), .out = open_file("/dev/full", O_WRONLY)),
                   "standard output", "No space left");
    expect_failure(RUN_WITH(ARGS("check", DEMO), .out = open_file("/dev/full", O_WRONLY)),
                   "standard output", "No space left");
    expect_failure(RUN_WITH(ARGS("--help"), .out = open_file("/dev/full", O_WRONLY)),
                   "standard output", "No space left");
}

Test(cli_output, a_file_size_limit_leaves_the_old_file)
{
    /* The profile of a coverage build would meet the limit too, and say so. */
    cr_assert_eq(setenv("LLVM_PROFILE_FILE", "/dev/null", 1), 0);
    write_file("old.json", "old");
    expect_failure(RUN_WITH(ARGS(DEMO, "-o", "old.json"), .file_size_limit = 1000), "old.json",
                   "too large");
    expect_only_the_old_file();
}

Test(cli_output, a_signal_leaves_the_old_file)
{
    write_file("old.json", "old");
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        int feed = -1;
        const process program =
            start_and_stall((launch){.args = ARGS("-", "-o", "old.json")}, &feed);
        cr_expect_eq(count_files(), 2);
        cr_assert(kill(program.pid, signals[i]) == 0);
        cr_expect_eq(finish_program(program)->signal, signals[i]);
        close(feed);
        expect_only_the_old_file();
    }
}

Test(cli_output, an_ignored_signal_stays_ignored)
{
    int feed = -1;
    const process program =
        start_and_stall((launch){ARGS("-", "-o", "a.json"), .ignored_signal = SIGHUP}, &feed);
    cr_assert(kill(program.pid, SIGHUP) == 0);
    close(feed);
    EXPECT_STATUS(finish_program(program), 0);
    cr_expect(S_ISREG(mode_of("a.json")));
}

Test(cli_output, a_failed_rename_leaves_no_draft)
{
    int feed = -1;
    const process program = start_and_stall((launch){.args = ARGS("-", "-qo", "a.json")}, &feed);
    cr_assert(mkdir("a.json", 0777) == 0);
    close(feed);
    expect_failure(finish_program(program), "a.json", "into place");
    cr_expect_eq(count_files(), 1);
}

static const ending *run_into_closed_pipe(launch how)
{
    int reading = -1;
    open_pipe(&reading, &how.out);
    close(reading);
    const ending *result = finish_program(start_program(how));
    cr_expect_str_eq(result->err.text, "");
    return result;
}

Test(cli_output, a_closed_pipe_ends_quietly)
{
    const char *const *commands[] = {ARGS("json", DEMO), ARGS("dump", DEMO), ARGS("check", DEMO)};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        cr_expect_eq(run_into_closed_pipe((launch){.args = commands[i]})->signal, SIGPIPE);
        EXPECT_STATUS(run_into_closed_pipe((launch){commands[i], .ignored_signal = SIGPIPE}), 1);
    }
}

Test(cli_output, messages_stay_out_of_the_output_when_standard_error_is_closed)
{
    EXPECT_STATUS(RUN_WITH(ARGS(DAMAGED, "-o", "a.fxt"), .close_err = true), 3);
    expect_same_bytes(read_file("a.fxt"), DAMAGED);
}
