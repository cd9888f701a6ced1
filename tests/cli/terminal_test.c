#include "tests/cli/harness.h"

#include <signal.h>

#define ERASED_LINE "\r\033[K"

CLI_SUITE(cli_terminal);

static contents show_on_terminal(const char *const *args, int status)
{
    int screen = -1;
    launch how = {.args = args};
    open_terminal(&screen, &how.out);
    const process program = start_program(how);
    const contents shown = read_all(screen);
    EXPECT_STATUS(finish_program(program), status);
    return shown;
}

Test(cli_terminal, text_goes_to_a_terminal_but_binary_does_not)
{
    cr_expect_gt(show_on_terminal(ARGS("json", DEMO), 0).size, 0);
    cr_expect_gt(show_on_terminal(ARGS("dump", DEMO), 0).size, 0);
    cr_expect_eq(show_on_terminal(ARGS("fxt", DEMO), 1).size, 0);
    cr_expect_eq(show_on_terminal(ARGS("json.gz", DEMO), 1).size, 0);
    cr_expect_eq(show_on_terminal(ARGS("perfetto", DEMO, "/dev/stdout"), 1).size, 0);
}

Test(cli_terminal, a_terminal_is_not_read_as_a_trace)
{
    int screen = -1;
    int device = -1;
    open_terminal(&screen, &device);
    expect_failure(RUN_WITH(ARGS("json", "-"), .in = device), "standard input", "is a terminal");
    close(screen);
}

/* Returns once a progress line has begun to appear. */
static process stall_until_progress(int *screen, int *feed)
{
    launch how = {.args = ARGS("-", "-o", "a.json")};
    open_terminal(screen, &how.err);
    const process program = start_and_stall(how, feed);
    char first = 0;
    cr_assert(read(*screen, &first, 1) == 1 && first == '\r');
    return program;
}

Test(cli_terminal, progress_appears_and_gives_way_to_the_summary)
{
    int screen = -1;
    int feed = -1;
    const process program = stall_until_progress(&screen, &feed);
    close(feed);
    const contents shown = read_all(screen);
    EXPECT_STATUS(finish_program(program), 0);
    EXPECT_HAS(shown.text, "B read, ");
    EXPECT_HAS(shown.text, ERASED_LINE "traceconv: standard input");
}

Test(cli_terminal, a_signal_erases_the_progress_line)
{
    int screen = -1;
    int feed = -1;
    const process program = stall_until_progress(&screen, &feed);
    cr_assert(kill(program.pid, SIGINT) == 0);
    const contents shown = read_all(screen);
    cr_expect_eq(finish_program(program)->signal, SIGINT);
    EXPECT_HAS(shown.text, ERASED_LINE);
    close(feed);
}

Test(cli_terminal, there_is_no_progress_when_quiet_or_off_a_terminal)
{
    int quiet_screen = -1;
    int screen = -1;
    int feeds[3];
    launch how = {.args = ARGS("-", "-qo", "quiet.json")};
    open_terminal(&quiet_screen, &how.err);
    const process quiet = start_and_stall(how, &feeds[0]);
    const process logged = start_and_stall((launch){.args = ARGS("-", "-o", "b.json")}, &feeds[1]);
    /* This starts last, so the others have had as long to draw. */
    const process drawing = stall_until_progress(&screen, &feeds[2]);
    for (size_t i = 0; i < 3; i++)
        close(feeds[i]);

    cr_expect_eq(read_all(quiet_screen).size, 0);
    cr_expect_gt(read_all(screen).size, 0);
    EXPECT_STATUS(finish_program(quiet), 0);
    EXPECT_STATUS(finish_program(drawing), 0);
    cr_expect_null(strchr(finish_program(logged)->err.text, '\r'));
}
