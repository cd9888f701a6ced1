/* Runs the real program, in a folder that each test has to itself. */
#ifndef TC_TESTS_CLI_HARNESS_H
#define TC_TESTS_CLI_HARNESS_H

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <unistd.h>

#define FIXTURE(name) TC_FIXTURES "/" name
#define DEMO FIXTURE("demo.ftf")
#define DAMAGED FIXTURE("damaged-garbage.fxt")
#define QUIRKY FIXTURE("no-magic.fxt")

/* The timeout only keeps a hang from stalling the run. */
#define CLI_SUITE(name)                                                                            \
    TestSuite(name, .init = enter_sandbox, .fini = leave_sandbox, .timeout = 120)

void enter_sandbox(void);
void leave_sandbox(void);

/* Returned by value, so there is nothing to free. Longer contents fail the test. */
typedef struct contents {
    char text[1 << 16]; /* terminated */
    size_t size;
} contents;

typedef struct launch {
    const char *const *args;
    /* Descriptors that the program takes over. By default it reads nothing, and what it writes is
     * captured. */
    int in;
    int out;
    int err;
    bool close_err;
    rlim_t file_size_limit;
    int ignored_signal;
} launch;

typedef struct process {
    pid_t pid;
    FILE *out;
    FILE *err;
} process;

typedef struct ending {
    int status; /* -1 after a signal */
    int signal;
    contents out;
    contents err;
} ending;

#define ARGS(...) ((const char *const[]){"traceconv", __VA_ARGS__, NULL})
#define RUN(...) RUN_WITH(.args = ARGS(__VA_ARGS__))
#define RUN_WITH(...) finish_program(start_program((launch){__VA_ARGS__}))

process start_program(launch how);

/* The result is valid until the next call. */
const ending *finish_program(process program);

/* Returns once the program is in the middle of a trace on its standard input. Closing *feed ends
 * the trace. */
process start_and_stall(launch how, int *feed);

/* These descriptors reach the program only through a `launch`. */
int open_file(const char *path, int flags);
void open_pipe(int *reading, int *writing);
void open_terminal(int *screen, int *device);

/* Reads to the end, and closes `fd`. */
contents read_all(int fd);
contents read_file(const char *path);
void write_file(const char *path, const char *text);
void append_copies(const char *path, const char *original, int count);

size_t count_lines(const char *text);
/* In the sandbox itself, hidden ones too. */
size_t count_files(void);

#define EXPECT_STATUS(result, expected)                                                            \
    do {                                                                                           \
        const ending *ended = (result);                                                            \
        cr_expect(ended->status == (expected), "status %d, signal %d: %s", ended->status,          \
                  ended->signal, ended->err.text);                                                 \
    } while (0)

#define EXPECT_HAS(text, part) cr_expect(strstr(text, part), "no \"%s\" in: %s", part, text)

/* Status 1, and one line on standard error that has both parts. */
void expect_failure(const ending *result, const char *file, const char *cause);
void expect_same_bytes(contents actual, const char *expected_path);
void expect_file_text(const char *path, const char *text);

#endif
