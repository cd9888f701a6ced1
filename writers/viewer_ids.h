/* Gives processes and threads the ids and names under which they are shown.
 *
 * An id that the output cannot hold takes its low 31 bits if those are non-zero and free, and
 * otherwise the next free id down from 2^31-1. So does an id that comes after another has taken it,
 * so threads never merge.  */
#ifndef TC_WRITERS_VIEWER_IDS_H
#define TC_WRITERS_VIEWER_IDS_H

#include "core/pipeline.h"
#include "writers/id_map.h"

typedef enum tc_id_range {
    /* Ids are 1 to 2^31-1, and the idle thread is tid 0. Process and thread objects are taken out,
     * and draining gives one for each that was seen, with its last name. One that was renumbered
     * has an "original_pid" or "original_tid" argument. */
    TC_IDS_FOR_VIEWERS,
    /* Any id stays but for stand-ins. Draining gives objects only for the threads made here. */
    TC_IDS_FOR_FXT,
} tc_id_range;

/* The pipeline owns *tids, from which a later stage may take spare ones once this has drained. */
tc_status tc_add_viewer_ids(tc_pipeline *pipeline, tc_id_range range, tc_id_map **tids);

#endif
