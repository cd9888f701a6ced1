/* JSON to JSON, which is a copy unless the timeline is asked for. */
#ifndef TC_CONVERT_JSON_COPY_H
#define TC_CONVERT_JSON_COPY_H

#include "convert/convert.h"
#include "writers/json/excerpt.h"

/* Whether these options copy an input that is JSON. */
bool tc_asks_for_json_copy(const tc_write_options *writing);

/* The options for reading an input that is to be written so. */
tc_read_options tc_reading_for(const tc_read_options *reading, const tc_write_options *writing);

/* Appends all that lies between the reader and the output. */
tc_status tc_add_json_copying(tc_pipeline *pipeline, const tc_write_options *writing,
                              tc_origin origin);

#endif
