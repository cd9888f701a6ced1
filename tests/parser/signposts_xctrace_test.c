#include "core/limits.h"
#include "tests/parser/signposts_harness.h"
#include "tests/support/trace.h"

#include <string.h>

TestSuite(signposts_xctrace, .fini = signpost_clean_up);

#define COLUMN(mnemonic) "<col><mnemonic>" mnemonic "</mnemonic></col>"
#define SCHEMA(name, columns) "<node><schema name=\"" name "\">" columns "</schema>\n"
#define RECORDS                                                                                    \
    SCHEMA("os-signpost", COLUMN("time") COLUMN("event-type") COLUMN("identifier") COLUMN("name")  \
                              COLUMN("thread") COLUMN("format-string") COLUMN("message"))
#define INTERVALS                                                                                  \
    SCHEMA("region-of-interest",                                                                   \
           COLUMN("name") COLUMN("duration") COLUMN("start") COLUMN("end-process"))
#define ROOT "<trace-query-result>"
#define END "</node></trace-query-result>\n"
#define NONE "<sentinel/>"
#define PROCESS "<process fmt=\"app (1)\"><pid>1</pid></process>"
#define NAME "<s>a</s>"
#define ROW(time, kind, name, rest)                                                                \
    "<row><t>" #time "</t><e>" kind "</e><i>1</i>" name rest "</row>\n"
#define POST(time, kind) ROW(time, kind, NAME, NONE NONE NONE)
#define NAMED(time, name) ROW(time, "Event", name, NONE NONE NONE)
#define INTERVAL(start, duration, end) "<row>" NAME duration "<t>" #start "</t>" end "</row>\n"

Test(signposts_xctrace, rows_are_sorted_before_they_are_paired)
{
    signpost_read(ROOT RECORDS POST(4, "End") POST(3, "Begin") "</node><node/><node>" POST(2, "End")
                      POST(1, "Begin") END);
    signpost_expect_events("B a@1#1, E a@2#1, B a@3#2, E a@4#2");
    signpost_expect_no_damage();
}

Test(signposts_xctrace, only_rows_of_another_table_are_repeats)
{
    signpost_read(ROOT RECORDS POST(1, "Event") POST(1, "Event") "</node><node>" POST(1, "Event")
                      NAMED(1, "<s>b</s>") END);
    signpost_expect_events("i a@1, i a@1, i b@1");
    signpost_expect_finding(TC_FOUND_REPEATED_ROW, 1, 4);
}

Test(signposts_xctrace, intervals_repeat_the_records_that_they_were_made_of)
{
    signpost_read(ROOT RECORDS POST(1, "Begin") POST(3, "End") "</node>" SCHEMA(
        "os-signpost-interval", COLUMN("name") COLUMN("duration") COLUMN("start"))
                      INTERVAL(1, "<d>2</d>", "") INTERVAL(5, "<d>2</d>", "") END);
    signpost_expect_events("B a@1#1, E a@3#1, B a@5#2, E a@7#2");
}

Test(signposts_xctrace, runs_pair_apart)
{
    signpost_read(
        ROOT RECORDS POST(1, "Begin") "</node><node xpath='//trace-toc[1]/run[2]/data[1]'>" //
        POST(2, "End") END);
    signpost_expect_events("B a@1#1, i a@2");
    signpost_expect_finding(TC_FOUND_SEVERAL_RUNS, 1, 3);
}

Test(signposts_xctrace, intervals_keep_their_pairs_and_may_be_unfinished)
{
    signpost_read(ROOT INTERVALS INTERVAL(1, "<d>4</d>", PROCESS) INTERVAL(2, "<d>4</d>", PROCESS)
                      INTERVAL(7, "<d>0</d>", PROCESS) INTERVAL(8, "<d>9</d>", NONE)
                          INTERVAL(9, NONE, NONE) END);
    signpost_expect_events(
        "B a@1#1, B a@2#2, E a@5#1, E a@6#2, B a@7#3, E a@7#3, B a@8#4, B a@9#5");
    signpost_expect_finding(TC_FOUND_LONE_BEGIN, 2, 5);
    signpost_expect_in_dump("category=\"PointsOfInterest\"");
}

Test(signposts_xctrace, thread_names_come_in_two_layouts)
{
    signpost_read(
        ROOT RECORDS ROW(1, "Event", NAME,
                         "<thread fmt=\"a (0x1f) (b  0x1f (app, pid: 1)\"><tid>30</tid>" PROCESS
                         "</thread>" NONE NONE)
            ROW(2, "Event", NAME,
                "<thread fmt=\"Main Thread  0x1f (app, pid: 1)\"><tid>31</tid>" PROCESS
                "</thread>" NONE NONE)
                ROW(3, "Event", NAME,
                    "<thread fmt=\"f(int): (x) (0x20) (app, pid: 1)\"><tid>32</tid>" PROCESS
                    "</thread>" NONE NONE) END);
    signpost_expect_in_dump("id=1 name=\"app\"");
    signpost_expect_in_dump("id=31 name=\"Main Thread\"");
    signpost_expect_in_dump("id=32 name=\"f(int): (x)\"");
}

Test(signposts_xctrace, the_format_gives_integers_their_sign_and_base)
{
    signpost_read(ROOT RECORDS ROW(
        1, "Event", NAME,
        NONE "<f>%%d %{public}s %{name=x}ld %lu %#x %p</f><os-log-metadata fmt=\"not this\">"
             "<narrative-text>%d </narrative-text><string fmt=\"shown\"/>"
             "<narrative-text id=\"1\"> </narrative-text><uint64 id=\"2\">18446744073709551614"
             "</uint64><narrative-text ref=\"1\"/><uint64 ref=\"2\"/><narrative-text ref=\"1\"/>"
             "<uint64>255</uint64><narrative-text ref=\"1\"/><uint64>16</uint64></os-log-metadata>")
                      END);
    signpost_expect_in_dump("string:\"%d shown -2 18446744073709551614 ff 0x10\"");
}

Test(signposts_xctrace, text_on_a_line_of_its_own_keeps_its_spaces)
{
    signpost_read(ROOT RECORDS "<row>\n <t>\n  1\n </t>\n <e>\n  Event\n </e>" NONE
                               "<s fmt=\" a \">\n  a\n </s>" NONE NONE NONE "</row>" END);
    signpost_expect_events("i  a @1");
}

Test(signposts_xctrace, ids_are_found_at_any_depth_and_distance_and_in_any_order)
{
    enum {
        ROWS = 3000
    };
    tc_buffer text = {0};
    signpost_append(&text, ROOT RECORDS);
    for (int i = 0; i < ROWS; i++)
        signpost_append(&text,
                        ROW(1, "Event", NAME, NONE "<x><y><s id=\"%d\">n%d</s></y></x>" NONE),
                        i % 10 ? 2 * i : 2 * i - 7 * (i > 0), i);
    signpost_append(&text, NAMED(2, "<s ref=\"0\"/>") NAMED(3, "<s ref=\"2993\"/>")
                               NAMED(4, "<s ref=\"3002\"/>") NAMED(5, "<s ref=\"5998\"/>")
                                   NAMED(6, "<s ref=\"3001\"/>") END);
    signpost_read((const char *)text.data);
    signpost_expect_in_dump("name=\"n0\"");
    signpost_expect_in_dump("name=\"n1500\"");
    signpost_expect_in_dump("name=\"n1501\"");
    signpost_expect_in_dump("name=\"n2999\"");
    signpost_expect_in_dump("name=\"<ref 3001>\"");
    signpost_expect_finding(TC_FOUND_UNRESOLVED, 1, ROWS + 6);
    tc_buffer_free(&text);
}

Test(signposts_xctrace, joined_exports_each_have_their_own_ids)
{
    signpost_read(ROOT RECORDS NAMED(1, "<s id=\"1\">a</s>") END
                  "% again\n<?xml version=\"1.0\"?>\n" //
                  ROOT RECORDS NAMED(2, "<s ref=\"1\"/>") END);
    signpost_expect_events("i a@1, i <ref 1>@2");
    signpost_expect_no_damage();
}

Test(signposts_xctrace, a_bad_line_costs_that_line)
{
    static const char *const bad_lines[] = {"<row><t>2</t><e fmt=\"Be\n",
                                            "<row><t>2\n",
                                            "<row><t>2</e></row>\n",
                                            "<row/>\n",
                                            "<ro\n",
                                            "junk\n",
                                            "t>2</t></row>\n",
                                            "<!-- \n",
                                            "<t>2</t>\n",
                                            "<row><![CDATA[\n",
                                            POST(x, "Event"),
                                            POST(1125899906842623, "Event"),
                                            POST(2, "Fault"),
                                            NAMED(2, "<s>&b;</s>"),
                                            NAMED(2, "<s>\xff</s>"),
                                            NAMED(2, "<s id=\"x\">a</s>"),
                                            NAMED(2, NAME NAME),
                                            NAMED(2, PROCESS),
                                            ROW(2, "Event", NAME, NAME NONE NONE)};
    tc_buffer text = {0};
    for (size_t i = 0; i < TC_COUNT_OF(bad_lines); i++) {
        text.size = 0;
        signpost_append(&text, ROOT RECORDS POST(1, "Begin") "%s" POST(3, "End") END, bad_lines[i]);
        signpost_read((const char *)text.data);
        signpost_expect_events("B a@1#1, E a@3#1");
        signpost_expect_finding(TC_FOUND_BAD_LINE, 1, 3);
        cr_expect_eq(tc_count_findings(&signpost_got, TC_DAMAGE), 1, "%s", bad_lines[i]);
    }
    tc_buffer_free(&text);
}

Test(signposts_xctrace, the_ids_of_a_bad_row_are_kept)
{
    signpost_read(ROOT RECORDS
                  "<row><s id=\"1\">a</s><p><s>\x01</s></p><s id=\"2\">b</s></row>\n" //
                  NAMED(1, "<s ref=\"1\"/>") NAMED(2, "<s ref=\"2\"/>") END);
    signpost_expect_events("i a@1, i b@2");
    signpost_expect_finding(TC_FOUND_BAD_LINE, 1, 2);
}

Test(signposts_xctrace, a_cut_is_reported_wherever_it_is)
{
    static const char start[] = ROOT RECORDS POST(1, "Event");
    static const char whole[] = ROOT RECORDS POST(1, "Event") POST(2, "Event") END;
    for (size_t size = strlen(start); size < strlen(whole) - 1; size++) {
        signpost_read_bytes((tc_bytes){(const uint8_t *)whole, size}, 0);
        signpost_expect_events(size < strlen(whole) - strlen(END) - 1 ? "i a@1" : "i a@1, i a@2");
        cr_expect_eq(signpost_got.findings[TC_FOUND_CUT_RECORD].count, 1, "at %zu", size);
    }
}

static void expect_bad_row(const char *opening, const char *filler, size_t count)
{
    tc_buffer text = {0};
    signpost_append(&text, ROOT RECORDS POST(1, "Begin") "<row>%s", opening);
    for (size_t i = 0; i < count; i++)
        cr_assert_eq(tc_buffer_append(&text, filler, strlen(filler)), TC_OK);
    signpost_append(&text, "</row>\n" POST(3, "End") END);
    signpost_read((const char *)text.data);
    signpost_expect_events("B a@1#1, E a@3#1");
    signpost_expect_finding(TC_FOUND_BAD_LINE, 1, 3);
    tc_buffer_free(&text);
}

Test(signposts_xctrace, a_row_past_a_limit_costs_that_row)
{
    char spaces[1025] = {0};
    memset(spaces, ' ', sizeof spaces - 1);
    expect_bad_row("", spaces, TC_MAX_ENTRY_SIZE / 1024 + 1);
    expect_bad_row("", "<a>", 1000);
    expect_bad_row("", NONE, TC_MAX_COLUMNS + 1);
}

Test(signposts_xctrace, refs_cannot_multiply_a_message)
{
    enum {
        DOUBLINGS = 40
    };
    tc_buffer text = {0};
    signpost_append(&text, ROOT RECORDS ROW(1, "Event", NAME, NONE NONE "<s id=\"0\">ha</s>"));
    for (int i = 0; i < DOUBLINGS; i++)
        signpost_append(&text,
                        ROW(1, "Event", NAME,
                            NONE NONE "<os-log-metadata id=\"%d\"><s ref=\"%d\"/><s ref=\"%d\"/>"
                                      "</os-log-metadata>"),
                        i + 1, i, i);
    signpost_append(&text, END);
    signpost_read((const char *)text.data);
    cr_expect_lt(signpost_got.output.size, DOUBLINGS * TC_MAX_CELL_TEXT);
    cr_expect_gt(signpost_got.findings[TC_FOUND_SHORTENED].count, 0);
    tc_buffer_free(&text);
}

Test(signposts_xctrace, entities_are_never_defined)
{
    signpost_expect_refusal("<!DOCTYPE a [<!ENTITY b SYSTEM \"signposts.xml\">]>\n" //
                            ROOT RECORDS NAMED(1, "<s>&b;</s>") END,
                            "document type");
    signpost_read(ROOT "<!DOCTYPE a [<!ENTITY b \"c\">]>" RECORDS NAMED(1, "<s>&b;</s>")
                      NAMED(2, "<s>&lt;&#98;&apos;</s>") END);
    signpost_expect_events("i <b'@2");
}

Test(signposts_xctrace, other_tables_and_backtraces_are_counted)
{
    signpost_read(
        ROOT SCHEMA("os-log", COLUMN("time")) "<row><t id=\"1\">7</t></row></node>" RECORDS
                                              "<row><t ref=\"1\"/><e>Event</e>" NONE NAME NONE
                                              "<backtrace/>" NONE "</row>" END);
    signpost_expect_events("i a@7");
    signpost_expect_finding(TC_FOUND_SKIPPED_LOG, 1, 2);
    signpost_expect_finding(TC_FOUND_SKIPPED_FIELD, 1, 3);
}

Test(signposts_xctrace, exports_without_signposts_get_the_whole_command)
{
    static const char *const cases[][2] = {
        {"<?xml version=\"1.0\"?>\n\n<trace-toc><run/></trace-toc>", "table of contents"},
        {ROOT "</trace-query-result>", "no table"},
        {ROOT RECORDS END, "no rows"},
        {ROOT "<node>" POST(1, "Event") END, "schema is broken or missing"},
        {ROOT SCHEMA("os-signpost-arg", COLUMN("time") COLUMN("identifier") COLUMN("name")
                                            COLUMN("subsystem") COLUMN("value")) END,
         "\"os-signpost-arg\" holds no"},
        {ROOT SCHEMA("a-name-that-is-longer-than-any-that-the-message-has-room-for", COLUMN("a"))
             END,
         "holds no"},
        {"<?xml version=\"1.0\"?>\n<table><row/></table>", "did not export"}};
    for (size_t i = 0; i < TC_COUNT_OF(cases); i++) {
        signpost_expect_refusal(cases[i][0], cases[i][1]);
        signpost_expect_refusal(cases[i][0], "table[@schema=\"os-signpost\"]'`");
    }
}
