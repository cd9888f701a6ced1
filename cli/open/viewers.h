/* The web viewers that a trace can be opened in. */
#ifndef TC_CLI_OPEN_VIEWERS_H
#define TC_CLI_OPEN_VIEWERS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct viewer {
    const char *name;
    const char *url;
    const char *format;     /* the output that it takes */
    const char *trace_name; /* by which it may tell that */
    bool fetches;           /* it asks for the trace by URL, and takes none that is posted to it */
    /* Past either, it is likely to run out of memory. */
    uint64_t most_bytes;
    uint64_t most_events;
} viewer;

/* Takes a name, or the URL of a copy of Perfetto's UI. NULL gives the default. */
bool find_viewer(const char *name, viewer *found);

/* The length of a URL's scheme, host and port. */
int origin_length(const char *url);

#endif
