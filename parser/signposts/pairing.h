/* Matches the ends of intervals with their begins, and gives each interval a number of its own. */
#ifndef TC_PARSER_SIGNPOSTS_PAIRING_H
#define TC_PARSER_SIGNPOSTS_PAIRING_H

#include "core/table.h"
#include "parser/signposts/signpost.h"

typedef struct signpost_interval {
    uint64_t number; /* from 1 */
    int64_t start;
    tc_thread thread; /* on which it began */
} signpost_interval;

typedef struct signpost_pairing {
    tc_context *context;
    tc_table keys;   /* those with open intervals */
    tc_buffer nodes; /* one for each interval that is open, and unused ones */
    uint32_t unused; /* a list of those */
    uint64_t interval_count;
} signpost_pairing;

signpost_pairing signpost_pairing_new(tc_context *context);
void signpost_pairing_free(signpost_pairing *pairing);

tc_status signpost_open_interval(signpost_pairing *pairing, const signpost *begin,
                                 signpost_interval *opened);

/* Closes the latest interval that matches. False if there is none, or it starts after the end. */
bool signpost_close_interval(signpost_pairing *pairing, const signpost *end,
                             signpost_interval *closed);

void signpost_report_open_intervals(const signpost_pairing *pairing);

#endif
