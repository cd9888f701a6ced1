/* ftrace text, in all its wrappings. */
#include "fuzz/any_reader.h"
#include "fuzz/choices.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    test_reader_of("ftrace", (tc_bytes){data, size});
    return 0;
}
