/* Fails each allocation, read and write of a conversion in turn, once and for good. The leak
 * checker of a sanitized build does the rest. */
#include "tests/support/faults.h"

#include "tests/support/compressed.h"
#include "tests/support/digest.h"
#include "tests/support/trace.h"
#include "tests/support/trial.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    BATCH_SIZE = 4096,
    READ_SIZE = 8192
};

static FILE *input;
static int input_fd;
static int output_fd;
static uint64_t output_digest;

/* One after another, fixtures are a trace too, and one sweep of that costs less than one of each.
 */
static const char *const for_writers[] = {"quirks.fxt",
                                          "every-record.fxt",
                                          "demo.ftf",
                                          "providers.fxt",
                                          "big-ids.fxt",
                                          "child-first.fxt",
                                          "flows.fxt",
                                          "late-begins.fxt",
                                          "overlap.fxt",
                                          "text.fxt",
                                          "zero-length-pair.fxt",
                                          "damaged-cut.fxt",
                                          NULL};
static const char *const for_framing[] = {"no-magic.fxt",
                                          "leftovers.fxt",
                                          "damaged-bad-argument.fxt",
                                          "damaged-zero-size-argument.fxt",
                                          "damaged-garbage.fxt",
                                          "damaged-wrong-size.fxt",
                                          "damaged-zero-size.fxt",
                                          "epoch.fxt",
                                          NULL};

static void store_fixtures(const char *const *names, tc_compression compression)
{
    tc_buffer trace = {0};
    tc_buffer stored = {0};
    for (; *names; names++)
        tc_append_fixture(&trace, *names);
    tc_append_compressed(&stored, compression, tc_buffer_bytes(&trace), SIZE_MAX);
    input = tmpfile();
    input_fd = input ? fileno(input) : -1;
    output_fd = open("/dev/null", O_WRONLY);
    cr_assert(output_fd >= 0 && write(input_fd, stored.data, stored.size) == (ssize_t)stored.size);
    tc_buffer_free(&stored);
    tc_buffer_free(&trace);
}

static void close_files(void)
{
    (void)fclose(input);
    (void)close(output_fd);
}

TestSuite(faults, .fini = close_files);
TestSuite(threads_faults, .fini = close_files);

static int read_input(void *state, uint8_t *data, size_t size, size_t *got)
{
    const tc_byte_source file = tc_source_from_fd(state);
    return file.read(file.state, data, size < READ_SIZE ? size : READ_SIZE, got);
}

static int write_output(void *state, const uint8_t *data, size_t size)
{
    const tc_byte_sink file = tc_sink_to_fd(state);
    output_digest = tc_digest_bytes(output_digest, (tc_bytes){data, size});
    return file.write(file.state, data, size);
}

static int lowest_free_descriptor(void)
{
    const int fd = dup(output_fd);
    (void)close(fd);
    return fd;
}

/* Returns whether a call was made to fail. */
static bool convert_with(tc_fault fault, tc_trial trial, tc_outcome *outcome)
{
    const int free_descriptor = lowest_free_descriptor();
    cr_assert_eq(lseek(input_fd, 0, SEEK_SET), 0);
    output_digest = 0;
    tc_fault_arm(fault);
    tc_try_streams(outcome, (tc_byte_source){read_input, &input_fd},
                   (tc_byte_sink){write_output, &output_fd}, trial);
    const bool has_failed = tc_fault_disarm();
    cr_assert_eq(lowest_free_descriptor(), free_descriptor, "a spill file is left open");
    return has_failed;
}

static void expect_clean_error(tc_fault fault, const tc_outcome *got)
{
    const bool is_allocation = fault.site == TC_FAULT_ALLOCATION;
    const tc_status io_status = fault.site == TC_FAULT_READ ? TC_ERR_READ : TC_ERR_WRITE;
    const char *cause = is_allocation ? "out of memory" : strerror(fault.error);
    cr_assert(got->status == (is_allocation ? TC_ERR_MEMORY : io_status) &&
                  got->error.status == got->status && strstr(got->error.message, cause),
              "failing call %zu at site %d gives status %d: %s", fault.after, fault.site,
              got->status, got->error.message);
    cr_assert_eq(got->error.system_error, is_allocation ? 0 : fault.error);
}

/* Returns how many calls there are to fail. */
static size_t sweep_site(tc_fault_site site, tc_trial trial)
{
    tc_outcome clean = {0};
    tc_outcome got = {0};
    convert_with((tc_fault){0}, trial, &clean);
    cr_assert_eq(clean.status, TC_OK, "%s", clean.error.message);
    const uint64_t clean_digest = output_digest;

    tc_fault fault = {.site = site, .error = site == TC_FAULT_WRITE ? ENOSPC : EIO};
    while (convert_with(fault, trial, &got)) {
        expect_clean_error(fault, &got);
        fault.after += fault.permanent;
        fault.permanent = !fault.permanent;
    }
    cr_expect(got.status == TC_OK && output_digest == clean_digest);
    cr_expect_null(tc_differing_finding(&got, &clean));
    return fault.after;
}

static void sweep(const char *const *fixtures, tc_compression input_compression, tc_trial trial)
{
    store_fixtures(fixtures, input_compression);
    trial.batch_size = BATCH_SIZE;
    cr_expect_gt(sweep_site(TC_FAULT_ALLOCATION, trial), 0);
    cr_expect_gt(sweep_site(TC_FAULT_READ, trial), 0);
    cr_expect_eq(sweep_site(TC_FAULT_WRITE, trial) > 0, trial.to != NULL);
    cr_expect_eq(sweep_site(TC_FAULT_PREAD, trial) > 0, trial.sort_memory != 0);
}

Test(faults, checking)
{
    sweep(for_writers, TC_ZSTD, (tc_trial){0});
}

Test(faults, repairing_damage)
{
    sweep(for_framing, TC_PLAIN, (tc_trial){.to = "fxt", .repair = true});
}

Test(faults, copied_fxt)
{
    sweep(for_writers, TC_GZIP, (tc_trial){.to = "fxt", .compression = TC_GZIP});
}

Test(faults, repaired_fxt)
{
    sweep(for_writers, TC_PLAIN, (tc_trial){.to = "fxt", .repair = true, .compression = TC_ZSTD});
}

Test(faults, sorted_fxt)
{
    sweep(for_writers, TC_PLAIN, (tc_trial){.to = "fxt", .sort = true, .sort_memory = 1});
}

Test(faults, json)
{
    sweep(for_writers, TC_PLAIN, (tc_trial){.to = "json", .sort_memory = 1});
}

Test(faults, sorted_json)
{
    sweep(for_writers, TC_PLAIN, (tc_trial){.to = "json", .sort = true});
}

Test(faults, perfetto)
{
    sweep(for_writers, TC_PLAIN, (tc_trial){.to = "perfetto", .sort_memory = 1});
}

Test(faults, folded)
{
    sweep(for_writers, TC_PLAIN, (tc_trial){.to = "folded"});
}

Test(faults, svg)
{
    sweep(for_writers, TC_PLAIN, (tc_trial){.to = "svg"});
}

Test(faults, parquet)
{
    sweep(for_writers, TC_PLAIN, (tc_trial){.to = "parquet"});
}

Test(faults, other_tables)
{
    for (const tc_table_kind *const *kind = tc_table_kinds + 1; *kind; kind++) {
        if (kind > tc_table_kinds + 1)
            close_files();
        sweep(for_writers, TC_PLAIN, (tc_trial){.to = "jsonl", .table = (*kind)->name});
    }
}

Test(faults, jsonl)
{
    sweep(for_writers, TC_PLAIN, (tc_trial){.to = "jsonl"});
}

Test(faults, dump)
{
    sweep(for_writers, TC_PLAIN, (tc_trial){.to = "dump"});
}

Test(faults, pprof_and_speedscope)
{
    sweep(for_writers, TC_PLAIN, (tc_trial){.to = "pprof"});
    sweep(for_writers, TC_PLAIN, (tc_trial){.to = "speedscope"});
}

Test(faults, profiles)
{
    static const char *const cases[][2] = {{"profile.cpuprofile", "perfetto"},
                                           {"profile-chunks.json", "fxt"},
                                           {"profile.perf", "speedscope"},
                                           {"profile.pprof", "pprof"},
                                           {"profile.pprof", "json"},
                                           {"profile.folded", "folded"},
                                           {"profile-sampled.speedscope", "json"},
                                           {"profile-evented.speedscope", "fxt"}};
    for (size_t i = 0; i < TC_COUNT_OF(cases); i++)
        sweep((const char *const[]){cases[i][0], NULL}, TC_PLAIN, (tc_trial){.to = cases[i][1]});
}

Test(faults, charting_and_filtering_samples)
{
    static const char *const chunks[] = {"profile-chunks.json", NULL};
    const tc_glob glob = {TC_BY_INSIDE, false, "parse"};
    const tc_selection selection = {.globs = &glob, .glob_count = 1};
    sweep(chunks, TC_PLAIN, (tc_trial){.to = "perfetto", .charts_samples = true});
    sweep(chunks, TC_PLAIN, (tc_trial){.to = "svg", .weight = "samples", .selection = &selection});
}

static const char *const for_editing[] = {"every-record.fxt", "flows.fxt", "overlap.fxt", NULL};

Test(faults, selecting)
{
    const tc_glob globs[] = {{TC_BY_NAME, true, "a*"}, {TC_BY_TID, true, "7"}};
    const tc_selection selection = {
        .begin = {.is_set = true, .time = 150}, .globs = globs, .glob_count = TC_COUNT_OF(globs)};
    sweep(for_editing, TC_PLAIN, (tc_trial){.to = "fxt", .selection = &selection});
}

Test(faults, splitting)
{
    sweep(for_editing, TC_PLAIN, (tc_trial){.to = "fxt", .split_size = 4000});
}

Test(faults, cutting_and_splitting_packets)
{
    static const char *const packets[] = {"incremental.pftrace", "sched-compact.pftrace", NULL};
    const tc_selection selection = {.begin = {.is_set = true, .time = 1500}};
    sweep(packets, TC_PLAIN, (tc_trial){.to = "perfetto"});
    sweep(packets, TC_PLAIN,
          (tc_trial){.to = "perfetto", .selection = &selection, .sort_memory = 1});
    sweep(packets, TC_PLAIN, (tc_trial){.to = "perfetto", .split_size = 2000});
}

Test(faults, rewriting_other_formats)
{
    static const char *const fixtures[] = {
        "every-phase.json",    "top-level-keys.json",  "fuchsia-system.json",
        "untidy-values.json",  "track-events.pftrace", "legacy-events.pftrace",
        "incremental.pftrace", "sched.pftrace",        "sched-compact.pftrace",
        "ftrace.txt",          "probes-dtrace.json",   "signposts.xml"};
    for (size_t i = 0; i < TC_COUNT_OF(fixtures); i++) {
        const char *const names[] = {fixtures[i], NULL};
        sweep(names, TC_PLAIN, (tc_trial){.to = "perfetto", .sort = true});
        sweep(names, TC_PLAIN, (tc_trial){.to = "json", .sort = true});
    }
}

Test(faults, copying_cutting_and_splitting_json)
{
    static const char *const fixtures[] = {"every-phase.json", "top-level-keys.json",
                                           "fuchsia-system.json", "profile-chunks.json",
                                           "epoch.json"};
    const tc_selection selection = {.begin = {.is_set = true, .time = 1500}};
    for (size_t i = 0; i < TC_COUNT_OF(fixtures); i++) {
        const char *const names[] = {fixtures[i], NULL};
        sweep(names, TC_PLAIN, (tc_trial){.to = "json"});
        sweep(names, TC_PLAIN, (tc_trial){.to = "json", .selection = &selection});
        sweep(names, TC_PLAIN, (tc_trial){.to = "json", .split_size = 3000});
    }
}

Test(faults, merging)
{
    tc_buffer second = {0};
    tc_append_fixture(&second, "every-record.fxt");
    sweep(for_editing, TC_PLAIN, (tc_trial){.to = "fxt", .merge_with = tc_buffer_bytes(&second)});
    tc_buffer_free(&second);
}

Test(threads_faults, a_failed_read_or_write_stops_every_thread)
{
    const tc_trial trial = {.to = "json", .threads = 4, .batch_size = BATCH_SIZE, .sort_memory = 1};
    store_fixtures(for_writers, TC_GZIP);
    cr_expect_gt(sweep_site(TC_FAULT_READ, trial), 0);
    cr_expect_gt(sweep_site(TC_FAULT_WRITE, trial), 0);
    cr_expect_gt(sweep_site(TC_FAULT_PREAD, trial), 0);
}
