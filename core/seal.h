/* The checksums in traceconv's Perfetto output, without which a changed byte could lose events
 * unseen.
 *
 * A seal is a packet of one number, which viewers pass over: the size and the CRC-32 of the bytes
 * since the seal before it. */
#ifndef TC_CORE_SEAL_H
#define TC_CORE_SEAL_H

#include "core/compression/deflate.h"
#include "core/perfetto.h"

enum {
    TC_SEAL_ROOM = 16
};

/* Zeroed, it covers nothing. */
typedef struct tc_seal {
    uint32_t size; /* modulo 2^32 */
    uint32_t crc;
} tc_seal;

TC_INLINE void tc_seal_add(tc_seal *seal, tc_bytes bytes)
{
    seal->size += (uint32_t)bytes.size;
    if (bytes.size > 0)
        seal->crc = tc_crc32(seal->crc, bytes);
}

TC_INLINE uint8_t *tc_put_seal(uint8_t *to, tc_seal seal)
{
    uint8_t *packet = pb_open(to, TRACE_PACKET);
    return pb_close(packet, pb_put_uint(packet, PACKET_SEAL, (uint64_t)seal.size << 32 | seal.crc));
}

/* False if these are the fields of any other packet. */
TC_INLINE bool tc_read_seal(tc_bytes fields, tc_seal *seal)
{
    bool is_broken = false;
    pb_cursor cursor = pb_cursor_on(fields, &is_broken);
    pb_field field;
    if (!pb_next(&cursor, &field) || field.tag != PB_NUMBER(PACKET_SEAL) || cursor.at != cursor.end)
        return false;
    *seal = (tc_seal){(uint32_t)(field.value >> 32), (uint32_t)field.value};
    return true;
}

#endif
