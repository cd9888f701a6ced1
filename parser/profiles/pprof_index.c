#include "parser/profiles/pprof_index.h"

#include "core/literal.h"
#include "core/number.h"

/* A function or a mapping is read again at each use, which must not take long. */
enum {
    MAX_SHARED_SIZE = 1024
};

typedef struct entry {
    tc_key id_and_field;
    tc_bytes message;
    uint32_t first_frame; /* these two are set once a location has been used */
    uint32_t frame_count;
} entry;

void pprof_index_free(pprof_index *index)
{
    tc_buffer_free(&index->strings);
    tc_table_free(&index->entries);
    tc_buffer_free(&index->frames);
}

bool pprof_is_possible(const pb_field *field)
{
    const uint64_t number = field->tag >> 3;
    const bool is_message = number <= PPROF_STRING || number == PPROF_PERIOD_TYPE;
    return number > PPROF_LAST_FIELD || number == PPROF_COMMENT ||
           (field->tag & 7) == (is_message ? PB_LENGTH : PB_VARINT);
}

/* What is wrong in a message reads as absent. */
static uint64_t number_in(tc_bytes message, unsigned field)
{
    bool is_broken = false;
    return pb_get(pb_cursor_on(message, &is_broken), PB_NUMBER(field)).value;
}

static tc_bytes find_string(const pprof_index *index, uint64_t number)
{
    return number < TC_ITEM_COUNT(tc_bytes, &index->strings)
               ? TC_ITEMS(tc_bytes, &index->strings)[number]
               : tc_string_bytes(&tc_empty_string);
}

tc_bytes pprof_string(pprof_index *index, uint64_t number)
{
    if (number > 0 && number >= TC_ITEM_COUNT(tc_bytes, &index->strings))
        profile_found_about(index->builder, TC_FOUND_BROKEN_STACK, "a string that is not defined");
    return find_string(index, number);
}

static tc_status fail_limit(const pprof_index *index)
{
    return tc_fail_limit(index->builder->context, index->builder->offset, TC_MAX_FRAMES,
                         "strings, locations or functions");
}

static tc_status note_field(pprof_index *index, const pb_field *field)
{
    const tc_bytes content = pb_content(field);
    const uint64_t number = field->tag >> 3;
    if (index->entries.count == TC_MAX_FRAMES ||
        TC_ITEM_COUNT(tc_bytes, &index->strings) == TC_MAX_FRAMES)
        return fail_limit(index);
    if (number == PPROF_STRING)
        return tc_buffer_append(&index->strings, &content, sizeof content);
    if (number < PPROF_MAPPING || number > PPROF_FUNCTION)
        return TC_OK;
    bool is_broken = false;
    const uint64_t id = pb_get(pb_cursor_on(content, &is_broken), PB_NUMBER(PPROF_ID)).value;
    if (is_broken || (number != PPROF_LOCATION && content.size > MAX_SHARED_SIZE)) {
        profile_found_about(index->builder, TC_FOUND_BROKEN_STACK, "a malformed definition");
        return TC_OK;
    }
    entry *added = tc_table_get(&index->entries, (tc_key){id, number});
    if (!added)
        return TC_ERR_MEMORY;
    added->message = content;
    return TC_OK;
}

static tc_status add_type(pprof_index *index, tc_bytes message, tc_bytes default_name,
                          bool *has_default)
{
    static const tc_string unknown = TC_STRING("value");
    if (index->type_count == TC_MAX_WEIGHTS) {
        profile_found_about(index->builder, TC_FOUND_SKIPPED_PROFILE, "weights past the 64th");
        return TC_OK;
    }
    const tc_bytes name = pprof_string(index, number_in(message, PPROF_TYPE_NAME));
    if (!*has_default)
        index->default_type = index->type_count;
    *has_default |= name.size > 0 && tc_texts_equal(name, default_name);
    return profile_make_type(index->builder, name.size ? name : tc_string_bytes(&unknown),
                             pprof_string(index, number_in(message, PPROF_TYPE_UNIT)),
                             PROFILE_FOR_GOOD, &index->types[index->type_count++]);
}

static tc_status read_types(pprof_index *index, tc_bytes profile)
{
    const tc_bytes default_name = find_string(index, number_in(profile, PPROF_DEFAULT_TYPE));
    bool has_default = false;
    bool is_broken = false;
    pb_cursor cursor = pb_cursor_on(profile, &is_broken);
    for (pb_field field; pb_next_tagged(&cursor, PB_BYTES(PPROF_SAMPLE_TYPE), &field);) {
        index->builder->offset = (uint64_t)(field.data - profile.data);
        TC_TRY(add_type(index, pb_content(&field), default_name, &has_default));
    }
    return TC_OK;
}

/* A field that starts well and runs past the end was cut. */
static void report_rest(pprof_index *index, tc_bytes rest)
{
    const uint8_t *at = rest.data;
    pb_field field = {0};
    const bool is_cut = pb_read_varint(&at, &field.tag) && field.tag >= PB_NUMBER(1) &&
                        field.tag >> 3 <= PPROF_LAST_FIELD && pprof_is_possible(&field);
    const tc_finding finding = is_cut ? TC_FOUND_CUT_RECORD : TC_FOUND_UNPARSED;
    profile_found(index->builder, finding);
    tc_report_add_amount(&index->builder->context->report, finding, rest.size);
}

tc_status pprof_build_index(pprof_index *index, tc_bytes *profile)
{
    profile_builder *b = index->builder;
    index->entries = TC_TABLE_OF(entry);
    bool is_broken = false;
    pb_cursor cursor = pb_cursor_on(*profile, &is_broken);
    b->offset = 0;
    for (pb_field field; pb_next(&cursor, &field) && pprof_is_possible(&field);) {
        TC_TRY(note_field(index, &field));
        b->offset = (uint64_t)(cursor.at - profile->data);
    }
    if (b->offset < profile->size)
        report_rest(index, tc_text_from(*profile, (size_t)b->offset));
    profile->size = (size_t)b->offset;
    return read_types(index, *profile);
}

static tc_bytes find_message(pprof_index *index, unsigned field, uint64_t id)
{
    const entry *found = tc_table_find(&index->entries, (tc_key){id, field});
    return found ? found->message : (tc_bytes){0};
}

static tc_status keep_frame(pprof_index *index, tc_bytes function, tc_site site)
{
    profile_frame frame;
    if (TC_ITEM_COUNT(profile_frame, &index->frames) == TC_MAX_FRAMES)
        return fail_limit(index);
    TC_TRY(profile_make_frame(index->builder, function, site, PROFILE_FOR_GOOD, &frame));
    return tc_buffer_append(&index->frames, &frame, sizeof frame);
}

static tc_status keep_line(pprof_index *index, tc_bytes line, tc_site site)
{
    const uint64_t id = number_in(line, PPROF_LINE_FUNCTION);
    const tc_bytes function = find_message(index, PPROF_FUNCTION, id);
    if (!function.data)
        profile_found_about(index->builder, TC_FOUND_BROKEN_STACK,
                            "a function that is not defined");
    tc_bytes name = pprof_string(index, number_in(function, PPROF_FUNCTION_NAME));
    if (name.size == 0)
        name = pprof_string(index, number_in(function, PPROF_FUNCTION_SYSTEM_NAME));
    uint8_t text[3 * TC_SLACK] = {0};
    if (name.size == 0)
        name = (tc_bytes){
            text, (size_t)(TC_PUT(tc_put_uint(TC_PUT(text, "<function "), id), ">") - text)};
    const uint64_t number = number_in(line, PPROF_LINE_NUMBER);
    const uint64_t column = number_in(line, PPROF_LINE_COLUMN);
    site.file = pprof_string(index, number_in(function, PPROF_FUNCTION_FILE));
    site.line = number <= UINT32_MAX ? (uint32_t)number : 0;
    site.column = column <= UINT32_MAX ? (uint32_t)column : 0;
    return keep_frame(index, name, site);
}

/* Each line but the last is inlined into the next. Without any, the address names the frame. */
static tc_status keep_location(pprof_index *index, tc_bytes location)
{
    const tc_bytes mapping =
        find_message(index, PPROF_MAPPING, number_in(location, PPROF_LOCATION_MAPPING));
    tc_site site = {.module = pprof_string(index, number_in(mapping, PPROF_MAPPING_FILE))};
    bool is_broken = false;
    pb_cursor cursor = pb_cursor_on(location, &is_broken);
    pb_field next;
    if (!pb_next_tagged(&cursor, PB_BYTES(PPROF_LOCATION_LINE), &next)) {
        const tc_arg address = {.value.u = number_in(location, PPROF_LOCATION_ADDRESS),
                                .type = TC_ARG_POINTER};
        tc_frame_name_room room;
        return keep_frame(index, tc_string_bytes(tc_function_of(&address, &room)), site);
    }
    do {
        const tc_bytes line = pb_content(&next);
        site.is_inlined = pb_next_tagged(&cursor, PB_BYTES(PPROF_LOCATION_LINE), &next);
        TC_TRY(keep_line(index, line, site));
    } while (site.is_inlined);
    return TC_OK;
}

tc_status pprof_add_location(pprof_index *index, uint64_t id)
{
    profile_builder *b = index->builder;
    entry *location = tc_table_find(&index->entries, (tc_key){id, PPROF_LOCATION});
    if (!location) {
        profile_frame frame;
        profile_found_about(b, TC_FOUND_BROKEN_STACK, "a location that is not defined");
        TC_TRY(profile_make_placeholder(b, "location", id, &frame));
        return profile_add_frame(b, frame);
    }
    if (location->frame_count == 0) {
        location->first_frame = (uint32_t)TC_ITEM_COUNT(profile_frame, &index->frames);
        TC_TRY(keep_location(index, location->message));
        location->frame_count =
            (uint32_t)TC_ITEM_COUNT(profile_frame, &index->frames) - location->first_frame;
    }
    const profile_frame *frames = &TC_ITEMS(profile_frame, &index->frames)[location->first_frame];
    for (uint32_t i = 0; i < location->frame_count && !b->is_too_deep; i++)
        TC_TRY(profile_add_frame(b, frames[i]));
    return TC_OK;
}
