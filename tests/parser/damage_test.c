/* Damage in the middle of a trace costs the records that it touches, and nothing else. */
#include "core/word.h"
#include "tests/support/compressed.h"
#include "tests/support/random.h"
#include "tests/support/trace.h"
#include "tests/support/trial.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    SLOTS = 40,
    MARGIN = 1000, /* bytes that stay whole after the slots, and at the end */
    LONG_ZEROS = 64,
    SECTOR = 512,
    SHORT_TRACE = 150,
    LONG_TRACE = 6000,
};

/* `removed` bytes at `offset` gave way to `added` others. */
typedef struct splice {
    size_t offset;
    size_t removed;
    size_t added;
} splice;

static tc_buffer whole;
static size_t first_event;
static tc_outcome original;
static tc_buffer damaged;
static tc_outcome got;
static tc_outcome written;

static void free_buffers(void)
{
    tc_buffer_free(&whole);
    tc_buffer_free(&damaged);
    tc_outcome_free(&original);
    tc_outcome_free(&got);
    tc_outcome_free(&written);
}

TestSuite(damage, .fini = free_buffers);

/* Every event uses slots, so that one which was overwritten shows. */
static void make_whole_trace(uint64_t events)
{
    static const tc_record_kind kinds[] = {TC_BEGIN, TC_COMPLETE, TC_COUNTER, TC_END_SLICE};
    tc_start_trace(&whole);
    for (unsigned slot = 1; slot <= SLOTS; slot++) {
        char name[32];
        (void)snprintf(name, sizeof name, "function %u", slot);
        tc_append_string_slot(&whole, (uint16_t)slot, name);
        tc_append_thread_slot(&whole, (uint8_t)slot, (tc_thread){100, 100 + slot});
    }
    first_event = whole.size;
    for (uint64_t i = 0; i < events; i++) {
        const uint64_t ticks = UINT64_C(5000000000) + 100 * i;
        const tc_record_kind kind = kinds[i % TC_COUNT_OF(kinds)];
        const tc_test_arg *args = TC_ARGS(TC_NUMBER_ARG("number", TC_ARG_UINT32, i));
        TC_APPEND(&whole, kind, ticks, .name_slot = (uint16_t)(i % SLOTS + 1),
                  .thread_slot = (uint8_t)(i / 4 % SLOTS + 1), .args = i % 3 ? NULL : args,
                  .extra = kind == TC_COMPLETE ? ticks + 50 : 0);
    }
    tc_try_reading(&original, &whole, (tc_trial){0});
}

/* What is added is left as zeros. */
static void apply_splice(splice s)
{
    const size_t rest = s.offset + s.removed;
    damaged.size = 0;
    cr_assert_eq(tc_buffer_append(&damaged, whole.data, s.offset), TC_OK);
    tc_append_zeros(&damaged, s.added);
    cr_assert_eq(tc_buffer_append(&damaged, whole.data + rest, whole.size - rest), TC_OK);
}

static void splice_in_garbage(splice s, uint64_t *random)
{
    apply_splice(s);
    for (size_t i = 0; i < s.added; i++)
        damaged.data[s.offset + i] = (uint8_t)tc_random(random);
}

static uint64_t end_of_original(size_t index)
{
    return index + 1 < tc_seen_count(&original) ? tc_seen_at(&original, index + 1)->offset
                                                : whole.size;
}

/* Garbage that takes the place of a field cannot be told from it, so a record that was touched may
 * come out changed. But it must start where one did, and define nothing. */
static void expect_nothing_invented(splice s)
{
    for (size_t i = 0; i < tc_seen_count(&got); i++) {
        const tc_seen *seen = tc_seen_at(&got, i);
        if (seen->kind >= TC_UNKNOWN || seen->offset < first_event)
            continue;
        const bool is_after = seen->offset >= s.offset + s.added;
        const uint64_t origin = is_after ? seen->offset - s.added + s.removed : seen->offset;
        cr_expect(seen->kind <= TC_FLOW_END && tc_seen_from(&original, origin),
                  "%zu bytes for %zu at %zu: a record of kind %d at %" PRIu64 " is invented",
                  s.added, s.removed, s.offset, seen->kind, seen->offset);
    }
}

static void expect_the_untouched_to_survive(splice s)
{
    size_t lost = 0;
    for (size_t i = 0; i < tc_seen_count(&original); i++) {
        const tc_seen *before = tc_seen_at(&original, i);
        const bool is_after = before->offset >= s.offset + s.removed;
        if (!is_after && end_of_original(i) > s.offset)
            continue;
        const tc_seen *seen =
            tc_seen_from(&got, is_after ? before->offset - s.removed + s.added : before->offset);
        lost += !seen || seen->meaning != before->meaning;
    }
    cr_expect_eq(lost, 0, "%zu bytes for %zu at %zu: %zu untouched records are lost or changed",
                 s.added, s.removed, s.offset, lost);
}

static void expect_damage_to_stay_local(splice s)
{
    tc_try_reading(&got, &damaged, (tc_trial){0});
    expect_nothing_invented(s);
    expect_the_untouched_to_survive(s);
}

static size_t count_events(const tc_outcome *outcome)
{
    size_t count = 0;
    for (size_t i = 0; i < tc_seen_count(outcome); i++)
        count += tc_seen_at(outcome, i)->kind <= TC_FLOW_END;
    return count;
}

static void expect_exact_copy_and_clean_repair(void)
{
    tc_try_converting(&written, &damaged, (tc_trial){.to = "fxt"});
    cr_expect(tc_buffers_equal(&written.output, &damaged));
    const size_t events = count_events(&got);
    tc_try_converting(&written, &damaged, (tc_trial){.to = "fxt", .repair = true});
    tc_try_reading(&got, &written.output, (tc_trial){0});
    cr_expect_eq(tc_count_findings(&got, TC_DAMAGE) + tc_count_findings(&got, TC_QUIRK), 0);
    cr_expect_eq(count_events(&got), events);
}

static void try_garbage(uint64_t seed, int rounds, size_t shortest, size_t longest, bool overwrites)
{
    uint64_t random = seed;
    for (int round = 0; round < rounds; round++) {
        splice s = {.added = shortest + tc_random_below(&random, longest - shortest + 1)};
        s.added |= !overwrites;
        s.removed = overwrites ? s.added : 0;
        const size_t room = whole.size - first_event - 2 * (size_t)MARGIN - s.removed;
        s.offset = first_event + MARGIN + tc_random_below(&random, room);
        splice_in_garbage(s, &random);
        expect_damage_to_stay_local(s);
        if (!overwrites)
            cr_expect_gt(tc_count_findings(&got, TC_DAMAGE), 0, "%zu at %zu", s.added, s.offset);
        if (round % 8 == 0)
            expect_exact_copy_and_clean_repair();
    }
}

Test(damage, short_garbage_written_over_records)
{
    make_whole_trace(SHORT_TRACE);
    try_garbage(1, 100, 1, 24, true);
    try_garbage(2, 100, 25, 600, true);
}

Test(damage, short_garbage_of_odd_length_put_between_bytes)
{
    make_whole_trace(SHORT_TRACE);
    try_garbage(3, 100, 1, 24, false);
    try_garbage(4, 100, 25, 600, false);
}

Test(damage, garbage_longer_than_a_batch_written_over_records)
{
    make_whole_trace(LONG_TRACE);
    try_garbage(5, 3, 66000, 140000, true);
}

Test(damage, garbage_longer_than_a_batch_put_between_bytes)
{
    make_whole_trace(SHORT_TRACE);
    try_garbage(6, 3, 66000, 140000, false);
}

Test(damage, garbage_longer_than_the_parser_looks_ahead)
{
    uint64_t random = 7;
    make_whole_trace(SHORT_TRACE);
    const splice s = {.offset = first_event + MARGIN, .added = 750001};
    splice_in_garbage(s, &random);
    expect_damage_to_stay_local(s);
}

/* The garbage is bytes of 0xff that end in `tail`. */
static void expect_local_damage_from(splice s, tc_bytes tail)
{
    make_whole_trace(SHORT_TRACE);
    apply_splice(s);
    memset(damaged.data + s.offset, 0xff, s.added);
    memcpy(damaged.data + s.offset + s.added - tail.size, tail.data, tail.size);
    expect_damage_to_stay_local(s);
}

/* It spoils one event's time, and makes the next header an initialization record's. */
Test(damage, garbage_does_not_set_the_tick_rate)
{
    expect_local_damage_from((splice){3056, 11, 11}, TC_BYTES("\x21\x00\x59"));
}

/* With the start of the next header, it reads as that of an unknown record. */
Test(damage, an_unknown_header_does_not_hide_a_record_that_starts_within_it)
{
    expect_local_damage_from((splice){3422, 0, 3}, TC_BYTES("\x2e"));
}

/* Its last byte makes a word that is otherwise zero read as the header of a kernel object. */
Test(damage, the_end_of_garbage_does_not_swallow_the_next_record)
{
    expect_local_damage_from((splice){3775, 178, 178}, TC_BYTES("\x27"));
}

/* Its last byte makes an argument read as an event that is far off in time. */
Test(damage, the_end_of_garbage_does_not_turn_an_argument_into_an_event)
{
    expect_local_damage_from((splice){4241, 0, 219}, TC_BYTES("\x34"));
}

Test(damage, zero_words_between_records_are_no_damage)
{
    static const size_t word_counts[] = {1, 7, 8, 100, 20000};
    make_whole_trace(SHORT_TRACE);
    const size_t offsets[] = {TC_WORD, first_event, end_of_original(100), whole.size};
    for (size_t i = 0; i < TC_COUNT_OF(word_counts); i++) {
        for (size_t at = 0; at < TC_COUNT_OF(offsets); at++) {
            const splice s = {offsets[at], 0, word_counts[i] * TC_WORD};
            apply_splice(s);
            tc_try_reading(&got, &damaged, (tc_trial){0});
            expect_the_untouched_to_survive(s);
            cr_expect_eq(tc_seen_count(&got), tc_seen_count(&original) + 1);
            cr_expect_eq(tc_count_findings(&got, TC_DAMAGE), 0);
            const bool is_long = s.added >= LONG_ZEROS;
            const tc_tally zeros = got.findings[TC_FOUND_ZEROS];
            cr_expect_eq(tc_count_findings(&got, TC_QUIRK), is_long);
            cr_expect(!is_long || (zeros.first_offset == s.offset && zeros.amount == s.added));
        }
    }
}

static void expect_zeros_to_cost_only_what_they_cover(splice s)
{
    apply_splice(s);
    expect_damage_to_stay_local(s);
    cr_expect_gt(tc_count_findings(&got, TC_DAMAGE) + got.findings[TC_FOUND_ZEROS].count, 0);
    for (size_t i = 0; i < tc_seen_count(&got); i++) {
        const tc_seen *seen = tc_seen_at(&got, i);
        const tc_seen *before = tc_seen_from(&original, seen->offset);
        cr_expect(seen->kind > TC_FLOW_END ||
                      (seen->time == before->time && seen->end == before->end),
                  "zeros at %zu change a time", s.offset);
    }
    tc_try_converting(&written, &damaged, (tc_trial){.to = "fxt", .batch_size = 40});
    cr_expect(tc_buffers_equal(&written.output, &damaged));
    cr_expect_null(tc_differing_finding(&written, &got), "zeros at %zu", s.offset);
}

Test(damage, a_zeroed_sector_is_reported_and_is_damage_where_it_cuts_a_record)
{
    make_whole_trace(SHORT_TRACE);
    for (size_t offset = first_event + MARGIN; offset < first_event + MARGIN + 400; offset += 8) {
        expect_zeros_to_cost_only_what_they_cover((splice){offset, SECTOR, SECTOR});
        const bool takes_time = tc_seen_from(&original, offset - TC_WORD) != NULL;
        const bool leaves_remnant = !tc_seen_from(&original, offset + SECTOR) &&
                                    tc_load_word(whole.data + offset + SECTOR, false) != 0;
        if (takes_time || leaves_remnant)
            cr_expect_gt(tc_count_findings(&got, TC_DAMAGE), 0, "zeros at %zu", offset);
    }
}

Test(damage, a_zeroed_tail_is_reported_and_gives_no_event_a_wrong_time)
{
    make_whole_trace(SHORT_TRACE);
    for (size_t size = SECTOR; size < SECTOR + 400; size += 8)
        expect_zeros_to_cost_only_what_they_cover((splice){whole.size - size, size, size});
}

/* The last `zeroed` bytes of the record become zeros, and a sector of them follows. */
static uint64_t damage_by_zeros(const tc_test_record *record, size_t zeroed)
{
    tc_start_trace(&damaged);
    TC_APPEND(&damaged, TC_INSTANT, 100);
    tc_append_record(&damaged, record);
    damaged.size -= zeroed;
    tc_append_zeros(&damaged, zeroed + SECTOR);
    TC_APPEND(&damaged, TC_INSTANT, 300);
    tc_try_reading(&got, &damaged, (tc_trial){0});
    cr_expect_eq(got.findings[TC_FOUND_ZEROS].count, 1);
    cr_expect_eq(count_events(&got), 3 - tc_count_findings(&got, TC_DAMAGE));
    return tc_count_findings(&got, TC_DAMAGE);
}

Test(damage, zeros_cut_a_record_in_its_text_or_thread)
{
    const tc_test_record named = {TC_BEGIN, 200, .name = "sixteen letters."};
    const tc_test_record with_text = {TC_BEGIN, 200,
                                      .args = TC_ARGS(TC_TEXT_ARG("a", TC_ARG_STRING, "text"))};
    cr_expect_eq(damage_by_zeros(&named, 0), 0);
    cr_expect_eq(damage_by_zeros(&named, 1), 1);
    cr_expect_eq(damage_by_zeros(&with_text, 4), 0);
    cr_expect_eq(damage_by_zeros(&with_text, 5), 1);
    cr_expect_eq(damage_by_zeros(&(tc_test_record){TC_BEGIN, 200, .name = ""}, TC_WORD), 1);
}

/* As in the file of a recorder that crashed. */
Test(damage, zeros_after_a_record_that_ends_with_a_zero_of_its_own_are_no_damage)
{
    const tc_test_arg *zero = TC_ARGS(TC_NUMBER_ARG("a", TC_ARG_INT64, 0));
    cr_expect_eq(damage_by_zeros(&(tc_test_record){TC_COUNTER, 200, .args = zero}, 0), 0);
    cr_expect_eq(damage_by_zeros(&(tc_test_record){TC_BEGIN, 200, .args = zero}, 0), 0);
    cr_expect_eq(damage_by_zeros(&(tc_test_record){TC_ASYNC_END, 200, .extra = 0}, 0), 0);
}

Test(damage, a_wrong_size_costs_that_record)
{
    static const size_t sizes[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 50, 4095};
    make_whole_trace(SHORT_TRACE);
    /* Twelve in a row are every kind of event here, with and without an argument. */
    for (size_t index = 120; index < 132; index++) {
        const splice s = {tc_seen_at(&original, index)->offset, TC_WORD, TC_WORD};
        for (size_t i = 0; i < TC_COUNT_OF(sizes); i++) {
            if (s.offset + sizes[i] * TC_WORD == end_of_original(index))
                continue;
            apply_splice((splice){0});
            tc_set_size_field(&damaged, s.offset, sizes[i]);
            expect_damage_to_stay_local(s);
            cr_expect_gt(tc_count_findings(&got, TC_DAMAGE), 0, "%zu words at %zu", sizes[i],
                         s.offset);
        }
    }
}
