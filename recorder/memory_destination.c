#include "recorder/destination.h"

#include <stdlib.h>

typedef struct memory {
    tc_buffer bytes;
    void **data;
    size_t *size;
} memory;

static traceconv_status append(void *state, const void *records, size_t size)
{
    memory *self = state;
    return tc_buffer_append(&self->bytes, records, size) == TC_OK ? TRACECONV_OK
                                                                  : TRACECONV_ERR_MEMORY;
}

static traceconv_status hand_over(void *state)
{
    memory *self = state;
    *self->data = self->bytes.data;
    *self->size = self->bytes.size;
    free(self);
    return TRACECONV_OK;
}

traceconv_status traceconv_destination_memory(size_t max_size, void **data, size_t *size,
                                              traceconv_destination **destination)
{
    static const traceconv_destination_callbacks callbacks = {
        .size = sizeof callbacks, .append = append, .close = hand_over};
    *destination = NULL;
    if (!data || !size)
        return TRACECONV_ERR_USAGE;
    *data = NULL;
    *size = 0;
    memory *self = malloc(sizeof *self);
    if (self)
        *self = (memory){.data = data, .size = size};
    const traceconv_status status = tc_destination_new(&callbacks, self, destination);
    if (status == TRACECONV_OK && max_size != 0)
        (*destination)->room = max_size / TC_WORD;
    return status;
}
