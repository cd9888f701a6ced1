#include "core/options.h"

#include <stdint.h>
#include <string.h>

bool tc_copy_options(void *ours, size_t size, const void *callers)
{
    memset(ours, 0, size);
    if (!callers)
        return true;
    size_t given;
    memcpy(&given, callers, sizeof given);
    if (given < sizeof given)
        return false;
    memcpy(ours, callers, given < size ? given : size);
    for (size_t i = size; i < given; i++) {
        if (((const uint8_t *)callers)[i] != 0)
            return false;
    }
    return true;
}
