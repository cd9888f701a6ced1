/* Changing the fields of a public record. What is changed becomes inline, since its slot still
 * holds the old value. */
#include "api/handles.h"
#include "core/fxt.h"
#include "core/ticks.h"

static bool is_event_or_log(const tc_record *record)
{
    return tc_is_event(record) || record->kind == TC_LOG;
}

traceconv_status traceconv_record_set_time(traceconv_record *record, int64_t time, int64_t duration)
{
    tc_record *r = &record->record;
    if ((!is_event_or_log(r) && !tc_is_sched(r)) || time < 0 || duration < 0 ||
        duration > TC_LATEST_TIME - time || (duration > 0 && r->kind != TC_COMPLETE))
        return TRACECONV_ERR_USAGE;
    r->time = time;
    if (r->kind == TC_COMPLETE)
        r->as.slice.end = time + duration;
    record->time_is_changed = true;
    return TRACECONV_OK;
}

traceconv_status traceconv_record_set_thread(traceconv_record *record, uint64_t pid, uint64_t tid)
{
    if (!is_event_or_log(&record->record))
        return TRACECONV_ERR_USAGE;
    record->record.thread = (tc_thread){pid, tid};
    record->record.fxt.thread_ref = 0;
    record->is_changed = true;
    return TRACECONV_OK;
}

static traceconv_status set_text(traceconv_record *record, const char *text, size_t size,
                                 const tc_string **string, uint16_t *ref)
{
    if (size > FXT_MAX_STRING_SIZE)
        return TRACECONV_ERR_LIMIT;
    const tc_string *copy = size ? tc_batch_string(record->batch, text, size) : &tc_empty_string;
    if (!copy)
        return TRACECONV_ERR_MEMORY;
    *string = copy;
    *ref = size ? TC_FXT_INLINE : 0;
    record->is_changed = true;
    return TRACECONV_OK;
}

traceconv_status traceconv_record_set_name(traceconv_record *record, const char *text, size_t size)
{
    tc_record *r = &record->record;
    if (!is_event_or_log(r) && r->kind != TC_KERNEL_OBJECT && r->kind != TC_USERSPACE_OBJECT)
        return TRACECONV_ERR_USAGE;
    return set_text(record, text, size, &r->name, &r->fxt.name_ref);
}

traceconv_status traceconv_record_set_category(traceconv_record *record, const char *text,
                                               size_t size)
{
    tc_record *r = &record->record;
    return tc_is_event(r) ? set_text(record, text, size, &r->category, &r->fxt.category_ref)
                          : TRACECONV_ERR_USAGE;
}

/* Gives an argument the type and value of `value`. */
static traceconv_status set_arg(traceconv_record *record, size_t index, tc_arg value)
{
    tc_record *r = &record->record;
    if (!tc_is_event(r) || index >= r->arg_count || r->args[index].type >= TC_ARG_EVENT_KEY)
        return TRACECONV_ERR_USAGE;
    tc_arg *args = tc_arena_alloc(&record->batch->arena, r->arg_count * sizeof *args);
    if (!args)
        return TRACECONV_ERR_MEMORY;
    memcpy(args, r->args, r->arg_count * sizeof *args);
    value.name = args[index].name;
    value.fxt.name_ref = args[index].fxt.name_ref;
    args[index] = value;
    r->args = args;
    record->is_changed = true;
    return TRACECONV_OK;
}

traceconv_status traceconv_arg_set_integer(traceconv_record *record, size_t index, int64_t value)
{
    return set_arg(record, index, (tc_arg){.value.i = value, .type = TC_ARG_INT64});
}

traceconv_status traceconv_arg_set_double(traceconv_record *record, size_t index, double value)
{
    return set_arg(record, index, (tc_arg){.value.real = value, .type = TC_ARG_DOUBLE});
}

traceconv_status traceconv_arg_set_text(traceconv_record *record, size_t index, const char *text,
                                        size_t size)
{
    tc_arg value = {.type = TC_ARG_STRING};
    const traceconv_status status =
        set_text(record, text, size, &value.value.string, &value.fxt.value_ref);
    return status == TRACECONV_OK ? set_arg(record, index, value) : status;
}
