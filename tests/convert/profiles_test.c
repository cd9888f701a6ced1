/* Profiles through the outputs. */
#include "tests/support/profiles.h"

#include "parser/text/scan.h"
#include "tests/support/trace.h"

static tc_buffer trace;
static tc_outcome got;
static tc_outcome again;

static void free_all(void)
{
    tc_buffer_free(&trace);
    tc_outcome_free(&got);
    tc_outcome_free(&again);
}

TestSuite(profiles, .fini = free_all);

static void use_fixture(const char *name)
{
    trace.size = 0;
    tc_append_fixture(&trace, name);
}

static void use_text(const char *text)
{
    const tc_bytes bytes = tc_unquoted(text);
    trace.size = 0;
    cr_assert_eq(tc_buffer_append(&trace, bytes.data, bytes.size), TC_OK);
}

static const char *convert(tc_trial trial)
{
    tc_try_converting(&got, &trace, trial);
    return got.output.size > 0 ? (const char *)got.output.data : "";
}

/* What the output reads as. */
static const char *round_trip(tc_trial trial)
{
    (void)convert(trial);
    return tc_try_profile(&again, tc_buffer_bytes(&got.output), (tc_trial){0});
}

#define STACKS(root)                                                                               \
    root "main 1000000\n" root "main;parse 2000000\n" root "main;parse;copy 3000000\n"

/* Viewers need a process. */
#define BOTH(root) STACKS(root), STACKS("unknown process;" root)

Test(profiles, every_format_gives_the_same_stacks_through_every_output)
{
    static const char *const cases[][3] = {
        {"profile.cpuprofile", BOTH("")},
        {"profile.perf", BOTH("app;")},
        {"profile.pprof", BOTH("")},
        {"profile.folded", BOTH("")},
        {"profile-sampled.speedscope", BOTH("app;")},
        {"profile-evented.speedscope", BOTH("app;")},
    };
    static const char *const outputs[] = {"json", "perfetto", "pprof", "folded"};
    for (size_t i = 0; i < TC_COUNT_OF(cases); i++) {
        for (size_t j = 0; j < TC_COUNT_OF(outputs); j++) {
            use_fixture(cases[i][0]);
            (void)convert((tc_trial){.to = outputs[j]});
            tc_buffer_swap(&trace, &got.output);
            const bool needs_process = j < 2 && strcmp(cases[i][0], "profile.perf") != 0;
            cr_expect_str_eq(convert((tc_trial){.to = "folded"}), cases[i][1 + needs_process],
                             "%s through %s: %s", cases[i][0], outputs[j], got.output.data);
        }
    }
}

#define MAIN "main@app.go:10</opt/app>"
#define PARSE MAIN ";parse@app.go:20</opt/app>"

Test(profiles, pprof_keeps_every_weight_and_site)
{
    use_fixture("profile.pprof");
    cr_expect_str_eq(round_trip((tc_trial){.to = "pprof"}),
                     "- " MAIN " cpu/nanoseconds=1000000 samples/count=1\n"
                     "- " PARSE " cpu/nanoseconds=2000000 samples/count=2\n"
                     "- " PARSE ";copy@app.go:30</opt/app>! cpu/nanoseconds=3000000 "
                     "samples/count=3\n");
    cr_expect_str_empty(tc_list_findings(&got));
}

#define TWO_EVENTS                                                                                 \
    "sh 7 1.0: 5 cycles:u:\n\t1 f (/a)\n  a.c:3 (inlined)\n\t2 g (/a)\n\n"                         \
    "cc 7 2.0: 2 faults:\n\t2 g (/a)\n\n"                                                          \
    "cc 7 3.0: 6 cycles:u:\n\n"

Test(profiles, each_perf_event_is_a_column_of_pprof)
{
    use_text(TWO_EVENTS);
    cr_expect_str_eq(round_trip((tc_trial){.to = "pprof"}),
                     "- g</a>;f@a.c:3</a>! cycles:u/count=5 faults/count=0 samples/count=1\n"
                     "- g</a> cycles:u/count=0 faults/count=2 samples/count=1\n"
                     "- (unnamed) cycles:u/count=6 faults/count=0 samples/count=1\n");
}

Test(profiles, a_summary_counts_one_weight_under_the_name_that_the_thread_had)
{
    use_text(TWO_EVENTS);
    cr_expect_str_eq(convert((tc_trial){.to = "folded"}), "cc;(unnamed) 6\nsh;g;f 5\n");
    cr_expect_str_eq(tc_list_findings(&got), "other_weight=1");
    use_text("a;b -4\na;c 3\n");
    cr_expect_str_eq(convert((tc_trial){.to = "folded"}), "a;c 3\n");
    cr_expect_str_eq(tc_list_findings(&got), "negative_weight=1");
    cr_expect_str_eq(round_trip((tc_trial){.to = "pprof"}),
                     "- a;b samples/count=-4\n- a;c samples/count=3\n");
}

Test(profiles, sums_that_pprof_cannot_hold_stop_at_its_limit)
{
    use_text("a;b 9000000000000000000\na;b 9000000000000000000\n");
    cr_expect_str_eq(round_trip((tc_trial){.to = "pprof"}),
                     "- a;b samples/count=9223372036854775807\n");
    cr_expect_str_eq(tc_list_findings(&got), "rounded_weight=1");
}

Test(profiles, perfetto_keeps_weights_and_sites_and_json_says_what_it_lacks)
{
    use_text(TWO_EVENTS);
    cr_expect_str_eq(round_trip((tc_trial){.to = "perfetto"}),
                     "1000000000 7/7 g</a>;f@a.c:3</a>! cycles:u/count=5\n"
                     "2000000000 7/7 g</a> faults/count=2\n"
                     "3000000000 7/7 (unnamed) cycles:u/count=6\n");
    cr_expect_str_empty(tc_list_findings(&got));
    cr_expect_str_eq(round_trip((tc_trial){.to = "json"}),
                     "1000000000 7/7 g;f cycles:u/count=5\n2000000000 7/7 g faults/count=2\n"
                     "3000000000 7/7  cycles:u/count=6\n");
    cr_expect_str_eq(tc_list_findings(&got), "lost_sites=2");
}

Test(profiles, a_profile_without_times_is_laid_end_to_end_and_says_so)
{
    use_text("a;b 3\na;c 0\na 2\nd 1\n");
    cr_expect_str_eq(round_trip((tc_trial){.to = "perfetto"}),
                     "0 B a\n0 B b\n3 E\n5 E\n5 B d\n6 E\n");
    cr_expect_str_eq(tc_list_findings(&got), "no_times=1");
}

static const char *chart(void)
{
    return round_trip((tc_trial){.to = "perfetto", .charts_samples = true});
}

#define SAMPLE(time, rest) "a 7 0.00000" time ": " rest ":\n\t1 f (/a)\n\n"

Test(profiles, a_charted_sample_lasts_until_the_next_unless_its_thread_was_idle)
{
    use_text(SAMPLE("2500", "1000 cpu-clock") SAMPLE("1000", "1000 cpu-clock")
                 SAMPLE("9000", "1000 cpu-clock"));
    cr_expect_str_eq(chart(), "1000 B f\n3500 E\n9000 B f\n10000 E\n");
    use_text(SAMPLE("1000", "7 cycles") SAMPLE("1100", "7 cycles") SAMPLE("1200", "7 cycles")
                 SAMPLE("9000", "7 cycles"));
    cr_expect_str_eq(chart(), "1000 B f\n1300 E\n9000 B f\n9100 E\n");
}

Test(profiles, samples_for_which_v8_has_no_stack_do_not_break_a_call)
{
    use_text("{'nodes':[{'id':1,'functionName':'(root)','children':[2,3,4,5]},"
             "{'id':2,'functionName':'f'},{'id':3,'functionName':'(garbage collector)'},"
             "{'id':4,'functionName':'(program)'},{'id':5,'functionName':'g'}],"
             "'samples':[2,3,3,2,4,2,4,5],'timeDeltas':[0,1,1,1,1,1,1,1]}");
    cr_expect_str_eq(chart(),
                     "0 B f\n1000 B (garbage collector)\n3000 E\n4000 B (program)\n5000 E\n"
                     "6000 E\n6000 B (program)\n7000 E\n7000 B g\n8000 E\n");
}

Test(profiles, a_weight_is_picked_by_its_name_or_a_glob)
{
    static const char *const cases[][2] = {{"faults", "cc;g 2\n"},
                                           {"cycles", "cc;(unnamed) 6\nsh;g;f 5\n"},
                                           {"*s*", "cc;(unnamed) 6\ncc;g 2\nsh;g;f 5\n"},
                                           {"samples", "cc;(unnamed) 1\ncc;g 1\nsh;g;f 1\n"}};
    use_text(TWO_EVENTS);
    for (size_t i = 0; i < TC_COUNT_OF(cases); i++) {
        cr_expect_str_eq(convert((tc_trial){.to = "folded", .weight = cases[i][0]}), cases[i][1]);
        cr_expect_str_empty(tc_list_findings(&got));
    }
    tc_try(&got, tc_buffer_bytes(&trace), (tc_trial){.to = "folded", .weight = "cycle"});
    cr_expect_str_eq(got.error.message,
                     "--weight matches none of the samples' weights: cycles:u, samples, faults");
    use_fixture("thumbnails.fxt");
    cr_expect_str_empty(convert((tc_trial){.to = "folded", .weight = "cpu"}));
    cr_expect_str_eq(tc_list_findings(&got), "no_samples=1");
}

Test(profiles, chunks_are_not_repeated_as_instants)
{
    use_fixture("profile-chunks.json");
    cr_expect_null(strstr(convert((tc_trial){.to = "json", .sort = true}), "backtrace"));
    (void)convert((tc_trial){.to = "fxt"});
    tc_buffer_swap(&trace, &got.output);
    cr_expect_null(strstr(convert((tc_trial){.to = "dump"}), "backtrace"));
}

static void expect_in_speedscope(const char *part)
{
    const tc_bytes wanted = tc_unquoted(part);
    cr_expect(tc_contains(tc_buffer_bytes(&got.output), (const char *)wanted.data),
              "%s is not in %s", part, got.output.data);
}

Test(profiles, speedscope_gets_a_profile_for_each_row_and_a_sliver_for_each_empty_call)
{
    use_text(
        "[{'ph':'M','name':'process_name','pid':1,'args':{'name':'app'}},"
        "{'ph':'M','name':'thread_name','pid':1,'tid':2,'args':{'name':'io'}},"
        "{'ph':'B','name':'a','pid':1,'tid':2,'ts':5},"
        "{'ph':'B','name':'','pid':1,'tid':2,'ts':5},{'ph':'E','pid':1,'tid':2,'ts':5},"
        "{'ph':'X','name':'x','pid':4,'tid':3,'ts':6,'dur':2},"
        "{'ph':'X','name':'x','pid':4,'tid':3,'ts':7,'dur':2},"
        "{'ph':'b','name':'s','id':1,'pid':1,'ts':5},{'ph':'b','name':'s','id':2,'pid':1,'ts':6},"
        "{'ph':'b','name':'t','id':1,'pid':1,'ts':6},{'ph':'e','name':'t','id':1,'pid':1,'ts':7},"
        "{'ph':'e','name':'s','id':1,'pid':1,'ts':7},{'ph':'b','name':'u','id':3,'pid':1,'ts':8},"
        "{'ph':'i','name':'backtrace','pid':1,'ts':8,'args':{'frames':['f']}}]");
    cr_expect_str_eq(round_trip((tc_trial){.to = "speedscope"}),
                     "0 B s\n1000 B t\n2000 E\n2000 E\n3000 B u\n4000 E\n"
                     "0 B a\n0 B (unnamed)\n0 E\n4000 E\n"
                     "1000 B s\n4000 E\n1000 B x\n3000 E\n2000 B x\n4000 E\n");
    cr_expect_str_eq(tc_list_findings(&got), "overlap=1 unfinished=3 unused_samples=1");
    expect_in_speedscope("'name':'app / io (2)'");
    expect_in_speedscope("'name':'thread 3, row 2'");
    expect_in_speedscope("'name':'app / async, row 2'");
    expect_in_speedscope("'at':0},\n{'type':'C','frame':4,'at':0.000001}");
}

Test(profiles, speedscope_gets_samples_with_their_unit_and_sites)
{
    use_text(TWO_EVENTS);
    cr_expect_str_eq(round_trip((tc_trial){.to = "speedscope"}),
                     "- g@/a:0;f@a.c:3 samples/count=5\n- (unnamed) samples/count=6\n");
    use_text("{'head':{'callFrame':{'functionName':'\xff','lineNumber':1,'columnNumber':2},'id':1,"
             "'selfSize':64}}");
    cr_expect_str_eq(round_trip((tc_trial){.to = "speedscope"}),
                     "- \xef\xbf\xbd@:2:3 space/bytes=64\n");
    cr_expect_str_eq(tc_list_findings(&got), "invalid_utf8=1");
    use_text("[{'ph':'i','name':'a','ts':1}]");
    cr_expect_str_empty(round_trip((tc_trial){.to = "speedscope"}));
    cr_expect_str_eq(tc_list_findings(&got), "no_slices=1");
}
