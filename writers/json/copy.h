/* Writes JSON from the TC_JSON_TEXT records of a JSON input, and passes over all others. */
#ifndef TC_WRITERS_JSON_COPY_H
#define TC_WRITERS_JSON_COPY_H

#include "writers/json/writer.h"

/* `rebase` and `base` are as for tc_add_json_events(). */
tc_status tc_add_json_copy(tc_pipeline *pipeline, bool rebase, tc_json_base *base);

#endif
