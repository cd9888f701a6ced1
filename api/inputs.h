/* What the functions of traceconv/traces.h share: their inputs, checked and translated. */
#ifndef TC_API_INPUTS_H
#define TC_API_INPUTS_H

#include "api/handles.h"
#include "core/files/output_file.h"

#include <traceconv/traces.h>

typedef struct api_inputs {
    traceconv_report *report; /* NULL if there was no memory for it */
    const char *const *paths;
    size_t count;
    tc_read_options reading;
    const tc_selection *selection; /* `own_selection`, or NULL to keep everything */
    tc_selection own_selection;
    tc_buffer globs;
    const tc_output_file *output; /* which no input may be; or NULL */
} api_inputs;

/* Whatever it returns, call api_close_inputs(). */
traceconv_status api_open_inputs(api_inputs *inputs, const traceconv_inputs *given);

typedef tc_status api_input_function(void *state, size_t index, tc_byte_source source);

/* Opens each in turn, up to the first result that is not TC_OK. Where there are several, a
 * failure's message starts with its path. */
tc_status api_read_inputs(const api_inputs *inputs, api_input_function *read, void *state);

/* Hands the report over or frees it, and returns `result`. */
traceconv_status api_close_inputs(api_inputs *inputs, traceconv_status result,
                                  traceconv_report **report);

#endif
