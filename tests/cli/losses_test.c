/* What the program says of events that it leaves out. */
#include "tests/cli/harness.h"
#include "tests/support/packets.h"
#include "tests/support/trace.h"

CLI_SUITE(cli_losses);

#define MOSTLY_LOST "warning: most of the trace's events are left out\n"
#define INSTANT "1{8:1 11{9:3 11:2 23'kept'}} "
#define HEAP_PROFILE "1{8:1 37{}} "

static void save(const char *path, tc_buffer *trace)
{
    FILE *file = fopen(path, "wb");
    cr_assert(file && fwrite(trace->data, 1, trace->size, file) == trace->size);
    cr_assert_eq(fclose(file), 0);
    tc_buffer_free(trace);
}

static void save_packets(const char *path, const char *fields)
{
    tc_buffer trace = {0};
    tc_append_proto(&trace, TC_APP_TRACKS "%s", fields);
    save(path, &trace);
}

/* Returns what was said. */
static const char *expect_mostly_lost(const ending *result, const char *cause)
{
    EXPECT_STATUS(result, 0);
    EXPECT_HAS(result->err.text, MOSTLY_LOST);
    EXPECT_HAS(result->err.text, cause);
    return result->err.text;
}

static void expect_silence(const ending *result)
{
    EXPECT_STATUS(result, 0);
    cr_expect_str_empty(result->err.text);
}

Test(cli_losses, what_is_not_read_is_named)
{
    save_packets("in", "1{33{}} 1{47{}} 1{37{}} 1{56{}} 1{37{}} 1{40{}} 1{95{}} 1{777{}}"
                       "1{8:1 11{9:3 11:2 50{} 52:1 58:1 4{10'a' 14''}}} 1{60{1:9 14'd'}}"
                       "1{8:1 11{9:5 11:2}}");
    const char *said = RUN("in", "-o", "out.json")->err.text;
    EXPECT_HAS(said, "some profiling data is not read: heap profiles, Java heap dumps (3 times");
    EXPECT_HAS(said, "some statistics are not read: power rails (once");
    EXPECT_HAS(said, "the device are not read: configuration, installed packages (2 times");
    EXPECT_HAS(said, "not read: Windows ETW events, packets of type 777, states on state tracks (");
    EXPECT_HAS(said, "not read: correlation ids, event field 58, protobuf messages in arguments, "
                     "screenshots, track descriptions (");
    EXPECT_HAS(RUN("check", "--json", "in")->out.text, "\"Java heap dumps\"");
}

Test(cli_losses, filters_and_merges_name_what_they_leave_out)
{
    save_packets("a", INSTANT HEAP_PROFILE);
    save_packets("b", INSTANT "1{8:1 40{}}");
    EXPECT_HAS(RUN("a", "--name", "kept", "-o", "out.pftrace")->err.text, ": heap profiles (");
    const char *said = RUN("a", "b", "-o", "out.pftrace")->err.text;
    EXPECT_HAS(said, "a: warning: some profiling data is not read: heap profiles (");
    EXPECT_HAS(said, "b: warning: some statistics are not read: power rails (");
}

Test(cli_losses, quiet_does_not_hide_the_loss_of_most_events)
{
    save_packets("half", INSTANT HEAP_PROFILE "1{33{}} 1{35{}}");
    save_packets("most", INSTANT HEAP_PROFILE HEAP_PROFILE "1{33{}}");
    static const char *const outputs[] = {"o.json", "o.fxt", "o.pftrace", "o.folded", "o.jsonl"};
    for (size_t i = 0; i < TC_COUNT_OF(outputs); i++) {
        expect_silence(RUN("-q", "--name", "kept", "half", "-o", outputs[i]));
        const ending *result = RUN("-q", "--name", "kept", "most", "-o", outputs[i]);
        cr_expect_eq(count_lines(expect_mostly_lost(result, "heap profiles")), 2);
    }
    expect_mostly_lost(RUN("stats", "-q", "most"), "heap profiles");
    expect_mostly_lost(RUN("split", "-q", "--every", "1s", "most", "-o", "p.json"), "heap");
    cr_expect_str_empty(RUN("check", "-q", "half")->out.text);
    EXPECT_HAS(RUN("check", "-q", "most")->out.text, "loss mostly_lost: ");
    EXPECT_HAS(RUN("check", "--json", "most")->out.text, "\"mostly_lost\"");
}

Test(cli_losses, each_input_of_a_merge_is_weighed_alone)
{
    save_packets("whole", INSTANT INSTANT INSTANT INSTANT);
    save_packets("most", INSTANT HEAP_PROFILE HEAP_PROFILE);
    expect_mostly_lost(RUN("-q", "whole", "most", "-o", "out.json"), "most: " MOSTLY_LOST);
}

Test(cli_losses, unread_ftrace_events_count)
{
    save_packets("in", INSTANT "1{1{1:0 2{1:5 2:11 9999{}} 2{1:6 2:11 9999{}}}}");
    expect_mostly_lost(RUN("-q", "in", "-o", "out.json"), "the kernel's events");
}

Test(cli_losses, so_do_events_that_cannot_be_written)
{
    write_file("ends", "[{\"ph\":\"E\",\"ts\":1,\"pid\":1,\"tid\":1}]");
    expect_mostly_lost(RUN("-q", "ends", "-o", "out.pftrace"), "an end has no begin");
    write_file("text", "[{\"ph\":\"C\",\"ts\":1,\"pid\":1,\"args\":{\"a\":\"x\"}}]");
    expect_mostly_lost(RUN("-q", "text", "-o", "out.pftrace"), "not a number");
    write_file("both", "[{\"ph\":\"C\",\"ts\":1,\"pid\":1,\"args\":{\"a\":\"x\",\"b\":1}}]");
    expect_silence(RUN("-q", "both", "-o", "out.pftrace"));
}

Test(cli_losses, a_copy_loses_nothing_that_it_does_not_read)
{
    tc_buffer trace = {0};
    tc_start_trace(&trace);
    TC_APPEND_WORDS(&trace, 0x2b, 1);
    save("unknown", &trace);
    expect_silence(RUN("-q", "unknown", "-o", "out.fxt"));
    expect_mostly_lost(RUN("-q", "unknown", "-o", "out.json"), "of an unknown kind");

    tc_start_trace(&trace);
    TC_APPEND(&trace, TC_BLOB, 0, .type = TC_BLOB_PERFETTO, .name = "packets",
              .payload = TC_BYTES("\x0a\x04\x40\x02\x50\x66"));
    save("embedded", &trace);
    expect_silence(RUN("-q", "embedded", "-o", "out.pftrace"));
    expect_mostly_lost(RUN("-q", "embedded", "-o", "out.json"), "Perfetto packets");
}
