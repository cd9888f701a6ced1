/* A trace in Jane Street's dialect, parsed and then recorded again, gives the same bytes. */
#include "core/input.h"
#include "tests/recorder/harness.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct replay {
    bool prefers_fast_path;
    traceconv_recording *recording;
    traceconv_recorder *recorder;
} replay;

static size_t inline_words(uint16_t ref, const tc_string *string)
{
    return ref == TC_FXT_INLINE ? traceconv_fast_words(string->size) : 0;
}

static traceconv_string_slot spelled_ref(uint16_t ref, const tc_string *string)
{
    return ref == TC_FXT_INLINE ? (uint16_t)(TRACECONV_INLINE_STRING | string->size) : ref;
}

static traceconv_signature signature_of(const tc_record *event)
{
    traceconv_signature signature = 0;
    for (uint32_t i = 0; i < event->arg_count; i++)
        signature += traceconv_signature_of((traceconv_arg_type)event->args[i].type, 1);
    return signature;
}

static bool has_last_word(const tc_record *event)
{
    return event->kind != TC_INSTANT && event->kind != TC_BEGIN && event->kind != TC_END_SLICE;
}

static uint64_t last_word(const tc_record *event)
{
    return event->kind == TC_COMPLETE ? event->fxt.end_ticks : event->as.id;
}

/* The two paths have functions of the same shape, which differ in their prefix. */
#define WRITE_ARGUMENT(prefix, to, arg)                                                            \
    switch ((arg)->type) {                                                                         \
    case TC_ARG_BOOL:                                                                              \
        prefix##bool(to, (arg)->fxt.name_ref, (arg)->value.u != 0);                                \
        break;                                                                                     \
    case TC_ARG_INT32:                                                                             \
        prefix##int32(to, (arg)->fxt.name_ref, (int32_t)(arg)->value.i);                           \
        break;                                                                                     \
    case TC_ARG_INT64:                                                                             \
        prefix##int64(to, (arg)->fxt.name_ref, (arg)->value.i);                                    \
        break;                                                                                     \
    case TC_ARG_DOUBLE:                                                                            \
        prefix##double(to, (arg)->fxt.name_ref, (arg)->value.real);                                \
        break;                                                                                     \
    case TC_ARG_POINTER:                                                                           \
        prefix##pointer(to, (arg)->fxt.name_ref, (arg)->value.u);                                  \
        break;                                                                                     \
    case TC_ARG_STRING:                                                                            \
        if ((arg)->fxt.value_ref == TC_FXT_INLINE)                                                 \
            prefix##text(to, (arg)->fxt.name_ref, (arg)->value.string->bytes,                      \
                         (arg)->value.string->size);                                               \
        else                                                                                       \
            prefix##string(to, (arg)->fxt.name_ref, (arg)->fxt.value_ref);                         \
        break;                                                                                     \
    default:                                                                                       \
        cr_assert_fail("the dialect has no argument of type %d", (arg)->type);                     \
    }

static void replay_checked(traceconv_recorder *recorder, const tc_record *event)
{
    traceconv_event_start(recorder, (traceconv_event_kind)event->kind, signature_of(event),
                          event->fxt.thread_ref, event->fxt.category_ref, event->fxt.name_ref,
                          event->fxt.ticks);
    for (uint32_t i = 0; i < event->arg_count; i++) {
        WRITE_ARGUMENT(traceconv_event_add_, recorder, &event->args[i])
    }
    if (traceconv_event_finish(recorder, last_word(event)) != TRACECONV_OK)
        cr_assert_fail("the event at %llu was refused", (unsigned long long)event->offset);
}

static void replay_fast(traceconv_cursor *cursor, const tc_record *event)
{
    size_t extra_words = has_last_word(event) + inline_words(event->fxt.name_ref, event->name);
    for (uint32_t i = 0; i < event->arg_count; i++) {
        if (event->args[i].type == TC_ARG_STRING)
            extra_words += inline_words(event->args[i].fxt.value_ref, event->args[i].value.string);
    }
    const uint64_t header = traceconv_fast_header(
        (traceconv_event_kind)event->kind, extra_words, signature_of(event), event->fxt.thread_ref,
        event->fxt.category_ref, spelled_ref(event->fxt.name_ref, event->name));
    traceconv_fast_event_at(cursor, header, event->fxt.ticks);
    if (event->fxt.name_ref == TC_FXT_INLINE)
        traceconv_fast_bytes(cursor, event->name->bytes, event->name->size);
    for (uint32_t i = 0; i < event->arg_count; i++) {
        WRITE_ARGUMENT(traceconv_fast_, cursor, &event->args[i])
    }
    if (has_last_word(event))
        traceconv_fast_word(cursor, last_word(event));
}

static void open_provider(replay *self, const tc_string *name)
{
    char text[256];
    (void)snprintf(text, sizeof text, "%.*s", (int)name->size, name->bytes);
    const traceconv_recorder_options options = {.size = sizeof options,
                                                .provider_name = text,
                                                .temporary_slots = TRACECONV_MAX_TEMPORARY_SLOTS,
                                                .flags = TRACECONV_RECORDER_BARE};
    MUST(traceconv_recorder_open(self->recording, &options, &self->recorder));
}

static traceconv_status replay_definition(traceconv_recorder *recorder, const tc_record *record)
{
    const tc_thread thread = record->thread;
    switch (record->kind) {
    case TC_MAGIC:
    case TC_PROVIDER_SECTION:
        return TRACECONV_OK; /* opening writes them */
    case TC_CLOCK:
        return traceconv_recorder_set_clock(recorder, record->as.clock.ticks_per_second,
                                            record->fxt.ticks, record->as.clock.wall_time);
    case TC_STRING_SLOT:
        return traceconv_recorder_set_string(recorder, record->fxt.name_ref, record->name->bytes,
                                             record->name->size);
    case TC_THREAD_SLOT:
        return traceconv_recorder_set_thread(recorder, record->fxt.thread_ref, thread.pid,
                                             thread.tid);
    case TC_KERNEL_OBJECT:
        if (record->as.object.type == TC_OBJECT_PROCESS)
            return traceconv_recorder_name_process(recorder, thread.pid, record->fxt.name_ref);
        return traceconv_recorder_name_thread(recorder, thread.pid, thread.tid,
                                              record->fxt.name_ref);
    default:
        return TRACECONV_ERR_FORMAT;
    }
}

static void replay_record(void *state, const tc_record *record)
{
    replay *self = state;
    if (record->kind == TC_PROVIDER_INFO)
        open_provider(self, record->name);
    else if (!tc_is_event(record))
        MUST(replay_definition(self->recorder, record));
    else if (self->prefers_fast_path || record->fxt.name_ref == TC_FXT_INLINE)
        replay_fast(traceconv_recorder_cursor(self->recorder), record);
    else
        replay_checked(self->recorder, record);
}

static void expect_same_bytes(tc_bytes trace, size_t buffer_size)
{
    for (int fast = 0; fast <= 1; fast++) {
        tc_take take;
        tc_take_open(&take, tc_take_memory(&take, 0), buffer_size);
        tc_visit_trace(trace, replay_record,
                       &(replay){.prefers_fast_path = fast, .recording = take.recording});
        tc_take_close(&take);
        cr_assert_eq(take.size, trace.size);
        cr_assert(memcmp(take.data, trace.data, trace.size) == 0);
        free(take.data);
    }
}

/* Little-endian words, worked out from the format's table. */
/* clang-format off */
static const uint64_t dialect[] = {
    0x0016547846040010,                                         /* magic */
    0x00c0000000010030, 0x6172745f656e616a, 0x00000000676e6963, /* provider 0, "jane_tracing" */
    0x0000000000020010,                                         /* its section */
    0x0000000700010022, 0x00737365636f7270,                     /* string 1, "process" */
    0x0000000000000041, 2500000000, 1000, 1650000000000000000,  /* rate and anchor */
    0x0000000300660022, 0x0000000000707061,                     /* string 102, "app" */
    0x0000000066010027, 1,                                      /* process 1 is @102 */
    0x000000047fff0022, 0x000000006e69616d,                     /* string 32767, "main" */
    0x0000017fff020047, 2, 0x0000000000010028, 1,               /* thread 1/2 is @32767 */
    0x0000000000010033, 1, 2,                                   /* thread slot 1 */
    0x0000000000ff0033, 1, 3,                                   /* thread slot 255 */
    0x0000000000690012,                                         /* string 105, empty */
    0x0000000100020022, 0x0000000000000061,                     /* string 2, "a" */
    0x0002006901220054, 1010,                                   /* begin, with */
        0x0000000000020027, 0xffffffff81000000,                 /*   a pointer */
        0x0000006600020016,                                     /*   and string @102 */
    0x0000000800020022, 0x6867006564636261,                     /* string 2 again, with a zero */
    0x0002000001400094, 1020,                                   /* instant, with */
        0xfffffffe00020011,                                     /*   int32 -2 */
        0x0000000100020019,                                     /*   true */
        0x0000000000020023, 0xfffffffffffffffd,                 /*   int64 -3 */
        0x0000800900020036, 0x3837363534333231, 0x39,           /*   inline "123456789" */
    0x0002000001110054, 1030,                                   /* counter 4, with */
        0x0000000000020025, 0x3ff8000000000000, 4,              /*   1.5 */
    0x00020000ff040034, 1040, 1045,                             /* complete, on slot 255 */
    0x0002000001050034, 1050, 9,                                /* async begin */
    0x0002000001060034, 1051, 9,                                /* async instant */
    0x0002000001070034, 1052, 9,                                /* async end */
    0x0000000001080034, 1060, 6,                                /* flow begin */
    0x0000000001090034, 1061, 6,                                /* flow step */
    0x00000000010a0034, 1062, 6,                                /* flow end */
    0x8003000001000034, 1070, 0x00000000007a7978,               /* instant, inline "xyz" */
    0x0000000000010033, 1, 4,                                   /* thread slot 1 again */
    0x7fff006901030024, 1080,                                   /* end */
    0x7fff006901020024, 1000,                                   /* a late begin */
};
/* clang-format on */

Test(replay, every_record_of_the_dialect_gives_the_same_bytes_with_any_buffer_size)
{
    const tc_bytes trace = {(const uint8_t *)dialect, sizeof dialect};
    cr_assert_eq(tc_summarise(trace).events, 13);
    for (size_t buffer_size = 0; buffer_size <= 128; buffer_size += 8)
        expect_same_bytes(trace, buffer_size);
}

static tc_buffer decompress(tc_bytes file)
{
    enum {
        PIECE = 1 << 16
    };
    tc_context context = {0};
    tc_buffer plain = {0};
    tc_input *input;
    cr_assert_eq(tc_input_open(&context, tc_source_from_memory(&file), &input), TC_OK);
    for (size_t got = PIECE; got == PIECE; plain.size += got) {
        cr_assert_eq(tc_buffer_reserve(&plain, PIECE), TC_OK);
        cr_assert_eq(tc_input_read(input, tc_buffer_end(&plain), PIECE, &got), TC_OK);
    }
    tc_input_close(input);
    tc_context_free(&context);
    return plain;
}

Test(replay, magic_trace_files_give_the_same_bytes)
{
    static const char *const names[] = {"c-demo.fxt.gz", "c-hello-world.fxt.gz",
                                        "old-c-hello-world.ftf"};
    const char *corpus = getenv("TRACECONV_CORPUS");
    if (!corpus || !*corpus)
        cr_skip_test("TRACECONV_CORPUS is not set");
    for (size_t i = 0; i < TC_COUNT_OF(names); i++) {
        char path[4096];
        (void)snprintf(path, sizeof path, "%s/fxt/magic-trace/%s", corpus, names[i]);
        tc_buffer file = tc_slurp(path);
        tc_buffer trace = decompress((tc_bytes){file.data, file.size});
        expect_same_bytes((tc_bytes){trace.data, trace.size}, 0);
        tc_buffer_free(&trace);
        tc_buffer_free(&file);
    }
}
