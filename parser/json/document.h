/* The steps within a trace's outer object. Each leaves a fault in `json`, or moves it on. */
#ifndef TC_PARSER_JSON_DOCUMENT_H
#define TC_PARSER_JSON_DOCUMENT_H

#include "parser/json/probe.h"
#include "parser/json/steps.h"

tc_status json_step_in_document(json_walker *w, tc_json *json);
tc_status json_step_in_system(json_walker *w, tc_json *json);
tc_status json_step_in_value(json_walker *w, tc_json *json);
tc_status json_step_in_ftrace(json_walker *w, tc_json *json);

/* Judges the object that `ahead` is at, or leaves a fault in `json` if that takes more text. */
json_object_kind json_look_at_object(const json_walker *w, tc_json *json, tc_json ahead);

tc_status json_fail_arguments(json_walker *w);

void json_report_quirks(json_walker *w);

/* Between reading a step's text and decoding it. */
TC_INLINE void json_note_quirks(json_walker *w)
{
    if (TC_UNLIKELY(w->mending.has_bad_escape | w->mending.has_binary |
                    w->mending.has_decimal_comma))
        json_report_quirks(w);
}

#endif
