/* Output formats and compression, told from what the user typed, in any letter case. */
#ifndef TC_CLI_FORMATS_H
#define TC_CLI_FORMATS_H

#include "convert/convert.h"

/* Both overlook a final ".gz" or ".zst", and return NULL if no format matches. */
const tc_output_format *format_by_name(const char *name);
const tc_output_format *format_by_extension(const char *path);

tc_compression compression_by_extension(const char *path);

#endif
