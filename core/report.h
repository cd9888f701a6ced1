/* Everything short of failure that a user should hear of, counted by kind. */
#ifndef TC_CORE_REPORT_H
#define TC_CORE_REPORT_H

#include "core/topics.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum tc_severity {
    TC_DAMAGE, /* part of the input could not be decoded */
    TC_QUIRK,  /* the producer departed from the format, or lost events itself */
    TC_LOSS,   /* the output format cannot hold something as it was */
    TC_REMARK, /* nothing is wrong, but the user may be surprised */
} tc_severity;

/* core/report.c describes each. */
typedef enum tc_finding {
    TC_FOUND_COMPRESSION_CUT,
    TC_FOUND_COMPRESSION_CORRUPT,
    TC_FOUND_COMPRESSION_TRAILER,
    TC_FOUND_CUT_RECORD,
    TC_FOUND_UNPARSED,
    TC_FOUND_BAD_ARGUMENT,
    TC_FOUND_BAD_EVENT,
    TC_FOUND_BAD_DOCUMENT,
    TC_FOUND_BAD_PACKET,
    TC_FOUND_UNKNOWN_CLOCK,

    TC_FOUND_NO_MAGIC,
    TC_FOUND_UNDEFINED_STRING,
    TC_FOUND_UNDEFINED_THREAD,
    TC_FOUND_RESERVED_BITS,
    TC_FOUND_PADDING,
    TC_FOUND_UNKNOWN_RECORD,
    TC_FOUND_UNKNOWN_ARGUMENT,
    TC_FOUND_ZERO_TICK_RATE,
    TC_FOUND_TIME_OVERFLOW,
    TC_FOUND_END_BEFORE_START,
    TC_FOUND_BUFFER_FULL,
    TC_FOUND_UNRESOLVED,
    TC_FOUND_LOST_STATE,
    TC_FOUND_UNKNOWN_PHASE,
    TC_FOUND_NO_DURATION,

    TC_FOUND_LOST_BLOB,
    TC_FOUND_LOST_OBJECT,
    TC_FOUND_LOST_ARGUMENT,
    TC_FOUND_LOST_COUNTER_VALUE,
    TC_FOUND_ROUNDED_COUNTER,
    TC_FOUND_LOST_END,
    TC_FOUND_LOST_FLOW_END,
    TC_FOUND_LOST_SCHEDULING,
    TC_FOUND_LOST_PACKETS,
    TC_FOUND_LOST_ANCHOR,
    TC_FOUND_INVALID_UTF8,
    TC_FOUND_RESPELLED_NAME,
    TC_FOUND_SHORTENED,
    TC_FOUND_RENUMBERED,
    TC_FOUND_MOVED_FLOW,
    TC_FOUND_AMBIGUOUS_NESTING,
    TC_FOUND_IMPRECISE_TIME,
    TC_FOUND_NEGATIVE_TIME,
    TC_FOUND_SKIPPED_FTRACE,
    TC_FOUND_SKIPPED_PROFILE,
    TC_FOUND_SKIPPED_STATS,
    TC_FOUND_SKIPPED_SERVICE,
    TC_FOUND_SKIPPED_PACKET,
    TC_FOUND_SKIPPED_FIELD,
    TC_FOUND_SKIPPED_FLOW,
    TC_FOUND_PLAIN_SLEEP,
    TC_FOUND_LOST_JSON_KEY,
    TC_FOUND_FOLDED,
    TC_FOUND_ROUNDED_TIME,
    TC_FOUND_DEEP_STACK,
    TC_FOUND_NOT_EDITABLE,
    TC_FOUND_NOTHING_LEFT,
    TC_FOUND_OVERSIZE_PIECE,

    TC_FOUND_SPARE_WORDS,
    TC_FOUND_NO_TICK_RATE,
    TC_FOUND_TICK_RATE_UNUSED,
    TC_FOUND_OVERLAP,
    TC_FOUND_UNBOUND_FLOW,
    TC_FOUND_SCHEDULING_GAP,
    TC_FOUND_REBASED,
    TC_FOUND_SHIFTED,
    TC_FOUND_CUT_FLOW,
    TC_FOUND_FORGOTTEN_FLOW,
    TC_FOUND_CROWDED_SLICE,
    TC_FOUND_REPEATS_IN_PIECES,
    TC_FOUND_UNALIGNED,
    TC_FOUND_AMBIGUOUS_FLOW,
    TC_FOUND_FLATTENED_TRACK,
    TC_FOUND_UNUSED_NAME_BY,
    TC_FOUND_LOOSE_FLOW,
    TC_FOUND_NO_EVENTS,

    /* Of files recorded through a mapping. */
    TC_FOUND_NOT_CLOSED,
    TC_FOUND_HALF_WRITTEN,

    /* Of summaries. */
    TC_FOUND_GROUPED,
    TC_FOUND_RESPELLED_FRAME,
    TC_FOUND_NOT_STACKED,
    TC_FOUND_UNFINISHED,
    TC_FOUND_NO_SLICES,
    TC_FOUND_CHANGED_SELF_TIME,
    TC_FOUND_UNWATCHED_THREAD,

    /* Of signposts, and other formats made of lines. */
    TC_FOUND_BAD_LINE,
    TC_FOUND_DROPPED,
    TC_FOUND_ILLEGAL_ID,
    TC_FOUND_REUSED_ID,
    TC_FOUND_CLOCK_MISMATCH,
    TC_FOUND_SKIPPED_LOG,
    TC_FOUND_LONE_BEGIN,
    TC_FOUND_LONE_END,
    TC_FOUND_COARSE_TIME,
    TC_FOUND_REPEATED_ROW,
    TC_FOUND_SEVERAL_RUNS,

    /* Of probes. */
    TC_FOUND_TRACER_TROUBLE,
    TC_FOUND_MADE_UP_TIME,
    TC_FOUND_LONE_START_PROBE,
    TC_FOUND_LONE_END_PROBE,
    TC_FOUND_ABANDONED_START,
    TC_FOUND_NO_PROBE,
    TC_FOUND_EXTRA_OUTPUT,
    TC_FOUND_GUESSED_TIME,
    TC_FOUND_NO_THREAD,
    TC_FOUND_UNUSED_PAIR,

    /* Of ftrace. */
    TC_FOUND_SKIPPED_TEXT,
    TC_FOUND_REPEATED_BEGIN,
    TC_FOUND_UNENDED_LINE,

    TC_FOUND_STRAY_END,

    TC_FOUND_ZEROS,
    TC_FOUND_BINARY_TEXT,
    TC_FOUND_BARE_BACKSLASHES,
    TC_FOUND_DECIMAL_COMMAS,

    /* Of Perfetto. */
    TC_FOUND_BROKEN_SEAL,
    TC_FOUND_LOST_FRAME_ARROW,

    /* Of sampled profiles. */
    TC_FOUND_BROKEN_STACK,
    TC_FOUND_BAD_SAMPLE,
    TC_FOUND_FAULTY_PROFILE,
    TC_FOUND_UNEVEN_LISTS,
    TC_FOUND_ROUNDED_WEIGHT,
    TC_FOUND_NEGATIVE_WEIGHT,
    TC_FOUND_OTHER_WEIGHT,
    TC_FOUND_LOST_SITES,
    TC_FOUND_NO_TIMES,
    TC_FOUND_NO_SAMPLES,
    TC_FOUND_UNUSED_SAMPLES,

    TC_FOUND_MOSTLY_LOST, /* last, since it sums up the others */

    TC_FINDING_COUNT
} tc_finding;

typedef struct tc_finding_info {
    tc_severity severity;
    const char *key;    /* stable, for machine-readable reports */
    const char *text;   /* the cause, and what became of the data */
    const char *amount; /* what the tally's amount measures ("bytes"), or NULL */
} tc_finding_info;

/* The offset of a finding about the trace as a whole. */
#define TC_NOWHERE UINT64_MAX

typedef struct tc_tally {
    uint64_t count;
    uint64_t first_offset; /* in the decompressed input */
    uint64_t amount;
    uint64_t first_line; /* from 1, or 0 if the input has no lines */
} tc_tally;

/* Zeroed, a report is empty. Any thread may add to it. */
typedef struct tc_report {
    struct {
        _Atomic uint64_t count;
        _Atomic uint64_t inverted_offset; /* so that zero is "none yet" */
        _Atomic uint64_t amount;
        _Atomic uint64_t first_line;
        _Atomic uint64_t further_events; /* for core/losses.h */
        tc_topics topics;
    } findings[TC_FINDING_COUNT];
} tc_report;

const tc_finding_info *tc_finding_describe(tc_finding finding);

void tc_report_add(tc_report *report, tc_finding finding, uint64_t offset);
/* For the reader of a text format, on one thread at a time. */
void tc_report_add_on_line(tc_report *report, tc_finding finding, uint64_t offset, uint64_t line);
/* Adds to a finding's amount without counting it again. */
void tc_report_add_amount(tc_report *report, tc_finding finding, uint64_t amount);
/* Names what a finding is about without counting it again. `name` may be text from the trace. */
void tc_report_add_topic(tc_report *report, tc_finding finding, uint64_t offset, tc_bytes name);
/* Takes a finding back, while no other thread adds to it. */
void tc_report_forget(tc_report *report, tc_finding finding);

tc_tally tc_report_tally(const tc_report *report, tc_finding finding);
const tc_topics *tc_report_topics(const tc_report *report, tc_finding finding);
bool tc_report_has(const tc_report *report, tc_severity severity);

#endif
