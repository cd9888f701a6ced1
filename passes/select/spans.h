/* The async spans that are open in a selection. An end follows its begin, whatever its own thread.
 */
#ifndef TC_PASSES_SELECT_SPANS_H
#define TC_PASSES_SELECT_SPANS_H

#include "core/open_spans.h"
#include "passes/select/threads.h"

typedef struct sel_spans {
    sel_threads *threads;
    tc_open_spans open; /* of sel_frame */
    tc_buffer list;
} sel_spans;

sel_spans sel_spans_new(sel_threads *threads);
void sel_spans_free(sel_spans *spans);

tc_status sel_begin_span(sel_spans *spans, const tc_record *begin, bool is_kept);
tc_status sel_end_span(sel_spans *spans, sel_thread *thread, tc_record *end);

/* As sel_clip_slices() and sel_carry_slices(). */
tc_status sel_clip_spans(sel_spans *spans, int64_t edge, size_t *open_count);
tc_status sel_carry_spans(sel_spans *spans);

#endif
