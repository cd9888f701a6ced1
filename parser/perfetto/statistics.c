#include "parser/perfetto/statistics.h"

#include "parser/perfetto/linux_counters.h"
#include "parser/perfetto/skipped.h"
#include "parser/perfetto/track_tree.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    KIB = 1024,
    NAME_SIZE = 64,
};

/* What a field counts. A table of these is by field number. */
typedef struct measure {
    const char *name; /* a counter's; for a `scale` of 0, what is left out, or NULL if nothing is */
    int64_t scale;
} measure;

static const measure process_measures[] = {
    [2] = {"mem.virt", KIB},
    [3] = {"mem.rss", KIB},
    [4] = {"mem.rss.anon", KIB},
    [5] = {"mem.rss.file", KIB},
    [6] = {"mem.rss.shmem", KIB},
    [7] = {"mem.swap", KIB},
    [8] = {"mem.locked", KIB},
    [9] = {"mem.rss.watermark", KIB},
    [10] = {"oom_score_adj", 1},
    [13] = {"chrome.private_footprint", KIB},
    [14] = {"chrome.peak_resident_set", KIB},
    [15] = {"open files", 0},
    [16] = {"mem.smaps.rss", KIB},
    [17] = {"mem.smaps.pss", KIB},
    [18] = {"mem.smaps.pss.anon", KIB},
    [19] = {"mem.smaps.pss.file", KIB},
    [20] = {"mem.smaps.pss.smem", KIB},
    [21] = {"runtime.user_ns", 1},
    [22] = {"runtime.kernel_ns", 1},
    [23] = {"mem.smaps.swap.pss", KIB},
    [24] = {"mem.dmabuf_rss", KIB},
};

static const measure system_measures[] = {
    [4] = {"num_forks", 1},
    [5] = {"num_irq_total", 1},
    [6] = {"counts of each interrupt", 0},
    [7] = {"num_softirq_total", 1},
    [8] = {"counts of each interrupt", 0},
    [10] = {"device frequencies", 0},
    [11] = {"polled CPU frequencies", 0},
    [12] = {"free pages by size", 0},
    [13] = {"disk statistics", 0},
    [15] = {"temperatures", 0},
    [16] = {"time in CPU idle states", 0},
    [17] = {"GPU frequencies", 0},
    [18] = {"slab caches", 0},
};

/* For the system if `pid` is TC_NO_PID. */
static tc_status add_counter(pftrace_tracks *tracks, int64_t time, uint64_t pid, measure counted,
                             uint64_t number)
{
    pftrace_sink *sink = tracks->sink;
    const tc_string *name;
    tc_thread thread;
    uint32_t track = TC_PLAIN_TRACK;
    TC_TRY(pftrace_literal(sink, counted.name, &name));
    if (pid == TC_NO_PID) {
        TC_TRY(pftrace_global_thread(tracks, &thread));
        TC_TRY(pftrace_number_implied_track(tracks, pid, name, true, &track));
    } else {
        TC_TRY(pftrace_any_thread(tracks, pid, &thread));
    }
    tc_record *counter = pftrace_add(sink, TC_COUNTER, time, thread);
    if (!counter)
        return TC_ERR_MEMORY;
    counter->name = name;
    counter->track = track;
    counter->as.id = pid == TC_NO_PID ? sink->machine : 0;
    tc_arg value = {.name = &tc_empty_string, .type = TC_ARG_INT64};
    if (__builtin_mul_overflow((int64_t)number, counted.scale, &value.value.i))
        value = (tc_arg){value.name, .value.real = (double)number * (double)counted.scale,
                         .type = TC_ARG_DOUBLE};
    return pftrace_set_args(sink, counter, &value, 1);
}

/* Whether the field is a counter of this table. If it is left out, that is reported. */
static bool is_counter(const pftrace_sink *sink, const measure *measures, size_t count,
                       const pb_field *field)
{
    const uint64_t number = field->tag >> 3;
    if (number >= count)
        pftrace_skip(sink, TC_FOUND_SKIPPED_STATS, "counters of newer kinds");
    else if (measures[number].scale != 0 && field->tag == PB_NUMBER(number))
        return true;
    else if (measures[number].name)
        pftrace_skip(sink, TC_FOUND_SKIPPED_STATS, measures[number].name);
    return false;
}

tc_status pftrace_read_process_stats(pftrace_tracks *tracks, pb_field entry, int64_t time)
{
    pftrace_sink *sink = tracks->sink;
    if (entry.tag != PB_BYTES(STATS_PROCESS))
        return TC_OK;
    pb_field values[TC_COUNT_OF(process_measures)] = {0};
    pb_cursor cursor = pftrace_open(sink, pb_content(&entry));
    const pb_field pid = pb_get(cursor, PB_NUMBER(STATS_PROCESS_PID));
    for (pb_field field; !sink->is_broken && pb_next(&cursor, &field);) {
        if (is_counter(sink, process_measures, TC_COUNT_OF(process_measures), &field))
            values[field.tag >> 3] = field;
    }
    for (size_t i = 0; i < TC_COUNT_OF(values); i++) {
        if (values[i].tag)
            TC_TRY(add_counter(tracks, time, pftrace_id(sink, pb_int32(&pid)), process_measures[i],
                               values[i].value));
    }
    return TC_OK;
}

static tc_status read_cpu_times(pftrace_tracks *tracks, pb_cursor times, uint64_t cpu, int64_t time)
{
    static const char *const states[] = {"user",    "user_nice", "system_mode", "idle",
                                         "io_wait", "irq",       "softirq",     "steal"};
    for (size_t i = 0; i < TC_COUNT_OF(states); i++) {
        const pb_field value = pb_get(times, PB_NUMBER(STAT_VALUE + i));
        if (!value.tag)
            continue;
        char name[NAME_SIZE];
        (void)snprintf(name, sizeof name, "CPU %" PRIu64 " cpu.times.%s_ns", cpu, states[i]);
        TC_TRY(add_counter(tracks, time, TC_NO_PID, (measure){name, 1}, value.value));
    }
    return TC_OK;
}

static measure keyed_measure(uint64_t tag, uint64_t key)
{
    static const char *const pressures[] = {NULL,          "psi.cpu.some", "psi.cpu.full",
                                            "psi.io.some", "psi.io.full",  "psi.mem.some",
                                            "psi.mem.full"};
    if (tag == PB_BYTES(SYSTEM_MEMINFO))
        return (measure){pftrace_meminfo_name(key), KIB};
    if (tag == PB_BYTES(SYSTEM_VMSTAT))
        return (measure){pftrace_vmstat_name(key), 1};
    return (measure){key < TC_COUNT_OF(pressures) ? pressures[key] : NULL, 1};
}

tc_status pftrace_read_system_stats(pftrace_tracks *tracks, pb_field entry, int64_t time)
{
    pftrace_sink *sink = tracks->sink;
    if (entry.tag != PB_BYTES(SYSTEM_MEMINFO) && entry.tag != PB_BYTES(SYSTEM_VMSTAT) &&
        entry.tag != PB_BYTES(SYSTEM_PRESSURE) && entry.tag != PB_BYTES(SYSTEM_CPU_TIMES))
        return is_counter(sink, system_measures, TC_COUNT_OF(system_measures), &entry)
                   ? add_counter(tracks, time, TC_NO_PID, system_measures[entry.tag >> 3],
                                 entry.value)
                   : TC_OK;
    const pb_cursor fields = pftrace_open(sink, pb_content(&entry));
    const uint64_t key = pb_get(fields, PB_NUMBER(STAT_KEY)).value;
    if (sink->is_broken)
        return TC_OK;
    if (entry.tag == PB_BYTES(SYSTEM_CPU_TIMES))
        return read_cpu_times(tracks, fields, key, time);
    const measure counted = keyed_measure(entry.tag, key);
    if (counted.name)
        return add_counter(tracks, time, TC_NO_PID, counted,
                           pb_get(fields, PB_NUMBER(STAT_VALUE)).value);
    pftrace_skip(sink, TC_FOUND_SKIPPED_STATS, "counters of newer kinds");
    return TC_OK;
}
