#include "recorder/delivery.h"

void tc_take_buffer(traceconv_recorder *recorder, size_t words)
{
    const traceconv_recording *recording = recorder->recording;
    const bool lends = recording->destination->callbacks.next_buffer != NULL;
    size_t capacity = 0;
    uint64_t *buffer =
        lends ? tc_destination_borrow(recording->destination, 1 + words, &capacity) : NULL;
    recorder->is_dropping = lends && !buffer;
    if (!buffer) {
        buffer = recorder->own_buffer;
        capacity = 1 + (words > recording->buffer_words ? words : recording->buffer_words);
    }
    recorder->buffer = buffer;
    recorder->cursor.next = buffer + 1;
    recorder->cursor.end = buffer + capacity;
}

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

/* Returns how many words of the buffer's records the destination took. */
static size_t send_records(traceconv_recorder *recorder, tc_words records)
{
    traceconv_recording *recording = recorder->recording;
    if (recorder->is_dropping || tc_destination_is_spent(recording->destination) ||
        !tc_recording_send_magic(recording) || !send_arrears(recorder) || records.count == 0)
        return 0;
    /* Written only where it is needed, so that one recorder's bytes do not depend on buffer sizes.
     */
    const size_t section_words =
        recorder->is_announced && recording->current_provider != recorder->provider;
    recorder->buffer[0] = tc_provider_section(recorder->provider);
    const size_t taken =
        tc_destination_append(recording->destination, (tc_words){records.data - section_words,
                                                                 records.count + section_words});
    if (taken == 0)
        return 0;
    note_sent(recorder);
    return taken - section_words;
}

traceconv_status tc_deliver_buffer(traceconv_recorder *recorder)
{
    traceconv_destination *destination = recorder->recording->destination;
    const uint64_t *first = recorder->buffer + 1;
    const tc_words records = {first, (size_t)(recorder->cursor.next - first)};
    const size_t taken = send_records(recorder, records);
    drop(recorder, tc_words_after(records, taken));
    if (recorder->buffer != recorder->own_buffer)
        tc_destination_release(destination, recorder->buffer);
    recorder->buffer = NULL;
    return taken < records.count ? tc_destination_refusal(destination) : destination->failure;
}
