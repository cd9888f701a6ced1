/* ftrace text in its wrappings, among other text, damaged, and however it arrives. */
#include "parser/format.h"
#include "parser/text/scan.h"
#include "tests/api/harness.h"
#include "tests/support/compressed.h"
#include "tests/support/faults.h"
#include "tests/support/probes.h"
#include "tests/support/trace.h"

#include <zlib.h>

#define GOOD "a-1 [0] 1.0: tracing_mark_write: I|1|good\n"

static const char *const fixtures[] = {"ftrace.txt", "ftrace.ctrace", "ftrace.html"};

static tc_outcome got;
static tc_outcome clean;
static tc_buffer text;
static tc_buffer input;

static void free_all(void)
{
    tc_outcome_free(&got);
    tc_outcome_free(&clean);
    tc_buffer_free(&text);
    tc_buffer_free(&input);
}

TestSuite(ftrace_streams, .fini = free_all);

static void append(const char *more)
{
    cr_assert_eq(tc_append_text(&input, tc_text_of(more)), TC_OK);
}

static void append_with_line_ends(tc_bytes bytes, const char *line_end)
{
    for (size_t i = 0; i < bytes.size; i++) {
        if (bytes.data[i] == '\n')
            append(line_end);
        else
            cr_assert_eq(tc_buffer_append(&input, &bytes.data[i], 1), TC_OK);
    }
}

static void load_text(const char *fixture, size_t least_size)
{
    text.size = 0;
    do
        tc_append_fixture(&text, fixture);
    while (text.size < least_size);
    tc_try_converting(&clean, &text, (tc_trial){.to = "json"});
}

static void expect_clean_output(const char *what, tc_trial trial)
{
    trial.to = "json";
    tc_try_converting(&got, &input, trial);
    cr_expect(tc_buffers_equal(&got.output, &clean.output), "%s", what);
    cr_expect_eq(tc_count_findings(&got, TC_DAMAGE), 0, "%s", what);
    input.size = 0;
}

static void append_packed(const char *line_end, int level)
{
    tc_buffer stream = {0};
    uLongf size = compressBound(text.size);
    cr_assert_eq(tc_buffer_reserve(&stream, size), TC_OK);
    cr_assert_eq(compress2(stream.data, &size, text.data, text.size, level), Z_OK);
    append_with_line_ends(TC_BYTES("TRACE:\n"), line_end);
    append_with_line_ends((tc_bytes){stream.data, size}, line_end);
    tc_buffer_free(&stream);
}

static size_t count_good(void)
{
    size_t count = 0;
    tc_try_reading(&got, &input, (tc_trial){0});
    for (size_t i = 0; i < tc_seen_count(&got); i++)
        count += strcmp(tc_seen_at(&got, i)->name, "good") == 0;
    input.size = 0;
    return count;
}

static void expect_refusal(tc_trial trial, const char *words)
{
    tc_try(&got, tc_buffer_bytes(&input), trial);
    cr_expect(got.status == TC_ERR_FORMAT && strstr(got.error.message, words), "%s",
              got.error.message);
    input.size = 0;
}

Test(ftrace_streams, text_as_people_save_it_reads_as_clean_text)
{
    static const char *const ways[][3] = {
        {"", "\r\n", ""},
        {"", "\r\r\n", ""},
        {"\xef\xbb\xbf", "\n", "\n\n"},
        {"$ adb shell cat trace\n", "\n", "me@pc:~$ "},
        {"root@pc:/sys/kernel/tracing# cat trace_pipe\n", "\n", "^C\nPS C:\\> exit\n"},
        {"version = 6\nCPU 0 is empty\ncpus=2\n", "\n", ""},
    };
    static const char *const texts[] = {"ftrace.txt", "ftrace.html"};
    for (size_t i = 0; i < TC_COUNT_OF(texts) * TC_COUNT_OF(ways); i++) {
        const char *const *way = ways[i / TC_COUNT_OF(texts)];
        load_text(texts[i % TC_COUNT_OF(texts)], 0);
        append(way[0]);
        append_with_line_ends(tc_buffer_bytes(&text), way[1]);
        append(way[2]);
        expect_clean_output(way[0], (tc_trial){0});
    }
}

Test(ftrace_streams, the_oldest_pages_hold_the_text_in_a_string)
{
    load_text("ftrace.txt", 0);
    append("<html>\n<script>if (linuxPerfData) show();\n  var linuxPerfData = \"\\\n");
    append_with_line_ends(tc_text_before(tc_buffer_bytes(&text), text.size - 1), "\\n\\\n");
    append("\\n\";\n  </script>\n</html>\n");
    expect_clean_output("a string", (tc_trial){0});
}

Test(ftrace_streams, packed_text_reads_the_same_through_adb_shell)
{
    static const char *const line_ends[] = {"\n", "\r\n", "\r\r\n"};
    load_text("ftrace.txt", TC_PROBE_SIZE + 20000);
    /* Stored blocks then have CRs of their own before each LF. */
    append_with_line_ends(tc_buffer_bytes(&text), "\r\n");
    tc_buffer_swap(&text, &input);
    input.size = 0;
    for (size_t i = 0; i < TC_COUNT_OF(line_ends); i++) {
        append_packed(line_ends[i], i == 0 ? Z_BEST_COMPRESSION : Z_NO_COMPRESSION);
        expect_clean_output(line_ends[i], (tc_trial){.read_size = 4093});
    }
}

Test(ftrace_streams, batches_threads_and_spills_change_nothing)
{
    load_text("ftrace.html", TC_PROBE_SIZE + 20000);
    append_with_line_ends(tc_buffer_bytes(&text), "\n");
    expect_clean_output(
        "small steps",
        (tc_trial){.batch_size = 700, .read_size = 13, .threads = 3, .sort_memory = 1});
    cr_expect_null(tc_differing_finding(&got, &clean));
}

Test(ftrace_streams, the_public_reader_takes_packed_text_as_it_is_pushed)
{
    enum {
        PIECE = 997
    };
    load_text("ftrace.txt", 0);
    const size_t run_size = text.size;
    load_text("ftrace.txt", 2 * (size_t)TC_PROBE_SIZE);
    append_packed("\r\n", Z_NO_COMPRESSION);
    traceconv_reader *reader;
    traceconv_record *record;
    traceconv_status status = TRACECONV_NEED_INPUT;
    size_t taps = 0;
    cr_assert_eq(traceconv_reader_open_push(NULL, &reader), TRACECONV_OK);
    for (tc_bytes rest = tc_buffer_bytes(&input); status == TRACECONV_NEED_INPUT;) {
        const tc_bytes piece = tc_text_before(rest, PIECE);
        rest = tc_text_from(rest, piece.size);
        cr_assert_eq(piece.size ? traceconv_reader_push(reader, piece.data, piece.size)
                                : traceconv_reader_push_end(reader),
                     TRACECONV_OK);
        while ((status = traceconv_reader_next(reader, &record)) == TRACECONV_OK)
            taps += api_is_named(record, "tap");
    }
    cr_expect_eq(status, TRACECONV_END);
    cr_expect_eq(taps, text.size / run_size);
    traceconv_reader_close(reader);
}

Test(ftrace_streams, a_broken_line_costs_only_itself)
{
    static const char *const lines[] = {"00] 1.0: tracing_mark_write: B|1|a\n",
                                        "garbage\n",
                                        "a-1 [0] 1.0: sched_switch: prev_comm=a prev_p\n",
                                        "a-1 [0] 1.0: sched_waking: comm=a pid=x prio=1\n",
                                        "a-1 [65536] 1.0: x\n",
                                        "a-1 [0] 1.0:\n"};
    for (size_t i = 0; i < TC_COUNT_OF(lines); i++) {
        append(GOOD);
        append(lines[i]);
        append(GOOD);
        cr_expect_eq(count_good(), 2);
        EXPECT_FOUND(&got, TC_FOUND_BAD_LINE, 1, 2);
        cr_expect_eq(got.findings[TC_FOUND_BAD_LINE].first_offset, strlen(GOOD));
    }
    append(lines[0]);
    append(GOOD "a-1 [0] 1.0: x: ");
    cr_assert_eq(tc_append_text(&input, TC_BYTES("\0\0\0" GOOD "a-1 [0] 1.0: x: ")), TC_OK);
    while (input.size < 2 * (size_t)TC_MAX_FTRACE_LINE_SIZE)
        append("and so on, and so forth, ");
    append("\n" GOOD);
    cr_expect_eq(count_good(), 2);
    EXPECT_FOUND(&got, TC_FOUND_BAD_LINE, 3, 1);
}

Test(ftrace_streams, a_cut_is_reported_in_each_wrapping)
{
    append(GOOD "  a-1 [0] 1.");
    cr_expect_eq(count_good(), 1);
    EXPECT_FOUND(&got, TC_FOUND_CUT_RECORD, 1, 2);

    append(GOOD "a-1 [0] 1.0: tracing_mark_write: I|1|go");
    cr_expect_eq(count_good(), 1);
    EXPECT_FOUND(&got, TC_FOUND_UNENDED_LINE, 1, 2);

    append("<html>\n<script class=\"trace-data\" type=\"application/text\">\n" GOOD);
    cr_expect_eq(count_good(), 1);
    EXPECT_FOUND(&got, TC_FOUND_CUT_RECORD, 1, 3);

    cr_assert_eq(tc_append_text(&text, TC_BYTES(GOOD GOOD)), TC_OK);
    append_packed("\n", Z_NO_COMPRESSION);
    input.size -= strlen(GOOD) + sizeof(uint32_t);
    cr_expect_eq(count_good(), 1);
    cr_expect_eq(got.findings[TC_FOUND_COMPRESSION_CUT].count, 1);
}

#define SECTION(content)                                                                           \
    "  <script class=\"trace-data\" type=\"application/text\">\n" content "  </script>\n"

Test(ftrace_streams, each_section_of_a_page_is_read_or_reported)
{
    append("<!DOCTYPE html>\n<script>\n" GOOD "</script>\n" SECTION(GOOD) SECTION("{\"a\":1}")
               SECTION("CGROUP DUMP\ncpu 1 2\n") SECTION("a-1 [0] 1.0: 0: B|1|</script>\n" GOOD));
    cr_expect_eq(count_good(), 2);
    EXPECT_FOUND(&got, TC_FOUND_SKIPPED_TEXT, 2, 9);
    cr_expect_eq(tc_count_all_findings(&got), 2);
}

Test(ftrace_streams, what_holds_no_event_says_why)
{
    append("# tracer: function_graph\n 0)   1.5 us    |  vfs_read();\n");
    expect_refusal((tc_trial){0}, "function_graph");
    append("<html><body>Sign in</body></html>\n");
    expect_refusal((tc_trial){0}, "an HTML page");
    append("TRACE:\n\x78\x9c");
    expect_refusal((tc_trial){0}, "cut short or corrupt");
    append("One\nTwo\nThree\nFour\nFive\nSix\n" GOOD);
    expect_refusal((tc_trial){0}, "not a trace");

    append("# tracer: nop\n#\n");
    cr_expect_eq(count_good(), 0);
    cr_expect_eq(tc_count_all_findings(&got), 0);
}

Test(ftrace_streams, probes_stay_probes)
{
    append("app-1 10/11 [002] 1.5: sdt_demo:good: (4011d6) arg1=1\n");
    tc_try_converting(&got, &input, (tc_trial){.to = "dump"});
    cr_expect(strstr((const char *)got.output.data, "pid=10 tid=11 category=\"demo\""), "%s",
              got.output.data);
    input.size = 0;
    append("a-1 [0] 1.0: tick 7\n");
    tc_try_converting(&got, &input, (tc_trial){.to = "dump", .columns = "_,_,_,probe,time"});
    cr_expect(strstr((const char *)got.output.data, "time=0.000000007"), "%s", got.output.data);
}

Test(ftrace_streams, each_allocation_may_fail)
{
    for (size_t f = 0; f < TC_COUNT_OF(fixtures); f++) {
        input.size = 0;
        tc_append_fixture(&input, fixtures[f]);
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
