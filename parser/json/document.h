/* The steps within a trace's outer object. Each leaves a fault in `json`, or moves it on. */
#ifndef TC_PARSER_JSON_DOCUMENT_H
#define TC_PARSER_JSON_DOCUMENT_H

#include "parser/json/steps.h"

tc_status json_step_in_document(json_walker *w, tc_json *json);
tc_status json_step_in_system(json_walker *w, tc_json *json);
tc_status json_step_in_value(json_walker *w, tc_json *json);
tc_status json_step_in_ftrace(json_walker *w, tc_json *json);

/* json_scan_event(), with a message for its limit. */
TC_INLINE tc_status json_scan(json_walker *w, tc_json *json)
{
    const tc_status status = json_scan_event(&w->event, json);
    return TC_UNLIKELY(status == TC_ERR_LIMIT)
               ? json_fail_limit(&w->builder, TC_MAX_ARGS, "arguments in one event")
               : status;
}

#endif
