/* Probes among other text, damaged, and however they arrive. */
#include "parser/probes/reader.h"
#include "tests/api/harness.h"
#include "tests/support/compressed.h"
#include "tests/support/faults.h"
#include "tests/support/probes.h"
#include "tests/support/trace.h"

#include <string.h>

static const char *const fixtures[] = {
    "probes-dtrace-quiet.txt", "probes-dtrace-default.txt", "probes-dtrace-traced.txt",
    "probes-dtrace-flow.txt",  "probes-dtrace.json",        "probes-cpython.txt",
    "probes-perf.txt",         "probes-bpftrace.txt",       "probes-bpftrace.json"};

static tc_outcome got;
static tc_outcome clean;
static tc_buffer input;

static void free_all(void)
{
    tc_outcome_free(&got);
    tc_outcome_free(&clean);
    tc_buffer_free(&input);
}

TestSuite(probe_streams, .fini = free_all);

static void append(const char *text)
{
    cr_assert_eq(tc_buffer_append(&input, text, strlen(text)), TC_OK);
}

static const char *terminated_input(void)
{
    cr_assert_eq(tc_buffer_reserve(&input, 1), TC_OK);
    *tc_buffer_end(&input) = 0;
    return (const char *)input.data;
}

static void load(const char *fixture)
{
    input.size = 0;
    tc_append_fixture(&input, fixture);
}

static bool is_taken(tc_bytes text)
{
    bool matches = false;
    cr_assert_eq(tc_input_probes.probe(text, &matches), TC_OK);
    return matches;
}

Test(probe_streams, ordinary_text_is_not_taken)
{
    static const char *const texts[] = {
        "1 2 3 four\n5 6 7 eight\n",
        "1700000000 200 512 GET\n",
        "1700000000 200 512 10.0.0.1:80\n",
        "1700000000 200 512 http://example.org/a\n",
        "12 34 host:port\n",
        "1 -> 2\n2 -> three\n",
        "dtrace: failed to initialize dtrace: DTrace requires additional privileges\n",
        "  app-7 [000] .... 9.000001: sched_switch: prev_comm=app\n",
        "{\"type\":\"printf\",\"data\":\"hello\"}\n",
        "5000000000 1 2 app:tick\nis\none\nline\nof\na\nlog\n",
        "[{\"name\":\" 7 9.1: sdt_app:tick: \"}]",
        "\n\x02\x10\x01\x12\x1a\nAttaching 1 probe...\n",
        "{\"dtrace\":true,\"traceEvents\":[]}",
        "A\nmanual\nthat\nquotes\none\nline:\n5000000000 1 2 app:tick\nand\ngoes\non.\n",
    };
    for (size_t i = 0; i < TC_COUNT_OF(texts); i++)
        cr_expect_not(is_taken((tc_bytes){(const uint8_t *)texts[i], strlen(texts[i])}), "%s",
                      texts[i]);
    static const char archive[] =
        "name\0\0\0\0\0\0\0\0\0\0\nAttaching 1 probe...\n5000000000 1 2 app:tick\n";
    cr_expect_not(is_taken((tc_bytes){(const uint8_t *)archive, sizeof archive - 1}));
}

Test(probe_streams, a_banner_without_probes_gets_advice)
{
    append("Attaching 1 probe...\ncopy took 5 us\n");
    tc_try(&got, tc_buffer_bytes(&input), (tc_trial){0});
    cr_expect(got.status == TC_ERR_FORMAT && strstr(got.error.message, "--columns"));
}

Test(probe_streams, notices_are_counted)
{
    EXPECT_EVENTS(&got,
                  "dtrace: system integrity protection is on\n"
                  "1 2 3 a\n"
                  "dtrace: 1 drop on CPU 0\n"
                  "dtrace: [DTRACEDROP_PRINCIPAL] 20 drops on CPU 1\n"
                  "dtrace: 7 aggregation drops on CPU 1\n"
                  "dtrace: error on enabled probe ID 1 (ID 2: a:b:c:d): invalid address\n"
                  "Lost 300 events\n"
                  "dtrace: pid 2 has exited\n",
                  "1 2/3 :a\n");
    EXPECT_FOUND(&got, TC_FOUND_DROPPED, 3, 3);
    EXPECT_FOUND(&got, TC_FOUND_TRACER_TROUBLE, 2, 5);
    cr_expect_eq(got.findings[TC_FOUND_DROPPED].amount, 321);
    cr_expect_eq(tc_count_all_findings(&got), 5);
}

Test(probe_streams, notices_do_not_pass_for_columns)
{
    EXPECT_EVENTS(&got, "Attaching 2 probes...\nNAME TIME\ntick 7\nLost 5 events\n",
                  "7 ?/? :tick\n", .columns = "probe,time");
    EXPECT_FOUND(&got, TC_FOUND_NO_PROBE, 1, 2);
    EXPECT_FOUND(&got, TC_FOUND_DROPPED, 1, 4);
}

Test(probe_streams, a_carriage_return_alone_ends_a_line)
{
    EXPECT_EVENTS(&got, "1 2 3 a_start\r4 2 3 a_end 9\r", "1-4 2/3 :a arg0=9\n");
}

Test(probe_streams, a_bad_line_costs_that_line)
{
    EXPECT_EVENTS(&got, "x5000000001 2 3 a\n2 2 3 b\n", "2 2/3 :b\n");
    EXPECT_FOUND(&got, TC_FOUND_BAD_LINE, 1, 1);
    EXPECT_EVENTS(&got, "1 2\n2 2 3 a\ngarbage\n3 x 3 b\n4 2 3 c\n5 2", "2 2/3 :a\n4 2/3 :c\n");
    EXPECT_FOUND(&got, TC_FOUND_BAD_LINE, 4, 1);
    EXPECT_EVENTS(&got, "  0 1 f:a\n  0 2 f\n              app`f\n  0 3 f:b\n",
                  "1000 ?/? :a function='f' cpu=0\n2000 ?/? :b function='f' cpu=0\n");
    EXPECT_FOUND(&got, TC_FOUND_BAD_LINE, 1, 2);
    EXPECT_EVENTS(&got, "  app 7 [000] 9.1: sdt_x:a: (1)\n           app 7 [000] 9.2: sdt_x",
                  "9100000000 ?/7 x:a cpu=0\n");
    EXPECT_FOUND(&got, TC_FOUND_BAD_LINE, 1, 2);
}

Test(probe_streams, an_overlong_line_costs_that_line)
{
    append("1 2 3 a\n2 2 3 b ");
    memset(tc_buffer_push(&input, TC_MAX_PROBE_SIZE), 'x', TC_MAX_PROBE_SIZE);
    append("\n3 2 3 c\n");
    EXPECT_EVENTS(&got, terminated_input(), "1 2/3 :a\n3 2/3 :c\n");
    EXPECT_FOUND(&got, TC_FOUND_BAD_LINE, 1, 2);
}

Test(probe_streams, aggregations_and_further_runs_are_no_damage)
{
    EXPECT_EVENTS(&got,
                  "CPU ID FUNCTION:NAME\n  0 1 f:a\n\n"
                  "     4096        17\n  app     3\n"
                  "     1024 |@@@@@@@@      2\n"
                  "CPU ID FUNCTION:NAME\n  0 1 f:b\n^C\n\n"
                  "     4096        17\n$ \n",
                  "1000 ?/? :a function='f' cpu=0\n2000 ?/? :b function='f' cpu=0\n");
    EXPECT_FOUND(&got, TC_FOUND_NO_PROBE, 4, 4);
    cr_expect_eq(tc_count_findings(&got, TC_DAMAGE), 0);
}

static void expect_same_meaning(const char *fixture, const char *change)
{
    cr_expect(is_taken(tc_buffer_bytes(&input)), "%s with %s", fixture, change);
    tc_try_probes(&got, terminated_input(), (tc_trial){0});
    cr_expect_str_eq((const char *)got.output.data, (const char *)clean.output.data);
    for (unsigned i = 0; i < TC_FINDING_COUNT; i++)
        cr_expect_eq(got.findings[i].count, clean.findings[i].count, "%s with %s: %s", fixture,
                     change, tc_finding_describe((tc_finding)i)->key);
}

Test(probe_streams, saving_from_a_terminal_changes_nothing)
{
    static const char *const surroundings[][2] = {
        {"\xef\xbb\xbf", ""},
        {"[root@mac ~]# dtrace -n 'app$target::: {\n\ttrace(arg0);\n}' -c ./app\n", ""},
        {"", "^C\n[root@mac ~]# "},
        {"\n\n", "\n\x03"}};
    for (size_t f = 0; f < TC_COUNT_OF(fixtures); f++) {
        tc_buffer original = {0};
        tc_append_fixture(&original, fixtures[f]);
        load(fixtures[f]);
        tc_try_probes(&clean, terminated_input(), (tc_trial){0});
        cr_assert(clean.status == TC_OK && tc_count_findings(&clean, TC_DAMAGE) == 0);
        for (size_t s = 0; s < TC_COUNT_OF(surroundings); s++) {
            input.size = 0;
            append(surroundings[s][0]);
            tc_append_fixture(&input, fixtures[f]);
            append(surroundings[s][1]);
            expect_same_meaning(fixtures[f], surroundings[s][s == 2]);
        }
        input.size = 0;
        for (size_t i = 0; i < original.size; i++)
            append(original.data[i] == '\n' ? "\r\n" : (const char[]){(char)original.data[i], 0});
        expect_same_meaning(fixtures[f], "CRLF");
        tc_buffer_free(&original);
    }
}

/* Longer than the sample that tells the layout. */
static void load_many(const char *fixture)
{
    input.size = 0;
    while (input.size < TC_PROBE_SIZE + 30000)
        tc_append_fixture(&input, fixture);
}

Test(probe_streams, batches_threads_and_spills_change_nothing)
{
    static const char *const some[] = {"probes-dtrace.json", "probes-perf.txt"};
    for (size_t f = 0; f < TC_COUNT_OF(some); f++) {
        load_many(some[f]);
        tc_try_converting(&clean, &input, (tc_trial){.to = "dump"});
        tc_try_converting(
            &got, &input,
            (tc_trial){
                .to = "dump", .batch_size = 700, .read_size = 13, .threads = 3, .sort_memory = 1});
        cr_expect(api_are_equal(&got.output, &clean.output), "%s", some[f]);
        cr_expect_null(tc_differing_finding(&got, &clean));
        cr_expect_eq(tc_count_findings(&got, TC_DAMAGE), 0);
    }
}

static size_t count_slices(traceconv_reader *reader, traceconv_status last)
{
    size_t count = 0;
    traceconv_record *record;
    traceconv_status status;
    while ((status = traceconv_reader_next(reader, &record)) == TRACECONV_OK)
        count += api_is_named(record, "copy");
    cr_assert_eq(status, last);
    return count;
}

Test(probe_streams, the_public_reader_gives_slices_of_what_is_pushed)
{
    static const char *const some[] = {"probes-dtrace.json", "probes-bpftrace.txt"};
    for (size_t f = 0; f < TC_COUNT_OF(some); f++) {
        load(some[f]);
        const size_t run_size = input.size;
        load_many(some[f]);
        traceconv_reader *reader;
        cr_assert_eq(traceconv_reader_open_push(NULL, &reader), TRACECONV_OK);
        for (size_t at = 0; at < input.size; at += 997) {
            const size_t size = input.size - at < 997 ? input.size - at : 997;
            cr_assert_eq(traceconv_reader_push(reader, input.data + at, size), TRACECONV_OK);
            cr_assert_eq(count_slices(reader, TRACECONV_NEED_INPUT), 0);
        }
        cr_assert_eq(traceconv_reader_push_end(reader), TRACECONV_OK);
        cr_expect_eq(count_slices(reader, TRACECONV_END), 2 * (input.size / run_size));
        traceconv_reader_close(reader);
    }
}

Test(probe_streams, each_allocation_may_fail)
{
    for (size_t f = 0; f < TC_COUNT_OF(fixtures); f++) {
        load(fixtures[f]);
        tc_fault fault = {.site = TC_FAULT_ALLOCATION};
        for (;; fault.after++) {
            tc_fault_arm(fault);
            tc_try(&got, tc_buffer_bytes(&input), (tc_trial){0});
            if (!tc_fault_disarm())
                break;
            cr_assert_eq(got.status, TC_ERR_MEMORY, "%s after %zu", fixtures[f], fault.after);
        }
        cr_expect(got.status == TC_OK && fault.after > 0);
    }
}
