/* What a selection does with each kind of record. */
#include "passes/select/selector.h"

tc_status sel_open_window(sel_selector *s)
{
    s->window.is_open = true;
    s->window.number++;
    TC_TRY(sel_carry_in(&s->carry));
    TC_TRY(sel_carry_slices(&s->slices));
    return sel_carry_spans(&s->spans);
}

/* Gives a record that is kept its place in the window. This may move the entries of threads. */
TC_INLINE tc_status admit(sel_selector *s, tc_record *record, sel_thread **thread)
{
    if (!s->is_inside)
        return TC_OK;
    if (TC_UNLIKELY(!s->window.is_open)) {
        TC_TRY(sel_open_window(s));
        TC_TRY(sel_get_thread(&s->threads, record->thread, record->offset, thread));
    }
    sel_keep_in_order(&s->window, record);
    return sel_use_thread(&s->threads, *thread);
}

static tc_status write_if_inside(sel_selector *s, tc_record *record, sel_thread *thread)
{
    TC_TRY(admit(s, record, &thread));
    s->window.has_events |= s->is_inside;
    return s->is_inside ? tc_batch_add(s->window.batch, record) : TC_OK;
}

TC_INLINE tc_status take_begin(sel_selector *s, tc_record *record, sel_thread *thread)
{
    bool is_kept = thread->is_kept;
    TC_TRY(sel_test_names(&s->window.filter, record, &is_kept));
    if (record->kind != TC_ASYNC_BEGIN)
        TC_TRY(sel_test_slice(&s->slices, thread, record, &is_kept));
    if (is_kept)
        TC_TRY(admit(s, record, &thread));
    return record->kind == TC_ASYNC_BEGIN ? sel_begin_span(&s->spans, record, is_kept)
                                          : sel_begin_slice(&s->slices, thread, record, is_kept);
}

/* A flow event goes with the slice that it is in. */
static tc_status take_flow(sel_selector *s, tc_record *record, sel_thread *thread)
{
    if (!s->is_inside)
        return TC_OK;
    const sel_frame *slice;
    TC_TRY(sel_enclosing_slice(&s->slices, thread, record->time, &slice));
    bool is_kept = slice ? sel_is_shown(&s->window, slice, slice->end) : thread->is_kept;
    if (!slice)
        TC_TRY(sel_test_names(&s->window.filter, record, &is_kept));
    if (is_kept)
        TC_TRY(admit(s, record, &thread));
    return sel_take_flow(&s->flows, record, is_kept);
}

/* A thread that is not kept reads as the idle thread, so that each CPU's switches follow on. */
static tc_status take_switch(sel_selector *s, tc_record *record, bool keeps_outgoing)
{
    sel_thread *thread;
    TC_TRY(sel_get_thread(&s->threads, record->as.sched.next, record->offset, &thread));
    const bool keeps_incoming = thread->is_kept;
    bool is_kept = keeps_outgoing || keeps_incoming;
    TC_TRY(sel_test_names(&s->window.filter, record, &is_kept));
    if (!is_kept)
        return TC_OK;
    if (!keeps_outgoing)
        sel_make_idle(record, false);
    if (!keeps_incoming)
        sel_make_idle(record, true);
    TC_TRY(sel_get_thread(&s->threads, record->thread, record->offset, &thread));
    TC_TRY(write_if_inside(s, record, thread));
    if (s->is_inside)
        TC_TRY(sel_use_thread_of(&s->threads, record->as.sched.next, record->offset));
    return sel_note_switch(&s->carry, record);
}

/* Modules and mappings serve the later samples of any thread of their process. */
static tc_status take_mapping(sel_selector *s, tc_record *record)
{
    bool is_kept = true;
    TC_TRY(sel_test_process(&s->threads, record->thread.pid, &is_kept));
    if (!is_kept)
        return TC_OK;
    if (s->window.is_open)
        TC_TRY(sel_write_at(&s->window, record, record->time));
    return sel_note_standing(&s->carry, record);
}

static tc_status take_moment(sel_selector *s, tc_record *record, sel_thread *thread)
{
    bool is_kept = thread->is_kept;
    TC_TRY(sel_test_names(&s->window.filter, record, &is_kept));
    if (record->kind == TC_BLOB_EVENT)
        s->keeps_blob = is_kept && s->is_inside;
    if (!is_kept)
        return TC_OK;
    /* JSON output no longer has it among the top-level keys. */
    if (record->kind == TC_BACKTRACE)
        record->as.sample.is_in_document_keys = false;
    TC_TRY(write_if_inside(s, record, thread));
    return record->kind == TC_COUNTER ? sel_note_counter(&s->carry, record) : TC_OK;
}

TC_INLINE tc_status take_threaded(sel_selector *s, tc_record *record)
{
    sel_thread *thread;
    TC_TRY(sel_get_thread(&s->threads, record->thread, record->offset, &thread));
    switch (record->kind) {
    case TC_BEGIN:
    case TC_COMPLETE:
    case TC_ASYNC_BEGIN:
        return take_begin(s, record, thread);
    case TC_END_SLICE:
        return sel_end_slice(&s->slices, thread, record);
    case TC_ASYNC_END:
        return sel_end_span(&s->spans, thread, record);
    case TC_FLOW_BEGIN:
    case TC_FLOW_STEP:
    case TC_FLOW_END:
        return take_flow(s, record, thread);
    case TC_CONTEXT_SWITCH:
        return take_switch(s, record, thread->is_kept);
    case TC_MODULE:
    case TC_MAPPING:
        return take_mapping(s, record);
    default:
        return take_moment(s, record, thread);
    }
}

static tc_status take_threadless(sel_selector *s, tc_record *record)
{
    sel_window *window = &s->window;
    switch (record->kind) {
    case TC_BUFFER_FULL:
        return window->is_open ? sel_write_at(window, record, record->time) : TC_OK;
    case TC_LARGE_BLOB:
        s->keeps_blob = true;
        return sel_write_at(window, record, record->time);
    case TC_BLOB_PIECE:
        return s->keeps_blob ? sel_write_at(window, record, record->time) : TC_OK;
    case TC_TIME_OFFSET:
        s->time_offset = tc_time_after(s->time_offset, (int64_t)record->as.id);
        return sel_note_standing(&s->carry, record);
    case TC_CLOCK:
        return record->as.clock.has_anchor ? sel_note_standing(&s->carry, record) : TC_OK;
    case TC_METADATA:
        return sel_note_standing(&s->carry, record);
    default:
        break;
    }
    if (tc_is_name(record))
        return sel_learn_name(&s->threads, record);
    if (tc_is_perfetto_blob(record))
        tc_found(window->context, TC_FOUND_NOT_EDITABLE, record->offset);
    const bool is_kept =
        record->kind < TC_MAGIC && !tc_is_perfetto_blob(record) && !tc_is_samples_key(record);
    return is_kept ? tc_batch_add(window->batch, record) : TC_OK;
}

tc_status sel_take_record(sel_selector *s, tc_record *record)
{
    if (TC_UNLIKELY(record->kind >= TC_BUFFER_FULL))
        return take_threadless(s, record);
    if (s->window.filter.selection->no_args && record->kind != TC_COUNTER &&
        (tc_is_event(record) || record->kind == TC_BLOB_EVENT))
        record->arg_count = 0;
    return take_threaded(s, record);
}
