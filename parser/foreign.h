/* Files that people mistake for a trace that can be read. */
#ifndef TC_PARSER_FOREIGN_H
#define TC_PARSER_FOREIGN_H

#include "core/buffer.h"

/* Says what a file that starts so is, and what to do about it; NULL if it is not known. */
const char *tc_describe_foreign_file(tc_bytes start);

#endif
