/* The two things that a copy changes, since viewers cannot hold them: wide ids and large times. */
#ifndef TC_WRITERS_JSON_FITTING_H
#define TC_WRITERS_JSON_FITTING_H

#include "core/context.h"
#include "writers/id_map.h"

typedef struct json_fitter {
    tc_context *context;
    tc_id_map ids[2]; /* pids, and tids */
    /* A new name for a process or thread that the latest text was the first to renumber. */
    tc_buffer labels[2];
    tc_buffer text;
} json_fitter;

json_fitter json_fitter_new(tc_context *context);
void json_fitter_free(json_fitter *fitter);

/* Leaves the text of a TC_JSON_TEXT record in fitter->text, less `time_offset` in its times. */
tc_status json_fit(json_fitter *fitter, const tc_record *text, int64_t time_offset);

#endif
