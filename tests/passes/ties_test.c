#include "passes/ties.h"

#include "tests/support/random.h"
#include "tests/support/trace.h"
#include "tests/support/trial.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>

enum {
    THREADS = 3
};

static const size_t batch_sizes[] = {0, 8, 48, 100, 250};

static tc_buffer trace;
static tc_outcome whole;
static tc_outcome got;

static void start_trace(void)
{
    tc_start_trace(&trace);
}

static void free_buffers(void)
{
    tc_buffer_free(&trace);
    tc_outcome_free(&whole);
    tc_outcome_free(&got);
}

TestSuite(ties, .init = start_trace, .fini = free_buffers);

static int rank_of(const tc_seen *seen)
{
    if (seen->kind == TC_END_SLICE)
        return 0;
    if (seen->kind == TC_COMPLETE)
        return 1;
    return seen->kind >= TC_FLOW_BEGIN ? 3 : 2;
}

/* As passes/ties.h says that Perfetto orders events. A later pass writes flow events last, in the
 * order of the input. */
static bool is_shown_before(const tc_seen *a, const tc_seen *b)
{
    if (a->time != b->time)
        return a->time < b->time;
    if (rank_of(a) != rank_of(b))
        return rank_of(a) < rank_of(b);
    return a->kind >= TC_FLOW_BEGIN ? a->offset < b->offset : a->end > b->end;
}

static tc_status add_tie_breaking(tc_pipeline *pipeline)
{
    return tc_add_tie_breaking(pipeline, NULL);
}

/* Leaves the records in the order in which a viewer takes them. */
static void break_ties(tc_outcome *outcome, size_t batch_size)
{
    tc_try_reading(outcome, &trace,
                   (tc_trial){.batch_size = batch_size, .add_stages = add_tie_breaking});
    tc_seen *records = TC_ITEMS(tc_seen, &outcome->seen);
    for (size_t i = 1; i < tc_seen_count(outcome); i++) {
        const tc_seen moving = records[i];
        size_t at = i;
        for (; at > 0 && is_shown_before(&moving, &records[at - 1]); at--)
            records[at] = records[at - 1];
        records[at] = moving;
    }
}

/* The next event of a thread from *index on, or NULL. */
static const tc_seen *next_event(const tc_outcome *outcome, uint64_t tid, size_t *index)
{
    while (*index < tc_seen_count(outcome)) {
        const tc_seen *seen = tc_seen_at(outcome, (*index)++);
        if (seen->kind <= TC_FLOW_END && seen->thread.tid == tid)
            return seen;
    }
    return NULL;
}

/* Each event as its JSON phase and its time, and the name of all but an end. */
static void expect_events(const char *expected)
{
    static const char phases[] = "iCBEXbnestf";
    for (size_t i = 0; i < TC_COUNT_OF(batch_sizes); i++) {
        break_ties(&got, batch_sizes[i]);
        char text[1024] = "";
        size_t size = 0;
        size_t index = 0;
        for (const tc_seen *seen; (seen = next_event(&got, TC_TEST_TID, &index));)
            size += (size_t)snprintf(text + size, sizeof text - size, "%s%c%" PRId64 "%s",
                                     size ? " " : "", phases[seen->kind], seen->time,
                                     seen->kind == TC_END_SLICE ? "" : seen->name);
        cr_expect_str_eq(text, expected, "in batches of %zu: %s", batch_sizes[i], text);
        cr_expect_eq(got.findings[TC_FOUND_AMBIGUOUS_NESTING].count, 0);
    }
}

Test(ties, a_pair_of_no_length_becomes_a_complete_event)
{
    TC_APPEND(&trace, TC_BEGIN, 100, .name = "outer");
    TC_APPEND(&trace, TC_BEGIN, 200, .name = "empty");
    TC_APPEND(&trace, TC_INSTANT, 900, .name = "elsewhere", .thread = {20, 21});
    TC_APPEND(&trace, TC_END_SLICE, 200);
    TC_APPEND(&trace, TC_END_SLICE, 300);
    expect_events("B100outer X200empty E300");
}

/* Perfetto v58 nests such events in the order in which they come. */
Test(ties, nested_pairs_of_no_length_keep_the_parent_first)
{
    TC_APPEND(&trace, TC_BEGIN, 100, .name = "outer");
    TC_APPEND(&trace, TC_BEGIN, 200, .name = "a");
    TC_APPEND(&trace, TC_BEGIN, 200, .name = "b");
    TC_APPEND(&trace, TC_END_SLICE, 200);
    TC_APPEND(&trace, TC_END_SLICE, 200);
    TC_APPEND(&trace, TC_BEGIN, 200, .name = "c");
    TC_APPEND(&trace, TC_END_SLICE, 300);
    TC_APPEND(&trace, TC_END_SLICE, 300);
    expect_events("B100outer X200a X200b B200c E300 E300");
}

Test(ties, complete_events_that_start_with_an_open_begin_become_pairs)
{
    TC_APPEND(&trace, TC_BEGIN, 100, .name = "parent");
    TC_APPEND(&trace, TC_COMPLETE, 100, .extra = 150, .name = "grandchild");
    TC_APPEND(&trace, TC_COMPLETE, 100, .extra = 180, .name = "child");
    TC_APPEND(&trace, TC_COMPLETE, 190, .extra = 195, .name = "later");
    TC_APPEND(&trace, TC_END_SLICE, 200);
    expect_events("B100parent B100child B100grandchild E150 E180 X190later E200");
}

Test(ties, a_flow_event_on_an_edge_moves_into_its_slice)
{
    TC_APPEND(&trace, TC_BEGIN, 100, .name = "parent");
    TC_APPEND(&trace, TC_FLOW_BEGIN, 100, .extra = 1);
    TC_APPEND(&trace, TC_FLOW_STEP, 150, .extra = 1);
    TC_APPEND(&trace, TC_BEGIN, 150, .name = "child");
    TC_APPEND(&trace, TC_END_SLICE, 160);
    TC_APPEND(&trace, TC_FLOW_END, 200, .extra = 1);
    TC_APPEND(&trace, TC_END_SLICE, 200);
    expect_events("B100parent s100 t149 B150child E160 f199 E200");
}

Test(ties, an_instant_at_the_start_of_a_slice_stays_inside_it)
{
    TC_APPEND(&trace, TC_BEGIN, 100, .name = "parent");
    TC_APPEND(&trace, TC_INSTANT, 100, .name = "mark");
    TC_APPEND(&trace, TC_END_SLICE, 200);
    expect_events("B100parent i100mark E200");
}

Test(ties, what_is_held_when_the_trace_ends_comes_out)
{
    TC_APPEND(&trace, TC_BEGIN, 100, .name = "open");
    TC_APPEND(&trace, TC_COMPLETE, 100, .extra = 150, .name = "child");
    TC_APPEND(&trace, TC_BEGIN, 200, .name = "last");
    expect_events("B100open B100child E150 B200last");
}

static void append_events_that_often_tie(uint64_t seed, unsigned count)
{
    static const tc_record_kind kinds[] = {TC_BEGIN,    TC_BEGIN,   TC_END_SLICE, TC_END_SLICE,
                                           TC_COMPLETE, TC_INSTANT, TC_FLOW_STEP};
    uint64_t now = 100;
    for (unsigned i = 0; i < count; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "%u", i);
        now += tc_random_below(&seed, 8) == 0 ? 10 : 0;
        const tc_record_kind kind = kinds[tc_random_below(&seed, TC_COUNT_OF(kinds))];
        const uint64_t end = now + 10 * tc_random_below(&seed, 3);
        TC_APPEND(&trace, kind, now, .name = name, .extra = kind == TC_COMPLETE ? end : 0,
                  .thread = {1, tc_random_below(&seed, THREADS)},
                  .args = TC_ARGS(TC_TEXT_ARG(name, TC_ARG_STRING, name)));
    }
}

static void expect_same_events_on_thread(uint64_t tid)
{
    size_t whole_index = 0;
    size_t index = 0;
    for (const tc_seen *wanted; (wanted = next_event(&whole, tid, &whole_index));) {
        const tc_seen *seen = next_event(&got, tid, &index);
        cr_assert(seen && seen->meaning == wanted->meaning, "event %s differs", wanted->name);
    }
    cr_assert_null(next_event(&got, tid, &index));
}

Test(ties, each_thread_shows_the_same_wherever_batches_end)
{
    for (uint64_t seed = 1; seed <= 4; seed++) {
        start_trace();
        append_events_that_often_tie(seed, 600);
        break_ties(&whole, 1 << 20);
        cr_assert_gt(whole.findings[TC_FOUND_MOVED_FLOW].count, 0);
        for (size_t i = 1; i < TC_COUNT_OF(batch_sizes); i++) {
            break_ties(&got, batch_sizes[i]);
            cr_expect_null(tc_differing_finding(&got, &whole));
            for (uint64_t tid = 0; tid < THREADS; tid++)
                expect_same_events_on_thread(tid);
        }
    }
}
