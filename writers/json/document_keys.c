#include "writers/json/document_keys.h"

#include "core/json_values.h"

enum {
    MEMORY_LIMIT = 1 << 20,
    PART_SIZE = 1 << 18,
    KEY_ROOM = 128
};

json_document_keys json_document_keys_new(tc_context *context)
{
    return (json_document_keys){.text = {.context = context, .memory_limit = MEMORY_LIMIT}};
}

void json_document_keys_free(json_document_keys *keys)
{
    tc_spill_free(&keys->text);
}

static tc_status start_key(json_document_keys *keys, const tc_record *piece, tc_buffer *scratch)
{
    bool replaced = false;
    scratch->size = 0;
    TC_TRY(tc_buffer_reserve(scratch, KEY_ROOM + TC_TEXT_GROWTH * (size_t)piece->name->size));
    tc_buffer_end_at(
        scratch, TC_PUT(json_put_text(TC_PUT(scratch->data, ",\n"), piece->name, &replaced), ":"));
    if (replaced)
        tc_found(keys->text.context, TC_FOUND_INVALID_UTF8, piece->offset);
    TC_TRY(tc_spill_append(&keys->text, scratch->data, scratch->size));
    const tc_string *value = piece->as.blob.payload;
    if (tc_string_equals(piece->name, "metadata") && value->size > 0 && value->bytes[0] == '{')
        keys->metadata_position = keys->text.size + 1;
    return TC_OK;
}

tc_status json_keep_document_key(json_document_keys *keys, const tc_record *piece,
                                 tc_buffer *scratch)
{
    if (piece->as.blob.type == 1)
        TC_TRY(start_key(keys, piece, scratch));
    const tc_bytes value = tc_string_bytes(piece->as.blob.payload);
    return tc_spill_append(&keys->text, value.data, value.size);
}

static uint8_t *put_time_offset(uint8_t *to, int64_t time_offset)
{
    return tc_put_int(TC_PUT(to, "\"traceconv_time_offset_ns\":"), time_offset);
}

static tc_status add_own_metadata(json_document_keys *keys, int64_t time_offset, tc_buffer *output)
{
    if (time_offset == 0 || keys->metadata_position > 0)
        return TC_END;
    keys->metadata_position = UINT64_MAX;
    uint8_t *to = TC_PUT(tc_buffer_end(output), ",\n\"metadata\":{");
    tc_buffer_end_at(output, TC_PUT(put_time_offset(to, time_offset), "}"));
    return TC_OK;
}

tc_status json_write_document_keys(json_document_keys *keys, int64_t time_offset, tc_buffer *output)
{
    TC_TRY(tc_buffer_reserve(output, KEY_ROOM));
    if (keys->written == keys->text.size)
        return add_own_metadata(keys, time_offset, output);

    if (keys->written > 0 && keys->written == keys->metadata_position && time_offset != 0) {
        uint8_t next = 0;
        TC_TRY(tc_spill_read(&keys->text, keys->written, &next, 1));
        uint8_t *to = put_time_offset(tc_buffer_end(output), time_offset);
        tc_buffer_end_at(output, next == '}' ? to : TC_PUT(to, ","));
    }
    const uint64_t end =
        keys->written < keys->metadata_position ? keys->metadata_position : keys->text.size;
    const size_t size = end - keys->written < PART_SIZE ? (size_t)(end - keys->written) : PART_SIZE;
    uint8_t *part = tc_buffer_push(output, size);
    if (!part)
        return TC_ERR_MEMORY;
    keys->written += size;
    return tc_spill_read(&keys->text, keys->written - size, part, size);
}
