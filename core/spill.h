/* Bytes that are appended and read back later: the first of them in memory, and the rest in a
 * nameless file under $TMPDIR, or else /var/tmp, or /tmp if that is not writable. */
#ifndef TC_CORE_SPILL_H
#define TC_CORE_SPILL_H

#include "core/context.h"

/* Zeroed but for its first two fields, a spill is empty and ready. */
typedef struct tc_spill {
    tc_context *context;
    size_t memory_limit;
    uint64_t size;
    tc_buffer memory;
    bool has_file;
    int fd;
    tc_buffer tail; /* what follows the file, until that fills a chunk */
} tc_spill;

tc_status tc_spill_append(tc_spill *spill, const uint8_t *data, size_t size);

/* The range lies within what was appended. */
tc_status tc_spill_read(const tc_spill *spill, uint64_t offset, uint8_t *data, size_t size);

/* Leaves the spill empty and ready. */
void tc_spill_free(tc_spill *spill);

#endif
