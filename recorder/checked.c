/* Checked events. Arguments are encoded by the fast path's functions, but into the open event. */
#include "recorder/recorder.h"

enum {
    ONE_TYPES_COUNT = 31 /* the mask of a count in a signature */
};

traceconv_status traceconv_event_start(traceconv_recorder *recorder, traceconv_event_kind kind,
                                       traceconv_signature signature, traceconv_thread_slot thread,
                                       traceconv_string_slot category, traceconv_string_slot name,
                                       uint64_t ticks)
{
    tc_open_event *event = &recorder->event;
    if (TC_UNLIKELY(event->status == TRACECONV_OK || (unsigned)kind > TRACECONV_FLOW_END ||
                    !recorder->thread_is_set[thread] || !tc_string_is_set(recorder, category) ||
                    !tc_string_is_set(recorder, name)))
        return event->status = TRACECONV_ERR_USAGE;
    event->missing = signature;
    event->header = traceconv_fast_header(kind, tc_has_last_word(kind), 0, thread, category, name);
    event->ticks = ticks;
    event->arg_words = 0;
    return event->status = TRACECONV_OK;
}

TC_INLINE traceconv_status check_argument(const traceconv_recorder *recorder,
                                          traceconv_arg_type type, traceconv_string_slot name,
                                          size_t words)
{
    const tc_open_event *event = &recorder->event;
    if (event->status != TRACECONV_OK)
        return event->status;
    if (!(event->missing & ONE_TYPES_COUNT * traceconv_signature_of(type, 1)) ||
        !tc_string_is_set(recorder, name))
        return TRACECONV_ERR_USAGE;
    if (fxt_get(event->header, FXT_EVENT_ARGS) == FXT_MAX_ARGS ||
        words > TC_MAX_RECORD_WORDS - fxt_get(event->header, FXT_WORDS))
        return TRACECONV_ERR_LIMIT;
    return TRACECONV_OK;
}

/* Counts an argument in and points `to` at its room, or fails the event. */
TC_INLINE bool admit(traceconv_recorder *recorder, traceconv_arg_type type,
                     traceconv_string_slot name, size_t words, traceconv_cursor *to)
{
    tc_open_event *event = &recorder->event;
    const traceconv_status status = check_argument(recorder, type, name, words);
    if (TC_UNLIKELY(status != TRACECONV_OK)) {
        event->status = status;
        return false;
    }
    to->next = event->args + event->arg_words;
    event->arg_words += words;
    event->missing -= traceconv_signature_of(type, 1);
    event->header += fxt_put(FXT_EVENT_ARGS, 1) + fxt_put(FXT_WORDS, words);
    return true;
}

/* The words of an argument with text or a blob; more than any event has if that is too long. */
static size_t words_with_payload(size_t size)
{
    return size <= FXT_MAX_STRING_SIZE ? 1 + traceconv_fast_words(size) : TC_MAX_RECORD_WORDS;
}

traceconv_status traceconv_event_add_null(traceconv_recorder *recorder, traceconv_string_slot name)
{
    traceconv_cursor to;
    if (admit(recorder, TRACECONV_ARG_NULL, name, 1, &to))
        traceconv_fast_null(&to, name);
    return recorder->event.status;
}

traceconv_status traceconv_event_add_bool(traceconv_recorder *recorder, traceconv_string_slot name,
                                          bool value)
{
    traceconv_cursor to;
    if (admit(recorder, TRACECONV_ARG_BOOL, name, 1, &to))
        traceconv_fast_bool(&to, name, value);
    return recorder->event.status;
}

traceconv_status traceconv_event_add_int32(traceconv_recorder *recorder, traceconv_string_slot name,
                                           int32_t value)
{
    traceconv_cursor to;
    if (admit(recorder, TRACECONV_ARG_INT32, name, 1, &to))
        traceconv_fast_int32(&to, name, value);
    return recorder->event.status;
}

traceconv_status traceconv_event_add_uint32(traceconv_recorder *recorder,
                                            traceconv_string_slot name, uint32_t value)
{
    traceconv_cursor to;
    if (admit(recorder, TRACECONV_ARG_UINT32, name, 1, &to))
        traceconv_fast_uint32(&to, name, value);
    return recorder->event.status;
}

traceconv_status traceconv_event_add_int64(traceconv_recorder *recorder, traceconv_string_slot name,
                                           int64_t value)
{
    traceconv_cursor to;
    if (admit(recorder, TRACECONV_ARG_INT64, name, 2, &to))
        traceconv_fast_int64(&to, name, value);
    return recorder->event.status;
}

traceconv_status traceconv_event_add_uint64(traceconv_recorder *recorder,
                                            traceconv_string_slot name, uint64_t value)
{
    traceconv_cursor to;
    if (admit(recorder, TRACECONV_ARG_UINT64, name, 2, &to))
        traceconv_fast_uint64(&to, name, value);
    return recorder->event.status;
}

traceconv_status traceconv_event_add_double(traceconv_recorder *recorder,
                                            traceconv_string_slot name, double value)
{
    traceconv_cursor to;
    if (admit(recorder, TRACECONV_ARG_DOUBLE, name, 2, &to))
        traceconv_fast_double(&to, name, value);
    return recorder->event.status;
}

traceconv_status traceconv_event_add_pointer(traceconv_recorder *recorder,
                                             traceconv_string_slot name, uint64_t value)
{
    traceconv_cursor to;
    if (admit(recorder, TRACECONV_ARG_POINTER, name, 2, &to))
        traceconv_fast_pointer(&to, name, value);
    return recorder->event.status;
}

traceconv_status traceconv_event_add_koid(traceconv_recorder *recorder, traceconv_string_slot name,
                                          uint64_t value)
{
    traceconv_cursor to;
    if (admit(recorder, TRACECONV_ARG_KOID, name, 2, &to))
        traceconv_fast_koid(&to, name, value);
    return recorder->event.status;
}

traceconv_status traceconv_event_add_string(traceconv_recorder *recorder,
                                            traceconv_string_slot name, traceconv_string_slot value)
{
    if (recorder->event.status == TRACECONV_OK && !tc_string_is_set(recorder, value))
        recorder->event.status = TRACECONV_ERR_USAGE;
    traceconv_cursor to;
    if (admit(recorder, TRACECONV_ARG_STRING, name, 1, &to))
        traceconv_fast_string(&to, name, value);
    return recorder->event.status;
}

traceconv_status traceconv_event_add_text(traceconv_recorder *recorder, traceconv_string_slot name,
                                          const char *text, size_t size)
{
    traceconv_cursor to;
    if (admit(recorder, TRACECONV_ARG_STRING, name, words_with_payload(size), &to))
        traceconv_fast_text(&to, name, text, size);
    return recorder->event.status;
}

traceconv_status traceconv_event_add_blob(traceconv_recorder *recorder, traceconv_string_slot name,
                                          const void *data, size_t size)
{
    traceconv_cursor to;
    if (admit(recorder, TRACECONV_ARG_BLOB, name, words_with_payload(size), &to))
        traceconv_fast_blob(&to, name, data, size);
    return recorder->event.status;
}

traceconv_status traceconv_event_finish(traceconv_recorder *recorder, uint64_t id_or_end)
{
    tc_open_event *event = &recorder->event;
    const traceconv_status status = event->status;
    const uint64_t kind = fxt_get(event->header, FXT_KIND);
    event->status = TRACECONV_ERR_USAGE;
    if (TC_UNLIKELY(status != TRACECONV_OK))
        return status;
    if (TC_UNLIKELY(event->missing ||
                    (kind == TRACECONV_SLICE_COMPLETE && id_or_end < event->ticks)))
        return TRACECONV_ERR_USAGE;
    traceconv_cursor *cursor = &recorder->cursor;
    traceconv_fast_event_at(cursor, event->header, event->ticks);
    for (size_t i = 0; i < event->arg_words; i++)
        traceconv_fast_word(cursor, event->args[i]);
    if (tc_has_last_word(kind))
        traceconv_fast_word(cursor, id_or_end);
    return TRACECONV_OK;
}
