#include "core/files/paths.h"

#include "core/compiler.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_LINKS = 40,
    MAX_LINK_SIZE = 4096
};

char *tc_path_beside(const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    const size_t folder_size = slash ? (size_t)(slash - path) + 1 : 0;
    const size_t name_size = strlen(name) + 1;
    char *joined = malloc(folder_size + name_size);
    if (joined) {
        memcpy(joined, path, folder_size);
        memcpy(joined + folder_size, name, name_size);
    }
    return joined;
}

char *tc_follow_links(const char *path)
{
    char *current = strdup(path);
    for (int links = 0; current && tc_descriptor_named_by(current) < 0; links++) {
        char link[MAX_LINK_SIZE];
        const ssize_t size = readlink(current, link, sizeof link);
        if (size < 0)
            break;
        if (links == MAX_LINKS || size == MAX_LINK_SIZE) {
            free(current);
            errno = links == MAX_LINKS ? ELOOP : ENAMETOOLONG;
            return NULL;
        }
        link[size] = '\0';
        char *next = link[0] == '/' ? strdup(link) : tc_path_beside(current, link);
        free(current);
        current = next;
    }
    return current;
}

int tc_descriptor_named_by(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < TC_COUNT_OF(folders); i++) {
        const size_t length = strlen(folders[i]);
        if (strncmp(path, folders[i], length) != 0 || !isdigit((unsigned char)path[length]))
            continue;
        char *end = NULL;
        const long fd = strtol(path + length, &end, 10);
        return *end == '\0' && fd <= INT_MAX ? (int)fd : -1;
    }
    return -1;
}
