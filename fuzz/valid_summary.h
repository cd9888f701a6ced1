/* Checks of the summary formats. Sums wrap at 64 bits. */
#ifndef TC_FUZZ_VALID_SUMMARY_H
#define TC_FUZZ_VALID_SUMMARY_H

#include "core/buffer.h"

typedef struct table_totals {
    uint64_t rows;
    uint64_t root_time; /* of slices on threads */
} table_totals;

table_totals require_valid_table(tc_bytes text);

/* Returns the sum of the weights. */
uint64_t require_valid_folded(tc_bytes text);

void require_valid_svg(tc_bytes text);

void require_framed_parquet(tc_bytes file);

#endif
