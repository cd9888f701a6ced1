/* The instants that the JSON writer makes of records for which JSON has no phase. */
#ifndef TC_PARSER_JSON_OWN_INSTANTS_H
#define TC_PARSER_JSON_OWN_INSTANTS_H

#include "parser/json/builder.h"

/* Turns an instant back into a log, a backtrace or "buffer full", if it has exactly that form. */
tc_status json_restore_own_instant(json_builder *b, const json_event *event, tc_record *instant);

#endif
