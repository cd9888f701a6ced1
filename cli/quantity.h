/* Amounts as people type them, such as "2.4e9" or "1.5G", read exactly and in any letter case.
 * Each function refuses whatever does not fit its result, and all but the last two refuse zero. */
#ifndef TC_CLI_QUANTITY_H
#define TC_CLI_QUANTITY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool parse_count(const char *text, uint64_t *count);

/* With k, M or G for powers of 1000, and perhaps "Hz". Refuses fractions of a hertz. */
bool parse_frequency(const char *text, uint64_t *hertz);

/* With K, M or G for powers of 1024, and perhaps "B" or "iB". Rounds down to whole bytes. */
bool parse_size(const char *text, size_t *bytes);

/* Perhaps with a sign, and with a unit from "ns" to "h" unless it is 0. Refuses fractions of a
 * nanosecond. */
bool parse_time(const char *text, int64_t *nanoseconds);

/* As in "12.5%", which gives 0.125. The sign is needed, since "0.1" could mean either. */
bool parse_percentage(const char *text, double *share);

#endif
