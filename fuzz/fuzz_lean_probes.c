/* The reader of probes alone. */
#include "fuzz/lean.h"
#include "fuzz/probe_options.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char option[PROBE_OPTION_SIZE];
    read_leanly("probes", (tc_bytes){data, size}, probe_options_for(data, size, option));
    return 0;
}
