/* String and thread slots, and the names that refer to them. */
#include "recorder/recorder.h"

static void write_string(traceconv_recorder *recorder, traceconv_string_slot slot, tc_bytes text)
{
    tc_put_string(tc_recorder_reserve(recorder, tc_text_record_words(text)), slot, text);
    recorder->string_is_set[slot] = true;
}

static traceconv_status add_permanent(traceconv_recorder *recorder, tc_key key, const char *text,
                                      traceconv_string_slot *slot)
{
    const tc_bytes bytes = tc_text_bytes(text);
    if (bytes.size > FXT_MAX_STRING_SIZE || recorder->next_permanent_slot == FXT_STRING_SLOTS)
        return TRACECONV_ERR_LIMIT;
    char *copy = tc_arena_alloc(&recorder->interned_text, bytes.size + 1);
    tc_interned *added = copy ? tc_table_add(&recorder->interned, key) : NULL;
    if (!added)
        return TRACECONV_ERR_MEMORY;
    added->text = memcpy(copy, text, bytes.size + 1);
    *slot = added->slot = (traceconv_string_slot)recorder->next_permanent_slot++;
    write_string(recorder, *slot, bytes);
    return TRACECONV_OK;
}

traceconv_status traceconv_recorder_intern(traceconv_recorder *recorder, const char *text,
                                           traceconv_string_slot *slot)
{
    *slot = 0;
    if (*text == '\0')
        return TRACECONV_OK;
    for (tc_key key = {tc_hash_text(0, text), 0};; key.second++) {
        const tc_interned *found = tc_table_find(&recorder->interned, key);
        if (!found)
            return add_permanent(recorder, key, text, slot);
        if (strcmp(found->text, text) == 0) {
            *slot = found->slot;
            return TRACECONV_OK;
        }
    }
}

traceconv_status traceconv_recorder_set_string(traceconv_recorder *recorder,
                                               traceconv_string_slot slot, const char *text,
                                               size_t size)
{
    if (slot == TC_PROCESS_SLOT && size == strlen(TC_PROCESS_TEXT) &&
        memcmp(text, TC_PROCESS_TEXT, size) == 0)
        return TRACECONV_OK;
    if (slot < TRACECONV_FIRST_TEMPORARY_SLOT || slot >= recorder->first_permanent_slot)
        return TRACECONV_ERR_USAGE;
    if (size > FXT_MAX_STRING_SIZE)
        return TRACECONV_ERR_LIMIT;
    write_string(recorder, slot, (tc_bytes){(const uint8_t *)text, size});
    return TRACECONV_OK;
}

traceconv_status traceconv_recorder_set_thread(traceconv_recorder *recorder,
                                               traceconv_thread_slot slot, uint64_t pid,
                                               uint64_t tid)
{
    if (slot == 0)
        return TRACECONV_ERR_USAGE;
    tc_put_thread(tc_recorder_reserve(recorder, TC_THREAD_WORDS), slot, pid, tid);
    recorder->thread_is_set[slot] = true;
    return TRACECONV_OK;
}

static traceconv_status name_by_slot(traceconv_recorder *recorder, const tc_naming *naming)
{
    if (!tc_string_is_set(recorder, naming->slot))
        return TRACECONV_ERR_USAGE;
    return tc_recorder_write_naming(recorder, naming);
}

traceconv_status traceconv_recorder_name_process(traceconv_recorder *recorder, uint64_t pid,
                                                 traceconv_string_slot name)
{
    return name_by_slot(recorder, &(tc_naming){.pid = pid, .slot = name});
}

traceconv_status traceconv_recorder_name_thread(traceconv_recorder *recorder, uint64_t pid,
                                                uint64_t tid, traceconv_string_slot name)
{
    return name_by_slot(recorder,
                        &(tc_naming){.of_thread = true, .pid = pid, .tid = tid, .slot = name});
}
