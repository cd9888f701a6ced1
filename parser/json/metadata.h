/* Events of phase "M": names, what the JSON writer makes of FXT's objects, and all the rest. */
#ifndef TC_PARSER_JSON_METADATA_H
#define TC_PARSER_JSON_METADATA_H

#include "parser/json/builder.h"

tc_status json_add_metadata(json_builder *b, json_event *event);

#endif
