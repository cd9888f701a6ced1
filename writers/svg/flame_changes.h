/* The colours of a differential flame graph. */
#ifndef TC_WRITERS_SVG_FLAME_CHANGES_H
#define TC_WRITERS_SVG_FLAME_CHANGES_H

#include "passes/analysis/stack_changes.h"

/* Red for a total that has grown and blue for one that has shrunk, deeper with the change. */
uint8_t *flame_put_change_colour(uint8_t *to, const tc_frame_change *change);

/* For the header. It takes under 1,000 bytes. */
uint8_t *flame_put_legend(uint8_t *to);

#endif
