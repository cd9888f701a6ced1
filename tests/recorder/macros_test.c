#include "tests/recorder/harness.h"

#include <stdio.h>
#include <stdlib.h>

static tc_take take;
static traceconv_category *io;

/* The events, one a line: kind, category, name and argument. */
static char lines[4096];
static uint64_t ids[16];
static size_t event_count;

static void set_up(void)
{
    MUST(traceconv_recording_open(tc_take_memory(&take, 0), NULL, &take.recording));
    MUST(traceconv_category_get(take.recording, "io", &io));
}

TestSuite(macros, .init = set_up);

#define APPEND(...) (void)snprintf(lines + strlen(lines), sizeof lines - strlen(lines), __VA_ARGS__)
#define TEXT(string) (int)(string)->size, (string)->bytes

static void describe(void *state, const tc_record *record)
{
    static const char *const kinds[] = {"instant",  "counter", "begin",  "end",
                                        "complete", "open",    "within", "close"};
    (void)state;
    if (!tc_is_event(record))
        return;
    cr_assert_lt(event_count, TC_COUNT_OF(ids));
    ids[event_count++] = record->as.id;
    APPEND("%s %.*s/%.*s", kinds[record->kind], TEXT(record->category), TEXT(record->name));
    for (const tc_arg *arg = record->args; arg && arg < record->args + record->arg_count; arg++) {
        if (arg->type == TC_ARG_STRING)
            APPEND(" %.*s=%.*s", TEXT(arg->name), TEXT(arg->value.string));
        else
            APPEND(" %.*s=%g", TEXT(arg->name), arg->value.real);
    }
    APPEND("\n");
}

static void read_back(void)
{
    tc_take_close(&take);
    tc_visit_trace(tc_take_bytes(&take), describe, NULL);
    free(take.data);
}

static int leave_early(void)
{
    TRACECONV_TRACE_SCOPE(io, "outer");
    TRACECONV_TRACE_SCOPE(io, "inner", "%d of %s", 1, "two");
    TRACECONV_TRACE_INSTANT(io, "plain");
    TRACECONV_TRACE_INSTANT(io, "worded", "100%%");
    TRACECONV_TRACE_COUNTER(io, "depth", 2.5);
    traceconv_category_switch(io, false);
    return 0;
}

Test(macros, scopes_end_with_their_block_even_once_switched_off)
{
    (void)leave_early();
    read_back();
    cr_expect_str_eq(lines, "begin io/outer\n"
                            "begin io/inner message=1 of two\n"
                            "instant io/plain\n"
                            "instant io/worded message=100%\n"
                            "counter io/depth value=2.5\n"
                            "end io/\n"
                            "end io/\n");
}

static void decode(void)
{
    TRACECONV_TRACE_SCOPE(io, __func__);
    TRACECONV_TRACE_INSTANT(io, __func__, "%d", 1);
    TRACECONV_TRACE_COUNTER(io, __func__, 2);
}

Test(macros, a_name_can_be_that_of_the_function)
{
    decode();
    read_back();
    cr_expect_str_eq(lines, "begin io/decode\ninstant io/decode message=1\n"
                            "counter io/decode value=2\nend io/\n");
}

Test(macros, a_category_that_is_off_or_null_evaluates_nothing)
{
    traceconv_category *same;
    MUST(traceconv_category_get(take.recording, "io", &same));
    traceconv_category_switch(same, false);
    unsigned evaluated = 0;
    for (int i = 0; i < 2; i++) {
        traceconv_category *category = i ? io : NULL;
        TRACECONV_TRACE_SCOPE(category, "scope", "%u", evaluated++);
        TRACECONV_TRACE_COUNTER(category, "counter", evaluated++);
        TRACECONV_INTERVAL_BEGIN(category, evaluated++, "interval");
        traceconv_category_switch(category, true);
    }
    TRACECONV_TRACE_INSTANT(io, "on again");
    read_back();
    cr_expect_eq(evaluated, 0);
    cr_expect_str_eq(lines, "instant io/on again\n");
}

Test(macros, intervals_share_an_id_only_with_their_own_events)
{
    const uint64_t first = traceconv_interval_id_new(io);
    const uint64_t object = traceconv_interval_id_of(&take);
    char equal_text[] = "a";
    TRACECONV_INTERVAL_BEGIN(io, first, "a", "from %d", 1);
    TRACECONV_INTERVAL_BEGIN(io, traceconv_interval_id_new(io), "a");
    TRACECONV_INTERVAL_BEGIN(io, object, "a");
    TRACECONV_INTERVAL_BEGIN(io, object, "b");
    TRACECONV_INTERVAL_BEGIN(io, TRACECONV_INTERVAL_EXCLUSIVE, "a");
    TRACECONV_INTERVAL_BEGIN(io, TRACECONV_INTERVAL_EXCLUSIVE, "b");
    TRACECONV_INTERVAL_EVENT(io, object, "b");
    cr_expect(
        traceconv_trace_event(io, TRACECONV_ASYNC_END, TRACECONV_INTERVAL_EXCLUSIVE, equal_text));
    TRACECONV_INTERVAL_END(io, first, "a", "to %d", 2);
    read_back();
    cr_expect_str_eq(lines, "open io/a message=from 1\nopen io/a\nopen io/a\nopen io/b\nopen io/a\n"
                            "open io/b\nwithin io/b\nclose io/a\nclose io/a end_message=to 2\n");
    for (size_t i = 0; i < 6; i++) {
        for (size_t j = 0; j < i; j++)
            cr_expect_neq(ids[i], ids[j]);
    }
    cr_expect(ids[6] == ids[3] && ids[7] == ids[4] && ids[8] == ids[0]);
}

Test(macros, a_long_message_is_cut_between_characters)
{
    TRACECONV_TRACE_INSTANT(io, "fits", "%1020s\xe2\x82\xac", "");
    TRACECONV_TRACE_INSTANT(io, "cut", "%1021s\xe2\x82\xac", "");
    read_back();
    char expected[sizeof lines];
    (void)snprintf(expected, sizeof expected,
                   "instant io/fits message=%1020s\xe2\x82\xac\ninstant io/cut message=%1021s\n",
                   "", "");
    cr_expect_str_eq(lines, expected);
}

Test(macros, an_event_that_finds_no_slot_is_dropped)
{
    traceconv_recorder *recorder = traceconv_recorder_of_thread(take.recording);
    traceconv_string_slot slot;
    TRACECONV_TRACE_INSTANT(io, "known");
    char text[16];
    unsigned number = 0;
    do
        (void)snprintf(text, sizeof text, "%u", number++);
    while (traceconv_recorder_intern(recorder, text, &slot) == TRACECONV_OK);
    {
        TRACECONV_TRACE_SCOPE(io, "unknown");
        TRACECONV_TRACE_INSTANT(io, "known");
    }
    cr_expect_not(traceconv_trace_event(io, TRACECONV_SLICE_COMPLETE, 0, "known"));
    read_back();
    cr_expect_eq(take.dropped, 1);
    cr_expect_str_eq(lines, "instant io/known\ninstant io/known\n");
}
