/* The fast path: events written inline, with one test for room and no other check.
 *
 * Compose an event's header once. For each event, call traceconv_fast_event(), then write exactly
 * the words that the header promised, in FXT's order: inline category and name, arguments, and the
 * id or end. Nothing else may use the recorder in between. Writing more words is undefined
 * behaviour, and writing fewer spoils the trace.
 *
 * Nothing here fails, and nothing allocates, locks or enters the kernel until the buffer is full.
 * A cursor is used by one thread at a time, as its recorder is.
 *
 * Words are stored in order, and the cursor moves only past those that are stored. So an event
 * whose last word is there is whole, to a thread that calls exit() and to the reader of a mapped
 * file. */
#ifndef TRACECONV_FAST_H
#define TRACECONV_FAST_H

#include "recorder.h"

#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* This layout never changes. Only the functions below change it, and it is never copied. */
typedef struct traceconv_cursor {
    uint64_t *next;
    uint64_t *end;
    bool reads_counter; /* whether ticks are those of the CPU's counter */
} traceconv_cursor;

/* A recorder's cursor, which is the same for as long as the recorder lasts. */
TRACECONV_API traceconv_cursor *traceconv_recorder_cursor(traceconv_recorder *recorder);

/* For the inline functions. The first switches to a buffer with room for `words`, at most 4,095,
 * and the second is CLOCK_MONOTONIC in nanoseconds. Both leave errno alone. */
TRACECONV_API void traceconv_fast_refill(traceconv_cursor *cursor, size_t words);
TRACECONV_API uint64_t traceconv_fast_system_ticks(void);

/* The same as traceconv_recorder_now(). */
static inline uint64_t traceconv_fast_now(const traceconv_cursor *cursor)
{
    if (__builtin_expect(cursor->reads_counter, 1)) {
#if defined(__x86_64__)
        return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
        uint64_t ticks;
        __asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(ticks));
        return ticks;
#endif
    }
    return traceconv_fast_system_ticks();
}

/* Added to a size in bytes, stands for a category or name that traceconv_fast_bytes() writes. */
#define TRACECONV_INLINE_STRING 0x8000u

/* The words that `size` bytes of text or of a blob take. */
static inline size_t traceconv_fast_words(size_t size)
{
    return (size + 7) / 8;
}

/* `extra_words` counts what the signature does not: 1 for the id or end of every kind but instants,
 * slice begins and slice ends, and the words of any text and blobs. An event has at most 4,095
 * words: two, the extra ones, and one for each argument, or two if its value has 64 bits. */
static inline uint64_t traceconv_fast_header(traceconv_event_kind kind, size_t extra_words,
                                             traceconv_signature signature,
                                             traceconv_thread_slot thread,
                                             traceconv_string_slot category,
                                             traceconv_string_slot name)
{
    const unsigned two_word_types = 1u << TRACECONV_ARG_INT64 | 1u << TRACECONV_ARG_UINT64 |
                                    1u << TRACECONV_ARG_DOUBLE | 1u << TRACECONV_ARG_POINTER |
                                    1u << TRACECONV_ARG_KOID;
    const uint64_t wide_kind = kind, wide_thread = thread, wide_category = category,
                   wide_name = name;
    uint64_t count = 0;
    uint64_t words = 2 + extra_words;
    for (unsigned type = 0; signature != 0; type++, signature >>= 5) {
        count += signature & 31;
        words += (signature & 31) << (two_word_types >> type & 1);
    }
    return 4 | words << 4 | wide_kind << 16 | count << 20 | wide_thread << 24 |
           wide_category << 32 | wide_name << 48;
}

static inline void traceconv_fast_advance_(traceconv_cursor *cursor, size_t words)
{
    __atomic_store_n(&cursor->next, cursor->next + words, __ATOMIC_RELEASE);
}

static inline void traceconv_fast_pair_(traceconv_cursor *cursor, uint64_t first, uint64_t second)
{
    volatile uint64_t *const words = cursor->next;
    words[0] = first;
    words[1] = second;
    traceconv_fast_advance_(cursor, 2);
}

/* Starts an event at a time of the caller's. */
static inline void traceconv_fast_event_at(traceconv_cursor *cursor, uint64_t header,
                                           uint64_t ticks)
{
    const uint16_t words = header >> 4 & 0xfff;
    if (__builtin_expect(cursor->end - cursor->next < words, 0))
        traceconv_fast_refill(cursor, words);
    traceconv_fast_pair_(cursor, header, ticks);
}

/* Starts an event now, and returns its ticks. */
static inline uint64_t traceconv_fast_event(traceconv_cursor *cursor, uint64_t header)
{
    const uint64_t ticks = traceconv_fast_now(cursor);
    traceconv_fast_event_at(cursor, header, ticks);
    return ticks;
}

/* An id, or a complete event's end. The event's own ticks make it one of no length. */
static inline void traceconv_fast_word(traceconv_cursor *cursor, uint64_t word)
{
    volatile uint64_t *const place = cursor->next;
    *place = word;
    traceconv_fast_advance_(cursor, 1);
}

/* Bytes, padded to a word. */
static inline void traceconv_fast_bytes(traceconv_cursor *cursor, const void *data, size_t size)
{
    if (size == 0)
        return;
#ifdef __cplusplus
    const char *const bytes = static_cast<const char *>(data);
#else
    const char *const bytes = data;
#endif
    const size_t leading_words = (size - 1) / 8;
    uint64_t last = 0;
    memcpy(&last, bytes + 8 * leading_words, size - 8 * leading_words);
    memcpy(cursor->next, bytes, 8 * leading_words);
    traceconv_fast_advance_(cursor, leading_words);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    traceconv_fast_word(cursor, last);
}

static inline uint64_t traceconv_fast_arg_header_(traceconv_arg_type type, uint64_t words,
                                                  traceconv_string_slot name)
{
    const uint64_t wide_type = type, wide_name = name;
    return wide_type | words << 4 | wide_name << 16;
}

/* An argument's first word, for the functions below. */
static inline void traceconv_fast_arg(traceconv_cursor *cursor, traceconv_arg_type type,
                                      uint64_t words, traceconv_string_slot name,
                                      uint64_t high_half)
{
    traceconv_fast_word(cursor, traceconv_fast_arg_header_(type, words, name) | high_half << 32);
}

static inline void traceconv_fast_null(traceconv_cursor *cursor, traceconv_string_slot name)
{
    traceconv_fast_arg(cursor, TRACECONV_ARG_NULL, 1, name, 0);
}

static inline void traceconv_fast_bool(traceconv_cursor *cursor, traceconv_string_slot name,
                                       bool value)
{
    traceconv_fast_arg(cursor, TRACECONV_ARG_BOOL, 1, name, value);
}

static inline void traceconv_fast_int32(traceconv_cursor *cursor, traceconv_string_slot name,
                                        int32_t value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    traceconv_fast_arg(cursor, TRACECONV_ARG_INT32, 1, name, bits);
}

static inline void traceconv_fast_uint32(traceconv_cursor *cursor, traceconv_string_slot name,
                                         uint32_t value)
{
    traceconv_fast_arg(cursor, TRACECONV_ARG_UINT32, 1, name, value);
}

static inline void traceconv_fast_int64(traceconv_cursor *cursor, traceconv_string_slot name,
                                        int64_t value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    traceconv_fast_pair_(cursor, traceconv_fast_arg_header_(TRACECONV_ARG_INT64, 2, name), bits);
}

static inline void traceconv_fast_uint64(traceconv_cursor *cursor, traceconv_string_slot name,
                                         uint64_t value)
{
    traceconv_fast_pair_(cursor, traceconv_fast_arg_header_(TRACECONV_ARG_UINT64, 2, name), value);
}

static inline void traceconv_fast_double(traceconv_cursor *cursor, traceconv_string_slot name,
                                         double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    traceconv_fast_pair_(cursor, traceconv_fast_arg_header_(TRACECONV_ARG_DOUBLE, 2, name), bits);
}

static inline void traceconv_fast_pointer(traceconv_cursor *cursor, traceconv_string_slot name,
                                          uint64_t value)
{
    traceconv_fast_pair_(cursor, traceconv_fast_arg_header_(TRACECONV_ARG_POINTER, 2, name), value);
}

static inline void traceconv_fast_koid(traceconv_cursor *cursor, traceconv_string_slot name,
                                       uint64_t value)
{
    traceconv_fast_pair_(cursor, traceconv_fast_arg_header_(TRACECONV_ARG_KOID, 2, name), value);
}

static inline void traceconv_fast_string(traceconv_cursor *cursor, traceconv_string_slot name,
                                         traceconv_string_slot value)
{
    traceconv_fast_arg(cursor, TRACECONV_ARG_STRING, 1, name, value);
}

/* A string argument whose text, of at most 32,000 bytes, is in the event. */
static inline void traceconv_fast_text(traceconv_cursor *cursor, traceconv_string_slot name,
                                       const char *text, size_t size)
{
    traceconv_fast_arg(cursor, TRACECONV_ARG_STRING, 1 + traceconv_fast_words(size), name,
                       TRACECONV_INLINE_STRING | size);
    traceconv_fast_bytes(cursor, text, size);
}

static inline void traceconv_fast_blob(traceconv_cursor *cursor, traceconv_string_slot name,
                                       const void *data, size_t size)
{
    traceconv_fast_arg(cursor, TRACECONV_ARG_BLOB, 1 + traceconv_fast_words(size), name, size);
    traceconv_fast_bytes(cursor, data, size);
}

#ifdef __cplusplus
}
#endif

#endif
