/* Matches the ends of intervals with their begins, and gives each interval a number of its own. */
#ifndef TC_PARSER_SIGNPOSTS_PAIRING_H
#define TC_PARSER_SIGNPOSTS_PAIRING_H

#include "core/table.h"
#include "parser/signposts/signpost.h"

typedef struct sp_interval {
    uint64_t number; /* from 1 */
    int64_t start;
    tc_thread thread; /* on which it began */
} sp_interval;

typedef struct sp_pairing {
    tc_context *context;
    tc_table keys;   /* those with open intervals */
    tc_buffer nodes; /* one for each interval that is open, and unused ones */
    uint32_t unused; /* a list of those */
    uint64_t interval_count;
} sp_pairing;

sp_pairing sp_pairing_new(tc_context *context);
void sp_pairing_free(sp_pairing *pairing);

tc_status sp_open_interval(sp_pairing *pairing, const signpost *begin, sp_interval *opened);

/* Closes the latest interval that matches. False if there is none, or it starts after the end. */
bool sp_close_interval(sp_pairing *pairing, const signpost *end, sp_interval *closed);

void sp_report_open_intervals(const sp_pairing *pairing);

#endif
