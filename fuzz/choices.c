#include "fuzz/choices.h"

/* Not the library's hash, whose tuning would change what each seed tests. */
uint64_t entropy_of(size_t input_size)
{
    uint64_t mixed = input_size;
    for (int round = 0; round < 3; round++) {
        mixed *= UINT64_C(0x9e3779b97f4a7c15);
        mixed ^= mixed >> 32;
    }
    return mixed;
}

size_t choose(uint64_t *entropy, size_t count)
{
    const size_t choice = (size_t)(*entropy % count);
    *entropy /= count;
    return choice;
}

const tc_input_format *recognised_format(tc_bytes input)
{
    tc_context context = {0};
    tc_input *stream = NULL;
    const tc_input_format *format = NULL;
    const bool is_recognised =
        tc_input_open(&context, tc_source_from_memory(&input), &stream) == TC_OK &&
        tc_choose_input_format(&context, stream, &(tc_read_options){0}, &format) == TC_OK;
    tc_input_close(stream);
    tc_context_free(&context);
    return is_recognised ? format : NULL;
}
