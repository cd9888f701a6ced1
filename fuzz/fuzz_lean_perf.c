/* The reader of `perf script` samples alone. */
#include "fuzz/lean.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_leanly("perf", (tc_bytes){data, size}, (tc_read_options){0});
    return 0;
}
