#include "cli/open/viewers.h"

#include "core/compiler.h"

#include <string.h>

/* Perfetto's parser has 4 GB, and takes some 200 bytes for a slice with a few arguments. speedscope
 * reads the file as one string, which browsers limit to 512 MB, and then makes objects of it. */
static const viewer viewers[] = {
    {"perfetto", "https://ui.perfetto.dev/", "perfetto", "trace.pftrace", false, 1000000000,
     40000000},
    {"magic-trace", "https://magic-trace.org/", "perfetto", "trace.pftrace", false, 1000000000,
     40000000},
    {"speedscope", "https://www.speedscope.app/", "speedscope", "trace.speedscope.json", true,
     300000000, UINT64_MAX},
};

static int scheme_length(const char *url)
{
    if (strncmp(url, "https://", strlen("https://")) == 0)
        return (int)strlen("https://");
    return strncmp(url, "http://", strlen("http://")) == 0 ? (int)strlen("http://") : 0;
}

int origin_length(const char *url)
{
    const int scheme = scheme_length(url);
    return scheme + (int)strcspn(url + scheme, "/?#");
}

bool find_viewer(const char *name, viewer *found)
{
    for (size_t i = 0; i < TC_COUNT_OF(viewers); i++) {
        *found = viewers[i];
        if (!name || strcmp(name, found->name) == 0)
            return true;
    }
    *found = viewers[0];
    found->name = found->url = name;
    return scheme_length(name) > 0 && origin_length(name) > scheme_length(name);
}
