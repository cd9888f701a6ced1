/* The arguments of a slice, as summaries give them. */
#ifndef TC_PASSES_ANALYSIS_ARGUMENTS_H
#define TC_PASSES_ANALYSIS_ARGUMENTS_H

#include "core/record.h"

/* Makes `text` a JSON object of them, terminated past its size. *replaced is as in core/text.h. */
tc_status tc_format_arguments(const tc_record *slice, tc_buffer *text, bool *replaced);

#endif
