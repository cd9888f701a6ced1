#include "passes/select/spans.h"

sel_spans sel_spans_new(sel_threads *threads)
{
    return (sel_spans){.threads = threads,
                       .open = tc_open_spans_new(threads->window->context, sizeof(sel_frame))};
}

static void free_frame(void *item)
{
    tc_held_free(&((sel_frame *)item)->held);
}

void sel_spans_free(sel_spans *spans)
{
    tc_open_spans_free(&spans->open, free_frame);
    tc_buffer_free(&spans->list);
}

tc_status sel_begin_span(sel_spans *spans, const tc_record *begin, bool is_kept)
{
    void *frame;
    TC_TRY(tc_begin_span(&spans->open, begin, &frame));
    return sel_start_frame(spans->threads->window, frame, begin, is_kept);
}

static tc_status write_span(sel_spans *spans, const sel_frame *frame, sel_thread *thread,
                            tc_record *end)
{
    sel_window *window = spans->threads->window;
    const bool is_long_enough = (uint64_t)end->time - (uint64_t)frame->start >=
                                (uint64_t)window->filter.selection->min_duration;
    if (!is_long_enough)
        return TC_OK;
    if (!sel_is_shown(window, frame, end->time)) {
        sel_drop_end(window, frame, end);
        return TC_OK;
    }
    window->has_events = true;
    if (thread->is_kept)
        TC_TRY(sel_use_thread(spans->threads, thread));
    else
        end->thread = frame->held.record.thread;
    sel_keep_in_order(window, end);
    TC_TRY(tc_batch_add(window->batch, &frame->held.record));
    return tc_batch_add(window->batch, end);
}

tc_status sel_end_span(sel_spans *spans, sel_thread *thread, tc_record *end)
{
    sel_window *window = spans->threads->window;
    sel_frame *frame = tc_end_span(&spans->open, end);
    if (!frame) {
        tc_found(window->context, TC_FOUND_LOST_END, end->offset);
        return TC_OK;
    }
    tc_status status = write_span(spans, frame, thread, end);
    if (status == TC_OK)
        status = sel_release(window, &frame->held);
    free_frame(frame);
    return status;
}

static tc_status write_clipped(sel_window *window, const sel_frame *frame, int64_t edge)
{
    if (!sel_is_shown(window, frame, edge))
        return TC_OK;
    window->has_events = true;
    TC_TRY(tc_batch_add(window->batch, &frame->held.record));
    tc_record end = frame->held.record;
    end.kind = TC_ASYNC_END;
    end.arg_count = 0;
    return edge == TC_NEVER ? TC_OK : sel_write_at(window, &end, edge);
}

tc_status sel_clip_spans(sel_spans *spans, int64_t edge, size_t *open_count)
{
    TC_TRY(tc_list_spans(&spans->open, &spans->list));
    for (size_t i = 0; i < spans->open.count; i++) {
        const sel_frame *frame = TC_ITEMS(void *, &spans->list)[i];
        TC_TRY(write_clipped(spans->threads->window, frame, edge));
        *open_count += frame->is_kept;
    }
    return TC_OK;
}

tc_status sel_carry_spans(sel_spans *spans)
{
    TC_TRY(tc_list_spans(&spans->open, &spans->list));
    for (size_t i = spans->open.count; i-- > 0;) {
        sel_frame *frame = TC_ITEMS(void *, &spans->list)[i];
        if (!frame->is_kept)
            continue;
        sel_carry_frame(spans->threads->window, frame);
        const tc_record *begin = &frame->held.record;
        TC_TRY(sel_use_thread_of(spans->threads, begin->thread, begin->offset));
    }
    return TC_OK;
}
