#include "tests/support/trace.h"
#include "tests/support/trial.h"

#include <criterion/criterion.h>

/* So many that the pieces wait until all are cut out, and each takes many batches. */
Test(split, pieces_with_very_many_open_slices_are_what_cuts_give)
{
    enum {
        COUNT = 70000,
        EVERY = 66000,
        PIECES = 3,
    };
    tc_buffer trace = {0};
    tc_buffer cuts = {0};
    tc_outcome got = {0};
    tc_start_trace(&trace);
    tc_append_thread_name(&trace, (tc_thread){TC_TEST_PID, TC_TEST_TID}, "main");
    for (uint64_t i = 0; i < COUNT; i++) {
        TC_APPEND(&trace, TC_ASYNC_BEGIN, i, .name = "span", .extra = i);
        TC_APPEND(&trace, TC_ASYNC_END, COUNT + i, .name = "span", .extra = i);
    }
    for (int64_t begin = 0; begin < (int64_t)PIECES * EVERY; begin += EVERY) {
        const tc_selection cut = {.begin = {.is_set = true, .time = begin},
                                  .end = {.is_set = true, .time = begin + EVERY}};
        tc_try_converting(&got, &trace, (tc_trial){.to = "fxt", .selection = &cut});
        cr_assert_gt(got.output.size, 100000);
        cr_assert_eq(tc_buffer_append(&cuts, got.output.data, got.output.size), TC_OK);
    }
    tc_try_converting(&got, &trace, (tc_trial){.to = "fxt", .split_every = EVERY, .threads = 2});
    cr_assert_eq(got.output.size, cuts.size);
    cr_expect_eq(memcmp(got.output.data, cuts.data, cuts.size), 0);
    tc_outcome_free(&got);
    tc_buffer_free(&cuts);
    tc_buffer_free(&trace);
}
