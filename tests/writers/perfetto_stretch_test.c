/* Damage to Perfetto output costs only a stretch of it, and is always seen. */
#include "core/hash.h"
#include "tests/support/packets.h"
#include "tests/support/protobuf.h"
#include "tests/support/random.h"
#include "tests/support/trace.h"

#include <criterion/criterion.h>

enum {
    STRETCH_EVENTS = 2048,
    EVENTS_PER_ROUND = 8,
    ROUND_TIME = 100,
    SEAL_FIELD = 1999,
};

static tc_buffer trace;
static tc_outcome written;
static tc_outcome got;

static void start_trace(void)
{
    tc_start_trace(&trace);
}

static void free_buffers(void)
{
    tc_buffer_free(&trace);
    tc_outcome_free(&written);
    tc_outcome_free(&got);
}

TestSuite(perfetto_stretch, .init = start_trace, .fini = free_buffers);

/* Each kind of event that builds on earlier packets. */
static void write_rounds(uint64_t events, bool has_scheduling)
{
    static const uint64_t frames[] = {0x4020, 0x9000, 0};
    tc_append_thread_name(&trace, (tc_thread){10, 11}, "main");
    TC_APPEND(&trace, TC_KERNEL_OBJECT, 0, .type = TC_OBJECT_PROCESS, .extra = 10, .name = "app");
    TC_APPEND(&trace, TC_MODULE, 1, .extra = 7, .name = "app", .payload = TC_BYTES("id"));
    TC_APPEND(&trace, TC_MAPPING, 1, .mapping = {0x4000, 0x800, 0x100, 7, 5});
    for (uint64_t round = 1; round <= events / EVENTS_PER_ROUND; round++) {
        const uint64_t time = round * ROUND_TIME;
        const tc_test_arg *args = TC_ARGS(TC_NUMBER_ARG("n", TC_ARG_INT64, round));
        TC_APPEND(&trace, TC_BEGIN, time, .category = "io", .name = "read", .args = args);
        TC_APPEND(&trace, TC_ASYNC_BEGIN, time + 1, .name = "load", .extra = round);
        TC_APPEND(&trace, TC_INSTANT, time + 2, .name = "tick", .thread = {20, 21});
        TC_APPEND(&trace, TC_COUNTER, time + 3, .name = "heap", .args = args);
        TC_APPEND(&trace, TC_BACKTRACE, time + 4, .frames = frames);
        TC_APPEND(&trace, TC_LOG, time + 5, .name = "hello");
        TC_APPEND(&trace, TC_ASYNC_END, time + 6, .name = "load", .extra = round);
        TC_APPEND(&trace, TC_END_SLICE, time + 7);
        if (has_scheduling)
            TC_APPEND(&trace, TC_WAKEUP, time + 8, .cpu = 1, .thread.tid = 21);
    }
    tc_try_converting(&written, &trace, (tc_trial){.to = "perfetto"});
}

/* An event of a whole process has whichever tid came first, so that does not count. */
static uint64_t digest_of(const tc_seen *seen)
{
    if (seen->kind != TC_ASYNC_BEGIN && seen->kind != TC_ASYNC_END && seen->kind != TC_COUNTER)
        return seen->meaning;
    return tc_hash_word(
        tc_hash_word(tc_hash_word(seen->kind, (uint64_t)seen->time), seen->thread.pid),
        tc_hash_bytes((const uint8_t *)seen->name, sizeof seen->name / 2));
}

static uint64_t digest_from(const tc_outcome *outcome, int64_t time, size_t *count)
{
    uint64_t sum = 0;
    *count = 0;
    for (size_t i = 0; i < tc_seen_count(outcome); i++) {
        const tc_seen *seen = tc_seen_at(outcome, i);
        if (seen->kind >= TC_BUFFER_FULL || seen->time < time)
            continue;
        sum += digest_of(seen);
        ++*count;
    }
    return sum;
}

/* Seals are numbered from 1. */
static size_t end_of_seal(const tc_buffer *file, size_t number)
{
    tc_bytes unread = tc_buffer_bytes(file);
    for (tc_proto_field packet; number > 0;) {
        cr_assert(tc_proto_next(&unread, &packet));
        number -= tc_proto_get(packet.content, SEAL_FIELD).number != 0;
    }
    return file->size - unread.size;
}

static uint8_t change_byte(size_t offset, uint64_t *random)
{
    const uint8_t old = written.output.data[offset];
    written.output.data[offset] ^= (uint8_t)(1 + tc_random(random) % UINT8_MAX);
    return old;
}

Test(perfetto_stretch, each_stretch_reads_alone)
{
    write_rounds(3 * STRETCH_EVENTS, false);
    size_t whole_count = 0;
    size_t count = 0;
    tc_try_reading(&got, &written.output, (tc_trial){0});
    cr_expect_eq(tc_count_findings(&got, TC_DAMAGE) + tc_count_findings(&got, TC_QUIRK), 0);
    const int64_t time = (int64_t)(2 * STRETCH_EVENTS / EVENTS_PER_ROUND + 1) * ROUND_TIME;
    const uint64_t whole = digest_from(&got, time, &whole_count);
    cr_expect_eq(whole_count, STRETCH_EVENTS);

    tc_buffer tail = {0};
    const size_t start = end_of_seal(&written.output, 3);
    cr_assert_eq(tc_buffer_append(&tail, written.output.data + start, written.output.size - start),
                 TC_OK);
    tc_try_reading(&got, &tail, (tc_trial){0});
    cr_expect_eq(tc_count_findings(&got, TC_DAMAGE) + tc_count_findings(&got, TC_QUIRK), 0);
    cr_expect_eq(digest_from(&got, time, &count), whole);
    cr_expect_eq(count, whole_count);
    size_t named = 0;
    for (size_t i = 0; i < tc_seen_count(&got); i++)
        named += strcmp(TC_ITEMS(tc_seen, &got.seen)[i].name, "main") == 0;
    cr_expect_eq(named, 1);
    tc_buffer_free(&tail);
}

/* Whether the last `count` events are all there. A changed time may bring others among them. */
static bool has_last_events(const tc_outcome *whole, size_t count)
{
    for (size_t i = tc_seen_count(whole); count > 0;) {
        const tc_seen *wanted = &TC_ITEMS(tc_seen, &whole->seen)[--i];
        if (wanted->kind >= TC_BUFFER_FULL)
            continue;
        const tc_seen *seen = TC_ITEMS(tc_seen, &got.seen);
        size_t at = tc_seen_count(&got);
        while (at > 0 && digest_of(&seen[at - 1]) != digest_of(wanted))
            at--;
        if (at == 0)
            return false;
        count--;
    }
    return true;
}

Test(perfetto_stretch, a_bad_byte_near_the_start_spares_the_next_stretch)
{
    enum {
        START_SIZE = 400
    };
    write_rounds(STRETCH_EVENTS + 4 * EVENTS_PER_ROUND, false);
    tc_outcome whole = {0};
    tc_try_reading(&whole, &written.output, (tc_trial){0});
    uint64_t random = 1;
    for (size_t offset = 0; offset < START_SIZE; offset += 1 + tc_random(&random) % 3) {
        const uint8_t old = change_byte(offset, &random);
        tc_try_reading(&got, &written.output, (tc_trial){0});
        cr_expect(has_last_events(&whole, 4 * EVENTS_PER_ROUND), "byte %zu as %u", offset,
                  written.output.data[offset]);
        written.output.data[offset] = old;
    }
    tc_outcome_free(&whole);
}

Test(perfetto_stretch, any_bad_byte_that_changes_an_event_is_damage)
{
    write_rounds(2 * EVENTS_PER_ROUND, true);
    size_t whole_count = 0;
    size_t count = 0;
    size_t unseen = 0;
    tc_try_reading(&got, &written.output, (tc_trial){0});
    const uint64_t whole = digest_from(&got, 0, &whole_count);
    uint64_t random = 2;
    for (size_t i = 0; i < 2 * written.output.size; i++) {
        const size_t offset = i / 2;
        const uint8_t old = change_byte(offset, &random);
        tc_try_reading(&got, &written.output,
                       (tc_trial){.batch_size = 1 + tc_random(&random) % 300});
        if (tc_count_findings(&got, TC_DAMAGE) == 0) {
            cr_expect(digest_from(&got, 0, &count) == whole && count == whole_count,
                      "byte %zu as %u", offset, written.output.data[offset]);
            unseen++;
        }
        written.output.data[offset] = old;
    }
    cr_expect_lt(unseen, written.output.size / 4);
}

Test(perfetto_stretch, long_names_are_repeated_less_often_than_the_clock)
{
    enum {
        NAMES = 50,
        NAME_SIZE = 200,
        EVENTS = 5 * STRETCH_EVENTS
    };
    char name[NAME_SIZE + 1] = "";
    for (uint64_t i = 0; i < EVENTS; i++) {
        memset(name, 'A' + (int)(i % NAMES), NAME_SIZE);
        TC_APPEND(&trace, TC_INSTANT, 10 * i, .name = name);
    }
    tc_try_converting(&written, &trace, (tc_trial){.to = "perfetto"});
    size_t definitions = 0;
    size_t snapshots = 0;
    tc_bytes unread = tc_buffer_bytes(&written.output);
    for (tc_proto_field packet; tc_proto_next(&unread, &packet);) {
        definitions += tc_proto_get(packet.content, 12).number != 0;
        snapshots += tc_proto_get(packet.content, 6).number != 0;
    }
    cr_expect_eq(definitions, 2 * NAMES);
    cr_expect_geq(snapshots, EVENTS / STRETCH_EVENTS + 2);
    tc_try_reading(&got, &written.output, (tc_trial){0});
    cr_expect_eq(tc_seen_at(&got, tc_seen_count(&got) - 1)->time, 10 * (EVENTS - 1));
}

Test(perfetto_stretch, whole_packets_may_be_taken_out_and_files_joined)
{
    write_rounds(2 * EVENTS_PER_ROUND, false);
    tc_buffer edited = {0};
    tc_bytes unread = tc_buffer_bytes(&written.output);
    for (tc_proto_field packet; tc_proto_next(&unread, &packet);) {
        if (!tc_proto_get(packet.content, 66).number)
            tc_append_proto_bytes(&edited, 1, packet.content);
    }
    cr_assert_lt(edited.size, written.output.size);
    cr_assert_eq(tc_buffer_append(&edited, written.output.data, written.output.size), TC_OK);
    tc_try_reading(&got, &edited, (tc_trial){0});
    cr_expect_eq(tc_count_findings(&got, TC_DAMAGE), 0);
    tc_buffer_free(&edited);
}

Test(perfetto_stretch, the_bytes_do_not_depend_on_threads_or_reads)
{
    write_rounds(3 * STRETCH_EVENTS, true);
    tc_try_converting(
        &got, &trace,
        (tc_trial){.to = "perfetto", .threads = 4, .batch_size = 999, .read_size = 777});
    cr_assert_eq(got.output.size, written.output.size);
    cr_expect_arr_eq(got.output.data, written.output.data, got.output.size);
}

/* Perfetto refuses a snapshot whose boot time is earlier than the last one's. */
Test(perfetto_stretch, snapshots_never_go_back_past_a_late_anchor)
{
    const uint64_t anchor_time = 1000000;
    tc_append_anchor(&trace, anchor_time, 1700000000000000001);
    write_rounds(2 * STRETCH_EVENTS, false);
    uint64_t latest = 0;
    tc_bytes unread = tc_buffer_bytes(&written.output);
    for (tc_proto_field packet, clock; tc_proto_next(&unread, &packet);) {
        tc_bytes snapshot = tc_proto_get(packet.content, 6).content;
        if (tc_proto_next(&snapshot, &clock)) {
            cr_expect_geq(tc_proto_get(clock.content, 2).value, latest);
            latest = tc_proto_get(clock.content, 2).value;
        }
    }
    cr_expect_eq(latest, anchor_time);
    tc_try_reading(&got, &written.output, (tc_trial){0});
    cr_expect_eq(tc_seen_at(&got, tc_seen_count(&got) - 1)->time,
                 2 * STRETCH_EVENTS / EVENTS_PER_ROUND * ROUND_TIME + 7);
}
