/* The top-level keys of a JSON input that are not read, kept until the end of the output. */
#ifndef TC_WRITERS_JSON_DOCUMENT_KEYS_H
#define TC_WRITERS_JSON_DOCUMENT_KEYS_H

#include "core/spill.h"

typedef struct json_document_keys {
    tc_spill text;
    uint64_t written;
    uint64_t metadata_position; /* just inside the "metadata" object, or 0 */
} json_document_keys;

json_document_keys json_document_keys_new(tc_context *context);
void json_document_keys_free(json_document_keys *keys);

/* Takes a TC_DOCUMENT_KEY record. `scratch` is overwritten. */
tc_status json_keep_document_key(json_document_keys *keys, const tc_record *piece,
                                 tc_buffer *scratch);

/* Appends the next part of the keys, each after a comma, or returns TC_END. A `time_offset` other
 * than 0 is recorded under "metadata". */
tc_status json_write_document_keys(json_document_keys *keys, int64_t time_offset,
                                   tc_buffer *output);

#endif
