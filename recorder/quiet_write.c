#include "recorder/quiet_write.h"

#include "core/stream.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>

static bool is_pending(int number)
{
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, number) == 1;
}

static void swallow(int number)
{
    sigset_t wanted;
    (void)sigemptyset(&wanted);
    (void)sigaddset(&wanted, number);
    if (is_pending(number))
        (void)sigwait(&wanted, &number);
}

int tc_write_quietly(int fd, tc_bytes bytes)
{
    sigset_t fatal, blocked_before;
    (void)sigemptyset(&fatal);
    (void)sigaddset(&fatal, SIGPIPE);
    (void)sigaddset(&fatal, SIGXFSZ);
    (void)pthread_sigmask(SIG_BLOCK, &fatal, &blocked_before);

    const tc_byte_sink sink = tc_sink_to_fd(&fd);
    const int error = sink.write(sink.state, bytes.data, bytes.size);

    /* A signal that the program itself blocks may be one that it is waiting for. */
    const int raised = error == EPIPE ? SIGPIPE : error == EFBIG ? SIGXFSZ : 0;
    if (raised && sigismember(&blocked_before, raised) == 0)
        swallow(raised);
    (void)pthread_sigmask(SIG_SETMASK, &blocked_before, NULL);
    return error;
}
