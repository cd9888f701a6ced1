#include "writers/sched.h"

#include "core/held.h"
#include "core/table.h"
#include "core/text.h"

#include <stdlib.h>

enum {
    MAX_NAME_SIZE = 128, /* each record repeats two names */
};

typedef struct named_thread {
    tc_key tid;
    const tc_string *name; /* kept */
    bool is_respelled;     /* and not yet reported */
} named_thread;

typedef struct cpu_state {
    tc_thread running;
    const tc_string *name; /* of that thread; NULL until the first switch */
    uint8_t priority;
} cpu_state;

typedef struct namer {
    tc_context *context;
    bool as_text;
    tc_table threads;
    cpu_state cpus[TC_MAX_CPUS];
} namer;

static bool breaks_ftrace_text(uint8_t byte)
{
    return byte <= ' ' || byte == '=' || byte == '"' || byte == '\\' || byte == 0x7f;
}

static tc_status learn_name(namer *n, const tc_record *object)
{
    named_thread *thread = tc_table_get(&n->threads, tc_word_key(object->thread.tid));
    if (!thread)
        return TC_ERR_MEMORY;
    tc_string shortened = *object->name;
    shortened.size = (uint32_t)tc_shorten(tc_string_bytes(object->name), MAX_NAME_SIZE).size;
    thread->is_respelled = shortened.size < object->name->size;

    uint8_t text[TC_TEXT_GROWTH * MAX_NAME_SIZE + TC_SLACK];
    const size_t size = (size_t)(tc_put_utf8(text, &shortened, &thread->is_respelled) - text);
    for (size_t i = 0; n->as_text && i < size; i++) {
        if (breaks_ftrace_text(text[i])) {
            text[i] = '_';
            thread->is_respelled = true;
        }
    }
    free(tc_string_memory(thread->name));
    thread->name =
        thread->is_respelled ? tc_string_new((tc_bytes){text, size}) : tc_string_keep(object->name);
    return thread->name ? TC_OK : TC_ERR_MEMORY;
}

TC_INLINE const tc_string *name_of(namer *n, uint64_t tid, uint64_t offset)
{
    static const tc_string idle = TC_STRING("swapper");
    if (tid == 0)
        return &idle;
    named_thread *thread = tc_table_find(&n->threads, tc_word_key(tid));
    if (!thread)
        return &tc_empty_string;
    if (TC_UNLIKELY(thread->is_respelled)) {
        tc_found(n->context, TC_FOUND_RESPELLED_NAME, offset);
        thread->is_respelled = false;
    }
    return thread->name;
}

/* Without it, Perfetto leaves the earlier thread running for ever. */
static tc_status bridge_gap(namer *n, tc_batch *batch, size_t index, const cpu_state *cpu)
{
    const tc_record *record = &tc_batch_records(batch)[index];
    tc_record *bridge = tc_batch_insert(batch, index);
    if (!bridge)
        return TC_ERR_MEMORY;
    tc_record_init(bridge, TC_CONTEXT_SWITCH);
    bridge->offset = record->offset;
    bridge->time = record->time;
    bridge->thread = cpu->running;
    bridge->name = cpu->name;

    bridge->as.sched = (tc_sched){.next = record->thread,
                                  .next_name = record->name,
                                  .cpu = record->as.sched.cpu,
                                  .state = TC_THREAD_BLOCKED,
                                  .has_priorities = true,
                                  .priority = cpu->priority,
                                  .next_priority = record->as.sched.priority};
    tc_found(n->context, TC_FOUND_SCHEDULING_GAP, record->offset);
    return TC_OK;
}

static void count_lost_args(namer *n, const tc_record *record)
{
    static const char *const kept[] = {"incoming_weight", "outgoing_weight", "weight", "waker",
                                       "target_cpu"};
    const tc_arg *text = tc_find_arg_of_type(record, TC_ARG_STRING);
    uint32_t kept_count = text && tc_string_equals(text->name, "linux_state");
    for (size_t i = 0; i < TC_COUNT_OF(kept); i++)
        kept_count += tc_find_integer_arg(record, kept[i]) != NULL;
    if (kept_count < record->arg_count)
        tc_found(n->context, TC_FOUND_LOST_ARGUMENT, record->offset);
}

TC_INLINE tc_status name_record(namer *n, tc_batch *batch, size_t index)
{
    tc_record *record = &tc_batch_records(batch)[index];
    const tc_sched *sched = &record->as.sched;
    if (TC_UNLIKELY(sched->cpu >= TC_MAX_CPUS)) {
        tc_found(n->context, TC_FOUND_LOST_SCHEDULING, record->offset);
        record->kind = TC_REMOVED;
        return TC_OK;
    }
    if (record->arg_count > 0)
        count_lost_args(n, record);
    cpu_state *cpu = &n->cpus[sched->cpu];
    const bool follows_on = cpu->name && cpu->running.tid == record->thread.tid;
    record->name = follows_on ? cpu->name : name_of(n, record->thread.tid, record->offset);
    if (record->kind == TC_WAKEUP && sched->next.tid == 0 && cpu->name)
        record->as.sched.next = cpu->running;
    record->as.sched.next_name = name_of(n, sched->next.tid, record->offset);
    if (record->kind == TC_WAKEUP)
        return TC_OK;
    if (cpu->name && !follows_on)
        TC_TRY(bridge_gap(n, batch, index, cpu));
    *cpu = (cpu_state){sched->next, sched->next_name, sched->next_priority};
    return TC_OK;
}

static tc_status name_job(void *state, tc_job *job)
{
    const tc_record *records = tc_batch_records(&job->batch);
    const size_t count = tc_batch_count(&job->batch);
    for (size_t i = 0; i < count; i++) {
        if (tc_is_sched(&records[i]))
            TC_TRY(name_record(state, &job->batch, i));
        else if (TC_UNLIKELY(records[i].kind == TC_KERNEL_OBJECT) &&
                 records[i].as.object.type == TC_OBJECT_THREAD && records[i].name->size > 0 &&
                 !records[i].as.object.is_extra_row)
            TC_TRY(learn_name(state, &records[i]));
    }
    return tc_batch_apply_insertions(&job->batch);
}

static void destroy(void *state)
{
    namer *n = state;
    for (size_t i = 0; i < n->threads.count; i++)
        free(tc_string_memory(((named_thread *)tc_table_at(&n->threads, i))->name));
    tc_table_free(&n->threads);
    free(n);
}

tc_status tc_add_sched_names(tc_pipeline *pipeline, bool as_text)
{
    namer *n = calloc(1, sizeof *n);
    if (!n)
        return TC_ERR_MEMORY;
    n->context = pipeline->context;
    n->as_text = as_text;
    n->threads = TC_TABLE_OF(named_thread);
    tc_pipeline_add(pipeline,
                    (tc_stage){.state = n, .run = name_job, .ordered = true, .destroy = destroy});
    return TC_OK;
}
