/* A trace given by its path. */
#ifndef TC_CORE_FILES_INPUT_FILE_H
#define TC_CORE_FILES_INPUT_FILE_H

#include "core/context.h"

#include <sys/stat.h>

typedef struct tc_input_file {
    int fd;
    struct stat identity;
} tc_input_file;

/* "-" is standard input. After a failure there is nothing to close. */
tc_status tc_open_input(tc_context *context, const char *path, tc_input_file *input);
void tc_close_input(tc_input_file *input);

/* 0 if it is not known. */
uint64_t tc_input_size(const tc_input_file *input);

#endif
