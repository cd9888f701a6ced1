/* What holds from earlier in the trace, and is written again at the start of each window: counter
 * values, the thread on each CPU, and records such as mappings and the wall-clock anchor. */
#ifndef TC_PASSES_SELECT_CARRY_H
#define TC_PASSES_SELECT_CARRY_H

#include "passes/select/threads.h"
#include "passes/sort/spool.h"

typedef struct sel_carry {
    sel_threads *threads;
    tc_table series;
    tc_table cpus;
    tc_spool standing;
} sel_carry;

sel_carry sel_carry_new(sel_threads *threads);
void sel_carry_free(sel_carry *carry);

/* Each takes a record that is kept. */
tc_status sel_note_counter(sel_carry *carry, const tc_record *counter);
tc_status sel_note_switch(sel_carry *carry, const tc_record *context_switch);
tc_status sel_note_standing(sel_carry *carry, const tc_record *record);

/* Puts the idle thread in place of one side of a context switch. */
void sel_make_idle(tc_record *context_switch, bool is_incoming);

/* For a window that is opening. */
tc_status sel_carry_in(sel_carry *carry);

size_t sel_count_busy_cpus(const sel_carry *carry);

/* For a window that is closing: ends the turn of the thread on each CPU. */
tc_status sel_clip_cpus(sel_carry *carry, int64_t edge);

#endif
