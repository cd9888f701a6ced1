#include "parser/fxt/unwritten.h"

/* 0 past the end. */
static uint64_t word_at(const fxt_unwritten *unwritten, tc_bytes bytes, size_t position)
{
    return position + TC_WORD <= bytes.size
               ? tc_load_word(bytes.data + position, unwritten->big_endian)
               : 0;
}

/* 0 for a header that no recorder writes. */
static size_t recorded_size(uint64_t header)
{
    return fxt_get(header, FXT_TYPE) == FXT_LARGE ? 0 : (size_t)fxt_record_size(header);
}

static bool ends_unwritten(const fxt_unwritten *unwritten, tc_bytes bytes, size_t end)
{
    return word_at(unwritten, bytes, end - TC_WORD) == FXT_UNWRITTEN;
}

size_t fxt_take_unwritten(fxt_unwritten *unwritten, tc_bytes bytes, tc_context *context,
                          uint64_t offset)
{
    const uint64_t header = word_at(unwritten, bytes, 0);
    if (fxt_is_unwritten_word(header)) {
        unwritten->is_expected = true;
        if (header == FXT_NOT_CLOSED)
            tc_found(context, TC_FOUND_NOT_CLOSED, TC_NOWHERE);
        size_t size = TC_WORD;
        while (word_at(unwritten, bytes, size) == FXT_UNWRITTEN)
            size += TC_WORD;
        return size;
    }
    const size_t size = unwritten->is_expected ? recorded_size(header) : 0;
    if (size == 0 || !ends_unwritten(unwritten, bytes, size))
        return 0;
    if (fxt_get(header, FXT_TYPE) == FXT_EVENT)
        tc_found(context, TC_FOUND_HALF_WRITTEN, offset);
    return size;
}

size_t fxt_limit_to_written(const fxt_unwritten *unwritten, tc_bytes bytes, size_t limit)
{
    /* Decoding can stop sooner, and then asks again. */
    enum {
        MAX_RECORDS = 32
    };
    if (!unwritten->is_expected)
        return limit;
    size_t position = 0;
    for (unsigned i = 0; i < MAX_RECORDS && position < limit; i++) {
        const uint64_t header = word_at(unwritten, bytes, position);
        const size_t size = recorded_size(header);
        if (size == 0 || fxt_is_unwritten_word(header) ||
            ends_unwritten(unwritten, bytes, position + size))
            break;
        position += size;
    }
    return position < limit ? position : limit;
}
