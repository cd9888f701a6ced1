#include "cli/progress.h"

#include "cli/messages.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ERASE_TO_END "\033[K"

enum {
    FIRST_DELAY_MS = 500,
    REDRAW_DELAY_MS = 200
};

struct progress_line {
    const tc_progress *progress;
    uint64_t tc_input_size;
    pthread_t thread;
    int stop_pipe[2]; /* closing its writing end wakes the thread at once */
};

static _Atomic bool is_showing;

/* Bypasses stdio, which a signal handler may not use. */
static bool write_to_terminal(const char *text)
{
    return write(STDERR_FILENO, text, strlen(text)) > 0;
}

static bool is_in_background(void)
{
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

static void draw(const progress_line *line)
{
    const uint64_t bytes = line->progress->bytes_read;
    const uint64_t events = line->progress->events;
    char share[16] = "";
    if (line->tc_input_size > 0 && bytes <= line->tc_input_size)
        (void)snprintf(share, sizeof share, " (%u%%)",
                       (unsigned)((tc_uint128)bytes * 100 / line->tc_input_size));
    char text[128];
    (void)snprintf(text, sizeof text, "\r%s read%s, %" PRIu64 " event%s" ERASE_TO_END,
                   readable_size(bytes).text, share, events, plural(events));
    is_showing = true;
    write_to_terminal(text);
}

static void *draw_until_stopped(void *state)
{
    const progress_line *line = state;
    struct pollfd stop = {.fd = line->stop_pipe[0], .events = POLLIN};
    for (int delay = FIRST_DELAY_MS;; delay = REDRAW_DELAY_MS) {
        const int ready = poll(&stop, 1, delay);
        if (ready > 0 || (ready < 0 && errno != EINTR))
            return NULL;
        if (!is_in_background())
            draw(line);
    }
}

static bool start_thread(progress_line *line)
{
    if (pipe(line->stop_pipe) != 0)
        return false;
    if (pthread_create(&line->thread, NULL, draw_until_stopped, line) == 0)
        return true;
    (void)close(line->stop_pipe[0]);
    (void)close(line->stop_pipe[1]);
    return false;
}

progress_line *start_progress(const tc_progress *progress, uint64_t tc_input_size)
{
    const char *terminal = getenv("TERM");
    if (!isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0))
        return NULL;
    progress_line *line = malloc(sizeof *line);
    if (!line)
        return NULL;
    *line = (progress_line){.progress = progress, .tc_input_size = tc_input_size};
    if (start_thread(line))
        return line;
    free(line);
    return NULL;
}

void stop_progress(progress_line *line)
{
    if (!line)
        return;
    (void)close(line->stop_pipe[1]);
    (void)pthread_join(line->thread, NULL);
    (void)close(line->stop_pipe[0]);
    free(line);
    erase_progress_line();
}

void erase_progress_line(void)
{
    if (atomic_exchange(&is_showing, false))
        write_to_terminal("\r" ERASE_TO_END);
}

double seconds_now(void)
{
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
