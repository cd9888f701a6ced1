/* The stretch of time whose parts are being written. */
#ifndef TC_CONVERT_PACKETS_WINDOW_H
#define TC_CONVERT_PACKETS_WINDOW_H

#include "convert/packets/trace.h"

typedef struct pcut_window {
    pcut_trace *trace;
    const tc_pieces *pieces;
    int64_t begin;
    int64_t end;
    uint64_t number; /* of the windows so far */
    pcut_queue queue;
    pcut_track_set used_tracks;
    size_t held_size; /* of all that may have to carry in */
} pcut_window;

tc_status pcut_write(pcut_window *window, const pcut_part *part);

/* Writes a part from before the window at its start. */
tc_status pcut_carry_in(pcut_window *window, pcut_part part);

/* Writes the end of a slice, which is `begin`'s closing. */
tc_status pcut_write_closing(pcut_window *window, const pcut_part *begin, int64_t time,
                             uint64_t position);

/* Adds the standing parts, and ends the piece. */
tc_status pcut_end_piece(pcut_window *window);

/* Counts a change in held bytes against their limit. */
tc_status pcut_hold(pcut_window *window, size_t old_size, size_t size, const pcut_part *part);

#endif
