#include "writers/fxt/fold.h"

#include "core/fxt.h"
#include "core/json_values.h"
#include "core/sample.h"
#include "writers/viewer.h"

enum {
    MAX_FRAMES = 255
};

/* Replaces the arguments from `first` on with one that has them as a JSON object or array. */
static tc_status fold_args(tc_context *context, tc_batch *batch, tc_record *record, tc_arg *args,
                           uint32_t first, const tc_string *name)
{
    const bool is_array = record->kind == TC_BACKTRACE;
    tc_string *text = tc_arena_alloc(
        &batch->arena, sizeof *text + JSON_ARG_ROOM * ((size_t)record->arg_count + 1) +
                           TC_TEXT_GROWTH * tc_text_size(record));
    if (!text)
        return TC_ERR_MEMORY;
    bool replaced = false;
    uint8_t *start = (uint8_t *)(text + 1);
    uint8_t *to = is_array ? TC_PUT(start, "[") : TC_PUT(start, "{");
    for (uint32_t i = first; i < record->arg_count; i++) {
        if (!is_array)
            to = TC_PUT(json_put_text(to, args[i].name, &replaced), ":");
        to = TC_PUT(json_put_value(to, &args[i], &replaced), ",");
    }
    to = json_close_list(to, is_array ? ']' : '}');
    if (replaced)
        tc_found(context, TC_FOUND_INVALID_UTF8, record->offset);
    *text = (tc_string){.bytes = (const char *)start, .size = (uint32_t)(to - start)};
    args[first] = (tc_arg){.name = name, .value.string = text, .type = TC_ARG_JSON};
    record->arg_count = first + 1;
    return TC_OK;
}

static bool has_plain_frames(const tc_record *backtrace)
{
    for (uint32_t i = 0; i < backtrace->arg_count; i++) {
        if (backtrace->args[i].type != TC_ARG_POINTER)
            return false;
    }
    return backtrace->arg_count <= MAX_FRAMES;
}

static uint32_t copy_values(tc_context *context, const tc_record *record, tc_arg *args)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < record->arg_count; i++) {
        const tc_arg *arg = &record->args[i];
        if (arg->type == TC_ARG_EVENT_KEY)
            tc_found(context, TC_FOUND_LOST_JSON_KEY, record->offset);
        const bool is_cpu_time =
            arg->type == TC_ARG_THREAD_TIME || arg->type == TC_ARG_THREAD_END_TIME;
        const bool would_be_series = is_cpu_time && record->kind == TC_COUNTER;
        if (would_be_series)
            tc_found(context, TC_FOUND_LOST_ARGUMENT, record->offset);
        if (arg->type >= TC_ARG_EVENT_KEY || would_be_series)
            continue;
        args[count] = *arg;
        if (is_cpu_time)
            args[count].type = TC_ARG_INT64;
        count++;
    }
    return count;
}

static void add_weights(tc_context *context, const tc_record *sample, tc_record *instant,
                        tc_arg *args)
{
    const tc_arg *weight;
    for (uint32_t i = 0; (weight = tc_weight_from_default(sample, i)); i++) {
        if (instant->arg_count == FXT_MAX_ARGS)
            tc_found(context, TC_FOUND_LOST_ARGUMENT, sample->offset);
        else
            args[instant->arg_count++] =
                (tc_arg){weight->name, .value = weight->value, .type = TC_ARG_INT64};
    }
}

tc_status tc_fxt_fold(tc_context *context, tc_batch *batch, tc_record *record, tc_arg **args)
{
    static const tc_string more = TC_STRING("more");
    static const tc_string frames = TC_STRING("frames");
    static const tc_string backtrace = TC_STRING("backtrace");
    *args = tc_arena_alloc(&batch->arena, (record->arg_count + 1) * sizeof **args);
    if (!*args)
        return TC_ERR_MEMORY;
    const tc_record given = *record;
    record->arg_count = copy_values(context, record, *args);
    record->args = *args;
    if (record->kind == TC_BACKTRACE &&
        (!has_plain_frames(record) || record->arg_count < given.arg_count)) {
        tc_report_lost_sites(context, &given);
        TC_TRY(fold_args(context, batch, record, *args, 0, &frames));
        add_weights(context, &given, record, *args);
        record->kind = TC_INSTANT;
        record->name = &backtrace;
        memset(&record->as, 0, sizeof record->as);
    } else if (record->kind != TC_BACKTRACE && record->kind != TC_COUNTER &&
               record->arg_count > FXT_MAX_ARGS) {
        TC_TRY(fold_args(context, batch, record, *args, FXT_MAX_ARGS - 1, &more));
    }
    for (uint32_t i = 0; i < record->arg_count; i++) {
        if ((*args)[i].type == TC_ARG_JSON) {
            (*args)[i].type = TC_ARG_STRING;
            tc_found(context, TC_FOUND_FOLDED, record->offset);
        }
    }
    return TC_OK;
}
