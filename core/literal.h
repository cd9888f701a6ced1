/* Fixed text, copied with a size that the compiler knows. */
#ifndef TC_CORE_LITERAL_H
#define TC_CORE_LITERAL_H

#include "core/compiler.h"

#include <stdint.h>
#include <string.h>

TC_INLINE uint8_t *tc_put_bytes(uint8_t *to, const char *bytes, size_t size)
{
    memcpy(to, bytes, size);
    return to + size;
}

#define TC_PUT(to, literal) tc_put_bytes(to, literal, sizeof(literal) - 1)

#endif
