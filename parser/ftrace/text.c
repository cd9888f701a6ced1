#include "parser/ftrace/text.h"

#include "core/json_text.h"
#include "parser/ftrace/fields.h"
#include "parser/ftrace/markers.h"
#include "parser/ftrace/sched.h"

enum {
    SECOND_DECIMALS = 9
};

void ftrace_text_init(ftrace_text *t, tc_context *context, uint64_t tick_rate)
{
    *t = (ftrace_text){.builder = ftrace_builder_new(context, &t->tracks),
                       .tracks = TC_TABLE_OF(tc_key)};
    if (tick_rate)
        t->tick_rate = tc_tick_rate_of(tick_rate);
}

void ftrace_text_free(ftrace_text *t)
{
    ftrace_builder_free(&t->builder);
    tc_table_free(&t->tracks);
}

/* A time that is too large gives TC_NEVER. */
static int64_t read_ticks(ftrace_text *t, uint64_t ticks)
{
    if (!t->has_ticks && t->tick_rate.per_second == 0) {
        ftrace_found(&t->builder, TC_FOUND_NO_TICK_RATE);
        t->tick_rate = tc_tick_rate_of(TC_NS_PER_SECOND);
    }
    t->has_ticks = true;
    return ticks <= t->tick_rate.max_ticks ? tc_ticks_to_ns(&t->tick_rate, ticks) : TC_NEVER;
}

static int64_t read_time(ftrace_text *t, tc_bytes text)
{
    uint64_t ticks = 0;
    tc_fixed seconds = {0};
    if (tc_parse_uint(text, &ticks))
        return read_ticks(t, ticks);
    if (tc_parse_fixed(text, SECOND_DECIMALS, &seconds) == TC_FIT_ROUNDED)
        ftrace_found(&t->builder, TC_FOUND_ROUNDED_TIME);
    return seconds.value;
}

static int64_t add_times(const ftrace_text *t, int64_t time, int64_t offset)
{
    bool overflowed = false;
    const int64_t sum = tc_add_times(time, offset, &overflowed);
    if (overflowed)
        ftrace_found(&t->builder, TC_FOUND_TIME_OVERFLOW);
    return sum;
}

/* The line gives one moment on both clocks, or 0 if they are the same. */
static void take_clock_sync(ftrace_text *t, int64_t own_time, tc_bytes body)
{
    tc_fixed parent;
    if (!t->follows_parent_clock || !tc_drop_start(&body, TC_CLOCK_SYNC_MARK) ||
        tc_parse_fixed(body, SECOND_DECIMALS, &parent) == TC_FIT_NO_NUMBER)
        return;
    const int64_t offset = parent.value ? add_times(t, parent.value, -own_time) : 0;
    if (!t->is_synced)
        t->time_offset = offset;
    t->is_synced = true;
    if (offset != t->time_offset)
        ftrace_found_about(&t->builder, TC_FOUND_SKIPPED_FTRACE, "a clock sync after the events");
}

/* Old kernels call the event "0". trace-cmd calls it "print", and may put its caller first. */
static bool is_marker(ftrace_line *line)
{
    if (tc_text_is(line->event, "print")) {
        (void)tc_drop_start(&line->body, "tracing_mark_write: ");
        return true;
    }
    return tc_text_is(line->event, "tracing_mark_write") || tc_text_is(line->event, "0");
}

/* A trace with "sched_waking" tells of each wakeup again in "sched_wakeup". */
static bool is_wakeup(ftrace_text *t, tc_bytes event)
{
    t->has_waking |= tc_text_is(event, "sched_waking");
    return tc_text_is(event, t->has_waking ? "sched_waking" : "sched_wakeup") ||
           tc_text_is(event, "sched_wakeup_new");
}

static bool read_cpu_state(tc_bytes body, uint64_t *state, uint64_t *cpu)
{
    return tc_drop_start(&body, "state=") && tc_parse_uint(tc_take_until(&body, ' '), state) &&
           tc_drop_start(&body, "cpu_id=") && tc_parse_uint(tc_take_word(&body), cpu);
}

static tc_status add_other(ftrace_builder *b, const ftrace_line *line)
{
    const bool is_idle = tc_text_is(line->event, "cpu_idle");
    uint64_t state = 0;
    uint64_t cpu = 0;
    if ((is_idle || tc_text_is(line->event, "cpu_frequency")) &&
        read_cpu_state(line->body, &state, &cpu))
        return ftrace_add_cpu_counter(b, line->stamp.time,
                                      is_idle ? FTRACE_IDLE_STATE : FTRACE_FREQUENCY, cpu, state);
    tc_thread thread;
    TC_TRY(ftrace_own_thread(b, &line->stamp, &thread));
    TC_TRY(ftrace_add_fields(b, line->body));
    return ftrace_add_instant(b, &line->stamp, thread, line->event);
}

static tc_status add_event(ftrace_text *t, ftrace_line *line, bool *is_broken)
{
    ftrace_builder *b = &t->builder;
    const bool has_marker = is_marker(line);
    const int64_t time = read_time(t, line->time);
    if (has_marker && tc_starts_with(line->body, FTRACE_CLOCK_SYNC)) {
        take_clock_sync(t, time, line->body);
        return TC_OK;
    }
    t->is_synced = true;
    line->stamp.time = add_times(t, time, t->time_offset);
    TC_TRY(ftrace_learn_process(b, line->stamp.thread));
    if (tc_text_is(line->event, "sched_switch"))
        return ftrace_add_switch(b, line, is_broken);
    TC_TRY(ftrace_learn_name(b, line->stamp.thread.tid, line->name));
    if (has_marker)
        return ftrace_add_marker(b, line->stamp, line->body, 0);
    return is_wakeup(t, line->event) ? ftrace_add_wakeup(b, line, is_broken) : add_other(b, line);
}

static ftrace_verdict take_notice(ftrace_text *t, tc_bytes text)
{
    uint64_t count = 0;
    const ftrace_notice notice = ftrace_read_notice(text, &count);
    if (notice == FTRACE_LOST || notice == FTRACE_OVERWRITTEN) {
        ftrace_found(&t->builder, TC_FOUND_DROPPED);
        tc_report_add_amount(&t->builder.context->report, TC_FOUND_DROPPED, count);
    }
    t->has_overwritten |= notice == FTRACE_OVERWRITTEN;
    if (notice == FTRACE_LATE_START && !t->has_overwritten)
        ftrace_found(&t->builder, TC_FOUND_BUFFER_FULL);
    if (notice == FTRACE_STACK_FRAME)
        ftrace_found_about(&t->builder, TC_FOUND_SKIPPED_TEXT, "the frames of stack traces");
    if (notice == FTRACE_NO_NOTICE)
        return FTRACE_FOREIGN;
    return notice == FTRACE_BANNER ? FTRACE_HEADER : FTRACE_NOTE;
}

tc_status ftrace_read_line(ftrace_text *t, tc_bytes text, ftrace_verdict *verdict)
{
    ftrace_line line;
    bool is_broken = false;
    if (tc_starts_with(text, "#") || !ftrace_split_line(text, &line)) {
        *verdict = take_notice(t, text);
        return TC_OK;
    }
    const tc_status status = add_event(t, &line, &is_broken);
    *verdict = is_broken ? FTRACE_BROKEN : FTRACE_EVENT;
    return status;
}
