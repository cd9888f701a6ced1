/* The Chrome JSON reader alone, for converting and for copying in turn. */
#include "fuzz/lean.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_leanly("json", (tc_bytes){data, size}, (tc_read_options){.keeps_json_text = size % 2});
    return 0;
}
