/* A line that is cut inside an array, as in "dims":[8, leaves that array open, and the events after
 * it read as its elements. Valid JSON can look the same, so this is asked only of text that has
 * turned out to be broken, cut or past a limit. */
#ifndef TC_PARSER_JSON_SWALLOWING_H
#define TC_PARSER_JSON_SWALLOWING_H

#include "parser/text/json.h"

/* Whether the value that `json` is at, which reads well up to `stop`, has swallowed a top-level key
 * or an object with the key `mark` or "args". The brackets that are then still open are struck from
 * the text, so that each cut line among what was swallowed fails at once, and not after reading as
 * far again.
 */
bool json_undo_swallowing(tc_json json, const uint8_t *stop, const char *mark);

#endif
