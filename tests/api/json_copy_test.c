#include "tests/api/harness.h"

#include <criterion/criterion.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void assert_loop_converts(const char *fixture, const char *format, uint32_t flags,
                                 const char *path)
{
    const traceconv_write_options options = {
        .size = sizeof options, .format = format, .flags = flags};
    if (traceconv_convert(fixture, NULL, path, &options, NULL) == TRACECONV_ERR_FORMAT)
        return; /* no trace, such as the README */
    traceconv_reader *reader;
    tc_buffer looped = {0};
    tc_buffer converted = api_load(path);
    cr_assert_eq(traceconv_reader_open_file(fixture, NULL, &reader), TRACECONV_OK);
    cr_assert_eq(api_pass_on(reader, NULL, &options, &looped), TRACECONV_OK);
    cr_expect(api_are_equal(&looped, &converted), "%s to %s, flags %u", fixture, format, flags);
    traceconv_reader_close(reader);
    tc_buffer_free(&looped);
    tc_buffer_free(&converted);
}

Test(api_loop, gives_what_converting_does_for_every_fixture_and_format)
{
    static const char *const formats[] = {"fxt", "json", "folded", "svg", "jsonl"};
    char path[] = "/tmp/traceconv-loop-XXXXXX";
    glob_t fixtures;
    cr_assert_eq(close(mkstemp(path)), 0);
    cr_assert_eq(glob(API_FIXTURE("*.*"), 0, NULL, &fixtures), 0);
    for (size_t i = 0; i < fixtures.gl_pathc; i++) {
        for (size_t j = 0; j < TC_COUNT_OF(formats); j++)
            assert_loop_converts(fixtures.gl_pathv[i], formats[j], 0, path);
        /* Only converting can copy packets. */
        const bool is_perfetto = strstr(fixtures.gl_pathv[i], ".pftrace") != NULL;
        assert_loop_converts(fixtures.gl_pathv[i], "perfetto",
                             is_perfetto ? TRACECONV_WRITE_SORTED : 0, path);
        assert_loop_converts(fixtures.gl_pathv[i], "json", TRACECONV_WRITE_SORTED, path);
    }
    globfree(&fixtures);
    cr_assert_eq(unlink(path), 0);
}

static void change_old(traceconv_record *record)
{
    if (!api_is_named(record, "old"))
        return;
    cr_assert_eq(traceconv_record_set_name(record, "n\"ew", 4), TRACECONV_OK);
    if (traceconv_record_get_type(record) != TRACECONV_RECORD_EVENT)
        return;
    cr_assert_eq(traceconv_record_set_time(record, 2500, 1000), TRACECONV_OK);
    cr_assert_eq(traceconv_record_set_thread(record, 7, 8), TRACECONV_OK);
    cr_assert_eq(traceconv_record_set_category(record, "c", 1), TRACECONV_OK);
    cr_assert_eq(traceconv_arg_set_integer(record, 1, -5), TRACECONV_OK);
}

Test(api_loop, a_copy_of_json_has_the_changes_and_all_else)
{
    static const char input[] =
        "[{\"ph\":\"X\",\"name\":\"old\",\"ts\":1,\"dur\":9,\"args\":{\"a\":1.50,\"b\":[]}},"
        "{\"ph\":\"M\",\"name\":\"thread_name\",\"args\":{\"name\":\"old\"}},"
        "{\"ph\":\"I\", \"ts\":0}]";
    static const char expected[] =
        "[\n{\"ph\":\"X\",\"name\":\"n\\\"ew\",\"ts\":2.500,\"dur\":1,"
        "\"args\":{\"a\":1.50,\"b\":-5},\"pid\":7,\"tid\":8,\"cat\":\"c\"},\n"
        "{\"ph\":\"M\",\"name\":\"thread_name\",\"args\":{\"name\":\"n\\\"ew\"}},\n"
        "{\"ph\":\"I\", \"ts\":0}\n]\n";
    tc_buffer trace = {0};
    cr_assert_eq(tc_buffer_append(&trace, input, strlen(input)), TC_OK);
    tc_buffer output = api_rewrite(&trace, change_old, "json", 0);
    cr_assert_eq(tc_buffer_append(&output, "", 1), TC_OK);
    cr_assert_str_eq((const char *)output.data, expected);
    tc_buffer_free(&output);
    tc_buffer_free(&trace);
}
