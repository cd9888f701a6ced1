#include "convert/packets/part.h"

#include "core/protobuf.h"

enum {
    MAX_NUMBERS_SIZE = 16 * PB_MAX_VARINT_SIZE,
    /* A part's first byte has its role, its form, and this mark. */
    ROLE_BITS = 4,
    HAS_KEY = 0x80,
};

TC_INLINE uint64_t take_number(const uint8_t **at)
{
    uint64_t number = 0;
    (void)pb_read_varint(at, &number);
    return number;
}

static uint8_t *put_run(uint8_t *to, tc_bytes run)
{
    to = pb_put_varint(to, run.size);
    if (run.size > 0)
        memcpy(to, run.data, run.size);
    return to + run.size;
}

TC_INLINE tc_bytes take_run(const uint8_t **at)
{
    const size_t size = (size_t)take_number(at);
    *at += size;
    return (tc_bytes){*at - size, size};
}

tc_status pcut_append_delta(tc_buffer *deltas, pcut_delta delta)
{
    TC_TRY(tc_buffer_reserve(deltas, MAX_NUMBERS_SIZE));
    uint8_t *to = pb_put_varint(pb_put_varint(tc_buffer_end(deltas), delta.place), delta.sum);
    tc_buffer_end_at(deltas, pb_put_varint(pb_put_varint(to, delta.epoch), delta.before));
    return TC_OK;
}

bool pcut_next_delta(tc_bytes *deltas, pcut_delta *delta)
{
    if (deltas->size == 0)
        return false;
    const uint8_t *at = deltas->data;
    delta->place = take_number(&at);
    delta->sum = take_number(&at);
    delta->epoch = take_number(&at);
    delta->before = take_number(&at);
    *deltas = (tc_bytes){at, deltas->size - (size_t)(at - deltas->data)};
    return true;
}

tc_status pcut_append_part(tc_buffer *to, const pcut_part *part)
{
    const uint64_t numbers[] = {part->machine, part->sequence, part->cpu,     part->name,
                                part->track,   part->duration, part->context, part->frame};
    TC_TRY(tc_buffer_reserve(to, MAX_NUMBERS_SIZE + part->deltas.size + part->closing.size +
                                     part->bytes.size));
    uint8_t *end = tc_buffer_end(to);
    *end++ = (uint8_t)(part->role | part->form << ROLE_BITS | (part->key ? HAS_KEY : 0));
    tc_store_word(end, part->key, false);
    end = pb_put_varint(end + (part->key ? TC_WORD : 0), part->flags);
    for (size_t i = 0; i < TC_COUNT_OF(numbers); i++)
        end = pb_put_varint(end, numbers[i]);
    tc_buffer_end_at(to, put_run(put_run(put_run(end, part->deltas), part->closing), part->bytes));
    return TC_OK;
}

pcut_part pcut_decode_part(const uint8_t *encoded)
{
    const uint8_t *at = encoded;
    pcut_part part;
    part.time = 0;
    part.position = 0;
    const unsigned tag = *at++;
    part.role = (pcut_role)(tag % (1U << ROLE_BITS));
    part.form = (pcut_form)((tag & ~(unsigned)HAS_KEY) >> ROLE_BITS);
    part.key = tag & HAS_KEY ? tc_load_word(at, false) : 0;
    at += tag & HAS_KEY ? TC_WORD : 0;
    part.flags = (unsigned)take_number(&at);
    part.machine = (uint32_t)take_number(&at);
    part.sequence = (uint32_t)take_number(&at);
    part.cpu = (uint32_t)take_number(&at);
    part.name = take_number(&at);
    part.track = take_number(&at);
    part.duration = take_number(&at);
    part.context = take_number(&at);
    part.frame = take_number(&at);
    part.deltas = take_run(&at);
    part.closing = take_run(&at);
    part.bytes = take_run(&at);
    return part;
}

tc_status pcut_add_record(tc_job *job, const pcut_part *part, size_t *size)
{
    job->scratch.size = 0;
    TC_TRY(pcut_append_part(&job->scratch, part));
    const tc_string *payload = tc_batch_string(&job->batch, job->scratch.data, job->scratch.size);
    tc_record *record = payload ? tc_batch_push(&job->batch) : NULL;
    job->scratch.size = 0;
    if (!record)
        return TC_ERR_MEMORY;
    tc_record_init(record, TC_BLOB);
    record->time = part->time;
    record->offset = part->position;
    record->as.blob.payload = payload;
    *size += payload->size;
    return TC_OK;
}

TC_FLATTEN pcut_part pcut_part_of(const tc_record *record)
{
    pcut_part part = pcut_decode_part(tc_string_bytes(record->as.blob.payload).data);
    part.time = record->time;
    part.position = record->offset;
    return part;
}

uint64_t pcut_plus(uint64_t a, uint64_t b, bool are_doubles)
{
    if (!are_doubles)
        return a + b;
    double terms[2];
    memcpy(&terms[0], &a, sizeof a);
    memcpy(&terms[1], &b, sizeof b);
    terms[0] += terms[1];
    memcpy(&a, &terms[0], sizeof a);
    return a;
}
