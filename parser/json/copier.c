#include "parser/json/copier.h"

#include "core/held.h"

#include <stdlib.h>

/* A longer key is only on its value's first piece. */
enum {
    MAX_REPEATED_NAME_SIZE = 1024
};

tc_status json_start_copy(json_copier *copier, const tc_string *name)
{
    free(copier->own_name);
    *copier = (json_copier){.name = name, .text = copier->text};
    copier->text.size = 0;
    if (!name || tc_string_lasts(name))
        return TC_OK;
    copier->name = copier->own_name = tc_string_new(tc_string_bytes(name));
    return copier->name ? TC_OK : TC_ERR_MEMORY;
}

bool json_read_closed_value(tc_json *json, bool is_member, bool is_last, tc_json_value *value)
{
    if (!(is_member ? tc_json_read_member(json, value) : tc_json_read(json, value)))
        return false;
    const bool may_be_decimal_comma = is_member && !is_last && value->type == TC_JSON_INTEGER &&
                                      *json->at == ',' && json->at + 1 == json->end;
    json->at += may_be_decimal_comma;
    return value->type >= TC_JSON_STRING || json->at < json->end || tc_json_fail(json);
}

bool json_read_item(const json_copier *copier, tc_json *json, bool whole, bool is_last,
                    json_item *item)
{
    *item = (json_item){.kind = JSON_CLOSING};
    json->depth = copier->depth;
    json->is_first = copier->is_first;
    if (copier->depth > 0) {
        item->has_key = copier->closers[copier->depth - 1] == '}';
        if (!(item->has_key ? tc_json_next_member(json, &item->key) : tc_json_next_element(json)))
            return !json->fault;
    }
    const uint8_t first = tc_json_peek(json);
    if (whole || (first != '{' && first != '[')) {
        item->kind = JSON_WHOLE_VALUE;
        return json_read_closed_value(json, item->has_key || copier->depth == 0, is_last,
                                      &item->value);
    }
    item->kind = JSON_OPENING;
    item->value.type = first == '{' ? TC_JSON_OBJECT : TC_JSON_ARRAY;
    item->value.text = (tc_bytes){json->at++, 1};
    if (copier->depth == TC_MAX_NESTING)
        json->fault = TC_JSON_TOO_DEEP;
    return !json->fault;
}

void json_omit_item(json_copier *copier)
{
    copier->is_first = false;
}

static tc_status append_item(json_builder *b, json_copier *copier, const json_item *item)
{
    tc_buffer *text = &copier->text;
    if (item->kind == JSON_CLOSING)
        return tc_buffer_append(text, &copier->closers[copier->depth - 1], 1);
    if (copier->needs_comma)
        TC_TRY(tc_buffer_append(text, ",", 1));
    if (item->has_key) {
        TC_TRY(tc_json_compact(&b->decoder, &item->key, text));
        TC_TRY(tc_buffer_append(text, ":", 1));
    }
    return item->kind == JSON_OPENING ? tc_buffer_append(text, item->value.text.data, 1)
                                      : tc_json_compact(&b->decoder, &item->value, text);
}

tc_status json_copy_item(json_builder *b, json_copier *copier, const json_item *item)
{
    if (copier->name)
        TC_TRY(append_item(b, copier, item));
    copier->is_first = item->kind == JSON_OPENING;
    copier->needs_comma = !copier->is_first;
    if (item->kind == JSON_OPENING)
        copier->closers[copier->depth++] = item->value.type == TC_JSON_OBJECT ? '}' : ']';
    else if (item->kind == JSON_CLOSING)
        copier->depth--;
    return TC_OK;
}

tc_status json_flush_copy(json_builder *b, json_copier *copier)
{
    if (copier->text.size == 0 || (copier->text.size == 1 && copier->depth > 0))
        return TC_OK;
    tc_batch *batch = b->decoder.batch;
    const tc_string *name = copier->name;
    tc_record piece = json_record(b, TC_DOCUMENT_KEY);
    if (!copier->has_pieces || name->size <= MAX_REPEATED_NAME_SIZE)
        piece.name = copier->own_name ? tc_batch_string(batch, name->bytes, name->size) : name;
    piece.as.blob.type = !copier->has_pieces;
    piece.as.blob.payload = tc_batch_string(batch, copier->text.data, copier->text.size);
    copier->has_pieces = true;
    copier->text.size = 0;
    return piece.name && piece.as.blob.payload ? json_add(b, &piece) : TC_ERR_MEMORY;
}

tc_status json_end_copy(json_builder *b, json_copier *copier)
{
    while (copier->depth > 0)
        TC_TRY(json_copy_item(b, copier, &(json_item){.kind = JSON_CLOSING}));
    return json_flush_copy(b, copier);
}

void json_copier_free(json_copier *copier)
{
    free(copier->own_name);
    tc_buffer_free(&copier->text);
}
