#include "core/limits.h"
#include "tests/parser/signposts_harness.h"
#include "tests/support/trace.h"

TestSuite(signposts_log, .fini = signpost_clean_up);

#define CLOCKS(seconds, ticks)                                                                     \
    "\"timestamp\":\"1970-01-01 00:00:" seconds "+0000\",\"machTimestamp\":" #ticks
#define ENTRY(seconds, ticks, kind, more)                                                          \
    "{\"eventType\":\"signpostEvent\",\"signpostType\":\"" kind "\",\"signpostName\":\"a\","       \
    "\"signpostID\":1,\"processID\":1,\"threadID\":2," CLOCKS(seconds, ticks) more "}\n"
/* From a machine whose ticks are nanoseconds. */
#define AT(second, kind, more) ENTRY("0" #second ".000000", second##000000000, kind, more)

#define COMPACT_HEADER "Timestamp               Ty Process[PID:TID]\n"
#define COMPACT(millisecond, rest) "1970-01-01 00:00:00.00" #millisecond " Sp app[1:2] [s:c] " rest

Test(signposts_log, the_wall_clock_tells_the_length_of_a_tick)
{
    signpost_read(ENTRY("01.000000", 24, "begin", "") ENTRY("01.000050", 1225, "end", ""));
    signpost_expect_events("B a@1000#1, E a@51041#1");
    signpost_expect_in_dump("time=0.000001000 wall_time=1.000000000");
    signpost_read(ENTRY("01.000000", 24, "begin", "") ENTRY("01.000050", 50325, "end", ""));
    signpost_expect_events("B a@24#1, E a@50325#1");
    signpost_expect_finding(TC_FOUND_COARSE_TIME, 0, 0);
}

Test(signposts_log, other_entries_tell_it_too)
{
    signpost_read(
        ENTRY("01.000000", 3, "event", "") "{\"eventType\":\"logEvent\",\"signpostID\":0," //
        CLOCKS("02.000000", 24000003) "}\n");
    signpost_expect_events("i a@125");
    signpost_expect_finding(TC_FOUND_SKIPPED_LOG, 1, 2);
}

Test(signposts_log, a_step_of_the_wall_clock_does_not_set_the_rate)
{
    signpost_read(ENTRY("01.000000", 0, "begin", "") ENTRY("31.000000", 24000000, "end", "")
                      ENTRY("32.000000", 48000000, "event", ""));
    signpost_expect_events("B a@0#1, E a@1000000000#1, i a@2000000000");
    signpost_expect_finding(TC_FOUND_CLOCK_MISMATCH, 1, 2);
}

Test(signposts_log, ticks_of_unknown_length_give_way_to_the_wall_clock_or_a_given_rate)
{
    static const char text[] =
        ENTRY("01.000000", 7, "begin", "") ENTRY("02.000000", 1007, "end", "");
    signpost_read(text);
    signpost_expect_events("B a@1000000000#1, E a@2000000000#1");
    signpost_expect_finding(TC_FOUND_COARSE_TIME, 1, 1);
    cr_expect_eq(signpost_got.findings[TC_FOUND_COARSE_TIME].amount, 1000);
    signpost_read_bytes(TC_BYTES(text), 1000);
    signpost_expect_events("B a@7000000#1, E a@1007000000#1");
    signpost_expect_finding(TC_FOUND_CLOCK_MISMATCH, 0, 0);
}

Test(signposts_log, entries_wait_in_order_until_the_rate_is_known)
{
    tc_buffer text = {0};
    for (int i = 0; i < 300; i++)
        signpost_append(&text, "%s",
                        ENTRY("01.000000", 3, "begin", "") ENTRY("01.000000", 6, "end", ""));
    signpost_append(&text, "%s", ENTRY("02.000000", 24000003, "event", ""));
    signpost_read((const char *)text.data);
    signpost_expect_in_dump(
        "async_end time=0.000000250 pid=1 tid=2 category=\"\" name=\"a\" id=300");
    cr_expect_eq(tc_count_findings(&signpost_got, TC_QUIRK) +
                     tc_count_findings(&signpost_got, TC_REMARK),
                 0);
    tc_buffer_free(&text);
}

Test(signposts_log, a_later_boot_follows_on_and_pairs_apart)
{
    signpost_read(AT(1, "begin", ",\"bootUUID\":\"A\"") AT(2, "event", ",\"bootUUID\":\"\"")
                      ENTRY("09.000000", 5000000000, "end", ",\"bootUUID\":\"B\""));
    signpost_expect_events("B a@1000000000#1, i a@2000000000, i a@9000000000");
    signpost_expect_finding(TC_FOUND_LONE_BEGIN, 1, 1);
    signpost_expect_finding(TC_FOUND_LONE_END, 1, 3);
}

Test(signposts_log, too_many_boots_are_refused)
{
    tc_buffer text = {0};
    for (int i = 0; i <= TC_MAX_BOOTS; i++)
        signpost_append(&text, AT(1, "event", ",\"bootUUID\":\"%d\""), i);
    tc_try(&signpost_got, tc_buffer_bytes(&text), (tc_trial){.tick_rate = 1000000000});
    cr_expect_eq(signpost_got.status, TC_ERR_LIMIT);
    tc_buffer_free(&text);
}

Test(signposts_log, each_part_of_the_key_keeps_intervals_apart)
{
    static const char *const changes[][2] = {
        {"process", "\"subsystem\":\"x\""},    {"process", "\"category\":\"x\""},
        {"process", "\"signpostName\":\"x\""}, {"process", "\"signpostID\":2"},
        {"process", "\"processID\":5"},        {"thread", "\"threadID\":5"},
        {"thread", "\"processID\":5"}};
    tc_buffer text = {0};
    for (size_t i = 0; i < TC_COUNT_OF(changes); i++) {
        text.size = 0;
        signpost_append(&text,
                        AT(1, "begin", ",\"signpostScope\":\"%s\"")
                            AT(2, "end", ",\"signpostScope\":\"%s\",%s"),
                        changes[i][0], changes[i][0], changes[i][1]);
        signpost_read((const char *)text.data);
        signpost_expect_finding(TC_FOUND_LONE_END, 1, 2);
    }
    tc_buffer_free(&text);
}

Test(signposts_log, an_end_closes_the_latest_begin_but_no_later_one)
{
    signpost_read(AT(2, "begin", "") AT(3, "begin", "") AT(1, "end", "") AT(4, "end", ""));
    signpost_expect_events("B a@2000000000#1, B a@3000000000#2, i a@1000000000, E a@4000000000#2");
    signpost_expect_finding(TC_FOUND_REUSED_ID, 1, 2);
    signpost_expect_finding(TC_FOUND_LONE_BEGIN, 1, 1);
}

Test(signposts_log, illegal_ids_pair_nothing)
{
    signpost_read(AT(1, "begin", ",\"signpostID\":0") AT(2, "end", ",\"signpostID\":0") AT(
        3, "begin", ",\"signpostID\":18446744073709551615") AT(4, "event", ",\"signpostID\":0"));
    signpost_expect_events("i a@1000000000, i a@2000000000, i a@3000000000, i a@4000000000");
    signpost_expect_finding(TC_FOUND_ILLEGAL_ID, 3, 1);
}

Test(signposts_log, losses_are_counted_and_marked)
{
    signpost_read(AT(1, "event", "") "{\"eventType\":\"lossEvent\",\"lossCount\":17," //
                  CLOCKS("02.000000", 2000000000) "}\n");
    signpost_expect_finding(TC_FOUND_DROPPED, 1, 2);
    cr_expect_eq(signpost_got.findings[TC_FOUND_DROPPED].amount, 17);
    signpost_expect_in_dump("buffer_full");
    signpost_read(
        COMPACT(1, "[spid excl, process, event] a: b\n") "=== Messages dropped during live\n");
    signpost_expect_finding(TC_FOUND_DROPPED, 1, 2);
    signpost_expect_in_dump("string:\"b\"\n");
    signpost_expect_in_dump("buffer_full");
}

Test(signposts_log, texts_are_unescaped)
{
    signpost_read(
        AT(1, "event",
           ",\"processImagePath\":\"\\/bin\\/my app\",\"eventMessage\":\"\\u00e9\\ud800\","
           "\"source\":{\"symbol\":\"main\"}"));
    signpost_expect_in_dump("name=\"my app\"");
    signpost_expect_in_dump("\"location\"=string:\"main\"");
    signpost_expect_finding(TC_FOUND_INVALID_UTF8, 1, 1);
}

Test(signposts_log, a_bad_json_line_costs_that_line)
{
    static const char *const bad_lines[] = {
        "{\"eventType\":\"signpostEv\n",
        "{\"eventType\":\n",
        "{\"a\":[\n",
        "{\n",
        "{}\n",
        "junk\n",
        "  junk\n",
        "e\":1,\"threadID\":2}\n",
        AT(2, "middle", ""),
        AT(2, "end", ",\"eventType\":\"signpostEv3nt\""),
        AT(2, "event", ",\"threadID\":-1"),
        AT(2, "event", ",\"signpostID\":1.5e19"),
        AT(2, "event", ",\"timestamp\":\"today\""),
        AT(2, "event", ",\"timestamp\":\"2026-02-29 00:00:00.0\""),
        AT(2, "event", ",\"machTimestamp\":9000000000000000000")};
    tc_buffer text = {0};
    for (size_t i = 0; i < TC_COUNT_OF(bad_lines); i++) {
        text.size = 0;
        signpost_append(&text, "  %s%s  %s", AT(1, "begin", ""), bad_lines[i], AT(3, "end", ""));
        signpost_read_bytes(tc_buffer_bytes(&text), 1000000000);
        signpost_expect_events("B a@1000000000#1, E a@3000000000#1");
        signpost_expect_finding(TC_FOUND_BAD_LINE, 1, 2);
    }
    tc_buffer_free(&text);
}

Test(signposts_log, a_bad_first_or_last_line_is_reported)
{
    signpost_read("ID\":1,\"threadID\":2}\n" AT(1, "event", "") "{\"eventType\":\"sig");
    signpost_expect_events("i a@1000000000");
    signpost_expect_finding(TC_FOUND_BAD_LINE, 1, 1);
    signpost_expect_finding(TC_FOUND_CUT_RECORD, 1, 3);
}

Test(signposts_log, a_bad_pretty_entry_costs_that_entry)
{
    signpost_read(
        "[" AT(1, "begin", "") ",{\n  \"a\" : oops,\n  \"frames\" : [\n    {\n      \"b\" : 1\n"
                               "    }\n  ]\n}," AT(3, "end", "") "]\nme@mac ~ % ");
    signpost_expect_events("B a@1000000000#1, E a@3000000000#1");
    signpost_expect_finding(TC_FOUND_BAD_LINE, 1, 2);
}

Test(signposts_log, an_entry_that_is_too_large_costs_its_line)
{
    tc_buffer text = {0};
    signpost_append(&text, "%s{\"a\":\"", AT(1, "begin", ""));
    while (text.size < TC_MAX_ENTRY_SIZE + 4000)
        signpost_append(&text, "%2000d", 0);
    signpost_append(&text, "\"}\n%s", AT(3, "end", ""));
    signpost_read((const char *)text.data);
    signpost_expect_events("B a@1000000000#1, E a@3000000000#1");
    signpost_expect_finding(TC_FOUND_BAD_LINE, 1, 2);
    tc_buffer_free(&text);
}

Test(signposts_log, captures_can_be_joined)
{
    signpost_read("{mac} % log\n" AT(
        1, "begin", "") "^C{\"count\":1,\"finished\":1}\n% log\n"
                        "getpwuid_r did not find a match for uid 501\n" AT(
                            2, "end", "") "Child process terminated with signal 15: Terminated\n");
    signpost_expect_events("B a@1000000000#1, E a@2000000000#1");
    signpost_expect_no_damage();
}

Test(signposts_log, text_messages_continue_on_lines_without_a_time)
{
    signpost_read(COMPACT_HEADER COMPACT(
        1,
        "[spid excl, process, event] a: {\n\n  b: 1\n}\n\n") "1970-01-01 00:00:00.002 Df app[1:2] "
                                                             "[spid in a message\nof two "
                                                             "lines\n" COMPACT(3,
                                                                               "[spid excl, "
                                                                               "process, event] "
                                                                               "c:\nd\n") "--------"
                                                                                          "--------"
                                                                                          "--------"
                                                                                          "--------"
                                                                                          "--------"
                                                                                          "--------"
                                                                                          "--------"
                                                                                          "--------"
                                                                                          "------\n"
                                                                                          "Log     "
                                                                                          " - "
                                                                                          "Default:"
                                                                                          "        "
                                                                                          "  1, "
                                                                                          "Info:   "
                                                                                          "        "
                                                                                          "     0\n"
                                                                                          "Activity"
                                                                                          " - "
                                                                                          "Create: "
                                                                                          "        "
                                                                                          "  0, "
                                                                                          "Transiti"
                                                                                          "on:     "
                                                                                          "     "
                                                                                          "0\n");
    signpost_expect_events("i a@1000000, i c@3000000");
    signpost_expect_in_dump("string:\"{\\n\\n  b: 1\\n}\"\n");
    signpost_expect_in_dump("string:\"\\nd\"\n");
    signpost_expect_finding(TC_FOUND_SKIPPED_LOG, 1, 7);
    signpost_expect_no_damage();
}

Test(signposts_log, text_names_may_have_spaces_and_brackets)
{
    signpost_read("2024-02-29 23:59:59.999 Sp My [new] App[12:ff] (lib.dylib) [s:c d] "
                  "[spid 0xffffffffffff0001, thread, event] -[A b:]: x: y\n");
    signpost_expect_in_dump("id=12 name=\"My [new] App\"");
    signpost_expect_in_dump(
        "time=1709251199.999000000 pid=12 tid=255 category=\"s:c d\" name=\"-[A b:]\" "
        "\"message\"=string:\"x: y\" \"signpost_id\"=pointer:0xffffffffffff0001");
}

Test(signposts_log, a_bad_text_line_costs_that_line)
{
    static const char *const bad_lines[] = {
        COMPACT(2, "[spid 0x1, proc\n"),
        COMPACT(2, "[spid 0xg, process, end] a\n"),
        "1970-01-01 00:00:00.002 Sp app[1:\n",
        "1970-01-01 00:00:00.002\n",
        "1970-01-01 00:0\n",
        "00.002 Sp app[1:2] [s:c] [spid 0x1, process, end] a\n",
        "1970-13-01 00:00:00.002 Sp app[1:2] [s:c] [spid 0x1, process, end] a\n",
        "1970-01-01 00:00:00.002000+0000 0x2 Signpost 0x0 1 0 app: a\n"};
    tc_buffer text = {0};
    for (size_t i = 0; i < TC_COUNT_OF(bad_lines); i++) {
        text.size = 0;
        signpost_append(&text, "%s%s%s", COMPACT(1, "[spid 0x1, process, begin] a: b\n"),
                        bad_lines[i], COMPACT(3, "[spid 0x1, process,   end] a\n"));
        signpost_read((const char *)text.data);
        signpost_expect_events("B a@1000000#1, E a@3000000#1");
        signpost_expect_finding(TC_FOUND_BAD_LINE, 1, 2);
    }
    tc_buffer_free(&text);
}

Test(signposts_log, output_without_signposts_gets_the_command)
{
    static const char command[] = "log show --signpost --style ndjson";
    signpost_expect_refusal(COMPACT_HEADER, command);
    signpost_expect_refusal("{\"count\":0,\"finished\":1}\n", command);
    signpost_expect_refusal("Filtering the log data using \"a\"\n[]\n", command);
    signpost_expect_refusal("{\"eventType\":\"logEvent\"," CLOCKS("01.000000", 1) "}\n", command);
}

Test(signposts_log, chrome_json_that_quotes_an_entry_is_not_taken)
{
    signpost_read("[{\"ph\":\"i\",\"ts\":1,\"pid\":1,\"tid\":1,\"name\":\"chrome\",\"args\":\n" //
                  AT(1, "event", "") "}]");
    signpost_expect_events("i chrome@1000");
}
