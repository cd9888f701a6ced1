#include "passes/select/spans.h"

select_spans select_spans_new(select_threads *threads)
{
    return (select_spans){.threads = threads,
                          .open =
                              tc_open_spans_new(threads->window->context, sizeof(select_frame))};
}

static void free_frame(void *item)
{
    tc_held_free(&((select_frame *)item)->held);
}

void select_spans_free(select_spans *spans)
{
    tc_open_spans_free(&spans->open, free_frame);
    tc_buffer_free(&spans->list);
}

tc_status select_begin_span(select_spans *spans, const tc_record *begin, bool is_kept)
{
    void *frame;
    TC_TRY(tc_begin_span(&spans->open, begin, &frame));
    return select_start_frame(spans->threads->window, frame, begin, is_kept);
}

static tc_status write_span(select_spans *spans, const select_frame *frame, select_thread *thread,
                            tc_record *end)
{
    select_window *window = spans->threads->window;
    const bool is_long_enough = (uint64_t)end->time - (uint64_t)frame->start >=
                                (uint64_t)window->filter.selection->min_duration;
    if (!is_long_enough)
        return TC_OK;
    if (!select_is_shown(window, frame, end->time)) {
        select_drop_end(window, frame, end);
        return TC_OK;
    }
    window->has_events = true;
    if (thread->is_kept)
        TC_TRY(select_use_thread(spans->threads, thread));
    else
        end->thread = frame->held.record.thread;
    select_keep_in_order(window, end);
    TC_TRY(tc_batch_add(window->batch, &frame->held.record));
    return tc_batch_add(window->batch, end);
}

tc_status select_end_span(select_spans *spans, select_thread *thread, tc_record *end)
{
    select_window *window = spans->threads->window;
    select_frame *frame = tc_end_span(&spans->open, end);
    if (!frame) {
        tc_found(window->context, TC_FOUND_LOST_END, end->offset);
        return TC_OK;
    }
    tc_status status = write_span(spans, frame, thread, end);
    if (status == TC_OK)
        status = select_release(window, &frame->held);
    free_frame(frame);
    return status;
}

static tc_status write_clipped(select_window *window, const select_frame *frame, int64_t edge)
{
    if (!select_is_shown(window, frame, edge))
        return TC_OK;
    window->has_events = true;
    TC_TRY(tc_batch_add(window->batch, &frame->held.record));
    tc_record end = frame->held.record;
    end.kind = TC_ASYNC_END;
    end.arg_count = 0;
    return edge == TC_NEVER ? TC_OK : select_write_at(window, &end, edge);
}

tc_status select_clip_spans(select_spans *spans, int64_t edge, size_t *open_count)
{
    TC_TRY(tc_list_spans(&spans->open, &spans->list));
    for (size_t i = 0; i < spans->open.count; i++) {
        const select_frame *frame = TC_ITEMS(void *, &spans->list)[i];
        TC_TRY(write_clipped(spans->threads->window, frame, edge));
        *open_count += frame->is_kept;
    }
    return TC_OK;
}

tc_status select_carry_spans(select_spans *spans)
{
    TC_TRY(tc_list_spans(&spans->open, &spans->list));
    for (size_t i = spans->open.count; i-- > 0;) {
        select_frame *frame = TC_ITEMS(void *, &spans->list)[i];
        if (!frame->is_kept)
            continue;
        select_carry_frame(spans->threads->window, frame);
        const tc_record *begin = &frame->held.record;
        TC_TRY(select_use_thread_of(spans->threads, begin->thread, begin->offset));
    }
    return TC_OK;
}
