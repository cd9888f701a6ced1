#include "parser/json/reader.h"
#include "tests/parser/json_harness.h"

#include <criterion/criterion.h>

#define A "{'ph':'B'," OWN ",'ts':1,'name':'a'}"
#define B "{'ph':'B'," OWN ",'ts':2,'name':'b'}"

static json_case c;

static void free_case(void)
{
    json_case_free(&c);
}

TestSuite(json_document, .fini = free_case);

Test(json_document, every_form_gives_the_same_events)
{
    static const char *const forms[] = {
        "[" A "," B "]",
        "[" A "," B ",]",
        "[" A "," B ",{}]",
        "[" A "," B,
        "[\r\n\t" A ",\r\n\t" B ",\r\n",
        A "\n" B "\n",
        A ",\n" B ",\n",
        "[" A "]\n\xef\xbb\xbf[" B "]\x1a",
        "[" A ",\n[" B ",\n",
        "\xef\xbb\xbf{'traceEvents':[" A "," B "],}",
        "{'displayTimeUnit':'ms','traceEvents':[" A "," B ",",
        "{'traceEvents':[" A "]}{'traceEvents':[" B "]",
    };
    for (size_t i = 0; i < TC_COUNT_OF(forms); i++) {
        json_convert(&c, forms[i]);
        json_expect_events(&c, A "\n" B);
        json_expect(&c, "\n]}\n");
        json_expect_finding(&c, TC_FOUND_BAD_EVENT, 0, 0);
    }
    json_convert(&c, " [ ] ");
    json_expect_events(&c, "");
}

Test(json_document, events_may_be_commented_out)
{
    json_convert(&c, "[// " A ",\n" A ", /*/ " A ",\n * " A " **/ // last");
    json_expect_events(&c, A);
    json_expect_finding(&c, TC_FOUND_BAD_EVENT, 0, 0);
    json_convert(&c, "[" A ",\n/ " A "]");
    json_expect_finding(&c, TC_FOUND_BAD_EVENT, 1, 2);
}

Test(json_document, other_json_is_called_no_trace)
{
    static const char *const others[] = {
        "{}",
        "{'name':'package','version':'1.0'}",
        "[1,2,3]",
        "[{'site':'lake','ph':'7.2'}]",
        "{'ph':'neutral'}",
        "[{'eventType':'signpostEvent','eventMessage':'\\'ph\\':\\'X\\''}]",
        "{'type':'printf','data':'x'}\n{'type':'printf','data':'y'}\n",
        "{'dtrace':{'probes':[{'timestamp':1,'name':'p'}]}}",
        "{'nodes':[],'samples':[1,2]}",
    };
    for (size_t i = 0; i < TC_COUNT_OF(others); i++) {
        bool matches = true;
        c.input.size = 0;
        json_append(&c, others[i]);
        cr_assert_eq(tc_input_json.probe(tc_buffer_bytes(&c.input), &matches), TC_OK);
        cr_expect(!matches, "%s", others[i]);
    }
    json_try(&c, others[1], (tc_trial){.to = "json"});
    cr_expect_eq(c.got.status, TC_ERR_FORMAT);
    cr_expect_str_eq(c.got.error.message, tc_json_is_no_trace);
}

Test(json_document, a_first_key_may_be_larger_than_the_probe)
{
    json_append(&c, "{'map':[");
    json_repeat(&c, "'some text', ", TC_PROBE_SIZE / 10);
    json_append(&c, "0]");
    json_try(&c, NULL, (tc_trial){.to = "json"});
    cr_expect_str_eq(c.got.error.message, tc_json_is_no_trace);
    json_append(&c, ",'traceEvents':[" A "]}");
    json_convert(&c, NULL);
    json_expect_events(&c, A);
    json_expect(&c, "'some text','some text',0]}");
}

Test(json_document, other_keys_survive_and_the_anchor_may_come_last)
{
    json_convert(&c, "{'info': {'rank': 0, 'x': [ NaN, {}, ],}, 'n': 5, 'traceEvents':[" A "],"
                     "'beginningOfTime':1691836962695774}");
    json_expect(&c, "'baseTimeNanoseconds':1691836962695774000,\n"
                    "'info':{'rank':0,'x':['NaN',{}]},\n'n':5}");
    json_convert(&c, "{'traceEvents':[],'baseTimeNanoseconds':-5}");
    json_expect(&c, "'baseTimeNanoseconds':-5}");
}

Test(json_document, a_recorded_offset_is_added_back_to_events_but_not_to_samples)
{
    json_convert(&c, "{'metadata':{'a':1,'traceconv_time_offset_ns':7000,'b':2},'traceEvents':[]}");
    json_expect(&c, "'metadata':{'traceconv_time_offset_ns':7000,'a':1,'b':2}}");
    json_try(&c, "{'traceEvents':[" A "],'metadata':{'traceconv_time_offset_ns':7000}}",
             (tc_trial){.to = "fxt"});
    cr_expect_eq(c.got.findings[TC_FOUND_LOST_JSON_KEY].count, 0);
    json_try(&c,
             "{'traceEvents':[" A "],'samples':[{'ts':9," OWN "}],"
             "'metadata':{'traceconv_time_offset_ns':7000}}",
             (tc_trial){.to = "fxt"});
    tc_buffer_swap(&c.input, &c.got.output);
    json_convert(&c, NULL);
    json_expect(&c, "'ts':8,'name':'a'");
    json_expect(&c, "'ts':9,'name':'backtrace'");
}

Test(json_document, samples_get_their_frames_whichever_comes_first)
{
    json_try(&c,
             "{'samples':[{'ts':'1','tid':2,'sf':2},{'ts':2,'tid':2,'stack':['out','in']},"
             "{'ts':3,'tid':2,'sf':9},{'ts':4,'tid':2,'sf':'loop'}],'traceEvents':[" A "],"
             "'stackFrames':{'1':{'name':'main'},'2':{'name':'work','parent':'1'},"
             "'loop':{'parent':'loop'}}}",
             (tc_trial){.to = "dump"});
    json_expect(&c, "time=0.000001000 pid=1 tid=2 string:'work' string:'main'\n");
    json_expect(&c, "time=0.000002000 pid=1 tid=2 string:'in' string:'out'\n");
    cr_expect_eq(c.got.findings[TC_FOUND_UNRESOLVED].count, 1);
    cr_expect_eq(c.got.findings[TC_FOUND_DEEP_STACK].count, 1);
}

Test(json_document, ftrace_text_gives_scheduling_and_names)
{
    json_convert(
        &c, "{'traceEvents':[" A "],'systemTraceEvents':'# tracer: nop\\n#\\r\\n"
            " <idle>-0 (-----) [003] d..2 5.000001: sched_switch: prev_comm=swapper/3 prev_pid=0 "
            "prev_prio=120 prev_state=R ==> next_comm=a-[b] next_pid=2 next_prio=-1\\n"
            " a-[b]-2 [003] 5.000002: sched_waking: comm=w pid=2 prio=9 target_cpu=001\\n"
            " a-[b]-2 [003] 5.000003: sched_wakeup: comm=w pid=2 prio=9 target_cpu=001\\n"
            " a-[b]-2 [003] 5.000004: tracing_mark_write: B|1|'quoted' name\\n"
            " w-2 [003] 5.000005: sched_switch: prev_comm=w prev_pid=2 prev_prio=9 prev_state=Z "
            "==> next_comm=swapper/3 next_pid=0 next_prio=120'}");
    json_expect(&c, "'tid':2,'name':'thread_name','args':{'name':'w'}");
    json_expect(&c, "<...>-0 [3] 5.000001000: sched_switch: prev_comm=swapper prev_pid=0 "
                    "prev_prio=120 prev_state=R ==> next_comm=w next_pid=2 next_prio=-1\\n"
                    "<...>-2 [3] 5.000002000: sched_waking: comm=w pid=2 prio=9 target_cpu=1\\n"
                    "<...>-2 [3] 5.000005000: sched_switch: prev_comm=w prev_pid=2 prev_prio=9 "
                    "prev_state=Z ==>");
    json_expect(&c, "'ph':'i','pid':1,'tid':2,'ts':5000003,'name':'sched_wakeup'");
    json_expect(&c, "'ph':'B','pid':1,'tid':2,'ts':5000004,'name':'\\'quoted\\' name'");
    json_expect_finding(&c, TC_FOUND_SKIPPED_FTRACE, 0, 0);
}

Test(json_document, fuchsias_object_gives_scheduling_and_names)
{
    json_convert(&c, "{'systemTraceEvents':{'type':'fuchsia','events':["
                     "{'ph':'p','pid':1,'name':'app'},{'ph':'t'," OWN ",'name':'main'},"
                     "{'ph':'k','ts':1,'cpu':3,'out':{'pid':0,'tid':77,'state':1,'prio':0},"
                     "'in':{" OWN ",'prio':16}},"
                     "{'ph':'w','ts':2,'cpu':3,'tid':2,'args':{'weight':4}},"
                     "{'ph':'k','ts':3,'cpu':3,'out':{'tid':2,'state':3},'in':{'tid':0},"
                     "'args':{'outgoing_weight':4}}]},'traceEvents':[" A "]}");
    json_expect(&c, "'pid':1,'name':'process_name','args':{'name':'app'}");
    json_expect(&c, "[3] 0.000001000: sched_switch: prev_comm=swapper prev_pid=0 prev_prio=0 "
                    "prev_state=R ==> next_comm=main next_pid=2 next_prio=16");
    json_expect(&c, "sched_waking: comm=main pid=2 prio=4 target_cpu=3");
    json_expect(&c, "prev_comm=main prev_pid=2 prev_prio=4 prev_state=S ==> next_comm=swapper");
    json_expect(&c, A);
    json_expect_finding(&c, TC_FOUND_SKIPPED_FTRACE, 0, 0);
}
