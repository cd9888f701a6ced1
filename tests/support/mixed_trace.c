#include "tests/support/mixed_trace.h"

#include "tests/support/random.h"
#include "tests/support/trace.h"

#include <stdio.h>

enum {
    STRING_SLOTS = 6,
    THREAD_SLOTS = 3,
    PROVIDERS = 3,
    MAX_ARGS = 3,
    WORD_SIZE = 24,
};

typedef struct mixer {
    tc_buffer *trace;
    uint64_t random;
    uint64_t now;
} mixer;

static uint64_t below(mixer *m, uint64_t bound)
{
    return tc_random_below(&m->random, bound);
}

static const char *any_word(mixer *m, char word[WORD_SIZE])
{
    static const char *const stems[] = {"work", "a \"quoted\" one", "caf\xc3\xa9", "bad \xff"};
    const char *stem = stems[below(m, TC_COUNT_OF(stems))];
    (void)snprintf(word, WORD_SIZE, "%s %u", stem, (unsigned)below(m, 50));
    return word;
}

/* One of the tids is too large for viewers. */
static tc_thread any_thread(mixer *m)
{
    const uint64_t number = below(m, 6);
    return (tc_thread){10 + number / 3, number == 5 ? UINT64_C(1) << 40 : 20 + number};
}

static void append_bookkeeping(mixer *m)
{
    char word[WORD_SIZE];
    const uint8_t number = (uint8_t)below(m, STRING_SLOTS);
    switch (below(m, 8)) {
    case 0:
        tc_append_provider_section(m->trace, number % PROVIDERS + 1U);
        break;
    case 1:
        tc_append_provider_event(m->trace, 1, number % 2);
        break;
    case 2:
        tc_append_thread_slot(m->trace, (uint8_t)(number % THREAD_SLOTS + 1), any_thread(m));
        break;
    case 3:
        tc_append_zeros(m->trace, (size_t)8 * number);
        break;
    case 4:
        any_word(m, word);
        tc_append_thread_name(m->trace, any_thread(m), word);
        break;
    case 5:
        TC_APPEND_WORDS(m->trace, 0x2b, number); /* type 11 is unknown */
        break;
    default:
        tc_append_string_slot(m->trace, (uint16_t)(number + 1), any_word(m, word));
    }
}

static void choose_args(mixer *m, tc_test_arg args[MAX_ARGS + 1], const char *text)
{
    static const char *const names[MAX_ARGS] = {"first", "second", "third"};
    const uint64_t count = below(m, MAX_ARGS + 1);
    for (uint64_t i = 0; i < count; i++) {
        const tc_arg_type type = (tc_arg_type)below(m, TC_ARG_BLOB + 1);
        const uint64_t value = tc_random_magnitude(&m->random);
        const uint64_t mask = type == TC_ARG_BOOL ? 1 : type == TC_ARG_NULL ? 0 : UINT64_MAX;
        args[i] = (tc_test_arg){names[i], type, value & mask, text};
    }
    args[count] = (tc_test_arg){0};
}

/* Half are slices and instants, as in real traces. */
static tc_record_kind any_kind(mixer *m)
{
    const tc_record_kind last = below(m, 2) ? TC_COMPLETE : TC_KERNEL_OBJECT;
    const tc_record_kind kind = (tc_record_kind)below(m, last + 1);
    return kind == TC_BUFFER_FULL || kind == TC_BLOB_PIECE ? TC_BEGIN : kind;
}

static uint64_t any_extra(mixer *m, const tc_test_record *record)
{
    switch (record->kind) {
    case TC_BEGIN:
    case TC_END_SLICE:
        return 0;
    case TC_INSTANT:
        return below(m, TC_SCOPE_GLOBAL + 1);
    case TC_COMPLETE:
        return record->ticks + 10 * below(m, 20);
    case TC_CONTEXT_SWITCH:
        return any_thread(m).tid;
    default:
        return 1 + below(m, 4);
    }
}

static void append_any_record(mixer *m)
{
    char name[WORD_SIZE];
    char text[WORD_SIZE];
    tc_test_arg args[MAX_ARGS + 1];
    choose_args(m, args, any_word(m, text));
    const uint64_t frames[] = {0x4000 + below(m, 0x2000), 0x4010, 0};
    tc_test_record record = {.kind = any_kind(m),
                             .args = args,
                             .mapping = {0x4000, 0x1000, 0x100, 1, 5},
                             .frames = frames};
    m->now += 10 * below(m, 2);
    record.ticks = below(m, 8) ? m->now : 10 * below(m, m->now / 10 + 1);
    record.thread = any_thread(m);
    record.thread_slot = (uint8_t)below(m, THREAD_SLOTS + 1);
    record.category = below(m, 2) ? "category" : NULL;
    record.name = any_word(m, name);
    record.name_slot = (uint16_t)(below(m, 2) ? below(m, STRING_SLOTS) + 1 : 0);
    record.extra = any_extra(m, &record);
    record.cpu = (uint16_t)below(m, 3);
    record.type = (uint8_t)(record.kind == TC_WAKEUP ? 0 : below(m, 5));
    record.payload = below(m, 2) ? TC_BYTES("\x0a\x02\x40\x01") : TC_BYTES("a longer payload");
    tc_append_record(m->trace, &record);
}

void tc_make_mixed_trace(tc_buffer *trace, uint64_t seed, size_t count)
{
    mixer m = {.trace = trace, .random = seed, .now = 1000};
    char word[WORD_SIZE];
    tc_start_trace(trace);
    tc_append_anchor(trace, m.now, UINT64_C(1700000000000000000));
    for (unsigned slot = 1; slot <= STRING_SLOTS; slot++)
        tc_append_string_slot(trace, (uint16_t)slot, any_word(&m, word));
    for (unsigned slot = 1; slot <= THREAD_SLOTS; slot++)
        tc_append_thread_slot(trace, (uint8_t)slot, any_thread(&m));
    for (size_t i = 0; i < count; i++) {
        if (below(&m, 10) == 0)
            append_bookkeeping(&m);
        else
            append_any_record(&m);
    }
}
