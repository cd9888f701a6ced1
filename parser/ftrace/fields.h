/* The body of any event as arguments. */
#ifndef TC_PARSER_FTRACE_FIELDS_H
#define TC_PARSER_FTRACE_FIELDS_H

#include "parser/ftrace/builder.h"

/* Each KEY=VALUE becomes an argument of the next record, and what precedes the first becomes
 * "text". A value runs up to the next key, and stays text unless it is a plain integer. */
tc_status ftrace_add_fields(ftrace_builder *b, tc_bytes body);

#endif
