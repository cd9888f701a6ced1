#include "tests/cli/harness.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

static char sandbox[4096];

void enter_sandbox(void)
{
    const char *parent = getenv("TMPDIR");
    (void)snprintf(sandbox, sizeof sandbox, "%s/traceconv-test-XXXXXX",
                   parent && *parent ? parent : "/tmp");
    cr_assert(mkdtemp(sandbox) && chdir(sandbox) == 0);
    cr_assert(setenv("TERM", "xterm", 1) == 0);
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *place)
{
    (void)file;
    (void)type;
    (void)place;
    return remove(path);
}

void leave_sandbox(void)
{
    (void)nftw(sandbox, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static int keep_private(int fd)
{
    cr_assert(fd >= 0 && fcntl(fd, F_SETFD, FD_CLOEXEC) == 0);
    return fd;
}

int open_file(const char *path, int flags)
{
    return keep_private(open(path, flags | O_NOCTTY, 0666));
}

void open_pipe(int *reading, int *writing)
{
    int ends[2];
    cr_assert(pipe(ends) == 0);
    *reading = keep_private(ends[0]);
    *writing = keep_private(ends[1]);
}

void open_terminal(int *screen, int *device)
{
    *screen = keep_private(posix_openpt(O_RDWR | O_NOCTTY));
    cr_assert(grantpt(*screen) == 0 && unlockpt(*screen) == 0);
    *device = open_file(ptsname(*screen), O_RDWR);
}

/* Whatever started the tests may have blocked or ignored signals. */
static void reset_signals(int ignored)
{
    static const int tested[] = {SIGHUP, SIGINT, SIGTERM, SIGPIPE, SIGXFSZ};
    for (size_t i = 0; i < sizeof tested / sizeof *tested; i++)
        (void)signal(tested[i], tested[i] == ignored ? SIG_IGN : SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static void become_program(const launch *how, int out, int err)
{
    reset_signals(how->ignored_signal);
    dup2(how->in, STDIN_FILENO);
    dup2(how->out ? how->out : out, STDOUT_FILENO);
    dup2(how->err ? how->err : err, STDERR_FILENO);
    if (how->close_err)
        close(STDERR_FILENO);
    if (how->file_size_limit)
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){how->file_size_limit, how->file_size_limit});
    execv(TC_PROGRAM, (char *const *)how->args);
    _exit(127);
}

process start_program(launch how)
{
    process program = {.out = tmpfile(), .err = tmpfile()};
    cr_assert(program.out && program.err);
    if (!how.in)
        how.in = open_file("/dev/null", O_RDONLY);
    program.pid = fork();
    if (program.pid == 0)
        become_program(&how, fileno(program.out), fileno(program.err));
    cr_assert(program.pid > 0);
    close(how.in);
    if (how.out)
        close(how.out);
    if (how.err)
        close(how.err);
    return program;
}

static contents take_captured(FILE *file)
{
    const int fd = keep_private(dup(fileno(file)));
    cr_assert(fclose(file) == 0 && lseek(fd, 0, SEEK_SET) == 0);
    return read_all(fd);
}

const ending *finish_program(process program)
{
    static ending result;
    int status = 0;
    cr_assert(waitpid(program.pid, &status, 0) == program.pid);
    result.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    result.out = take_captured(program.out);
    result.err = take_captured(program.err);
    return &result;
}

static void write_all(int fd, const void *data, size_t size)
{
    cr_assert(write(fd, data, size) == (ssize_t)size);
}

process start_and_stall(launch how, int *feed)
{
    open_pipe(&how.in, feed);
    const process program = start_program(how);
    const contents demo = read_file(DEMO);
    write_all(*feed, demo.text, demo.size);
    /* More than a pipe holds, so the program has begun to read by the time that this returns. */
    static char filler[1 << 21];
    write_all(*feed, filler, sizeof filler);
    return program;
}

contents read_all(int fd)
{
    contents all = {0};
    const size_t room = sizeof all.text - 1;
    /* A terminal ends with an error, and not with 0. */
    for (ssize_t got = 0; (got = read(fd, all.text + all.size, room - all.size)) > 0;)
        all.size += (size_t)got;
    cr_assert(all.size < room);
    close(fd);
    return all;
}

contents read_file(const char *path)
{
    return read_all(open_file(path, O_RDONLY));
}

void write_file(const char *path, const char *text)
{
    const int fd = open_file(path, O_WRONLY | O_CREAT | O_TRUNC);
    write_all(fd, text, strlen(text));
    close(fd);
}

void append_copies(const char *path, const char *original, int count)
{
    const contents copy = read_file(original);
    const int fd = open_file(path, O_WRONLY | O_CREAT | O_APPEND);
    while (count > 0 && write(fd, copy.text, copy.size) == (ssize_t)copy.size)
        count--;
    cr_assert(count == 0);
    close(fd);
}

size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

size_t count_files(void)
{
    DIR *folder = opendir(".");
    if (!folder)
        abort();
    size_t count = 0;
    for (const struct dirent *entry = NULL; (entry = readdir(folder));)
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(folder);
    return count;
}

void expect_failure(const ending *result, const char *file, const char *cause)
{
    EXPECT_STATUS(result, 1);
    EXPECT_HAS(result->err.text, file);
    EXPECT_HAS(result->err.text, cause);
    cr_expect(count_lines(result->err.text) == 1, "not one line: %s", result->err.text);
}

void expect_same_bytes(contents actual, const char *expected_path)
{
    const contents expected = read_file(expected_path);
    cr_expect(actual.size == expected.size && memcmp(actual.text, expected.text, actual.size) == 0,
              "%zu bytes differ from the %zu of %s", actual.size, expected.size, expected_path);
}

void expect_file_text(const char *path, const char *text)
{
    const contents actual = read_file(path);
    cr_expect_str_eq(actual.text, text);
}
