#include "cli/commands.h"
#include "cli/help.h"
#include "cli/signals.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

/* A file that took the number of a closed standard stream would receive its messages. The stand-in
 * is opened the wrong way round, so that using the stream still fails. */
static void occupy_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            (void)open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
}

/* Once a large block has been freed, glibc takes later ones of up to 32 MB from its heaps, where a
 * table that grows leaves holes which are never given back. */
static void keep_large_blocks_apart(void)
{
#ifdef __GLIBC__
    (void)mallopt(M_MMAP_THRESHOLD, 2 << 20);
    (void)mallopt(M_TRIM_THRESHOLD, 8 << 20);
#endif
}

static exit_status run(const options *given)
{
    if (given->help)
        print_help();
    else if (given->version)
        (void)puts("traceconv " TC_VERSION);
    else
        return given->command->run(given);
    return STATUS_OK;
}

int main(int argc, char **argv)
{
    occupy_closed_streams();
    keep_large_blocks_apart();
    /* Whole lines, so that the messages of parallel runs do not mix. */
    (void)setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    handle_signals();

    options given;
    const exit_status status = parse_options(argc, argv, &given) ? run(&given) : STATUS_USAGE;
    free_options(&given);
    return (int)(close_standard_output() ? status : STATUS_FAILED);
}
