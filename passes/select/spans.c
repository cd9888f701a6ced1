#include "passes/select/spans.h"

#include "core/limits.h"

enum {
    NAMES_TO_TRY = 16 /* how far out an end looks for a begin of its name, as the writers do */
};

typedef struct open_id {
    tc_key category_and_id;
    tc_buffer frames;
    tc_buffer names; /* the key of each frame's name */
} open_id;

sel_spans sel_spans_new(sel_threads *threads)
{
    return (sel_spans){.threads = threads, .ids = TC_TABLE_OF(open_id)};
}

static void free_id(open_id *id)
{
    sel_free_frames(&id->frames);
    tc_buffer_free(&id->names);
}

void sel_spans_free(sel_spans *spans)
{
    for (size_t i = 0; i < spans->ids.count; i++)
        free_id(tc_table_at(&spans->ids, i));
    tc_table_free(&spans->ids);
}

static tc_key key_of(const tc_record *event)
{
    return (tc_key){tc_name_key(event->category), event->as.id};
}

static size_t depth_of(const open_id *id)
{
    return TC_ITEM_COUNT(sel_frame, &id->frames);
}

tc_status sel_begin_span(sel_spans *spans, const tc_record *begin, bool is_kept)
{
    sel_window *window = spans->threads->window;
    if (++spans->open_count > TC_MAX_OPEN_IDS)
        return tc_fail_limit(window->context, begin->offset, TC_MAX_OPEN_IDS, "open async spans");
    open_id *id = tc_table_get(&spans->ids, key_of(begin));
    if (!id)
        return TC_ERR_MEMORY;
    const uint64_t name = tc_name_key(begin->name);
    TC_TRY(tc_buffer_append(&id->names, &name, sizeof name));
    return sel_push_frame(window, &id->frames, begin, is_kept);
}

static size_t level_to_close(const open_id *id, const tc_record *end)
{
    const uint64_t name = tc_name_key(end->name);
    const size_t depth = depth_of(id);
    for (size_t out = 1; out <= depth && out <= NAMES_TO_TRY; out++) {
        if (TC_ITEMS(uint64_t, &id->names)[depth - out] == name)
            return depth - out;
    }
    return depth - 1;
}

static void remove_item(tc_buffer *items, size_t index, size_t size)
{
    items->size -= size;
    memmove(items->data + index * size, items->data + (index + 1) * size,
            items->size - index * size);
}

static tc_status write_span(sel_spans *spans, const sel_frame *frame, sel_thread *thread,
                            tc_record *end)
{
    sel_window *window = spans->threads->window;
    const bool is_long_enough = (uint64_t)end->time - (uint64_t)frame->start >=
                                (uint64_t)window->filter.selection->min_duration;
    if (!is_long_enough || !sel_is_shown(window, frame, end->time))
        return TC_OK;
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
    open_id *id = tc_table_find(&spans->ids, key_of(end));
    if (!id) {
        tc_found(window->context, TC_FOUND_LOST_END, end->offset);
        return TC_OK;
    }
    const size_t level = level_to_close(id, end);
    sel_frame *frame = &TC_ITEMS(sel_frame, &id->frames)[level];
    TC_TRY(write_span(spans, frame, thread, end));
    TC_TRY(sel_release(window, &frame->held));
    remove_item(&id->frames, level, sizeof *frame);
    remove_item(&id->names, level, sizeof(uint64_t));
    spans->open_count--;
    if (depth_of(id) == 0) {
        free_id(id);
        tc_table_remove(&spans->ids, id);
    }
    return TC_OK;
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
    for (size_t i = 0; i < spans->ids.count; i++) {
        const open_id *id = tc_table_at(&spans->ids, i);
        for (size_t level = depth_of(id); level-- > 0;) {
            const sel_frame *frame = &TC_ITEMS(sel_frame, &id->frames)[level];
            TC_TRY(write_clipped(spans->threads->window, frame, edge));
            *open_count += frame->is_kept;
        }
    }
    return TC_OK;
}

tc_status sel_carry_spans(sel_spans *spans)
{
    for (size_t i = 0; i < spans->ids.count; i++) {
        const open_id *id = tc_table_at(&spans->ids, i);
        for (size_t level = 0; level < depth_of(id); level++) {
            sel_frame *frame = &TC_ITEMS(sel_frame, &id->frames)[level];
            if (!frame->is_kept)
                continue;
            sel_carry_frame(spans->threads->window, frame);
            const tc_record *begin = &frame->held.record;
            TC_TRY(sel_use_thread_of(spans->threads, begin->thread, begin->offset));
        }
    }
    return TC_OK;
}
