/* The events behind the macros. They go by the fast path, so they may come in the middle of a
 * checked event. */
#include "recorder/recorder.h"
#include "recorder/thread_id.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    MAX_MESSAGE_SIZE = 1023
};

/* Readers match async events on category and id alone. So the id that is written is mixed with the
 * name, which keeps intervals of different names apart though they share an object or are both
 * exclusive; and with the process, which keeps them apart in a merged trace. */
static uint64_t id_mask(const traceconv_recording *recording, const char *name)
{
    return tc_hash_word(tc_hash_text(tc_hash_word(1, recording->pid), name), UINT64_MAX);
}

TC_COLD static const tc_site *add_site(traceconv_recorder *recorder, tc_key addresses,
                                       const char *category, const char *name)
{
    tc_site site = {.addresses = addresses, .id_mask = id_mask(recorder->recording, name)};
    if (traceconv_recorder_intern(recorder, category, &site.category) != TRACECONV_OK ||
        traceconv_recorder_intern(recorder, name, &site.name) != TRACECONV_OK)
        return NULL;
    tc_site *added = tc_table_add(&recorder->sites, addresses);
    if (added)
        *added = site;
    return added;
}

/* Valid until the next call. NULL if the strings cannot be interned. */
TC_INLINE const tc_site *find_site(traceconv_recorder *recorder, const char *category,
                                   const char *name)
{
    const tc_key addresses = {(uintptr_t)category, (uintptr_t)name};
    const tc_site *site = tc_table_find(&recorder->sites, addresses);
    return TC_LIKELY(site) ? site : add_site(recorder, addresses, category, name);
}

/* An event with at most one argument, on the calling thread. */
typedef struct draft {
    traceconv_recorder *recorder;
    tc_site site;
    traceconv_string_slot arg_name;
} draft;

/* `arg_name` is a literal, or NULL. Counts the event as dropped if this fails. */
TC_INLINE bool prepare(draft *event, traceconv_category *category, const char *name,
                       const char *arg_name)
{
    traceconv_recorder *recorder = traceconv_recorder_of_thread(category->recording);
    const tc_site *arg = recorder && arg_name ? find_site(recorder, "", arg_name) : NULL;
    const traceconv_string_slot arg_slot = arg ? arg->name : 0;
    const tc_site *site =
        recorder && (arg || !arg_name) ? find_site(recorder, category->name, name) : NULL;
    if (TC_UNLIKELY(!site)) {
        tc_recording_count_dropped(category->recording, 1);
        return false;
    }
    *event = (draft){recorder, *site, arg_slot};
    return true;
}

TC_INLINE traceconv_cursor *start(const draft *event, traceconv_event_kind kind,
                                  traceconv_signature signature, size_t text_size)
{
    traceconv_cursor *cursor = &event->recorder->cursor;
    const size_t extra_words = tc_has_last_word(kind) + traceconv_fast_words(text_size);
    (void)traceconv_fast_event(
        cursor, traceconv_fast_header(kind, extra_words, signature, TRACECONV_THIS_THREAD,
                                      event->site.category, event->site.name));
    return cursor;
}

TC_INLINE void finish(const draft *event, traceconv_event_kind kind, uint64_t id)
{
    if (tc_has_last_word(kind))
        traceconv_fast_word(&event->recorder->cursor, id ^ event->site.id_mask);
}

static bool is_everyday_kind(traceconv_event_kind kind)
{
    return (unsigned)kind <= TRACECONV_ASYNC_END && kind != TRACECONV_COUNTER &&
           kind != TRACECONV_SLICE_COMPLETE;
}

bool traceconv_trace_event(traceconv_category *category, traceconv_event_kind kind, uint64_t id,
                           const char *name)
{
    draft event;
    if (!is_everyday_kind(kind) || !prepare(&event, category, name, NULL))
        return false;
    (void)start(&event, kind, 0, 0);
    finish(&event, kind, id);
    return true;
}

/* How much to keep of a message whose whole size is `size`, without splitting a UTF-8 character.
 * The byte after the limit is there to tell. */
static size_t cut_message(const char *message, int size)
{
    if (size <= MAX_MESSAGE_SIZE)
        return size > 0 ? (size_t)size : 0;
    size_t kept = MAX_MESSAGE_SIZE;
    while (kept > MAX_MESSAGE_SIZE - 3 && ((unsigned char)message[kept] & 0xc0) == 0x80)
        kept--;
    return kept;
}

bool traceconv_trace_message(traceconv_category *category, traceconv_event_kind kind, uint64_t id,
                             const char *name, const char *format, ...)
{
    /* Viewers merge the arguments of a begin and its end. */
    const bool is_end = kind == TRACECONV_SLICE_END || kind == TRACECONV_ASYNC_END;
    draft event;
    if (!is_everyday_kind(kind) ||
        !prepare(&event, category, name, is_end ? "end_message" : "message"))
        return false;
    char message[MAX_MESSAGE_SIZE + 2];
    va_list values;
    va_start(values, format);
    const size_t size = cut_message(message, vsnprintf(message, sizeof message, format, values));
    va_end(values);
    traceconv_cursor *cursor =
        start(&event, kind, traceconv_signature_of(TRACECONV_ARG_STRING, 1), size);
    traceconv_fast_text(cursor, event.arg_name, message, size);
    finish(&event, kind, id);
    return true;
}

bool traceconv_trace_counter(traceconv_category *category, const char *name, double value)
{
    draft event;
    if (!prepare(&event, category, name, "value"))
        return false;
    traceconv_cursor *cursor =
        start(&event, TRACECONV_COUNTER, traceconv_signature_of(TRACECONV_ARG_DOUBLE, 1), 0);
    traceconv_fast_double(cursor, event.arg_name, value);
    traceconv_fast_word(cursor, 0);
    return true;
}

traceconv_status traceconv_trace_name_thread(traceconv_recording *recording, const char *name)
{
    const tc_naming naming = {.of_thread = true,
                              .pid = recording->pid,
                              .tid = tc_calling_thread_id(),
                              .text = tc_text_bytes(name)};
    if (naming.text.size > FXT_MAX_STRING_SIZE)
        return TRACECONV_ERR_LIMIT;
    traceconv_recorder *recorder = traceconv_recorder_of_thread(recording);
    return recorder ? tc_recorder_write_naming(recorder, &naming) : TRACECONV_ERR_MEMORY;
}
