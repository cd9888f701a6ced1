/* A cut of FXT that sorts little more than its window. */
#ifndef TC_CONVERT_THINNED_H
#define TC_CONVERT_THINNED_H

#include "convert/job.h"

/* As tc_start(), but where the input and `selection` allow, it reads all of the input and puts what
 * passes/select/thinning.h leaves of it in the reader's place. */
tc_status tc_start_thinned(tc_conversion *c, tc_context *context, tc_byte_source source,
                           const tc_read_options *reading, const tc_selection *selection);

#endif
