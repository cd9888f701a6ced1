#include "tests/support/compressed.h"
#include "tests/support/digest.h"
#include "tests/support/mixed_trace.h"
#include "tests/support/trace.h"
#include "tests/support/trial.h"

#include <criterion/criterion.h>
#include <stdio.h>

static tc_buffer trace;
static tc_outcome before;
static tc_outcome repaired;
static tc_outcome after;

static void free_buffers(void)
{
    tc_buffer_free(&trace);
    tc_outcome_free(&before);
    tc_outcome_free(&repaired);
    tc_outcome_free(&after);
}

TestSuite(repair, .fini = free_buffers);

static void expect_clean_repair(const char *label, bool sort)
{
    tc_try_reading(&before, &trace, (tc_trial){0});
    tc_try_converting(&repaired, &trace, (tc_trial){.to = "fxt", .repair = true, .sort = sort});
    tc_try_converting(&after, &repaired.output, (tc_trial){0});
    for (unsigned i = 0; i < TC_FINDING_COUNT; i++)
        cr_expect_eq(after.findings[i].count, 0, "%s still has %s", label,
                     tc_finding_describe((tc_finding)i)->key);
    tc_try_reading(&after, &repaired.output, (tc_trial){0});
}

/* Repairing moves large blobs, so this does not depend on the order. */
static uint64_t sum_of_meanings(const tc_outcome *outcome, uint64_t kinds)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < tc_seen_count(outcome); i++) {
        const tc_seen *seen = tc_seen_at(outcome, i);
        sum += kinds & TC_KIND(seen->kind) ? seen->meaning : 0;
    }
    return sum;
}

static void expect_same_meanings(uint64_t kinds)
{
    cr_expect_neq(sum_of_meanings(&before, kinds), 0);
    cr_expect_eq(sum_of_meanings(&after, kinds), sum_of_meanings(&before, kinds));
}

Test(repair, every_fixture_with_damage_or_quirks_comes_out_clean)
{
    static const char *const names[] = {"damaged-bad-argument.fxt",
                                        "damaged-cut.fxt",
                                        "damaged-garbage.fxt",
                                        "damaged-wrong-size.fxt",
                                        "damaged-zero-size-argument.fxt",
                                        "damaged-zero-size.fxt",
                                        "leftovers.fxt",
                                        "no-magic.fxt",
                                        "providers.fxt",
                                        "quirks.fxt"};
    for (size_t i = 0; i < TC_COUNT_OF(names); i++) {
        trace.size = 0;
        tc_append_fixture(&trace, names[i]);
        expect_clean_repair(names[i], false);
        expect_clean_repair(names[i], true);
        cr_expect_gt(tc_count_findings(&before, TC_DAMAGE) + tc_count_findings(&before, TC_QUIRK),
                     0, "%s", names[i]);
    }
}

Test(repair, every_kind_keeps_its_meaning)
{
    tc_append_fixture(&trace, "every-record-be.fxt");
    expect_clean_repair("every record", false);
    for (unsigned kind = 0; kind <= TC_KERNEL_OBJECT; kind++) {
        if (kind != TC_BUFFER_FULL && kind != TC_COMPLETE_SPAN)
            expect_same_meanings(TC_KIND(kind));
    }
}

Test(repair, a_mixed_trace_keeps_its_meaning)
{
    tc_make_mixed_trace(&trace, 1, 3000);
    expect_clean_repair("mixed", false);
    /* A full buffer becomes an instant. */
    expect_same_meanings((TC_KIND(TC_CLOCK) - 1) & ~TC_KIND(TC_BUFFER_FULL) & ~TC_KIND(TC_INSTANT));
}

Test(repair, slots_are_recycled_when_there_are_too_few)
{
    const unsigned names = 33000;
    tc_start_trace(&trace);
    for (unsigned i = 0; i < names + 1000; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "%u", i % names);
        TC_APPEND(&trace, TC_INSTANT, i, .category = "kept", .name = name, .thread = {1, i % 300});
    }
    expect_clean_repair("many names", false);
    expect_same_meanings(TC_KIND(TC_INSTANT));
}

Test(repair, a_large_blob_that_was_cut_states_the_size_that_it_has)
{
    tc_start_trace(&trace);
    TC_APPEND(&trace, TC_BLOB_EVENT, 100, .payload = TC_BYTES("kept, but this is lost.."));
    trace.size -= 24 - 5;
    expect_clean_repair("cut blob", false);
    cr_expect_eq(sum_of_meanings(&after, TC_KIND(TC_BLOB_PIECE)),
                 tc_digest_bytes(0, TC_BYTES("kept,")));
}
