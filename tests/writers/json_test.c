#include "tests/support/json.h"
#include "tests/support/trace.h"
#include "tests/support/trial.h"

#include <criterion/criterion.h>
#include <string.h>

#define OWN "'pid':10,'tid':11,"

static tc_buffer trace;
static tc_outcome got;
static cJSON *document;

static void start_trace(void)
{
    tc_start_trace(&trace);
}

static void free_buffers(void)
{
    tc_buffer_free(&trace);
    tc_outcome_free(&got);
    cJSON_Delete(document);
}

TestSuite(json, .init = start_trace, .fini = free_buffers);

static void convert(tc_trial trial)
{
    trial.to = "json";
    tc_try_converting(&got, &trace, trial);
    cJSON_Delete(document);
    document = tc_parse_json(&got.output);
}

/* `expected` has ' in place of ". */
static void expect_member(const char *key, const char *expected)
{
    char text[2048] = "";
    cr_assert_lt(strlen(expected), sizeof text);
    for (size_t i = 0; expected[i]; i++)
        text[i] = expected[i] == '\'' ? '"' : expected[i];
    cJSON *value = cJSON_Parse(text);
    cr_expect(cJSON_Compare(cJSON_GetObjectItemCaseSensitive(document, key), value, true),
              "\"%s\" is not %s in %s", key, text, got.output.data);
    cJSON_Delete(value);
}

static void expect_events(const char *expected)
{
    convert((tc_trial){0});
    expect_member("traceEvents", expected);
}

/* For numbers that cJSON's doubles would round. */
static void expect_text(const char *part)
{
    cr_expect(strstr((const char *)got.output.data, part), "no %s in %s", part, got.output.data);
}

Test(json, a_trace_without_events_is_a_whole_document)
{
    expect_events("[]");
    expect_member("displayTimeUnit", "'ns'");
}

Test(json, slices_have_exact_microseconds_and_ends_have_the_names_of_their_begins)
{
    TC_APPEND(&trace, TC_BEGIN, 1, .category = "io", .name = "read");
    TC_APPEND(&trace, TC_END_SLICE, 1500, .name = "other",
              .args = TC_ARGS(TC_NUMBER_ARG("size", TC_ARG_INT32, 3)));
    expect_events("[{'ph':'B'," OWN "'ts':0.001,'name':'read','cat':'io'},"
                  "{'ph':'E'," OWN "'ts':1.5,'name':'read','cat':'io','args':{'size':3}}]");
}

Test(json, beside_a_complete_event_every_slice_is_one)
{
    TC_APPEND(&trace, TC_BEGIN, 1, .name = "read");
    TC_APPEND(&trace, TC_END_SLICE, 1500, .args = TC_ARGS(TC_NUMBER_ARG("size", TC_ARG_INT32, 3)));
    TC_APPEND(&trace, TC_COMPLETE, 2000, .extra = 2007, .name = "work");
    expect_events("[{'ph':'X'," OWN "'ts':0.001,'dur':1.499,'name':'read','args':{'size':3}},"
                  "{'ph':'X'," OWN "'ts':2,'dur':0.007,'name':'work'}]");
}

/* As doubles, 0.1 + 0.2 is more than 0.3. */
Test(json, complete_events_that_touch_at_a_fraction_are_pairs)
{
    TC_APPEND(&trace, TC_COMPLETE, 100, .extra = 300, .name = "a",
              .args = TC_ARGS(TC_NUMBER_ARG("n", TC_ARG_INT32, 1)));
    TC_APPEND(&trace, TC_COMPLETE, 300, .extra = 400, .name = "b",
              .args = TC_ARGS(TC_NUMBER_ARG("n", TC_ARG_INT32, 2)));
    expect_events("[{'ph':'B'," OWN "'ts':0.1,'name':'a','args':{'n':1}},"
                  "{'ph':'E'," OWN "'ts':0.3,'name':'a'},"
                  "{'ph':'B'," OWN "'ts':0.3,'name':'b','args':{'n':2}},"
                  "{'ph':'E'," OWN "'ts':0.4,'name':'b'}]");
}

Test(json, those_that_touch_at_whole_microseconds_stay_complete)
{
    TC_APPEND(&trace, TC_COMPLETE, 1000, .extra = 3000, .name = "a");
    TC_APPEND(&trace, TC_COMPLETE, 3000, .extra = 4000, .name = "b");
    expect_events("[{'ph':'X'," OWN "'ts':1,'dur':2,'name':'a'},"
                  "{'ph':'X'," OWN "'ts':3,'dur':1,'name':'b'}]");
}

Test(json, an_end_differs_from_the_begin_of_a_namesake_that_touches_it)
{
    TC_APPEND(&trace, TC_COMPLETE, 1000, .extra = 3000, .name = "a");
    TC_APPEND(&trace, TC_COMPLETE, 3000, .extra = 4000, .name = "a");
    expect_events(
        "[{'ph':'B'," OWN "'ts':1,'name':'a'},{'ph':'E'," OWN "'ts':3,'name':'a','args':{}},"
        "{'ph':'B'," OWN "'ts':3,'name':'a'},{'ph':'E'," OWN "'ts':4,'name':'a','args':{}}]");
}

Test(json, a_flow_event_after_a_child_makes_pairs_of_one_thread_after_another)
{
    TC_APPEND(&trace, TC_BEGIN, 1000, .name = "a");
    TC_APPEND(&trace, TC_COMPLETE, 2000, .extra = 5000, .name = "b", .thread = {10, 12});
    TC_APPEND(&trace, TC_COMPLETE, 2000, .extra = 3000, .name = "c");
    TC_APPEND(&trace, TC_FLOW_BEGIN, 4000, .extra = 7);
    TC_APPEND(&trace, TC_END_SLICE, 6000);
    expect_events("[{'ph':'B'," OWN "'ts':1,'name':'a'},{'ph':'B'," OWN "'ts':2,'name':'c'},"
                  "{'ph':'E'," OWN "'ts':3,'name':'c'},{'ph':'s'," OWN
                  "'ts':4,'name':'','cat':'','id':'0x1'},"
                  "{'ph':'E'," OWN "'ts':6,'name':'a'},"
                  "{'ph':'B','pid':10,'tid':12,'ts':2,'name':'b'},{'ph':'E','pid':10,'tid':12,'ts':"
                  "5,'name':'b'}]");
}

Test(json, instants_logs_and_marks)
{
    TC_APPEND(&trace, TC_INSTANT, 1000, .name = "a");
    TC_APPEND(&trace, TC_INSTANT, 2000, .name = "b", .extra = TC_SCOPE_PROCESS);
    TC_APPEND(&trace, TC_INSTANT, 3000, .name = "c", .extra = TC_SCOPE_GLOBAL);
    TC_APPEND(&trace, TC_LOG, 4000, .name = "hello");
    TC_APPEND(&trace, TC_BLOB_EVENT, 5000, .name = "shot", .payload = TC_BYTES("pixels"));
    tc_append_provider_event(&trace, 7, 0);
    expect_events("[{'ph':'i'," OWN "'ts':1,'name':'a','s':'t'},"
                  "{'ph':'i'," OWN "'ts':2,'name':'b','s':'t','args':{'instant_scope':'process'}},"
                  "{'ph':'i'," OWN "'ts':3,'name':'c','s':'g'},"
                  "{'ph':'i'," OWN "'ts':4,'name':'log','s':'t','args':{'message':'hello'}},"
                  "{'ph':'i'," OWN "'ts':5,'name':'shot','s':'t'},"
                  "{'ph':'i','ts':5,'name':'buffer full: records were dropped','s':'g',"
                  "'args':{'provider':7}}]");
}

Test(json, counters_keep_only_numbers)
{
    const tc_test_arg *series = TC_ARGS(TC_NUMBER_ARG("used", TC_ARG_INT64, -5),
                                        TC_TEXT_ARG("note", TC_ARG_STRING, "text"));
    TC_APPEND(&trace, TC_COUNTER, 1000, .name = "memory", .args = series);
    TC_APPEND(&trace, TC_COUNTER, 2000, .name = "memory", .args = series, .extra = 26);
    TC_APPEND(&trace, TC_COUNTER, 3000, .name = "memory", .args = series + 1);
    expect_events("[{'ph':'C'," OWN "'ts':1,'name':'memory','args':{'used':-5}},"
                  "{'ph':'C'," OWN "'ts':2,'name':'memory','id':'0x1a','args':{'used':-5}}]");
}

Test(json, async_spans_have_whole_ids_and_always_a_category)
{
    TC_APPEND(&trace, TC_ASYNC_BEGIN, 1000, .name = "load", .extra = UINT64_MAX);
    TC_APPEND(&trace, TC_ASYNC_INSTANT, 2000, .name = "mark", .extra = 1, .category = "net");
    TC_APPEND(&trace, TC_ASYNC_END, 3000, .name = "load", .extra = UINT64_MAX);
    expect_events("[{'ph':'b'," OWN "'ts':1,'name':'load','cat':'','id':'0xffffffffffffffff'},"
                  "{'ph':'n'," OWN "'ts':2,'name':'mark','cat':'net','id':'0x1'},"
                  "{'ph':'e'," OWN "'ts':3,'name':'load','cat':'','id':'0xffffffffffffffff'}]");
}

Test(json, each_flow_gets_its_own_id_and_the_names_of_its_first_event)
{
    TC_APPEND(&trace, TC_FLOW_END, 3000, .name = "arrival", .extra = 9);
    TC_APPEND(&trace, TC_FLOW_BEGIN, 1000, .name = "send", .category = "net", .extra = 9);
    TC_APPEND(&trace, TC_FLOW_STEP, 2000, .name = "relay", .extra = 9);
    TC_APPEND(&trace, TC_FLOW_BEGIN, 4000, .name = "again", .extra = 9);
    expect_events("[{'ph':'s'," OWN "'ts':1,'name':'send','cat':'net','id':'0x1'},"
                  "{'ph':'t'," OWN "'ts':2,'name':'send','cat':'net','id':'0x1'},"
                  "{'ph':'f'," OWN "'ts':3,'name':'send','cat':'net','id':'0x1','bp':'e'},"
                  "{'ph':'s'," OWN "'ts':4,'name':'again','cat':'','id':'0x2'}]");
}

Test(json, every_argument_type_keeps_its_value)
{
    TC_APPEND(&trace, TC_BEGIN, 0, .name = "all",
              .args = TC_ARGS(
                  TC_NUMBER_ARG("a", TC_ARG_NULL, 0), TC_NUMBER_ARG("b", TC_ARG_INT32, INT32_MIN),
                  TC_NUMBER_ARG("c", TC_ARG_UINT32, UINT32_MAX),
                  TC_NUMBER_ARG("d", TC_ARG_INT64, INT64_MIN + 1),
                  TC_NUMBER_ARG("e", TC_ARG_UINT64, UINT64_MAX),
                  TC_NUMBER_ARG("f", TC_ARG_DOUBLE, 0x3fb999999999999a),
                  TC_TEXT_ARG("g", TC_ARG_STRING, "text"),
                  TC_NUMBER_ARG("h", TC_ARG_POINTER, 0xabc), TC_NUMBER_ARG("i", TC_ARG_KOID, 42),
                  TC_NUMBER_ARG("j", TC_ARG_BOOL, 1), TC_TEXT_ARG("k", TC_ARG_BLOB, "\x01\xfe"),
                  TC_NUMBER_ARG("l", TC_ARG_DOUBLE, 0x7ff8000000000000),
                  TC_NUMBER_ARG("m", TC_ARG_DOUBLE, 0x7ff0000000000000),
                  TC_NUMBER_ARG("n", TC_ARG_DOUBLE, 0xfff0000000000000)));
    expect_events("[{'ph':'B'," OWN "'ts':0,'name':'all','args':{'a':null,'b':-2147483648,"
                  "'c':4294967295,'d':-9223372036854775807,'e':'18446744073709551615','f':0.1,"
                  "'g':'text','h':'0xabc','i':42,'j':true,'k':'01fe','l':'NaN','m':'Infinity',"
                  "'n':'-Infinity'}}]");
    expect_text(":-9223372036854775807,");
}

Test(json, no_text_breaks_out_of_its_string)
{
    const char *text = "\"}\\\n\x01\xff\xc3\xa9";
    TC_APPEND(&trace, TC_BEGIN, 0, .name = text, .category = text,
              .args = TC_ARGS(TC_TEXT_ARG(text, TC_ARG_STRING, text)));
#define ESCAPED "'\\u0022}\\u005c\\u000a\\u0001\\ufffd\\u00e9'"
    expect_events("[{'ph':'B'," OWN "'ts':0,'name':" ESCAPED ",'cat':" ESCAPED ",'args':{" ESCAPED
                  ":" ESCAPED "}}]");
    cr_expect_null(strchr((const char *)got.output.data, '\x01'));
}

Test(json, threads_and_processes_get_their_last_names_and_show_original_ids)
{
    const tc_thread thread = {10, (UINT64_C(1) << 32) + 5};
    tc_append_thread_name(&trace, thread, "old");
    tc_append_thread_name(&trace, thread, "new");
    TC_APPEND(&trace, TC_KERNEL_OBJECT, 0, .type = TC_OBJECT_PROCESS, .extra = 0, .name = "kernel");
    expect_events("[{'ph':'M','pid':10,'tid':5,'name':'thread_name',"
                  "'args':{'name':'new','original_tid':4294967301}},"
                  "{'ph':'M','pid':2147483647,'name':'process_name',"
                  "'args':{'name':'kernel','original_pid':0}}]");
}

Test(json, other_objects_and_profiles_become_metadata)
{
    static const uint64_t frames[] = {0x4020, 0x4000, 0};
    TC_APPEND(&trace, TC_USERSPACE_OBJECT, 0, .extra = 0x1000, .name = "queue",
              .args = TC_ARGS(TC_NUMBER_ARG("size", TC_ARG_INT32, 3)));
    TC_APPEND(&trace, TC_KERNEL_OBJECT, 0, .type = 4, .extra = 0x90, .name = "channel");
    TC_APPEND(&trace, TC_MODULE, 1000, .extra = 7, .name = "app", .payload = TC_BYTES("\xc0\xde"));
    TC_APPEND(&trace, TC_MAPPING, 1000, .mapping = {0x4000, 0x800, 0x100, 7, 5});
    TC_APPEND(&trace, TC_BACKTRACE, 2000, .frames = frames);
    expect_events(
        "[{'ph':'M','pid':10,'name':'userspace_object',"
        "'args':{'type':'pointer','id':'0x1000','name':'queue','args':{'size':3}}},"
        "{'ph':'M','pid':0,'name':'kernel_object','args':{'type':4,'id':'0x90','name':'channel'}},"
        "{'ph':'M'," OWN "'ts':1,'name':'module','args':{'id':7,'name':'app','build_id':'c0de'}},"
        "{'ph':'M'," OWN "'ts':1,'name':'mapping','args':{'module':7,'start':'0x4000',"
        "'size':'0x800','module_address':'0x100','flags':5}},"
        "{'ph':'i'," OWN "'ts':2,'name':'backtrace','s':'t',"
        "'args':{'frames':['0x4020','0x4000']}}]");
}

Test(json, scheduling_becomes_ftrace_text_in_time_order)
{
    TC_APPEND(&trace, TC_CONTEXT_SWITCH, 1000000002, .cpu = 2, .extra = 12,
              .type = TC_THREAD_BLOCKED,
              .args = TC_ARGS(TC_NUMBER_ARG("incoming_weight", TC_ARG_INT32, 3)));
    TC_APPEND(&trace, TC_WAKEUP, 1000000001, .cpu = 2, .thread.tid = 12,
              .args = TC_ARGS(TC_NUMBER_ARG("waker", TC_ARG_KOID, 11)));
    tc_append_thread_name(&trace, (tc_thread){10, 11}, "main");
    tc_append_thread_name(&trace, (tc_thread){10, 12}, "a=\"b\"\n");
    convert((tc_trial){0});
    expect_member(
        "systemTraceEvents",
        "'# tracer: nop\\n"
        "<...>-0 [0] 0.000000: tracing_mark_write: trace_event_clock_sync: parent_ts=0.0\\n"
        "<...>-11 [2] 1.000000001: sched_waking: comm=a__b__ pid=12 prio=0 "
        "target_cpu=2\\n"
        "<...>-11 [2] 1.000000002: sched_switch: prev_comm=main prev_pid=11 prev_prio=0 "
        "prev_state=S ==> next_comm=a__b__ next_pid=12 next_prio=3\\n'");
}

Test(json, large_times_lose_whole_days_unless_told_not_to)
{
    const uint64_t day = UINT64_C(86400000000000);
    tc_append_anchor(&trace, 20000 * day, 20001 * day + 1);
    TC_APPEND(&trace, TC_BEGIN, 20000 * day + 1, .name = "late");
    expect_events("[{'ph':'B'," OWN "'ts':86400000000.001,'name':'late'}]");
    expect_text("\"traceconv_time_offset_ns\":1727913600000000000}");
    expect_text("\"baseTimeNanoseconds\":1728000000000000001");

    convert((tc_trial){.no_rebase = true});
    expect_text("\"ts\":1728000000000000.001,");
    expect_text("\"baseTimeNanoseconds\":86400000000001");
    cr_expect_not(cJSON_HasObjectItem(document, "metadata"));
}

Test(json, parents_come_first_and_overlaps_go_on_a_thread_of_their_own)
{
    TC_APPEND(&trace, TC_COMPLETE, 3000, .extra = 6000, .name = "overlap");
    TC_APPEND(&trace, TC_COMPLETE, 1000, .extra = 2000, .name = "child");
    TC_APPEND(&trace, TC_COMPLETE, 1000, .extra = 4000, .name = "parent");
    expect_events("[{'ph':'X'," OWN "'ts':1,'dur':3,'name':'parent'},"
                  "{'ph':'X'," OWN "'ts':1,'dur':1,'name':'child'},"
                  "{'ph':'M','pid':10,'tid':2147483647,'name':'thread_name',"
                  "'args':{'name':'tid 11 (overlap 1)'}},"
                  "{'ph':'X','pid':10,'tid':2147483647,'ts':3,'dur':3,'name':'overlap'}]");
}

Test(json, scheduling_does_not_change_how_slices_are_written)
{
    TC_APPEND(&trace, TC_WAKEUP, 500, .thread.tid = 12);
    TC_APPEND(&trace, TC_BEGIN, 1000, .thread = {10, 11}, .name = "a");
    TC_APPEND(&trace, TC_BEGIN, 2000, .thread = {10, 12}, .name = "b");
    TC_APPEND(&trace, TC_END_SLICE, 3000, .thread = {10, 11});
    TC_APPEND(&trace, TC_END_SLICE, 5000, .thread = {10, 12});
    expect_events("[{'ph':'X'," OWN "'ts':1,'name':'a','dur':2},"
                  "{'ph':'X','pid':10,'tid':12,'ts':2,'name':'b','dur':3}]");
}
