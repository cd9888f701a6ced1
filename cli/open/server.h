/* Serves one page and one trace, on the loopback address and under a path that cannot be guessed.
 */
#ifndef TC_CLI_OPEN_SERVER_H
#define TC_CLI_OPEN_SERVER_H

#include "core/spill.h"

enum {
    SECRET_SIZE = 16
};

typedef struct listener {
    int socket;
    uint16_t port;
    char path[2 * SECRET_SIZE + sizeof "//"];
    char url[2 * SECRET_SIZE + sizeof "http://127.0.0.1:65535//"];
} listener;

typedef struct site {
    const char *page;
    const char *trace_name; /* what follows the page's path */
    const tc_spill *trace;
    const char *reader; /* the origin of another site that may fetch the trace, or NULL */
} site;

typedef enum serving_result {
    SERVING_DELIVERED,
    SERVING_TIMED_OUT,
    SERVING_FAILED,
} serving_result;

/* With the port 0, takes any free one. Says why it fails. Requests wait until serve() is called. */
bool start_listening(uint16_t port, listener *made);
void stop_listening(listener *l);

/* Returns once all of the trace has been sent, or none of it for `patience` nanoseconds. Says why
 * it fails. */
serving_result serve(listener *l, const site *content, int64_t patience);

#endif
