#include "parser/perfetto/skipped.h"

#include <inttypes.h>
#include <stdio.h>

/* A field that is not read, in the words of someone who recorded it. */
typedef struct unread {
    uint16_t number;
    tc_finding finding;
    const char *topic;
} unread;

static const unread payloads[] = {
    {4, TC_FOUND_SKIPPED_SERVICE, "file names"},
    {5, TC_FOUND_SKIPPED_PACKET, "Chrome's old event bundles"},
    {33, TC_FOUND_SKIPPED_SERVICE, "configuration"},
    {34, TC_FOUND_SKIPPED_SERVICE, "buffer statistics"},
    {35, TC_FOUND_SKIPPED_SERVICE, "buffer statistics"},
    {37, TC_FOUND_SKIPPED_PROFILE, "heap profiles"},
    {38, TC_FOUND_SKIPPED_STATS, "battery counters"},
    {40, TC_FOUND_SKIPPED_STATS, "power rails"},
    {45, TC_FOUND_SKIPPED_SERVICE, "system information"},
    {46, TC_FOUND_SKIPPED_SERVICE, "triggers"},
    {47, TC_FOUND_SKIPPED_SERVICE, "installed packages"},
    {48, TC_FOUND_SKIPPED_SERVICE, "Chrome's metadata"},
    {49, TC_FOUND_SKIPPED_PACKET, "Perfetto's own events"},
    {51, TC_FOUND_SKIPPED_SERVICE, "Chrome's metadata"},
    {52, TC_FOUND_SKIPPED_STATS, "GPU counters"},
    {53, TC_FOUND_SKIPPED_PACKET, "GPU render stages"},
    {54, TC_FOUND_SKIPPED_PROFILE, "Chrome's CPU samples"},
    {56, TC_FOUND_SKIPPED_PROFILE, "Java heap dumps"},
    {57, TC_FOUND_SKIPPED_PACKET, "graphics frames"},
    {61, TC_FOUND_SKIPPED_PROFILE, "symbols"},
    {62, TC_FOUND_SKIPPED_PACKET, "Vulkan events"},
    {63, TC_FOUND_SKIPPED_PACKET, "GPU logs"},
    {64, TC_FOUND_SKIPPED_PROFILE, "deobfuscation maps"},
    {65, TC_FOUND_SKIPPED_PACKET, "Vulkan events"},
    {67, TC_FOUND_SKIPPED_SERVICE, "system information"},
    {68, TC_FOUND_SKIPPED_PROFILE, "memory maps"},
    {69, TC_FOUND_SKIPPED_SERVICE, "session events"},
    {70, TC_FOUND_SKIPPED_SERVICE, "display state"},
    {71, TC_FOUND_SKIPPED_STATS, "GPU memory"},
    {72, TC_FOUND_SKIPPED_SERVICE, "schemas"},
    {73, TC_FOUND_SKIPPED_PROFILE, "Chrome's memory dumps"},
    {74, TC_FOUND_SKIPPED_PROFILE, "heap profiles"},
    {75, TC_FOUND_SKIPPED_PROFILE, "heap profiles"},
    {77, TC_FOUND_SKIPPED_STATS, "energy estimates"},
    {78, TC_FOUND_SKIPPED_SERVICE, "the viewer's state"},
    {80, TC_FOUND_SKIPPED_PACKET, "camera frames"},
    {81, TC_FOUND_SKIPPED_PACKET, "camera frames"},
    {82, TC_FOUND_SKIPPED_SERVICE, "translation tables"},
    {83, TC_FOUND_SKIPPED_SERVICE, "game settings"},
    {84, TC_FOUND_SKIPPED_PACKET, "statsd atoms"},
    {86, TC_FOUND_SKIPPED_SERVICE, "system properties"},
    {88, TC_FOUND_SKIPPED_PACKET, "network packets"},
    {89, TC_FOUND_SKIPPED_SERVICE, "trace attributes"},
    {90, TC_FOUND_SKIPPED_SERVICE, "the viewer's state"},
    {91, TC_FOUND_SKIPPED_STATS, "power states"},
    {92, TC_FOUND_SKIPPED_PACKET, "network packets"},
    {93, TC_FOUND_SKIPPED_PACKET, "SurfaceFlinger layers"},
    {94, TC_FOUND_SKIPPED_PACKET, "SurfaceFlinger transactions"},
    {95, TC_FOUND_SKIPPED_PACKET, "Windows ETW events"},
    {96, TC_FOUND_SKIPPED_PACKET, "window transitions"},
    {97, TC_FOUND_SKIPPED_PACKET, "window transitions"},
    {99, TC_FOUND_SKIPPED_PROFILE, "V8's compiled code"},
    {100, TC_FOUND_SKIPPED_PROFILE, "V8's compiled code"},
    {101, TC_FOUND_SKIPPED_PROFILE, "V8's compiled code"},
    {102, TC_FOUND_SKIPPED_PROFILE, "V8's compiled code"},
    {103, TC_FOUND_SKIPPED_PROFILE, "V8's compiled code"},
    {104, TC_FOUND_SKIPPED_PACKET, "ProtoLog messages"},
    {105, TC_FOUND_SKIPPED_SERVICE, "schemas"},
    {106, TC_FOUND_SKIPPED_PACKET, "input events"},
    {107, TC_FOUND_SKIPPED_SERVICE, "clock offsets between machines"},
    {109, TC_FOUND_SKIPPED_SERVICE, "triggers"},
    {110, TC_FOUND_SKIPPED_PACKET, "modem events"},
    {111, TC_FOUND_SKIPPED_SERVICE, "schemas"},
    {112, TC_FOUND_SKIPPED_PACKET, "window manager and input states"},
    {113, TC_FOUND_SKIPPED_SERVICE, "triggers"},
    {114, TC_FOUND_SKIPPED_PACKET, "Bluetooth events"},
    {115, TC_FOUND_SKIPPED_STATS, "kernel wakelocks"},
    {116, TC_FOUND_SKIPPED_PACKET, "app wakelocks"},
    {118, TC_FOUND_SKIPPED_STATS, "CPU frequencies"},
    {119, TC_FOUND_SKIPPED_STATS, "CPU time by app"},
    {121, TC_FOUND_SKIPPED_PACKET, "input events"},
    {123, TC_FOUND_SKIPPED_SERVICE, "users"},
    {124, TC_FOUND_SKIPPED_SERVICE, "trace attributes"},
    {125, TC_FOUND_SKIPPED_SERVICE, "schemas"},
    {126, TC_FOUND_SKIPPED_SERVICE, "trace attributes"},
    {127, TC_FOUND_SKIPPED_SERVICE, "system properties"},
    {128, TC_FOUND_SKIPPED_SERVICE, "system information"},
    {129, TC_FOUND_SKIPPED_STATS, "GPU frequencies"},
    {130, TC_FOUND_SKIPPED_SERVICE, "system information"},
    {131, TC_FOUND_SKIPPED_SERVICE, "ART process metadata"},
    {132, TC_FOUND_SKIPPED_PACKET, "journald logs"},
    {134, TC_FOUND_SKIPPED_SERVICE, "session events"},
    {1000, TC_FOUND_SKIPPED_PACKET, "screen recordings"},
    {1001, TC_FOUND_SKIPPED_PACKET, "screen recordings"},
    {1002, TC_FOUND_SKIPPED_PACKET, "Android process states"},
    {1003, TC_FOUND_SKIPPED_PACKET, "Android process states"},
};

typedef struct field_range {
    pftrace_message message;
    uint16_t first;
    uint16_t last;
    const char *topic;
} field_range;

static const field_range fields[] = {
    {PFTRACE_IN_EVENT, 24, 24, "Chrome's compositor state"},
    {PFTRACE_IN_EVENT, 50, 50, "screenshots"},
    {PFTRACE_IN_EVENT, 52, 54, "correlation ids"},
    {PFTRACE_IN_EVENT, 57, 57, "call stack weights"},
    {PFTRACE_IN_EVENT, 1000, 1999, "Chrome's rarer typed arguments"},
    {PFTRACE_IN_EVENT, 2000, 9999, "typed arguments of the producer's own"},
    {PFTRACE_IN_TRACK, 6, 7, "Chrome's kinds of process and thread"},
    {PFTRACE_IN_TRACK, 9, 9, "settings for merging tracks"},
    {PFTRACE_IN_TRACK, 14, 14, "track descriptions"},
    {PFTRACE_IN_TRACK, 18, 18, "state tracks"},
    {PFTRACE_IN_ANNOTATION, 13, 16, "protobuf messages in arguments"},
    {PFTRACE_IN_LEGACY_EVENT, 9, 9, "the thread time of async events"},
    {PFTRACE_IN_LEGACY_EVENT, 15, 15, "instruction counts"},
};

TC_COLD void pftrace_skip(const pftrace_sink *sink, tc_finding finding, const char *topic)
{
    tc_found_about(sink->context, finding, sink->offset,
                   (tc_bytes){(const uint8_t *)topic, strlen(topic)});
}

static void skip_by_number(const pftrace_sink *sink, tc_finding finding, const char *label,
                           uint64_t number)
{
    char topic[TC_MAX_TOPIC_SIZE + 1];
    (void)snprintf(topic, sizeof topic, "%s %" PRIu64, label, number);
    pftrace_skip(sink, finding, topic);
}

void pftrace_skip_part(const pftrace_sink *sink, const char *message)
{
    char topic[TC_MAX_TOPIC_SIZE + 1];
    (void)snprintf(topic, sizeof topic, "parts of %s", message);
    pftrace_skip(sink, TC_FOUND_SKIPPED_FIELD, topic);
}

void pftrace_skip_payload(const pftrace_sink *sink, uint64_t number)
{
    for (size_t i = 0; i < TC_COUNT_OF(payloads); i++) {
        if (payloads[i].number == number) {
            pftrace_skip(sink, payloads[i].finding, payloads[i].topic);
            return;
        }
    }
    skip_by_number(sink, TC_FOUND_SKIPPED_PACKET, "packets of type", number);
}

TC_COLD void pftrace_skip_field(const pftrace_sink *sink, pftrace_message message, uint64_t number)
{
    static const char *const labels[] = {[PFTRACE_IN_EVENT] = "event field",
                                         [PFTRACE_IN_TRACK] = "track field",
                                         [PFTRACE_IN_ANNOTATION] = "argument field",
                                         [PFTRACE_IN_LEGACY_EVENT] = "legacy event field"};
    for (size_t i = 0; i < TC_COUNT_OF(fields); i++) {
        if (fields[i].message == message && number >= fields[i].first && number <= fields[i].last) {
            pftrace_skip(sink, TC_FOUND_SKIPPED_FIELD, fields[i].topic);
            return;
        }
    }
    skip_by_number(sink, TC_FOUND_SKIPPED_FIELD, labels[message], number);
}
