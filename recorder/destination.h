/* A destination as the recording sees it: callbacks, a limit, and the first failure. Calls on one
 * destination are made one at a time. */
#ifndef TC_RECORDER_DESTINATION_H
#define TC_RECORDER_DESTINATION_H

#include "recorder/records.h"
#include "traceconv/destination.h"

struct traceconv_destination {
    traceconv_destination_callbacks callbacks;
    void *state;
    size_t room; /* words that it will still take */
    traceconv_status failure;
};

/* For the library's own kinds: `state` is from malloc, or NULL if that failed. If this fails too,
 * it frees `state` and calls nothing. */
traceconv_status tc_destination_new(const traceconv_destination_callbacks *callbacks, void *state,
                                    traceconv_destination **destination);

/* What closing a file returns, given the errno value of its first failure or 0. Sets errno. */
traceconv_status tc_write_status(int error);

/* Whether it will never take anything again. */
bool tc_destination_is_spent(const traceconv_destination *destination);

/* Why it did not take something: its failure, or else TRACECONV_ERR_LIMIT. */
traceconv_status tc_destination_refusal(const traceconv_destination *destination);

/* Appends the records that fit, and returns their words. Once one does not fit, no later one does.
 */
size_t tc_destination_append(traceconv_destination *destination, tc_words records);

/* Appends all of the records or none. */
bool tc_destination_append_all(traceconv_destination *destination, tc_words records);

/* Borrows a buffer of at least `min_words`, or returns NULL. The destination must be one that
 * lends. */
uint64_t *tc_destination_borrow(traceconv_destination *destination, size_t min_words,
                                size_t *words);
void tc_destination_release(traceconv_destination *destination, void *buffer);

void tc_destination_notify(traceconv_destination *destination);

/* Calls `at_exit`, which it must have. It takes nothing afterwards, and can still be closed. */
void tc_destination_end_at_exit(traceconv_destination *destination);

#endif
