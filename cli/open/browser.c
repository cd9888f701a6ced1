#include "cli/open/browser.h"

#include "cli/messages.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef __APPLE__
#define OPENER "open"
#else
#define OPENER "xdg-open"
#endif

extern char **environ;

/* The browser outlives this program, so it gets none of its streams, and no Ctrl-C. Returns 0 or an
 * errno value. */
static int spawn_detached(char *const *arguments, posix_spawn_file_actions_t *files)
{
    posix_spawnattr_t attributes;
    int error = posix_spawnattr_init(&attributes);
    if (error)
        return error;
    error = posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO && !error; fd++)
        error = posix_spawn_file_actions_addopen(files, fd, "/dev/null", O_RDWR, 0);
    pid_t child;
    if (!error)
        error = posix_spawnp(&child, arguments[0], files, &attributes, arguments, environ);
    (void)posix_spawnattr_destroy(&attributes);
    return error;
}

void start_browser(char *url)
{
    /* $BROWSER may be a list, with colons. */
    const char *chosen = getenv("BROWSER");
    chosen = chosen && *chosen ? chosen : OPENER;
    char program[MAX_SHOWN_NAME];
    (void)snprintf(program, sizeof program, "%.*s", (int)strcspn(chosen, ":"), chosen);

    posix_spawn_file_actions_t files;
    int error = posix_spawn_file_actions_init(&files);
    if (!error) {
        error = spawn_detached((char *const[]){program, url, NULL}, &files);
        (void)posix_spawn_file_actions_destroy(&files);
    }
    if (error)
        say("cannot start '%s': %s; $BROWSER may name another program", printable(program).text,
            strerror(error));
}
