/* Numbers as text, without printf. Each function writes at `to` and returns the end. It may
 * scribble on anything within TC_NUMBER_ROOM bytes of `to`, which must be there. */
#ifndef TC_CORE_NUMBER_H
#define TC_CORE_NUMBER_H

#include "core/compiler.h"

#include <stdint.h>

enum {
    TC_NUMBER_ROOM = 32
};

uint8_t *tc_put_uint(uint8_t *to, uint64_t value);
uint8_t *tc_put_int(uint8_t *to, int64_t value);

/* Lower-case digits, with no prefix and no leading zeros. */
uint8_t *tc_put_hex(uint8_t *to, uint64_t value);

/* Exact decimal microseconds: "12" for 12000 ns, and otherwise three decimals, as in "-0.050". */
uint8_t *tc_put_microseconds(uint8_t *to, int64_t nanoseconds);

/* Exact decimal seconds, always with nine decimals. */
uint8_t *tc_put_seconds(uint8_t *to, uint64_t nanoseconds);

/* The fewest digits that read back as exactly `value`, which is finite, as a JSON number. It
 * always has a point or an exponent ("3.0", "1e+300"), so that readers keep it a double. */
uint8_t *tc_put_double(uint8_t *to, double value);

#endif
