#include "writers/dump/writer.h"

#include <criterion/criterion.h>
#include <math.h>

#define STRING(text) (&(const tc_string)TC_STRING(text))

static void expect_line(const tc_record *record, const char *expected)
{
    tc_context context = {0};
    tc_pipeline pipeline = {.context = &context};
    tc_job job = {0};
    cr_assert_eq(tc_add_dump_writer(&pipeline), TC_OK);
    cr_assert_eq(tc_buffer_append(&job.batch.records, record, sizeof *record), TC_OK);
    cr_assert_eq(pipeline.stages[0].run(pipeline.stages[0].state, &job), TC_OK);
    cr_assert_eq(tc_buffer_append(&job.output, "", 1), TC_OK);
    cr_expect_str_eq((const char *)job.output.data, expected);
    tc_buffer_free(&job.output);
    tc_batch_free(&job.batch);
    tc_pipeline_free(&pipeline);
}

Test(dump, an_event_shows_exact_times_slots_and_escaped_text)
{
    tc_record record = tc_record_of(TC_COMPLETE);
    record.offset = 104;
    record.time = 1500;
    record.fxt.ticks = 3;
    record.as.slice.end = INT64_MAX;
    record.fxt.end_ticks = INT64_MAX;
    record.thread = (tc_thread){7, 8};
    record.fxt.thread_ref = 1;
    record.category = STRING("io");
    record.fxt.category_ref = 2;
    record.name = STRING("a\"\n\x1b");
    record.fxt.name_ref = TC_FXT_INLINE;
    expect_line(&record, "104 complete time=0.000001500 ticks=3 pid=7 tid=8@1 category=\"io\"@2 "
                         "name=\"a\\\"\\n\\x1b\" end=9223372036.854775807\n");
}

Test(dump, arguments_show_their_types)
{
    const tc_string *name = STRING("a");
    const tc_arg args[] = {
        {.name = name, .type = TC_ARG_NULL, .fxt.name_ref = 3},
        {.name = name, .type = TC_ARG_INT32, .value.i = -4},
        {.name = name, .type = TC_ARG_UINT64, .value.u = UINT64_MAX},
        {.name = name, .type = TC_ARG_DOUBLE, .value.real = 0.5},
        {.name = name, .type = TC_ARG_DOUBLE, .value.real = -INFINITY},
        {.name = name, .type = TC_ARG_STRING, .value.string = STRING("s"), .fxt.value_ref = 9},
        {.name = name, .type = TC_ARG_POINTER, .value.u = 0xbeef},
        {.name = name, .type = TC_ARG_BOOL, .value.u = 1},
        {.name = name, .type = TC_ARG_BLOB, .value.string = STRING("\x01\xff")},
        {.name = &tc_empty_string, .type = TC_ARG_UNDECODED, .value.string = STRING("\x0f")},
    };
    tc_record record = tc_record_of(TC_WAKEUP);
    record.time = -1;
    record.fxt.ticks = UINT64_MAX;
    record.thread = (tc_thread){TC_NO_PID, 5};
    record.args = args;
    record.arg_count = TC_COUNT_OF(args);
    expect_line(&record, "0 wakeup time=-0.000000001 tid=5 cpu=0 \"a\"@3=null \"a\"=int32:-4 "
                         "\"a\"=uint64:18446744073709551615 \"a\"=double:0.5 \"a\"=double:-inf "
                         "\"a\"=string:\"s\"@9 \"a\"=pointer:0xbeef \"a\"=bool:true "
                         "\"a\"=blob:[2]01ff undecoded:[1]0f\n");
}

Test(dump, what_the_format_leaves_open_is_shown)
{
    tc_record record = tc_record_of(TC_STRING_SLOT);
    record.fxt.name_ref = 4;
    record.name = &(const tc_string){.bytes = "x", .size = 1, .fxt_padding = 0x2100};
    record.fxt.leftovers =
        &(const tc_fxt_leftovers){.header_bits = 1U << 31, .spare = {(const uint8_t *)"ab", 2}};
    expect_line(&record,
                "0 string slot=4 text=\"x\"+padding:0x2100 reserved:0x80000000 spare:[2]6162\n");
}

Test(dump, a_long_payload_is_abridged)
{
    static const char bytes[1024] = {0x12};
    tc_record record = tc_record_of(TC_UNPARSED);
    record.as.blob.payload = &(const tc_string){.bytes = bytes, .size = sizeof bytes};
    expect_line(&record, "0 unparsed bytes=[1024]"
                         "1200000000000000000000000000000000000000000000000000000000000000...\n");
}

Test(dump, a_removed_record_has_no_line)
{
    const tc_record record = tc_record_of(TC_REMOVED);
    expect_line(&record, "");
}
