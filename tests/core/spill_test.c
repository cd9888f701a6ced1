/* Where a spill's file goes, and what comes back. */
#include "core/spill.h"
#include "tests/support/faults.h"
#include "tests/support/random.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void expect_file_at(const char *start)
{
    tc_context context = {0};
    tc_spill spill = {.context = &context};
    cr_assert_eq(tc_spill_append(&spill, (const uint8_t *)"a", 1), TC_OK);
    char link[64];
    char path[256] = "";
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", spill.fd);
    const bool has_path = readlink(link, path, sizeof path - 1) > 0;
    tc_spill_free(&spill);
    if (!has_path)
        cr_skip_test("there is no /proc");
    cr_expect_eq(strncmp(path, start, strlen(start)), 0, "%s", path);
}

Test(spill, goes_to_disk_unless_told_otherwise)
{
    if (access("/var/tmp", W_OK | X_OK) != 0)
        cr_skip_test("/var/tmp is not writable");
    cr_assert_eq(unsetenv("TMPDIR"), 0);
    expect_file_at("/var/tmp/traceconv-");
    cr_assert_eq(setenv("TMPDIR", "", 1), 0);
    expect_file_at("/var/tmp/traceconv-");
    cr_assert_eq(setenv("TMPDIR", "/tmp", 1), 0);
    expect_file_at("/tmp/traceconv-");
}

Test(spill, falls_back_to_tmp)
{
    cr_assert_eq(unsetenv("TMPDIR"), 0);
    tc_fault_arm((tc_fault){.site = TC_FAULT_ACCESS, .permanent = true, .error = EROFS});
    expect_file_at("/tmp/traceconv-");
    cr_expect(tc_fault_disarm());
}

Test(spill, any_range_reads_back_while_more_is_appended)
{
    enum {
        SIZE = 400000
    };
    static uint8_t bytes[SIZE];
    static uint8_t read[SIZE];
    uint64_t seed = 1;
    for (size_t i = 0; i < SIZE; i++)
        bytes[i] = (uint8_t)tc_random(&seed);
    tc_context context = {0};
    tc_spill spill = {.context = &context, .memory_limit = 50000};
    while (spill.size < SIZE - 80000) {
        const size_t added = 1 + tc_random_below(&seed, spill.size % 5 ? 8000 : 80000);
        cr_assert_eq(tc_spill_append(&spill, bytes + spill.size, added), TC_OK);
        const size_t offset = tc_random_below(&seed, spill.size);
        const size_t size = spill.size - offset - tc_random_below(&seed, spill.size - offset) / 9;
        cr_assert_eq(tc_spill_read(&spill, offset, read, size), TC_OK);
        cr_assert_arr_eq(read, bytes + offset, size);
    }
    tc_spill_free(&spill);
}
