/* ftrace text: plain, from `trace-cmd report`, from `atrace`, or in systrace's HTML. */
#ifndef TC_PARSER_FTRACE_READER_H
#define TC_PARSER_FTRACE_READER_H

#include "parser/format.h"

extern const tc_input_format tc_input_ftrace;

#endif
