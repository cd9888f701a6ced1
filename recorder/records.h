/* The FXT records other than events that a recorder writes, in the host's byte order, and walking
 * over what it wrote. Each tc_put_* function needs room for the record at the cursor. */
#ifndef TC_RECORDER_RECORDS_H
#define TC_RECORDER_RECORDS_H

#include "core/buffer.h"
#include "core/fxt.h"
#include "traceconv/fast.h"

enum {
    TC_MAX_RECORD_WORDS = FXT_MAX_RECORD_SIZE / TC_WORD,
    TC_PROCESS_SLOT = 1,
    TC_CLOCK_WORDS = 4,
    TC_THREAD_WORDS = 3,
    TC_THREAD_NAMING_WORDS = 5, /* and those of the inline text */
};

#define TC_PROCESS_TEXT "process"

typedef struct tc_words {
    const uint64_t *data;
    size_t count;
} tc_words;

/* A name for a process or thread. */
typedef struct tc_naming {
    bool of_thread;
    uint64_t pid;
    uint64_t tid;
    traceconv_string_slot slot; /* if 0, `text` is written inline and the record needs no slot */
    tc_bytes text;
} tc_naming;

TC_INLINE tc_bytes tc_text_bytes(const char *text)
{
    return (tc_bytes){(const uint8_t *)text, strlen(text)};
}

TC_INLINE tc_words tc_buffer_words(const tc_buffer *buffer)
{
    return (tc_words){TC_ITEMS(uint64_t, buffer), TC_ITEM_COUNT(uint64_t, buffer)};
}

TC_INLINE tc_words tc_words_after(tc_words words, size_t count)
{
    return count ? (tc_words){words.data + count, words.count - count} : words;
}

/* Takes the first record from `rest`. The result is empty at the end, and where misuse of the fast
 * path left no whole record. */
TC_INLINE tc_words tc_take_record(tc_words *rest)
{
    const size_t stated = rest->count ? fxt_get(rest->data[0], FXT_WORDS) : 0;
    const tc_words record = {rest->data, stated <= rest->count ? stated : 0};
    *rest = tc_words_after(*rest, record.count);
    return record;
}

/* Leaves out a last record that is not whole. */
tc_words tc_whole_records(tc_words words);
uint64_t tc_count_events(tc_words records);

uint64_t tc_provider_section(uint32_t provider);
uint64_t tc_buffer_full(uint32_t provider);

/* Fills `words` with records that mean nothing: definitions of string slot 0. */
void tc_put_padding(traceconv_cursor *to, size_t words);

/* The size of a provider info or string record. */
size_t tc_text_record_words(tc_bytes text);
void tc_put_provider_info(traceconv_cursor *to, uint32_t provider, tc_bytes name);
void tc_put_string(traceconv_cursor *to, traceconv_string_slot slot, tc_bytes text);
void tc_put_thread(traceconv_cursor *to, traceconv_thread_slot slot, uint64_t pid, uint64_t tid);
void tc_put_clock(traceconv_cursor *to, uint64_t ticks_per_second, uint64_t ticks,
                  uint64_t wall_time);

size_t tc_naming_words(const tc_naming *naming);
void tc_put_naming(traceconv_cursor *to, const tc_naming *naming);
/* Reads what tc_put_naming() wrote, or returns false. The text points into the record. */
bool tc_read_naming(tc_words record, tc_naming *naming);

#endif
