/* Builds little-endian FXT from the format's table, sharing no code with the parser or encoder.
 * Each function that returns a size_t gives the offset of what it appended. */
#ifndef TC_TESTS_SUPPORT_TRACE_H
#define TC_TESTS_SUPPORT_TRACE_H

#include "core/record.h"

/* The thread of a record that names none. */
enum {
    TC_TEST_PID = 10,
    TC_TEST_TID = 11
};

typedef struct tc_test_arg {
    const char *name; /* NULL ends a list */
    tc_arg_type type;
    uint64_t value;
    const char *text; /* of a string or blob */
} tc_test_arg;

#define TC_ARGS(...) ((const tc_test_arg[]){__VA_ARGS__, {0}})
#define TC_NUMBER_ARG(label, kind, number) ((tc_test_arg){label, kind, (uint64_t)(number), NULL})
#define TC_TEXT_ARG(label, kind, content) ((tc_test_arg){label, kind, 0, content})

/* Strings and the thread are inline unless they have a slot. */
typedef struct tc_test_record {
    tc_record_kind kind;
    uint64_t ticks;
    tc_thread thread;
    uint8_t thread_slot;
    const char *category;
    const char *name; /* or a log's message */
    uint16_t name_slot;
    const tc_test_arg *args;
    /* An event's extra word (for an instant, only if not 0), an object's id, a module's id or a
     * switch's incoming tid. */
    uint64_t extra;
    uint16_t cpu;
    uint8_t type;     /* of a kernel object or blob, or a switch's outgoing state */
    tc_bytes payload; /* of a blob, or a module's build id */
    tc_mapping mapping;
    const uint64_t *frames; /* ends with 0 */
} tc_test_record;

#define TC_BYTES(literal) ((tc_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

/* Any kind up to TC_KERNEL_OBJECT, but for TC_BUFFER_FULL and TC_BLOB_PIECE. */
size_t tc_append_record(tc_buffer *trace, const tc_test_record *record);
#define TC_APPEND(trace, record_kind, time, ...)                                                   \
    tc_append_record(trace,                                                                        \
                     &(const tc_test_record){.kind = (record_kind), .ticks = (time), __VA_ARGS__})

size_t tc_append_words(tc_buffer *trace, const uint64_t *words, size_t count);
#define TC_APPEND_WORDS(trace, ...)                                                                \
    tc_append_words(trace, (const uint64_t[]){__VA_ARGS__},                                        \
                    sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

size_t tc_append_magic(tc_buffer *trace);
size_t tc_append_tick_rate(tc_buffer *trace, uint64_t ticks_per_second);
/* A rate of one tick a nanosecond, with the wall-clock time at `ticks`. */
size_t tc_append_anchor(tc_buffer *trace, uint64_t ticks, uint64_t wall_time);
size_t tc_append_string_slot(tc_buffer *trace, uint16_t slot, const char *text);
size_t tc_append_thread_slot(tc_buffer *trace, uint8_t slot, tc_thread thread);
size_t tc_append_provider_section(tc_buffer *trace, uint32_t id);
/* Event 0 is "buffer full". */
size_t tc_append_provider_event(tc_buffer *trace, uint32_t id, uint8_t event);
size_t tc_append_thread_name(tc_buffer *trace, tc_thread thread, const char *name);
size_t tc_append_zeros(tc_buffer *trace, size_t size);
/* A file of the fixtures folder. */
size_t tc_append_fixture(tc_buffer *trace, const char *name);

/* Empties `trace`, and gives it a magic record and a rate of one tick a nanosecond. */
void tc_start_trace(tc_buffer *trace);

/* Overwrites the size field of the record or argument at `offset`. */
void tc_set_size_field(tc_buffer *trace, size_t offset, size_t words);

#endif
