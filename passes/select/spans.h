/* The async spans that are open in a selection. An end follows its begin, whatever its own thread.
 */
#ifndef TC_PASSES_SELECT_SPANS_H
#define TC_PASSES_SELECT_SPANS_H

#include "core/open_spans.h"
#include "passes/select/threads.h"

typedef struct select_spans {
    select_threads *threads;
    tc_open_spans open; /* of select_frame */
    tc_buffer list;
} select_spans;

select_spans select_spans_new(select_threads *threads);
void select_spans_free(select_spans *spans);

tc_status select_begin_span(select_spans *spans, const tc_record *begin, bool is_kept);
tc_status select_end_span(select_spans *spans, select_thread *thread, tc_record *end);

/* As select_clip_slices() and select_carry_slices(). */
tc_status select_clip_spans(select_spans *spans, int64_t edge, size_t *open_count);
tc_status select_carry_spans(select_spans *spans);

#endif
