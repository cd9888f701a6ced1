/* Where a spill's file goes. */
#include "core/spill.h"
#include "tests/support/faults.h"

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
