#include "cli/signals.h"

#include "cli/progress.h"
#include "core/limits.h"

#include <fcntl.h>
#include <unistd.h>

static const int fatal_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE,
                                    SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};

static const char *_Atomic drafts[TC_MAX_PIECES];
static _Atomic size_t draft_count;
static _Atomic bool is_dying;

static void set_action(int signal_number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler};
    sigfillset(&action.sa_mask);
    (void)sigaction(signal_number, &action, NULL);
}

static void tidy_and_die(int signal_number)
{
    is_dying = true;
    for (size_t i = draft_count; i > 0; i--)
        (void)unlink(drafts[i - 1]);
    erase_progress_line();
    /* Not SA_RESETHAND: a second signal could then end the process before the file is gone. */
    set_action(signal_number, SIG_DFL);
    (void)raise(signal_number);
}

void handle_signals(void)
{
    for (size_t i = 0; i < TC_COUNT_OF(fatal_signals); i++) {
        struct sigaction inherited;
        if (sigaction(fatal_signals[i], NULL, &inherited) == 0 && inherited.sa_handler == SIG_DFL)
            set_action(fatal_signals[i], tidy_and_die);
    }
    set_action(SIGXFSZ, SIG_IGN);
}

sigset_t hold_signals(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    (void)pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

void release_signals(const sigset_t *before)
{
    (void)pthread_sigmask(SIG_SETMASK, before, NULL);
}

/* Lets a handler on another thread finish with the list of drafts. */
static void wait_if_dying(void)
{
    while (is_dying)
        (void)pause();
}

static void forget_draft(void)
{
    draft_count--;
    wait_if_dying();
}

/* The draft is listed before it exists, so that no signal can come between the two. */
static int create_draft(const char *path, mode_t mode)
{
    drafts[draft_count] = path;
    draft_count++;
    wait_if_dying();
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, mode);
    if (fd < 0)
        forget_draft();
    else if (is_dying)
        (void)unlink(path);
    return fd;
}

const tc_draft_guard removed_on_signal = {.create = create_draft, .forget = forget_draft};
