#include "tests/support/trace.h"

#include "core/word.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>

#define SIZE_FIELD UINT64_C(0xfff0)

size_t tc_append_zeros(tc_buffer *trace, size_t size)
{
    void *added = tc_buffer_push(trace, size);
    if (!added)
        abort();
    memset(added, 0, size);
    return trace->size - size;
}

size_t tc_append_words(tc_buffer *trace, const uint64_t *words, size_t count)
{
    const size_t offset = tc_append_zeros(trace, count * TC_WORD);
    for (size_t i = 0; i < count; i++)
        tc_store_word(trace->data + offset + i * TC_WORD, words[i], false);
    return offset;
}

static uint64_t append_padded(tc_buffer *trace, tc_bytes bytes)
{
    if (bytes.size > 0) {
        const size_t offset = tc_append_zeros(trace, tc_round_up_to_word(bytes.size));
        memcpy(trace->data + offset, bytes.data, bytes.size);
    }
    return bytes.size;
}

static uint64_t append_text(tc_buffer *trace, const char *text)
{
    return text ? append_padded(trace, (tc_bytes){(const uint8_t *)text, strlen(text)}) : 0;
}

/* The functions from here on append a field, and return the ref or count for its header. */
static uint64_t append_string(tc_buffer *trace, const char *text)
{
    const uint64_t size = append_text(trace, text);
    return size ? 0x8000 | size : 0;
}

static uint64_t append_name(tc_buffer *trace, const tc_test_record *record)
{
    return record->name_slot ? record->name_slot : append_string(trace, record->name);
}

static tc_thread thread_of(const tc_test_record *record)
{
    const bool is_given = record->thread.pid || record->thread.tid;
    return is_given ? record->thread : (tc_thread){TC_TEST_PID, TC_TEST_TID};
}

static uint64_t append_time_and_thread(tc_buffer *trace, const tc_test_record *record)
{
    TC_APPEND_WORDS(trace, record->ticks);
    if (record->thread_slot == 0)
        TC_APPEND_WORDS(trace, thread_of(record).pid, thread_of(record).tid);
    return record->thread_slot;
}

/* Stores the header, with the size of all that has been appended from `start` on. */
static size_t close_header(tc_buffer *trace, size_t start, uint64_t header)
{
    tc_store_word(trace->data + start, header | (trace->size - start) / TC_WORD << 4, false);
    return start;
}

static uint64_t append_value(tc_buffer *trace, const tc_test_arg *arg)
{
    if (arg->type == TC_ARG_STRING)
        return append_string(trace, arg->text);
    if (arg->type == TC_ARG_BLOB)
        return append_text(trace, arg->text);
    if (arg->type <= TC_ARG_UINT32 || arg->type >= TC_ARG_BOOL)
        return arg->value;
    TC_APPEND_WORDS(trace, arg->value);
    return 0;
}

static uint64_t append_args(tc_buffer *trace, const tc_test_arg *args)
{
    uint64_t count = 0;
    for (; args && args[count].name; count++) {
        const size_t start = tc_append_zeros(trace, TC_WORD);
        const uint64_t header = args[count].type | append_string(trace, args[count].name) << 16;
        close_header(trace, start, header | append_value(trace, &args[count]) << 32);
    }
    return count;
}

/* The functions from here on append a record's body, and return its header without the size. */
static uint64_t append_event(tc_buffer *trace, const tc_test_record *event)
{
    uint64_t header = 4 | (uint64_t)event->kind << 16 | append_time_and_thread(trace, event) << 24;
    header |= append_string(trace, event->category) << 32;
    header |= append_name(trace, event) << 48;
    header |= append_args(trace, event->args) << 20;
    if (event->extra || event->kind == TC_COUNTER || event->kind >= TC_COMPLETE)
        TC_APPEND_WORDS(trace, event->extra);
    return header;
}

static uint64_t append_log(tc_buffer *trace, const tc_test_record *log)
{
    const uint64_t header = 9 | append_time_and_thread(trace, log) << 32;
    return header | append_text(trace, log->name) << 16;
}

static uint64_t append_scheduling(tc_buffer *trace, const tc_test_record *record)
{
    const uint64_t kind = record->kind == TC_WAKEUP ? 2 : 1;
    TC_APPEND_WORDS(trace, record->ticks, thread_of(record).tid);
    if (record->kind == TC_CONTEXT_SWITCH)
        TC_APPEND_WORDS(trace, record->extra);
    return 8 | append_args(trace, record->args) << 16 | (uint64_t)record->cpu << 20 |
           (uint64_t)record->type << 36 | kind << 60;
}

static uint64_t append_profiler(tc_buffer *trace, const tc_test_record *record)
{
    uint64_t header = 10 | append_time_and_thread(trace, record) << 20;
    if (record->kind == TC_MODULE) {
        header |= record->extra << 28 | append_text(trace, record->name) << 44;
        return header | append_padded(trace, record->payload) << 52;
    }
    if (record->kind == TC_MAPPING) {
        const tc_mapping *mapping = &record->mapping;
        TC_APPEND_WORDS(trace, mapping->start, mapping->size, mapping->module_address);
        return header | 1 << 16 | (uint64_t)mapping->module << 28 | (uint64_t)mapping->flags << 44;
    }
    uint64_t count = 0;
    while (record->frames[count])
        count++;
    tc_append_words(trace, record->frames, count);
    return header | 2 << 16 | count << 28;
}

static uint64_t append_large_blob(tc_buffer *trace, const tc_test_record *blob)
{
    const size_t second_word = tc_append_zeros(trace, TC_WORD);
    uint64_t fields = append_string(trace, blob->category);
    fields |= append_name(trace, blob) << 16;
    if (blob->kind == TC_BLOB_EVENT) {
        fields |= append_time_and_thread(trace, blob) << 36;
        fields |= append_args(trace, blob->args) << 32;
    }
    tc_store_word(trace->data + second_word, fields, false);
    TC_APPEND_WORDS(trace, blob->payload.size);
    append_padded(trace, blob->payload);
    return 15 | (uint64_t)(blob->kind == TC_LARGE_BLOB) << 40;
}

static uint64_t append_blob(tc_buffer *trace, const tc_test_record *blob)
{
    const uint64_t header = 5 | append_name(trace, blob) << 16 | (uint64_t)blob->type << 48;
    return header | append_padded(trace, blob->payload) << 32;
}

static uint64_t append_object(tc_buffer *trace, const tc_test_record *object)
{
    uint64_t header = object->kind == TC_KERNEL_OBJECT ? 7 | (uint64_t)object->type << 16 : 6;
    TC_APPEND_WORDS(trace, object->extra);
    if (object->kind == TC_USERSPACE_OBJECT)
        TC_APPEND_WORDS(trace, thread_of(object).pid);
    header |= append_name(trace, object) << 24;
    return header | append_args(trace, object->args) << 40;
}

static uint64_t append_body(tc_buffer *trace, const tc_test_record *record)
{
    switch (record->kind) {
    case TC_LOG:
        return append_log(trace, record);
    case TC_CONTEXT_SWITCH:
    case TC_WAKEUP:
        return append_scheduling(trace, record);
    case TC_MODULE:
    case TC_MAPPING:
    case TC_BACKTRACE:
        return append_profiler(trace, record);
    case TC_BLOB_EVENT:
    case TC_LARGE_BLOB:
        return append_large_blob(trace, record);
    case TC_BLOB:
        return append_blob(trace, record);
    case TC_USERSPACE_OBJECT:
    case TC_KERNEL_OBJECT:
        return append_object(trace, record);
    default:
        return append_event(trace, record);
    }
}

size_t tc_append_record(tc_buffer *trace, const tc_test_record *record)
{
    const size_t start = tc_append_zeros(trace, TC_WORD);
    return close_header(trace, start, append_body(trace, record));
}

size_t tc_append_magic(tc_buffer *trace)
{
    return TC_APPEND_WORDS(trace, 0x0016547846040010);
}

size_t tc_append_tick_rate(tc_buffer *trace, uint64_t ticks_per_second)
{
    return close_header(trace, TC_APPEND_WORDS(trace, 0, ticks_per_second), 1);
}

size_t tc_append_anchor(tc_buffer *trace, uint64_t ticks, uint64_t wall_time)
{
    return close_header(trace, TC_APPEND_WORDS(trace, 0, 1000000000, ticks, wall_time), 1);
}

size_t tc_append_string_slot(tc_buffer *trace, uint16_t slot, const char *text)
{
    const size_t start = tc_append_zeros(trace, TC_WORD);
    return close_header(trace, start, 2 | (uint64_t)slot << 16 | append_text(trace, text) << 32);
}

size_t tc_append_thread_slot(tc_buffer *trace, uint8_t slot, tc_thread thread)
{
    const size_t start = TC_APPEND_WORDS(trace, 0, thread.pid, thread.tid);
    return close_header(trace, start, 3 | (uint64_t)slot << 16);
}

size_t tc_append_provider_section(tc_buffer *trace, uint32_t id)
{
    return close_header(trace, tc_append_zeros(trace, TC_WORD), 2 << 16 | (uint64_t)id << 20);
}

size_t tc_append_provider_event(tc_buffer *trace, uint32_t id, uint8_t event)
{
    const uint64_t header = 3 << 16 | (uint64_t)id << 20 | (uint64_t)event << 52;
    return close_header(trace, tc_append_zeros(trace, TC_WORD), header);
}

size_t tc_append_thread_name(tc_buffer *trace, tc_thread thread, const char *name)
{
    return TC_APPEND(trace, TC_KERNEL_OBJECT, 0, .type = TC_OBJECT_THREAD, .extra = thread.tid,
                     .name = name,
                     .args = TC_ARGS(TC_NUMBER_ARG("process", TC_ARG_KOID, thread.pid)));
}

size_t tc_append_fixture(tc_buffer *trace, const char *name)
{
    const size_t room = 1 << 16;
    const size_t start = tc_append_zeros(trace, room);
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/%s", TC_FIXTURES, name);
    FILE *file = fopen(path, "rb");
    cr_assert_not_null(file, "cannot open %s", path);
    const size_t size = fread(trace->data + start, 1, room, file);
    (void)fclose(file);
    cr_assert(size > 0 && size < room);
    trace->size = start + size;
    return start;
}

void tc_start_trace(tc_buffer *trace)
{
    trace->size = 0;
    tc_append_magic(trace);
    tc_append_tick_rate(trace, 1000000000);
}

void tc_set_size_field(tc_buffer *trace, size_t offset, size_t words)
{
    const uint64_t header = tc_load_word(trace->data + offset, false);
    tc_store_word(trace->data + offset, (header & ~SIZE_FIELD) | words << 4, false);
}
