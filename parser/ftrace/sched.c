#include "parser/ftrace/sched.h"

#include "core/linux_state.h"

typedef struct task {
    tc_bytes name;
    uint64_t tid;
    int64_t priority;
} task;

static bool read_numbers(tc_bytes tid, tc_bytes priority, task *t)
{
    return ftrace_parse_id(tid, &t->tid) && tc_parse_int(priority, &t->priority) &&
           t->priority > INT32_MIN && t->priority <= INT32_MAX;
}

/* Takes "comm=NAME pid=TID prio=PRIORITY", given those three keys. */
static bool take_keyed_task(tc_bytes *body, const char *const keys[static 3], task *t)
{
    tc_bytes tid;
    return tc_drop_start(body, keys[0]) && tc_split_at(body, keys[1], &t->name) &&
           tc_split_at(body, keys[2], &tid) && read_numbers(tid, tc_take_word(body), t);
}

/* Takes "NAME:TID [PRIORITY]", after which the text has no further bracket. */
static bool take_short_task(tc_bytes *text, task *t)
{
    t->name = *text;
    *text = tc_split_off_last(&t->name, " [");
    const tc_bytes tid = tc_split_off_last(&t->name, ":");
    tc_bytes priority;
    return tc_split_at(text, "]", &priority) && read_numbers(tid, priority, t);
}

static bool read_switch(tc_bytes body, task *out, tc_bytes *state, task *in)
{
    static const char *const out_keys[] = {"prev_comm=", " prev_pid=", " prev_prio="};
    static const char *const in_keys[] = {"next_comm=", " next_pid=", " next_prio="};
    if (tc_starts_with(body, out_keys[0]))
        return take_keyed_task(&body, out_keys, out) && tc_split_at(&body, "prev_state=", state) &&
               tc_split_at(&body, " ==> ", state) && take_keyed_task(&body, in_keys, in);
    return tc_split_at(&body, " ==> ", state) && take_short_task(state, out) &&
           take_short_task(&body, in);
}

static tc_status add_weight(ftrace_builder *b, const char *name, const task *t)
{
    return ftrace_add_arg(b, tc_text_of(name),
                          (tc_arg){.value.i = t->priority, .type = TC_ARG_INT32});
}

static tc_record sched_record(tc_record_kind kind, const ftrace_stamp *stamp, const task *t)
{
    tc_record record = tc_record_of(kind);
    record.time = stamp->time;
    record.thread = (tc_thread){TC_NO_PID, t->tid};
    record.as.sched.cpu = stamp->cpu;
    return record;
}

tc_status ftrace_add_switch(ftrace_builder *b, const ftrace_line *line, bool *is_broken)
{
    task out;
    task in;
    tc_bytes state;
    *is_broken = !read_switch(line->body, &out, &state, &in);
    if (*is_broken)
        return TC_OK;
    TC_TRY(ftrace_learn_name(b, out.tid, out.name));
    TC_TRY(ftrace_learn_name(b, in.tid, in.name));
    tc_record record = sched_record(TC_CONTEXT_SWITCH, &line->stamp, &out);
    record.as.sched.next = (tc_thread){TC_NO_PID, in.tid};
    TC_TRY(add_weight(b, "incoming_weight", &in));
    TC_TRY(add_weight(b, "outgoing_weight", &out));

    unsigned bits = 0;
    state = tc_trim(state);
    if (!tc_parse_linux_state(state, &bits))
        ftrace_found(b, TC_FOUND_PLAIN_SLEEP);
    if (tc_set_linux_state(&record.as.sched, bits)) {
        tc_arg spelled = {.type = TC_ARG_STRING};
        TC_TRY(ftrace_name(b, state, &spelled.value.string));
        TC_TRY(ftrace_add_arg(b, tc_text_of("linux_state"), spelled));
    }
    return ftrace_add(b, &record);
}

/* Leaves *cpu as it is if the body gives none. */
static bool read_wakeup(tc_bytes body, task *woken, uint64_t *cpu)
{
    static const char *const keys[] = {"comm=", " pid=", " prio="};
    const bool has_keys = tc_starts_with(body, keys[0]);
    tc_bytes passed;
    if (!(has_keys ? take_keyed_task(&body, keys, woken) : take_short_task(&body, woken)))
        return false;
    return !tc_split_at(&body, has_keys ? "target_cpu=" : "CPU:", &passed) ||
           (tc_parse_uint(tc_take_word(&body), cpu) && *cpu <= UINT16_MAX);
}

tc_status ftrace_add_wakeup(ftrace_builder *b, const ftrace_line *line, bool *is_broken)
{
    task woken;
    uint64_t cpu = line->stamp.cpu;
    *is_broken = !read_wakeup(line->body, &woken, &cpu);
    if (*is_broken)
        return TC_OK;
    TC_TRY(ftrace_learn_name(b, woken.tid, woken.name));
    tc_record record = sched_record(TC_WAKEUP, &line->stamp, &woken);
    TC_TRY(add_weight(b, "weight", &woken));
    TC_TRY(ftrace_add_arg(b, tc_text_of("waker"),
                          (tc_arg){.value.u = line->stamp.thread.tid, .type = TC_ARG_KOID}));
    if (cpu != line->stamp.cpu)
        TC_TRY(ftrace_add_arg(b, tc_text_of("target_cpu"),
                              (tc_arg){.value.u = cpu, .type = TC_ARG_UINT32}));
    return ftrace_add(b, &record);
}
