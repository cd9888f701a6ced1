/* Makes a record's arguments of types and in a number that FXT can hold. */
#ifndef TC_WRITERS_FXT_FOLD_H
#define TC_WRITERS_FXT_FOLD_H

#include "core/batch.h"
#include "core/context.h"

/* A nested value becomes its JSON text. Of more than 15 arguments, the 15th and later become the
 * JSON text of one named "more", but for a counter's, which the caller splits. A backtrace that is
 * not just addresses becomes an instant with its frames as JSON text. *args is the record's new
 * array, in `batch`. */
tc_status tc_fxt_fold(tc_context *context, tc_batch *batch, tc_record *record, tc_arg **args);

#endif
