#include "core/text.h"

#include "core/block.h"

typedef enum escaping {
    ESCAPE_NOTHING,
    ESCAPE_JSON,
} escaping;

static const uint8_t hex_digits[] = "0123456789abcdef";

/* Copies a whole block, and returns how many of its first bytes are right as they are. */
TC_INLINE size_t copy_block(uint8_t *to, const uint8_t *from, escaping escape)
{
    const tc_block bytes = tc_load_block(from);
    memcpy(to, &bytes, sizeof bytes);
    if (escape == ESCAPE_JSON)
        return tc_first_true((bytes < ' ') | (bytes == '"') | (bytes == '\\'));
    return tc_first_true(bytes < 0);
}

typedef struct character {
    uint32_t code;
    uint32_t size; /* 0 if the first byte starts no valid sequence */
} character;

/* `left` is at least 1. */
static character decode_utf8(const uint8_t *at, size_t left)
{
    static const uint32_t lowest_code[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const character invalid = {0};
    if (*at < 0x80)
        return (character){*at, 1};

    const uint32_t size = 2U + (*at >= 0xe0) + (*at >= 0xf0);
    if (*at < 0xc0 || *at >= 0xf8 || size > left)
        return invalid;
    uint32_t code = *at & 0x7fU >> size;
    for (uint32_t i = 1; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return invalid;
        code = code << 6 | (at[i] & 0x3fU);
    }
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    if (code < lowest_code[size] || code > 0x10ffff || surrogate)
        return invalid;
    return (character){code, size};
}

static uint8_t *put_bytes(uint8_t *to, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        to[i] = ((const uint8_t *)bytes)[i];
    return to + size;
}

static uint8_t *put_hex_byte(uint8_t *to, uint8_t byte)
{
    to[0] = hex_digits[byte >> 4];
    to[1] = hex_digits[byte & 0xf];
    return to + 2;
}

/* The letter of the two-byte escape that JSON and printable text share, or 0. */
static uint8_t short_escape(uint8_t byte)
{
    switch (byte) {
    case '"':
    case '\\':
        return byte;
    case '\n':
        return 'n';
    case '\t':
        return 't';
    default:
        return 0;
    }
}

static uint8_t *put_escape(uint8_t *to, uint8_t letter)
{
    to[0] = '\\';
    to[1] = letter;
    return to + 2;
}

static uint8_t *put_json_ascii(uint8_t *to, uint8_t byte)
{
    if (short_escape(byte))
        return put_escape(to, short_escape(byte));
    if (byte < ' ')
        return put_hex_byte(put_bytes(to, "\\u00", 4), byte);
    *to = byte;
    return to + 1;
}

/* The slow path. It starts anywhere in a string, so it may read no block that passes `end`. */
__attribute__((noinline)) static uint8_t *
put_characters(uint8_t *to, const uint8_t *at, const uint8_t *end, escaping escape, bool *replaced)
{
    while (at < end) {
        if (*at < 0x80 && end - at >= TC_BLOCK_SIZE) {
            const size_t plain = copy_block(to, at, escape);
            to += plain;
            at += plain;
            if (plain == TC_BLOCK_SIZE)
                continue;
        }
        const character next = decode_utf8(at, (size_t)(end - at));
        if (next.size == 0) {
            to = put_bytes(to, "\xef\xbf\xbd", 3);
            *replaced = true;
        } else if (next.size == 1 && escape == ESCAPE_JSON) {
            to = put_json_ascii(to, *at);
        } else {
            to = put_bytes(to, at, next.size);
        }
        at += next.size ? next.size : 1;
    }
    return to;
}

TC_INLINE uint8_t *put_text(uint8_t *to, const tc_string *string, escaping escape, bool *replaced)
{
    const uint8_t *from = (const uint8_t *)string->bytes;
    const size_t size = string->size;
    for (size_t done = 0; done < size; done += TC_BLOCK_SIZE) {
        const size_t plain = done + copy_block(to + done, from + done, escape);
        if (plain >= size)
            break;
        if (TC_UNLIKELY(plain < done + TC_BLOCK_SIZE))
            return put_characters(to + plain, from + plain, from + size, escape, replaced);
    }
    return to + size;
}

uint8_t *tc_put_json_text(uint8_t *to, const tc_string *string, bool *replaced)
{
    return put_text(to, string, ESCAPE_JSON, replaced);
}

bool tc_is_plain_text(const tc_string *string)
{
    uint8_t copy[TC_BLOCK_SIZE];
    for (size_t done = 0; done < string->size; done += TC_BLOCK_SIZE) {
        const size_t plain = copy_block(copy, (const uint8_t *)string->bytes + done, ESCAPE_JSON);
        if (plain < TC_BLOCK_SIZE)
            return done + plain >= string->size;
    }
    return true;
}

bool tc_is_utf8(tc_bytes text)
{
    for (size_t at = 0; at < text.size;) {
        const character next = decode_utf8(text.data + at, text.size - at);
        if (next.size == 0)
            return false;
        at += next.size;
    }
    return true;
}

uint8_t *tc_put_utf8(uint8_t *to, const tc_string *string, bool *replaced)
{
    return put_text(to, string, ESCAPE_NOTHING, replaced);
}

/* Whether a character can move the cursor, break a line or reorder the text around it. */
static bool disturbs_terminal(uint32_t code)
{
    const bool control = code < ' ' || (code >= 0x7f && code <= 0x9f);
    const bool separator = code == 0x2028 || code == 0x2029;
    const bool bidirectional = code == 0x061c || code == 0x200e || code == 0x200f ||
                               (code >= 0x202a && code <= 0x202e) ||
                               (code >= 0x2066 && code <= 0x2069);
    return control || separator || bidirectional;
}

uint8_t *tc_put_printable(uint8_t *to, tc_bytes text)
{
    for (size_t done = 0; done < text.size;) {
        const uint8_t *at = text.data + done;
        const character next = decode_utf8(at, text.size - done);
        if (short_escape(*at)) {
            to = put_escape(to, short_escape(*at));
            done++;
        } else if (next.size == 0 || disturbs_terminal(next.code)) {
            /* Without their first byte, a character's others are invalid and come here too. */
            to = put_hex_byte(put_escape(to, 'x'), *at);
            done++;
        } else {
            to = put_bytes(to, at, next.size);
            done += next.size;
        }
    }
    return to;
}

size_t tc_control_size(tc_bytes text, uint32_t *code)
{
    const character next = decode_utf8(text.data, text.size);
    *code = next.code;
    return disturbs_terminal(next.code) ? next.size : 0;
}

uint8_t *tc_blank_controls(uint8_t *start, const uint8_t *end, bool *replaced)
{
    uint8_t *to = start;
    for (const uint8_t *at = start; at < end;) {
        uint32_t code = 0;
        const size_t size = tc_control_size((tc_bytes){at, (size_t)(end - at)}, &code);
        *to++ = size ? ' ' : *at;
        *replaced |= size > 0;
        at += size ? size : 1;
    }
    return to;
}

uint8_t *tc_put_hex_bytes(uint8_t *to, const tc_string *string)
{
    for (uint32_t i = 0; i < string->size; i++)
        to = put_hex_byte(to, (uint8_t)string->bytes[i]);
    return to;
}

tc_bytes tc_shorten(tc_bytes text, size_t limit)
{
    if (text.size <= limit)
        return text;
    size_t size = limit;
    while (size > 0 && limit - size < 3 && (text.data[size] & 0xc0) == 0x80)
        size--;
    return (tc_bytes){text.data, size};
}
