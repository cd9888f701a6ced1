#include "passes/analysis/names.h"

#include "core/held.h"
#include "core/limits.h"
#include "core/text.h"

typedef struct known_name {
    tc_key hash_and_size;
    const tc_string *text;
    uint64_t offset;
} known_name;

tc_names tc_names_new(tc_context *context)
{
    return (tc_names){.context = context, .by_text = TC_TABLE_OF(known_name)};
}

void tc_names_free(tc_names *names)
{
    tc_table_free(&names->by_text);
    tc_arena_free(&names->copies);
    tc_buffer_free(&names->by_symbol);
}

static const tc_string *copy_text(tc_names *names, tc_bytes text)
{
    tc_string *copy = tc_arena_alloc(&names->copies, sizeof *copy + text.size);
    if (!copy)
        return NULL;
    memcpy(copy + 1, text.data, text.size);
    *copy = (tc_string){.bytes = (const char *)(copy + 1), .size = (uint32_t)text.size};
    names->copied_size += text.size;
    return copy;
}

/* Leaves *added NULL if there is no room. */
static tc_status add_name(tc_names *names, tc_key key, const tc_string *name, uint64_t offset,
                          known_name **added)
{
    const tc_bytes kept = tc_shorten(tc_string_bytes(name), TC_MAX_SUMMARY_NAME_SIZE);
    const bool needs_copy = kept.size < name->size || !tc_string_lasts(name);
    if (names->by_text.count == TC_MAX_SUMMARY_NAMES ||
        (needs_copy && names->copied_size + kept.size > TC_MAX_SUMMARY_NAME_BYTES)) {
        tc_found(names->context, TC_FOUND_GROUPED, offset);
        return TC_OK;
    }
    if (kept.size < name->size)
        tc_found(names->context, TC_FOUND_SHORTENED, offset);
    const tc_string *text = needs_copy ? copy_text(names, kept) : name;
    if (!text || !(*added = tc_table_add(&names->by_text, key)))
        return TC_ERR_MEMORY;
    (*added)->text = text;
    (*added)->offset = offset;
    return TC_OK;
}

tc_status tc_names_search(tc_names *names, const tc_string *name, uint64_t offset, uint32_t *number)
{
    const tc_key key = {tc_hash_bytes((const uint8_t *)name->bytes, name->size), name->size};
    known_name *known = tc_table_find(&names->by_text, key);
    if (!known)
        TC_TRY(add_name(names, key, name, offset, &known));
    *number = known ? (uint32_t)(known - TC_ITEMS(known_name, &names->by_text.entries)) + 1
                    : TC_OTHER_NAME;
    if (!name->symbol)
        return TC_OK;
    TC_TRY(tc_extend_zeroed(&names->by_symbol, name->symbol + 1U, sizeof *number));
    TC_ITEMS(uint32_t, &names->by_symbol)[name->symbol] = *number;
    return TC_OK;
}

const tc_string *tc_names_text(const tc_names *names, uint32_t number)
{
    static const tc_string other = TC_STRING("(other)");
    if (number == TC_OTHER_NAME)
        return &other;
    return TC_ITEMS(known_name, &names->by_text.entries)[number - 1].text;
}

tc_status tc_names_keep(tc_names *names, const tc_string *name, const tc_string **kept)
{
    uint32_t number = 0;
    TC_TRY(tc_names_number(names, name, TC_NOWHERE, &number));
    *kept = tc_names_text(names, number);
    return TC_OK;
}

uint32_t tc_size_without_serial(const tc_string *name)
{
    uint32_t size = name->size;
    while (size > 0 && name->bytes[size - 1] >= '0' && name->bytes[size - 1] <= '9')
        size--;
    return size > 1 && name->bytes[size - 1] == '#' ? size : name->size;
}

uint64_t tc_names_offset(const tc_names *names, uint32_t number)
{
    if (number == TC_OTHER_NAME)
        return 0;
    return TC_ITEMS(known_name, &names->by_text.entries)[number - 1].offset;
}

int tc_compare_names(const tc_string *a, const tc_string *b)
{
    const int order = memcmp(a->bytes, b->bytes, a->size < b->size ? a->size : b->size);
    return order ? order : (a->size > b->size) - (a->size < b->size);
}
