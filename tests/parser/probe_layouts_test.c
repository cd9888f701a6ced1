/* What each layout's lines mean. */
#include "parser/probes/reader.h"
#include "tests/support/probes.h"

#include <string.h>

static tc_outcome got;

static void free_outcome(void)
{
    tc_outcome_free(&got);
}

TestSuite(probe_layouts, .fini = free_outcome);

#define HEADER "CPU     ID                    FUNCTION:NAME\n"

Test(probe_layouts, each_spelling_of_a_probe)
{
    EXPECT_EVENTS(&got,
                  "1 42 7 tick\n"
                  "2 42 7 app42:tick\n"
                  "3 42 7 app43:main:tick\n"
                  "4 42 7 app42:libapp.dylib:-[View draw:rect:]:tick\n"
                  "5 42 7 app42::ns::f(int, int):tick\n"
                  "6 42 7 usdt:./a:b:app:tick\n"
                  "7 42 7 usdt:./app:tick\n"
                  "8 42 7 tracepoint:sched:sched_yield\n",
                  "1 42/7 :tick\n"
                  "2 42/7 app:tick\n"
                  "3 42/7 app43:tick function='main'\n"
                  "4 42/7 app:tick function='-[View draw:rect:]'\n"
                  "5 42/7 app:tick function='ns::f(int, int)'\n"
                  "6 42/7 app:tick\n"
                  "7 42/7 usdt:tick\n"
                  "8 42/7 sched:sched_yield\n");
    cr_expect_eq(tc_count_all_findings(&got), 0);
}

Test(probe_layouts, a_path_may_have_blanks)
{
    EXPECT_EVENTS(&got,
                  "1 42 7 uprobe:/my app/a (1):f\n"
                  "2 42 7 usdt:./my app:app:tick 5\n"
                  "3 42 7 uretprobe:/my app/a (1):f\n",
                  "2 42/7 app:tick arg0=5\n"
                  "1-3 42/7 uprobe:f\n");
}

Test(probe_layouts, probes_on_functions_are_named_after_them)
{
    EXPECT_EVENTS(&got,
                  "1 42 7 pid42:app:main:entry\n"
                  "2 42 7 uprobe:/bin/app:ns::f\n"
                  "3 42 7 kprobe:vfs_read\n"
                  "4 42 7 kretprobe:vfs_read\n"
                  "5 42 7 uretprobe:/bin/app:ns::f\n"
                  "6 42 7 pid42:app:main:return\n"
                  "7 42 7 io:start\n"
                  "8 42 7 io:done\n",
                  "3-4 42/7 kprobe:vfs_read\n"
                  "2-5 42/7 uprobe:ns::f\n"
                  "1-6 42/7 pid:main\n"
                  "7-8 42/7 io:io\n");
}

Test(probe_layouts, values_are_numbers_only_where_that_is_exact)
{
    EXPECT_EVENTS(&got,
                  "1 2 3 p -5 18446744073709551615 18446744073709551616 0xff 1.5 inf 1e5\n"
                  "2 2 3 p arg1=7 a b n=1 n=2 s=\"x y\" \"12\" \"open\n",
                  "1 2/3 :p arg0=-5 arg1=18446744073709551615 arg2='18446744073709551616' "
                  "arg3=0xff arg4=1.5 arg5='inf' arg6='1e5'\n"
                  "2 2/3 :p arg1=7 arg0='a' arg2='b' n=1 arg3=2 s='x y' arg4='12' arg5='\"open'\n");
}

Test(probe_layouts, the_last_value_that_has_room_takes_the_rest)
{
    char line[256] = "1 2 3 p";
    for (size_t i = 0; i < TC_MAX_PROBE_VALUES + 2; i++)
        memcpy(line + strlen(line), " 9", 3);
    tc_try_probes(&got, line, (tc_trial){0});
    cr_expect(strstr((const char *)got.output.data, " arg62=9 arg63='9 9 9'\n"));
}

Test(probe_layouts, times_are_exact_up_to_their_bound)
{
    EXPECT_EVENTS(&got, "6917529027641081855 1 2 p\n6917529027641081856 1 2 p\n",
                  "6917529027641081855 1/2 :p\n");
    EXPECT_FOUND(&got, TC_FOUND_BAD_LINE, 1, 2);
}

Test(probe_layouts, default_output_is_instants_in_order)
{
    EXPECT_EVENTS(&got,
                  HEADER "  0      1                           :BEGIN \n"
                         "  1 123456789 -[View draw:rect:]:copy_start HIT\n"
                         "              app`draw+0x10\n"
                         "              0x7fff0010\n"
                         "name=a b\n"
                         "\n"
                         "  0     12 ns::f(int) const:copy_end                4096\n",
                  "1000 ?/? :BEGIN cpu=0\n"
                  "2000 ?/? :copy_start arg0='HIT' function='-[View draw:rect:]' cpu=1 "
                  "stack='app`draw+0x10\n0x7fff0010' output='name=a b'\n"
                  "3000 ?/? :copy_end arg0=4096 function='ns::f(int) const' cpu=0\n");
    EXPECT_FOUND(&got, TC_FOUND_MADE_UP_TIME, 3, 2);
    EXPECT_FOUND(&got, TC_FOUND_EXTRA_OUTPUT, 1, 6);
    cr_expect_eq(tc_count_all_findings(&got), 4);
}

Test(probe_layouts, a_first_value_that_grows_on_each_cpu_is_the_time)
{
    static const char text[] = HEADER "  0  1 :BEGIN\n"
                                      "  0  2 f:return 5000000020 9\n"
                                      "  0  3 f:tick 5000000030\n"
                                      "  1  4 f:entry 5000000010\n";
    EXPECT_EVENTS(&got, text,
                  "5000000020 ?/? :BEGIN cpu=0\n"
                  "5000000010-5000000020 ?/? :f arg0=9 cpu=0 start_cpu=1\n"
                  "5000000030 ?/? :tick function='f' cpu=0\n");
    EXPECT_FOUND(&got, TC_FOUND_GUESSED_TIME, 3, 3);
    EXPECT_FOUND(&got, TC_FOUND_MADE_UP_TIME, 1, 2);
    EXPECT_FOUND(&got, TC_FOUND_NO_THREAD, 2, 3);
    tc_try_probes(&got, text, (tc_trial){.columns = "address"});
    EXPECT_FOUND(&got, TC_FOUND_MADE_UP_TIME, 4, 2);
}

Test(probe_layouts, addresses_are_not_taken_for_times)
{
    static const char *const texts[] = {
        HEADER "0 1 f:a 5000000020\n0 1 f:a 5000000030\n0 1 f:a 5000000010\n",
        HEADER "0 1 f:a 5000000020\n0 1 f:a 5000000020\n0 1 f:a 5000000020\n",
        HEADER "0 1 f:a 1\n0 1 f:a 2\n0 1 f:a 3\n"};
    for (size_t i = 0; i < TC_COUNT_OF(texts); i++) {
        tc_try_probes(&got, texts[i], (tc_trial){0});
        EXPECT_FOUND(&got, TC_FOUND_MADE_UP_TIME, 3, 2);
    }
}

Test(probe_layouts, the_documented_line_also_works_without_quiet)
{
    EXPECT_EVENTS(&got, HEADER "  3   12 main:tick 5000000020 42 7 app42:main:tick 9\n\n",
                  "5000000020 42/7 app:tick arg0=9 function='main' cpu=3\n");
    cr_expect_eq(tc_count_all_findings(&got), 0);
}

Test(probe_layouts, flow_indentation)
{
    EXPECT_EVENTS(&got,
                  "CPU FUNCTION\n"
                  "  0  => open      10 7\n"
                  "  0    -> -[A b:] 20 7\n"
                  "  0     | f:miss  30 7\n"
                  "  0    <- -[A b:] 40 7\n"
                  "  0  <= open      50 7 3\n",
                  "30 ?/7 :miss function='f' cpu=0\n"
                  "20-40 ?/7 :-[A b:] cpu=0 start_cpu=0\n"
                  "10-50 ?/7 :open arg0=3 cpu=0 start_cpu=0\n",
                  .columns = "time,tid");
}

Test(probe_layouts, perf_script)
{
    EXPECT_EVENTS(&got,
                  "# cmdline : perf record\n"
                  "  #1 worker 2 77 [012]     9.000001: sdt_app:io__start: (55aa) arg1=-1\n"
                  "\t  11e1 work+0x58 (/opt/app)\n"
                  "\n"
                  "  #1 worker 2 77 [012]     9.000002:     250000 cpu-clock:  ffff f (k)\n"
                  "\t  ffff f+0x1 ([kernel])\n"
                  "\n"
                  "  #1 worker 2 77 [000]     9.000003: PERF_RECORD_LOST lost 12\n"
                  "  #1 worker 2 77 [000]     9.000004: sdt_app:io__done_1: (55bb)\n"
                  "        app 76/76 9.000005001: sched:sched_waking: pid=5\n",
                  "9000001000-9000004000 ?/77 app:io cpu=0 arg1=-1 start_cpu=12 "
                  "stack='11e1 work+0x58 (/opt/app)'\n"
                  "9000005001 76/76 sched:sched_waking pid=5\n");
    EXPECT_FOUND(&got, TC_FOUND_NO_PROBE, 2, 5);
    EXPECT_FOUND(&got, TC_FOUND_DROPPED, 1, 8);
    cr_expect_eq(got.findings[TC_FOUND_DROPPED].amount, 12);
    cr_expect_eq(tc_count_all_findings(&got), 3);
}

Test(probe_layouts, bpftrace_json)
{
    EXPECT_EVENTS(&got,
                  "{\"type\": \"attached_probes\", \"data\": {\"probes\": 2}}\n"
                  "{\"type\": \"printf\", \"data\": \"1 2 3 a\\n4 2 3 b \\u00e9\\n\"}\n"
                  "{\"type\": \"value\", \"data\": [5, 2, 3, \"usdt:/x:app:c\", 9]}\n"
                  "{\"type\": \"printf\", \"data\": \"6 2 3 d\n"
                  "{\"type\": \"lost_events\", \"count\": 5, \"data\": {\"events\": 5}}\n"
                  "{\"type\": \"helper_error\", \"msg\": \"Bad address\"}\n"
                  "{\"type\": \"map\", \"data\": {\"@n\": 6}}\n",
                  "1 2/3 :a\n4 2/3 :b arg0='\xc3\xa9'\n5 2/3 app:c arg0=9\n");
    EXPECT_FOUND(&got, TC_FOUND_BAD_LINE, 1, 4);
    EXPECT_FOUND(&got, TC_FOUND_DROPPED, 1, 5);
    EXPECT_FOUND(&got, TC_FOUND_TRACER_TROUBLE, 1, 6);
    EXPECT_FOUND(&got, TC_FOUND_NO_PROBE, 1, 7);
    cr_expect_eq(got.findings[TC_FOUND_DROPPED].amount, 5);
}

#define DOCUMENT "{\"dtrace\": {\"probes\": [\n"
#define PROBE(time, provider, output)                                                              \
    "{\"timestamp\":" #time ",\"provider\":\"" provider "\",\"name\":\"p\",\"output\":[" output    \
    "]},\n"
#define VALUE(value) "{\"value\":" #value "},"

Test(probe_layouts, dtrace_json)
{
    static const char *const cases[][2] = {
        {DOCUMENT PROBE(1, "app42", VALUE(42) VALUE(7) VALUE("a\tb") VALUE("8")),
         "1 42/7 app:p arg0='a\tb' arg1='8'\n"},
        {DOCUMENT PROBE(1, "app42", VALUE(43) VALUE(7)), "1 ?/? app42:p arg0=43 arg1=7\n"},
        {DOCUMENT PROBE(1, "io", "{\"message\":\"HIT\\n\"}," VALUE(0)),
         "1 ?/? io:p output='HIT'\n"},
        {DOCUMENT PROBE(1, "io", "{\"message\":\"5000000000 2 3 io:q 9\\n\"}," VALUE(5000000000)),
         "5000000000 2/3 io:q arg0=9\n"},
        {DOCUMENT PROBE(1, "io",
                        "{\"stack-frames\":[{\"symbol\":\"k`f\"},{\"symbol\":\"k`g\"}]},"
                        "{\"tracemem\":[1, 2]}"),
         "1 ?/? io:p tracemem=[1,2] stack='k`f\nk`g'\n"},
    };
    for (size_t i = 0; i < TC_COUNT_OF(cases); i++) {
        EXPECT_EVENTS(&got, cases[i][0], cases[i][1]);
        cr_expect_eq(tc_count_all_findings(&got), 0, "%zu", i);
    }
    EXPECT_EVENTS(&got, DOCUMENT PROBE(1, "io", VALUE(7) VALUE(512) VALUE(9)),
                  "1 ?/7 io:p bytes=512 arg0=9\n", .columns = "tid,bytes");
}

Test(probe_layouts, a_broken_json_probe_costs_only_itself)
{
    static const char text[] = DOCUMENT PROBE(1, "a", "")                         /* line 2 */
        "{\"timestamp\":2,\"name\":\"p,\"output\":[{\"value\":1}]},\n"            /* 3 */
        PROBE(3, "a", "") "dtrace: 2 drops on CPU 0\n"                            /* 4 and 5 */
                          "{\"cpu\":-1,\"name\":\"DROP\",\"count\":4,\"kind\":2}" /* 6 */
                          "]}}\n$ dtrace -n '{ }'\n" DOCUMENT PROBE(4, "a", "") "{\"timestamp\":5,";
    EXPECT_EVENTS(&got, text, "1 ?/? a:p\n3 ?/? a:p\n4 ?/? a:p\n");
    EXPECT_FOUND(&got, TC_FOUND_BAD_EVENT, 2, 3);
    EXPECT_FOUND(&got, TC_FOUND_DROPPED, 1, 5);
    EXPECT_FOUND(&got, TC_FOUND_TRACER_TROUBLE, 1, 6);
}

Test(probe_layouts, columns_give_order_unit_and_names)
{
    EXPECT_EVENTS(&got,
                  "C TIME FILE DELTA -- FUNC\n"
                  "0 3064660320224 os.py 667 -> g\n"
                  "0 3064660320230.5 os.py 6 <- g more\n",
                  "3064660320224000-3064660320230500 ?/? :g cpu=0 file='os.py' arg0='more' "
                  "start_cpu=0\n",
                  .columns = "cpu,time:us,file,_,probe");
    EXPECT_EVENTS(&got, "io_begin, 7, 1.5,a b\nio_end,7,2.0000000004,512\n",
                  "1500000000-2000000000 7/7 :io arg0=512 start_arg0='a b'\n",
                  .columns = "probe,pid,time:s");
    EXPECT_FOUND(&got, TC_FOUND_ROUNDED_TIME, 1, 2);
    EXPECT_EVENTS(&got, "3 tick:\n", "3000000 ?/? :tick\n", .columns = "time:ms,probe");
}

Test(probe_layouts, columns_that_fit_no_line_are_refused)
{
    tc_try_probes(&got, "a b\n", (tc_trial){.columns = "time,probe"});
    cr_expect(got.status == TC_ERR_FORMAT && strstr(got.error.message, "no line fits --columns"));
    tc_try_probes(&got, "1 2\n", (tc_trial){.columns = "time,tid"});
    cr_expect(got.status == TC_ERR_FORMAT && strstr(got.error.message, "a column named probe"));
}

Test(probe_layouts, wrong_options_say_why)
{
    static const char *const columns[][2] = {
        {"", "no name"},
        {"time,,probe", "no name"},
        {"time,", "no name"},
        {"time probe", "commas"},
        {"tid,tid", "twice"},
        {"time:sec", "ns, us, ms or s"},
        {"time:", "ns, us, ms"},
        {"tid:us", "only time"},
        {"_,_,_,_,_,_,_,_,_,_,_,_,_,_,_,_,_,_,_,_,_,_,_,_,_,_,_,_,_,_,_,_,_", "more than 32"}};
    static const char *const pairs[][2] = {
        {"a", "no ="}, {"a=", "missing"}, {"=b", "missing"}, {"a=b,c=d", "of its own"}};
    for (size_t i = 0; i < TC_COUNT_OF(columns); i++) {
        const char *fault = tc_fault_in_columns(columns[i][0]);
        cr_expect(fault && strstr(fault, columns[i][1]), "%s", columns[i][0]);
    }
    for (size_t i = 0; i < TC_COUNT_OF(pairs); i++) {
        const char *fault = tc_fault_in_pair(pairs[i][0]);
        cr_expect(fault && strstr(fault, pairs[i][1]), "%s", pairs[i][0]);
    }
}

Test(probe_layouts, a_pair_says_that_text_of_no_known_format_is_probes)
{
    static const char text[] = "1000 1 1 pg:transaction-start\n2500 1 1 pg:transaction-commit\n";
    const tc_bytes input = {(const uint8_t *)text, sizeof text - 1};
    tc_try(&got, input, (tc_trial){.to = "folded"});
    cr_expect_eq(got.status, TC_ERR_FORMAT);
    tc_try(&got, input,
           (tc_trial){.to = "folded", .pairs = {"transaction-start=transaction-commit"}});
    cr_assert_eq(got.status, TC_OK);
    cr_expect_not_null(strstr((const char *)got.output.data, "transaction 1500\n"));
}
