#include "convert/packets/fields.h"

static uint8_t *put_some(uint8_t *to, tc_bytes message, const unsigned *numbers, bool keeps_listed)
{
    for (pcut_walk walk = {.rest = message}; pcut_step(&walk);) {
        if (pcut_is_listed(numbers, pcut_number(&walk.field)) == keeps_listed)
            to = pcut_put(to, walk.whole);
    }
    return to;
}

uint8_t *pcut_put_only(uint8_t *to, tc_bytes message, const unsigned *numbers)
{
    return put_some(to, message, numbers, true);
}

uint8_t *pcut_put_without(uint8_t *to, tc_bytes message, const unsigned *numbers)
{
    return put_some(to, message, numbers, false);
}

uint64_t pcut_hash_values(uint64_t hash, tc_bytes message, const unsigned *numbers)
{
    for (; *numbers; numbers++) {
        hash = pcut_hash_number(hash, pcut_get(message, PB_NUMBER(*numbers)).value);
        hash = pcut_hash_text(hash, pcut_get_content(message, *numbers));
    }
    return hash;
}

uint64_t pcut_hash_shape(uint64_t hash, tc_bytes message)
{
    uint64_t present = 0;
    for (pcut_walk walk = {.rest = message}; pcut_step(&walk);)
        present |= UINT64_C(1) << (pcut_number(&walk.field) & 63);
    return pcut_hash_number(hash, present);
}
