/* What the writers decide alike about how a trace is shown. */
#ifndef TC_WRITERS_VIEWER_H
#define TC_WRITERS_VIEWER_H

#include "core/batch.h"
#include "core/context.h"

/* The global instant that stands for a TC_BUFFER_FULL record. Its argument goes in *provider. */
tc_record tc_mark_buffer_full(const tc_record *record, tc_arg *provider);

/* Makes the object that gives a process or thread `name`, followed by `label`. */
tc_status tc_make_name_object(tc_batch *batch, uint8_t type, tc_thread thread,
                              const tc_string *name, const char *label, tc_record *object);

/* The first wall-clock anchor of a trace. */
typedef struct tc_anchor {
    bool is_set;
    int64_t time;
    int64_t wall_time; /* nanoseconds since 1970, at `time` */
} tc_anchor;

/* Takes the anchor of a TC_CLOCK record, and returns true if it is the first. A later one that
 * disagrees is reported. */
bool tc_take_anchor(tc_context *context, tc_anchor *anchor, const tc_record *clock);

/* Reports the payload of a blob record that the output has no place for. */
void tc_report_lost_blob(tc_context *context, const tc_record *blob);

/* The same for a TC_METADATA or TC_DOCUMENT_KEY record. */
void tc_report_lost_json(tc_context *context, const tc_record *record);

/* For an output that holds only the names of a sample's frames. */
void tc_report_lost_sites(tc_context *context, const tc_record *sample);

/* Counts the values of a counter event, and reports it if any is missing. */
uint32_t tc_count_counter_values(tc_context *context, const tc_record *counter);

/* ftrace's view of a scheduling record: priorities, for which FXT's new form has weights. */
int32_t tc_outgoing_priority(const tc_record *sched);
int32_t tc_incoming_priority(const tc_record *sched);

/* The CPU on which a thread that wakes is to run. The record's own is that of its waker. */
uint32_t tc_target_cpu(const tc_record *wakeup);

#endif
