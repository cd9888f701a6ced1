#include "api/handles.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

_Static_assert((int)TRACECONV_DAMAGE == (int)TC_DAMAGE && (int)TRACECONV_QUIRK == (int)TC_QUIRK &&
                   (int)TRACECONV_LOSS == (int)TC_LOSS && (int)TRACECONV_REMARK == (int)TC_REMARK,
               "severities are passed on as they are");

const char *traceconv_version(void)
{
    return TC_VERSION;
}

const char *traceconv_status_text(traceconv_status status)
{
    switch (status) {
    case TRACECONV_OK:
        return "success";
    case TRACECONV_END:
        return "no more records";
    case TRACECONV_NEED_INPUT:
        return "more input is needed";
    case TRACECONV_ERR_MEMORY:
        return "out of memory";
    case TRACECONV_ERR_READ:
        return "cannot read";
    case TRACECONV_ERR_WRITE:
        return "cannot write";
    case TRACECONV_ERR_FORMAT:
        return "not a trace in a known format";
    case TRACECONV_ERR_LIMIT:
        return "past a limit";
    case TRACECONV_ERR_USAGE:
        return "wrong use of the library";
    }
    return "unknown status";
}

static traceconv_status public_status(tc_status status)
{
    static const traceconv_status statuses[] = {
        [TC_OK] = TRACECONV_OK,
        [TC_END] = TRACECONV_END,
        [TC_PAUSED] = TRACECONV_NEED_INPUT,
        [TC_ERR_MEMORY] = TRACECONV_ERR_MEMORY,
        [TC_ERR_READ] = TRACECONV_ERR_READ,
        [TC_ERR_WRITE] = TRACECONV_ERR_WRITE,
        [TC_ERR_FORMAT] = TRACECONV_ERR_FORMAT,
        [TC_ERR_LIMIT] = TRACECONV_ERR_LIMIT,
        [TC_ERR_MISMATCH] = TRACECONV_ERR_FORMAT,
    };
    return statuses[status];
}

traceconv_status api_settle(traceconv_report *report, tc_status status)
{
    if (report->status != TRACECONV_OK)
        return report->status;
    if (public_status(status) >= 0)
        return public_status(status);
    /* Every other failure has described itself, and keeps its place. */
    tc_fail(&report->context, TC_ERR_MEMORY, "out of memory");
    const tc_error *error = &report->context.error;
    if (error->status == TC_ERR_LIMIT)
        (void)snprintf(report->error, sizeof report->error, "%s, at offset %" PRIu64,
                       error->message, error->offset);
    else
        (void)snprintf(report->error, sizeof report->error, "%s", error->message);
    report->status = public_status(error->status);
    return report->status;
}

traceconv_status api_refuse(traceconv_report *report, const char *reason)
{
    (void)snprintf(report->error, sizeof report->error, "%s", reason);
    report->status = TRACECONV_ERR_USAGE;
    return report->status;
}

const char *traceconv_report_error(const traceconv_report *report)
{
    return report ? report->error : "out of memory";
}

bool traceconv_report_finding(const traceconv_report *report, size_t index,
                              traceconv_finding *finding)
{
    for (tc_finding kind = 0; report && kind < TC_FINDING_COUNT; kind++) {
        const tc_tally tally = tc_report_tally(&report->context.report, kind);
        if (tally.count == 0 || index-- > 0)
            continue;
        const tc_finding_info *info = tc_finding_describe(kind);
        const traceconv_finding whole = {finding->size,      info->key,
                                         info->text,         tally.count,
                                         tally.first_offset, (traceconv_severity)info->severity};
        memcpy(finding, &whole, whole.size < sizeof whole ? whole.size : sizeof whole);
        return true;
    }
    return false;
}

bool traceconv_report_has(const traceconv_report *report, traceconv_severity severity)
{
    return report && tc_report_has(&report->context.report, (tc_severity)severity);
}

void traceconv_report_free(traceconv_report *report)
{
    if (report)
        tc_context_free(&report->context);
    free(report);
}
