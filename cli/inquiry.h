/* What `stats`, `slowest` and `diff` share: reading their inputs in turn, and saying what was found
 * in them. */
#ifndef TC_CLI_INQUIRY_H
#define TC_CLI_INQUIRY_H

#include "cli/outcome.h"
#include "core/files/output_file.h"

typedef struct inquiry {
    const options *given;
    tc_context *context;
    const tc_output_file *output; /* which no input may be; or NULL */
    void *state;
    /* `index` counts the operands. Returns as tc_convert() does. */
    tc_status (*read)(void *state, size_t index, tc_byte_source source);
} inquiry;

/* Says all findings and any failure, and leaves the report empty. */
exit_status read_each_input(const inquiry *job);

/* Takes the result of what follows the reading, and says any findings or failure likewise. */
bool conclude_inquiry(const inquiry *job, tc_status status);

/* For --only, where it has picked nothing. */
void say_nothing_picked(const options *given);

#endif
