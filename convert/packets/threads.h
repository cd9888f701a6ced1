/* What each CPU runs and what state each thread is in, at the time reached. */
#ifndef TC_CONVERT_PACKETS_THREADS_H
#define TC_CONVERT_PACKETS_THREADS_H

#include "convert/packets/window.h"

typedef struct pcut_threads {
    pcut_window *window;
    tc_table threads;
    tc_table cpus;
    tc_table machines;
    size_t busy_count; /* of the CPUs */
    tc_buffer event;
} pcut_threads;

pcut_threads pcut_threads_new(pcut_window *window);
void pcut_threads_free(pcut_threads *threads);

/* Takes a part of any of ftrace's roles. */
tc_status pcut_follow_threads(pcut_threads *threads, const pcut_part *part);

/* Writes the events that put every thread in its state at the window's start. */
tc_status pcut_carry_threads(pcut_threads *threads);

/* Makes every CPU idle at the window's end. They stay busy for the next window. */
tc_status pcut_clip_threads(pcut_threads *threads);

#endif
