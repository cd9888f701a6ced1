/* Makes records of firings. Starts and ends become the marks of marks.h. */
#ifndef TC_PARSER_PROBES_RECORDS_H
#define TC_PARSER_PROBES_RECORDS_H

#include "core/batch.h"
#include "core/context.h"
#include "parser/probes/firing.h"
#include "parser/probes/notices.h"
#include "parser/probes/pairs.h"

enum {
    PROBES_NAMED_THREADS = 1024
};

typedef struct probes_named_thread {
    tc_thread thread;
    uint64_t name_hash;
} probes_named_thread;

/* Zeroed but for its first four fields, a builder is ready. */
typedef struct probes_builder {
    tc_context *context;
    tc_batch *batch;
    probes_pairs pairs;
    int64_t latest_time; /* a firing that has none follows this */

    bool has_real_times;
    uint64_t firing_count;
    uint64_t event_count;
    uint64_t known_pid;                              /* the latest that a firing gave, or 0 */
    const tc_string *positions[TC_MAX_PROBE_VALUES]; /* "arg0"..., those that are pooled so far */
    /* A cache: a thread that drops out of it is just named again. */
    probes_named_thread named[PROBES_NAMED_THREADS];
} probes_builder;

tc_status probes_add_firing(probes_builder *builder, const probes_firing *firing);

void probes_report(const probes_builder *builder, tc_finding finding, uint64_t offset,
                   uint64_t line);
void probes_report_notice(const probes_builder *builder, probes_notice notice, uint64_t drops,
                          uint64_t offset, uint64_t line);

/* Whether DTrace made `provider` by appending this pid to a name. Sets *name to that. */
bool probes_provider_has_pid(tc_bytes provider, uint64_t pid, tc_bytes *name);

#endif
