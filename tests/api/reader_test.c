#include "tests/api/harness.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const traceconv_write_options exactly = {
    .size = sizeof exactly, .format = "fxt", .flags = TRACECONV_WRITE_EXACT};

/* Worked out from the format's table, little-endian. */
static const uint64_t small_trace[] = {
    0x0016547846040010, /* magic */
    0x21,
    500000000, /* a tick is 2 ns */
    0x0000000300010022,
    0x6e7572, /* string slot 1 is "run" */
    0x00018001002400a4,
    10,
    7,
    8,
    'c',                /* complete, of 10 words: ticks, thread, category */
    0xffffffff00010011, /* int32 run = -1 */
    0x80010035,
    'x',
    0x3ff8000000000000, /* double x = 1.5 */
    25,                 /* end ticks */
    0x1000003000200048,
    30,
    8,
    9, /* switch on CPU 2 from 8, blocked, to 9 */
};

static uint64_t field_of(const traceconv_record *record, traceconv_field field)
{
    uint64_t value = 0;
    cr_assert(traceconv_record_field(record, field, &value), "field %d", field);
    return value;
}

static traceconv_record *next_of_type(traceconv_reader *reader, traceconv_record_type type)
{
    traceconv_record *record;
    do
        cr_assert_eq(traceconv_reader_next(reader, &record), TRACECONV_OK);
    while (traceconv_record_get_type(record) != type);
    return record;
}

Test(api_reader, gives_the_fields_of_an_event)
{
    traceconv_reader *reader;
    cr_assert_eq(traceconv_reader_open_memory(small_trace, sizeof small_trace, NULL, &reader),
                 TRACECONV_OK);
    const traceconv_record *event = next_of_type(reader, TRACECONV_RECORD_EVENT);
    size_t size = 0;
    uint64_t unused = 0;
    cr_assert_eq(traceconv_record_event_kind(event), TRACECONV_SLICE_COMPLETE);
    cr_assert(traceconv_record_time(event) == 20 && traceconv_record_duration(event) == 30);
    cr_assert(traceconv_record_pid(event) == 7 && traceconv_record_tid(event) == 8);
    cr_assert(api_is_named(event, "run"));
    cr_assert(*traceconv_record_category(event, &size) == 'c' && size == 1);
    cr_assert(field_of(event, TRACECONV_FIELD_OFFSET) == 40 &&
              field_of(event, TRACECONV_FIELD_END_TICKS) == 25);
    cr_assert_eq(field_of(event, TRACECONV_FIELD_NAME_SLOT), 1);
    cr_assert_not(traceconv_record_field(event, TRACECONV_FIELD_CATEGORY_SLOT, &unused));
    cr_assert_not(traceconv_record_field(event, TRACECONV_FIELD_CPU, &unused));
    cr_assert_eq(traceconv_arg_count(event), 2);
    cr_assert_eq(traceconv_arg_get_type(event, 0), TRACECONV_ARG_INT32);
    cr_assert_eq((int64_t)traceconv_arg_integer(event, 0), -1);
    cr_assert(*traceconv_arg_name(event, 1, &size) == 'x' && traceconv_arg_double(event, 1) == 1.5);
    cr_assert_eq(traceconv_arg_get_type(event, 2), TRACECONV_ARG_NULL);
    traceconv_reader_close(reader);
}

Test(api_reader, gives_the_fields_of_a_context_switch_and_then_the_end)
{
    traceconv_reader *reader;
    cr_assert_eq(traceconv_reader_open_memory(small_trace, sizeof small_trace, NULL, &reader),
                 TRACECONV_OK);
    cr_assert_eq(field_of(next_of_type(reader, TRACECONV_RECORD_CLOCK), TRACECONV_FIELD_TICK_RATE),
                 500000000);
    traceconv_record *record = next_of_type(reader, TRACECONV_RECORD_CONTEXT_SWITCH);
    cr_assert(traceconv_record_pid(record) == TRACECONV_NO_PID &&
              traceconv_record_tid(record) == 8);
    cr_assert(field_of(record, TRACECONV_FIELD_CPU) == 2 &&
              field_of(record, TRACECONV_FIELD_STATE) == 3);
    cr_assert_eq(field_of(record, TRACECONV_FIELD_NEXT_TID), 9);
    cr_assert_eq(traceconv_reader_next(reader, &record), TRACECONV_END);
    cr_assert_eq(traceconv_reader_next(reader, &record), TRACECONV_END);
    traceconv_reader_close(reader);
}

static int read_a_byte(void *user, void *data, size_t size, size_t *got)
{
    (void)size;
    const ssize_t count = read(*(const int *)user, data, 1);
    *got = count > 0;
    return count < 0 ? errno : 0;
}

Test(api_reader, reads_a_file_a_descriptor_and_a_callback_alike)
{
    tc_buffer plain = api_load(API_FIXTURE("demo.ftf"));
    int fds[] = {open(API_FIXTURE("demo.ftf.gz"), O_RDONLY),
                 open(API_FIXTURE("demo.ftf"), O_RDONLY)};
    traceconv_reader *readers[3];
    cr_assert_eq(traceconv_reader_open_file(API_FIXTURE("demo.ftf.zst"), NULL, &readers[0]),
                 TRACECONV_OK);
    cr_assert_eq(traceconv_reader_open_fd(fds[0], NULL, &readers[1]), TRACECONV_OK);
    cr_assert_eq(traceconv_reader_open_callback(read_a_byte, &fds[1], NULL, &readers[2]),
                 TRACECONV_OK);
    for (size_t i = 0; i < TC_COUNT_OF(readers); i++) {
        tc_buffer copy = {0};
        cr_assert_eq(api_pass_on(readers[i], NULL, &exactly, &copy), TRACECONV_OK);
        cr_assert(api_are_equal(&copy, &plain), "reader %zu", i);
        traceconv_reader_close(readers[i]);
        tc_buffer_free(&copy);
    }
    cr_assert(close(fds[0]) == 0 && close(fds[1]) == 0);
    tc_buffer_free(&plain);
}

Test(api_reader, a_pushed_record_comes_with_its_last_byte)
{
    const size_t ends[] = {8, 24, 40, 120, sizeof small_trace};
    traceconv_reader *reader;
    traceconv_record *record;
    cr_assert_eq(traceconv_reader_open_push(NULL, &reader), TRACECONV_OK);
    for (size_t size = 1, count = 0; size <= sizeof small_trace; size++) {
        cr_assert_eq(traceconv_reader_push(reader, (const char *)small_trace + size - 1, 1),
                     TRACECONV_OK);
        if (size == ends[count]) {
            cr_assert_eq(traceconv_reader_next(reader, &record), TRACECONV_OK, "at %zu", size);
            count++;
        }
        cr_assert_eq(traceconv_reader_next(reader, &record), TRACECONV_NEED_INPUT, "at %zu", size);
    }
    cr_assert_eq(traceconv_reader_push_end(reader), TRACECONV_OK);
    cr_assert_eq(traceconv_reader_next(reader, &record), TRACECONV_END);
    cr_assert_eq(traceconv_reader_push(reader, "", 1), TRACECONV_ERR_USAGE);
    traceconv_reader_close(reader);
}

static void pass_available(traceconv_reader *reader, traceconv_writer *writer,
                           traceconv_status last)
{
    traceconv_record *record;
    traceconv_status status;
    while ((status = traceconv_reader_next(reader, &record)) == TRACECONV_OK)
        cr_assert_eq(traceconv_writer_write(writer, record), TRACECONV_OK);
    cr_assert_eq(status, last);
}

static tc_buffer push_to_json(const tc_buffer *trace, size_t step, unsigned polls)
{
    const traceconv_write_options json = {.size = sizeof json, .format = "json"};
    tc_buffer output = {0};
    traceconv_reader *reader;
    traceconv_writer *writer;
    cr_assert_eq(traceconv_reader_open_push(NULL, &reader), TRACECONV_OK);
    cr_assert_eq(traceconv_writer_open_callback(api_append, &output, &json, &writer), TRACECONV_OK);
    for (size_t at = 0; at < trace->size; at += step) {
        const size_t size = trace->size - at < step ? trace->size - at : step;
        cr_assert_eq(traceconv_reader_push(reader, trace->data + at, size), TRACECONV_OK);
        for (unsigned poll = 0; poll < polls; poll++)
            pass_available(reader, writer, TRACECONV_NEED_INPUT);
    }
    cr_assert_eq(traceconv_reader_push_end(reader), TRACECONV_OK);
    pass_available(reader, writer, TRACECONV_END);
    cr_assert_eq(traceconv_writer_finish(writer), TRACECONV_OK);
    traceconv_writer_close(writer);
    traceconv_reader_close(reader);
    return output;
}

Test(api_reader, pushing_gives_what_pulling_does)
{
    static const char *const paths[] = {
        API_FIXTURE("demo.ftf.gz"),         API_FIXTURE("demo.ftf.zst"),
        API_FIXTURE("every-record-be.fxt"), API_FIXTURE("leftovers.fxt"),
        API_FIXTURE("damaged-garbage.fxt"), API_FIXTURE("damaged-cut.fxt"),
        API_FIXTURE("no-magic.fxt"),        API_FIXTURE("profile.cpuprofile"),
        API_FIXTURE("profile.perf"),        API_FIXTURE("profile.pprof"),
        API_FIXTURE("profile.folded"),      API_FIXTURE("profile-evented.speedscope")};
    for (size_t i = 0; i < TC_COUNT_OF(paths); i++) {
        tc_buffer trace = api_load(paths[i]);
        tc_buffer pulled = api_rewrite(&trace, NULL, "json", 0);
        for (size_t step = 1; step < 2000; step *= 11) {
            tc_buffer pushed = push_to_json(&trace, step, 1);
            cr_assert(api_are_equal(&pushed, &pulled), "%s in steps of %zu", paths[i], step);
            tc_buffer_free(&pushed);
        }
        tc_buffer_free(&pulled);
        tc_buffer_free(&trace);
    }
}

Test(api_reader, compressed_input_may_be_polled_any_number_of_times)
{
    static const char *const paths[] = {API_FIXTURE("demo.ftf.gz"), API_FIXTURE("demo.ftf.zst")};
    for (size_t i = 0; i < TC_COUNT_OF(paths); i++) {
        tc_buffer trace = api_load(paths[i]);
        tc_buffer pulled = api_rewrite(&trace, NULL, "json", 0);
        tc_buffer pushed = push_to_json(&trace, 3, 40);
        cr_assert(api_are_equal(&pushed, &pulled), "%s", paths[i]);
        tc_buffer_free(&pushed);
        tc_buffer_free(&pulled);
        tc_buffer_free(&trace);
    }
}

Test(api_reader, reports_damage_as_a_finding)
{
    traceconv_reader *reader;
    cr_assert_eq(traceconv_reader_open_memory(small_trace, sizeof small_trace - 3, NULL, &reader),
                 TRACECONV_OK);
    size_t size = 0;
    traceconv_record_payload(next_of_type(reader, TRACECONV_RECORD_DAMAGE), &size);
    cr_assert_eq(size, 29);
    const traceconv_report *report = traceconv_reader_report(reader);
    traceconv_finding finding = {.size = sizeof finding};
    cr_assert(traceconv_report_has(report, TRACECONV_DAMAGE) &&
              traceconv_report_finding(report, 0, &finding));
    cr_assert_str_eq(finding.kind, "cut_record");
    cr_assert(finding.count == 1 && finding.first_offset == 120 &&
              finding.severity == TRACECONV_DAMAGE);
    cr_assert_not(traceconv_report_finding(report, 1, &finding));
    cr_assert_str_empty(traceconv_report_error(report));
    traceconv_reader_close(reader);
}

Test(api_reader, a_failure_says_why_and_is_repeated)
{
    traceconv_reader *reader;
    traceconv_record *record;
    cr_assert_eq(traceconv_reader_open_file(API_FIXTURE("absent"), NULL, &reader),
                 TRACECONV_ERR_READ);
    cr_assert_not_null(
        strstr(traceconv_report_error(traceconv_reader_report(reader)), strerror(ENOENT)));
    cr_assert_eq(traceconv_reader_next(reader, &record), TRACECONV_ERR_READ);
    traceconv_reader_close(reader);

    cr_assert_eq(traceconv_reader_open_memory("<html>", 6, NULL, &reader), TRACECONV_OK);
    cr_assert_eq(traceconv_reader_next(reader, &record), TRACECONV_ERR_FORMAT);
    cr_assert_not_null(strstr(traceconv_report_error(traceconv_reader_report(reader)), "HTML"));
    traceconv_reader_close(reader);
}

static traceconv_status open_with(const traceconv_read_options *options)
{
    traceconv_reader *reader;
    const traceconv_status status = traceconv_reader_open_push(options, &reader);
    traceconv_reader_close(reader);
    return status;
}

Test(api_reader, takes_options_of_an_earlier_or_a_later_release)
{
    const traceconv_read_options earlier = {.size = sizeof(size_t), .format = "past its size"};
    struct {
        traceconv_read_options known;
        uint64_t added;
    } later = {.known.size = sizeof later};
    cr_assert_eq(open_with(&earlier), TRACECONV_OK);
    cr_assert_eq(open_with(&later.known), TRACECONV_OK);
    later.added = 1;
    cr_assert_eq(open_with(&later.known), TRACECONV_ERR_USAGE);
    cr_assert_eq(open_with(&(traceconv_read_options){0}), TRACECONV_ERR_USAGE);
}
