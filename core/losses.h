/* Whether most of a trace's events are lost, which no single finding says. */
#ifndef TC_CORE_LOSSES_H
#define TC_CORE_LOSSES_H

#include "core/context.h"

/* Whether this finding, if there is one, means that the output lacks events. */
bool tc_finding_loses_events(const tc_report *report, tc_finding finding);

/* For a finding that costs more events than it has cases. */
void tc_lose_further_events(tc_report *report, tc_finding finding, uint64_t count);

/* For a finding that costs a blob of Perfetto packets, whose events are estimated from its size. */
void tc_lose_packets(tc_report *report, tc_finding finding, uint64_t offset, size_t size);

/* Adds TC_FOUND_MOSTLY_LOST, once, if the findings account for over half of all events. */
void tc_weigh_losses(tc_context *context, uint64_t events_read);

bool tc_is_mostly_lost(const tc_report *report);

#endif
