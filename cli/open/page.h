/* The local page that hands a trace to its viewer. */
#ifndef TC_CLI_OPEN_PAGE_H
#define TC_CLI_OPEN_PAGE_H

#include "cli/open/viewers.h"
#include "core/buffer.h"

/* Appends the page, terminated. `route` is where in Perfetto's UI to land, and may be empty. */
tc_status make_page(const viewer *to, const char *title, const char *route, tc_buffer *page);

#endif
