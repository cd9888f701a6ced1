#include "writers/viewer.h"

#include "core/held.h"
#include "core/losses.h"
#include "core/sample.h"

tc_record tc_mark_buffer_full(const tc_record *record, tc_arg *provider)
{
    static const tc_string name = TC_STRING("buffer full: records were dropped");
    static const tc_string arg_name = TC_STRING("provider");
    *provider =
        (tc_arg){.name = &arg_name, .value.u = record->as.provider.id, .type = TC_ARG_UINT32};
    tc_record mark = tc_record_of(TC_INSTANT);
    mark.offset = record->offset;
    mark.time = record->time;
    mark.name = &name;
    mark.args = provider;
    mark.arg_count = 1;
    mark.as.instant.scope = TC_SCOPE_GLOBAL;
    return mark;
}

static const tc_string *with_label(tc_batch *batch, const tc_string *name, const char *label)
{
    const size_t label_size = strlen(label);
    if (label_size == 0)
        return name;
    tc_string *joined = tc_arena_alloc(&batch->arena, sizeof *joined + name->size + label_size + 1);
    if (!joined)
        return NULL;
    char *bytes = memcpy(joined + 1, name->bytes, name->size);
    memcpy(bytes + name->size, label, label_size + 1);
    *joined = (tc_string){.bytes = bytes, .size = name->size + (uint32_t)label_size};
    return joined;
}

tc_status tc_make_name_object(tc_batch *batch, uint8_t type, tc_thread thread,
                              const tc_string *name, const char *label, tc_record *object)
{
    static const tc_string process = TC_STRING("process");
    const tc_string *joined = with_label(batch, name, label);
    if (!joined)
        return TC_ERR_MEMORY;
    tc_record_init(object, TC_KERNEL_OBJECT);
    object->thread = thread;
    object->name = joined;
    object->as.object.type = type;
    object->as.object.id = type == TC_OBJECT_THREAD ? thread.tid : thread.pid;
    const tc_arg pid = {&process, .value.u = thread.pid, .type = TC_ARG_KOID};
    return tc_merge_args(batch, object, &pid, type == TC_OBJECT_THREAD);
}

bool tc_take_anchor(tc_context *context, tc_anchor *anchor, const tc_record *clock)
{
    const uint64_t wall_time = clock->as.clock.wall_time;
    if (!clock->as.clock.has_anchor || wall_time == 0)
        return false;
    if (!anchor->is_set && wall_time <= INT64_MAX) {
        *anchor = (tc_anchor){true, clock->time, (int64_t)wall_time};
        return true;
    }
    if (wall_time - (uint64_t)clock->time != (uint64_t)anchor->wall_time - (uint64_t)anchor->time)
        tc_found(context, TC_FOUND_LOST_ANCHOR, clock->offset);
    return false;
}

void tc_report_lost_blob(tc_context *context, const tc_record *blob)
{
    if (blob->kind != TC_BLOB_PIECE)
        tc_found(context, TC_FOUND_LOST_BLOB, blob->offset);
    if (blob->kind == TC_BLOB_PIECE || blob->kind == TC_BLOB)
        tc_report_add_amount(&context->report, TC_FOUND_LOST_BLOB, blob->as.blob.payload->size);
    if (tc_is_perfetto_blob(blob))
        tc_lose_packets(&context->report, TC_FOUND_LOST_BLOB, blob->offset,
                        blob->as.blob.payload->size);
}

void tc_report_lost_json(tc_context *context, const tc_record *record)
{
    if (record->kind == TC_METADATA || record->as.blob.type == 1)
        tc_found(context, TC_FOUND_LOST_JSON_KEY, record->offset);
}

uint32_t tc_count_counter_values(tc_context *context, const tc_record *counter)
{
    uint32_t count = 0;
    uint32_t series = 0;
    for (uint32_t i = 0; i < counter->arg_count; i++) {
        const tc_arg *arg = &counter->args[i];
        count += tc_is_counter_value(arg);
        series += arg->type <= TC_ARG_JSON || arg->type == TC_ARG_UNDECODED;
    }
    if (count == 0 || count < series)
        tc_found(context, TC_FOUND_LOST_COUNTER_VALUE, counter->offset);
    if (count == 0)
        tc_lose_further_events(&context->report, TC_FOUND_LOST_COUNTER_VALUE, 1);
    return count;
}

static int32_t weight_of(const tc_record *sched, const char *name)
{
    const tc_arg *weight = tc_find_integer_arg(sched, name);
    return weight ? (int32_t)weight->value.i : 0;
}

int32_t tc_outgoing_priority(const tc_record *sched)
{
    if (sched->as.sched.has_priorities)
        return sched->as.sched.priority;
    return weight_of(sched, sched->kind == TC_WAKEUP ? "weight" : "outgoing_weight");
}

int32_t tc_incoming_priority(const tc_record *sched)
{
    if (sched->as.sched.has_priorities)
        return sched->as.sched.next_priority;
    return weight_of(sched, "incoming_weight");
}

uint32_t tc_target_cpu(const tc_record *wakeup)
{
    const tc_arg *cpu = tc_find_integer_arg(wakeup, "target_cpu");
    return cpu && cpu->value.u < TC_MAX_CPUS ? (uint32_t)cpu->value.u : wakeup->as.sched.cpu;
}

void tc_report_lost_sites(tc_context *context, const tc_record *sample)
{
    for (uint32_t i = 0, count = tc_frame_count(sample); i < count; i++) {
        if (sample->args[i].name->size > 0) {
            tc_found(context, TC_FOUND_LOST_SITES, sample->offset);
            return;
        }
    }
}
