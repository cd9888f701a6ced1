#include "core/sample.h"

#include "core/limits.h"
#include "core/literal.h"
#include "core/number.h"
#include "core/text.h"
#include "core/word.h"

/* A packed site is a word with its line and column, a word with the size of its file and whether it
 * is inlined, and then its file and module. */
enum {
    SITE_HEAD_SIZE = 2 * TC_WORD,
    MAX_SITE_ARGS = 5,
};

tc_status tc_pack_site(tc_site site, tc_buffer *packed)
{
    const tc_bytes file = tc_shorten(site.file, TC_MAX_SITE_PATH_SIZE);
    const tc_bytes module = tc_shorten(site.module, TC_MAX_SITE_PATH_SIZE);
    packed->size = 0;
    TC_TRY(tc_buffer_reserve(packed, SITE_HEAD_SIZE));
    if (file.size + module.size == 0 && site.line == 0 && !site.is_inlined)
        return TC_OK;
    tc_store_word(packed->data, (uint64_t)site.column << 32 | site.line, false);
    tc_store_word(packed->data + TC_WORD, (uint64_t)file.size << 1 | site.is_inlined, false);
    packed->size = SITE_HEAD_SIZE;
    TC_TRY(tc_buffer_append(packed, file.data, file.size));
    return tc_buffer_append(packed, module.data, module.size);
}

tc_site tc_unpack_site(const tc_string *packed)
{
    const tc_bytes bytes = tc_string_bytes(packed);
    if (bytes.size < SITE_HEAD_SIZE)
        return (tc_site){.file.data = bytes.data, .module.data = bytes.data};
    const uint64_t position = tc_load_word(bytes.data, false);
    const uint64_t shape = tc_load_word(bytes.data + TC_WORD, false);
    const uint8_t *file = bytes.data + SITE_HEAD_SIZE;
    const size_t file_size = (size_t)(shape >> 1);
    return (tc_site){.file = {file, file_size},
                     .module = {file + file_size, bytes.size - SITE_HEAD_SIZE - file_size},
                     .line = (uint32_t)position,
                     .column = (uint32_t)(position >> 32),
                     .is_inlined = shape & 1};
}

static tc_status add_path(tc_batch *batch, const tc_string *name, tc_bytes path, tc_arg **next)
{
    if (path.size == 0)
        return TC_OK;
    const tc_string *text = tc_batch_string(batch, path.data, path.size);
    *(*next)++ = (tc_arg){name, .value.string = text, .type = TC_ARG_STRING};
    return text ? TC_OK : TC_ERR_MEMORY;
}

tc_status tc_set_site_args(tc_batch *batch, tc_record *begin, const tc_string *packed)
{
    static const tc_string file = TC_STRING("file");
    static const tc_string line = TC_STRING("line");
    static const tc_string column = TC_STRING("column");
    static const tc_string module = TC_STRING("module");
    static const tc_string inlined = TC_STRING("inlined");
    if (packed->size == 0)
        return TC_OK;
    const tc_site site = tc_unpack_site(packed);
    tc_arg *args = tc_arena_alloc(&batch->arena, MAX_SITE_ARGS * sizeof *args);
    if (!args)
        return TC_ERR_MEMORY;
    tc_arg *next = args;
    TC_TRY(add_path(batch, &file, site.file, &next));
    if (site.line)
        *next++ = (tc_arg){&line, .value.u = site.line, .type = TC_ARG_UINT32};
    if (site.column)
        *next++ = (tc_arg){&column, .value.u = site.column, .type = TC_ARG_UINT32};
    TC_TRY(add_path(batch, &module, site.module, &next));
    if (site.is_inlined)
        *next++ = (tc_arg){&inlined, .value.u = true, .type = TC_ARG_BOOL};
    begin->args = args;
    begin->arg_count = (uint32_t)(next - args);
    return TC_OK;
}

const tc_string *tc_function_of(const tc_arg *frame, tc_frame_name_room *room)
{
    if (tc_arg_has_string(frame))
        return frame->value.string;
    memset(room->digits, 0, sizeof room->digits);
    const uint8_t *end = tc_put_hex(TC_PUT(room->digits, "0x"), frame->value.u);
    room->name =
        (tc_string){.bytes = (const char *)room->digits, .size = (uint32_t)(end - room->digits)};
    return &room->name;
}

const tc_arg *tc_weight_of_one(void)
{
    static const tc_string type = TC_STRING(TC_SAMPLE_COUNT);
    static const tc_arg one = {&type, .value.i = 1, .type = TC_ARG_WEIGHT};
    return &one;
}

const tc_arg *tc_weight_from_default(const tc_record *sample, uint32_t index)
{
    const uint32_t first = tc_frame_count(sample);
    const uint32_t count = sample->arg_count - first;
    return index < count ? &sample->args[first + (index + sample->as.sample.default_weight) % count]
                         : NULL;
}

const tc_arg *tc_default_weight(const tc_record *sample)
{
    const tc_arg *weight = tc_weight_from_default(sample, 0);
    return weight ? weight : tc_weight_of_one();
}

bool tc_is_uncounted(const tc_record *sample)
{
    const uint32_t first = tc_frame_count(sample);
    for (uint32_t i = first; i < sample->arg_count; i++) {
        if (tc_string_equals(sample->args[i].name, TC_SAMPLE_COUNT))
            return false;
    }
    return !sample->as.sample.is_total || first == sample->arg_count;
}

tc_bytes tc_weight_unit(const tc_string *type)
{
    size_t start = type->size;
    while (start > 0 && type->bytes[start - 1] != '/')
        start--;
    return (tc_bytes){(const uint8_t *)type->bytes + start, type->size - start};
}

tc_bytes tc_weight_name(const tc_string *type)
{
    const size_t rest = type->size - tc_weight_unit(type).size;
    return (tc_bytes){(const uint8_t *)type->bytes, rest - (rest > 0)};
}

tc_status tc_spell_weight_type(tc_bytes name, tc_bytes unit, tc_buffer *type)
{
    name = tc_shorten(name, TC_MAX_WEIGHT_NAME_SIZE);
    unit = tc_shorten(unit, TC_MAX_WEIGHT_NAME_SIZE);
    type->size = 0;
    TC_TRY(tc_buffer_append(type, name.data, name.size));
    TC_TRY(tc_buffer_append(type, "/", 1));
    /* A name may hold slashes, so a unit may not. */
    for (size_t i = 0; i < unit.size; i++)
        TC_TRY(tc_buffer_append(type, unit.data[i] == '/' ? (const void *)"_" : &unit.data[i], 1));
    return TC_OK;
}

uint64_t tc_nanoseconds_in(tc_bytes unit)
{
    static const char *const names[][2] = {
        {"nanoseconds", "ns"}, {"microseconds", "us"}, {"milliseconds", "ms"}, {"seconds", "s"}};
    const tc_string text = {.bytes = (const char *)unit.data, .size = (uint32_t)unit.size};
    uint64_t length = 1;
    for (size_t i = 0; i < TC_COUNT_OF(names); i++, length *= 1000) {
        if (tc_string_equals(&text, names[i][0]) || tc_string_equals(&text, names[i][1]))
            return length;
    }
    return 0;
}
