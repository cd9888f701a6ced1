/* The two ways in which a writer takes a caller's record into its own job. */
#ifndef TC_API_INTAKE_H
#define TC_API_INTAKE_H

#include "api/handles.h"
#include "parser/fxt/providers.h"

/* Adds a copy that owes nothing to the record's reader, with its names pooled in `symbols`. */
tc_status api_copy_record(const tc_record *record, tc_symbols *symbols, tc_batch *batch);

/* Whether a changed record still fits in FXT as it is spelled. */
bool api_fits_exactly(const tc_record *record);

/* Appends the record as FXT. `providers` follows the tick rates, for times that were changed. */
tc_status api_encode_record(const traceconv_record *record, fxt_providers *providers, tc_job *job);

#endif
