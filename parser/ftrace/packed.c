#include "parser/ftrace/packed.h"

#include "parser/text/scan.h"

#include <errno.h>

enum {
    MAX_PREAMBLE_SIZE = 4096,
    MAX_ADDED_CRS = 2,
    READ_SIZE = 64 << 10,
    ZLIB_METHOD = 0x78, /* deflate, with a window of 32 KiB */
    ZLIB_CHECK = 31,
};

/* Where the stream starts, or 0 if there is none. */
static size_t find_stream(tc_bytes start, size_t *added_crs)
{
    tc_bytes rest = tc_text_before(start, MAX_PREAMBLE_SIZE);
    tc_bytes preamble;
    if (!tc_split_at(&rest, "TRACE:", &preamble) || tc_is_binary(preamble))
        return 0;
    for (*added_crs = 0; *added_crs < MAX_ADDED_CRS && tc_drop_start(&rest, "\r");)
        ++*added_crs;
    const bool is_zlib = tc_drop_start(&rest, "\n") && rest.size >= 2 &&
                         rest.data[0] == ZLIB_METHOD &&
                         (rest.data[0] << 8 | rest.data[1]) % ZLIB_CHECK == 0 &&
                         !(rest.data[1] & 0x20); /* which would ask for a dictionary */
    return is_zlib ? (size_t)(rest.data - start.data) : 0;
}

bool ftrace_is_packed(tc_bytes start)
{
    size_t added_crs = 0;
    return find_stream(start, &added_crs) > 0;
}

static tc_bytes unread_of(const ftrace_packed *packed)
{
    return tc_text_from(tc_buffer_bytes(&packed->raw), packed->position);
}

static tc_status refill(ftrace_packed *packed)
{
    tc_buffer *raw = &packed->raw;
    const tc_bytes unread = unread_of(packed);
    memmove(raw->data, unread.data, unread.size);
    raw->size = unread.size;
    packed->position = 0;
    const size_t room = READ_SIZE - raw->size;
    size_t got = 0;
    const tc_status status = tc_input_read(packed->outer, tc_buffer_end(raw), room, &got);
    raw->size += got;
    packed->has_ended = status == TC_OK && got < room;
    return status;
}

/* A byte is given only once enough follows it to tell whether it is a CR that was added. */
static int read_stream(void *state, uint8_t *data, size_t size, size_t *got)
{
    ftrace_packed *packed = state;
    const char *line_end = &"\r\r\n"[MAX_ADDED_CRS - packed->added_crs];
    tc_status status = TC_OK;
    if (unread_of(packed).size <= packed->added_crs && !packed->has_ended)
        status = refill(packed);
    if (status != TC_OK && status != TC_PAUSED)
        return status == TC_ERR_MEMORY ? ENOMEM : EIO;
    const size_t withheld = packed->has_ended ? 0 : packed->added_crs;
    for (*got = 0; *got < size && unread_of(packed).size > withheld; packed->position++) {
        const tc_bytes unread = unread_of(packed);
        if (unread.data[0] == '\r' && tc_starts_with(unread, line_end))
            packed->position += packed->added_crs;
        data[(*got)++] = packed->raw.data[packed->position];
    }
    return *got == 0 && !packed->has_ended ? TC_SOURCE_PAUSED : 0;
}

tc_status ftrace_open_packed(ftrace_packed *packed, tc_context *context, tc_input *outer,
                             tc_bytes start)
{
    size_t preamble_size = find_stream(start, &packed->added_crs);
    packed->outer = outer;
    TC_TRY(tc_buffer_reserve(&packed->raw, READ_SIZE));
    TC_TRY(tc_input_read(outer, packed->raw.data, preamble_size, &preamble_size));
    return tc_input_open_zlib(context, (tc_byte_source){read_stream, packed}, &packed->text);
}

void ftrace_packed_free(ftrace_packed *packed)
{
    tc_input_close(packed->text);
    tc_buffer_free(&packed->raw);
}
