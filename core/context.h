/* What the parts of one conversion share: settings, findings, progress and the first failure. */
#ifndef TC_CORE_CONTEXT_H
#define TC_CORE_CONTEXT_H

#include "core/report.h"
#include "core/symbols.h"

typedef struct tc_error {
    tc_status status;
    int system_error;  /* an errno value, or 0 */
    uint64_t offset;   /* in the decompressed input, for TC_ERR_LIMIT and TC_ERR_MISMATCH */
    char message[256]; /* the cause, with no file name, offset or final full stop */
} tc_error;

/* Any thread may read these while the conversion runs. */
typedef struct tc_progress {
    _Atomic uint64_t bytes_read; /* before decompression */
    _Atomic uint64_t bytes_written;
    _Atomic uint64_t records; /* read so far, of every kind */
    _Atomic uint64_t events;  /* those of them that have a time */
} tc_progress;

/* Zeroed, a context is ready and works on the calling thread alone. It serves one conversion. */
typedef struct tc_context {
    unsigned threads;   /* how many may work at once */
    size_t sort_memory; /* bytes that sorting may hold before it spills; 0 for the default */
    size_t batch_size;  /* bytes of input in a batch; 0 for the default, which only tests change */
    bool keeps_unread;  /* the output is a copy, and holds what is not read too */
    bool prefers_samples; /* summaries go by them, even where there are slices */

    tc_report report;
    tc_progress progress;
    tc_symbols symbols;
    _Atomic bool spills_records;      /* set by the stages that do, as they are made */
    struct tc_text_store *text_store; /* NULL until it has a text */
    tc_buffer merged_ids; /* of uint64_t: item n - 1 is what a merge made TC_MADE_UP_ID(n) */
    _Atomic bool failed;
    tc_error error;
} tc_context;

/* Each of these records a failure unless one came before, and returns its status. Code that runs
 * out of memory just returns TC_ERR_MEMORY. */
tc_status tc_fail(tc_context *context, tc_status status, const char *format, ...) TC_PRINTF(3, 4);
tc_status tc_fail_at(tc_context *context, tc_status status, uint64_t offset, const char *format,
                     ...) TC_PRINTF(4, 5);
/* The message is "<action>: <text of system_error>". */
tc_status tc_fail_system(tc_context *context, tc_status status, const char *action,
                         int system_error);
/* The message is "over the limit of <limit> <things>". */
tc_status tc_fail_limit(tc_context *context, uint64_t offset, size_t limit, const char *things);

TC_INLINE void tc_found(tc_context *context, tc_finding finding, uint64_t offset)
{
    tc_report_add(&context->report, finding, offset);
}

/* Also names what was found, as in "binder transactions". */
TC_INLINE void tc_found_about(tc_context *context, tc_finding finding, uint64_t offset,
                              tc_bytes name)
{
    tc_found(context, finding, offset);
    tc_report_add_topic(&context->report, finding, offset, name);
}

/* How much input one batch is made of. */
TC_INLINE size_t tc_batch_input_size(const tc_context *context)
{
    return context->batch_size ? context->batch_size : 64 << 10;
}

/* The pid or tid as its input had it, once every input of a merge has been read. */
TC_INLINE uint64_t tc_id_before_merge(const tc_context *context, uint64_t id)
{
    const bool is_renumbered = context->merged_ids.size > 0 && tc_is_made_up(id);
    return is_renumbered ? TC_ITEMS(uint64_t, &context->merged_ids)[tc_made_up_number(id) - 1] : id;
}

void tc_context_free(tc_context *context);

#endif
