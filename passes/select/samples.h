/* The filters take the frames of a sample for slices, each inside the one that called it. */
#ifndef TC_PASSES_SELECT_SAMPLES_H
#define TC_PASSES_SELECT_SAMPLES_H

#include "passes/select/window.h"

/* Takes out the frames that do not pass, and clears *passes if that leaves none. `is_in_focus` says
 * whether the sample lies in the slices that passes/select/focus.h looks for, if any. */
tc_status select_test_sample(select_window *window, tc_record *sample, bool is_in_focus,
                             bool *passes);

#endif
