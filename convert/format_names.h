/* Output formats and compression, told from what the user typed, in any letter case. */
#ifndef TC_CONVERT_FORMAT_NAMES_H
#define TC_CONVERT_FORMAT_NAMES_H

#include "convert/convert.h"

/* Both overlook a final ".gz" or ".zst", and return NULL if no format matches. */
const tc_output_format *tc_format_by_name(const char *name);
const tc_output_format *tc_format_by_extension(const char *path);

tc_compression tc_compression_by_extension(const char *path);

/* The length of "dir/trace" in "dir/trace.json.gz"; all of a path that has no extension. */
size_t tc_length_before_extension(const char *path);

#endif
