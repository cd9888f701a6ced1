#include "core/report.h"

static const tc_finding_info descriptions[TC_FINDING_COUNT] = {
    [TC_FOUND_COMPRESSION_CUT] = {TC_DAMAGE, "compression_cut",
                                  "the compressed data is cut short; what followed is lost", NULL},
    [TC_FOUND_COMPRESSION_CORRUPT] = {TC_DAMAGE, "compression_corrupt",
                                      "the compressed data is corrupt; what followed is lost, and "
                                      "what came before may be wrong",
                                      NULL},
    [TC_FOUND_COMPRESSION_TRAILER] = {TC_DAMAGE, "compression_trailer",
                                      "bytes after the compressed data were not read", NULL},
    [TC_FOUND_CUT_RECORD] = {TC_DAMAGE, "cut_record", "the trace ends in the middle of a record",
                             "bytes"},
    [TC_FOUND_UNPARSED] = {TC_DAMAGE, "unparsed",
                           "bytes that are no valid record could not be decoded", "bytes"},
    [TC_FOUND_BAD_ARGUMENT] = {TC_DAMAGE, "bad_argument",
                               "an argument does not fit its stated size and could not be "
                               "decoded; its record is kept",
                               NULL},
    [TC_FOUND_BAD_EVENT] = {TC_DAMAGE, "bad_event", "a JSON event is broken, and is left out",
                            NULL},
    [TC_FOUND_BAD_DOCUMENT] = {TC_DAMAGE, "bad_document",
                               "JSON outside the events is broken, and is left out", NULL},
    [TC_FOUND_BAD_PACKET] =
        {TC_DAMAGE, "bad_packet",
         "a packet is malformed, and is left out; a whole copy keeps it if the fault "
         "lies within its payload",
         "bytes"},
    [TC_FOUND_BROKEN_SEAL] =
        {TC_DAMAGE, "bad_checksum",
         "packets do not match their checksum; events among them may be wrong or missing", "bytes"},
    [TC_FOUND_UNKNOWN_CLOCK] = {TC_DAMAGE, "unknown_clock",
                                "an event has no time on any known clock, and is left out", NULL},

    [TC_FOUND_NO_MAGIC] = {TC_QUIRK, "no_magic", "the trace does not start with the magic record",
                           NULL},
    [TC_FOUND_UNDEFINED_STRING] = {TC_QUIRK, "undefined_string",
                                   "a string slot is used but not defined; it reads as "
                                   "\"<string N>\"",
                                   NULL},
    [TC_FOUND_UNDEFINED_THREAD] = {TC_QUIRK, "undefined_thread",
                                   "a thread slot is used but not defined; it gets a stand-in "
                                   "thread",
                                   NULL},
    [TC_FOUND_RESERVED_BITS] = {TC_QUIRK, "reserved_bits", "reserved bits are set", NULL},
    [TC_FOUND_PADDING] = {TC_QUIRK, "padding", "the padding after a string is not zero", NULL},
    [TC_FOUND_UNKNOWN_RECORD] = {TC_QUIRK, "unknown_record",
                                 "a record is of an unknown kind; only an FXT copy keeps it", NULL},
    [TC_FOUND_UNKNOWN_ARGUMENT] = {TC_QUIRK, "unknown_argument",
                                   "an argument is of an unknown type; only an FXT copy keeps it",
                                   NULL},
    [TC_FOUND_ZERO_TICK_RATE] = {TC_QUIRK, "zero_tick_rate",
                                 "a tick rate of zero is stated, and ignored", NULL},
    [TC_FOUND_TIME_OVERFLOW] =
        {TC_QUIRK, "time_overflow",
         "a time is too large for 64-bit nanoseconds; it reads as the latest time there is", NULL},
    [TC_FOUND_END_BEFORE_START] = {TC_QUIRK, "end_before_start",
                                   "a complete event ends before it starts; it reads as having no "
                                   "length",
                                   NULL},
    [TC_FOUND_ZEROS] = {TC_QUIRK, "zeros",
                        "a long run of zeros stands where records should; it was never written, "
                        "or what it held is lost",
                        "bytes"},
    [TC_FOUND_BUFFER_FULL] = {TC_QUIRK, "buffer_full",
                              "the producer's buffer was full, and it dropped records", NULL},
    [TC_FOUND_UNRESOLVED] =
        {TC_QUIRK, "unresolved",
         "an interned id, track or stack frame is used but not defined; it gets a placeholder",
         NULL},
    [TC_FOUND_LOST_STATE] =
        {TC_QUIRK, "lost_state",
         "a packet builds on earlier ones that are missing; only a whole copy keeps it", NULL},
    [TC_FOUND_ROUNDED_TIME] = {TC_LOSS, "rounded_time",
                               "a time is finer than a nanosecond, and is rounded", NULL},
    [TC_FOUND_UNKNOWN_PHASE] = {TC_QUIRK, "unknown_phase",
                                "a JSON event has an unknown phase; it reads as an instant", NULL},
    [TC_FOUND_NO_DURATION] = {TC_QUIRK, "no_duration",
                              "a complete event has no duration; it reads as having no length",
                              NULL},
    [TC_FOUND_BINARY_TEXT] = {TC_QUIRK, "binary_text",
                              "text has binary bytes in it; if they are not the producer's own, "
                              "they may have overwritten events",
                              NULL},
    [TC_FOUND_BARE_BACKSLASHES] = {TC_QUIRK, "bare_backslashes",
                                   "JSON strings are not escaped, so their backslashes are kept, "
                                   "as in a Windows path",
                                   NULL},
    [TC_FOUND_DECIMAL_COMMAS] = {TC_QUIRK, "decimal_commas",
                                 "JSON numbers have commas, which read as decimal points, so 1,250 "
                                 "is 1.25; run the producer with LC_NUMERIC=C",
                                 NULL},
    [TC_FOUND_DEEP_STACK] = {TC_LOSS, "deep_stack",
                             "a sample's stack is too deep, and its outer frames are left out",
                             NULL},

    [TC_FOUND_LOST_BLOB] = {TC_LOSS, "lost_blob", "the output cannot hold a blob's payload",
                            "bytes"},
    [TC_FOUND_LOST_OBJECT] = {TC_LOSS, "lost_object",
                              "the output cannot hold an object or provider record", NULL},
    [TC_FOUND_LOST_ARGUMENT] = {TC_LOSS, "lost_argument",
                                "the output has no place for an argument of this record", NULL},
    [TC_FOUND_LOST_COUNTER_VALUE] = {TC_LOSS, "lost_counter_value",
                                     "a counter value is missing or not a number, and is left out",
                                     NULL},
    [TC_FOUND_ROUNDED_COUNTER] = {TC_LOSS, "rounded_counter",
                                  "a counter value past 2^63 is rounded to a double", NULL},
    [TC_FOUND_LOST_END] = {TC_LOSS, "lost_end", "an end has no begin, and is left out", NULL},
    [TC_FOUND_LOST_FLOW_END] =
        {TC_LOSS, "lost_flow_end",
         "a flow ends that never began, or before a slice that never comes; no arrow is drawn",
         NULL},
    [TC_FOUND_FORGOTTEN_FLOW] = {TC_LOSS, "forgotten_flow",
                                 "too many flows are open, so one that has long been idle is taken "
                                 "never to end; if it does go on, it lacks that arrow",
                                 NULL},
    [TC_FOUND_CROWDED_SLICE] = {TC_LOSS, "crowded_slice",
                                "a slice has no room for more arrows, so a flow event in it is "
                                "drawn as an instant",
                                NULL},
    [TC_FOUND_LOST_SCHEDULING] = {TC_LOSS, "lost_scheduling",
                                  "scheduling on a CPU past 1023 is left out", NULL},
    [TC_FOUND_LOST_PACKETS] = {TC_LOSS, "lost_packets",
                               "a Perfetto blob does not hold whole packets, and is left out",
                               "bytes"},
    [TC_FOUND_LOST_ANCHOR] = {TC_LOSS, "lost_anchor",
                              "the output holds one wall-clock anchor; a later one is left out",
                              NULL},
    [TC_FOUND_INVALID_UTF8] = {TC_LOSS, "invalid_utf8",
                               "text is not UTF-8; each bad byte becomes U+FFFD", NULL},
    [TC_FOUND_RESPELLED_NAME] = {TC_LOSS, "respelled_name",
                                 "a thread's name is respelled to fit ftrace text", NULL},
    [TC_FOUND_SHORTENED] = {TC_LOSS, "shortened",
                            "a string is longer than the output holds, and is shortened", NULL},
    [TC_FOUND_RENUMBERED] = {TC_LOSS, "renumbered",
                             "a pid or tid that viewers cannot hold is renumbered; the original "
                             "is kept with its name",
                             NULL},
    [TC_FOUND_MOVED_FLOW] =
        {TC_LOSS, "moved_flow",
         "a flow event is written 1 ns later, so that viewers take it after the one before it",
         NULL},
    [TC_FOUND_AMBIGUOUS_NESTING] = {TC_LOSS, "ambiguous_nesting",
                                    "events come in an order that viewers may pair or nest "
                                    "wrongly; --sort puts it right",
                                    NULL},
    [TC_FOUND_AMBIGUOUS_FLOW] = {TC_LOSS, "ambiguous_flow",
                                 "the output cannot say which slice a flow event is in, so viewers "
                                 "may move or drop its arrow; Perfetto output can",
                                 NULL},
    [TC_FOUND_IMPRECISE_TIME] = {TC_LOSS, "imprecise_time",
                                 "a time is past 2^51 ns, where viewers round it", NULL},
    [TC_FOUND_NEGATIVE_TIME] =
        {TC_LOSS, "negative_time",
         "a time is negative, and viewers may drop it; --sort moves the trace later", NULL},
    [TC_FOUND_SKIPPED_FTRACE] = {TC_LOSS, "skipped_ftrace",
                                 "some of the kernel's events are not read", NULL},
    [TC_FOUND_SKIPPED_PROFILE] = {TC_LOSS, "skipped_profile", "some profiling data is not read",
                                  NULL},
    [TC_FOUND_SKIPPED_STATS] = {TC_LOSS, "skipped_stats", "some statistics are not read", NULL},
    [TC_FOUND_SKIPPED_SERVICE] = {TC_LOSS, "skipped_service",
                                  "details of the session and the device are not read", NULL},
    [TC_FOUND_SKIPPED_PACKET] = {TC_LOSS, "skipped_packet", "some kinds of event are not read",
                                 NULL},
    [TC_FOUND_SKIPPED_FIELD] = {TC_LOSS, "skipped_field",
                                "an event or track has fields that are not read", NULL},
    [TC_FOUND_SKIPPED_FLOW] =
        {TC_LOSS, "skipped_flow",
         "a flow touches an event that is no slice, such as a counter; that step is left out",
         NULL},
    [TC_FOUND_PLAIN_SLEEP] = {TC_LOSS, "plain_sleep",
                              "a thread's state is unknown, and reads as a plain sleep", NULL},
    [TC_FOUND_LOST_JSON_KEY] = {TC_LOSS, "lost_json_key",
                                "only JSON output holds a JSON key or metadata event", NULL},
    [TC_FOUND_FOLDED] =
        {TC_LOSS, "folded",
         "FXT holds no nested value, named frame or 16th argument, so they become text", NULL},
    [TC_FOUND_FLATTENED_TRACK] = {TC_LOSS, "flattened_track",
                                  "a track is past the 65,536 whose place in the tree is kept; it "
                                  "keeps only its process and name",
                                  NULL},
    [TC_FOUND_NOT_EDITABLE] = {TC_LOSS, "not_editable",
                               "a blob of Perfetto packets or a top-level JSON key cannot be cut "
                               "or merged, and is left out",
                               NULL},
    [TC_FOUND_NOTHING_LEFT] = {TC_LOSS, "nothing_left",
                               "the filters leave no events; `traceconv stats` shows the times, "
                               "threads and names that there are",
                               NULL},
    [TC_FOUND_OVERSIZE_PIECE] = {TC_LOSS, "oversize_piece",
                                 "a piece is larger than --size, since its names, open slices and "
                                 "events of one moment cannot be parted",
                                 NULL},

    [TC_FOUND_SPARE_WORDS] = {TC_REMARK, "spare_words",
                              "a record is longer than its known fields; only an FXT copy keeps "
                              "the rest",
                              NULL},
    [TC_FOUND_NO_TICK_RATE] = {TC_REMARK, "no_tick_rate",
                               "no tick rate is stated, so a tick is 1 ns; --tick-rate gives "
                               "another",
                               NULL},
    [TC_FOUND_TICK_RATE_UNUSED] = {TC_REMARK, "tick_rate_unused",
                                   "the trace states its own tick rate, which is used in place "
                                   "of --tick-rate",
                                   NULL},
    [TC_FOUND_OVERLAP] = {TC_REMARK, "overlap",
                          "a slice overlaps another partly, or nests past 254, and is drawn on an "
                          "extra row",
                          NULL},
    [TC_FOUND_UNBOUND_FLOW] = {TC_REMARK, "unbound_flow",
                               "a flow event lies in no slice, and is drawn as an instant", NULL},
    [TC_FOUND_SCHEDULING_GAP] = {TC_REMARK, "scheduling_gap",
                                 "a context switch is missing; one is added to bridge the gap",
                                 NULL},
    [TC_FOUND_REBASED] = {TC_REMARK, "rebased",
                          "times are too large for viewers, so an offset is subtracted and "
                          "recorded under \"metadata\"; --no-rebase keeps them",
                          "ns"},
    [TC_FOUND_CUT_FLOW] = {TC_REMARK, "cut_flow",
                           "a flow event has no other end among what is kept, and is left out",
                           NULL},
    [TC_FOUND_REPEATS_IN_PIECES] = {TC_REMARK, "repeats_in_pieces",
                                    "the pieces are far larger than the input, since each repeats "
                                    "the open slices, counters and metadata that carry into it; a "
                                    "longer --every repeats less",
                                    NULL},
    [TC_FOUND_UNALIGNED] = {TC_REMARK, "unaligned",
                            "not every input has a wall-clock anchor, so each keeps its own times; "
                            "see --align and --shift",
                            NULL},
    [TC_FOUND_SHIFTED] = {TC_REMARK, "shifted",
                          "the output cannot hold negative times, so all times are moved later",
                          "ns"},

    [TC_FOUND_UNUSED_NAME_BY] = {TC_REMARK, "unused_name_by",
                                 "no event has the argument that --name-by asks for; `traceconv "
                                 "slowest` shows some that there are",
                                 NULL},
    [TC_FOUND_LOOSE_FLOW] = {TC_REMARK, "loose_flow",
                             "a flow begins and never goes on, so it has no arrow", NULL},
    [TC_FOUND_NO_EVENTS] = {TC_REMARK, "no_events", "the trace has no events", NULL},

    [TC_FOUND_NOT_CLOSED] =
        {TC_REMARK, "not_closed",
         "the recording was not closed, so its program crashed, was killed or still runs; "
         "every event that it recorded is read, and the slices that it was in are left open",
         NULL},
    [TC_FOUND_HALF_WRITTEN] =
        {TC_REMARK, "half_written",
         "the program ended in the middle of recording an event, which is left out", NULL},

    [TC_FOUND_GROUPED] = {TC_LOSS, "grouped",
                          "a name or stack is past the most that a summary keeps apart, and is "
                          "counted under \"(other)\"; filters leave more room",
                          NULL},
    [TC_FOUND_RESPELLED_FRAME] = {TC_LOSS, "respelled_frame",
                                  "a name is respelled so that it stays one frame of a stack",
                                  NULL},
    [TC_FOUND_NOT_STACKED] = {TC_REMARK, "not_stacked",
                              "async spans or samples are left out of the stacks, since they do "
                              "not add up with the rest; --samples stacks the samples",
                              NULL},
    [TC_FOUND_UNFINISHED] = {TC_REMARK, "unfinished",
                             "a slice never ends, and counts up to the end of the trace", NULL},
    [TC_FOUND_NO_SLICES] = {TC_REMARK, "no_slices", "the trace has no slices to summarise", NULL},
    [TC_FOUND_CHANGED_SELF_TIME] = {TC_REMARK, "changed_self_time",
                                    "a filter leaves a slice out, so its time counts as its "
                                    "parent's self time; --only picks rows and changes none",
                                    NULL},
    [TC_FOUND_UNWATCHED_THREAD] = {TC_LOSS, "unwatched_thread",
                                   "a slice is on a thread past the 16,384 whose busy time is "
                                   "measured; filters leave more room",
                                   NULL},

    [TC_FOUND_BAD_LINE] = {TC_DAMAGE, "bad_line", "a line is broken, and is left out", NULL},
    [TC_FOUND_DROPPED] = {TC_QUIRK, "dropped", "the producer says that it dropped records",
                          "records"},
    [TC_FOUND_ILLEGAL_ID] =
        {TC_QUIRK, "illegal_id",
         "a signpost's begin or end has the null or invalid id, and reads as an instant", NULL},
    [TC_FOUND_REUSED_ID] =
        {TC_QUIRK, "reused_id",
         "an interval begins while another of its name and id is open; an end closes the latest",
         NULL},
    [TC_FOUND_CLOCK_MISMATCH] = {TC_QUIRK, "clock_mismatch",
                                 "ticks and wall-clock times disagree, so the clock was set or the "
                                 "tick rate is wrong; ticks are used",
                                 NULL},
    [TC_FOUND_SKIPPED_LOG] = {TC_LOSS, "skipped_log",
                              "log entries or rows that are not signposts are not read", NULL},
    [TC_FOUND_LONE_BEGIN] = {TC_REMARK, "lone_begin", "an interval has no end, and is left open",
                             NULL},
    [TC_FOUND_LONE_END] = {TC_REMARK, "lone_end",
                           "an interval has no begin; its end reads as an instant", NULL},
    [TC_FOUND_COARSE_TIME] =
        {TC_REMARK, "coarse_time",
         "times come from the wall clock, and are only as fine as it is printed", "ns"},
    [TC_FOUND_REPEATED_ROW] = {TC_REMARK, "repeated_row",
                               "a signpost is in several tables of the export, and is read once",
                               NULL},
    [TC_FOUND_SEVERAL_RUNS] =
        {TC_REMARK, "several_runs",
         "the export has several runs, which each start at time 0; --xpath can choose one", NULL},

    [TC_FOUND_TRACER_TROUBLE] = {TC_QUIRK, "tracer_trouble",
                                 "the tracer reports an error or a loss, so probes may be missing",
                                 NULL},
    [TC_FOUND_MADE_UP_TIME] =
        {TC_QUIRK, "made_up_time",
         "a probe has no time, so its time is made up, shows only its order, and gives no slice; "
         "record real times with `dtrace -q -n 'PROVIDER$target::: { printf(\"%d %d %d %s:%s:%s "
         "%d\\n\", timestamp, pid, tid, probeprov, probefunc, probename, arg0); }' -c ./app`",
         NULL},
    [TC_FOUND_LONE_START_PROBE] =
        {TC_REMARK, "lone_start_probe",
         "a start probe has no end on its thread, and is shown as an instant", NULL},
    [TC_FOUND_LONE_END_PROBE] =
        {TC_REMARK, "lone_end_probe",
         "an end probe has no start on its thread, and is shown as an instant", NULL},
    [TC_FOUND_ABANDONED_START] =
        {TC_LOSS, "abandoned_start",
         "too many start probes wait for their ends, so an old one is shown as an instant", NULL},
    [TC_FOUND_NO_PROBE] = {TC_REMARK, "no_probe",
                           "a line that holds no probe, such as one of an aggregation, is not read",
                           NULL},
    [TC_FOUND_EXTRA_OUTPUT] =
        {TC_REMARK, "extra_output",
         "a line that holds no probe is kept in the argument \"output\" of the probe before it",
         NULL},
    [TC_FOUND_GUESSED_TIME] = {TC_REMARK, "guessed_time",
                               "the first traced value grows like a clock, and is taken as the "
                               "time in ns; --columns can say otherwise",
                               NULL},
    [TC_FOUND_NO_THREAD] =
        {TC_REMARK, "no_thread",
         "a start or end probe has no tid, so it is paired as if its program had one thread", NULL},
    [TC_FOUND_UNUSED_PAIR] = {TC_REMARK, "unused_pair", "a probe that --pair names never fires",
                              NULL},

    [TC_FOUND_SKIPPED_TEXT] = {TC_LOSS, "skipped_text", "text beside the ftrace events is not read",
                               NULL},
    [TC_FOUND_REPEATED_BEGIN] =
        {TC_LOSS, "repeated_begin",
         "an async atrace marker begins again before it has ended; the repeat is left out", NULL},
    [TC_FOUND_UNENDED_LINE] = {TC_REMARK, "unended_line",
                               "the last line has no line end, so its event may be cut short",
                               NULL},

    [TC_FOUND_STRAY_END] = {TC_REMARK, "stray_end", "an end has no begin, and is copied as it is",
                            NULL},

    [TC_FOUND_LOST_FRAME_ARROW] = {TC_LOSS, "lost_frame_arrow",
                                   "only Perfetto output holds the arrows between Android's "
                                   "frames; their tokens still link them",
                                   NULL},

    [TC_FOUND_BROKEN_STACK] = {TC_DAMAGE, "broken_stack",
                               "a stack is broken, and is kept as far as it can be followed", NULL},
    [TC_FOUND_BAD_SAMPLE] = {TC_DAMAGE, "bad_sample",
                             "part of a profile makes no sense, and is passed over", NULL},
    [TC_FOUND_FAULTY_PROFILE] = {TC_LOSS, "faulty_profile",
                                 "a profile among the events is incomplete or wrong; its samples "
                                 "are kept as far as they can be followed",
                                 NULL},
    [TC_FOUND_UNEVEN_LISTS] =
        {TC_QUIRK, "uneven_lists",
         "a sample's time or weight is missing from its list, and is estimated", NULL},
    [TC_FOUND_ROUNDED_WEIGHT] = {TC_LOSS, "rounded_weight",
                                 "a sample's weight is rounded to a whole number of 64 bits", NULL},
    [TC_FOUND_NEGATIVE_WEIGHT] =
        {TC_LOSS, "negative_weight",
         "a sample's weight is negative, and is left out; pprof output keeps it", NULL},
    [TC_FOUND_OTHER_WEIGHT] = {TC_LOSS, "other_weight",
                               "samples that weigh something else than the first are left out, "
                               "unless --weight picks them",
                               NULL},
    [TC_FOUND_LOST_SITES] = {TC_LOSS, "lost_sites",
                             "the output holds only the names of a sample's frames; --samples "
                             "gives a flame chart, with their files and modules",
                             NULL},
    [TC_FOUND_NO_TIMES] =
        {TC_LOSS, "no_times",
         "the profile has no times, so its stacks are laid end to end, each as long as its weight, "
         "and their order means nothing; .svg, .folded and .pprof need no times",
         NULL},
    [TC_FOUND_NO_SAMPLES] = {TC_REMARK, "no_samples",
                             "an input has no samples for --samples or --weight", NULL},
    [TC_FOUND_UNUSED_SAMPLES] = {TC_REMARK, "unused_samples",
                                 "the trace has both slices and samples, and only the slices "
                                 "count; --samples counts the samples instead",
                                 NULL},

    [TC_FOUND_MOSTLY_LOST] = {TC_LOSS, "mostly_lost", "most of the trace's events are left out",
                              NULL},
};

const tc_finding_info *tc_finding_describe(tc_finding finding)
{
    return &descriptions[finding];
}

TC_COLD void tc_report_add(tc_report *report, tc_finding finding, uint64_t offset)
{
    atomic_fetch_add(&report->findings[finding].count, 1);

    /* The lowest offset wins, so that the result does not depend on which thread came first. */
    _Atomic uint64_t *inverted = &report->findings[finding].inverted_offset;
    uint64_t seen = atomic_load(inverted);
    while (~offset > seen && !atomic_compare_exchange_weak(inverted, &seen, ~offset))
        continue;
}

void tc_report_add_on_line(tc_report *report, tc_finding finding, uint64_t offset, uint64_t line)
{
    if (~offset > report->findings[finding].inverted_offset)
        report->findings[finding].first_line = line;
    tc_report_add(report, finding, offset);
}

void tc_report_add_amount(tc_report *report, tc_finding finding, uint64_t amount)
{
    atomic_fetch_add(&report->findings[finding].amount, amount);
}

void tc_report_add_topic(tc_report *report, tc_finding finding, uint64_t offset, tc_bytes name)
{
    tc_topics_add(&report->findings[finding].topics, name, offset);
}

void tc_report_forget(tc_report *report, tc_finding finding)
{
    memset(&report->findings[finding], 0, sizeof report->findings[finding]);
}

const tc_topics *tc_report_topics(const tc_report *report, tc_finding finding)
{
    return &report->findings[finding].topics;
}

tc_tally tc_report_tally(const tc_report *report, tc_finding finding)
{
    return (tc_tally){
        .count = report->findings[finding].count,
        .first_offset = ~report->findings[finding].inverted_offset,
        .amount = report->findings[finding].amount,
        .first_line = report->findings[finding].first_line,
    };
}

bool tc_report_has(const tc_report *report, tc_severity severity)
{
    for (size_t i = 0; i < TC_FINDING_COUNT; i++) {
        if (descriptions[i].severity == severity && report->findings[i].count > 0)
            return true;
    }
    return false;
}
