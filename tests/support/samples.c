#include "tests/support/samples.h"

#include "core/word.h"
#include "tests/support/trace.h"

#include <criterion/criterion.h>

const char tc_sample_prelude[] = "0016547846040010 "
                                 "0003_0001_002_2 'cat' 0004_0002_002_2 'name' "
                                 "0003_0003_002_2 'key' 0005_0004_002_2 'value' "
                                 "05_003_3 10 11 06_003_3 20 21";

#define AT_1000 .time = 1000, .fxt.ticks = 1000
#define SLOT_THREAD .thread = {0x10, 0x11}, .fxt.thread_ref = 5
#define INLINE_THREAD .thread = {0x30, 0x31}
#define SLOT_CATEGORY .category = TC_TEXT("cat"), .fxt.category_ref = 1
#define INLINE_CATEGORY .category = TC_TEXT("io"), .fxt.category_ref = TC_FXT_INLINE
#define SLOT_NAME .name = TC_TEXT("name"), .fxt.name_ref = 2
#define INLINE_NAME .name = TC_TEXT("inline name"), .fxt.name_ref = TC_FXT_INLINE
#define EVENT(event_kind) .kind = (event_kind), AT_1000, SLOT_THREAD, SLOT_CATEGORY, SLOT_NAME

#define ONE_ARG(...)                                                                               \
    .arg_count = 1, .args = &(const tc_arg)                                                        \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }
#define KEYED_ARG(arg_type, ...)                                                                   \
    ONE_ARG(.name = TC_TEXT("key"), .fxt.name_ref = 3, .type = (arg_type), __VA_ARGS__)
#define SEVEN KEYED_ARG(TC_ARG_INT32, .value.i = 7)
#define SEVEN_WORDS " 00000007_0003_001_1 "
#define WITH_ARG(...) .record = {EVENT(TC_BEGIN), KEYED_ARG(__VA_ARGS__)}
#define FRAME(address)                                                                             \
    {                                                                                              \
        .name = &tc_empty_string, .value.u = (address), .type = TC_ARG_POINTER                     \
    }
#define OLD_SWITCH                                                                                 \
    .cpu = 2, .state = 3, .has_priorities = true, .priority = 0x14, .next_priority = 0x15

const tc_sample tc_samples[] = {
    /* name, category, thread, argument count, kind, size, type */
    {"instant", "0002_0001_05_0_0_002_4 3e8", .record = {EVENT(TC_INSTANT)}},
    {"scoped instant", "0002_0001_05_0_0_003_4 3e8 2",
     .record = {EVENT(TC_INSTANT), .as.instant = {TC_SCOPE_GLOBAL, true, 0}}},
    {"counter", "0002_0001_05_1_1_004_4 3e8" SEVEN_WORDS "9",
     .record = {EVENT(TC_COUNTER), SEVEN, .as.id = 9}},
    {"begin", "0002_0001_05_0_2_002_4 3e8", .record = {EVENT(TC_BEGIN)}},
    {"inline begin", "800b_8002_00_0_2_007_4 3e8 30 31 'io' 'inline name'",
     .record = {.kind = TC_BEGIN, AT_1000, INLINE_THREAD, INLINE_CATEGORY, INLINE_NAME}},
    {"end", "0002_0001_05_0_3_002_4 3e8", .record = {EVENT(TC_END_SLICE)}},
    {"nameless end", "0000_0000_05_0_3_002_4 3e8",
     .record = {.kind = TC_END_SLICE, AT_1000, SLOT_THREAD}},
    {"complete", "0002_0001_05_0_4_003_4 3e8 7d0",
     .record = {EVENT(TC_COMPLETE), .as.slice.end = 2000, .fxt.end_ticks = 2000}},
    {"async begin", "0002_0001_05_0_5_003_4 3e8 9", .record = {EVENT(TC_ASYNC_BEGIN), .as.id = 9}},
    {"async instant", "0002_0001_05_0_6_003_4 3e8 9",
     .record = {EVENT(TC_ASYNC_INSTANT), .as.id = 9}},
    {"async end", "0002_0001_05_0_7_003_4 3e8 9", .record = {EVENT(TC_ASYNC_END), .as.id = 9}},
    {"flow begin", "0002_0001_05_0_8_003_4 3e8 9", .record = {EVENT(TC_FLOW_BEGIN), .as.id = 9}},
    {"flow step", "0002_0001_05_0_9_003_4 3e8 9", .record = {EVENT(TC_FLOW_STEP), .as.id = 9}},
    {"flow end", "0002_0001_05_0_a_003_4 3e8 fedcba9876543210",
     .record = {EVENT(TC_FLOW_END), .as.id = 0xfedcba9876543210}},

    /* Of the argument: value, name, size, type */
    {"null", "0002_0001_05_1_2_003_4 3e8 0003_001_0", WITH_ARG(TC_ARG_NULL, .value.u = 0)},
    {"int32", "0002_0001_05_1_2_003_4 3e8 fffffffe_0003_001_1",
     WITH_ARG(TC_ARG_INT32, .value.i = -2)},
    {"uint32", "0002_0001_05_1_2_003_4 3e8 fffffffe_0003_001_2",
     WITH_ARG(TC_ARG_UINT32, .value.u = 0xfffffffe)},
    {"int64", "0002_0001_05_1_2_004_4 3e8 0003_002_3 fffffffffffffffe",
     WITH_ARG(TC_ARG_INT64, .value.i = -2)},
    {"uint64", "0002_0001_05_1_2_004_4 3e8 0003_002_4 fffffffffffffffe",
     WITH_ARG(TC_ARG_UINT64, .value.u = UINT64_MAX - 1)},
    {"double", "0002_0001_05_1_2_004_4 3e8 0003_002_5 4004000000000000",
     WITH_ARG(TC_ARG_DOUBLE, .value.real = 2.5)},
    {"string", "0002_0001_05_1_2_003_4 3e8 0004_0003_001_6",
     WITH_ARG(TC_ARG_STRING, .value.string = TC_TEXT("value"), .fxt.value_ref = 4)},
    {"inline string", "0002_0001_05_1_2_005_4 3e8 8008_8001_003_6 'k' 'one word'",
     .record = {EVENT(TC_BEGIN),
                ONE_ARG(.name = TC_TEXT("k"), .fxt.name_ref = TC_FXT_INLINE, .type = TC_ARG_STRING,
                        .value.string = TC_TEXT("one word"), .fxt.value_ref = TC_FXT_INLINE)}},
    {"pointer", "0002_0001_05_1_2_004_4 3e8 0003_002_7 7ffe12345678",
     WITH_ARG(TC_ARG_POINTER, .value.u = 0x7ffe12345678)},
    {"koid", "0002_0001_05_1_2_004_4 3e8 0003_002_8 42", WITH_ARG(TC_ARG_KOID, .value.u = 0x42)},
    {"bool", "0002_0001_05_1_2_003_4 3e8 1_0003_001_9", WITH_ARG(TC_ARG_BOOL, .value.u = 1)},
    {"blob argument", "0002_0001_05_1_2_004_4 3e8 3_0003_002_a 'xyz'",
     WITH_ARG(TC_ARG_BLOB, .value.string = TC_TEXT("xyz"))},

    /* name length or event, id, kind, size, type */
    {"magic", "0016547846040010", .record = {.kind = TC_MAGIC}},
    {"provider info", "04_80000007_1_002_0 'prov'",
     .record = {.kind = TC_PROVIDER_INFO, .name = TC_TEXT("prov"), .as.provider.id = 0x80000007}},
    {"provider section", "00000007_2_001_0",
     .record = {.kind = TC_PROVIDER_SECTION, .as.provider.id = 7}},
    {"buffer full", "0_00000007_3_001_0", .record = {.kind = TC_BUFFER_FULL, .as.provider.id = 7}},
    {"provider event", "1_00000007_3_001_0",
     .record = {.kind = TC_PROVIDER_EVENT, .as.provider = {7, 1}}},

    {"tick rate", "002_1 3b9aca00",
     .record = {.kind = TC_CLOCK, .as.clock.ticks_per_second = 1000000000}},
    {"anchor", "004_1 77359400 3e8 17979cfe362a0000",
     .record = {.kind = TC_CLOCK,
                .time = 500,
                .fxt.ticks = 1000,
                .as.clock = {2000000000, 1700000000000000000, true}}},
    {"string slot", "0003_7fff_002_2 'new'",
     .record = {.kind = TC_STRING_SLOT, .name = TC_TEXT("new"), .fxt.name_ref = 32767}},
    {"thread slot", "ff_003_3 30 31",
     .record = {.kind = TC_THREAD_SLOT, INLINE_THREAD, .fxt.thread_ref = 255}},

    /* kind, payload size, name, size, type */
    {"blob", "02_0003_0002_002_5 'xyz'",
     .record = {.kind = TC_BLOB, SLOT_NAME, .as.blob = {TC_TEXT("xyz"), 2}}},
    {"inline blob", "01_0003_800b_004_5 'inline name' 'xyz'",
     .record = {.kind = TC_BLOB, INLINE_NAME, .as.blob = {TC_TEXT("xyz"), 1}}},

    /* argument count, name, thread or kind, size, type */
    {"userspace object", "1_0002_05_003_6 1000" SEVEN_WORDS,
     .record = {.kind = TC_USERSPACE_OBJECT,
                .thread.pid = 0x10,
                .fxt.thread_ref = 5,
                SLOT_NAME,
                SEVEN,
                .as.object.id = 0x1000}},
    {"inline userspace object", "0_800b_00_005_6 1000 30 'inline name'",
     .record =
         {.kind = TC_USERSPACE_OBJECT, .thread.pid = 0x30, INLINE_NAME, .as.object.id = 0x1000}},
    {"process", "0_800b_01_004_7 30 'inline name'",
     .record = {.kind = TC_KERNEL_OBJECT,
                .thread.pid = 0x30,
                INLINE_NAME,
                .as.object = {.id = 0x30, .type = 1}}},
    {"thread", "1_0002_02_005_7 31 8007_003_8 'process' 30",
     .record = {.kind = TC_KERNEL_OBJECT,
                INLINE_THREAD,
                SLOT_NAME,
                ONE_ARG(.name = TC_TEXT("process"), .fxt.name_ref = TC_FXT_INLINE,
                        .type = TC_ARG_KOID, .value.u = 0x30),
                .as.object = {.id = 0x31, .type = 2}}},

    /* kind, incoming and outgoing priority, incoming and outgoing thread, state, cpu, size, type */
    {"old switch", "0_15_14_06_05_3_02_002_8 3e8",
     .record = {.kind = TC_CONTEXT_SWITCH,
                AT_1000,
                SLOT_THREAD,
                .as.sched = {OLD_SWITCH, .next = {0x20, 0x21}, .fxt_next_ref = 6}}},
    {"inline old switch", "0_15_14_00_00_3_02_006_8 3e8 30 31 40 41",
     .record = {.kind = TC_CONTEXT_SWITCH,
                AT_1000,
                INLINE_THREAD,
                .as.sched = {OLD_SWITCH, .next = {0x40, 0x41}}}},
    /* kind, reserved, state, cpu, argument count, size, type */
    {"switch", "1_00000_3_0102_1_005_8 3e8 11 21" SEVEN_WORDS,
     .record = {.kind = TC_CONTEXT_SWITCH,
                AT_1000,
                .thread = {TC_NO_PID, 0x11},
                SEVEN,
                .as.sched = {.next = {TC_NO_PID, 0x21}, .cpu = 0x102, .state = 3}}},
    {"wakeup", "2_000000_0102_1_004_8 3e8 11" SEVEN_WORDS,
     .record =
         {.kind = TC_WAKEUP, AT_1000, .thread = {TC_NO_PID, 0x11}, SEVEN, .as.sched.cpu = 0x102}},

    /* reserved, thread, length, size, type */
    {"log", "05_0005_003_9 3e8 'hello'",
     .record = {.kind = TC_LOG, AT_1000, SLOT_THREAD, .name = TC_TEXT("hello")}},
    {"log with leftovers", "800000_00_0005_006_9 3e8 30 31 'hello' 'a spare!'",
     .record = {.kind = TC_LOG,
                AT_1000,
                INLINE_THREAD,
                .name = TC_TEXT("hello"),
                .fxt.leftovers =
                    &(const tc_fxt_leftovers){.header_bits = UINT64_C(1) << 63,
                                              .spare = {(const uint8_t *)"a spare!", 8}}}},

    /* each kind's own fields, thread, kind, size, type */
    {"module", "02_03_0007_05_0_004_a 3e8 'app' 'id'",
     .record = {.kind = TC_MODULE,
                AT_1000,
                SLOT_THREAD,
                .name = TC_TEXT("app"),
                .as.module = {TC_TEXT("id"), 7}}},
    {"mapping", "5_0007_05_1_005_a 3e8 4000 800 100",
     .record = {.kind = TC_MAPPING,
                AT_1000,
                SLOT_THREAD,
                .as.mapping = &(const tc_mapping){0x4000, 0x800, 0x100, 7, 5}}},
    {"backtrace", "02_00_2_006_a 3e8 30 31 4010 4020",
     .record = {.kind = TC_BACKTRACE,
                AT_1000,
                INLINE_THREAD,
                .arg_count = 2,
                .args = (const tc_arg[]){FRAME(0x4010), FRAME(0x4020)}}},

    /* form, kind, size, type; then thread, argument count, name, category */
    {"blob event", "0_0_00000006_f 05_1_0002_0001 3e8" SEVEN_WORDS "8 'payload!'",
     .record = {EVENT(TC_BLOB_EVENT), SEVEN, .as.large.size = 8}, TC_TEXT("payload!")},
    {"inline blob event", "0_0_0000000a_f 00_0_800b_8002 'io' 'inline name' 3e8 30 31 8 'payload!'",
     .record = {.kind = TC_BLOB_EVENT,
                AT_1000,
                INLINE_THREAD,
                INLINE_CATEGORY,
                INLINE_NAME,
                .as.large.size = 8},
     TC_TEXT("payload!")},
    {"large blob", "1_0_00000004_f 0002_0001 8 'payload!'",
     .record = {.kind = TC_LARGE_BLOB, SLOT_CATEGORY, SLOT_NAME, .as.large.size = 8},
     TC_TEXT("payload!")},
    {0},
};

const tc_sample *tc_find_sample(const char *label)
{
    const tc_sample *sample = tc_samples;
    while (sample->label && strcmp(sample->label, label) != 0)
        sample++;
    cr_assert_not_null(sample->label, "there is no sample \"%s\"", label);
    return sample;
}

tc_record tc_sample_record(const tc_sample *sample)
{
    tc_record record = sample->record;
    record.category = record.category ? record.category : &tc_empty_string;
    record.name = record.name ? record.name : &tc_empty_string;
    return record;
}

/* Both return the end of what they took. */
static const char *append_quoted(tc_buffer *trace, const char *text)
{
    const size_t size = strcspn(text, "'");
    const size_t offset = tc_append_zeros(trace, tc_round_up_to_word(size));
    memcpy(trace->data + offset, text, size);
    return text + size + 1;
}

static const char *append_hex(tc_buffer *trace, const char *digits, bool big_endian)
{
    uint64_t word = 0;
    for (; *digits && *digits != ' '; digits++) {
        if (*digits != '_')
            word = word << 4 | (uint64_t)(*digits <= '9' ? *digits - '0' : *digits - 'a' + 10);
    }
    const size_t offset = tc_append_zeros(trace, TC_WORD);
    for (size_t i = 0; i < TC_WORD; i++)
        trace->data[offset + (big_endian ? TC_WORD - 1 - i : i)] = (uint8_t)(word >> 8 * i);
    return digits;
}

size_t tc_append_spelled(tc_buffer *trace, const char *words, bool big_endian)
{
    const size_t start = trace->size;
    while (*(words += strspn(words, " ")))
        words =
            *words == '\'' ? append_quoted(trace, words + 1) : append_hex(trace, words, big_endian);
    return start;
}
