/* What holds from earlier in the trace, and is written again at the start of each window: counter
 * values, the thread on each CPU, and records such as mappings and the wall-clock anchor. */
#ifndef TC_PASSES_SELECT_CARRY_H
#define TC_PASSES_SELECT_CARRY_H

#include "passes/select/threads.h"
#include "passes/sort/spool.h"

typedef struct select_carry {
    select_threads *threads;
    tc_table series;
    tc_table cpus;
    tc_spool standing;
} select_carry;

select_carry select_carry_new(select_threads *threads);
void select_carry_free(select_carry *carry);

/* Each takes a record that is kept. */
tc_status select_note_counter(select_carry *carry, const tc_record *counter);
tc_status select_note_switch(select_carry *carry, const tc_record *context_switch);
tc_status select_note_standing(select_carry *carry, const tc_record *record);

/* Puts the idle thread in place of one side of a context switch. */
void select_make_idle(tc_record *context_switch, bool is_incoming);

/* For a window that is opening. */
tc_status select_carry_in(select_carry *carry);

size_t select_count_busy_cpus(const select_carry *carry);

/* For a window that is closing: ends the turn of the thread on each CPU. */
tc_status select_clip_cpus(select_carry *carry, int64_t edge);

#endif
