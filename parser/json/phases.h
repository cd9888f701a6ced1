/* What an event of each phase means. */
#ifndef TC_PARSER_JSON_PHASES_H
#define TC_PARSER_JSON_PHASES_H

#include "parser/json/builder.h"

/* Adds the event's records to the batch, or reports why it has none. */
tc_status json_add_event(json_builder *b, json_event *event);

#endif
