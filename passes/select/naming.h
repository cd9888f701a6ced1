/* Adds the value of an argument to the names of slices, spans and instants. */
#ifndef TC_PASSES_SELECT_NAMING_H
#define TC_PASSES_SELECT_NAMING_H

#include "passes/select/select.h"

/* Takes slices that have been paired, and so have the arguments of their ends. */
tc_status select_add_naming(tc_pipeline *pipeline, const tc_selection *selection);

#endif
