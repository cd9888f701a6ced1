/* Where a result goes. A regular file is written as a draft beside its target, which it replaces
 * only when it is whole. Anything else is written in place. */
#ifndef TC_CLI_OUTPUT_FILE_H
#define TC_CLI_OUTPUT_FILE_H

#include "cli/input_file.h"

typedef struct output_file {
    int fd;
    char *target; /* the path with its symbolic links followed */
    char *draft;  /* NULL when writing in place */
} output_file;

/* "-" is standard output. Refuses the input under any of its names. Call close_output() whatever
 * the result. */
tc_status open_output(tc_context *context, const char *path, const input_file *input,
                      output_file *output);

/* Makes what was written the target. */
tc_status commit_output(tc_context *context, output_file *output);

/* Removes a draft that was not committed. */
void close_output(output_file *output);

shown_name output_name(const char *path);

#endif
