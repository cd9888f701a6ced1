/* Reads signposts from the XML of `xctrace export`. */
#ifndef TC_PARSER_SIGNPOSTS_XCTRACE_READER_H
#define TC_PARSER_SIGNPOSTS_XCTRACE_READER_H

#include "parser/format.h"

extern const tc_input_format tc_input_xctrace;

#endif
