/* The signpost readers with live sources, little memory, and calls that fail. */
#include "tests/parser/signposts_harness.h"
#include "tests/support/digest.h"
#include "tests/support/faults.h"
#include "tests/support/trace.h"

#include <errno.h>
#include <string.h>

TestSuite(signposts_streaming, .fini = signpost_clean_up);

static const char *const fixtures[] = {"signposts.ndjson",      "signposts-pretty.log",
                                       "signposts-compact.log", "signposts-default.log",
                                       "signposts.xml",         "signposts-intervals.xml"};

typedef struct live_source {
    tc_bytes unread;
    size_t allowance; /* what it gives before it pauses */
} live_source;

static int read_live(void *state, uint8_t *data, size_t size, size_t *got)
{
    live_source *source = state;
    *got =
        tc_bytes_take(&source->unread, data, size < source->allowance ? size : source->allowance);
    source->allowance -= *got;
    return *got == 0 && source->unread.size > 0 ? TC_SOURCE_PAUSED : 0;
}

typedef struct reading {
    uint64_t digest;
    size_t early_records; /* that came before the source's last bytes */
} reading;

static reading read_in_steps(tc_bytes bytes, const char *format, size_t step)
{
    tc_context context = {0};
    tc_pipeline pipeline = {.context = &context};
    tc_input *input = NULL;
    tc_job job = {0};
    live_source source = {bytes, 8};
    reading result = {0};
    cr_assert_eq(tc_input_open(&context, (tc_byte_source){read_live, &source}, &input), TC_OK);
    tc_status status =
        tc_find_input_format(format)->add_reader(&pipeline, input, &(tc_read_options){0});
    size_t drained_stages = 0;
    for (uint64_t offset = 0; status == TC_OK || status == TC_PAUSED;) {
        source.allowance = status == TC_PAUSED ? step : source.allowance;
        status = tc_pipeline_pull(&pipeline, &drained_stages, &job);
        for (size_t i = 0; status == TC_OK && i < tc_batch_count(&job.batch); i++) {
            const tc_record *record = &tc_batch_records(&job.batch)[i];
            cr_assert_geq(record->offset, offset);
            offset = record->offset;
            result.digest = 31 * result.digest + tc_digest_meaning(record) + offset;
            result.early_records += source.unread.size > 0;
        }
    }
    cr_expect(status == TC_END && !tc_report_has(&context.report, TC_DAMAGE));
    cr_expect_geq(context.progress.events, 19);
    tc_job_free(&job);
    tc_pipeline_free(&pipeline);
    tc_input_close(input);
    tc_context_free(&context);
    return result;
}

Test(signposts_streaming, pauses_change_nothing_and_log_entries_come_as_they_arrive)
{
    for (size_t i = 0; i < TC_COUNT_OF(fixtures); i++) {
        const bool is_xml = strstr(fixtures[i], ".xml") != NULL;
        const char *format = is_xml ? "xctrace" : "log";
        tc_buffer file = {0};
        tc_append_fixture(&file, fixtures[i]);
        const reading whole = read_in_steps(tc_buffer_bytes(&file), format, SIZE_MAX);
        for (size_t step = 1; step < 100; step *= 7) {
            const reading live = read_in_steps(tc_buffer_bytes(&file), format, step);
            cr_expect_eq(live.digest, whole.digest, "%s by %zu", fixtures[i], step);
            cr_expect(is_xml || live.early_records > 20, "%s by %zu", fixtures[i], step);
        }
        tc_buffer_free(&file);
    }
}

/* Returns how many calls there are to fail. */
static size_t sweep(tc_bytes input, tc_fault_site site, tc_status expected)
{
    for (size_t after = 0;; after++) {
        tc_fault_arm((tc_fault){.site = site, .after = after, .error = EIO});
        tc_try(&signpost_got, input,
               (tc_trial){.sort_memory = site == TC_FAULT_ALLOCATION ? 0 : 8});
        const bool has_failed = tc_fault_disarm();
        cr_assert_eq(signpost_got.status, has_failed ? expected : TC_OK, "call %zu at %d: %s",
                     after, site, signpost_got.error.message);
        if (!has_failed)
            return after;
    }
}

Test(signposts_streaming, each_call_that_fails_is_reported)
{
    for (size_t i = 0; i < TC_COUNT_OF(fixtures); i += 2) {
        tc_buffer file = {0};
        tc_append_fixture(&file, fixtures[i]);
        const bool spills = strstr(fixtures[i], ".xml") != NULL;
        cr_expect_gt(sweep(tc_buffer_bytes(&file), TC_FAULT_ALLOCATION, TC_ERR_MEMORY), 0);
        cr_expect_eq(sweep(tc_buffer_bytes(&file), TC_FAULT_WRITE, TC_ERR_WRITE) > 0, spills);
        cr_expect_eq(sweep(tc_buffer_bytes(&file), TC_FAULT_PREAD, TC_ERR_WRITE) > 0, spills);
        tc_buffer_free(&file);
    }
}

Test(signposts_streaming, log_entries_that_wait_for_the_rate_spill_and_keep_their_order)
{
    enum {
        COUNT = 600
    };
    tc_buffer text = {0};
    for (int i = 0; i <= COUNT; i++) {
        const int second = i / COUNT; /* only the last entry tells the rate */
        signpost_append(&text,
                        "{\"eventType\":\"signpostEvent\",\"signpostType\":\"event\","
                        "\"signpostName\":\"n%d\",\"eventMessage\":\"%3000d\",\"machTimestamp\":%d,"
                        "\"timestamp\":\"2026-01-05 10:00:0%d.000000+0000\"}\n",
                        i, i, 24000000 * second + 24 * (COUNT - i), second);
    }
    cr_expect_gt(sweep(tc_buffer_bytes(&text), TC_FAULT_WRITE, TC_ERR_WRITE), 0);
    signpost_read_bytes(tc_buffer_bytes(&text), 0);
    text.size = 0;
    for (int i = 0; i < COUNT; i++)
        signpost_append(&text, "i n%d@%d, ", i, 1000 * (COUNT - i));
    signpost_append(&text, "i n%d@1000000000", COUNT);
    signpost_expect_events((const char *)text.data);
    tc_buffer_free(&text);
}
