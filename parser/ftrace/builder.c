#include "parser/ftrace/builder.h"

#include "core/held.h"
#include "core/limits.h"
#include "core/number.h"
#include "parser/text/scan.h"

typedef struct known_thread {
    tc_key tid;
    uint64_t name_hash;
    uint64_t pid; /* or 0 */
} known_thread;

ftrace_builder ftrace_builder_new(tc_context *context, tc_table *tracks)
{
    return (ftrace_builder){
        .context = context, .tracks = tracks, .threads = TC_TABLE_OF(known_thread)};
}

void ftrace_builder_free(ftrace_builder *b)
{
    tc_table_free(&b->threads);
    tc_buffer_free(&b->args);
}

static bool is_ignored(const ftrace_builder *b, tc_finding finding)
{
    return b->ignores_losses && tc_finding_describe(finding)->severity == TC_LOSS;
}

void ftrace_found(const ftrace_builder *b, tc_finding finding)
{
    if (!is_ignored(b, finding))
        tc_report_add_on_line(&b->context->report, finding, b->offset, b->line);
}

void ftrace_found_about(const ftrace_builder *b, tc_finding finding, const char *topic)
{
    ftrace_found(b, finding);
    if (!is_ignored(b, finding))
        tc_report_add_topic(&b->context->report, finding, b->offset, tc_text_of(topic));
}

static tc_status join(ftrace_builder *b, const tc_bytes *parts, size_t count,
                      const tc_string **name)
{
    *name = tc_batch_name(b->batch, &b->context->symbols, parts, count);
    return *name ? TC_OK : TC_ERR_MEMORY;
}

tc_status ftrace_name(ftrace_builder *b, tc_bytes text, const tc_string **name)
{
    return join(b, &text, 1, name);
}

static tc_status numbered_name(ftrace_builder *b, const char *before, uint64_t number,
                               const char *after, const tc_string **name)
{
    uint8_t digits[TC_NUMBER_ROOM];
    const tc_bytes parts[] = {tc_text_of(before),
                              {digits, (size_t)(tc_put_uint(digits, number) - digits)},
                              tc_text_of(after)};
    return join(b, parts, TC_COUNT_OF(parts), name);
}

tc_status ftrace_add_arg(ftrace_builder *b, tc_bytes name, tc_arg value)
{
    TC_TRY(ftrace_name(b, name, &value.name));
    return tc_buffer_append(&b->args, &value, sizeof value);
}

tc_status ftrace_add(ftrace_builder *b, tc_record *record)
{
    record->offset = b->offset;
    if (b->args.size > 0) {
        tc_arg *args = tc_arena_alloc(&b->batch->arena, b->args.size);
        if (!args)
            return TC_ERR_MEMORY;
        record->args = memcpy(args, b->args.data, b->args.size);
        record->arg_count = (uint32_t)TC_ITEM_COUNT(tc_arg, &b->args);
        b->args.size = 0;
    }
    return tc_batch_add(b->batch, record);
}

tc_status ftrace_add_object(ftrace_builder *b, uint8_t type, tc_thread thread, tc_bytes name)
{
    const bool is_thread = type == TC_OBJECT_THREAD;
    tc_record object = tc_record_of(TC_KERNEL_OBJECT);
    object.thread = (tc_thread){thread.pid, is_thread ? thread.tid : 0};
    object.as.object.type = type;
    object.as.object.id = is_thread ? thread.tid : thread.pid;
    /* The kernel's main thread only gives its counters a tid. */
    object.track = object.thread.tid == FTRACE_KERNEL_PID ? TC_PLAIN_TRACK : 0;
    TC_TRY(ftrace_name(b, name, &object.name));
    if (is_thread && thread.pid != TC_NO_PID)
        TC_TRY(ftrace_add_arg(b, tc_text_of("process"),
                              (tc_arg){.value.u = thread.pid, .type = TC_ARG_KOID}));
    return ftrace_add(b, &object);
}

static tc_status get_thread(ftrace_builder *b, uint64_t tid, known_thread **thread)
{
    *thread = tc_table_get(&b->threads, tc_word_key(tid));
    if (!*thread)
        return TC_ERR_MEMORY;
    return b->threads.count <= TC_MAX_THREADS
               ? TC_OK
               : tc_fail_limit(b->context, b->offset, TC_MAX_THREADS, "threads");
}

tc_status ftrace_learn_name(ftrace_builder *b, uint64_t tid, tc_bytes name)
{
    if (tid == 0 || name.size == 0)
        return TC_OK;
    known_thread *known;
    TC_TRY(get_thread(b, tid, &known));
    const uint64_t hash = tc_hash_bytes(name.data, name.size);
    if (known->name_hash == hash)
        return TC_OK;
    known->name_hash = hash;
    return ftrace_add_object(b, TC_OBJECT_THREAD, (tc_thread){TC_NO_PID, tid}, name);
}

tc_status ftrace_learn_process(ftrace_builder *b, tc_thread thread)
{
    if (thread.tid == 0 || thread.pid == 0 || thread.pid == TC_NO_PID)
        return TC_OK;
    known_thread *known;
    TC_TRY(get_thread(b, thread.tid, &known));
    if (known->pid == thread.pid)
        return TC_OK;
    known->pid = thread.pid;
    return ftrace_add_object(b, TC_OBJECT_THREAD, thread, tc_text_of(""));
}

static uint64_t pid_of(ftrace_builder *b, uint64_t tid)
{
    const known_thread *known = tc_table_find(&b->threads, tc_word_key(tid));
    return known && known->pid ? known->pid : TC_NO_PID;
}

static tc_status get_kernel(ftrace_builder *b, tc_thread *thread)
{
    *thread = (tc_thread){FTRACE_KERNEL_PID, FTRACE_KERNEL_PID};
    if (b->has_kernel_process)
        return TC_OK;
    b->has_kernel_process = true;
    TC_TRY(ftrace_add_object(b, TC_OBJECT_PROCESS, *thread, tc_text_of("Kernel")));
    return ftrace_add_object(b, TC_OBJECT_THREAD, *thread, tc_text_of(""));
}

/* Every CPU's idle thread has the tid 0, but they run at the same time. */
static tc_status get_idle_thread(ftrace_builder *b, uint16_t cpu, tc_thread *thread)
{
    known_thread *known;
    TC_TRY(get_kernel(b, thread));
    thread->tid = FTRACE_IDLE_TID(cpu);
    TC_TRY(get_thread(b, thread->tid, &known));
    if (known->pid)
        return TC_OK;
    known->pid = thread->pid;
    const tc_string *name;
    TC_TRY(numbered_name(b, "swapper/", cpu, "", &name));
    return ftrace_add_object(b, TC_OBJECT_THREAD, *thread, tc_string_bytes(name));
}

tc_status ftrace_own_thread(ftrace_builder *b, const ftrace_stamp *stamp, tc_thread *thread)
{
    const uint64_t tid = stamp->thread.tid;
    if (tid == 0)
        return get_idle_thread(b, stamp->cpu, thread);
    TC_TRY(ftrace_learn_process(b, stamp->thread));
    *thread = (tc_thread){pid_of(b, tid), tid};
    return TC_OK;
}

tc_status ftrace_thread_in(ftrace_builder *b, const ftrace_stamp *stamp, uint64_t pid,
                           tc_thread *thread)
{
    if (pid == 0)
        return get_kernel(b, thread);
    *thread = (tc_thread){pid, pid_of(b, stamp->thread.tid) == pid ? stamp->thread.tid : pid};
    return TC_OK;
}

tc_status ftrace_add_instant(ftrace_builder *b, const ftrace_stamp *stamp, tc_thread thread,
                             tc_bytes name)
{
    tc_record instant = tc_record_of(TC_INSTANT);
    instant.time = stamp->time;
    instant.thread = thread;
    TC_TRY(ftrace_name(b, tc_text_of("ftrace"), &instant.category));
    TC_TRY(ftrace_name(b, name, &instant.name));
    TC_TRY(ftrace_add_arg(b, tc_text_of("common_cpu"),
                          (tc_arg){.value.u = stamp->cpu, .type = TC_ARG_UINT32}));
    return ftrace_add(b, &instant);
}

tc_status ftrace_add_cpu_counter(ftrace_builder *b, int64_t time, ftrace_cpu_measure measure,
                                 uint64_t cpu, uint64_t value)
{
    const bool is_frequency = measure == FTRACE_FREQUENCY;
    tc_record counter = tc_record_of(TC_COUNTER);
    counter.time = time;
    TC_TRY(get_kernel(b, &counter.thread));
    TC_TRY(numbered_name(b, "CPU ", cpu, is_frequency ? " frequency" : " idle", &counter.name));
    TC_TRY(ftrace_add_arg(b, tc_text_of(is_frequency ? "kHz" : "state"),
                          (tc_arg){.value.u = value, .type = TC_ARG_UINT64}));
    return ftrace_add(b, &counter);
}
