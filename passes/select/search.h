/* Looks for the longest slice that a selection's TC_BY_SLOWEST globs match, among those that its
 * window and its filters of threads and categories keep. The earliest wins a tie. */
#ifndef TC_PASSES_SELECT_SEARCH_H
#define TC_PASSES_SELECT_SEARCH_H

#include "passes/select/select.h"

/* Takes slices that know their ends, in any order, and sets timeline->facts.sought. */
tc_status select_add_search(tc_pipeline *pipeline, tc_timeline *timeline,
                            const tc_selection *selection);

#endif
