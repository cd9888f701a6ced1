#include "passes/select/naming.h"

#include "core/json_values.h"
#include "passes/select/filter.h"

#include <stdlib.h>

#define NAMED_KINDS                                                                                \
    (TC_KIND(TC_BEGIN) | TC_KIND(TC_COMPLETE) | TC_KIND(TC_COMPLETE_SPAN) | TC_KIND(TC_INSTANT) |  \
     TC_KIND(TC_ASYNC_INSTANT))

enum {
    /* One value in a string slot can serve every event of a batch, and is copied for each. */
    MAX_VALUE_SIZE = 1024
};

typedef struct namer {
    tc_context *context;
    select_filter filter;
    bool has_named;
} namer;

static bool has_value(const tc_arg *arg)
{
    return arg->type > TC_ARG_NULL && arg->type <= TC_ARG_JSON && arg->type != TC_ARG_BLOB &&
           !(tc_arg_has_string(arg) && arg->value.string->size == 0);
}

/* The last one counts, since an end's arguments follow its begin's. */
static tc_status find_argument(namer *n, const tc_record *event, const tc_arg **found)
{
    *found = NULL;
    for (uint32_t i = event->arg_count; i > 0 && !*found; i--) {
        const tc_arg *arg = &event->args[i - 1];
        bool matches = has_value(arg);
        if (matches)
            TC_TRY(select_test_symbol(&n->filter, TC_BY_ARGUMENT, arg->name, &matches));
        *found = matches ? arg : NULL;
    }
    return TC_OK;
}

static tc_status add_value(const namer *n, tc_batch *batch, tc_record *event, const tc_arg *arg)
{
    uint8_t digits[JSON_ARG_ROOM];
    tc_bytes value;
    bool is_replaced = false;
    if (tc_arg_has_string(arg)) {
        value = tc_shorten(tc_string_bytes(arg->value.string), MAX_VALUE_SIZE);
        if (value.size < arg->value.string->size)
            tc_found(n->context, TC_FOUND_SHORTENED, event->offset);
    } else {
        const size_t size = (size_t)(json_put_value(digits, arg, &is_replaced) - digits);
        const size_t quote = digits[0] == '"';
        value = (tc_bytes){digits + quote, size - 2 * quote};
    }
    const size_t size = event->name->size + strlen(TC_NAME_SEPARATOR) + value.size;
    tc_string *name = tc_arena_alloc(&batch->arena, sizeof *name + size);
    if (!name)
        return TC_ERR_MEMORY;
    uint8_t *text = (uint8_t *)(name + 1);
    memcpy(text, event->name->bytes, event->name->size);
    memcpy(TC_PUT(text + event->name->size, TC_NAME_SEPARATOR), value.data, value.size);
    *name = (tc_string){.bytes = (const char *)text, .size = (uint32_t)size};
    event->name = name;
    return TC_OK;
}

static tc_status name_job(void *state, tc_job *job)
{
    namer *n = state;
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        tc_record *event = &tc_batch_records(&job->batch)[i];
        const tc_arg *arg = NULL;
        if (tc_is_one_of(event, NAMED_KINDS))
            TC_TRY(find_argument(n, event, &arg));
        if (arg)
            TC_TRY(add_value(n, &job->batch, event, arg));
        n->has_named |= arg != NULL;
    }
    return TC_OK;
}

static tc_status drain(void *state, tc_job *job)
{
    const namer *n = state;
    (void)job;
    if (!n->has_named)
        tc_found(n->context, TC_FOUND_UNUSED_NAME_BY, TC_NOWHERE);
    return TC_END;
}

static void destroy(void *state)
{
    select_filter_free(&((namer *)state)->filter);
    free(state);
}

tc_status select_add_naming(tc_pipeline *pipeline, const tc_selection *selection)
{
    const namer initial = {.context = pipeline->context, .filter = select_filter_new(selection)};
    const tc_stage stage = {
        .run = name_job, .ordered = true, .drain = drain, .destroy = destroy, .is_transient = true};
    return tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial) ? TC_OK : TC_ERR_MEMORY;
}
