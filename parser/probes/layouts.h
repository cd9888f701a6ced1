/* The ways in which tracers and scripts print a firing on one line. */
#ifndef TC_PARSER_PROBES_LAYOUTS_H
#define TC_PARSER_PROBES_LAYOUTS_H

#include "parser/probes/columns.h"

/* Where two fit a text equally well, the earlier is chosen. */
typedef enum probes_layout {
    PROBES_PLAIN,   /* TIME PID TID PROBE VALUE..., or the user's columns */
    PROBES_CPYTHON, /* the script in CPython's manual */
    PROBES_PERF,    /* perf script */
    PROBES_DTRACE,  /* dtrace without -q: its default columns, or those of -F */
    PROBES_LAYOUT_COUNT
} probes_layout;

/* Fills `firing`, but for its place, or returns false if the line is not of this layout. */
bool probes_read_line(probes_layout layout, const probes_columns *columns, tc_bytes line,
                      probes_firing *firing);

/* For the text that a probe's actions printed: adds to `firing` if that is of PROBES_PLAIN. */
bool probes_read_printed_line(const probes_columns *columns, tc_bytes text, probes_firing *firing);

/* Whether a line that could not be read looks like a damaged one of this layout. */
bool probes_resembles(probes_layout layout, tc_bytes line);

/* Whether a line that follows a firing is a frame of its stack. */
bool probes_is_frame(probes_layout layout, tc_bytes line);

/* What follows the time on a line of `perf script`, whatever its event; empty if it is none. */
tc_bytes probes_perf_event(tc_bytes line);

#endif
