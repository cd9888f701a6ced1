/* What only JSON and Perfetto input can bring, in each output. */
#include "tests/support/json.h"
#include "tests/support/perfetto_text.h"
#include "tests/support/trial.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define ON_MAIN "'pid':10,'tid':11"

enum {
    FXT_STRING_SLOT_COUNT = 32767,
    FXT_THREAD_SLOT_COUNT = 255,
    FXT_LONGEST_STRING = 32000,
};

static tc_buffer input;
static tc_outcome written;
static tc_outcome read_back;
static tc_perfetto_text perfetto;
static cJSON *document;

static void free_all(void)
{
    tc_buffer_free(&input);
    tc_outcome_free(&written);
    tc_outcome_free(&read_back);
    cJSON_Delete(document);
}

TestSuite(other_formats, .fini = free_all);

/* JSON in this file is written with ' for ". */
static void requote(char *text)
{
    for (char *at = text; (at = strchr(at, '\'')) != NULL;)
        *at = '"';
}

TC_PRINTF(1, 2) static void add(const char *format, ...)
{
    char text[512];
    va_list values;
    va_start(values, format);
    const size_t size = (size_t)vsnprintf(text, sizeof text, format, values);
    va_end(values);
    requote(text);
    if (size >= sizeof text || tc_buffer_append(&input, text, size) != TC_OK)
        cr_assert_fail("no room for %s", text);
}

static void add_numbered_args(const char *phase, unsigned count)
{
    add("[{'ph':'%s','ts':1,'name':'many'," ON_MAIN ",'args':{'a0':0", phase);
    for (unsigned i = 1; i < count; i++)
        add(",'a%u':%u", i, i);
    add("}}]");
}

static void to_json(bool sort)
{
    tc_try_converting(&written, &input, (tc_trial){.to = "json", .stream = !sort, .repair = true});
    cJSON_Delete(document);
    document = tc_parse_json(&written.output);
}

static void to_perfetto(void)
{
    tc_try_converting(&written, &input, (tc_trial){.to = "perfetto"});
    perfetto = (tc_perfetto_text){0};
    tc_show_perfetto(&written.output, &perfetto);
}

/* The FXT must be sound. It is then read as records, or as the JSON that it converts to. */
static void to_fxt_records(void)
{
    tc_try_converting(&written, &input, (tc_trial){.to = "fxt"});
    tc_try_reading(&read_back, &written.output, (tc_trial){0});
    cr_expect_eq(tc_count_findings(&read_back, TC_DAMAGE), 0);
    cr_expect_eq(tc_count_findings(&read_back, TC_QUIRK), 0);
}

static void to_fxt(void)
{
    to_fxt_records();
    tc_try_converting(&read_back, &written.output, (tc_trial){.to = "json"});
    cJSON_Delete(document);
    document = tc_parse_json(&read_back.output);
}

static const cJSON *member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static bool has_members(const cJSON *object, const cJSON *wanted)
{
    for (const cJSON *each = wanted->child; each; each = each->next) {
        if (!cJSON_Compare(member(object, each->string), each, true))
            return false;
    }
    return true;
}

static cJSON *parse(const char *quoted)
{
    char *text = strdup(quoted);
    cr_assert_not_null(text);
    requote(text);
    cJSON *value = cJSON_Parse(text);
    free(text);
    cr_assert_not_null(value, "%s", quoted);
    return value;
}

/* The one event that has all these members. */
static const cJSON *expect_event(const char *members)
{
    cJSON *wanted = parse(members);
    const cJSON *found = NULL;
    size_t count = 0;
    for (const cJSON *event = tc_json_events(document)->child; event; event = event->next) {
        if (has_members(event, wanted)) {
            found = event;
            count++;
        }
    }
    cJSON_Delete(wanted);
    cr_assert_eq(count, 1, "%zu of %s in %.2000s", count, members,
                 cJSON_PrintUnformatted(document));
    return found;
}

static void expect_top_level(const char *members)
{
    cJSON *wanted = parse(members);
    cr_expect(has_members(document, wanted), "no %s in %s", members, written.output.data);
    cJSON_Delete(wanted);
}

static void expect_found(tc_finding finding, uint64_t count)
{
    cr_expect_eq(written.findings[finding].count, count, "%s is counted %" PRIu64 " times",
                 tc_finding_describe(finding)->key, written.findings[finding].count);
}

static void expect_no_loss(void)
{
    cr_expect_eq(tc_count_findings(&written, TC_LOSS), 0);
}

static void expect_perfetto(const char *events)
{
    cr_expect_str_eq(perfetto.events.chars, events);
}

Test(other_formats, a_nested_argument_is_text_only_in_fxt)
{
    add("[{'ph':'i','ts':1,'name':'n'," ON_MAIN ",'args':{'in':{'list': [1, 2.5, null]}}}]");
    to_json(false);
    expect_event("{'args':{'in':{'list':[1,2.5,null]}}}");
    expect_no_loss();
    to_perfetto();
    expect_perfetto("1000 [10/11] instant n in={\"list\":[1,2.5,null]}\n");
    expect_no_loss();
    to_fxt();
    expect_event("{'args':{'in':'{\\'list\\':[1,2.5,null]}'}}");
    expect_found(TC_FOUND_FOLDED, 1);
}

#define FOURTEEN_ARGS                                                                              \
    "'a0':0,'a1':1,'a2':2,'a3':3,'a4':4,'a5':5,'a6':6,'a7':7,'a8':8,'a9':9,'a10':10,'a11':11,"     \
    "'a12':12,'a13':13"

Test(other_formats, fifteen_arguments_fit_in_fxt)
{
    add_numbered_args("i", 15);
    to_fxt();
    expect_event("{'args':{" FOURTEEN_ARGS ",'a14':14}}");
    expect_no_loss();
}

Test(other_formats, sixteen_arguments_are_folded_only_in_fxt)
{
    add_numbered_args("i", 16);
    to_json(false);
    expect_event("{'args':{" FOURTEEN_ARGS ",'a14':14,'a15':15}}");
    expect_no_loss();
    to_perfetto();
    expect_perfetto("1000 [10/11] instant many a0=0 a1=1 a2=2 a3=3 a4=4 a5=5 a6=6 a7=7 a8=8 a9=9 "
                    "a10=10 a11=11 a12=12 a13=13 a14=14 a15=15\n");
    expect_no_loss();
    to_fxt();
    expect_event("{'args':{" FOURTEEN_ARGS ",'more':'{\\'a14\\':14,\\'a15\\':15}'}}");
    expect_found(TC_FOUND_FOLDED, 1);
}

Test(other_formats, a_counter_of_many_series_is_several_fxt_events)
{
    add_numbered_args("C", 17);
    to_fxt();
    expect_event("{'ph':'C','ts':1,'name':'many','args':{" FOURTEEN_ARGS ",'a14':14}}");
    expect_event("{'ph':'C','ts':1,'name':'many','args':{'a15':15,'a16':16}}");
    expect_no_loss();
}

Test(other_formats, thread_times_are_keys_in_json_and_arguments_in_fxt)
{
    add("[{'ph':'X','ts':1,'dur':2,'tts':5.001,'tdur':1.5,'name':'x'," ON_MAIN ",'args':{'a':1}}]");
    to_json(false);
    expect_event("{'ph':'X','tts':5.001,'tdur':1.5,'args':{'a':1}}");
    to_perfetto();
    expect_perfetto("1000 [10/11] begin x a=1 cpu=5001\n"
                    "3000 [10/11] end cpu=6501\n");
    to_fxt();
    expect_event("{'name':'x','args':{'a':1,'thread_time_ns':5001,'thread_end_time_ns':6501}}");
}

Test(other_formats, a_begin_and_its_end_keep_both_thread_times)
{
    add("[{'ph':'B','ts':4,'tts':7,'name':'b'," ON_MAIN "},{'ph':'E','ts':6,'tts':8," ON_MAIN "}]");
    to_json(false);
    expect_event("{'ph':'B','tts':7}");
    expect_event("{'ph':'E','tts':8}");
    to_perfetto();
    expect_perfetto("4000 [10/11] begin b cpu=7000\n"
                    "6000 [10/11] end cpu=8000\n");
    to_fxt();
    expect_event("{'ph':'B','args':{'thread_time_ns':7000}}");
    expect_event("{'ph':'E','args':{'thread_end_time_ns':8000}}");
}

Test(other_formats, phases_that_only_json_has_are_instants_elsewhere)
{
    add("[{'ph':'P','ts':1,'name':'p'," ON_MAIN "},{'ph':'N','ts':2,'name':'n','id':'0xa'," ON_MAIN
        "},{'ph':'O','ts':3,'name':'o','id':'0xa'," ON_MAIN ",'args':{'snapshot':1}},"
        "{'ph':'D','ts':4,'name':'d','id':'0xa'," ON_MAIN "}]");
    to_json(false);
    expect_event("{'ph':'P','ts':1,'name':'p'}");
    expect_event("{'ph':'N','ts':2,'name':'n','id':'0xa'}");
    expect_event("{'ph':'O','ts':3,'name':'o','id':'0xa','args':{'snapshot':1}}");
    expect_event("{'ph':'D','ts':4,'name':'d','id':'0xa'}");
    to_perfetto();
    expect_perfetto("1000 [10/11] instant p\n2000 [10/11] instant n\n"
                    "3000 [10/11] instant o snapshot=1\n4000 [10/11] instant d\n");
    to_fxt();
    cr_expect_eq(tc_count_json_events(document, "i"), 4);
    expect_event("{'ph':'i','ts':3,'name':'o','args':{'snapshot':1}}");
}

Test(other_formats, other_keys_and_metadata_are_kept_in_json_and_counted_elsewhere)
{
    add("{'distributedInfo':{'rank':3},'traceEvents':["
        "{'ph':'M','name':'thread_sort_index'," ON_MAIN ",'args':{'sort_index':-1}},"
        "{'ph':'i','ts':1,'name':'n','cname':'good'," ON_MAIN "}],'traceName':'t'}");
    for (int sort = 0; sort < 2; sort++) {
        to_json(sort);
        expect_top_level("{'distributedInfo':{'rank':3},'traceName':'t'}");
        expect_event("{'ph':'M','name':'thread_sort_index'," ON_MAIN ",'args':{'sort_index':-1}}");
        expect_event("{'name':'n','cname':'good'}");
        expect_no_loss();
    }
    to_perfetto();
    expect_perfetto("1000 [10/11] instant n\n");
    expect_found(TC_FOUND_LOST_JSON_KEY, 3);
    to_fxt();
    cr_expect_null(member(expect_event("{'name':'n'}"), "args"));
    expect_found(TC_FOUND_LOST_JSON_KEY, 4);
}

Test(other_formats, a_key_that_an_event_repeats_is_written_once)
{
    add("[{'ph':'i','ts':1,'cname':'bad','sf':1,'cname':'good'," ON_MAIN "}]");
    to_json(false);
    expect_event("{'cname':'good','sf':1}");
    cr_expect_null(strstr((const char *)written.output.data, "bad"));
}

#define SAMPLES                                                                                    \
    "'samples':[{'ts':2," ON_MAIN ",'sf':2}],"                                                     \
    "'stackFrames':{'1':{'name':'main'},'2':{'name':'work','parent':'1'}}"

Test(other_formats, a_sample_keeps_its_named_frames)
{
    add("{'traceEvents':[]," SAMPLES "}");
    to_json(false);
    expect_top_level("{" SAMPLES "}");
    cr_expect_eq(tc_count_json_events(document, "i"), 0);
    to_perfetto();
    expect_perfetto("2000 [10/11] sample main work\n");
    to_fxt();
    expect_event("{'ph':'i','ts':2,'name':'backtrace'," ON_MAIN
                 ",'args':{'frames':'[\\'work\\',\\'main\\']'}}");
    expect_found(TC_FOUND_FOLDED, 1);
}

Test(other_formats, a_flow_end_can_bind_to_the_next_slice)
{
    add("[{'ph':'X','ts':1,'dur':4,'name':'from'," ON_MAIN "},"
        "{'ph':'s','ts':2,'id':7,'name':'hop'," ON_MAIN "},"
        "{'ph':'f','ts':3,'id':7,'name':'hop'," ON_MAIN "},"
        "{'ph':'X','ts':8,'dur':1,'name':'to'," ON_MAIN "}]");
    to_json(false);
    cr_expect_null(member(expect_event("{'ph':'f','ts':3}"), "bp"));
    to_perfetto();
    expect_perfetto("1000 [10/11] begin from out1\n5000 [10/11] end\n"
                    "8000 [10/11] begin to in1\n9000 [10/11] end\n");
    to_fxt();
    expect_event("{'ph':'f','ts':8,'bp':'e'}");
}

Test(other_formats, an_id_can_be_used_again_while_its_end_waits_for_a_slice)
{
    add("[{'ph':'X','ts':1,'dur':2,'name':'post 1'," ON_MAIN "},{'ph':'s','ts':2,'id':7," ON_MAIN
        "},{'ph':'f','ts':4,'id':7,'pid':10,'tid':12},"
        "{'ph':'X','ts':5,'dur':2,'name':'post 2'," ON_MAIN "},{'ph':'s','ts':6,'id':7," ON_MAIN
        "},{'ph':'X','ts':8,'dur':1,'name':'run 1','pid':10,'tid':12},"
        "{'ph':'f','ts':10,'id':7,'pid':10,'tid':12},"
        "{'ph':'X','ts':11,'dur':1,'name':'run 2','pid':10,'tid':12}]");
    to_perfetto();
    expect_perfetto("1000 [10/11] begin post 1 out1\n3000 [10/11] end\n"
                    "5000 [10/11] begin post 2 out2\n7000 [10/11] end\n"
                    "8000 [10/12] begin run 1 in1\n9000 [10/12] end\n"
                    "11000 [10/12] begin run 2 in2\n12000 [10/12] end\n");
    to_fxt();
    expect_event("{'ph':'s','ts':2,'id':'0x1'}");
    expect_event("{'ph':'f','ts':8,'id':'0x1'}");
    expect_event("{'ph':'s','ts':6,'id':'0x2'}");
    expect_event("{'ph':'f','ts':11,'id':'0x2'}");
}

Test(other_formats, a_flow_that_begins_again_has_another_id_in_fxt)
{
    static const char phases[] = "ssfsf";
    add("[{'ph':'X','ts':0,'dur':9," ON_MAIN "}");
    for (unsigned i = 0; phases[i]; i++)
        add(",{'ph':'%c','ts':%u,'id':7,'bp':'e'," ON_MAIN "}", phases[i], i + 1);
    to_fxt_records();
    tc_try_converting(&read_back, &written.output, (tc_trial){.to = "dump"});
    uint64_t ids[sizeof phases - 1];
    const char *at = strstr((const char *)read_back.output.data, "flow_begin");
    for (size_t i = 0; i < TC_COUNT_OF(ids); i++) {
        cr_assert(at && (at = strstr(at + 1, " id=")));
        ids[i] = strtoull(at + strlen(" id="), NULL, 10);
    }
    cr_expect(ids[1] == ids[2] && ids[3] == ids[4]);
    cr_expect(ids[1] != ids[0] && ids[3] != ids[0]);
}

#define SPAN(phase, time, name)                                                                    \
    "{'ph':'" phase "','ts':" #time ",'name':'" name "','cat':'c','id':1," ON_MAIN "},"

Test(other_formats, an_async_end_goes_by_its_name_or_closes_the_innermost_span)
{
    add("[" SPAN("b", 1, "outer") SPAN("b", 2, "middle") SPAN("b", 3, "inner")
            SPAN("e", 4, "stranger") SPAN("e", 5, "middle") SPAN("e", 6, "") SPAN("e", 7, ""));
    to_perfetto();
    expect_perfetto("1000 [10/outer] begin c:outer\n2000 [10/outer] begin c:middle\n"
                    "3000 [10/inner] begin c:inner\n5000 [10/outer] end\n"
                    "6000 [10/inner] end\n7000 [10/outer] end\n");
    expect_found(TC_FOUND_LOST_END, 1);
    to_fxt();
    expect_found(TC_FOUND_LOST_END, 1);
    expect_event("{'ph':'e','ts':6,'name':'inner'}");
    expect_event("{'ph':'e','ts':7,'name':'outer'}");
}

Test(other_formats, a_process_or_thread_with_only_a_name_gets_a_free_id)
{
    add("[{'ph':'i','ts':1,'name':'n','pid':'Spans','tid':'stream 7'}]");
    for (int is_fxt = 0; is_fxt < 2; is_fxt++) {
        if (is_fxt)
            to_fxt();
        else
            to_json(false);
        expect_event("{'name':'n','pid':2147483647,'tid':2147483647}");
        expect_event("{'name':'process_name','pid':2147483647,'args':{'name':'Spans'}}");
        expect_event("{'name':'thread_name','tid':2147483647,'args':{'name':'stream 7'}}");
        expect_no_loss();
    }
    to_perfetto();
    cr_expect_str_eq(perfetto.names.chars,
                     "2147483647/2147483647 'stream 7' ''\n2147483647 'Spans' ''\n");
    expect_no_loss();
}

static void expect_shift(uint64_t nanoseconds)
{
    expect_found(TC_FOUND_SHIFTED, 1);
    cr_expect_eq(written.findings[TC_FOUND_SHIFTED].amount, nanoseconds);
}

Test(other_formats, negative_times_move_the_whole_trace)
{
    add("[{'ph':'i','ts':3,'name':'late'," ON_MAIN "},"
        "{'ph':'X','ts':-2.5,'dur':4,'name':'early'," ON_MAIN "}]");
    to_json(false);
    expect_event("{'name':'early','ts':-2.5,'dur':4}");
    expect_found(TC_FOUND_NEGATIVE_TIME, 1);
    to_json(true);
    expect_event("{'name':'early','ts':0,'dur':4}");
    expect_top_level("{'metadata':{'traceconv_time_offset_ns':-2500}}");
    to_perfetto();
    expect_perfetto("0 [10/11] begin early\n4000 [10/11] end\n5500 [10/11] instant late\n");
    expect_shift(2500);
    to_fxt();
    expect_event("{'name':'early','ts':0,'dur':4}");
    expect_event("{'name':'late','ts':5.5}");
    expect_shift(2500);
}

Test(other_formats, a_recorded_offset_is_added_back_or_recorded_again)
{
    add("{'traceEvents':[{'ph':'i','ts':1,'name':'n'," ON_MAIN "}],"
        "'metadata':{'traceconv_time_offset_ns':5000}}");
    to_json(false);
    expect_event("{'name':'n','ts':1}");
    expect_top_level("{'metadata':{'traceconv_time_offset_ns':5000}}");
    to_json(true);
    expect_event("{'name':'n','ts':6}");
    to_perfetto();
    expect_perfetto("6000 [10/11] instant n\n");
    to_fxt();
    expect_event("{'name':'n','ts':6}");
}

Test(other_formats, fxt_has_parents_first_and_overlaps_on_a_labelled_thread)
{
    add("[{'ph':'M','name':'thread_name'," ON_MAIN ",'args':{'name':'main'}},"
        "{'ph':'X','ts':3,'dur':4,'name':'overlap'," ON_MAIN "},"
        "{'ph':'X','ts':1,'dur':1,'name':'child'," ON_MAIN "},"
        "{'ph':'X','ts':1,'dur':4,'name':'parent'," ON_MAIN "}]");
    to_fxt();
    const cJSON *parent = expect_event("{'name':'parent','ts':1,'dur':4," ON_MAIN "}");
    cr_expect_eq(parent->next, expect_event("{'name':'child','ts':1,'dur':1," ON_MAIN "}"));
    const cJSON *moved = expect_event("{'name':'overlap','ts':3,'dur':4,'pid':10}");
    const cJSON *label = expect_event("{'pid':10,'args':{'name':'main (overlap 1)'}}");
    cr_expect_eq(member(moved, "tid")->valueint, member(label, "tid")->valueint);
    cr_expect_neq(member(moved, "tid")->valueint, 11);
    expect_found(TC_FOUND_OVERLAP, 1);
}

/* A name that is `size` bytes long and ends in a letter of two bytes. */
static void add_long_name(size_t size)
{
    add("{'ph':'i','ts':%zu," ON_MAIN ",'name':'", size);
    for (size_t i = 0; i < size - 2; i++)
        add("x");
    add("\xc3\xa9'},");
}

Test(other_formats, a_long_string_is_cut_between_letters_only_in_fxt)
{
    add("[");
    add_long_name(FXT_LONGEST_STRING);
    add_long_name(FXT_LONGEST_STRING + 1);
    to_json(false);
    cr_expect_eq(strlen(member(expect_event("{'ts':32001}"), "name")->valuestring), 32001);
    expect_no_loss();
    to_fxt();
    cr_expect_eq(strlen(member(expect_event("{'ts':32000}"), "name")->valuestring), 32000);
    const char *cut = member(expect_event("{'ts':32001}"), "name")->valuestring;
    cr_expect(strlen(cut) == 31999 && strspn(cut, "x") == 31999);
    expect_found(TC_FOUND_SHORTENED, 1);
}

/* One name and thread keep coming back, and so lose their slots while in use. The others go round
 * twice, so that each is needed again after it has lost its slot. */
enum {
    NAME_COUNT = FXT_STRING_SLOT_COUNT + 100,
    THREAD_COUNT = FXT_THREAD_SLOT_COUNT + 10,
    EVENT_COUNT = 2 * NAME_COUNT + 1000,
    FAVOURITE_EVERY = 100,
};

static unsigned number_at(unsigned time)
{
    return time % FAVOURITE_EVERY == 0 ? 0 : time % (NAME_COUNT + NAME_COUNT / FAVOURITE_EVERY);
}

static bool is_as_written(const tc_seen *event, unsigned time)
{
    char name[sizeof event->name];
    (void)snprintf(name, sizeof name, "n%u", number_at(time));
    return event->time == 1000 * (int64_t)time && strcmp(event->name, name) == 0 &&
           event->thread.pid == 10 && event->thread.tid == 100 + number_at(time) % THREAD_COUNT;
}

Test(other_formats, fxt_slots_are_recycled_for_any_number_of_names_and_threads)
{
    add("[");
    for (unsigned time = 0; time < EVENT_COUNT; time++)
        add("{'ph':'i','ts':%u,'name':'n%u','pid':10,'tid':%u},", time, number_at(time),
            100 + number_at(time) % THREAD_COUNT);
    to_fxt_records();
    unsigned events = 0;
    unsigned definitions = 0;
    for (size_t i = 0; i < tc_seen_count(&read_back); i++) {
        const tc_seen *seen = tc_seen_at(&read_back, i);
        definitions += seen->kind == TC_STRING_SLOT;
        if (seen->kind == TC_INSTANT && !is_as_written(seen, events++))
            cr_assert_fail("event %u is %s", events - 1, seen->name);
    }
    cr_expect_eq(events, EVENT_COUNT);
    cr_expect_gt(definitions, NAME_COUNT);
    expect_no_loss();
}
