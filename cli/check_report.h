/* The result of `check` for one file, as text or as JSON. */
#ifndef TC_CLI_CHECK_REPORT_H
#define TC_CLI_CHECK_REPORT_H

#include "cli/outcome.h"

#include <cjson/cJSON.h>

typedef struct checked_file {
    const char *path;
    const tc_context *context;
    exit_status status;
} checked_file;

void print_check_result(const checked_file *file, const options *given);

/* Appends an object to the array `files`. Returns false when out of memory. */
bool add_check_result(cJSON *files, const checked_file *file);

#endif
