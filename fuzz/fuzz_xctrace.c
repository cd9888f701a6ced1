/* Signposts from `xctrace`. */
#include "fuzz/any_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    test_reader_of("xctrace", (tc_bytes){data, size});
    return 0;
}
