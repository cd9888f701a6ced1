/* "systemTraceEvents" as Fuchsia's events: scheduling and names. */
#ifndef TC_PARSER_JSON_FUCHSIA_H
#define TC_PARSER_JSON_FUCHSIA_H

#include "parser/json/builder.h"

tc_status json_add_fuchsia_event(json_builder *b, json_event *event);

#endif
