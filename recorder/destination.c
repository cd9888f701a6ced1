#include "recorder/destination.h"

#include "core/options.h"

#include <errno.h>
#include <stdlib.h>

traceconv_status traceconv_destination_custom(const traceconv_destination_callbacks *callbacks,
                                              void *state, traceconv_destination **destination)
{
    traceconv_destination made = {.state = state, .room = SIZE_MAX};
    *destination = NULL;
    if (!tc_copy_options(&made.callbacks, sizeof made.callbacks, callbacks) ||
        !made.callbacks.append)
        return TRACECONV_ERR_USAGE;
    *destination = malloc(sizeof made);
    if (!*destination)
        return TRACECONV_ERR_MEMORY;
    **destination = made;
    return TRACECONV_OK;
}

traceconv_status tc_destination_new(const traceconv_destination_callbacks *callbacks, void *state,
                                    traceconv_destination **destination)
{
    *destination = NULL;
    if (!state)
        return TRACECONV_ERR_MEMORY;
    const traceconv_status status = traceconv_destination_custom(callbacks, state, destination);
    if (status != TRACECONV_OK)
        free(state);
    return status;
}

static traceconv_status ignore(void *state, const void *records, size_t size)
{
    (void)state;
    (void)records;
    (void)size;
    return TRACECONV_OK;
}

traceconv_status traceconv_destination_discard(traceconv_destination **destination)
{
    const traceconv_destination_callbacks callbacks = {.size = sizeof callbacks, .append = ignore};
    return traceconv_destination_custom(&callbacks, NULL, destination);
}

traceconv_status traceconv_destination_close(traceconv_destination *destination)
{
    if (!destination)
        return TRACECONV_OK;
    const traceconv_destination closing = *destination;
    free(destination); /* first, so that errno is as the callback leaves it */
    const traceconv_status status =
        closing.callbacks.close ? closing.callbacks.close(closing.state) : TRACECONV_OK;
    return closing.failure != TRACECONV_OK ? closing.failure : status;
}

traceconv_status tc_write_status(int error)
{
    if (!error)
        return TRACECONV_OK;
    errno = error;
    return TRACECONV_ERR_WRITE;
}

bool tc_destination_is_spent(const traceconv_destination *destination)
{
    return destination->failure != TRACECONV_OK || destination->room == 0;
}

traceconv_status tc_destination_refusal(const traceconv_destination *destination)
{
    return destination->failure != TRACECONV_OK ? destination->failure : TRACECONV_ERR_LIMIT;
}

bool tc_destination_append_all(traceconv_destination *destination, tc_words records)
{
    if (records.count == 0)
        return true;
    if (records.count > destination->room)
        destination->room = 0;
    if (tc_destination_is_spent(destination))
        return false;
    const traceconv_status status =
        destination->callbacks.append(destination->state, records.data, records.count * TC_WORD);
    if (status == TRACECONV_OK && destination->room != SIZE_MAX)
        destination->room -= records.count;
    if (status != TRACECONV_OK && status != TRACECONV_ERR_LIMIT)
        destination->failure = status;
    return status == TRACECONV_OK;
}

size_t tc_destination_append(traceconv_destination *destination, tc_words records)
{
    if (records.count <= destination->room)
        return tc_destination_append_all(destination, records) ? records.count : 0;
    records = tc_whole_records((tc_words){records.data, destination->room});
    const bool appended = tc_destination_append_all(destination, records);
    destination->room = 0;
    return appended ? records.count : 0;
}

uint64_t *tc_destination_borrow(traceconv_destination *destination, size_t min_words, size_t *words)
{
    if (tc_destination_is_spent(destination))
        return NULL;
    size_t size = 0;
    void *buffer =
        destination->callbacks.next_buffer(destination->state, min_words * TC_WORD, &size);
    *words = size / TC_WORD;
    if (!buffer || (*words >= min_words && (uintptr_t)buffer % TC_WORD == 0))
        return buffer;
    tc_destination_release(destination, buffer);
    destination->failure = TRACECONV_ERR_USAGE;
    return NULL;
}

void tc_destination_release(traceconv_destination *destination, void *buffer)
{
    if (destination->callbacks.release_buffer)
        destination->callbacks.release_buffer(destination->state, buffer);
}

void tc_destination_notify(traceconv_destination *destination)
{
    if (destination->callbacks.notify && destination->failure == TRACECONV_OK)
        destination->failure = destination->callbacks.notify(destination->state);
}

void tc_destination_end_at_exit(traceconv_destination *destination)
{
    destination->callbacks.at_exit(destination->state);
    destination->callbacks.notify = NULL;
    destination->room = 0;
}
