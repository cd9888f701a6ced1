/* What the options that cut, split and merge accept, say and leave on disk. */
#include "tests/cli/harness.h"

#include <signal.h>
#include <time.h>

CLI_SUITE(editing);

static void expect_usage_error(const ending *result, const char *cause)
{
    EXPECT_STATUS(result, 2);
    EXPECT_HAS(result->err.text, cause);
    cr_expect_eq(count_files(), 0);
}

Test(editing, times_need_a_unit_and_whole_nanoseconds)
{
    static const char *const wrong[] = {"5", "1.5ns", "-1s", "1sec", "@", "1e30s", ""};
    for (size_t i = 0; i < sizeof wrong / sizeof wrong[0]; i++)
        expect_usage_error(RUN(DEMO, "-o", "a.json", "--begin", wrong[i]), "a time with a unit");
}

Test(editing, spellings_of_one_time_give_one_result)
{
    static const char *const same[] = {"2000ns", "2US", "2\xc2\xb5s", "0.002ms", "2e-6s", "+2us"};
    EXPECT_STATUS(RUN(DEMO, "-o", "expected.json", "--begin", "0", "--end", "2us"), 0);
    for (size_t i = 0; i < sizeof same / sizeof same[0]; i++)
        expect_same_bytes(RUN(DEMO, "--to", "json", "--end", same[i])->out, "expected.json");
}

Test(editing, wrong_usage_is_explained)
{
    expect_usage_error(RUN(DEMO, "-o", "a.json", "--begin", "2s", "--end", "1s"), "later than");
    expect_usage_error(RUN("check", DEMO, "--name", "a"), "does not apply to check");
    expect_usage_error(RUN(DEMO, "-o", "a.json", "--every", "1s"), "does not apply");
    expect_usage_error(RUN("split", DEMO, "-o", "a.json"), "either --every");
    expect_usage_error(RUN("split", DEMO, "-o", "a.json", "--every=1s", "--size=1M"), "either");
    expect_usage_error(RUN("split", DEMO, "--to", "json", "--every=1s"), "a file name");
    expect_usage_error(RUN(DEMO, DEMO, "-o", "a.json", "--shift", "b=1s"), "none of the inputs");
    expect_usage_error(RUN(DEMO, DEMO, "-o", "a.json", "--align", "end"), "start or none");
    expect_usage_error(RUN("-", "-", "-o", "a.json"), "given twice");
}

Test(editing, a_filter_that_leaves_nothing_says_so)
{
    const ending *result = RUN(DEMO, "-o", "a.json", "--name", "no such name");
    EXPECT_STATUS(result, 0);
    EXPECT_HAS(result->err.text, "warning: the filters leave no events");
    EXPECT_HAS(RUN(DEMO, "-o", "a.json", "--begin", "1h")->err.text, "leave no events");
    cr_expect_null(strstr(RUN(DEMO, "-o", "a.json", "--name", "*")->err.text, "leave no events"));
}

Test(editing, what_a_cut_or_merge_leaves_out_or_assumes_is_said)
{
    write_file("flow.json", "{\"other\":1,\"traceEvents\":["
                            "{\"ph\":\"s\",\"name\":\"f\",\"id\":1,\"ts\":1},"
                            "{\"ph\":\"f\",\"name\":\"f\",\"id\":1,\"ts\":9,\"bp\":\"e\"}]}");
    EXPECT_HAS(RUN("flow.json", "-o", "a.json", "--end", "5us")->err.text, "has no other end");
    const ending *merged = RUN(DEMO, "flow.json", "-o", "a.json");
    EXPECT_HAS(merged->err.text, "flow.json: warning: a blob of Perfetto packets or a top-level");
    EXPECT_HAS(merged->err.text, "2 inputs: note: not every input has a wall-clock anchor");
}

Test(editing, arguments_that_fall_between_two_pieces_are_counted)
{
    write_file("in.json", "[{\"ph\":\"B\",\"name\":\"a\",\"ts\":0},"
                          "{\"ph\":\"b\",\"name\":\"b\",\"id\":1,\"ts\":0},"
                          "{\"ph\":\"i\",\"name\":\"i\",\"ts\":4},"
                          "{\"ph\":\"E\",\"ts\":4,\"args\":{\"m\":1}},"
                          "{\"ph\":\"e\",\"name\":\"b\",\"id\":1,\"ts\":4,\"args\":{\"n\":1}}]");
    EXPECT_HAS(RUN("split", "in.json", "-o", "part.json", "--sort", "--every=4us")->err.text,
               "argument of this record (once");
    cr_expect_null(strstr(
        RUN("split", "in.json", "-o", "part.json", "--sort", "--every=3us")->err.text, "argument"));
}

Test(editing, pieces_are_numbered_before_the_extension)
{
    EXPECT_STATUS(RUN("split", DEMO, "-o", "my.part.json.gz", "--every", "1h"), 0);
    EXPECT_STATUS(RUN("split", DEMO, "-o", ".hidden", "--to", "fxt", "--size", "1G"), 0);
    cr_expect_eq(access("my.part-001.json.gz", F_OK), 0);
    cr_expect_eq(access(".hidden-001", F_OK), 0);
    cr_expect_eq(count_files(), 2);
}

Test(editing, pieces_of_an_earlier_split_are_pointed_out)
{
    write_file("part-002.json", "old");
    EXPECT_HAS(RUN("split", DEMO, "-o", "part.json", "--every", "1h")->err.text,
               "part-002.json: warning");
    expect_file_text("part-002.json", "old");
}

Test(editing, a_split_that_fails_leaves_the_old_pieces_and_no_new_one)
{
    write_file("part-001.json", "old");
    write_file("in.json", "[{\"ph\":\"X\",\"name\":\"a\",\"ts\":0,\"dur\":3}]");
    cr_assert_eq(mkdir("part-003.json", S_IRWXU), 0);
    expect_failure(RUN("split", "in.json", "-o", "part.json", "--every", "1us"), "part-003.json",
                   "cannot write");
    expect_file_text("part-001.json", "old");
    cr_expect_eq(count_files(), 3);
    cr_assert_eq(rmdir("part-003.json"), 0);
}

static void pause_briefly(void)
{
    (void)nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
}

Test(editing, too_many_pieces_are_refused_before_they_are_written)
{
    /* To write this piece would fail in another way. */
    cr_assert_eq(mkdir("part-002.json", S_IRWXU), 0);
    write_file("in.json", "[{\"ph\":\"X\",\"name\":\"a\",\"ts\":0,\"dur\":1e9}]");
    const char *const *commands[] = {
        ARGS("split", "in.json", "-o", "part.json", "--every=1ns"),
        ARGS("split", "in.json", "-o", "part.json", "--every=1ns", "--sort"),
        ARGS("split", "in.json", "-o", "part.json", "--every=1us", "--end=9999001ns")};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        expect_failure(RUN_WITH(.args = commands[i]), "in.json", "over the limit of 9999 pieces");
    expect_failure(RUN("split", "in.json", "-o", "part.json", "--every=1us", "--end=9999us"),
                   "part-002.json", "cannot write");
    cr_expect_eq(count_files(), 2);
}

Test(editing, stretches_that_get_no_piece_do_not_count_towards_the_limit)
{
    write_file("in.json", "[{\"ph\":\"X\",\"name\":\"long\",\"ts\":-5,\"dur\":1e9},"
                          "{\"ph\":\"X\",\"name\":\"a\",\"ts\":-5,\"dur\":2},"
                          "{\"ph\":\"E\",\"name\":\"stray\",\"ts\":0,\"tid\":2},"
                          "{\"ph\":\"X\",\"name\":\"a\",\"ts\":1e8,\"dur\":1}]");
    const ending *result =
        RUN("split", "in.json", "-o", "part.fxt", "--every=1us", "--name=a", "--begin=@-4us");
    EXPECT_HAS(result->err.text, "(2 pieces");
    cr_expect_null(strstr(result->err.text, "2 times"), "%s", result->err.text);
}

static void write_slices(int count, int length)
{
    FILE *trace = fopen("in.json", "w");
    cr_assert_not_null(trace);
    for (int i = 0; i < count; i++)
        (void)fprintf(trace, "{\"ph\":\"X\",\"name\":\"a\",\"tid\":%d,\"ts\":%d,\"dur\":%d}\n", i,
                      i, length);
    cr_assert_eq(fclose(trace), 0);
}

Test(editing, pieces_that_are_mostly_repeats_are_pointed_out)
{
    static const char *const outputs[] = {"part.json", "part.fxt"};
    for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++) {
        write_slices(1000, 1000);
        const ending *result = RUN("split", "in.json", "-o", outputs[i], "--every=20us");
        EXPECT_STATUS(result, 0);
        EXPECT_HAS(result->err.text, "note: the pieces are far larger than the input");
        write_slices(1000, 1);
        result = RUN("split", "in.json", "-o", outputs[i], "--every=20us");
        cr_expect_null(strstr(result->err.text, "far larger"));
    }
}

static bool is_old_piece(int number)
{
    char path[32];
    struct stat file;
    (void)snprintf(path, sizeof path, "part-%03d.json", number);
    cr_assert_eq(stat(path, &file), 0);
    return file.st_size == 0;
}

Test(editing, a_signal_while_pieces_take_their_names_leaves_no_old_one)
{
    enum {
        PIECES = 500
    };
    write_slices(1, PIECES);
    for (int number = 1; number <= PIECES; number++) {
        char path[32];
        (void)snprintf(path, sizeof path, "part-%03d.json", number);
        write_file(path, "");
    }
    const process program =
        start_program((launch){.args = ARGS("split", "in.json", "-o", "part.json", "--every=1us")});
    while (is_old_piece(1) && is_old_piece(PIECES))
        pause_briefly();
    cr_assert_eq(kill(program.pid, SIGTERM), 0);
    finish_program(program);
    for (int number = 1; number <= PIECES; number++)
        cr_assert_not(is_old_piece(number), "piece %d", number);
    cr_expect_eq(count_files(), PIECES + 1);
}

Test(editing, a_piece_that_cannot_take_its_name_brings_the_old_ones_back)
{
    write_slices(1, 4);
    write_file("part-002.json", "old");
    /* The program stops at this piece, to wait for a reader. */
    cr_assert_eq(mkfifo("part-004.json", S_IRWXU), 0);
    const process program = start_program(
        (launch){.args = ARGS("split", "in.json", "-qo", "part.json", "--every=1us")});
    while (count_files() < 6)
        pause_briefly();
    cr_assert_eq(mkdir("part-001.json", S_IRWXU), 0);
    (void)read_file("part-004.json");
    expect_failure(finish_program(program), "part-001.json", "into place");
    expect_file_text("part-002.json", "old");
    cr_expect_eq(count_files(), 4);
}

Test(editing, a_signal_removes_every_draft_of_a_split)
{
    write_file("in.json", "[{\"ph\":\"X\",\"name\":\"a\",\"ts\":0,\"dur\":4}]");
    /* The program stops at this piece, to wait for a reader. */
    cr_assert_eq(mkfifo("part-004.json", S_IRWXU), 0);
    const process program =
        start_program((launch){.args = ARGS("split", "in.json", "-o", "part.json", "--every=1us")});
    while (count_files() < 5)
        pause_briefly();
    cr_assert_eq(kill(program.pid, SIGTERM), 0);
    cr_expect_eq(finish_program(program)->signal, SIGTERM);
    cr_expect_eq(count_files(), 2);
}

Test(editing, a_piece_that_cannot_fit_is_written_with_a_warning)
{
    write_file("in.json", "[{\"ph\":\"X\",\"name\":\"a\",\"ts\":0,\"dur\":3}]");
    const ending *result = RUN("split", "in.json", "-o", "part.json", "--size", "10");
    EXPECT_STATUS(result, 0);
    EXPECT_HAS(result->err.text, "a piece is larger than --size");
    cr_expect_eq(count_files(), 2);
}

Test(editing, a_size_that_the_open_slices_would_fill_is_refused)
{
    FILE *trace = fopen("in.json", "w");
    cr_assert_not_null(trace);
    for (int i = 0; i < 1000; i++)
        (void)fprintf(trace, "{\"ph\":\"B\",\"name\":\"deep\",\"ts\":%d}\n", i);
    cr_assert_eq(fclose(trace), 0);
    expect_failure(RUN("split", "in.json", "-o", "part.fxt", "--size", "1K"), "in.json",
                   "ask for a larger --size");
    cr_expect_eq(count_files(), 1);
}

Test(editing, a_merge_names_the_input_that_is_at_fault)
{
    const ending *result = RUN(DEMO, DAMAGED, DEMO, "-q", "-o", "all.json");
    EXPECT_STATUS(result, 3);
    EXPECT_HAS(result->err.text, "damaged-garbage.fxt: damage");
    cr_expect_null(strstr(result->err.text, "demo.ftf"));
    write_file("all.json", "old");
    expect_failure(RUN(DEMO, "missing.fxt", "-q", "-o", "all.json"), "missing.fxt", "cannot open");
    EXPECT_STATUS(RUN(DEMO, QUIRKY, "--strict", "-o", "all.json"), 1);
    expect_file_text("all.json", "old");
}

Test(editing, only_inputs_with_the_same_name_are_labelled_by_their_paths)
{
    write_file("a.json", "[{\"ph\":\"i\",\"name\":\"i\",\"pid\":1,\"ts\":0}]");
    append_copies("b.json", "a.json", 1);
    const ending *result = RUN("./a.json", "./b.json", "././a.json", "--to", "json");
    EXPECT_HAS(result->out.text, "pid 1 (./a.json)");
    EXPECT_HAS(result->out.text, "pid 1 (b.json)");
    EXPECT_HAS(result->out.text, "pid 1 (././a.json)");
}

Test(editing, no_input_of_a_merge_or_split_is_overwritten)
{
    append_copies("part-001.fxt", DEMO, 1);
    expect_failure(RUN(DEMO, "part-001.fxt", "-q", "-o", "part-001.fxt"), "part-001.fxt",
                   "is the input");
    expect_failure(RUN("split", "part-001.fxt", "-o", "part.fxt", "--every=1h"), "part-001.fxt",
                   "is the input");
    expect_same_bytes(read_file("part-001.fxt"), DEMO);
}
