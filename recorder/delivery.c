#include "recorder/delivery.h"

enum {
    /* Chunks start small and double, since a mapped file keeps what a thread leaves unused. */
    FIRST_CHUNK_WORDS = 64
};

static void drop(traceconv_recorder *recorder, tc_words records)
{
    tc_arrears *arrears = &recorder->arrears;
    uint64_t events = 0;
    for (tc_words record; (record = tc_take_record(&records)).count > 0;) {
        arrears->any = true;
        if (fxt_get(record.data[0], FXT_TYPE) == FXT_EVENT)
            events++;
        else if (!arrears->incomplete)
            arrears->incomplete = tc_definitions_take(&arrears->definitions, record) != TC_OK;
    }
    arrears->lost_events |= events > 0;
    tc_recording_count_dropped(recorder->recording, events);
}

static void note_sent(traceconv_recorder *recorder)
{
    recorder->is_announced = true;
    recorder->recording->current_provider = recorder->provider;
}

static tc_status write_arrears(const traceconv_recorder *recorder, tc_buffer *output)
{
    const uint64_t ending[] = {tc_provider_section(recorder->provider),
                               tc_buffer_full(recorder->provider)};
    TC_TRY(tc_definitions_write(&recorder->arrears.definitions, output));
    return tc_buffer_append(output, ending,
                            recorder->arrears.lost_events ? sizeof ending : TC_WORD);
}

/* Returns whether there are none left. */
static bool send_arrears(traceconv_recorder *recorder)
{
    tc_arrears *arrears = &recorder->arrears;
    if (!arrears->any)
        return true;
    tc_buffer records = {0};
    const bool sent =
        !arrears->incomplete && write_arrears(recorder, &records) == TC_OK &&
        tc_destination_append_all(recorder->recording->destination, tc_buffer_words(&records));
    tc_buffer_free(&records);
    if (sent) {
        note_sent(recorder);
        tc_definitions_free(&arrears->definitions);
        arrears->any = arrears->lost_events = false;
    }
    return sent;
}

/* Sends what must come before the recorder's next records, and returns whether those may follow. */
static bool send_prelude(traceconv_recorder *recorder)
{
    traceconv_recording *recording = recorder->recording;
    if (tc_destination_is_spent(recording->destination) || !tc_recording_send_magic(recording) ||
        !send_arrears(recorder))
        return false;
    tc_opener_send_name(&recorder->opener, recording);
    return true;
}

/* Other recorders' chunks may come before this one, so it says at once whose it is. */
static uint64_t *borrow_chunk(traceconv_recorder *recorder, size_t min_words, size_t *capacity)
{
    if (!send_prelude(recorder))
        return NULL;
    const traceconv_recording *recording = recorder->recording;
    const size_t grown = FIRST_CHUNK_WORDS + 2 * recorder->last_chunk_words;
    const tc_chunk chunk =
        tc_mapped_file_lend(recording->destination, min_words,
                            grown < recording->buffer_words ? grown : recording->buffer_words);
    if (!chunk.segment)
        return NULL;
    traceconv_cursor first = {.next = chunk.start};
    if (recorder->is_announced)
        traceconv_fast_word(&first, tc_provider_section(recorder->provider));
    else
        tc_put_padding(&first, 1);
    recorder->chunk = chunk;
    *capacity = (size_t)(chunk.end - chunk.start);
    return chunk.start;
}

/* NULL if the destination lends none, or none now. */
static uint64_t *borrow(traceconv_recorder *recorder, size_t min_words, size_t *capacity)
{
    traceconv_destination *destination = recorder->recording->destination;
    uint64_t *buffer = NULL;
    if (tc_is_mapped_file(destination))
        buffer = borrow_chunk(recorder, min_words, capacity);
    else if (destination->callbacks.next_buffer)
        buffer = tc_destination_borrow(destination, min_words, capacity);
    recorder->is_dropping =
        !buffer && (tc_is_mapped_file(destination) || destination->callbacks.next_buffer);
    return buffer;
}

void tc_take_buffer(traceconv_recorder *recorder, size_t words)
{
    const traceconv_recording *recording = recorder->recording;
    size_t capacity = 0;
    recorder->chunk = (tc_chunk){0};
    uint64_t *buffer = recording->is_inherited ? NULL : borrow(recorder, 1 + words, &capacity);
    if (!buffer) {
        buffer = recorder->own_buffer;
        capacity = 1 + (words > recording->buffer_words ? words : recording->buffer_words);
    }
    recorder->buffer = buffer;
    recorder->undelivered = recorder->cursor.next = buffer + 1;
    recorder->cursor.end = buffer + capacity;
}

/* Returns how many words of the buffer's records the destination took. */
static size_t send_records(traceconv_recorder *recorder, tc_words records)
{
    traceconv_recording *recording = recorder->recording;
    if (recorder->chunk.segment) {
        recorder->is_announced |= records.count > 0;
        return records.count;
    }
    if (recorder->is_dropping || !send_prelude(recorder) || records.count == 0)
        return 0;
    /* Written only where it is needed, so that one recorder's bytes do not depend on buffer sizes.
     */
    const size_t section_words =
        recorder->is_announced && (recording->current_provider != recorder->provider ||
                                   tc_is_mapped_file(recording->destination));
    recorder->buffer[0] = tc_provider_section(recorder->provider);
    const size_t taken =
        tc_destination_append(recording->destination, (tc_words){records.data - section_words,
                                                                 records.count + section_words});
    if (taken == 0)
        return 0;
    note_sent(recorder);
    return taken - section_words;
}

static tc_words undelivered_words(const traceconv_recorder *recorder)
{
    const uint64_t *next = __atomic_load_n(&recorder->cursor.next, __ATOMIC_ACQUIRE);
    return (tc_words){recorder->undelivered, (size_t)(next - recorder->undelivered)};
}

/* Returns whether the destination took them all. */
static bool deliver(traceconv_recorder *recorder, tc_words records)
{
    const size_t taken = send_records(recorder, records);
    drop(recorder, tc_words_after(records, taken));
    recorder->undelivered += records.count;
    return taken == records.count;
}

static void give_back_buffer(traceconv_recorder *recorder)
{
    traceconv_destination *destination = recorder->recording->destination;
    if (recorder->chunk.segment) {
        recorder->last_chunk_words = (size_t)(recorder->cursor.next - recorder->buffer);
        tc_mapped_file_take_back(destination, recorder->chunk, recorder->last_chunk_words);
        recorder->chunk = (tc_chunk){0};
        (void)send_prelude(recorder);
    } else if (recorder->buffer != recorder->own_buffer) {
        tc_destination_release(destination, recorder->buffer);
    }
    recorder->buffer = NULL;
}

traceconv_status tc_deliver_buffer(traceconv_recorder *recorder)
{
    if (recorder->recording->is_inherited)
        return TRACECONV_ERR_USAGE;
    const traceconv_destination *destination = recorder->recording->destination;
    const bool took_all = deliver(recorder, undelivered_words(recorder));
    give_back_buffer(recorder);
    return took_all ? destination->failure : tc_destination_refusal(destination);
}

traceconv_status tc_switch_buffer(traceconv_recorder *recorder, size_t words, bool notify)
{
    const traceconv_recording *recording = recorder->recording;
    traceconv_destination *destination = recording->destination;
    if (recorder->chunk.segment &&
        (size_t)(recorder->cursor.end - recorder->cursor.next) >= words) {
        (void)send_prelude(recorder);
        return destination->failure;
    }
    traceconv_status status = tc_deliver_buffer(recorder);
    if (notify && !recording->is_inherited)
        tc_destination_notify(destination);
    if (status == TRACECONV_OK)
        status = destination->failure;
    tc_take_buffer(recorder, words);
    return status;
}

void tc_deliver_finished(traceconv_recorder *recorder)
{
    if (!recorder->buffer)
        return; /* it is being opened or closed */
    tc_opener_look_up(&recorder->opener);
    (void)deliver(recorder, tc_whole_records(undelivered_words(recorder)));
    if (recorder->chunk.segment)
        (void)send_prelude(recorder);
}

void tc_abandon_unfinished(traceconv_recorder *recorder)
{
    recorder->cursor.next -= undelivered_words(recorder).count;
}
