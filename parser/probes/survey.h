/* What the start of an input says about its layout. */
#ifndef TC_PARSER_PROBES_SURVEY_H
#define TC_PARSER_PROBES_SURVEY_H

#include "parser/probes/layouts.h"

typedef struct probes_survey {
    bool is_probes; /* beyond reasonable doubt */
    bool is_dtrace_json;
    probes_layout layout;  /* the one that fits best, in any case */
    bool traces_timestamp; /* the first value after dtrace's own columns is the time */
    int64_t first_time;    /* or 0 */
} probes_survey;

tc_status probes_survey_start(tc_bytes start, const probes_columns *columns, probes_survey *survey);

#endif
