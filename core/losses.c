#include "core/losses.h"

enum {
    TYPICAL_PACKET_SIZE = 64
};

typedef enum event_loss {
    NO_LOSS,
    UNREAD,
    UNWRITTEN,           /* the event counts among those that were read */
    SOMETIMES_UNWRITTEN, /* only its further events count */
} event_loss;

/* Damage is not listed, since that is always said. */
static const event_loss losses[TC_FINDING_COUNT] = {
    [TC_FOUND_UNKNOWN_RECORD] = UNREAD,     [TC_FOUND_LOST_STATE] = UNREAD,
    [TC_FOUND_SKIPPED_FTRACE] = UNREAD,     [TC_FOUND_SKIPPED_PROFILE] = UNREAD,
    [TC_FOUND_SKIPPED_STATS] = UNREAD,      [TC_FOUND_SKIPPED_PACKET] = UNREAD,
    [TC_FOUND_SKIPPED_LOG] = UNREAD,        [TC_FOUND_LOST_COUNTER_VALUE] = SOMETIMES_UNWRITTEN,
    [TC_FOUND_LOST_END] = UNWRITTEN,        [TC_FOUND_LOST_FLOW_END] = UNWRITTEN,
    [TC_FOUND_LOST_SCHEDULING] = UNWRITTEN, [TC_FOUND_NOT_STACKED] = UNWRITTEN,
};

static uint64_t lost_events(const tc_report *report, tc_finding finding)
{
    const bool counts_cases = losses[finding] == UNREAD || losses[finding] == UNWRITTEN;
    return report->findings[finding].further_events +
           (counts_cases ? report->findings[finding].count : 0);
}

bool tc_finding_loses_events(const tc_report *report, tc_finding finding)
{
    return lost_events(report, finding) > 0;
}

void tc_lose_further_events(tc_report *report, tc_finding finding, uint64_t count)
{
    report->findings[finding].further_events += count;
}

void tc_lose_packets(tc_report *report, tc_finding finding, uint64_t offset, size_t size)
{
    static const tc_string topic = TC_STRING("Perfetto packets");
    tc_report_add_topic(report, finding, offset, tc_string_bytes(&topic));
    tc_lose_further_events(report, finding, 1 + size / TYPICAL_PACKET_SIZE);
}

void tc_weigh_losses(tc_context *context, uint64_t events_read)
{
    tc_report *report = &context->report;
    uint64_t lost = 0;
    uint64_t all = events_read;
    for (tc_finding finding = 0; finding < TC_FINDING_COUNT; finding++) {
        if (losses[finding] == UNREAD && context->keeps_unread)
            continue;
        const uint64_t events = lost_events(report, finding);
        lost += events;
        all += losses[finding] >= UNWRITTEN ? 0 : events;
    }
    if (lost > all / 2 && !tc_is_mostly_lost(report))
        tc_found(context, TC_FOUND_MOSTLY_LOST, TC_NOWHERE);
}

bool tc_is_mostly_lost(const tc_report *report)
{
    return report->findings[TC_FOUND_MOSTLY_LOST].count > 0;
}
