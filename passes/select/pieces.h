/* Where the pieces of a split lie. */
#ifndef TC_PASSES_SELECT_PIECES_H
#define TC_PASSES_SELECT_PIECES_H

#include "core/ticks.h"
#include "passes/select/select.h"

/* Raises *begin to the start of the piece that `time` lies in, and returns its end. Equal pieces
 * count from `origin`. *next_cut starts at 0, and times do not decrease. `pieces` may be NULL. */
TC_INLINE int64_t tc_find_piece(const tc_pieces *pieces, int64_t origin, int64_t time,
                                size_t *next_cut, int64_t *begin)
{
    if (!pieces)
        return TC_NEVER;
    if (pieces->every > 0) {
        const uint64_t passed = (uint64_t)time - (uint64_t)origin;
        *begin = (int64_t)((uint64_t)time - passed % (uint64_t)pieces->every);
        return *begin < TC_LATEST_TIME - pieces->every ? *begin + pieces->every : TC_NEVER;
    }
    for (; *next_cut < pieces->cut_count && pieces->cuts[*next_cut] <= time; ++*next_cut) {
        if (pieces->cuts[*next_cut] > *begin)
            *begin = pieces->cuts[*next_cut];
    }
    return *next_cut < pieces->cut_count ? pieces->cuts[*next_cut] : TC_NEVER;
}

#endif
