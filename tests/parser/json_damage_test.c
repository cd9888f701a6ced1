#include "core/limits.h"
#include "tests/parser/json_harness.h"
#include "tests/support/faults.h"
#include "tests/support/json.h"
#include "tests/support/random.h"

#include <criterion/criterion.h>
#include <traceconv/reader.h>

#define A "{'ph':'B'," OWN ",'ts':1,'name':'a'}"
#define B "{'ph':'B'," OWN ",'ts':2,'name':'b'}"

static const char rich[] =
    "{'metadata':{'traceconv_time_offset_ns':5,'x':[1,{'y':'\\u00e9'}]},'traceEvents':[\n"
    "{'ph':'X','ts':1.5,'dur':2e0,'pid':'p','tid':'t','args':{'a':[1,true],'s':'\\'{'},'k':0},\n"
    "{'ph':'X','ts':5,'dur':1," OWN ",'name':'\xc3\xa9','bind_id':1,'flow_out':true},\n"
    "{'ph':'C','ts':6," OWN ",'id':'x','args':{'v':-Infinity}},\n"
    "{'ph':'M'," OWN ",'name':'thread_name','args':{'name':'main'}}\n],"
    "'systemTraceEvents':'a-2 [0] 1.5: sched_waking: comm=a pid=2 prio=1\\n',"
    "'stackFrames':{'1':{'name':'f'}},'samples':[{'ts':1,'tid':2,'sf':1}],"
    "'baseTimeNanoseconds':12345}";

static json_case c;
static tc_outcome other;

static void free_case(void)
{
    json_case_free(&c);
    tc_outcome_free(&other);
}

TestSuite(json_damage, .fini = free_case);

static void convert_between(const char *before, const char *middle, const char *after)
{
    c.input.size = 0;
    json_append(&c, before);
    json_append(&c, middle);
    json_append(&c, after);
    json_convert(&c, NULL);
}

Test(json_damage, a_broken_event_costs_only_itself)
{
    static const char *const broken[] = {
        "{'ph':'i','ts':1,'name':'a 'quoted' word','args':{'x':[{'y':1},{'z':2}],'ph':'7'}},",
        "{'ph':'i','ts':1,'name':'odd ' quote','args':{'in':{'ph':'7'}}},",
        "{'ph':'i','ts':1,'name':'cut in a str",
        "{'ph':'i','ts':1,'args':{'a':",
        "{'ph':'i','ts':1,'args':{'a':'ends in \\'}},",
        "{'ph':'i','ts':1x},",
        "{'ph':'i','ts':'soon'},",
        "{'ph':'X','ts':1,'dur':[]},",
        "{'ph':'i'},",
        "{'ts':1},",
        "a line that a program printed",
    };
    for (size_t i = 0; i < TC_COUNT_OF(broken); i++) {
        convert_between("[" A ",\n", broken[i], "\n" B "," B "]");
        json_expect_events(&c, A "\n" B "\n" B);
        json_expect_finding(&c, TC_FOUND_BAD_EVENT, 1, 2);
        cr_expect_eq(c.got.findings[TC_FOUND_BAD_EVENT].first_offset, strlen("[" A ",\n"));

        convert_between("{'traceEvents':[\n", broken[i], "\n],'last':1,'other':2}");
        json_expect(&c, "[\n],\n'last':1,\n'other':2}");
        json_expect_finding(&c, TC_FOUND_BAD_EVENT, 1, 2);
    }
    json_convert(&c, "[{'name':'x'y','ph':'i'},{'name':'x'y','ph':'i'}," A "]");
    json_expect_events(&c, A);
    json_expect_finding(&c, TC_FOUND_BAD_EVENT, 2, 1);
}

Test(json_damage, a_broken_key_is_closed_and_costs_no_event)
{
    json_convert(&c, "{'info':{'a':[1,2 3],'b':4},'next':5,'traceEvents':[" A "]}");
    json_expect(&c, A "\n],\n'info':{'a':[1,2]},\n'next':5}");
    json_expect_finding(&c, TC_FOUND_BAD_DOCUMENT, 1, 1);
    json_convert(&c, "{'info':{{{'a','traceEvents':[" A "]}");
    json_expect_events(&c, A);
    json_expect_finding(&c, TC_FOUND_BAD_DOCUMENT, 1, 1);
}

Test(json_damage, text_around_a_trace_costs_nothing_else)
{
    json_convert(&c, "Saved by hand\n{'first':1,'traceEvents':[" A "]}");
    json_expect(&c, A "\n],\n'first':1}");
    json_expect_finding(&c, TC_FOUND_BAD_DOCUMENT, 1, 1);
    json_convert(&c, "```json\n[" A "]\n```\n");
    json_expect_events(&c, A);
    json_expect_finding(&c, TC_FOUND_BAD_DOCUMENT, 2, 1);
    json_convert(&c, "[INFO] started\n{'traceEvents':[" A "]}");
    json_expect_events(&c, A);
}

Test(json_damage, a_cut_at_any_offset_keeps_the_whole_events_before_it)
{
    json_append(&c, rich);
    const size_t size = c.input.size;
    const size_t first_end = (size_t)(strstr(rich, "'k':0}") - rich) + strlen("'k':0}");
    const size_t second_start = first_end + strlen(",\n");
    const size_t second_end = (size_t)(strchr(rich + second_start, '}') - rich) + 1;
    for (size_t cut = (size_t)(strchr(rich, '\n') - rich); cut <= size; cut++) {
        c.input.size = cut;
        json_convert(&c, NULL);
        cr_assert_eq(json_output_has(&c, "'k':0"), cut >= first_end, "cut at %zu", cut);
        cr_assert_eq(json_output_has(&c, "'ts':5,"), cut >= second_end, "cut at %zu", cut);
        cr_assert(!json_output_has(&c, "baseTime") || cut == size);
        const tc_tally lost = c.got.findings[TC_FOUND_CUT_RECORD];
        cr_assert_eq(tc_count_findings(&c.got, TC_DAMAGE), lost.count, "cut at %zu", cut);
        if (cut >= first_end && cut <= second_end)
            cr_assert_eq(lost.count, cut > second_start && cut < second_end, "cut at %zu", cut);
        if (cut > second_start && cut < second_end)
            cr_assert(lost.first_line == 3 && lost.amount == cut - second_start);
    }
}

Test(json_damage, garbage_gives_valid_output_that_no_batch_size_changes)
{
    static const char bytes[] = "{}[]\",:\\\n 0e-\xff";
    uint64_t seed = 1;
    for (int round = 0; round < 1500; round++) {
        c.input.size = 0;
        json_append(&c, rich);
        for (int i = 0; i <= round % 4; i++)
            c.input.data[tc_random_below(&seed, c.input.size)] =
                (uint8_t)bytes[tc_random_below(&seed, sizeof bytes)];
        json_try(&c, NULL, (tc_trial){.to = "json"});
        tc_try(&other, tc_buffer_bytes(&c.input),
               (tc_trial){.to = "json", .batch_size = 1 + tc_random_below(&seed, 40)});
        cr_assert_eq(c.got.status, other.status, "round %d", round);
        if (c.got.status == TC_ERR_FORMAT)
            continue;
        cr_assert_eq(c.got.status, TC_OK);
        cJSON_Delete(tc_parse_json(&c.got.output));
        cr_assert_str_eq((const char *)c.got.output.data, (const char *)other.output.data);
        const char *differing = tc_differing_finding(&c.got, &other);
        cr_assert_null(differing, "%s in round %d: %s", differing, round, c.input.data);
    }
}

static size_t count_records(traceconv_reader *reader)
{
    traceconv_record *record;
    size_t count = 0;
    while (traceconv_reader_next(reader, &record) == TRACECONV_OK)
        count++;
    return count;
}

Test(json_damage, a_live_source_gives_each_event_once_it_is_whole)
{
    traceconv_reader *reader;
    json_append(&c, "[" A "," B "," A "]");
    cr_assert_eq(traceconv_reader_open_push(NULL, &reader), TRACECONV_OK);
    for (size_t i = 0; i < c.input.size; i++) {
        cr_assert_eq(traceconv_reader_push(reader, c.input.data + i, 1), TRACECONV_OK);
        cr_expect_eq(count_records(reader), c.input.data[i] == '}', "at %zu", i);
    }
    traceconv_record *record;
    cr_assert_eq(traceconv_reader_push_end(reader), TRACECONV_OK);
    cr_expect_eq(traceconv_reader_next(reader, &record), TRACECONV_END);
    traceconv_reader_close(reader);
}

static tc_status nest(const char *start, size_t depth, const char *end)
{
    c.input.size = 0;
    json_append(&c, start);
    json_repeat(&c, "[", depth);
    json_repeat(&c, "]", depth);
    json_append(&c, end);
    json_try(&c, NULL, (tc_trial){0});
    return c.got.status;
}

Test(json_damage, nesting_and_arguments_have_limits)
{
    cr_expect_eq(nest("[{'ph':'i','ts':1,'args':{'a':", TC_MAX_NESTING - 2, "}}]"), TC_OK);
    cr_expect_eq(nest("[{'ph':'i','ts':1,'args':{'a':", TC_MAX_NESTING - 1, "}}]"), TC_ERR_LIMIT);
    cr_expect_eq(nest("{'traceEvents':[],'a':", TC_MAX_NESTING, "}"), TC_OK);
    cr_expect_eq(nest("{'traceEvents':[],'a':", TC_MAX_NESTING + 1, "}"), TC_ERR_LIMIT);
    for (size_t count = TC_MAX_ARGS; count <= TC_MAX_ARGS + 1; count++) {
        c.input.size = 0;
        json_append(&c, "[{'ph':'i','ts':1,'args':{");
        json_repeat(&c, "'a':1,", count);
        json_append(&c, "}}]");
        json_try(&c, NULL, (tc_trial){0});
        cr_expect_eq(c.got.status, count > TC_MAX_ARGS ? TC_ERR_LIMIT : TC_OK);
    }
}

Test(json_damage, a_string_without_end_stops_at_the_limit)
{
    json_append(&c, "[" A ",{'name':'");
    uint8_t *text = tc_buffer_push(&c.input, TC_MAX_VALUE_SIZE);
    cr_assert_not_null(text);
    if (text)
        memset(text, 'x', TC_MAX_VALUE_SIZE);
    json_try(&c, NULL, (tc_trial){0});
    cr_expect_eq(c.got.status, TC_ERR_LIMIT);
    cr_expect_eq(c.got.error.offset, strlen("[" A ","));
}

Test(json_damage, each_failed_allocation_is_reported)
{
    json_append(&c, rich);
    bool has_failed = true;
    size_t after = 0;
    for (; has_failed; after++) {
        tc_fault_arm((tc_fault){.site = TC_FAULT_ALLOCATION, .after = after});
        tc_try(&c.got, tc_buffer_bytes(&c.input), (tc_trial){.batch_size = 50});
        has_failed = tc_fault_disarm();
        cr_assert_eq(c.got.status, has_failed ? TC_ERR_MEMORY : TC_OK, "allocation %zu", after);
    }
    cr_expect_gt(after, 20);
}
