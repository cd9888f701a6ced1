/* Reads signposts from the output of `log show` and `log stream`. */
#ifndef TC_PARSER_SIGNPOSTS_LOG_READER_H
#define TC_PARSER_SIGNPOSTS_LOG_READER_H

#include "parser/format.h"

extern const tc_input_format tc_input_log;

#endif
