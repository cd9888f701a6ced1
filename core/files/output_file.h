/* Where a result goes. A regular file is written as a draft beside its target, which it replaces
 * only when it is whole. Anything else is written in place. */
#ifndef TC_CORE_FILES_OUTPUT_FILE_H
#define TC_CORE_FILES_OUTPUT_FILE_H

#include "core/files/input_file.h"

/* For a program that removes the draft when a signal ends it. */
typedef struct tc_draft_guard {
    int (*create)(const char *path, mode_t mode); /* a new file, as open() would */
    void (*forget)(void);                         /* the latest draft that is not yet forgotten */
    size_t serial; /* tells apart the drafts that a process has at one time */
} tc_draft_guard;

typedef struct tc_output_file {
    const tc_draft_guard *guard; /* or NULL */
    int fd;
    char *target; /* the path with its symbolic links followed */
    char *draft;  /* NULL when writing in place */
    char *backup; /* a second name for the old target, while a commit may yet be undone */
    bool exists;
    struct stat identity; /* of what is written to or replaced, if it exists */
} tc_output_file;

/* "-" is standard output. Refuses `input`, unless that is NULL, under any of its names. Call
 * tc_close_output() whatever the result. */
tc_status tc_open_output(tc_context *context, const char *path, const tc_input_file *input,
                         const tc_draft_guard *guard, tc_output_file *output);

/* Fails if the output is `input`, for one that was not known when it was opened. */
tc_status tc_protect_input(tc_context *context, const tc_output_file *output,
                           const tc_input_file *input);

/* Whether to write to `fd` would change the file at `path`, where "-" is standard input. */
bool tc_would_change(int fd, const char *path);

/* Ends the writing, and leaves the rest of tc_commit_output() for later. */
tc_status tc_finish_output(tc_context *context, tc_output_file *output);

/* Makes what was written the target. */
tc_status tc_commit_output(tc_context *context, tc_output_file *output);

/* Commits all or none. After a failure *at_fault is the index of its output, and the targets are
 * as they were, but for any on a file system without hard links. No signal may come meanwhile. */
tc_status tc_commit_outputs(tc_context *context, tc_output_file *outputs, size_t count,
                            size_t *at_fault);

/* Removes a draft that was not committed. */
void tc_close_output(tc_output_file *output);

#endif
