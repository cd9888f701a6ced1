/* The reader of probes, its options, and the pairing and writers on what it yields. */
#include "fuzz/any_reader.h"
#include "fuzz/choices.h"
#include "fuzz/probe_options.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char option[PROBE_OPTION_SIZE];
    test_reader_with("probes", (tc_bytes){data, size}, probe_options_for(data, size, option));
    return 0;
}
