#include "fuzz/probe_options.h"

#include "parser/probes/reader.h"

#include <string.h>

tc_read_options probe_options_for(const uint8_t *data, size_t size, char option[PROBE_OPTION_SIZE])
{
    memset(option, 0, PROBE_OPTION_SIZE);
    if (size > 0)
        memcpy(option, data, size < PROBE_OPTION_SIZE ? size : PROBE_OPTION_SIZE - 1);
    option[strcspn(option, "\n")] = '\0';

    tc_read_options reading = {.pairs = {"tick=copy_end", "lock_end=tick"}, .pair_count = 2};
    if (!tc_fault_in_columns(option))
        reading.columns = option;
    if (!tc_fault_in_pair(option))
        reading.pairs[reading.pair_count++] = option;
    return reading;
}
