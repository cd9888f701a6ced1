/* Text that a trace gives once takes temporary space once, however many events use it. */
#include "tests/support/faults.h"
#include "tests/support/packets.h"
#include "tests/support/trace.h"

#include <criterion/criterion.h>
#include <stdio.h>

enum {
    POOL_FILLERS = 200,
    FILLER_SIZE = 32000,
    TEXTS = 2000, /* more than the store keeps in memory */
    TEXT_SIZE = 600,
    EVENTS = 30000,
};

static tc_buffer trace;
static tc_outcome got;

static void finish(void)
{
    tc_buffer_free(&trace);
    tc_outcome_free(&got);
}

TestSuite(temporary_space, .fini = finish);

/* Valid until the next call. */
static const char *text_of(size_t number, size_t size)
{
    static char text[FILLER_SIZE + 1];
    memset(text, 'a' + (int)(number % 26), size);
    text[snprintf(text, size, "%zu", number)] = '<';
    text[size] = '\0';
    return text;
}

static size_t text_number(size_t event)
{
    return event * 7 % TEXTS;
}

/* Some are too short to be looked up in the store, and some too short to be in it. */
static const char *text_for(size_t number)
{
    return text_of(number, number % 10 ? TEXT_SIZE : 6 + number % 47);
}

static void make_fxt(bool uses_slots)
{
    tc_start_trace(&trace);
    tc_append_thread_slot(&trace, 1, (tc_thread){TC_TEST_PID, TC_TEST_TID});
    for (size_t i = 0; i < POOL_FILLERS; i++)
        tc_append_string_slot(&trace, 1, text_of(i, FILLER_SIZE));
    for (size_t i = 0; i < TEXTS; i++)
        tc_append_string_slot(&trace, (uint16_t)(i + 1), text_for(i));
    for (size_t i = 0; i < EVENTS; i++) {
        const size_t number = text_number(i);
        TC_APPEND(&trace, TC_BEGIN, 10 * i, .thread_slot = 1,
                  .name_slot = uses_slots ? (uint16_t)(number + 1) : 0,
                  .name = uses_slots ? NULL : text_for(number));
        TC_APPEND(&trace, TC_END_SLICE, 10 * i + 5, .thread_slot = 1);
    }
}

static void append_interned(unsigned table, size_t iid, const char *text)
{
    tc_buffer entry = {0};
    tc_buffer data = {0};
    tc_append_proto(&entry, "1:%zu", iid);
    tc_append_proto_bytes(&entry, 2, (tc_bytes){(const uint8_t *)text, strlen(text)});
    tc_append_proto_bytes(&data, table, tc_buffer_bytes(&entry));
    entry.size = 0;
    tc_append_proto(&entry, "10:1");
    tc_append_proto_bytes(&entry, 12, tc_buffer_bytes(&data));
    tc_append_proto_bytes(&trace, 1, tc_buffer_bytes(&entry));
    tc_buffer_free(&entry);
    tc_buffer_free(&data);
}

/* Each event has a name, two categories, and a plain and a nested argument, all by id. */
static void make_perfetto(void)
{
    static const unsigned tables[] = {1, 2, 3, 29};
    tc_append_proto(&trace, TC_APP_TRACKS "1{10:1 13:1}");
    for (size_t i = 0; i < POOL_FILLERS; i++)
        append_interned(2, TEXTS + 1 + i, text_of(i, FILLER_SIZE));
    for (size_t i = 0; i < TEXTS * TC_COUNT_OF(tables); i++)
        append_interned(tables[i / TEXTS], i % TEXTS + 1, text_for(i % TEXTS));
    for (size_t i = 0; i < EVENTS; i++) {
        const size_t id = text_number(i) + 1;
        tc_append_proto(&trace,
                        "1{8:%zu 10:1 13:2 11{9:3 11:2 10:%zu 3:%zu 3:1 4{1:%zu 17:%zu} "
                        "4{10'nested' 12{17:%zu}}}}",
                        10 * i, id, id, id, id, id);
    }
}

static int discard(void *state, const uint8_t *data, size_t size)
{
    (void)state;
    (void)data;
    (void)size;
    return 0;
}

static int read_trace(void *state, uint8_t *data, size_t size, size_t *got_size)
{
    *got_size = tc_bytes_take(state, data, size);
    return 0;
}

/* All that is ever written counts, which is no less than what is there at one time. */
static void expect_little_space(tc_trial trial)
{
    tc_bytes unread = tc_buffer_bytes(&trace);
    const size_t before = tc_bytes_written();
    tc_try_streams(&got, (tc_byte_source){read_trace, &unread}, (tc_byte_sink){discard, NULL},
                   trial);
    cr_assert_eq(got.status, TC_OK, "%s", got.error.message);
    const size_t written = tc_bytes_written() - before;
    cr_expect(written > 0 && written <= 2 * (trace.size + trial.merge_with.size),
              "%zu bytes for %zu", written, trace.size);
}

Test(temporary_space, names_in_slots)
{
    static const tc_selection cut = {.begin = {.is_set = true, .time = 7}};
    make_fxt(true);
    expect_little_space((tc_trial){.to = "folded", .selection = &cut});
    expect_little_space((tc_trial){.to = "perfetto", .split_every = 4 * EVENTS});
    expect_little_space((tc_trial){.to = "perfetto", .merge_with = tc_buffer_bytes(&trace)});
}

Test(temporary_space, interned_text_and_what_is_made_of_it)
{
    make_perfetto();
    expect_little_space((tc_trial){.to = "fxt"});
}

Test(temporary_space, stored_names_come_back_as_they_were)
{
    static const tc_selection cut = {.begin = {.is_set = true, .time = 7}};
    const tc_trial trial = {.to = "perfetto", .selection = &cut, .threads = 2};
    tc_outcome from_inline = {0};
    make_fxt(false);
    tc_try_converting(&from_inline, &trace, trial);
    make_fxt(true);
    tc_try_converting(&got, &trace, trial);
    cr_assert_gt(got.output.size, (size_t)EVENTS * TEXT_SIZE / 2);
    cr_assert_eq(got.output.size, from_inline.output.size);
    cr_expect_eq(memcmp(got.output.data, from_inline.output.data, got.output.size), 0);
    tc_outcome_free(&from_inline);
}
