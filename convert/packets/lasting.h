/* The parts that still hold at the time reached: open slices, and each counter's last value. */
#ifndef TC_CONVERT_PACKETS_LASTING_H
#define TC_CONVERT_PACKETS_LASTING_H

#include "convert/packets/window.h"

typedef struct pcut_lasting {
    pcut_window *window;
    tc_table stacks;
    size_t open_count;
    tc_table values;
    tc_buffer spare; /* of the last stack that became empty */
    tc_buffer ended; /* the complete event that was last popped */
    tc_buffer order;
} pcut_lasting;

pcut_lasting pcut_lasting_new(pcut_window *window);
void pcut_lasting_free(pcut_lasting *lasting);

tc_status pcut_push(pcut_lasting *lasting, const pcut_part *begin);

/* Sets begin->time to that of the slice that `end` closes, or else to TC_NEVER. If that is a
 * complete event it sets all of *begin, which lasts until the next call. */
tc_status pcut_pop(pcut_lasting *lasting, const pcut_part *end, pcut_part *begin);

tc_status pcut_set_value(pcut_lasting *lasting, const pcut_part *value);

/* Writes all from before the window at its start. */
tc_status pcut_carry_lasting(pcut_lasting *lasting);

/* Among equal times Perfetto goes by the file, so this moves a part at the window's start behind
 * the slices that were carried in on its track. */
void pcut_place_behind_carried(pcut_lasting *lasting, pcut_part *part);

/* Ends the slices from before the window's end there. They stay open for the next window. */
tc_status pcut_clip_slices(pcut_lasting *lasting);

#endif
