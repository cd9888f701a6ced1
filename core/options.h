/* Option structs of the public interface, which start with their own size and may grow. */
#ifndef TC_CORE_OPTIONS_H
#define TC_CORE_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

/* Copies the caller's struct (or NULL) into ours, of `size` bytes, with zeros for fields that the
 * caller's lacks. Returns false if its size is not set, or it sets a field that ours lacks. */
bool tc_copy_options(void *ours, size_t size, const void *callers);

#endif
