#include "parser/fxt/fields.h"

#include "core/number.h"

static uint64_t padding_after(const uint8_t *bytes, size_t size)
{
    const size_t in_last_word = size % TC_WORD;
    if (in_last_word == 0)
        return 0;
    const uint64_t last_word = tc_load_word(bytes + size - in_last_word, false);
    return last_word ^ tc_low_bytes(last_word, in_last_word);
}

static const tc_string *new_view(fxt_decoder *decoder, tc_string value)
{
    tc_string *string = fxt_alloc(decoder, sizeof *string);
    if (!string)
        return &tc_empty_string;
    *string = value;
    if (value.fxt_padding)
        decoder->findings |= FXT_FOUND(TC_FOUND_PADDING);
    return string;
}

const tc_string *fxt_view_string(fxt_decoder *decoder, const uint8_t *bytes, size_t size)
{
    return new_view(decoder, (tc_string){.bytes = (const char *)bytes,
                                         .size = (uint32_t)size,
                                         .fxt_padding = padding_after(bytes, size)});
}

const tc_string *fxt_view_name(fxt_decoder *decoder, const uint8_t *bytes, size_t size)
{
    const tc_string *pooled = NULL;
    if (decoder->symbols &&
        tc_symbols_intern(decoder->symbols, (tc_bytes){bytes, size}, &pooled) != TC_OK)
        decoder->findings |= FXT_NO_MEMORY;
    if (!pooled)
        return fxt_view_string(decoder, bytes, size);
    const uint64_t padding = padding_after(bytes, size);
    if (TC_LIKELY(padding == 0))
        return pooled;
    return new_view(decoder, (tc_string){pooled->bytes, pooled->size, pooled->symbol,
                                         pooled->is_plain, .fxt_padding = padding});
}

const tc_string *fxt_undefined_string(fxt_decoder *decoder, uint16_t slot)
{
    static const char prefix[] = "<string ";
    const size_t room = sizeof prefix + TC_NUMBER_ROOM;
    decoder->findings |= FXT_FOUND(TC_FOUND_UNDEFINED_STRING);
    uint8_t *text = fxt_alloc(decoder, room);
    if (!text)
        return &tc_empty_string;
    memcpy(text, prefix, sizeof prefix);
    uint8_t *end = tc_put_uint(text + strlen(prefix), slot);
    *end++ = '>';
    memset(end, 0, TC_WORD);
    return fxt_view_name(decoder, text, (size_t)(end - text));
}

tc_thread fxt_undefined_thread(fxt_decoder *decoder, uint8_t slot)
{
    decoder->findings |= FXT_FOUND(TC_FOUND_UNDEFINED_THREAD);
    return (tc_thread){TC_STAND_IN_PID,
                       TC_STAND_IN_TIDS | (uint64_t)decoder->providers->current << 32 | slot};
}

const tc_fxt_leftovers *fxt_keep_leftovers(fxt_decoder *decoder, tc_fxt_leftovers leftovers)
{
    if (leftovers.header_bits || leftovers.format_bits)
        decoder->findings |= FXT_FOUND(TC_FOUND_RESERVED_BITS);
    if (leftovers.spare.size)
        decoder->findings |= FXT_FOUND(TC_FOUND_SPARE_WORDS);
    tc_fxt_leftovers *kept = fxt_alloc(decoder, sizeof *kept);
    if (kept)
        *kept = leftovers;
    return kept;
}

tc_arg fxt_undecoded_args(fxt_decoder *decoder, tc_bytes bytes, unsigned count, tc_finding why)
{
    decoder->findings |= FXT_FOUND(why);
    return (tc_arg){.name = &tc_empty_string,
                    .value.string = fxt_view_string(decoder, bytes.data, bytes.size),
                    .type = TC_ARG_UNDECODED,
                    .fxt.stands_for = (uint16_t)count};
}
