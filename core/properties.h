/* What a trace's format says about the meaning of its records. */
#ifndef TC_CORE_PROPERTIES_H
#define TC_CORE_PROPERTIES_H

#include <stdbool.h>

/* The category of the flows between Android's frames. Where an output could draw them only by
 * moving the frames onto threads, they are left out. */
#define TC_FRAME_FLOW_CATEGORY "frame_timeline"

typedef struct tc_properties {
    /* Its records say how FXT spelled them, and hold nothing that FXT cannot: no negative time and
     * no time offset. */
    bool is_fxt;
    /* An end with a name closes the innermost slice of that name on its thread, and is a stray if
     * there is none. Otherwise it closes the innermost slice, whatever either is called. */
    bool ends_pair_by_name;
    /* An async begin that is followed at once by its end is one span, as clang writes them. */
    bool has_adjacent_spans;
    bool groups_spans;   /* async spans are drawn by category, then by name */
    bool may_lack_times; /* its samples may have none */
} tc_properties;

#endif
