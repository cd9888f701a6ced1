#include "tests/api/harness.h"
#include "tests/support/faults.h"

#include <criterion/criterion.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[] = "/tmp/traceconv-api-XXXXXX";
static char path[sizeof folder + 16];

static void make_folder(void)
{
    cr_assert_not_null(mkdtemp(folder));
    (void)snprintf(path, sizeof path, "%s/out.json", folder);
}

/* Fails if a draft was left. */
static void remove_folder(void)
{
    (void)unlink(path);
    cr_assert_eq(rmdir(folder), 0);
}

static void assert_same_as_converting(const char *fixture, const char *format, uint32_t flags)
{
    const traceconv_write_options options = {
        .size = sizeof options, .format = format, .flags = flags};
    cr_assert_eq(traceconv_convert(fixture, NULL, path, &options, NULL), TRACECONV_OK);
    tc_buffer converted = api_load(path);
    tc_buffer trace = api_load(fixture);
    tc_buffer passed_on = api_rewrite(&trace, NULL, format, flags);
    cr_assert(api_are_equal(&passed_on, &converted), "%s to %s", fixture, format);
    cr_assert(!(flags & TRACECONV_WRITE_EXACT) || api_are_equal(&passed_on, &trace), "%s", fixture);
    tc_buffer_free(&passed_on);
    tc_buffer_free(&trace);
    tc_buffer_free(&converted);
}

Test(api_writer, passing_records_on_is_the_same_as_converting, .init = make_folder)
{
    glob_t fixtures;
    cr_assert_eq(glob(API_FIXTURE("*.fxt"), 0, NULL, &fixtures), 0);
    for (size_t i = 0; i < fixtures.gl_pathc; i++) {
        assert_same_as_converting(fixtures.gl_pathv[i], "fxt", TRACECONV_WRITE_EXACT);
        assert_same_as_converting(fixtures.gl_pathv[i], "json", TRACECONV_WRITE_SORTED);
        assert_same_as_converting(fixtures.gl_pathv[i], "perfetto.gz", 0);
    }
    globfree(&fixtures);
    remove_folder();
}

static void change_events(traceconv_record *record)
{
    if (traceconv_record_get_type(record) != TRACECONV_RECORD_EVENT)
        return;
    const bool is_complete = traceconv_record_event_kind(record) == TRACECONV_SLICE_COMPLETE;
    cr_assert_eq(traceconv_record_set_time(record, 3000000, is_complete ? 1000000 : 0),
                 TRACECONV_OK);
    cr_assert_eq(traceconv_record_set_thread(record, 41, 42), TRACECONV_OK);
    cr_assert_eq(traceconv_record_set_name(record, "changed", 7), TRACECONV_OK);
    cr_assert_eq(traceconv_record_set_category(record, NULL, 0), TRACECONV_OK);
    for (size_t i = 0; i < traceconv_arg_count(record); i++)
        cr_assert_eq(i % 3 == 0   ? traceconv_arg_set_text(record, i, "new", 3)
                     : i % 3 == 1 ? traceconv_arg_set_integer(record, i, -5)
                                  : traceconv_arg_set_double(record, i, 0.25),
                     TRACECONV_OK);
}

static void assert_changed(const traceconv_record *event)
{
    const bool is_complete = traceconv_record_event_kind(event) == TRACECONV_SLICE_COMPLETE;
    size_t size = 1;
    cr_assert_eq(traceconv_record_time(event), 3000000);
    cr_assert_eq(traceconv_record_duration(event), is_complete ? 1000000 : 0);
    cr_assert(traceconv_record_pid(event) == 41 && traceconv_record_tid(event) == 42);
    cr_assert(api_is_named(event, "changed") && traceconv_record_category(event, &size) &&
              size == 0);
    for (size_t i = 0; i < traceconv_arg_count(event); i++)
        cr_assert(i % 3 == 0
                      ? memcmp(traceconv_arg_text(event, i, &size), "new", 3) == 0 && size == 3
                  : i % 3 == 1 ? (int64_t)traceconv_arg_integer(event, i) == -5
                               : traceconv_arg_double(event, i) == 0.25);
}

static void assert_changes_are_written(const char *fixture, uint32_t flags)
{
    tc_buffer trace = api_load(fixture);
    tc_buffer changed = api_rewrite(&trace, change_events, "fxt", flags);
    traceconv_reader *reader;
    traceconv_record *record;
    size_t events = 0;
    cr_assert_eq(traceconv_reader_open_memory(changed.data, changed.size, NULL, &reader),
                 TRACECONV_OK);
    while (traceconv_reader_next(reader, &record) == TRACECONV_OK) {
        if (traceconv_record_get_type(record) == TRACECONV_RECORD_EVENT &&
            !api_is_named(record, "buffer full: records were dropped")) {
            assert_changed(record);
            events++;
        }
    }
    cr_assert(events > 0 &&
              !traceconv_report_has(traceconv_reader_report(reader), TRACECONV_DAMAGE));
    traceconv_reader_close(reader);
    tc_buffer_free(&changed);
    tc_buffer_free(&trace);
}

Test(api_writer, changes_are_written_at_each_providers_rate)
{
    assert_changes_are_written(API_FIXTURE("every-record-be.fxt"), TRACECONV_WRITE_EXACT);
    assert_changes_are_written(API_FIXTURE("providers.fxt"), TRACECONV_WRITE_EXACT);
    assert_changes_are_written(API_FIXTURE("every-record.fxt"), 0);
}

Test(api_writer, refuses_only_the_record_that_would_break_the_output)
{
    static const char text[32001];
    const traceconv_write_options exact = {
        .size = sizeof exact, .format = "fxt", .flags = TRACECONV_WRITE_EXACT};
    tc_buffer output = {0};
    traceconv_reader *reader;
    traceconv_writer *writer;
    traceconv_record *record;
    size_t pieces = 0;
    cr_assert_eq(traceconv_reader_open_file(API_FIXTURE("every-record.fxt"), NULL, &reader),
                 TRACECONV_OK);
    cr_assert_eq(traceconv_writer_open_callback(api_append, &output, &exact, &writer),
                 TRACECONV_OK);
    while (traceconv_reader_next(reader, &record) == TRACECONV_OK) {
        const traceconv_record_type type = traceconv_record_get_type(record);
        pieces += type == TRACECONV_RECORD_BLOB_PIECE;
        if (type == TRACECONV_RECORD_EVENT) {
            cr_assert_eq(traceconv_record_set_name(record, text, sizeof text), TRACECONV_ERR_LIMIT);
            cr_assert_eq(traceconv_record_set_name(record, text, 20000), TRACECONV_OK);
            cr_assert_eq(traceconv_record_set_category(record, text, 20000), TRACECONV_OK);
        } else {
            cr_assert_eq(traceconv_record_set_category(record, "", 0), TRACECONV_ERR_USAGE);
        }
        if (type == TRACECONV_RECORD_EVENT || type == TRACECONV_RECORD_BLOB_PIECE)
            cr_assert_eq(traceconv_writer_write(writer, record), TRACECONV_ERR_USAGE);
    }
    cr_assert_eq(traceconv_writer_finish(writer), TRACECONV_OK);
    cr_assert(pieces > 0 && output.size == 0);
    traceconv_writer_close(writer);
    traceconv_reader_close(reader);
}

Test(api_writer, a_file_is_replaced_only_on_success, .init = make_folder)
{
    traceconv_report *report;
    traceconv_writer *writer;
    cr_assert_eq(traceconv_convert(API_FIXTURE("damaged-cut.fxt"), NULL, path, NULL, &report),
                 TRACECONV_OK);
    cr_assert(traceconv_report_has(report, TRACECONV_DAMAGE));
    traceconv_report_free(report);
    tc_buffer before = api_load(path);

    cr_assert_eq(traceconv_convert(API_FIXTURE("README.md"), NULL, path, NULL, NULL),
                 TRACECONV_ERR_FORMAT);
    cr_assert_eq(traceconv_convert(path, NULL, path, NULL, &report), TRACECONV_ERR_WRITE);
    cr_assert_not_null(strstr(traceconv_report_error(report), "input"));
    traceconv_report_free(report);
    cr_assert_eq(traceconv_writer_open_file(path, NULL, &writer), TRACECONV_OK);
    traceconv_writer_close(writer);
    tc_buffer after = api_load(path);
    cr_assert(before.data[0] == '{' && api_are_equal(&before, &after));

    cr_assert_eq(traceconv_writer_open_file(path, NULL, &writer), TRACECONV_OK);
    cr_assert_eq(traceconv_writer_finish(writer), TRACECONV_OK);
    traceconv_writer_close(writer);
    tc_buffer empty = api_load(path);
    cr_assert(empty.size > 0 && empty.size < before.size);
    tc_buffer_free(&empty);
    tc_buffer_free(&after);
    tc_buffer_free(&before);
    remove_folder();
}

Test(api_writer, needs_a_format_that_fits_its_flags)
{
    const traceconv_write_options bad[] = {
        {.size = sizeof *bad},
        {.size = sizeof *bad, .format = "xml"},
        {.size = sizeof *bad, .format = "json", .flags = TRACECONV_WRITE_EXACT},
        {.size = sizeof *bad, .format = "json", .flags = 1 << 20},
    };
    for (size_t i = 0; i < TC_COUNT_OF(bad); i++) {
        traceconv_writer *writer;
        cr_assert_eq(traceconv_writer_open_fd(-1, &bad[i], &writer), TRACECONV_ERR_USAGE);
        cr_assert_str_not_empty(traceconv_report_error(traceconv_writer_report(writer)));
        traceconv_writer_close(writer);
    }
}

Test(api_writer, each_failed_allocation_is_a_clean_error)
{
    const traceconv_write_options options = {.size = sizeof options, .format = "perfetto"};
    bool has_failed = true;
    for (size_t after = 0; has_failed; after++) {
        tc_buffer output = {0};
        traceconv_reader *reader;
        tc_fault_arm((tc_fault){.site = TC_FAULT_ALLOCATION, .after = after});
        traceconv_status status =
            traceconv_reader_open_file(API_FIXTURE("every-record.fxt"), NULL, &reader);
        if (status == TRACECONV_OK)
            status = api_pass_on(reader, NULL, &options, &output);
        has_failed = tc_fault_disarm();
        cr_assert_eq(status, has_failed ? TRACECONV_ERR_MEMORY : TRACECONV_OK, "after %zu", after);
        traceconv_reader_close(reader);
        tc_buffer_free(&output);
    }
}
