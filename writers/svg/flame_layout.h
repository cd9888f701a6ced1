/* Chooses the frames that a flame graph has room for, and places them side by side. */
#ifndef TC_WRITERS_SVG_FLAME_LAYOUT_H
#define TC_WRITERS_SVG_FLAME_LAYOUT_H

#include "passes/analysis/stacks.h"

enum {
    FLAME_MAX_NAME_SIZE = 400
};

typedef struct flame_box {
    tc_sum start; /* the weight to its left */
    tc_sum total;
    uint32_t frame;
} flame_box;

/* Appends a flame_box for the root and for each chosen frame, depth first, and sets *left_out to
 * the number of other frames that have any weight. */
tc_status flame_lay_out(tc_stacks *stacks, bool shows_changes, tc_buffer *boxes,
                        uint32_t *left_out);

#endif
