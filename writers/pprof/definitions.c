#include "writers/pprof/definitions.h"

pprof_definitions pprof_definitions_new(const tc_stacks *stacks)
{
    return (pprof_definitions){.stacks = stacks,
                               .strings = TC_TABLE_OF(tc_key),
                               .functions = TC_TABLE_OF(tc_key),
                               .mappings = TC_TABLE_OF(tc_key),
                               .locations = TC_TABLE_OF(tc_key)};
}

void pprof_definitions_free(pprof_definitions *d)
{
    tc_table_free(&d->strings);
    tc_table_free(&d->functions);
    tc_table_free(&d->mappings);
    tc_table_free(&d->locations);
    tc_buffer_free(&d->lines);
}

/* Sets *id, from 1. If it is new, also opens its message, with `room` bytes to spare. */
static tc_status open_if_new(pprof_definitions *d, tc_table *table, tc_key key, size_t room,
                             uint64_t *id, uint8_t **to)
{
    const size_t known = table->count;
    const void *entry = tc_table_get(table, key);
    if (!entry)
        return TC_ERR_MEMORY;
    *id = tc_table_index_of(table, entry) + 1;
    TC_TRY(tc_buffer_reserve(d->output, table->count > known ? PPROF_MESSAGE_ROOM + room : 0));
    *to = table->count > known ? tc_buffer_end(d->output) : NULL;
    return TC_OK;
}

tc_status pprof_define_string(pprof_definitions *d, tc_bytes text, uint64_t *number)
{
    uint8_t *to;
    TC_TRY(open_if_new(d, &d->strings, (tc_key){tc_hash_bytes(text.data, text.size), text.size},
                       TC_TEXT_GROWTH * text.size, number, &to));
    --*number;
    if (!to)
        return TC_OK;
    const tc_string string = {.bytes = (const char *)text.data, .size = (uint32_t)text.size};
    bool is_replaced = false;
    tc_buffer_end_at(d->output, pb_put_text(to, PPROF_STRING, &string, &is_replaced));
    if (is_replaced)
        tc_found(d->stacks->names.context, TC_FOUND_INVALID_UTF8, TC_NOWHERE);
    return TC_OK;
}

/* Without a system name, pprof shows the name as it is and does not simplify it. */
static tc_status define_function(pprof_definitions *d, const tc_frame *frame, tc_bytes file,
                                 uint64_t *id)
{
    tc_key key;
    uint8_t *to;
    TC_TRY(pprof_define_string(d, tc_string_bytes(tc_frame_text(d->stacks, tc_frame_name(frame))),
                               &key.first));
    TC_TRY(pprof_define_string(d, file, &key.second));
    TC_TRY(open_if_new(d, &d->functions, key, 0, id, &to));
    if (!to)
        return TC_OK;
    uint8_t *message = pb_open(to, PPROF_FUNCTION);
    to = pb_put_uint(pb_put_uint(message, PPROF_ID, *id), PPROF_FUNCTION_NAME, key.first);
    tc_buffer_end_at(d->output,
                     pb_close(message, pb_put_uint(to, PPROF_FUNCTION_FILE, key.second)));
    return TC_OK;
}

static tc_status define_mapping(pprof_definitions *d, tc_bytes module, uint64_t *id)
{
    uint64_t file = 0;
    uint8_t *to;
    TC_TRY(pprof_define_string(d, module, &file));
    TC_TRY(open_if_new(d, &d->mappings, tc_word_key(file), 0, id, &to));
    if (!to)
        return TC_OK;
    uint8_t *message = pb_open(to, PPROF_MAPPING);
    to = pb_put_uint(pb_put_uint(message, PPROF_ID, *id), PPROF_MAPPING_FILE, file);
    /* Otherwise pprof looks for the binary. */
    tc_buffer_end_at(d->output, pb_close(message, pb_put_uint(to, PPROF_MAPPING_HAS_FUNCTIONS, 1)));
    return TC_OK;
}

static tc_status add_line(pprof_definitions *d, const tc_frame *frame, tc_site site)
{
    uint64_t function = 0;
    TC_TRY(define_function(d, frame, site.file, &function));
    TC_TRY(tc_buffer_reserve(&d->lines, PPROF_MESSAGE_ROOM));
    uint8_t *message = pb_open(tc_buffer_end(&d->lines), PPROF_LOCATION_LINE);
    uint8_t *to = pb_put_uint(message, PPROF_LINE_FUNCTION, function);
    to = pb_put_uint(pb_put_uint(to, PPROF_LINE_NUMBER, site.line), PPROF_LINE_COLUMN, site.column);
    tc_buffer_end_at(&d->lines, pb_close(message, to));
    return TC_OK;
}

tc_status pprof_define_location(pprof_definitions *d, uint32_t *number, uint64_t *id)
{
    tc_site site;
    d->lines.size = 0;
    do {
        const tc_frame *frame = tc_frame_at(d->stacks, *number);
        site = tc_frame_site(d->stacks, frame);
        TC_TRY(add_line(d, frame, site));
        *number = tc_frame_parent(frame);
    } while (site.is_inlined && *number && !tc_frame_at(d->stacks, *number)->is_owner);
    tc_key key = {tc_hash_bytes(d->lines.data, d->lines.size), 0};
    uint8_t *to;
    TC_TRY(define_mapping(d, site.module, &key.second));
    TC_TRY(open_if_new(d, &d->locations, key, d->lines.size, id, &to));
    if (!to)
        return TC_OK;
    uint8_t *message = pb_open(to, PPROF_LOCATION);
    to = pb_put_uint(pb_put_uint(message, PPROF_ID, *id), PPROF_LOCATION_MAPPING, key.second);
    memcpy(to, d->lines.data, d->lines.size);
    tc_buffer_end_at(d->output, pb_close(message, to + d->lines.size));
    return TC_OK;
}
