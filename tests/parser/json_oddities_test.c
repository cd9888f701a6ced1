/* JSON as real producers and scripts get it wrong, both read into records and copied. */
#include "core/limits.h"
#include "tests/parser/json_harness.h"
#include "tests/support/json.h"
#include "tests/support/random.h"

#include <criterion/criterion.h>
#include <stdio.h>

#define NAMED(name) "{'ph':'B'," OWN ",'ts':1,'name':'" name "'}"
#define A NAMED("a")
#define B NAMED("b")
#define CUT_IN_ARGS "{'ph':'B'," OWN ",'ts':1,'args':{'dims':[[8,"

static json_case c;
static tc_outcome copy;
static tc_outcome other;

static void free_case(void)
{
    json_case_free(&c);
    tc_outcome_free(&copy);
    tc_outcome_free(&other);
}

TestSuite(json_oddities, .fini = free_case);

static void expect_valid_copy(void)
{
    cJSON *parsed = cJSON_ParseWithOpts((const char *)copy.output.data, NULL, true);
    cr_expect_not_null(parsed, "%s from %s", copy.output.data, c.input.data);
    cJSON_Delete(parsed);
}

static void expect_same_in_batches_of(size_t size)
{
    tc_try_converting(&other, &c.input, (tc_trial){.to = "json", .batch_size = size});
    cr_expect_str_eq((const char *)other.output.data, (const char *)copy.output.data);
    cr_expect_null(tc_differing_finding(&other, &copy), "in %s", c.input.data);
}

/* Like json_convert(), and the copy must be strict JSON that has the same records. */
static void read_and_copy(const char *text)
{
    json_convert(&c, text);
    tc_try_converting(&copy, &c.input, (tc_trial){.to = "json"});
    expect_valid_copy();
    for (size_t size = 1; size < 12 && c.input.size < 4096; size++)
        expect_same_in_batches_of(size);
    tc_try_converting(&other, &copy.output,
                      (tc_trial){.to = "json", .stream = true, .repair = true, .no_rebase = true});
    cr_expect_str_eq((const char *)other.output.data, (const char *)c.got.output.data);
    cr_expect_eq(tc_count_findings(&other, TC_DAMAGE) + tc_count_findings(&other, TC_QUIRK), 0);
}

static void expect_clean(const char *text, const char *events)
{
    read_and_copy(text);
    json_expect_events(&c, events);
    json_expect_finding(&c, TC_FOUND_BAD_DOCUMENT, 0, 0);
}

static void append_bytes(uint8_t byte, size_t count)
{
    uint8_t *bytes = tc_buffer_push(&c.input, count);
    cr_assert_not_null(bytes);
    if (bytes)
        memset(bytes, byte, count);
}

static uint64_t count_begins(void)
{
    uint64_t count = 0;
    tc_try_reading(&other, &c.input, (tc_trial){0});
    for (size_t i = 0; i < tc_seen_count(&other); i++)
        count += tc_seen_at(&other, i)->kind == TC_BEGIN;
    return count;
}

Test(json_oddities, a_string_with_a_bad_escape_keeps_all_its_backslashes)
{
    read_and_copy("[" NAMED("two\\nlines") ",\n" NAMED("torch\\utils\\bench.py") ",\n" //
                  NAMED("torch\\nn\\functional.py") "," NAMED("C:\\Users\\") "]");
    json_expect_events(&c, NAMED("two\\nlines") "\n" NAMED("torch\\\\utils\\\\bench.py") "\n" //
                       NAMED("torch\\\\nn\\\\functional.py") "\n" NAMED("C:\\\\Users\\\\"));
    json_expect_finding(&c, TC_FOUND_BARE_BACKSLASHES, 1, 2);
}

Test(json_oddities, bare_backslashes_leave_what_was_escaped_on_purpose)
{
    read_and_copy("{'path':'D:\\out\\trace','traceEvents':[{'ph':'B'," OWN ",'ts':1,'args':{"
                  "'a':'\\'x\\'\\n','b':'a\\\\b','c':['\\u00e9','a\\tb']}}],'systemTraceEvents':"
                  "'# a\\na-2 [0] 1.5: sched_waking: comm=a pid=2 prio=1 target_cpu=0\\n'}");
    json_expect(&c, "'path':'D:\\\\out\\\\trace'");
    json_expect(&c, "{'a':'\\'x\\'\\n','b':'a\\\\b','c':['\xc3\xa9','a\\\\tb']}");
    json_expect(&c, "sched_waking");
    json_expect_finding(&c, TC_FOUND_BARE_BACKSLASHES, 1, 1);
}

Test(json_oddities, a_comma_between_digits_in_an_object_is_a_decimal_point)
{
    read_and_copy("{'rate':2,5,'info':{'a':1,5,'list':[1,5]},'traceEvents':[\n"
                  "{'ts':45,805,'dur':318,031,'ph':'X'," OWN ",'args':{'a':-0,25,'b':1,5e+02,"
                  "'list':[1,5,{'c':3,25}]}}],'last':0,5}");
    json_expect(&c, "'ts':45.805");
    json_expect(&c, "'dur':318.031");
    json_expect(&c, "{'a':-0.25,'b':150.0,'list':[1,5,{'c':3.25}]}");
    json_expect(&c, "'rate':2.5,\n'info':{'a':1.5,'list':[1,5]},\n'last':0.5}");
    json_expect_finding(&c, TC_FOUND_DECIMAL_COMMAS, 1, 1);

    read_and_copy("{'dur':3,25,'ts':500,5,'ph':'X'," OWN "}\n");
    json_expect(&c, "'ts':500.5");
    read_and_copy("[{'ph':'B','ts':1,234,567}," A "]");
    json_expect_events(&c, A);
    cr_expect_eq(c.got.findings[TC_FOUND_BAD_EVENT].count, 1);
}

Test(json_oddities, system_events_in_an_unknown_form_are_no_damage)
{
    expect_clean("{'traceEvents':[" A "],'systemTraceEvents':[],'more':1}", A);
    cr_expect_eq(c.got.findings[TC_FOUND_SKIPPED_FTRACE].count, 0);
    expect_clean("{'traceEvents':[" A "],'systemTraceEvents':[{'x':1},2]}", A);
    cr_expect_eq(c.got.findings[TC_FOUND_SKIPPED_FTRACE].count, 1);
}

Test(json_oddities, a_trace_may_be_wrapped_in_another_or_in_a_list)
{
    expect_clean("{'traceEvents':{'in':1,'traceEvents':[" A "," B "]},'out':2}", A "\n" B);
    json_expect(&c, "'in':1,\n'out':2}");
    expect_clean("[{'traceEvents':[" A "]},\n{'x':1,'traceEvents':[" B "]}]", A "\n" B);
    read_and_copy("{'traceEvents':{'0':" A "}}");
    json_expect_finding(&c, TC_FOUND_BAD_DOCUMENT, 1, 1);
}

Test(json_oddities, a_bracket_alone_is_an_empty_trace)
{
    expect_clean("[", "");
    expect_clean("[\r\n", "");
}

Test(json_oddities, comments_around_a_trace_are_blanks)
{
    expect_clean("# saved by hand\n[" A "]", A);
    expect_clean("// one\n/* {'ph':'i'}\n */ {'traceEvents':[" A "] // two\n}\n# three", A);
    expect_clean("# {'ph':'i','ts':1}\n" A "\n" B "\n", A "\n" B);
}

Test(json_oddities, zeros_do_not_join_two_events)
{
    json_append(&c, "[" A ",\n{'ph':'B','ts':1,'name':'fir");
    append_bytes(0, 8);
    json_append(&c, "ond'},\n" B "]");
    read_and_copy(NULL);
    json_expect_events(&c, A "\n" B);
    json_expect_finding(&c, TC_FOUND_BAD_EVENT, 1, 2);
}

Test(json_oddities, binary_bytes_in_a_string_are_kept_with_a_warning)
{
    json_convert(&c, "[" NAMED("\x01") "," NAMED("\x1b[1m caf\xe9") ",\n" NAMED("\x01\\q\xff") "]");
    json_expect(&c, "\\u0001\\\\q\xef\xbf\xbd");
    json_expect_finding(&c, TC_FOUND_BINARY_TEXT, 1, 2);
}

Test(json_oddities, zeros_in_ftrace_text_cost_the_lines_that_they_touch)
{
    json_append(&c, "{'traceEvents':[],'systemTraceEvents':'a-2 [0] 1.5: sched_waking: comm=a");
    append_bytes(0, 101);
    json_append(&c, " pid=2 prio=1\\nb-3 [0] 2.5: sched_waking: comm=b pid=3 prio=1\\n'}");
    read_and_copy(NULL);
    cr_expect(json_output_has(&c, " 2.5") && !json_output_has(&c, " 1.5"));
    json_expect_finding(&c, TC_FOUND_BAD_LINE, 1, 1);
}

Test(json_oddities, zeros_over_the_end_of_the_events_do_not_hide_the_scheduling)
{
    json_append(&c, "{'traceEvents':[" A ",{'ph':");
    append_bytes(0, 50);
    json_append(&c, "1},'systemTraceEvents':'a-2 [0] 1.5: sched_waking: comm=a pid=2 prio=1\\n'}");
    read_and_copy(NULL);
    json_expect(&c, "sched_waking");
}

Test(json_oddities, a_line_cut_inside_an_array_costs_that_event)
{
    static const char *const cuts[] = {
        CUT_IN_ARGS,
        "{'args':{'dims':[",
        "{'ph':'B','ts':1,'stack':[8,",
        "{'ph':'B','ts':1,'args':{'a':[{'b':['c',",
        "  {\n    'ph': 'B',\n    'args': {\n      'dims': [\n        8,",
        "  {\n    'ph': 'B',\n    'args': {\n      'dims': [[8,\n    }\n  },",
    };
    for (size_t i = 0; i < TC_COUNT_OF(cuts); i++) {
        char text[512];
        (void)snprintf(text, sizeof text, "{'traceEvents':[" A ",\n%s\n" B ",\n" B "\n],'z':1}\n",
                       cuts[i]);
        read_and_copy(text);
        json_expect_events(&c, A "\n" B "\n" B);
        json_expect(&c, "\n],\n'z':1}");
        json_expect_finding(&c, TC_FOUND_BAD_EVENT, 1, 2);

        (void)snprintf(text, sizeof text, "{'traceEvents':[" A ",\n%s\n],'stackFrames':{}}",
                       cuts[i]);
        read_and_copy(text);
        json_expect(&c, A "\n],\n'stackFrames':{}}");
        cr_expect_eq(tc_count_findings(&c.got, TC_DAMAGE), 1, "in %s", c.input.data);
    }
}

Test(json_oddities, any_number_of_cut_lines_cost_only_themselves)
{
    for (size_t in_a_row = 1; in_a_row <= 100; in_a_row *= 10) {
        c.input.size = 0;
        json_append(&c, "[\n");
        for (size_t i = 0; i < 300 / in_a_row; i++) {
            json_repeat(&c, i % 2 ? "{'args':{'dims':[8,\n" : CUT_IN_ARGS "\n", in_a_row);
            json_repeat(&c, A ",\n", 10);
        }
        cr_expect_eq(count_begins(), 3000 / in_a_row);
        cr_expect(in_a_row > 1 || other.findings[TC_FOUND_BAD_EVENT].count == 300);
    }
}

Test(json_oddities, events_that_really_hold_events_stay_whole_even_behind_a_cut)
{
#define HOLDER "{'ph':'B'," OWN ",'ts':1,'name':'h','args':{'in':[\n" A ",\n" B "\n]}}"
#define HELD "{'ph':'B'," OWN ",'ts':1,'name':'h','args':{'in':[" A "," B "]}}"
    expect_clean("{'traceEvents':[\n" HOLDER ",\n" HOLDER "\n]}", HELD "\n" HELD);
    read_and_copy("[" CUT_IN_ARGS "\n" HOLDER ",\n" CUT_IN_ARGS "\n" HOLDER "]");
    json_expect_events(&c, HELD "\n" HELD);
    json_expect_finding(&c, TC_FOUND_BAD_EVENT, 2, 1);
}

Test(json_oddities, the_limit_on_size_inside_a_cut_line_is_no_failure)
{
    json_append(&c, "[" CUT_IN_ARGS "\n" A ",{'ph':'B','ts':1,'name':'");
    append_bytes('x', TC_MAX_VALUE_SIZE - 100);
    json_append(&c, "'},\n" B "]");
    cr_expect_eq(count_begins(), 3);
    cr_expect_eq(other.findings[TC_FOUND_BAD_EVENT].count, 1);
}

Test(json_oddities, the_limits_on_nesting_and_arguments_inside_garbage_are_no_failure)
{
    json_append(&c, "[{'ph':'B','ts':");
    append_bytes('[', 1000);
    json_append(&c, "1,'dur':2},\n" A ",\n{'ph':'B','args':{");
    json_repeat(&c, "'a':1,", TC_MAX_ARGS + 1);
    json_append(&c, "\n" B "]");
    cr_expect_eq(count_begins(), 2);
    cr_expect_eq(other.findings[TC_FOUND_BAD_EVENT].count, 2);
}

Test(json_oddities, any_mix_of_oddities_is_copied_as_valid_json_in_batches_of_any_size)
{
    static const char *const pieces[] = {A,
                                         A ",\n",
                                         CUT_IN_ARGS "\n",
                                         "{'ph':'B','ts':1",
                                         ",5",
                                         ",",
                                         "\n",
                                         "'k':",
                                         "7",
                                         "[",
                                         "]",
                                         "{",
                                         "}",
                                         "}",
                                         "'a\\q'",
                                         "'a\\n'",
                                         "'\\q\\'",
                                         "'\x01\xff'",
                                         "'",
                                         "#",
                                         "//",
                                         "/*",
                                         "*/",
                                         ",'k':2",
                                         "],",
                                         "{'traceEvents':",
                                         "'traceEvents':[",
                                         "'samples':[",
                                         "'systemTraceEvents':",
                                         "\\n",
                                         "'baseTimeNanoseconds':1",
                                         ""};
    uint64_t seed = 1;
    for (int round = 0; round < 40000; round++) {
        c.input.size = 0;
        json_append(&c, round % 3 ? "{'traceEvents':[" A : "[" A);
        json_append(&c, round % 3 == 1 ? "]," : ",");
        for (int i = 0; i < round % 16; i++) {
            const char *piece = pieces[tc_random_below(&seed, TC_COUNT_OF(pieces))];
            if (*piece)
                json_append(&c, piece);
            else
                append_bytes(0, 9);
        }
        tc_try_converting(&copy, &c.input, (tc_trial){.to = "json"});
        expect_valid_copy();
        expect_same_in_batches_of(1 + tc_random_below(&seed, 12));
    }
}
