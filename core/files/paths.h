/* Where a path leads. Results are from malloc, or NULL with errno set. */
#ifndef TC_CORE_FILES_PATHS_H
#define TC_CORE_FILES_PATHS_H

/* `name` in the folder that holds `path`. */
char *tc_path_beside(const char *path, const char *name);

/* The end of a chain of symbolic links, which need not exist. Stops at a descriptor's name. */
char *tc_follow_links(const char *path);

/* 3 for "/dev/fd/3" and the like, or -1. */
int tc_descriptor_named_by(const char *path);

#endif
