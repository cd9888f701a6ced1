/* What must be remembered of records that are thrown away, for later ones to make sense: each
 * provider's latest slots and clock, and the names of processes and threads. */
#ifndef TC_RECORDER_DEFINITIONS_H
#define TC_RECORDER_DEFINITIONS_H

#include "core/table.h"
#include "recorder/records.h"

typedef struct tc_definitions {
    bool has_magic;
    uint32_t current_provider;
    tc_table providers;
    tc_table names;
    uint64_t names_taken; /* ever, which tells their ages */
} tc_definitions;

/* Records belong to `provider` until one of them says otherwise. */
tc_definitions tc_definitions_new(uint32_t provider);

/* Takes note of one record. After a failure, the definitions are incomplete. */
tc_status tc_definitions_take(tc_definitions *definitions, tc_words record);

/* Appends records that have the same effect on a reader as all those taken. */
tc_status tc_definitions_write(const tc_definitions *definitions, tc_buffer *output);

/* Leaves the definitions empty and ready. */
void tc_definitions_free(tc_definitions *definitions);

#endif
