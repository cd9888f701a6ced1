/* The library's push reader: it gives the records that reading the same bytes from memory does,
 * however they are cut up and however often it is polled in vain. */
#include "core/hash.h"
#include "fuzz/choices.h"
#include "fuzz/require.h"

#include <traceconv/reader.h>

enum {
    MAX_RECORDS = 4096, /* more have come of a compression bomb, which only slows fuzzing down */
    MAX_IDLE_POLLS = 10,
};

typedef struct reading {
    traceconv_reader *reader;
    traceconv_status status;
    size_t count;
    uint64_t digest;
} reading;

static uint64_t digest_text(uint64_t digest, const char *text, size_t size)
{
    return tc_hash_word(digest, size ? tc_hash_bytes((const uint8_t *)text, size) : 0);
}

/* Runs of bytes are given in as many records as they arrive in. */
static bool is_run_of_bytes(traceconv_record_type type)
{
    return type == TRACECONV_RECORD_OTHER || type == TRACECONV_RECORD_BLOB_PIECE ||
           type == TRACECONV_RECORD_DAMAGE;
}

static uint64_t digest_record(uint64_t digest, const traceconv_record *record)
{
    const uint64_t numbers[] = {traceconv_record_get_type(record),
                                traceconv_record_event_kind(record),
                                (uint64_t)traceconv_record_time(record),
                                (uint64_t)traceconv_record_duration(record),
                                traceconv_record_pid(record),
                                traceconv_record_tid(record),
                                traceconv_arg_count(record)};
    for (size_t i = 0; i < TC_COUNT_OF(numbers); i++)
        digest = tc_hash_word(digest, numbers[i]);
    size_t size = 0;
    const char *name = traceconv_record_name(record, &size);
    return digest_text(digest, name, size);
}

static void pull_records(reading *r)
{
    traceconv_record *record;
    while (r->count < MAX_RECORDS &&
           (r->status = traceconv_reader_next(r->reader, &record)) == TRACECONV_OK) {
        if (is_run_of_bytes(traceconv_record_get_type(record)))
            continue;
        r->digest = digest_record(r->digest, record);
        r->count++;
    }
}

static reading read_from_memory(tc_bytes input, const traceconv_read_options *options)
{
    reading r = {0};
    require(traceconv_reader_open_memory(input.data, input.size, options, &r.reader) ==
                TRACECONV_OK,
            "a reader opens");
    pull_records(&r);
    return r;
}

static void poll_in_vain(reading *r, size_t polls)
{
    const size_t count = r->count;
    for (; polls > 0 && r->status == TRACECONV_NEED_INPUT; polls--) {
        pull_records(r);
        require(r->status == TRACECONV_NEED_INPUT && r->count == count,
                "a reader that needs input goes on needing it");
    }
}

/* In three pieces, any of which may be empty. */
static reading read_pushed(tc_bytes input, const traceconv_read_options *options, uint64_t *entropy)
{
    reading r = {0};
    require(traceconv_reader_open_push(options, &r.reader) == TRACECONV_OK, "a reader opens");
    for (int piece = 0; piece < 3; piece++) {
        const size_t size = piece < 2 ? choose(entropy, input.size + 1) : input.size;
        require(traceconv_reader_push(r.reader, input.data, size) == TRACECONV_OK,
                "bytes can be pushed");
        input = (tc_bytes){input.data + size, input.size - size};
        pull_records(&r);
        if (r.status != TRACECONV_NEED_INPUT)
            return r;
        poll_in_vain(&r, choose(entropy, 8) == 0 ? MAX_IDLE_POLLS : 0);
    }
    require(traceconv_reader_push_end(r.reader) == TRACECONV_OK, "the input can be ended");
    pull_records(&r);
    return r;
}

static bool has_damage(const reading *r)
{
    return traceconv_report_has(traceconv_reader_report(r->reader), TRACECONV_DAMAGE);
}

static void compare_readers(tc_bytes input, const char *format)
{
    const traceconv_read_options options = {.size = sizeof options, .format = format};
    uint64_t entropy = entropy_of(input.size);
    const reading whole = read_from_memory(input, &options);
    const reading pushed = read_pushed(input, &options, &entropy);
    if (whole.status == TRACECONV_END) {
        require(pushed.status == TRACECONV_END, "what can be read can be pushed");
        require(pushed.count == whole.count && pushed.digest == whole.digest,
                "pushing gives the same records");
        require(has_damage(&pushed) == has_damage(&whole), "pushing finds the same damage");
    }
    traceconv_reader_close(whole.reader);
    traceconv_reader_close(pushed.reader);
}

/* A live stream's format is told from as much as has come, so here it is told from all of it. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const tc_input_format *format = recognised_format((tc_bytes){data, size});
    if (format)
        compare_readers((tc_bytes){data, size}, format->name);
    return 0;
}
