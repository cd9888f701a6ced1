#include "tests/support/compressed.h"
#include "tests/support/trace.h"
#include "tests/support/trial.h"

#include <criterion/criterion.h>
#include <string.h>

static void expect_refusal(tc_bytes input, const char *words)
{
    tc_outcome got = {0};
    tc_try(&got, input, (tc_trial){.to = "json"});
    cr_expect_eq(got.status, TC_ERR_FORMAT, "%s", words);
    cr_expect(strstr(got.error.message, words), "no \"%s\" in: %s", words, got.error.message);
    cr_expect_eq(got.output.size, 0);
    tc_outcome_free(&got);
}

static void expect_named(size_t offset, tc_bytes signature, const char *words)
{
    tc_buffer file = {0};
    tc_buffer compressed = {0};
    tc_append_sample(&file, 1024);
    memcpy(file.data + offset, signature.data, signature.size);
    tc_append_compressed(&compressed, TC_GZIP, tc_buffer_bytes(&file), SIZE_MAX);
    expect_refusal(tc_buffer_bytes(&file), words);
    expect_refusal(tc_buffer_bytes(&compressed), words);
    tc_buffer_free(&compressed);
    tc_buffer_free(&file);
}

Test(foreign, binary_kinds_are_named)
{
    expect_named(0, TC_BYTES("PERFILE2"), "perf.data");
    expect_named(0, TC_BYTES("2ELIFREP"), "perf.data");
    expect_named(0, TC_BYTES("PK\x03\x04"), "`unzip`");
    expect_named(0, TC_BYTES("7z\xbc\xaf\x27\x1c"), "7-Zip");
    expect_named(257, TC_BYTES("ustar"), "`tar xf`");
    expect_named(0, TC_BYTES("\xfd\x37zXZ\0"), "`xz -dc`");
    expect_named(0, TC_BYTES("BZh9"), "`bzip2 -dc`");
    expect_named(0, TC_BYTES("\x04\x22\x4d\x18"), "`lz4 -dc`");
    expect_named(0, TC_BYTES("\177ELF"), "ELF");
}

Test(foreign, text_kinds_are_named_in_any_case_and_after_white_space)
{
    expect_named(0, TC_BYTES("<!DOCTYPE html>"), "HTML");
    expect_named(0, TC_BYTES("\xef\xbb\xbf\r\n <Html>"), "HTML");
    expect_named(0, TC_BYTES("<?xml version=\"1.0\"?>"), "XML");
    expect_named(0, TC_BYTES("version https://git-lfs"), "`git lfs pull`");
}

static void expect_fixture_compressed_again(const char *name, const char *words)
{
    tc_buffer once = {0};
    tc_buffer twice = {0};
    tc_append_fixture(&once, name);
    tc_append_compressed(&twice, TC_ZSTD, tc_buffer_bytes(&once), SIZE_MAX);
    expect_refusal(tc_buffer_bytes(&twice), words);
    tc_buffer_free(&twice);
    tc_buffer_free(&once);
}

Test(foreign, a_trace_that_is_compressed_twice_is_named)
{
    expect_fixture_compressed_again("demo.ftf.gz", "twice, the inner time with gzip");
    expect_fixture_compressed_again("demo.ftf.zst", "twice, the inner time with zstd");
}

Test(foreign, nothing_and_noise_are_no_trace)
{
    tc_buffer file = {0};
    expect_refusal(TC_BYTES(""), "the input is empty");
    tc_append_compressed(&file, TC_ZSTD, TC_BYTES(""), SIZE_MAX);
    expect_refusal(tc_buffer_bytes(&file), "empty once decompressed");
    expect_refusal((tc_bytes){file.data, 5}, "cut short");
    expect_refusal(TC_BYTES("plain words, and more of them\n"), "not a trace");
    file.size = 0;
    tc_append_noise(&file, 200000);
    expect_refusal(tc_buffer_bytes(&file), "not a trace");
    tc_buffer_free(&file);
}
