#include "cli/signals.h"

#include "cli/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static const int fatal_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGPIPE,
                                    SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};

static const char *_Atomic path_to_remove;

static void set_action(int signal_number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler};
    sigfillset(&action.sa_mask);
    (void)sigaction(signal_number, &action, NULL);
}

static void tidy_and_die(int signal_number)
{
    const char *path = path_to_remove;
    if (path)
        (void)unlink(path);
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

int create_removed_on_signal(const char *path, mode_t mode)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    (void)pthread_sigmask(SIG_BLOCK, &all, &before);
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, mode);
    const int error = errno;
    if (fd >= 0)
        path_to_remove = path;
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = error;
    return fd;
}

void cancel_removal_on_signal(void)
{
    path_to_remove = NULL;
}
