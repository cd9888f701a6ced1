#include "recorder/records.h"

#include "core/record.h"

tc_words tc_whole_records(tc_words words)
{
    tc_words rest = words;
    while (tc_take_record(&rest).count > 0)
        continue;
    return (tc_words){words.data, words.count - rest.count};
}

uint64_t tc_count_events(tc_words records)
{
    uint64_t count = 0;
    for (tc_words record; (record = tc_take_record(&records)).count > 0;)
        count += fxt_get(record.data[0], FXT_TYPE) == FXT_EVENT;
    return count;
}

static uint64_t header_of(enum fxt_record_type type, size_t words)
{
    return fxt_put(FXT_TYPE, type) | fxt_put(FXT_WORDS, words);
}

static uint64_t provider_header(unsigned kind, size_t words, uint32_t provider)
{
    return header_of(FXT_METADATA, words) | fxt_put(FXT_KIND, kind) |
           fxt_put(FXT_PROVIDER_ID, provider);
}

uint64_t tc_provider_section(uint32_t provider)
{
    return provider_header(FXT_PROVIDER_SECTION, 1, provider);
}

uint64_t tc_buffer_full(uint32_t provider)
{
    return provider_header(FXT_PROVIDER_EVENT, 1, provider) |
           fxt_put(FXT_PROVIDER_EVENT_ID, FXT_BUFFER_FULL);
}

size_t tc_text_record_words(tc_bytes text)
{
    return 1 + traceconv_fast_words(text.size);
}

void tc_put_provider_info(traceconv_cursor *to, uint32_t provider, tc_bytes name)
{
    traceconv_fast_word(to,
                        provider_header(FXT_PROVIDER_INFO, tc_text_record_words(name), provider) |
                            fxt_put(FXT_PROVIDER_NAME_SIZE, name.size));
    traceconv_fast_bytes(to, name.data, name.size);
}

void tc_put_string(traceconv_cursor *to, traceconv_string_slot slot, tc_bytes text)
{
    traceconv_fast_word(to, header_of(FXT_STRING, tc_text_record_words(text)) |
                                fxt_put(FXT_STRING_SLOT, slot) |
                                fxt_put(FXT_STRING_SIZE, text.size));
    traceconv_fast_bytes(to, text.data, text.size);
}

/* The text is of spaces, since a run of zeros is how damage looks. */
void tc_put_padding(traceconv_cursor *to, size_t words)
{
    const size_t most_words = 1 + FXT_MAX_STRING_SIZE / TC_WORD;
    while (words > 0) {
        const size_t record_words = words < most_words ? words : most_words;
        traceconv_fast_word(to, header_of(FXT_STRING, record_words) |
                                    fxt_put(FXT_STRING_SIZE, (record_words - 1) * TC_WORD));
        for (size_t i = 1; i < record_words; i++)
            traceconv_fast_word(to, UINT64_C(0x2020202020202020));
        words -= record_words;
    }
}

void tc_put_thread(traceconv_cursor *to, traceconv_thread_slot slot, uint64_t pid, uint64_t tid)
{
    traceconv_fast_word(to,
                        header_of(FXT_THREAD, TC_THREAD_WORDS) | fxt_put(FXT_THREAD_SLOT, slot));
    traceconv_fast_word(to, pid);
    traceconv_fast_word(to, tid);
}

void tc_put_clock(traceconv_cursor *to, uint64_t ticks_per_second, uint64_t ticks,
                  uint64_t wall_time)
{
    traceconv_fast_word(to, header_of(FXT_INITIALIZATION, TC_CLOCK_WORDS));
    traceconv_fast_word(to, ticks_per_second);
    traceconv_fast_word(to, ticks);
    traceconv_fast_word(to, wall_time);
}

size_t tc_naming_words(const tc_naming *naming)
{
    if (naming->slot)
        return naming->of_thread ? 4 : 2;
    return (naming->of_thread ? TC_THREAD_NAMING_WORDS : 2) +
           traceconv_fast_words(naming->text.size);
}

static uint16_t inline_ref(tc_bytes text)
{
    return text.size ? (uint16_t)(TRACECONV_INLINE_STRING | text.size) : 0;
}

static void put_pid_argument(traceconv_cursor *to, const tc_naming *naming)
{
    if (naming->slot) {
        traceconv_fast_koid(to, TC_PROCESS_SLOT, naming->pid);
        return;
    }
    const tc_bytes name = tc_text_bytes(TC_PROCESS_TEXT);
    traceconv_fast_arg(to, TRACECONV_ARG_KOID, 3, inline_ref(name), 0);
    traceconv_fast_bytes(to, name.data, name.size);
    traceconv_fast_word(to, naming->pid);
}

void tc_put_naming(traceconv_cursor *to, const tc_naming *naming)
{
    const bool of_thread = naming->of_thread;
    traceconv_fast_word(
        to, header_of(FXT_KERNEL_OBJECT, tc_naming_words(naming)) |
                fxt_put(FXT_OBJECT_TYPE, of_thread ? TC_OBJECT_THREAD : TC_OBJECT_PROCESS) |
                fxt_put(FXT_OBJECT_NAME, naming->slot ? naming->slot : inline_ref(naming->text)) |
                fxt_put(FXT_OBJECT_ARGS, of_thread));
    traceconv_fast_word(to, of_thread ? naming->tid : naming->pid);
    if (!naming->slot)
        traceconv_fast_bytes(to, naming->text.data, naming->text.size);
    if (of_thread)
        put_pid_argument(to, naming);
}

bool tc_read_naming(tc_words record, tc_naming *naming)
{
    const uint16_t ref = (uint16_t)fxt_get(record.data[0], FXT_OBJECT_NAME);
    *naming =
        (tc_naming){.of_thread = fxt_get(record.data[0], FXT_OBJECT_TYPE) == TC_OBJECT_THREAD};
    if (ref & TRACECONV_INLINE_STRING)
        naming->text.size = ref - TRACECONV_INLINE_STRING;
    else
        naming->slot = ref;
    if (record.count < 2 || record.count != tc_naming_words(naming))
        return false;
    naming->text.data = (const uint8_t *)(record.data + 2);
    naming->tid = naming->of_thread ? record.data[1] : 0;
    naming->pid = record.data[naming->of_thread ? record.count - 1 : 1];
    return true;
}
