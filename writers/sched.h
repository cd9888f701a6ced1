/* Makes scheduling records fit ftrace, the form in which both viewer formats hold them.
 *
 * Takes them in time order, after the threads' objects, with viewer ids. Each comes out with the
 * name of its thread in `name`, and that of as.sched.next (for a wakeup, the waker) in `next_name`.
 * On each CPU, a switch leaves the thread that the one before it entered. */
#ifndef TC_WRITERS_SCHED_H
#define TC_WRITERS_SCHED_H

#include "core/pipeline.h"

/* With `as_text`, names lose the characters that would break a line of ftrace text or a JSON
 * string around it. They are valid UTF-8 in either case. */
tc_status tc_add_sched_names(tc_pipeline *pipeline, bool as_text);

#endif
