#include "fuzz/utf8.h"

/* The well-formed byte sequences, by the range of their first two bytes. */
typedef struct sequence_form {
    uint8_t first_low, first_high;
    uint8_t second_low, second_high;
    uint8_t size;
} sequence_form;

static const sequence_form forms[] = {
    {0xc2, 0xdf, 0x80, 0xbf, 2}, {0xe0, 0xe0, 0xa0, 0xbf, 3}, {0xe1, 0xec, 0x80, 0xbf, 3},
    {0xed, 0xed, 0x80, 0x9f, 3}, {0xee, 0xef, 0x80, 0xbf, 3}, {0xf0, 0xf0, 0x90, 0xbf, 4},
    {0xf1, 0xf3, 0x80, 0xbf, 4}, {0xf4, 0xf4, 0x80, 0x8f, 4},
};

static bool has_form(const uint8_t *at, size_t left, const sequence_form *form)
{
    if (left < form->size || at[0] < form->first_low || at[0] > form->first_high ||
        at[1] < form->second_low || at[1] > form->second_high)
        return false;
    for (size_t i = 2; i < form->size; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return false;
    }
    return true;
}

/* 0 if no well-formed sequence starts here. */
static size_t sequence_size(const uint8_t *at, size_t left)
{
    if (*at < 0x80)
        return 1;
    for (size_t i = 0; i < TC_COUNT_OF(forms); i++) {
        if (has_form(at, left, &forms[i]))
            return forms[i].size;
    }
    return 0;
}

bool is_utf8(tc_bytes text)
{
    for (size_t at = 0; at < text.size;) {
        const size_t size = sequence_size(text.data + at, text.size - at);
        if (size == 0)
            return false;
        at += size;
    }
    return true;
}
