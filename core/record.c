#include "core/record.h"

#include <string.h>

static const char no_text[TC_SLACK];

const tc_string tc_empty_string = {.bytes = no_text};

tc_arg tc_thread_time_arg(tc_arg_type type, int64_t nanoseconds)
{
    static const tc_string start = TC_STRING("thread_time_ns");
    static const tc_string end = TC_STRING("thread_end_time_ns");
    return (tc_arg){
        .name = type == TC_ARG_THREAD_TIME ? &start : &end, .value.i = nanoseconds, .type = type};
}

bool tc_string_equals(const tc_string *string, const char *text)
{
    return string->size == strlen(text) && memcmp(string->bytes, text, string->size) == 0;
}

static bool is_integer(const tc_arg *arg)
{
    return (arg->type >= TC_ARG_INT32 && arg->type <= TC_ARG_UINT64) || arg->type == TC_ARG_KOID;
}

const tc_arg *tc_find_integer_arg(const tc_record *record, const char *name)
{
    for (uint32_t i = 0; i < record->arg_count; i++) {
        if (is_integer(&record->args[i]) && tc_string_equals(record->args[i].name, name))
            return &record->args[i];
    }
    return NULL;
}

const tc_arg *tc_find_arg_of_type(const tc_record *record, tc_arg_type type)
{
    for (uint32_t i = 0; i < record->arg_count; i++) {
        if (record->args[i].type == type)
            return &record->args[i];
    }
    return NULL;
}

bool tc_is_samples_key(const tc_record *record)
{
    return record->kind == TC_DOCUMENT_KEY && tc_string_equals(record->name, "samples");
}

bool tc_is_thread_metadata(const tc_record *record)
{
    static const char prefix[] = "thread_";
    return record->kind == TC_METADATA && record->name->size >= strlen(prefix) &&
           memcmp(record->name->bytes, prefix, strlen(prefix)) == 0;
}

/* Fuchsia gives the idle thread the lowest weight. */
static bool is_idle(const tc_record *record, uint64_t tid, const char *weight_name)
{
    const tc_arg *weight = tid ? tc_find_integer_arg(record, weight_name) : NULL;
    return tid == 0 || (weight && weight->value.i == INT32_MIN);
}

bool tc_is_idle_thread(const tc_record *sched)
{
    if (sched->kind == TC_WAKEUP)
        return is_idle(sched, sched->thread.tid, "weight");
    return sched->as.sched.has_priorities ? sched->thread.pid == 0 && sched->as.sched.priority == 0
                                          : is_idle(sched, sched->thread.tid, "outgoing_weight");
}

bool tc_is_next_idle(const tc_record *sched)
{
    const tc_sched *own = &sched->as.sched;
    if (sched->kind == TC_WAKEUP)
        return own->next.tid == 0;
    return own->has_priorities ? own->next.pid == 0 && own->next_priority == 0
                               : is_idle(sched, own->next.tid, "incoming_weight");
}
