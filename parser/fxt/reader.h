/* The reader of the Fuchsia Trace Format. Every byte of the input ends up in exactly one record,
 * so that encoding the records gives the input back. */
#ifndef TC_PARSER_FXT_READER_H
#define TC_PARSER_FXT_READER_H

#include "parser/format.h"

extern const tc_input_format tc_input_fxt;

#endif
