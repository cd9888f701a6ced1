/* Text that a trace defines once, in a slot or under an interned id, and that has no symbol.
 *
 * Any number of records may use such a text, so spills hold its place here instead of a copy. The
 * store keeps a bounded part in memory, and the rest in a temporary file. */
#ifndef TC_CORE_TEXT_STORE_H
#define TC_CORE_TEXT_STORE_H

#include "core/batch.h"
#include "core/context.h"

/* Every place fits in this many bits. */
enum {
    TC_PLACE_BITS = 39
};

/* For a reader: gives a string that it keeps a place, if the job spills records and the text is
 * long enough to gain by one. */
tc_status tc_store_text(tc_context *context, tc_string *string);

/* The same, for a new string from tc_string_new(), which the caller owns even after a failure. */
tc_status tc_define_text(tc_context *context, tc_bytes text, const tc_string **string);

/* For a string of `batch` that a reader has put together of such texts, and may do so again: if it
 * is long, replaces it by one that has the place of its like. */
tc_status tc_share_text(tc_context *context, tc_batch *batch, const tc_string **string);

/* Sets *string to a copy that lives in `batch`. Any thread may call it. */
tc_status tc_fetch_text(tc_context *context, uint64_t place, tc_batch *batch,
                        const tc_string **string);

/* Accepts NULL. */
void tc_text_store_free(struct tc_text_store *store);

#endif
