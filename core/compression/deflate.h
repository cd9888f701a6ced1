/* The parts of gzip that come from ISA-L where it is installed, and otherwise from zlib. */
#ifndef TC_CORE_COMPRESSION_DEFLATE_H
#define TC_CORE_COMPRESSION_DEFLATE_H

#include "core/compression/encoder.h"

/* Raw deflate blocks that end on a byte boundary, and none of which is marked final. */
extern const tc_encoder tc_deflate_encoder;

/* Continues a CRC, which starts at 0. `bytes.data` is not NULL. */
uint32_t tc_crc32(uint32_t crc, tc_bytes bytes);

/* Room for any piece: at worst 9 bits for each byte, and block headers. */
TC_INLINE size_t tc_deflate_bound(size_t size)
{
    return size + size / 7 + 1024;
}

#endif
