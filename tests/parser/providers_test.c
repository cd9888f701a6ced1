#include "tests/support/trace.h"
#include "tests/support/trial.h"

#include <criterion/criterion.h>

static tc_buffer trace;
static tc_outcome got;

static void start_without_rate(void)
{
    tc_append_magic(&trace);
}

static void free_buffers(void)
{
    tc_buffer_free(&trace);
    tc_outcome_free(&got);
}

TestSuite(providers, .init = start_without_rate, .fini = free_buffers);

static void define_slots(uint8_t slot, const char *name, uint64_t tid)
{
    tc_append_string_slot(&trace, slot, name);
    tc_append_thread_slot(&trace, slot, (tc_thread){1, tid});
}

/* An event at 6000 ticks, whose name and thread are in `slot`. */
static size_t use_slots(uint8_t slot)
{
    return TC_APPEND(&trace, TC_INSTANT, 6000, .name_slot = slot, .thread_slot = slot);
}

static size_t use_rate(void)
{
    return TC_APPEND(&trace, TC_INSTANT, 6000, .name = "inline");
}

static const tc_seen *event_at(size_t offset)
{
    const tc_seen *seen = tc_seen_from(&got, offset);
    cr_assert_not_null(seen);
    return seen;
}

static void expect_slots(size_t offset, const char *name, uint64_t tid)
{
    cr_expect_str_eq(event_at(offset)->name, name);
    cr_expect_eq(event_at(offset)->thread.tid, tid, "%s", name);
}

Test(providers, each_has_its_own_slots_and_finds_them_on_return)
{
    tc_append_provider_section(&trace, 1);
    define_slots(1, "first", 11);
    tc_append_provider_section(&trace, UINT32_MAX);
    define_slots(1, "second", 22);
    const size_t in_second = use_slots(1);
    tc_append_provider_section(&trace, 1);
    const size_t in_first = use_slots(1);
    define_slots(1, "first anew", 33);
    const size_t redefined = use_slots(1);
    tc_append_provider_section(&trace, UINT32_MAX);
    const size_t in_second_again = use_slots(1);

    tc_try_reading(&got, &trace, (tc_trial){0});
    expect_slots(in_second, "second", 22);
    expect_slots(in_first, "first", 11);
    expect_slots(redefined, "first anew", 33);
    expect_slots(in_second_again, "second", 22);
    cr_expect_eq(tc_count_findings(&got, TC_QUIRK), 0);
}

Test(providers, what_one_lacks_falls_back_to_what_came_before_any)
{
    tc_append_tick_rate(&trace, 1000000);
    define_slots(1, "shared", 11);
    tc_append_provider_section(&trace, 0);
    const size_t inherited = use_slots(1);
    tc_append_tick_rate(&trace, 2000000000);
    define_slots(1, "own", 22);
    const size_t overridden = use_slots(1);
    tc_append_provider_section(&trace, 2);
    const size_t untouched = use_slots(1);
    tc_append_provider_section(&trace, 0);
    const size_t returned = use_slots(1);

    tc_try_reading(&got, &trace, (tc_trial){0});
    expect_slots(inherited, "shared", 11);
    expect_slots(overridden, "own", 22);
    expect_slots(untouched, "shared", 11);
    cr_expect_eq(event_at(inherited)->time, 6000000);
    cr_expect_eq(event_at(overridden)->time, 3000);
    cr_expect_eq(event_at(untouched)->time, 6000000);
    cr_expect_eq(event_at(returned)->time, 3000);
}

Test(providers, the_slots_of_another_are_undefined_and_stand_ins_differ)
{
    tc_append_provider_section(&trace, 1);
    define_slots(7, "private", 11);
    use_slots(7);
    tc_append_provider_section(&trace, 2);
    const size_t in_second = use_slots(7);
    const size_t other_slot = use_slots(8);
    tc_append_provider_section(&trace, 3);
    const size_t in_third = use_slots(7);

    tc_try_reading(&got, &trace, (tc_trial){0});
    cr_expect_str_eq(event_at(in_second)->name, "<string 7>");
    cr_expect_eq(event_at(in_second)->thread.pid, TC_STAND_IN_PID);
    cr_expect_neq(event_at(in_second)->thread.tid, event_at(other_slot)->thread.tid);
    cr_expect_neq(event_at(in_second)->thread.tid, event_at(in_third)->thread.tid);
}

Test(providers, a_repeated_info_record_keeps_the_slots)
{
    tc_append_fixture(&trace, "providers.fxt");
    tc_try_reading(&got, &trace, (tc_trial){0});
    size_t uses = 0;
    for (size_t i = 0; i < tc_seen_count(&got); i++) {
        const tc_seen *seen = tc_seen_at(&got, i);
        if (seen->kind == TC_COMPLETE && seen->time == 7000) {
            expect_slots(seen->offset, "second's name", 21);
            uses++;
        }
    }
    cr_expect_eq(uses, 1);
}

Test(providers, a_definition_of_slot_zero_is_ignored)
{
    define_slots(0, "ignored", 99);
    const size_t event = use_slots(0);
    tc_try_reading(&got, &trace, (tc_trial){0});
    expect_slots(event, "", TC_TEST_TID);
}

Test(providers, a_given_tick_rate_serves_only_where_none_is_stated)
{
    const size_t before_any = use_rate();
    tc_append_provider_section(&trace, 1);
    tc_append_tick_rate(&trace, 2000000000);
    const size_t stated = use_rate();
    tc_append_provider_section(&trace, 2);
    tc_append_tick_rate(&trace, 0);
    const size_t unstated = use_rate();

    tc_try_reading(&got, &trace, (tc_trial){.tick_rate = 7});
    cr_expect_eq(event_at(before_any)->time, 857142857142);
    cr_expect_eq(event_at(stated)->time, 3000);
    cr_expect_eq(event_at(unstated)->time, 857142857142);
    cr_expect_eq(got.findings[TC_FOUND_NO_TICK_RATE].count, 0);

    tc_try_reading(&got, &trace, (tc_trial){0});
    cr_expect_eq(event_at(unstated)->time, 6000);
}

Test(providers, fxt_written_with_a_given_tick_rate_keeps_its_times)
{
    TC_APPEND(&trace, TC_COMPLETE, 6000, .extra = 9000, .name = "slice");
    tc_outcome written = {0};
    tc_try_converting(&written, &trace, (tc_trial){.to = "fxt", .tick_rate = 3000000});
    tc_try_reading(&got, &written.output, (tc_trial){0});
    const tc_seen *slice = tc_seen_at(&got, tc_seen_count(&got) - 1);
    cr_expect_str_eq(slice->name, "slice");
    cr_expect(slice->time == 2000000 && slice->end == 3000000);
    cr_expect_eq(got.findings[TC_FOUND_NO_TICK_RATE].count, 0);
    tc_outcome_free(&written);
}
