#include "tests/parser/json_harness.h"
#include "tests/support/mixed_trace.h"

#include <criterion/criterion.h>

static json_case c;

static void free_case(void)
{
    json_case_free(&c);
}

TestSuite(json_events, .fini = free_case);

Test(json_events, times_are_exact_however_they_are_written)
{
    json_convert(&c, "[{'ph':'X','ts':1712195496004644.123,'dur':0.001,'name':'a'," OWN "},"
                     "{'dur':'25e-1','ts':'-7.5','name':'b','tid':'2','pid':1.0,'ph':'X'}]");
    json_expect_events(&c, "{'ph':'X'," OWN ",'ts':1712195496004644.123,'name':'a','dur':0.001}\n"
                           "{'ph':'X'," OWN ",'ts':-7.500,'name':'b','dur':2.500}");
    json_expect_finding(&c, TC_FOUND_ROUNDED_TIME, 0, 0);
}

Test(json_events, rounding_leaves_a_child_within_its_parent)
{
    json_convert(&c, "[{'ph':'X','ts':0.0004,'dur':0.0104,'name':'parent'," OWN "},"
                     "{'ph':'X','ts':0.0016,'dur':0.0086,'name':'child'," OWN "}]");
    json_expect_events(&c, "{'ph':'X'," OWN ",'ts':0,'name':'parent','dur':0.011}\n"
                           "{'ph':'X'," OWN ",'ts':0.002,'name':'child','dur':0.008}");
    json_expect_finding(&c, TC_FOUND_ROUNDED_TIME, 4, 1);
}

Test(json_events, odd_lengths_times_and_phases_are_reported)
{
    json_convert(&c, "[\n{'ph':'X','ts':1,'dur':null,'name':'a'," OWN "}]");
    json_expect(&c, "'dur':0}");
    json_expect_finding(&c, TC_FOUND_NO_DURATION, 1, 2);
    json_convert(&c, "[{'ph':'X','ts':1,'dur':-1,'name':'a'," OWN "}]");
    json_expect(&c, "'dur':0}");
    json_expect_finding(&c, TC_FOUND_END_BEFORE_START, 1, 1);
    json_convert(&c, "[{'ph':'i','ts':1e18,'name':'a'," OWN "}]");
    json_expect(&c, "'ts':6917529027641081.855");
    json_expect_finding(&c, TC_FOUND_TIME_OVERFLOW, 1, 1);
    json_convert(&c, "[{'ph':'Z','ts':1,'name':'a'," OWN "}]");
    json_expect_events(&c, "{'ph':'Z'," OWN ",'ts':1,'name':'a'}");
    json_expect_finding(&c, TC_FOUND_UNKNOWN_PHASE, 1, 1);
}

Test(json_events, arguments_keep_their_types_and_nested_ones_become_strict)
{
    json_convert(&c, "[{'ph':'i','ts':1,'n\\u0061me':'\\ud83d\\ude00\\n'," OWN ",'args':{"
                     "'min':-9223372036854775808,'real':0.1,'big':1e400,'no':false,'none':null,"
                     "'path':'C:\\dir','in':{ 'a' : [ 007, -inf, 'x\ty', ], }}}]");
    json_expect_events(&c, "{'ph':'i'," OWN ",'ts':1,'name':'\xf0\x9f\x98\x80\\n','s':'t','args':{"
                           "'min':-9223372036854775808,'real':0.1,'big':'Infinity','no':false,"
                           "'none':null,'path':'C:\\\\dir','in':{'a':[7,'-Infinity','x\\ty']}}}");
    json_convert(&c, "[{'ph':'B','ts':1,'name':7," OWN ",'args':'__stripped__'}]");
    json_expect(&c, "'name':'7','args':{'args':'__stripped__'}}");
    json_convert(&c, "[\n{'ph':'B','ts':1,'name':'\\ud800'," OWN ",'args':{'a':['\xff']}}]");
    json_expect(&c, "'name':'\xef\xbf\xbd','args':{'a':['\xef\xbf\xbd']}}");
    json_expect_finding(&c, TC_FOUND_INVALID_UTF8, 1, 2);
}

Test(json_events, thread_times_and_other_keys_survive)
{
    json_convert(&c, "[{'ph':'X','ts':1,'dur':5,'tts':2,'tdur':3.5,'cname':'bad'," OWN "},"
                     "{'ph':'O','ts':9,'name':'o','id2':{ 'local':'0x3' },'dur':0," OWN "},"
                     "{'ph':'R','ts':9,'name':'r','s':'g'," OWN "}]");
    json_expect_events(&c, "{'ph':'X'," OWN ",'ts':1,'name':'','dur':5,'args':{},'cname':'bad',"
                           "'tts':2,'tdur':3.500}\n"
                           "{'ph':'O'," OWN ",'ts':9,'name':'o','args':{},'id2':{'local':'0x3'}}\n"
                           "{'ph':'R'," OWN ",'ts':9,'name':'r','s':'g'}");
}

Test(json_events, counters_take_quoted_numbers_and_any_id)
{
    json_convert(&c, "[{'ph':'C','ts':1,'name':'c','id':'12'," OWN ",'args':{'v':'2.5'}},"
                     "{'ph':'C','ts':1,'name':'c','id':'left'," OWN ",'args':{'v':'3'}}]");
    json_expect_events(&c, "{'ph':'C'," OWN ",'ts':1,'name':'c','id':'0xc','args':{'v':2.5}}\n"
                           "{'ph':'C'," OWN ",'ts':1,'name':'c[left]','args':{'v':3}}");
}

static bool spans_match(const char *begin, const char *end)
{
    c.input.size = 0;
    const char *parts[] = {"[{'ts':1,'cat':'c',", begin, "},{'ts':2,'cat':'c',", end, "}]"};
    for (size_t i = 0; i < TC_COUNT_OF(parts); i++)
        json_append(&c, parts[i]);
    json_try(&c, NULL, (tc_trial){.to = "perfetto"});
    cr_assert_eq(c.got.status, TC_OK);
    return c.got.findings[TC_FOUND_LOST_END].count == 0;
}

Test(json_events, spans_match_on_id_scope_and_process)
{
    cr_expect(spans_match("'ph':'b','pid':1,'id':'0x10'", "'ph':'e','pid':2,'id2':{'global':16}"));
    cr_expect(spans_match("'ph':'b','id':'job','scope':'s'", "'ph':'e','id':'job','scope':'s'"));
    cr_expect(!spans_match("'ph':'b','id':'job'", "'ph':'e','id':'jab'"));
    cr_expect(!spans_match("'ph':'b','id':1,'scope':'s'", "'ph':'e','id':1,'scope':'t'"));
    cr_expect(!spans_match("'ph':'b','id':9007199254740993", "'ph':'e','id':9007199254740992"));
    cr_expect(
        spans_match("'ph':'b','pid':1,'id2':{'local':1}", "'ph':'e','pid':1,'id2':{'local':1}"));
    cr_expect(
        !spans_match("'ph':'b','pid':1,'id2':{'local':1}", "'ph':'e','pid':2,'id2':{'local':1}"));
    cr_expect(spans_match("'ph':'S','id':1,'name':'a'", "'ph':'F','id':1,'name':'a'"));
    cr_expect(!spans_match("'ph':'S','id':1,'name':'a'", "'ph':'F','id':1,'name':'b'"));
}

Test(json_events, flows_match_on_id_category_and_name)
{
    json_convert(&c, "[{'ph':'s','ts':1,'id':5,'cat':'c','name':'a'," OWN "},"
                     "{'ph':'s','ts':2,'id':5,'cat':'c','name':'b'," OWN "},"
                     "{'ph':'f','ts':3,'id':5,'cat':'d','name':'a'," OWN "},"
                     "{'ph':'f','ts':4,'id':'0x5','cat':'c','name':'a','bp':'e'," OWN "},"
                     "{'ph':'f','ts':5,'id':5,'cat':'c','name':'b'," OWN "}]");
    json_expect(&c, "'ts':4,'name':'a','cat':'c','bp':'e','id':'0x1'");
    json_expect(&c, "'ts':5,'name':'b','cat':'c','id':'0x2'");
    cr_expect_eq(c.got.findings[TC_FOUND_LOST_FLOW_END].count, 1);
}

Test(json_events, a_bind_id_makes_flow_events)
{
    json_convert(&c, "[{'ph':'X','ts':1,'dur':1,'name':'a','bind_id':'x','flow_out':true," OWN "},"
                     "{'ph':'X','ts':3,'dur':1,'bind_id':'x','flow_in':1,'flow_out':true," OWN "},"
                     "{'ph':'X','ts':5,'dur':1,'bind_id':'x','flow_in':true," OWN "}]");
    json_expect(&c, "{'ph':'s'," OWN ",'ts':1,'name':'a','cat':'','id':'0x1'}");
    json_expect(&c, "{'ph':'t'," OWN ",'ts':3,'name':'a','cat':'','id':'0x1'}");
    json_expect(&c, "{'ph':'f'," OWN ",'ts':5,'name':'a','cat':'','bp':'e','id':'0x1'}");
}

Test(json_events, ids_that_are_names_give_threads_of_their_own)
{
    json_convert(&c, "[{'ph':'R','ts':1,'pid':'gpu','tid':'stream'},"
                     "{'ph':'R','ts':2,'pid':1,'tid':'stream'},{'ph':'R','ts':3,'pid':1},"
                     "{'ph':'R','ts':4,'pid':'gpu','tid':'stream'},"
                     "{'ph':'M','pid':'gpu','name':'process_name','args':{'name':'GPU 0'}}]");
    json_expect_events(
        &c, "{'ph':'R','pid':2147483647,'tid':2147483647,'ts':1,'name':''}\n"
            "{'ph':'R','pid':1,'tid':2147483646,'ts':2,'name':''}\n"
            "{'ph':'R','pid':1,'tid':1,'ts':3,'name':''}\n"
            "{'ph':'R','pid':2147483647,'tid':2147483647,'ts':4,'name':''}\n"
            "{'ph':'M','pid':2147483647,'tid':2147483647,'name':'thread_name','args':{'name':'"
            "stream'}}\n"
            "{'ph':'M','pid':1,'tid':2147483646,'name':'thread_name','args':{'name':'stream'}}\n"
            "{'ph':'M','pid':2147483647,'name':'process_name','args':{'name':'GPU 0'}}");
    cr_expect_eq(c.got.findings[TC_FOUND_RENUMBERED].count, 0);
}

Test(json_events, what_the_writer_makes_of_other_records_reads_back_as_them)
{
    static const char events[] =
        "{'ph':'i'," OWN ",'ts':1,'name':'log','s':'t','args':{'message':'hi'}}\n"
        "{'ph':'i'," OWN ",'ts':2,'name':'backtrace','s':'t','args':{'frames':['0x10','f']}}\n"
        "{'ph':'M'," OWN ",'ts':3,'name':'module','args':{'id':1,'name':'m','build_id':'0aff'}}\n"
        "{'ph':'M'," OWN ",'ts':4,'name':'mapping','args':{'module':1,'start':'0x1000',"
        "'size':'0x20','module_address':'0x0','flags':5}}\n"
        "{'ph':'M','pid':1,'name':'userspace_object','args':{'type':'pointer','id':'0x8',"
        "'name':'u','args':{'a':1}}}\n"
        "{'ph':'i','ts':5,'name':'buffer full: records were "
        "dropped','s':'g','args':{'provider':3}}\n"
        "{'ph':'M','pid':1,'name':'module','args':{'id':'not ours'}}";
    static const tc_record_kind kinds[] = {TC_LOG,     TC_BACKTRACE,        TC_MODULE,
                                           TC_MAPPING, TC_USERSPACE_OBJECT, TC_BUFFER_FULL,
                                           TC_METADATA};
    json_convert(&c, events);
    json_expect_events(&c, events);
    tc_try_reading(&c.got, &c.input, (tc_trial){0});
    for (size_t i = 0; i < TC_COUNT_OF(kinds); i++)
        cr_expect_eq(tc_seen_at(&c.got, i)->kind, kinds[i], "record %zu", i);
}

Test(json_events, all_that_the_writer_gives_is_read_without_damage)
{
    for (uint64_t seed = 0; seed < 4; seed++) {
        tc_make_mixed_trace(&c.input, seed, 2000);
        tc_try_converting(&c.got, &c.input, (tc_trial){.to = "json"});
        tc_buffer_swap(&c.input, &c.got.output);
        tc_try_reading(&c.got, &c.input, (tc_trial){.batch_size = 1000});
        cr_expect_eq(tc_count_findings(&c.got, TC_DAMAGE), 0);
        cr_expect_gt(tc_seen_count(&c.got), 1000);
        for (size_t i = 1; i < tc_seen_count(&c.got); i++)
            cr_assert_leq(tc_seen_at(&c.got, i - 1)->offset, tc_seen_at(&c.got, i)->offset);
    }
}
