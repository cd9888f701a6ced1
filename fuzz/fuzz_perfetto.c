/* The Perfetto reader, and the writers on what it yields. */
#include "fuzz/any_reader.h"
#include "fuzz/trial.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    test_reader_of("perfetto", (tc_bytes){data, size});
    return 0;
}
