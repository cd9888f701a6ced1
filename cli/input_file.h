/* A trace named on the command line. */
#ifndef TC_CLI_INPUT_FILE_H
#define TC_CLI_INPUT_FILE_H

#include "cli/messages.h"
#include "core/context.h"

#include <sys/stat.h>

typedef struct input_file {
    int fd;
    struct stat identity;
} input_file;

/* "-" is standard input. After a failure there is nothing to close. */
tc_status open_input(tc_context *context, const char *path, input_file *input);
void close_input(input_file *input);

/* 0 if it is not known. */
uint64_t input_size(const input_file *input);

shown_name input_name(const char *path);

#endif
