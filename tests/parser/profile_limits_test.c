/* Profiles that are huge in one way or another, or are none. */
#include "core/limits.h"
#include "parser/text/scan.h"
#include "tests/support/packets.h"
#include "tests/support/profiles.h"

#include <stdio.h>

static tc_buffer text;
static tc_outcome got;

static void free_all(void)
{
    tc_buffer_free(&text);
    tc_outcome_free(&got);
}

TestSuite(profile_limits, .fini = free_all);

/* In `piece`, each @ stands for its number, from 1, and each ^ for the one before. */
static void repeat(const char *piece, unsigned count)
{
    for (unsigned number = 1; number <= count; number++) {
        for (const char *at = piece; *at; at++) {
            char part[16] = {*at == '\'' ? '"' : *at};
            if (*at == '@' || *at == '^')
                (void)snprintf(part, sizeof part, "%u", number - (*at == '^'));
            cr_assert_eq(tc_append_text(&text, tc_text_of(part)), TC_OK);
        }
    }
}

static void surround(const char *start, const char *piece, unsigned count, const char *end)
{
    text.size = 0;
    repeat(start, 1);
    repeat(piece, count);
    repeat(end, 1);
}

static void expect_read(const char *part, const char *findings)
{
    const char *read = tc_try_profile(&got, tc_buffer_bytes(&text), (tc_trial){0});
    cr_expect_not_null(strstr(read, part), "%s is not in %.200s", part, read);
    cr_expect_str_eq(tc_list_findings(&got), findings, "%s", tc_list_findings(&got));
}

enum {
    TOO_DEEP = TC_MAX_SAMPLE_DEPTH + 4
};

Test(profile_limits, a_deep_stack_keeps_its_inner_frames)
{
    surround("", "f@;", TOO_DEEP, " 1\n");
    expect_read("- f5;f6;", "deep_stack=1");
    surround("{'nodes':[", "{'id':@,'parent':^,'functionName':'f@'},", TOO_DEEP,
             "],'samples':[4100],'timeDeltas':[1]}");
    expect_read("1000 f5;f6;", "deep_stack=1");
    surround("{'profiles':[{'type':'sampled','weights':[1],'samples':[[", "0,", TOO_DEEP,
             "1]]}],'shared':{'frames':[{'name':'f'},{'name':'g'}]}}");
    expect_read("f;g samples/count=1", "deep_stack=1");
    surround("a 1 1.0: 1 cycles:\n", "\t1 f@ (/a)\n  a.c:@\n", TOO_DEEP, "");
    expect_read("] f4096@a.c:4096</a>;", "deep_stack=1");
    text.size = 0;
    tc_buffer sample = {0};
    for (unsigned i = 0; i < TOO_DEEP; i++)
        tc_append_proto(&sample, "1:1 2:1");
    tc_append_proto(&text,
                    "6'' 6'f' 5{1:1 2:1} 4{1:1 4{1:1} 4{1:1} 4{1:1 2:4294967296 3:4294967296}}");
    tc_append_proto_bytes(&text, 2, tc_buffer_bytes(&sample));
    tc_buffer_free(&sample);
    expect_read("f;f!;f! samples/count=1", "deep_stack=1");
}

Test(profile_limits, long_names_are_shortened)
{
    surround("a;", "n", 2 * TC_MAX_FUNCTION_SIZE, " 1\n");
    expect_read("nnn samples/count=1", "shortened=1");
    surround("a 1 1.0: 1 cycles:\n\t1 f (/", "m", 2 * TC_MAX_SITE_PATH_SIZE, ")\n");
    expect_read("mmm> cycles/count=1", "shortened=1");
}

Test(profile_limits, names_past_the_pool_of_symbols_last_until_their_samples)
{
    surround("{'nodes':[", "{'id':@,'functionName':'f@'},", TC_MAX_SYMBOLS + 9,
             "],'samples':[131080],'timeDeltas':[1]}");
    expect_read("1000 f131080 cpu", "");
}

Test(profile_limits, weights_past_the_most_are_told_of)
{
    tc_buffer sample = {0};
    tc_append_proto(&text, "6'' 6'n'");
    for (unsigned i = 0; i <= TC_MAX_WEIGHTS; i++) {
        tc_append_proto(&text, "1{1:1}");
        tc_append_proto(&sample, "2:%u", i);
    }
    tc_append_proto_bytes(&text, 2, tc_buffer_bytes(&sample));
    expect_read("-  n/=63 n/=0 ", "skipped_profile=1");
    surround("", "a 1 1.0: 1 event@:\n\t1 f (/a)\n\n", TC_MAX_WEIGHTS, "");
    tc_try_converting(&got, &text, (tc_trial){.to = "pprof"});
    cr_expect_str_eq(tc_list_findings(&got), "other_weight=1");
    tc_buffer_free(&sample);
}

Test(profile_limits, json_that_nests_without_end_is_damage)
{
    surround("{'nodes':[{'id':1,'functionName':'f','hitCount':2}],'x':", "[", 1 << 17, "");
    expect_read("- f samples/count=2", "unparsed=1");
}

Test(profile_limits, samples_after_a_cut_go_on_at_the_pace_of_those_before)
{
    surround("{'nodes':[{'id':1,'functionName':'f'}],'samples':[", "1,", 100, "1],'timeDeltas':[");
    repeat("5,", 100);
    expect_read("505000 f cpu/nanoseconds=5000", "cut_record=1 uneven_lists=1");
}

Test(profile_limits, other_content_is_refused_in_the_terms_of_the_format)
{
    static const char *const cases[][2] = {{"cpuprofile", "not a V8 profile"},
                                           {"speedscope", "not a speedscope file"},
                                           {"pprof", "not a pprof profile"},
                                           {"folded", "not folded stacks"},
                                           {"perf", "no sample of `perf script`"}};
    for (size_t i = 0; i < TC_COUNT_OF(cases); i++) {
        tc_try(&got, tc_text_of("?\n"), (tc_trial){.from = cases[i][0]});
        cr_expect(got.status == TC_ERR_FORMAT && strstr(got.error.message, cases[i][1]), "%s: %s",
                  cases[i][0], got.error.message);
    }
}
