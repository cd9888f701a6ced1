/* V8's profiles and speedscope's files. */
#include "tests/support/profiles.h"

#define NODE(id, name, more) "{'id':" #id ",'callFrame':{'functionName':'" name "'}" more "}"
#define NODES                                                                                      \
    "'nodes':[" NODE(1, "(root)", ",'children':[2]") "," NODE(3, "b", "") "," NODE(                \
        2, "a", ",'children':[3]") "]"
#define CPU " cpu/nanoseconds="

Test(v8, a_sample_lasts_until_the_next)
{
    EXPECT_PROFILE("{" NODES ",'startTime':10.5,'endTime':99,'samples':[2,3,1],"
                   "'timeDeltas':[1,2,4]}",
                   "11500 a" CPU "2000\n13500 a;b" CPU "4000\n17500 (root)" CPU "3000\n", "");
    EXPECT_PROFILE("{'profile':{'timeDeltas':[1],'samples':[3],'endTime':9,'x':[[{}]]," NODES "}}",
                   "1000 a;b" CPU "8000\n", "");
}

Test(v8, samples_are_put_in_time_order)
{
    EXPECT_PROFILE("{" NODES ",'samples':[2,3,2],'timeDeltas':[5,-2,4]}",
                   "3000 a;b" CPU "2000\n5000 a" CPU "2000\n7000 a" CPU "2000\n", "");
}

Test(v8, lines_and_columns_count_from_one)
{
    EXPECT_PROFILE("{'nodes':[{'id':1,'callFrame':{'functionName':'','url':'a\\/b.js',"
                   "'lineNumber':0,'columnNumber':4}},{'id':2,'parent':1,'callFrame':{"
                   "'functionName':'\\ud800','url':null,'lineNumber':-1,'columnNumber':'x'}}],"
                   "'samples':[2],'timeDeltas':[0]}",
                   "0 (anonymous)@a/b.js:1:5;\xef\xbf\xbd" CPU "1000000\n", "invalid_utf8=1");
}

Test(v8, the_old_form_nests_its_nodes)
{
    EXPECT_PROFILE("{'head':{'functionName':'(root)','children':[{'functionName':'a','url':'u',"
                   "'lineNumber':3,'columnNumber':2,'children':[],'id':2}],'id':1},'startTime':1,"
                   "'samples':[2,2],'timestamps':[1000001,1000003,1000009]}",
                   "1000001000 a@u:3:2" CPU "2000\n1000003000 a@u:3:2" CPU "6000\n", "");
}

Test(v8, without_samples_the_nodes_give_totals)
{
    EXPECT_PROFILE("{'head':{'callFrame':{'functionName':'a'},'id':1,'selfSize':64},"
                   "'samples':[{'size':64}]}",
                   "- a space/bytes=64\n", "");
    EXPECT_PROFILE("{'nodes':[" NODE(1, "a", ",'hitCount':3") ",{'id':2,'callF",
                   "- a samples/count=3\n", "cut_record=1");
}

Test(v8, a_broken_tree_keeps_each_sample)
{
    EXPECT_PROFILE("{'nodes':[" NODE(1, "a", ",'children':[2]") "," NODE(
                       2, "b", ",'children':[1,5]") ",{}],'samples':[2,5,9],'timeDeltas':[1,1,1]}",
                   "1000 a;b" CPU "1000\n2000 a;b;<node 5>" CPU "1000\n3000 <node 9>" CPU "1000\n",
                   "broken_stack=5");
}

Test(v8, missing_times_are_estimated)
{
    EXPECT_PROFILE("{" NODES ",'startTime':0,'endTime':8,'samples':[2,3,2],'timeDeltas':[2,1",
                   "2000 a" CPU "2000\n4000 a;b" CPU "2000\n6000 a" CPU "2000\n",
                   "cut_record=1 uneven_lists=2");
    EXPECT_PROFILE("{" NODES ",'samples':[2,3],'timeDeltas':[null]}",
                   "0 a" CPU "1000000\n1000000 a;b" CPU "1000000\n", "bad_sample=1 uneven_lists=1");
}

Test(v8, reading_goes_on_after_damage)
{
    EXPECT_PROFILE(
        "{'nodes':[" NODE(1, "a", ",'children':[2,3]") ",{'id':2,'call?%,{'line':1}]}," NODE(
            3, "c", "") "],'samples':[3,?],'timeDeltas':[1,1]} and more",
        "1000 a;c" CPU "1000000\n", "unparsed=3");
}

#define EVENT(name, pid, tid, ts, data)                                                            \
    "{'ph':'P','name':'" name "','id':'0x1','pid':" #pid ",'tid':" #tid ",'ts':" #ts               \
    ",'args':{" data "}},"

Test(v8, chunks_join_the_profile_of_their_process_and_id_on_its_thread)
{
    EXPECT_PROFILE(
        "[" EVENT("ProfileChunk", 7, 9, 30,
                  "'data':{'cpuProfile':{'samples':[3]},'timeDeltas':[4]}")
            EVENT("ProfileChunk", 7, 9, 20,
                  "'data':{'cpuProfile':{" NODES ",'samples':[2]},'timeDeltas':[1]}")
                EVENT("ProfileChunk", 7, 9, 40, "") EVENT("ProfileChunk", 7, 9, 40, "'data':1")
                    EVENT("Profile", 7, 8, 10, "'data':{'startTime':900}")
                        EVENT("ProfileChunk", 5, 6, 50,
                              "'data':{'cpuProfile':{'samples':[2]},'timeDeltas':[1]}") "]",
        "11000 7/8 a" CPU "4000\n15000 7/8 a;b" CPU "4000\n51000 5/6 <node 2>" CPU "1000000\n",
        "faulty_profile=1");
}

Test(v8, one_event_can_hold_a_whole_profile)
{
    EXPECT_PROFILE("[{'ph':'I','name':'CpuProfile','pid':1,'tid':2,'ts':99,'args':{'data':{"
                   "'cpuProfile':{" NODES ",'startTime':5,'samples':[3],'timeDeltas':[1]}}}}]",
                   "6000 1/2 a;b" CPU "1000000\n", "");
}

Test(json_samples, a_weight_is_named_by_its_sample)
{
    EXPECT_PROFILE("{'traceEvents':[],'stackFrames':{'1':{'name':'f'}},'samples':["
                   "{'ts':1,'pid':1,'tid':2,'sf':1,'name':'cycles','weight':500},"
                   "{'ts':2,'pid':1,'tid':2,'sf':1,'name':'','weight':'1'},"
                   "{'ts':3,'pid':1,'tid':2,'sf':1,'weight':2.5}]}",
                   "1000 1/2 f cycles/count=500\n2000 1/2 f\n3000 1/2 f samples/count=3\n",
                   "rounded_weight=1");
}

#define SHARED                                                                                     \
    "'shared':{'frames':[{'name':'a','file':'f','line':2,'col':3},{'name':'b','col':null}]}"
#define FILE_OF(profile) "{'profiles':[{" profile "}]," SHARED "}"
#define AT(type, at, frame) "{'type':'" type "','at':" #at ",'frame':" #frame "}"

Test(speedscope_input, samples_in_a_unit_of_time_follow_each_other)
{
    EXPECT_PROFILE(FILE_OF("'samples':[[0,1],[],[1]],'weights':[0.01,1,0.07],'unit':'seconds',"
                           "'startValue':1,'type':'sampled'"),
                   "1000000000 a@f:2:3;b time/nanoseconds=10000000\n"
                   "2010000000 b time/nanoseconds=70000000\n",
                   "");
}

Test(speedscope_input, a_file_may_be_edited)
{
    EXPECT_PROFILE(
        "// the slow run\n" FILE_OF("'unit':'none','samples':[[1.0,'1',],],'weights':[2.0]"),
        "- b;b samples/count=2\n", "");
}

Test(speedscope_input, other_units_give_totals)
{
    EXPECT_PROFILE(FILE_OF("'unit':'bytes','samples':[[1],[1]],'weights':[8,-2.5]"),
                   "- b space/bytes=8\n- b space/bytes=-2\n", "rounded_weight=1");
    EXPECT_PROFILE(FILE_OF("'unit':'none','events':[" AT("O", 2, 1) "," AT("O", 3, 1) "," AT(
                       "C", 7, 1) "," AT("C", 7, 1) "]"),
                   "- b samples/count=1\n- b;b samples/count=4\n", "");
}

Test(speedscope_input, events_are_slices)
{
    EXPECT_PROFILE(FILE_OF("'events':[" AT("O", 1, 0) "," AT("O", 1, 1) "," AT("C", 1, 1) "," AT(
                       "C", 2.5, 0) "],'unit':'microseconds'"),
                   "1000 B a\n1000 B b\n1000 E\n2500 E\n", "");
}

Test(speedscope_input, a_time_out_of_range_is_the_furthest_there_is)
{
    EXPECT_PROFILE(
        FILE_OF("'unit':'seconds','events':[" AT("O", -1e30, 1) "," AT("C", 1e30, 1) "]"),
        "-9223372036854775806 B b\n9223372036854775806 E\n", "time_overflow=2");
}

Test(speedscope_input, what_is_wrong_is_told_and_the_rest_is_kept)
{
    EXPECT_PROFILE(FILE_OF("'unit':'none','samples':[[0,2],[-5],[1]],'weights':['x',4]"),
                   "- a@f:2:3;<frame 2> samples/count=0\n- <frame -1> samples/count=4\n"
                   "- b samples/count=4\n",
                   "broken_stack=2 bad_sample=1 uneven_lists=1");
    EXPECT_PROFILE(FILE_OF("'unit':'nanoseconds','events':[" AT("C", 1, 0) "," AT("O", 5, 7) "," AT(
                       "X", 6, 0) ",{'type':'C'},{'at'?," AT("C", 4, 1) "]"),
                   "5 B <frame 7>\n5 E\n", "unparsed=1 broken_stack=1 bad_sample=5");
    EXPECT_PROFILE("{" SHARED ",'profiles':[{'unit':'none','weights':[3,4],'samples':[[1],[0,",
                   "- b samples/count=3\n", "cut_record=1");
    EXPECT_PROFILE("{'$schema':'speedscope','profiles':[]}\x1a", "", "");
}
