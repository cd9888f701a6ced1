/* Pairing by name, as the reader of probes drives it. */
#include "tests/support/probes.h"

#include <stdio.h>
#include <string.h>

static tc_outcome got;

static void free_outcome(void)
{
    tc_outcome_free(&got);
}

TestSuite(marks, .fini = free_outcome);

Test(marks, each_suffix_pairs_with_each_joint)
{
    static const char *const words[][2] = {
        {"start", "end"}, {"start", "done"}, {"entry", "return"}, {"begin", "end"}};
    static const char *const joints[] = {"_", "__", "-"};
    for (size_t i = 0; i < TC_COUNT_OF(words) * TC_COUNT_OF(joints); i++) {
        const char *joint = joints[i / TC_COUNT_OF(words)];
        const char *const *pair = words[i % TC_COUNT_OF(words)];
        char text[64];
        (void)snprintf(text, sizeof text, "1 2 3 a_b%s%s\n5 2 3 a_b%s%s\n", joint, pair[0], joint,
                       pair[1]);
        EXPECT_EVENTS(&got, text, "1-5 2/3 :a_b\n");
    }
    EXPECT_EVENTS(&got, "1 2 3 restart\n2 2 3 _start\n3 2 3 resend\n",
                  "1 2/3 :restart\n2 2/3 :_start\n3 2/3 :resend\n");
    cr_expect_eq(tc_count_all_findings(&got), 0);
}

Test(marks, pairs_are_found_in_time_order_and_may_interleave_or_recurse)
{
    EXPECT_EVENTS(&got,
                  "5 1 1 a_end\n6 1 1 b_end\n4 1 1 a_end\n1 1 1 a_start\n2 1 1 b_start\n"
                  "3 1 1 a_start\n6 1 1 b_start\n6 1 1 b_end\n",
                  "3-4 1/1 :a\n1-5 1/1 :a\n2-6 1/1 :b\n6-6 1/1 :b\n", .batch_size = 1);
}

Test(marks, other_threads_and_providers_do_not_pair_and_stay_visible)
{
    EXPECT_EVENTS(&got, "4 1 1 q:a_end 4\n3 2 1 p:a_end\n2 1 2 p:a_end\n1 1 1 p:a_start 9\n",
                  "2 1/2 p:a_end\n3 2/1 p:a_end\n4 1/1 q:a_end arg0=4\n1 1/1 p:a_start arg0=9\n");
    EXPECT_FOUND(&got, TC_FOUND_LONE_END_PROBE, 3, 1);
    EXPECT_FOUND(&got, TC_FOUND_LONE_START_PROBE, 1, 4);
}

Test(marks, the_arguments_of_both_ends_are_kept)
{
    EXPECT_EVENTS(&got,
                  "1 1 1 a_start 7 same=x other=x only=1 n=1 start_n=2\n"
                  "2 1 1 a_end 7 same=x other=y n=3\n",
                  "1-2 1/1 :a arg0=7 same='x' other='y' n=3 start_arg0=7 start_other='x' only=1 "
                  "start_n=1 start_start_n=2\n");
}

Test(marks, the_user_adds_pairs)
{
    EXPECT_EVENTS(&got, "1 1 1 tx-start\n2 1 1 tx-commit\n3 1 1 tx-start\n4 1 1 tx-abort\n",
                  "1-2 1/1 :tx\n3-4 1/1 :tx\n",
                  .pairs = {"tx-start=tx-commit", "tx-start=tx-abort"});
    cr_expect_eq(tc_count_all_findings(&got), 0);
    EXPECT_EVENTS(&got, "1 1 1 write\n2 1 1 read\n3 1 1 reply\n4 1 1 reply\n",
                  "2-3 1/1 :read\n1-4 1/1 :write\n", .pairs = {"write=reply", "read=reply"});
    EXPECT_EVENTS(&got, "1 1 1 frame\n2 1 1 frame\n3 1 1 quit\n",
                  "1 1/1 :frame\n1-2 1/1 :frame\n2-3 1/1 :frame\n",
                  .pairs = {"frame=frame", "frame=quit", "frame=typo"});
    EXPECT_FOUND(&got, TC_FOUND_UNUSED_PAIR, 1, 0);
}

Test(marks, starts_that_pile_up_are_let_go_before_an_outer_one)
{
    static const char line[] = "2 1 1 a_start\n";
    static const char outer[] = "1 1 1 main_start\n3 1 1 main_end\n";
    tc_buffer text = {0};
    tc_status status = tc_buffer_append(&text, outer, strlen(outer));
    for (size_t i = 0; i < TC_MAX_WAITING_STARTS + 9 && status == TC_OK; i++)
        status = tc_buffer_append(&text, line, strlen(line));
    cr_assert_eq(status, TC_OK);
    tc_try_converting(&got, &text, (tc_trial){.columns = "time,pid,tid,probe"});
    EXPECT_FOUND(&got, TC_FOUND_ABANDONED_START, 10, 3);
    EXPECT_FOUND(&got, TC_FOUND_LONE_START_PROBE, TC_MAX_WAITING_STARTS - 1, 13);
    EXPECT_FOUND(&got, TC_FOUND_LONE_END_PROBE, 0, 0);
    tc_buffer_free(&text);
}
