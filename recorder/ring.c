#include "recorder/ring.h"

#include "recorder/definitions.h"

#include <stdlib.h>

typedef struct ring {
    tc_definitions forgotten; /* what a reader would know just before the oldest record */
    size_t capacity;          /* all of these are in words */
    size_t oldest;
    size_t used;
    /* The capacity, and room after it to make a record that wraps around whole. */
    uint64_t words[];
} ring;

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t wrap(const ring *self, size_t index)
{
    return index < self->capacity ? index : index - self->capacity;
}

static tc_status forget_oldest(ring *self)
{
    const uint64_t header = self->words[self->oldest];
    const tc_words record = {self->words + self->oldest, fxt_get(header, FXT_WORDS)};
    if (TC_UNLIKELY(record.count == 0 || record.count > self->used)) {
        self->used = 0; /* the fast path was misused, and the framing is lost */
        return TC_OK;
    }
    const size_t end = self->oldest + record.count;
    self->oldest = wrap(self, end);
    self->used -= record.count;
    if (TC_LIKELY(fxt_get(header, FXT_TYPE) == FXT_EVENT))
        return TC_OK;
    if (end > self->capacity)
        memcpy(self->words + self->capacity, self->words, (end - self->capacity) * TC_WORD);
    return tc_definitions_take(&self->forgotten, record);
}

/* Forgets old records, and if need be the first new ones, until the rest fit. */
static tc_status make_room(ring *self, tc_words *added)
{
    while (self->used > 0 && added->count > self->capacity - self->used)
        TC_TRY(forget_oldest(self));
    while (added->count > self->capacity) {
        const tc_words record = tc_take_record(added);
        if (record.count == 0)
            added->count = 0;
        else
            TC_TRY(tc_definitions_take(&self->forgotten, record));
    }
    return TC_OK;
}

static traceconv_status append(void *state, const void *records, size_t size)
{
    ring *self = state;
    tc_words added = {records, size / TC_WORD};
    if (make_room(self, &added) != TC_OK)
        return TRACECONV_ERR_MEMORY;
    const size_t next = wrap(self, self->oldest + self->used);
    const size_t before_wrap = smaller(added.count, self->capacity - next);
    memcpy(self->words + next, added.data, before_wrap * TC_WORD);
    memcpy(self->words, added.data + before_wrap, (added.count - before_wrap) * TC_WORD);
    self->used += added.count;
    return TRACECONV_OK;
}

static traceconv_status destroy(void *state)
{
    ring *self = state;
    tc_definitions_free(&self->forgotten);
    free(self);
    return TRACECONV_OK;
}

traceconv_status traceconv_destination_ring(size_t size, traceconv_destination **destination)
{
    static const traceconv_destination_callbacks callbacks = {
        .size = sizeof callbacks, .append = append, .close = destroy};
    *destination = NULL;
    if (size < TC_WORD)
        return TRACECONV_ERR_USAGE;
    ring *self = size < SIZE_MAX / 2 ? malloc(sizeof *self + size + FXT_MAX_RECORD_SIZE) : NULL;
    if (self)
        *self = (ring){.forgotten = tc_definitions_new(0), .capacity = size / TC_WORD};
    return tc_destination_new(&callbacks, self, destination);
}

static tc_status write_trace(const ring *self, tc_buffer *output)
{
    const size_t before_wrap = smaller(self->used, self->capacity - self->oldest);
    TC_TRY(tc_definitions_write(&self->forgotten, output));
    TC_TRY(tc_buffer_reserve(output, self->used * TC_WORD));
    TC_TRY(tc_buffer_append(output, self->words + self->oldest, before_wrap * TC_WORD));
    return tc_buffer_append(output, self->words, (self->used - before_wrap) * TC_WORD);
}

traceconv_status tc_ring_snapshot(const traceconv_destination *destination, tc_buffer *output)
{
    if (destination->callbacks.append != append)
        return TRACECONV_ERR_USAGE;
    if (destination->failure != TRACECONV_OK)
        return destination->failure;
    return write_trace(destination->state, output) == TC_OK ? TRACECONV_OK : TRACECONV_ERR_MEMORY;
}
