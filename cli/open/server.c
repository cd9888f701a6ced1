#include "cli/open/server.h"

#include "cli/messages.h"

#ifdef TC_HAVE_MICROHTTPD

#include "cli/progress.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <microhttpd.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

#define ADDRESS "127.0.0.1"

enum {
    HTTP_PORT = 80, /* which browsers leave out of Host */
    IDLE_SECONDS = 30,
    POLL_MILLISECONDS = 100,
    BLOCK_SIZE = 256 << 10,
};

typedef struct server {
    const listener *listener;
    const site *site;
    double last_progress;
    bool is_delivered;
    bool has_failed;
} server;

typedef struct header {
    const char *name;
    const char *value; /* NULL to leave it out */
} header;

static bool choose_path(listener *l)
{
    uint8_t secret[SECRET_SIZE];
    if (getentropy(secret, sizeof secret) != 0)
        return false;
    const tc_string bytes = {.bytes = (const char *)secret, .size = sizeof secret};
    uint8_t digits[TC_TEXT_GROWTH * SECRET_SIZE + TC_SLACK];
    tc_put_hex_bytes(digits, &bytes);
    (void)snprintf(l->path, sizeof l->path, "/%.*s/", 2 * SECRET_SIZE, (const char *)digits);
    (void)snprintf(l->url, sizeof l->url, "http://" ADDRESS ":%u%s", l->port, l->path);
    return true;
}

static bool bind_to_loopback(listener *l)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(l->port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int yes = 1;
    if (fcntl(l->socket, F_SETFD, FD_CLOEXEC) != 0 ||
        setsockopt(l->socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
        bind(l->socket, (struct sockaddr *)&address, size) != 0 ||
        listen(l->socket, SOMAXCONN) != 0 ||
        getsockname(l->socket, (struct sockaddr *)&address, &size) != 0)
        return false;
    l->port = ntohs(address.sin_port);
    return true;
}

bool start_listening(uint16_t port, listener *made)
{
    *made = (listener){.socket = socket(AF_INET, SOCK_STREAM, 0), .port = port};
    if (made->socket >= 0 && bind_to_loopback(made) && choose_path(made))
        return true;
    say("cannot listen on " ADDRESS ":%u: %s%s", port, strerror(errno),
        port ? "; give another --port, or none for any free one" : "");
    stop_listening(made);
    return false;
}

void stop_listening(listener *l)
{
    if (l->socket >= 0)
        (void)close(l->socket);
    l->socket = -1;
}

/* Takes over `response`, which may be NULL. `own` ends with a header that has no name. */
static enum MHD_Result reply(struct MHD_Connection *connection, unsigned status,
                             struct MHD_Response *response, const header *own)
{
    static const header always[] = {{"Cache-Control", "no-store"},
                                    {"X-Content-Type-Options", "nosniff"},
                                    {"Referrer-Policy", "no-referrer"},
                                    {0}};
    if (!response)
        return MHD_NO;
    const header *const lists[] = {always, own};
    bool is_whole = true;
    for (size_t i = 0; i < TC_COUNT_OF(lists); i++) {
        for (const header *h = lists[i]; h->name; h++)
            is_whole &= !h->value || MHD_add_response_header(response, h->name, h->value);
    }
    const enum MHD_Result result =
        is_whole ? MHD_queue_response(connection, status, response) : MHD_NO;
    MHD_destroy_response(response);
    return result;
}

static struct MHD_Response *text_response(const char *text)
{
    const struct MHD_IoVec part = {text, strlen(text)};
    return MHD_create_response_from_iovec(&part, 1, NULL, NULL);
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status, const char *why)
{
    return reply(connection, status, text_response(why),
                 (const header[]){{"Content-Type", "text/plain"}, {0}});
}

static enum MHD_Result send_page(const server *s, struct MHD_Connection *connection)
{
    static const header headers[] = {{"Content-Type", "text/html; charset=utf-8"},
                                     {"Content-Security-Policy",
                                      "default-src 'none'; connect-src 'self'; script-src "
                                      "'unsafe-inline'; style-src 'unsafe-inline'; "
                                      "frame-ancestors 'none'"},
                                     {0}};
    return reply(connection, MHD_HTTP_OK, text_response(s->site->page), headers);
}

static ssize_t read_trace(void *state, uint64_t offset, char *data, size_t room)
{
    server *s = state;
    const tc_spill *trace = s->site->trace;
    const size_t size = trace->size - offset < room ? (size_t)(trace->size - offset) : room;
    s->last_progress = seconds_now();
    if (tc_spill_read(trace, offset, (uint8_t *)data, size) == TC_OK)
        return (ssize_t)size;
    say("%s", printable(trace->context->error.message).text);
    s->has_failed = true;
    return MHD_CONTENT_READER_END_WITH_ERROR;
}

/* Chrome may ask with OPTIONS whether a public site is welcome. */
static enum MHD_Result send_trace(server *s, struct MHD_Connection *connection, bool is_question)
{
    const char *reader = s->site->reader;
    const header headers[] = {{"Content-Type", "application/octet-stream"},
                              {"Access-Control-Allow-Origin", reader},
                              {"Access-Control-Allow-Private-Network", reader ? "true" : NULL},
                              {0}};
    struct MHD_Response *response =
        is_question ? text_response("")
                    : MHD_create_response_from_callback(s->site->trace->size, BLOCK_SIZE,
                                                        read_trace, s, NULL);
    return reply(connection, MHD_HTTP_OK, response, headers);
}

/* A site whose name has been pointed at this address sends that name. */
static bool has_own_host(const server *s, struct MHD_Connection *connection)
{
    char own[sizeof ADDRESS ":65535"];
    (void)snprintf(own, sizeof own, ADDRESS ":%u", s->listener->port);
    const char *host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host");
    return host && (strcmp(host, own) == 0 ||
                    (s->listener->port == HTTP_PORT && strcmp(host, ADDRESS) == 0));
}

/* What follows the secret, or NULL. The time that this takes does not tell how much was right. */
static const char *after_secret(const server *s, const char *path)
{
    const size_t size = strlen(s->listener->path);
    if (strlen(path) < size)
        return NULL;
    int difference = 0;
    for (size_t i = 0; i < size; i++)
        difference |= path[i] ^ s->listener->path[i];
    return difference ? NULL : path + size;
}

/* Sets *request for one that gets the trace. */
/* NOLINTNEXTLINE(readability-function-size): the library fixes the parameters */
static enum MHD_Result answer(void *state, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, /* NOLINT(readability-non-const-parameter) */
                              void **request)
{
    (void)version, (void)upload, (void)upload_size;
    server *s = state;
    if (!has_own_host(s, connection))
        return refuse(connection, MHD_HTTP_FORBIDDEN, "Use the address that traceconv printed.\n");
    const char *name = after_secret(s, path);
    if (!name || (*name && strcmp(name, s->site->trace_name) != 0))
        return refuse(connection, MHD_HTTP_NOT_FOUND, "Not found.\n");
    const bool is_get = strcmp(method, "GET") == 0;
    const bool is_question = *name && strcmp(method, "OPTIONS") == 0;
    if (!is_get && !is_question && strcmp(method, "HEAD") != 0)
        return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "Only GET is answered.\n");
    if (!*name)
        return send_page(s, connection);
    *request = is_get ? s : NULL;
    return send_trace(s, connection, is_question);
}

static void note_end(void *state, struct MHD_Connection *connection, void **request,
                     enum MHD_RequestTerminationCode how)
{
    (void)connection;
    ((server *)state)->is_delivered |= *request && how == MHD_REQUEST_TERMINATED_COMPLETED_OK;
}

serving_result serve(listener *l, const site *content, int64_t patience)
{
    server s = {.listener = l, .site = content, .last_progress = seconds_now()};
    struct MHD_Daemon *daemon =
        MHD_start_daemon(MHD_USE_AUTO, 0, NULL, NULL, answer, &s, MHD_OPTION_LISTEN_SOCKET,
                         l->socket, MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
                         MHD_OPTION_NOTIFY_COMPLETED, note_end, &s, MHD_OPTION_END);
    bool is_running = daemon != NULL;
    while (is_running && !s.is_delivered && !s.has_failed &&
           seconds_now() - s.last_progress < (double)patience / 1e9)
        is_running = MHD_run_wait(daemon, POLL_MILLISECONDS) == MHD_YES;
    if (!is_running)
        say("cannot serve the trace: %s", strerror(errno));
    if (daemon) {
        MHD_stop_daemon(daemon);
        l->socket = -1; /* which that has closed */
    }
    if (s.is_delivered)
        return SERVING_DELIVERED;
    return is_running && !s.has_failed ? SERVING_TIMED_OUT : SERVING_FAILED;
}

#else

bool start_listening(uint16_t port, listener *made)
{
    *made = (listener){.socket = -1, .port = port};
    say("this build cannot open traces, since it was made without libmicrohttpd 0.9.73 or later; "
        "install that (libmicrohttpd-dev) and build again, or convert with -o");
    return false;
}

void stop_listening(listener *l)
{
    (void)l;
}

serving_result serve(listener *l, const site *content, int64_t patience)
{
    (void)l, (void)content, (void)patience;
    return SERVING_FAILED;
}

#endif
