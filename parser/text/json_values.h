/* What the tokenizer's values become in records. */
#ifndef TC_PARSER_TEXT_JSON_VALUES_H
#define TC_PARSER_TEXT_JSON_VALUES_H

#include "core/batch.h"
#include "core/symbols.h"
#include "parser/text/json.h"

/* Zeroed but for its first two fields, a decoder is ready. */
typedef struct tc_json_decoder {
    tc_symbols *symbols;
    tc_batch *batch; /* where strings go */
    /* Set when a lone surrogate, or a byte that is not UTF-8 in a nested value, becomes U+FFFD.
     * The reader reports that and clears it. */
    bool replaced;
    /* The producer is known to write backslashes as they are, so "a\nb" is a path. */
    bool expects_bare_backslashes;
    tc_buffer unescaped;
    tc_buffer compacted;
} tc_json_decoder;

/* A string without its escapes, or any other value as it is written. So is a string with a
 * backslash that starts no escape, since it cannot have been escaped at all. It has TC_SLACK
 * readable bytes after it, and is valid until the decoder's next call. */
tc_status tc_json_text(tc_json_decoder *decoder, const tc_json_value *value, tc_bytes *text);

/* The same for part of a string that is known to be escaped. */
tc_status tc_json_unescape(tc_json_decoder *decoder, tc_bytes escaped, tc_bytes *text);

/* Like tc_json_text(), but valid as long as `arena` and the value's own text are. */
tc_status tc_json_keep_text(tc_json_decoder *decoder, const tc_json_value *value, tc_arena *arena,
                            tc_bytes *text);

/* That text as a name, category or argument name: a symbol while the pool has room. */
tc_status tc_json_name(tc_json_decoder *decoder, const tc_json_value *value,
                       const tc_string **name);

/* Appends the value as compact, strictly valid JSON. NaN and the infinities become strings. */
tc_status tc_json_compact(tc_json_decoder *decoder, const tc_json_value *value, tc_buffer *output);

/* The same, as a string of the batch. */
tc_status tc_json_compact_string(tc_json_decoder *decoder, const tc_json_value *value,
                                 const tc_string **string);

/* Gives `arg` the type and value of a number, if that is what the text is. An integer is exact if
 * it fits 64 bits, signed or not. */
bool tc_number_arg(tc_bytes text, tc_arg *arg);

tc_status tc_json_arg(tc_json_decoder *decoder, const tc_json_value *key,
                      const tc_json_value *value, tc_arg *arg);

void tc_json_decoder_free(tc_json_decoder *decoder);

#endif
