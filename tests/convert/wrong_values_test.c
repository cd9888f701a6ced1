/* Gives each value of a fixture a wrong type or size in turn. Whatever is still read must become
 * output that reads back with no damage. */
#include "tests/support/trace.h"
#include "tests/support/trial.h"

#include <criterion/criterion.h>
#include <string.h>

enum {
    BATCH_SIZE = 4096
};

static const tc_selection middle = {.begin = {.is_set = true, .time = 1500},
                                    .end = {.is_set = true, .time = 3000000}};
static const tc_selection bare = {.begin = {.is_set = true, .time = 20}, .no_args = true};

static tc_buffer original;
static tc_buffer changed;
static tc_outcome converted;
static tc_outcome read_back;
static size_t changes;

static void free_all(void)
{
    tc_buffer_free(&original);
    tc_buffer_free(&changed);
    tc_outcome_free(&converted);
    tc_outcome_free(&read_back);
}

TestSuite(wrong_values, .fini = free_all);

/* An FXT fixture stands for what traceconv itself writes as `format`. */
static void load(const char *fixture, const char *format)
{
    original.size = 0;
    tc_append_fixture(&original, fixture);
    if (!strstr(fixture, ".fxt"))
        return;
    tc_try_converting(&converted, &original, (tc_trial){.to = format});
    original.size = 0;
    cr_assert_eq(tc_buffer_append(&original, converted.output.data, converted.output.size), TC_OK);
}

static void convert_and_read_back(const char *fixture, size_t at, tc_trial job)
{
    tc_try(&converted, tc_buffer_bytes(&changed), job);
    if (converted.status == TC_ERR_FORMAT && converted.error.message[0])
        return;
    if (converted.status != TC_OK)
        cr_assert_fail("%s at %zu: %s", fixture, at, converted.error.message);
    /* JSON's own keys keep their text, and so what is wrong in them. */
    if (strcmp(job.to, "json") == 0 && strcmp(job.from, "json") == 0 &&
        tc_count_findings(&converted, TC_DAMAGE) > 0)
        return;
    tc_try(&read_back, tc_buffer_bytes(&converted.output),
           (tc_trial){.from = job.to, .batch_size = BATCH_SIZE});
    if (read_back.status != TC_OK || tc_count_findings(&read_back, TC_DAMAGE) > 0)
        cr_assert_fail("change %zu, of %s at %zu, gives damaged %s", changes, fixture, at, job.to);
}

static void replace(const char *fixture, const char *format, size_t at, size_t size, tc_bytes value)
{
    changed.size = 0;
    if (tc_buffer_append(&changed, original.data, at) != TC_OK ||
        tc_buffer_append(&changed, value.data, value.size) != TC_OK ||
        tc_buffer_append(&changed, original.data + at + size, original.size - at - size) != TC_OK)
        cr_assert_fail("out of memory");
    tc_trial jobs[] = {{.to = "json", .sort = true},
                       {.to = "perfetto", .sort = true},
                       {.to = "fxt"},
                       {.to = "json", .stream = true},
                       {.to = "json", .selection = &middle},
                       {.to = "json", .selection = &bare}};
    for (size_t i = 0; i < TC_COUNT_OF(jobs); i++) {
        jobs[i].from = format;
        jobs[i].batch_size = BATCH_SIZE;
        convert_and_read_back(fixture, at, jobs[i]);
    }
    changes++;
}

/* Of the string, number or word at `at`; 0 for an array or an object. */
static size_t scalar_size(size_t at)
{
    const uint8_t *text = original.data;
    size_t end = at;
    if (text[at] != '"') {
        while (end < original.size && !strchr(",]}[{ \n", text[end]))
            end++;
        return end - at;
    }
    for (end++; end < original.size && text[end] != '"'; end++)
        end += text[end] == '\\';
    return end < original.size ? end + 1 - at : 0;
}

/* A key that is replaced by a string goes missing. */
static void change_each_scalar(const char *fixture, const char *format)
{
    static const char *const values[] = {"\"x\"", "null", "-1", "1e30", "{}", "[]"};
    load(fixture, format);
    for (size_t at = 0; at < original.size; at++) {
        const size_t size = original.data[at] == ':' ? 0 : scalar_size(at);
        const bool is_key = at + size < original.size && original.data[at + size] == ':';
        for (size_t i = 0; size > 0 && i < (is_key ? 1 : TC_COUNT_OF(values)); i++)
            replace(fixture, format, at, size,
                    (tc_bytes){(const uint8_t *)values[i], strlen(values[i])});
        at += size;
    }
    cr_expect_gt(changes, 100);
}

/* In a tag, these give another wire type or field; in a varint, another length. */
static void change_each_byte(const char *fixture, const char *format)
{
    static const uint8_t flips[] = {0x02, 0x08, 0x81};
    load(fixture, format);
    for (size_t at = 0; at < original.size; at++) {
        for (size_t i = 0; i < TC_COUNT_OF(flips); i++)
            replace(fixture, format, at, 1,
                    (tc_bytes){&(uint8_t){original.data[at] ^ flips[i]}, 1});
    }
    cr_expect_gt(changes, 100);
}

Test(wrong_values, json_of_every_phase)
{
    change_each_scalar("every-phase.json", "json");
}

Test(wrong_values, json_of_our_own)
{
    change_each_scalar("every-record.fxt", "json");
}

Test(wrong_values, json_beside_the_events)
{
    change_each_scalar("top-level-keys.json", "json");
    change_each_scalar("fuchsia-system.json", "json");
    change_each_scalar("profile-chunks.json", "json");
    change_each_scalar("epoch.json", "json");
}

Test(wrong_values, json_of_profilers_and_tracers)
{
    change_each_scalar("profile.cpuprofile", "cpuprofile");
    change_each_scalar("profile-evented.speedscope", "speedscope");
    change_each_scalar("profile-sampled.speedscope", "speedscope");
    change_each_scalar("probes-dtrace.json", "probes");
    change_each_scalar("probes-bpftrace.json", "probes");
}

Test(wrong_values, protobuf)
{
    change_each_byte("track-events.pftrace", "perfetto");
    change_each_byte("legacy-events.pftrace", "perfetto");
    change_each_byte("incremental.pftrace", "perfetto");
    change_each_byte("sched.pftrace", "perfetto");
    change_each_byte("sched-compact.pftrace", "perfetto");
    change_each_byte("profile.pprof", "pprof");
}
