/* The reader of probes, its options, and the pairing and writers on what it yields. */
#include "fuzz/any_reader.h"
#include "fuzz/trial.h"
#include "parser/probes/reader.h"

#include <string.h>

enum {
    OPTION_SIZE = 128
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* The first line also serves as the value of whichever option it suits. */
    char option[OPTION_SIZE] = "";
    if (size > 0)
        memcpy(option, data, size < OPTION_SIZE ? size : OPTION_SIZE - 1);
    option[strcspn(option, "\n")] = '\0';

    tc_read_options reading = {.pairs = {"tick=copy_end", "lock_end=tick"}, .pair_count = 2};
    if (!tc_fault_in_columns(option))
        reading.columns = option;
    if (!tc_fault_in_pair(option))
        reading.pairs[reading.pair_count++] = option;
    test_reader_with("probes", (tc_bytes){data, size}, reading);
    return 0;
}
