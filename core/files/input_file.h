/* A trace given by its path. */
#ifndef TC_CORE_FILES_INPUT_FILE_H
#define TC_CORE_FILES_INPUT_FILE_H

#include "core/context.h"

#include <sys/stat.h>

/* How to get the signposts out of an Instruments bundle, for messages. */
#define TC_XCTRACE_COMMAND                                                                         \
    "`xcrun xctrace export --input X.trace --output X.xml --xpath "                                \
    "'/trace-toc/run[@number=\"1\"]/data/table[@schema=\"os-signpost\"]'`"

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
