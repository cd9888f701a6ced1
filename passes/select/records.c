/* What a selection does with each kind of record. */
#include "core/losses.h"
#include "passes/select/samples.h"
#include "passes/select/selector.h"

tc_status select_open_window(select_selector *s)
{
    s->window.is_open = true;
    s->window.number++;
    TC_TRY(select_carry_in(&s->carry));
    return select_carry_slices(&s->slices);
}

/* Gives a record that is kept its place in the window. This may move the entries of threads. */
TC_INLINE tc_status admit(select_selector *s, tc_record *record, select_thread **thread)
{
    if (!s->is_inside)
        return TC_OK;
    if (TC_UNLIKELY(!s->window.is_open)) {
        TC_TRY(select_open_window(s));
        TC_TRY(select_get_thread(&s->threads, record->thread, record->offset, thread));
    }
    select_keep_in_order(&s->window, record);
    if (TC_UNLIKELY(record->track))
        TC_TRY(select_use_track(&s->threads, record->track));
    return select_use_thread(&s->threads, *thread);
}

static tc_status write_if_inside(select_selector *s, tc_record *record, select_thread *thread)
{
    TC_TRY(admit(s, record, &thread));
    s->window.has_events |= s->is_inside;
    return s->is_inside ? tc_batch_add(s->window.batch, record) : TC_OK;
}

static void note_changed_self_time(const select_selector *s, const tc_record *left_out)
{
    if (!left_out->as.slice.has_end || left_out->as.slice.end > left_out->time)
        tc_found(s->window.context, TC_FOUND_CHANGED_SELF_TIME, left_out->offset);
}

TC_INLINE tc_status take_begin(select_selector *s, tc_record *record, select_thread *thread,
                               bool is_kept)
{
    TC_TRY(select_test_names(&s->window.filter, record, &is_kept));
    select_test_slice(&s->slices, record, &is_kept);
    if (is_kept)
        TC_TRY(admit(s, record, &thread));
    else if (s->window.filter.selection->guards_self_times && record->as.slice.parent &&
             select_shows_slice(&s->slices, record->as.slice.parent))
        note_changed_self_time(s, record);
    return select_begin_slice(&s->slices, thread, record, is_kept);
}

/* A flow event goes with the slice that it is in. */
static tc_status take_flow(select_selector *s, tc_record *record, select_thread *thread,
                           bool is_kept)
{
    if (!s->is_inside)
        return TC_OK;
    const uint32_t slot = record->as.flow.slot;
    if (slot)
        is_kept = select_shows_slice(&s->slices, slot);
    else
        TC_TRY(select_test_names(&s->window.filter, record, &is_kept));
    if (is_kept)
        TC_TRY(admit(s, record, &thread));
    return select_take_flow(&s->flows, record, is_kept);
}

/* A thread that is not kept reads as the idle thread, so that each CPU's switches follow on. */
static tc_status take_switch(select_selector *s, tc_record *record, bool keeps_outgoing)
{
    select_thread *thread;
    TC_TRY(select_get_thread(&s->threads, record->as.sched.next, record->offset, &thread));
    const bool keeps_incoming = thread->is_kept;
    bool is_kept = keeps_outgoing || keeps_incoming;
    TC_TRY(select_test_names(&s->window.filter, record, &is_kept));
    if (!is_kept)
        return TC_OK;
    if (!keeps_outgoing)
        select_make_idle(record, false);
    if (!keeps_incoming)
        select_make_idle(record, true);
    TC_TRY(select_get_thread(&s->threads, record->thread, record->offset, &thread));
    TC_TRY(write_if_inside(s, record, thread));
    if (s->is_inside)
        TC_TRY(select_use_thread_of(&s->threads, record->as.sched.next, record->offset));
    return select_note_switch(&s->carry, record);
}

/* Modules and mappings serve the later samples of any thread of their process. */
static tc_status take_mapping(select_selector *s, tc_record *record)
{
    bool is_kept = true;
    TC_TRY(select_test_process(&s->threads, record->thread.pid, &is_kept));
    if (!is_kept)
        return TC_OK;
    if (s->window.is_open)
        TC_TRY(select_write_at(&s->window, record, record->time));
    return select_note_standing(&s->carry, record);
}

static tc_status take_moment(select_selector *s, tc_record *record, select_thread *thread,
                             bool is_kept)
{
    TC_TRY(select_test_names(&s->window.filter, record, &is_kept));
    if (record->kind == TC_BLOB_EVENT)
        s->keeps_blob = is_kept && s->is_inside;
    if (!is_kept)
        return TC_OK;
    TC_TRY(write_if_inside(s, record, thread));
    return record->kind == TC_COUNTER ? select_note_counter(&s->carry, record) : TC_OK;
}

static tc_status take_sample(select_selector *s, tc_record *record, select_thread *thread,
                             bool is_in_focus)
{
    bool is_kept = thread->is_kept;
    TC_TRY(select_test_sample(&s->window, record, is_in_focus, &is_kept));
    /* JSON output no longer has it among the top-level keys. */
    record->as.sample.is_in_document_keys = false;
    return is_kept ? write_if_inside(s, record, thread) : TC_OK;
}

TC_INLINE tc_status take_threaded(select_selector *s, tc_record *record)
{
    select_thread *thread;
    TC_TRY(select_get_thread(&s->threads, record->thread, record->offset, &thread));
    bool is_kept = thread->is_kept;
    if (TC_UNLIKELY(s->focus.wanted))
        TC_TRY(select_follow_focus(&s->focus, select_thread_number(&s->threads, thread), record,
                                   &is_kept));
    switch (record->kind) {
    case TC_BEGIN:
    case TC_ASYNC_BEGIN:
        return take_begin(s, record, thread, is_kept);
    case TC_END_SLICE:
    case TC_ASYNC_END:
        return select_end_slice(&s->slices, thread, record);
    case TC_FLOW_BEGIN:
    case TC_FLOW_STEP:
    case TC_FLOW_END:
        return take_flow(s, record, thread, is_kept);
    case TC_CONTEXT_SWITCH:
        return s->focus.wanted ? TC_OK : take_switch(s, record, is_kept);
    case TC_BACKTRACE:
        return take_sample(s, record, thread, is_kept);
    case TC_MODULE:
    case TC_MAPPING:
        return take_mapping(s, record);
    default:
        return take_moment(s, record, thread, is_kept);
    }
}

static tc_status take_threadless(select_selector *s, tc_record *record)
{
    select_window *window = &s->window;
    switch (record->kind) {
    case TC_BUFFER_FULL:
        return window->is_open ? select_write_at(window, record, record->time) : TC_OK;
    case TC_LARGE_BLOB:
        s->keeps_blob = true;
        return select_write_at(window, record, record->time);
    case TC_BLOB_PIECE:
        return s->keeps_blob ? select_write_at(window, record, record->time) : TC_OK;
    case TC_TIME_OFFSET:
        s->time_offset = tc_time_after(s->time_offset, (int64_t)record->as.id);
        return select_note_standing(&s->carry, record);
    case TC_CLOCK:
        return record->as.clock.has_anchor ? select_note_standing(&s->carry, record) : TC_OK;
    case TC_METADATA:
        return select_note_standing(&s->carry, record);
    default:
        break;
    }
    if (tc_is_name(record) || record->kind == TC_TRACK)
        return TC_OK;
    if (tc_is_perfetto_blob(record)) {
        tc_found(window->context, TC_FOUND_NOT_EDITABLE, record->offset);
        tc_lose_packets(&window->context->report, TC_FOUND_NOT_EDITABLE, record->offset,
                        record->as.blob.payload->size);
    }
    const bool is_kept =
        record->kind < TC_MAGIC && !tc_is_perfetto_blob(record) && !tc_is_samples_key(record);
    return is_kept ? tc_batch_add(window->batch, record) : TC_OK;
}

tc_status select_take_record(select_selector *s, tc_record *record)
{
    if (TC_UNLIKELY(record->kind >= TC_BUFFER_FULL))
        return take_threadless(s, record);
    if (s->window.filter.selection->no_args && record->kind != TC_COUNTER &&
        (tc_is_event(record) || record->kind == TC_BLOB_EVENT))
        record->arg_count = 0;
    return take_threaded(s, record);
}
