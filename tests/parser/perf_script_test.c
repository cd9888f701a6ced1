#include "core/limits.h"
#include "tests/support/profiles.h"

#include <stdio.h>

#define STACK "\t 1172 leaf+0x19 (/opt/a)\n\t 11be main+0x3a (/opt/a)\n\n"
#define FRAMES "main</opt/a>;leaf</opt/a>"
#define FIRST "app 7 1.000000: 5 cycles:\n"
#define FIRST_READ "1000000000 7/7 [app] "

Test(perf_script, headers_have_any_of_their_fields)
{
    static const char *const cases[][2] = {
        {"my worker 2  7433/7482 [003]  1161.450196:    5025125 cpu-clock: \n" STACK,
         "1161450196000 7433/7482 [my worker 2] " FRAMES " cpu-clock/nanoseconds=5025125\n"},
        {"app 9 2.000000007: task-clock:ppp: \n" STACK,
         "2000000007 9/9 [app] " FRAMES " task-clock:ppp/count=1\n"},
        {"app 9 2.5: cycles:u:\n" STACK, "2500000000 9/9 [app] " FRAMES " cycles:u/count=1\n"},
        {"app 9 2.5:   8 cpu_atom/cycles/Pu:\n" STACK,
         "2500000000 9/9 [app] " FRAMES " cpu_atom/cycles/Pu/count=8\n"},
        {"app 9 2.5: 3 sched:sched_switch: abc def\n" STACK,
         "2500000000 9/9 [app] " FRAMES " sched:sched_switch/count=3\n"},
        {"app 9 2.5:\n" STACK, "2500000000 9/9 [app] " FRAMES "\n"},
        {"app 9 2.5:         44\n" STACK, "2500000000 9/9 [app] " FRAMES " period/count=44\n"},
        {"app 2.5: cycles:\n" STACK, "2500000000 [app] " FRAMES " cycles/count=1\n"},
        {"  9 [000] 2.5: cycles:\n" STACK, "2500000000 9/9 " FRAMES " cycles/count=1\n"},
        {":-1 -1/-1 [-01] 2.5: cycles:\n" STACK,
         "2500000000 -1/-1 [:-1] " FRAMES " cycles/count=1\n"},
        {"# 9 2.5: 1 cycles:\n" FIRST STACK,
         "2500000000 9/9 [#]  cycles/count=1\n" FIRST_READ FRAMES " cycles/count=5\n"},
        {"worker 2  7482 cycles:\n" STACK, "- 7482/7482 [worker 2] " FRAMES " cycles/count=1\n"},
        {"worker  7482         12 cycles:\n" STACK,
         "- 7482/7482 [worker] " FRAMES " cycles/count=12\n"},
        {"worker cycles: \n" STACK, "- [worker] " FRAMES " cycles/count=1\n"},
        {"worker 7/8\n" STACK, "- 7/8 [worker] " FRAMES "\n"},
    };
    for (size_t i = 0; i < TC_COUNT_OF(cases); i++)
        EXPECT_PROFILE(cases[i][0], cases[i][1], "");
}

Test(perf_script, frames_keep_their_names_and_places)
{
    static const char *const cases[][2] = {
        {"\t1 std::map<int, int>::at(int const&) const+0x1f (/a b/c (deleted))",
         "std::map<int, int>::at(int const&) const</a b/c (deleted)>"},
        {"    ffffffff810d47be do_idle ([kernel.kallsyms])", "do_idle<[kernel.kallsyms]>"},
        {"1172 f (/a)", "f</a>"},
        {"\t1 [unknown] ([unknown])", "[unknown]"},
        {"\t1  (/a)", "[unknown]</a>"},
        {"\t1 operator+(int)", "operator+(int)"},
        {"\t1 f)", "f)"},
        {"\t1 f+0x1 (inlined)", "f!"},
        {"\t1 f+0x1\n  dir/a.c:3 (inlined)\n\t1 g (/a)\n  b.c:9", "g@b.c:9</a>;f@dir/a.c:3!"},
        {"\t1 f (/a)\n  ??:0\n\t2 g (/a)\n  a[12]\n\t3 h (/a)\n  h+12", "h</a>;g</a>;f</a>"},
    };
    for (size_t i = 0; i < TC_COUNT_OF(cases); i++) {
        char text[256];
        char read[256];
        (void)snprintf(text, sizeof text, FIRST "%s\n", cases[i][0]);
        (void)snprintf(read, sizeof read, FIRST_READ "%s cycles/count=5\n", cases[i][1]);
        EXPECT_PROFILE(text, read, "");
    }
}

Test(perf_script, a_sample_without_a_call_chain_is_one_line)
{
    EXPECT_PROFILE("   dd 7 1.0: 5 cycles:  5626a leaf+0x19 (/a)\n"
                   "   dd 7 2.0: cycles:  5626b f (/a)\n"
                   "   cc 7 3.0:      56261234 g (/a)\n"
                   "   cc 7 4.0: 5 page-faults: 7f00 [unknown] (anon)\n" STACK,
                   "1000000000 7/7 [dd] leaf</a> cycles/count=5\n"
                   "2000000000 7/7 [dd] f</a> cycles/count=1\n"
                   "3000000000 7/7 [cc] g</a>\n"
                   "4000000000 7/7 [cc] " FRAMES " page-faults/count=5\n",
                   "");
}

Test(perf_script, other_lines_are_passed_over_and_losses_are_told)
{
    EXPECT_PROFILE("# cmdline : perf record 1\n#\nPERF_RECORD_FINISHED_ROUND\n"
                   "a 7 0.5: PERF_RECORD_COMM: a:7/7\n\t1 f (/a)\n  more\n" FIRST STACK
                   "a 7 1.5: PERF_RECORD_LOST lost 12\n\x1a",
                   FIRST_READ FRAMES " cycles/count=5\n", "dropped=1");
}

Test(perf_script, damage_costs_only_what_it_touches)
{
    EXPECT_PROFILE(FIRST "\t1 f (/a)\n?!\n\t2 g (/a)\n\n",
                   FIRST_READ "g</a>;f</a> cycles/count=5\n", "bad_line=1");
    EXPECT_PROFILE("app ?\n" STACK STACK FIRST STACK, FIRST_READ FRAMES " cycles/count=5\n",
                   "bad_line=2");
    EXPECT_PROFILE(FIRST STACK FIRST "\t1 f (/a)\n\t2 g (/", FIRST_READ FRAMES " cycles/count=5\n",
                   "cut_record=1");
    EXPECT_PROFILE(FIRST STACK "app 7 2.0: 5 cyc", FIRST_READ FRAMES " cycles/count=5\n",
                   "cut_record=1");
    EXPECT_PROFILE(
        "a 7 1.0: 5 cycles: 1 f (/a)\n?!\na 7 2.0: 5 cycles: 1 g (/a)",
        "1000000000 7/7 [a] f</a> cycles/count=5\n2000000000 7/7 [a] g</a> cycles/count=5\n",
        "bad_line=1");
    EXPECT_PROFILE(FIRST "\t1 f (/a)\r\n\t2 g (/a)", FIRST_READ "g</a>;f</a> cycles/count=5\n", "");
}

Test(perf_script, names_past_the_pool_of_symbols_and_deep_stacks_are_read)
{
    enum {
        SAMPLES = 40,
        DEPTH = TC_MAX_SAMPLE_DEPTH + 5,
    };
    tc_buffer text = {0};
    tc_outcome got = {0};
    char line[64];
    for (int sample = 0; sample < SAMPLES; sample++) {
        cr_assert_eq(tc_buffer_append(&text, FIRST, strlen(FIRST)), TC_OK);
        for (int i = 0; i < DEPTH; i++) {
            const int size = snprintf(line, sizeof line, "\t1 f%d_%d (/a)\n", sample, i);
            cr_assert_eq(tc_buffer_append(&text, line, (size_t)size), TC_OK);
        }
    }
    const char *read = tc_try_profile(&got, tc_buffer_bytes(&text), (tc_trial){0});
    cr_expect_not_null(strstr(read, FIRST_READ "f39_4095</a>;f39_4094</a>;"));
    cr_expect_not_null(strstr(read, ";f39_1</a>;f39_0</a> cycles/count=5\n"));
    cr_expect_str_eq(tc_list_findings(&got), "deep_stack=40");
    tc_buffer_free(&text);
    tc_outcome_free(&got);
}

Test(folded_input, each_line_is_a_total)
{
    EXPECT_PROFILE("# by hand\n\nmain;operator new(int) 2;read_[k];f_[i]; 12\r\nmain\t3",
                   "- main;operator new(int) 2;read_[k];f_[i]! samples/count=12\n"
                   "- main samples/count=3\n",
                   "");
    EXPECT_PROFILE("main 4\nidle 5\n", "- main samples/count=4\n- idle samples/count=5\n", "");
    EXPECT_PROFILE("f (a.py:1) 4\nint a::b 5\n",
                   "- f (a.py:1) samples/count=4\n- int a::b samples/count=5\n", "");
    EXPECT_PROFILE("a;b 1.6\n", "- a;b samples/count=2\n", "rounded_weight=1");
    EXPECT_PROFILE("a;b 1\na;c\na;d 1e30\na;e 2\n",
                   "- a;b samples/count=1\n- a;e samples/count=2\n", "bad_line=2");
}

Test(folded_input, two_counts_on_every_line_are_before_and_after)
{
    EXPECT_PROFILE("a;b 1 2\na 3 4\n",
                   "- a;b after/count=2 before/count=1\n- a after/count=4 before/count=3\n", "");
    EXPECT_PROFILE("a;b 1 2\na 3\n", "- a;b 1 samples/count=2\n- a samples/count=3\n", "");
}

Test(folded_input, other_text_is_not_taken_for_a_profile)
{
    static const char *const texts[] = {"Chapter one of 12\nThe second of 13\n",
                                        "total: 5\nfree: 3\nsome text\n",
                                        "1 2\n3 4\n",
                                        "int a; return 0\nint b; x = 1\n",
                                        "name;size\na;1\nb;2\n",
                                        "at 12.5: all is well\n"};
    tc_outcome got = {0};
    for (size_t i = 0; i < TC_COUNT_OF(texts); i++) {
        tc_try(&got, tc_unquoted(texts[i]), (tc_trial){0});
        cr_expect_eq(got.status, TC_ERR_FORMAT, "%s", texts[i]);
    }
    tc_outcome_free(&got);
}
