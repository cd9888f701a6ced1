/* The scheduling events that a window's edges need. */
#ifndef TC_CONVERT_PACKETS_THREADS_H
#define TC_CONVERT_PACKETS_THREADS_H

#include "convert/packets/window.h"

/* Zeroed but for its window and schedule, it is ready. */
typedef struct pcut_threads {
    pcut_window *window;
    pcut_schedule schedule;
    tc_buffer cpus; /* these two point into the schedule, by machine and number */
    tc_buffer waiting;
    tc_buffer event;
} pcut_threads;

void pcut_threads_free(pcut_threads *threads);

/* Writes the events that put every thread in its state at the window's start. */
tc_status pcut_carry_threads(pcut_threads *threads);

/* Makes every CPU idle at the window's end. They stay busy for the next window. */
tc_status pcut_clip_threads(pcut_threads *threads);

#endif
