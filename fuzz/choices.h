/* Settings follow from the input's size, so that any trace is a seed as it stands and a mutation
 * in place keeps them. */
#ifndef TC_FUZZ_CHOICES_H
#define TC_FUZZ_CHOICES_H

#include "parser/format.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

uint64_t entropy_of(size_t input_size);

/* Takes one of `count` choices from *entropy. */
size_t choose(uint64_t *entropy, size_t count);

#define CHOOSE_FROM(entropy, values) ((values)[choose(entropy, TC_COUNT_OF(values))])

/* NULL if the content is of none. */
const tc_input_format *recognised_format(tc_bytes input);

#endif
