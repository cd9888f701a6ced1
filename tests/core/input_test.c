#include "core/input.h"
#include "core/limits.h"
#include "tests/support/compressed.h"
#include "tests/support/faults.h"
#include "tests/support/random.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <string.h>

enum {
    LARGE = 3 << 20, /* more than the read-ahead holds, even when compressed */
    NO_FINDING = TC_FINDING_COUNT
};

static const tc_compression all_kinds[] = {TC_PLAIN, TC_GZIP, TC_ZSTD};
static const tc_compression compressed_kinds[] = {TC_GZIP, TC_ZSTD};

/* How to read. Zeros mean no thread, whole reads, large requests and a clean end. */
typedef struct manner {
    unsigned threads;
    size_t source_step;
    size_t request;
    int final_error;
} manner;

typedef struct scripted_source {
    tc_bytes unread;
    manner how;
    bool ended;
} scripted_source;

/* Each test's sample, its stored form, and what came of reading that. */
static tc_buffer plain;
static tc_buffer stored;
static tc_buffer decoded;
static tc_context context;

static void free_buffers(void)
{
    tc_buffer_free(&plain);
    tc_buffer_free(&stored);
    tc_buffer_free(&decoded);
}

TestSuite(input, .fini = free_buffers);
TestSuite(threads_input, .fini = free_buffers);

static void store_sample(tc_compression compression, size_t size, size_t block_size)
{
    plain.size = 0;
    stored.size = 0;
    tc_append_sample(&plain, size);
    tc_append_compressed(&stored, compression, tc_buffer_bytes(&plain), block_size);
}

static void store(const char *bytes, size_t size)
{
    cr_assert_eq(tc_buffer_append(&stored, bytes, size), TC_OK);
}

static int read_scripted(void *state, uint8_t *data, size_t size, size_t *got)
{
    scripted_source *source = state;
    cr_assert_not(source->ended, "the source was read after its end");
    const size_t step = source->how.source_step;
    *got = tc_bytes_take(&source->unread, data, step > 0 && step < size ? step : size);
    source->ended = *got == 0;
    return source->ended ? source->how.final_error : 0;
}

static tc_status open_scripted(scripted_source *source, tc_input **input)
{
    context = (tc_context){.threads = source->how.threads};
    return tc_input_open(&context, (tc_byte_source){read_scripted, source}, input);
}

static tc_status read_first(size_t size, manner how)
{
    const size_t request = how.request > 0 ? how.request : 100000;
    scripted_source source = {.unread = {stored.data, size}, .how = how};
    tc_input *input = NULL;
    decoded.size = 0;
    tc_status status = open_scripted(&source, &input);
    for (size_t got = request; status == TC_OK && got == request; decoded.size += got) {
        got = 0;
        status = tc_buffer_reserve(&decoded, request);
        if (status == TC_OK)
            status = tc_input_read(input, tc_buffer_end(&decoded), request, &got);
    }
    tc_input_close(input);
    return status;
}

static tc_status read_all(manner how)
{
    return read_first(stored.size, how);
}

/* There may be one, and it must be at the end of what was decoded. */
static unsigned sole_finding(void)
{
    unsigned found = NO_FINDING;
    for (unsigned finding = 0; finding < TC_FINDING_COUNT; finding++) {
        const tc_tally tally = tc_report_tally(&context.report, (tc_finding)finding);
        if (tally.count == 0)
            continue;
        cr_assert(found == NO_FINDING && tally.count == 1);
        cr_assert_eq(tally.first_offset, decoded.size);
        found = finding;
    }
    return found;
}

static void expect_sample(manner how, unsigned finding)
{
    cr_assert_eq(read_all(how), TC_OK);
    cr_assert(tc_buffers_equal(&decoded, &plain));
    cr_assert_eq(sole_finding(), finding);
}

static void expect_sample_in_every_manner(unsigned finding)
{
    expect_sample((manner){0}, finding);
    expect_sample((manner){.source_step = 1, .request = 1}, finding);
    expect_sample((manner){.threads = 2, .source_step = 3, .request = plain.size}, finding);
}

Test(threads_input, large_input_is_the_same_however_it_is_read)
{
    const manner manners[] = {
        {0},
        {.source_step = 4099, .request = 1 << 17},
        {.threads = 2, .source_step = 4099, .request = 1001},
        {.threads = 8, .request = LARGE},
    };
    for (size_t kind = 0; kind < TC_COUNT_OF(all_kinds); kind++) {
        store_sample(all_kinds[kind], LARGE, SIZE_MAX);
        for (size_t i = 0; i < TC_COUNT_OF(manners); i++) {
            expect_sample(manners[i], NO_FINDING);
            cr_assert_eq(context.progress.bytes_read, stored.size);
        }
    }
}

Test(input, empty_and_tiny_inputs_are_read)
{
    for (size_t kind = 0; kind < TC_COUNT_OF(all_kinds); kind++) {
        for (size_t size = 0; size < 6; size++) {
            store_sample(all_kinds[kind], size, SIZE_MAX);
            expect_sample_in_every_manner(NO_FINDING);
        }
    }
}

Test(input, members_and_frames_join_up)
{
    for (size_t kind = 0; kind < TC_COUNT_OF(compressed_kinds); kind++) {
        store_sample(compressed_kinds[kind], 1000, SIZE_MAX);
        tc_append_compressed(&stored, compressed_kinds[kind], (tc_bytes){plain.data, 0}, SIZE_MAX);
        tc_append_sample(&plain, 500);
        tc_append_compressed(&stored, compressed_kinds[kind], (tc_bytes){plain.data + 1000, 500},
                             100);
        expect_sample_in_every_manner(NO_FINDING);
    }
}

Test(input, gzip_header_fields_are_passed_over)
{
    /* An extra field, a name and a comment, then "hi" in a stored block. */
    static const char member[] = "\x1f\x8b\x08\x1c\0\0\0\0\0\x03\x02\0xyname\0note\0"
                                 "\x01\x02\0\xfd\xffhi\xac\x2a\x93\xd8\x02\0\0\0";
    store(member, sizeof member - 1);
    cr_assert_eq(tc_buffer_append(&plain, "hi", 2), TC_OK);
    expect_sample_in_every_manner(NO_FINDING);
}

Test(input, skippable_frames_are_skipped_wherever_they_are)
{
    tc_append_sample(&plain, 1000);
    store("\x50\x2a\x4d\x18\x03\0\0\0xyz", 11);
    tc_append_compressed(&stored, TC_ZSTD, (tc_bytes){plain.data, 400}, SIZE_MAX);
    store("\x5f\x2a\x4d\x18\0\0\0\0", 8);
    tc_append_compressed(&stored, TC_ZSTD, (tc_bytes){plain.data + 400, 600}, SIZE_MAX);
    store("\x5e\x2a\x4d\x18\x01\0\0\0x", 9);
    expect_sample_in_every_manner(NO_FINDING);
}

Test(input, a_frame_may_start_across_two_reads)
{
    const size_t read_size = 1 << 17;
    for (size_t kind = 0; kind < TC_COUNT_OF(compressed_kinds); kind++) {
        for (size_t start = read_size - 5; start <= read_size + 1; start++) {
            store_sample(compressed_kinds[kind], 0, SIZE_MAX);
            while (stored.size < start)
                store("", 1);
            tc_append_sample(&plain, 100);
            tc_append_compressed(&stored, compressed_kinds[kind], tc_buffer_bytes(&plain), 100);
            expect_sample((manner){0}, NO_FINDING);
        }
    }
}

Test(input, only_zeros_may_follow_the_last_frame)
{
    for (size_t kind = 0; kind < TC_COUNT_OF(compressed_kinds); kind++) {
        store_sample(compressed_kinds[kind], 1000, SIZE_MAX);
        store("\0\0\0\0\0\0\0", 7);
        expect_sample_in_every_manner(NO_FINDING);
        store("x", 1);
        expect_sample_in_every_manner(TC_FOUND_COMPRESSION_TRAILER);
        stored.size -= 8;
        store(compressed_kinds[kind] == TC_GZIP ? "\x1f" : "\x28", 1);
        expect_sample_in_every_manner(TC_FOUND_COMPRESSION_CUT);
    }
}

Test(input, a_cut_at_any_byte_yields_what_the_reference_library_does)
{
    tc_buffer expected = {0};
    for (size_t kind = 0; kind < TC_COUNT_OF(compressed_kinds); kind++) {
        store_sample(compressed_kinds[kind], 1500, 400);
        for (size_t cut = 4; cut < stored.size; cut++) {
            expected.size = 0;
            tc_append_decompressed(&expected, compressed_kinds[kind], (tc_bytes){stored.data, cut});
            const manner how = {.threads = cut % 5 == 0 ? 2 : 1, .request = 1 + cut % 700};
            cr_assert_eq(read_first(cut, how), TC_OK);
            cr_assert(tc_buffers_equal(&decoded, &expected), "cut at %zu", cut);
            cr_assert_eq(sole_finding(), TC_FOUND_COMPRESSION_CUT);
        }
        cr_assert(tc_buffers_equal(&decoded, &plain), "only the checksum was cut");
    }
    tc_buffer_free(&expected);
}

Test(input, a_wrong_checksum_or_size_still_yields_every_byte)
{
    const struct {
        tc_compression compression;
        size_t from_end;
    } cases[] = {{TC_GZIP, 8}, {TC_GZIP, 1}, {TC_ZSTD, 1}};
    for (size_t i = 0; i < TC_COUNT_OF(cases); i++) {
        store_sample(cases[i].compression, 5000, SIZE_MAX);
        stored.data[stored.size - cases[i].from_end] ^= 1;
        expect_sample_in_every_manner(TC_FOUND_COMPRESSION_CORRUPT);
    }
}

Test(input, blocks_before_a_corrupt_one_are_kept)
{
    /* "abc" in an uncompressed block, then a block of the reserved type. */
    cr_assert_eq(tc_buffer_append(&plain, "abc", 3), TC_OK);
    store("\x28\xb5\x2f\xfd\0\0\x18\0\0abc\x07\0\0", 15);
    expect_sample_in_every_manner(TC_FOUND_COMPRESSION_CORRUPT);
    stored.size = 0;
    store("\x1f\x8b\x08\0\0\0\0\0\0\x03\0\x03\0\xfc\xff\x61\x62\x63\x07", 19);
    expect_sample_in_every_manner(TC_FOUND_COMPRESSION_CORRUPT);
}

Test(input, corruption_is_noticed_and_has_one_result_however_it_is_read)
{
    tc_buffer first = {0};
    for (size_t kind = 0; kind < TC_COUNT_OF(compressed_kinds); kind++) {
        store_sample(compressed_kinds[kind], 1000, 300);
        for (size_t at = 6; at < stored.size; at++) {
            stored.data[at] ^= 0x24;
            cr_assert_eq(read_all((manner){.source_step = 7, .request = 13}), TC_OK);
            const unsigned finding = sole_finding();
            cr_assert(finding != NO_FINDING || tc_buffers_equal(&decoded, &plain));
            tc_buffer_swap(&first, &decoded);
            cr_assert_eq(read_all((manner){.threads = at % 5 == 0 ? 2 : 1}), TC_OK);
            cr_assert(tc_buffers_equal(&decoded, &first), "corrupt at %zu", at);
            cr_assert_eq(sole_finding(), finding);
            stored.data[at] ^= 0x24;
        }
    }
    tc_buffer_free(&first);
}

Test(input, the_zstd_window_has_a_limit)
{
    const size_t window_descriptor = 5;
    store("\x28\xb5\x2f\xfd\0\0\x19\0\0xyz", 12);
    cr_assert_eq(tc_buffer_append(&plain, "xyz", 3), TC_OK);
    stored.data[window_descriptor] = (TC_MAX_ZSTD_WINDOW_LOG - 10) << 3;
    expect_sample((manner){0}, NO_FINDING);
    stored.data[window_descriptor] = (TC_MAX_ZSTD_WINDOW_LOG - 9) << 3;
    for (unsigned threads = 1; threads <= 2; threads++) {
        cr_assert_eq(read_all((manner){.threads = threads}), TC_ERR_LIMIT);
        cr_assert_str_eq(context.error.message,
                         "over the limit of 134217728 bytes in a zstd window");
    }
}

static void expect_peek(tc_input *input, size_t size, size_t offset, size_t shown)
{
    tc_bytes bytes;
    cr_assert_eq(tc_input_peek(input, size, &bytes), TC_OK);
    cr_assert_eq(bytes.size, shown);
    uint8_t with_slack[1000 + TC_SLACK];
    memcpy(with_slack, bytes.data, shown + TC_SLACK);
    cr_assert_eq(memcmp(with_slack, plain.data + offset, shown), 0);
}

static void expect_read(tc_input *input, size_t size, size_t offset, size_t given)
{
    uint8_t data[1000];
    size_t got = 0;
    cr_assert_eq(tc_input_read(input, data, size, &got), TC_OK);
    cr_assert_eq(got, given);
    cr_assert_eq(memcmp(data, plain.data + offset, given), 0);
}

Test(input, peeking_leaves_the_bytes_unread)
{
    for (size_t kind = 0; kind < TC_COUNT_OF(all_kinds); kind++) {
        store_sample(all_kinds[kind], 1000, SIZE_MAX);
        scripted_source source = {.unread = tc_buffer_bytes(&stored), .how = {.source_step = 3}};
        tc_input *input = NULL;
        cr_assert_eq(open_scripted(&source, &input), TC_OK);
        cr_assert_eq(tc_input_compression(input), all_kinds[kind]);
        expect_peek(input, 0, 0, 0);
        expect_peek(input, 100, 0, 100);
        expect_peek(input, 10, 0, 10);
        expect_read(input, 30, 0, 30);
        expect_peek(input, 500, 30, 500);
        expect_read(input, 600, 30, 600);
        expect_peek(input, 5000, 630, 370);
        expect_read(input, 1000, 630, 370);
        expect_peek(input, 8, 1000, 0);
        tc_input_close(input);
    }
}

Test(threads_input, closing_early_reports_nothing_of_what_was_not_read)
{
    store_sample(TC_ZSTD, LARGE, 1000);
    const size_t cuts[] = {5000, stored.size - 1};
    for (size_t round = 0; round < 20; round++) {
        scripted_source source = {.unread = {stored.data, cuts[round % 2]}, .how = {.threads = 2}};
        tc_input *input = NULL;
        cr_assert_eq(open_scripted(&source, &input), TC_OK);
        if (round % 4 < 2)
            expect_read(input, 1000, 0, 1000);
        tc_input_close(input);
        cr_assert_eq(sole_finding(), NO_FINDING);
        cr_assert_lt(context.progress.bytes_read, stored.size - 1);
    }
}

Test(threads_input, a_failed_read_is_a_failure_and_not_a_cut)
{
    for (size_t kind = 0; kind < TC_COUNT_OF(all_kinds); kind++) {
        store_sample(all_kinds[kind], 1 << 20, SIZE_MAX);
        const size_t cuts[] = {0, 2, 100, 300000, stored.size};
        for (size_t i = 0; i < 2 * TC_COUNT_OF(cuts); i++) {
            const manner how = {.threads = i % 2 ? 2 : 1, .final_error = EACCES};
            cr_assert_eq(read_first(cuts[i / 2], how), TC_ERR_READ);
            cr_assert_eq(context.error.system_error, EACCES);
            cr_assert_str_eq(context.error.message, "cannot read: Permission denied");
            cr_assert_eq(sole_finding(), NO_FINDING);
        }
    }
}

Test(input, each_failed_allocation_is_reported)
{
    for (size_t kind = 0; kind < TC_COUNT_OF(all_kinds); kind++) {
        store_sample(all_kinds[kind], 1000, SIZE_MAX);
        bool failed = true;
        for (size_t after = 0; failed; after++) {
            tc_fault_arm((tc_fault){.site = TC_FAULT_ALLOCATION, .after = after});
            const tc_status status = read_all((manner){.threads = 2});
            failed = tc_fault_disarm();
            cr_assert_eq(status, failed ? TC_ERR_MEMORY : TC_OK);
            cr_assert(failed || after > 0);
        }
    }
}

Test(input, it_does_without_a_thread_that_cannot_start)
{
    store_sample(TC_GZIP, 1000, SIZE_MAX);
    tc_fault_arm((tc_fault){.site = TC_FAULT_THREAD, .error = EAGAIN});
    expect_sample((manner){.threads = 2}, NO_FINDING);
    cr_assert(tc_fault_disarm());
}

/* Large blocks are inflated by another library than small ones. */
static void expect_what_zlib_gives(size_t size, uint64_t *seed)
{
    static const size_t requests[] = {777, 1 << 16, LARGE};
    tc_buffer reference = {0};
    const bool is_whole =
        tc_append_decompressed(&reference, TC_GZIP, (tc_bytes){stored.data, size});
    const manner how = {.source_step = tc_random_below(seed, 2) * 4099,
                        .request = requests[tc_random_below(seed, TC_COUNT_OF(requests))]};
    cr_assert_eq(read_first(size, how), TC_OK);
    cr_assert(tc_buffers_equal(&decoded, &reference), "%zu, not %zu, from %zu bytes", decoded.size,
              reference.size, size);
    cr_assert_eq(sole_finding() == NO_FINDING, is_whole);
    tc_buffer_free(&reference);
}

Test(input, large_gzip_blocks_give_just_what_zlib_does_wherever_they_are_cut_or_spoilt)
{
    static const size_t block_sizes[] = {SIZE_MAX, 40000};
    uint64_t seed = 1;
    for (size_t kind = 0; kind < TC_COUNT_OF(block_sizes); kind++) {
        store_sample(TC_GZIP, 400000, block_sizes[kind]);
        expect_sample_in_every_manner(NO_FINDING);
        for (size_t round = 0; round < 60; round++) {
            const size_t place = 100 + tc_random_below(&seed, stored.size - 100);
            expect_what_zlib_gives(round < 12 ? stored.size - round : place, &seed);
            const uint8_t flipped = (uint8_t)(1 + tc_random_below(&seed, UINT8_MAX));
            stored.data[place] ^= flipped;
            expect_what_zlib_gives(stored.size, &seed);
            stored.data[place] ^= flipped;
        }
    }
}

Test(input, a_member_follows_one_of_large_blocks)
{
    store_sample(TC_GZIP, 300000, SIZE_MAX);
    tc_append_sample(&plain, 200000);
    tc_append_compressed(&stored, TC_GZIP, (tc_bytes){plain.data + 300000, 200000}, SIZE_MAX);
    expect_sample_in_every_manner(NO_FINDING);
}
