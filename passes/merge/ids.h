/* Keeps the processes, threads, CPUs, flows and async spans of merged inputs apart. The first input
 * to use a pid or tid keeps it. */
#ifndef TC_PASSES_MERGE_IDS_H
#define TC_PASSES_MERGE_IDS_H

#include "core/batch.h"
#include "core/context.h"
#include "core/table.h"

typedef struct merge_id_space {
    tc_table owners;     /* by id: the input that has it */
    tc_table renumbered; /* by id and input */
} merge_id_space;

typedef struct merge_ids {
    tc_context *context;
    merge_id_space pids;
    merge_id_space tids;
    tc_table threads; /* by merged ids: those whose tid was renumbered */
    size_t source;
    uint32_t first_cpu;      /* of this input */
    uint32_t cpu_count;      /* of all so far */
    uint32_t earlier_tracks; /* how many the inputs before this one described */
    uint32_t track_count;
} merge_ids;

merge_ids merge_ids_new(tc_context *context);
void merge_ids_free(merge_ids *ids);

void merge_start_source(merge_ids *ids, size_t source);
tc_status merge_renumber(merge_ids *ids, tc_batch *batch, tc_record *record);

/* The rest are for when every input is in. This is how many processes and threads may need a label.
 */
size_t merge_owner_count(const merge_ids *ids);

/* Makes *object a nameless object for one of those, or returns false if it needs none. */
bool merge_owner(merge_ids *ids, size_t index, tc_record *object);

/* Adds `label`, and any original id, to the name of a process or of a renumbered thread. */
tc_status merge_label(merge_ids *ids, tc_batch *batch, tc_record *object, const char *label);

#endif
