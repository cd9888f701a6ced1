#include "parser/probes/records.h"

#include "core/hash.h"

#include <stdio.h>

enum {
    MADE_UP_STEP = 1000, /* ns between firings where none has a time */
    OWN_ARGS = 4,        /* function, cpu, stack and output */
};

/* The arguments of one firing. */
typedef struct arg_list {
    tc_arg *args;
    uint32_t count;
    unsigned next_position;
} arg_list;

void probes_report(const probes_builder *builder, tc_finding finding, uint64_t offset,
                   uint64_t line)
{
    tc_report_add_on_line(&builder->context->report, finding, offset, line);
}

void probes_report_notice(const probes_builder *builder, probes_notice notice, uint64_t drops,
                          uint64_t offset, uint64_t line)
{
    if (notice == PROBES_DROPS) {
        probes_report(builder, TC_FOUND_DROPPED, offset, line);
        tc_report_add_amount(&builder->context->report, TC_FOUND_DROPPED, drops);
    } else if (notice == PROBES_TROUBLE) {
        probes_report(builder, TC_FOUND_TRACER_TROUBLE, offset, line);
    } else if (notice == PROBES_SKIPPED) {
        probes_report(builder, TC_FOUND_NO_PROBE, offset, line);
    }
}

bool probes_provider_has_pid(tc_bytes provider, uint64_t pid, tc_bytes *name)
{
    if (pid == 0)
        return false;
    for (; pid > 0; pid /= 10, provider.size--) {
        if (provider.size <= 1 || provider.data[provider.size - 1] != '0' + pid % 10)
            return false;
    }
    *name = provider;
    return true;
}

static tc_status copy_text(probes_builder *b, tc_bytes text, const tc_string **string)
{
    *string = text.size ? tc_batch_string(b->batch, text.data, text.size) : &tc_empty_string;
    return *string ? TC_OK : TC_ERR_MEMORY;
}

static tc_status make_name(probes_builder *b, tc_bytes text, const tc_string **name)
{
    *name = tc_batch_name(b->batch, &b->context->symbols, &text, 1);
    return *name ? TC_OK : TC_ERR_MEMORY;
}

static tc_status make_position_name(probes_builder *b, unsigned position, const tc_string **name)
{
    const bool is_cached = position < TC_COUNT_OF(b->positions);
    *name = is_cached ? b->positions[position] : NULL;
    if (*name)
        return TC_OK;
    char text[sizeof "arg4294967295"];
    (void)snprintf(text, sizeof text, "arg%u", position);
    TC_TRY(make_name(b, tc_text_of(text), name));
    if (is_cached && (*name)->symbol)
        b->positions[position] = *name;
    return TC_OK;
}

static bool has_arg(const arg_list *list, tc_bytes name)
{
    for (uint32_t i = 0; i < list->count; i++) {
        if (tc_texts_equal(tc_string_bytes(list->args[i].name), name))
            return true;
    }
    return false;
}

/* Words such as "inf" and hex digits such as "1e5" stay text, as does what would lose digits. */
static bool read_number(tc_bytes text, tc_arg *arg)
{
    tc_bytes digits = text;
    if (tc_drop_start(&digits, "0x")) {
        arg->type = TC_ARG_POINTER;
        return tc_parse_hex(digits, &arg->value.u);
    }
    (void)tc_drop_start(&digits, "-");
    return tc_count_digits(digits) > 0 && tc_number_arg(text, arg) &&
           (arg->type != TC_ARG_DOUBLE || tc_contains(digits, "."));
}

/* A value without a name, or whose name is taken, gets the next free one of arg0, arg1... */
static tc_status add_arg(probes_builder *b, arg_list *list, const probes_value *value)
{
    tc_arg arg = {0};
    if (value->name.size > 0 && !has_arg(list, value->name)) {
        TC_TRY(make_name(b, value->name, &arg.name));
    } else {
        do
            TC_TRY(make_position_name(b, list->next_position++, &arg.name));
        while (has_arg(list, tc_string_bytes(arg.name)));
    }
    if (value->type != PROBES_UNTYPED || !read_number(value->text, &arg)) {
        arg.type = value->type == PROBES_JSON ? TC_ARG_JSON : TC_ARG_STRING;
        TC_TRY(copy_text(b, value->text, &arg.value.string));
    }
    list->args[list->count++] = arg;
    return TC_OK;
}

/* `function` is empty if the event's name has it. */
static tc_status make_args(probes_builder *b, const probes_firing *firing, tc_bytes function,
                           tc_record *event)
{
    const probes_value own[OWN_ARGS] = {
        {tc_text_of("function"), function, PROBES_TEXT},
        {tc_text_of("cpu"), firing->cpu, PROBES_UNTYPED},
        {tc_text_of("stack"), firing->stack, PROBES_TEXT},
        {tc_text_of("output"), firing->output, PROBES_TEXT},
    };
    arg_list list = {.args = tc_arena_alloc(&b->batch->arena,
                                            (firing->value_count + OWN_ARGS) * sizeof(tc_arg))};
    if (!list.args)
        return TC_ERR_MEMORY;
    for (size_t i = 0; i < firing->value_count; i++)
        TC_TRY(add_arg(b, &list, &firing->values[i]));
    for (size_t i = 0; i < OWN_ARGS; i++) {
        if (own[i].text.size > 0)
            TC_TRY(add_arg(b, &list, &own[i]));
    }
    event->args = list.args;
    event->arg_count = list.count;
    return TC_OK;
}

/* A bare "entry" or "done" says nothing without its function, or failing that its provider. */
static tc_status describe_event(probes_builder *b, const probes_firing *firing, tc_record *event)
{
    tc_bytes provider = firing->provider;
    if (firing->has_pid)
        b->known_pid = firing->thread.pid;
    const bool names_pid = probes_provider_has_pid(provider, b->known_pid, &provider);
    event->thread.pid = firing->has_pid || names_pid ? b->known_pid : TC_MADE_UP_ID(1);
    event->thread.tid = firing->has_tid ? firing->thread.tid : TC_MADE_UP_ID(1);
    /* Viewers take a tid to be in one process only. */
    if (!firing->has_tid && firing->has_pid)
        event->thread.tid = firing->thread.pid;
    TC_TRY(make_name(b, provider, &event->category));

    const tc_bytes subject = firing->function.size > 0 ? firing->function : provider;
    if (subject.size > 0 && probes_side_of_word(firing->name) != PROBES_NEITHER) {
        const tc_bytes parts[] = {subject, tc_text_of(":"), firing->name};
        event->name = tc_batch_name(b->batch, &b->context->symbols, parts, TC_COUNT_OF(parts));
        return event->name ? make_args(b, firing, (tc_bytes){0}, event) : TC_ERR_MEMORY;
    }
    TC_TRY(make_name(b, firing->name, &event->name));
    return make_args(b, firing, firing->function, event);
}

static tc_status add_object(probes_builder *b, const tc_record *event, const tc_string *name,
                            uint8_t type)
{
    static const tc_string process = TC_STRING("process");
    tc_record object = tc_record_of(TC_KERNEL_OBJECT);
    object.offset = event->offset;
    object.name = name;
    object.thread.pid = object.as.object.id = event->thread.pid;
    object.as.object.type = type;
    if (type == TC_OBJECT_THREAD) {
        tc_arg *arg = tc_arena_alloc(&b->batch->arena, sizeof *arg);
        if (!arg)
            return TC_ERR_MEMORY;
        *arg = (tc_arg){.name = &process, .value.u = event->thread.pid, .type = TC_ARG_KOID};
        object.args = arg;
        object.arg_count = 1;
        object.thread.tid = object.as.object.id = event->thread.tid;
    }
    return tc_batch_add(b->batch, &object);
}

/* A process goes by the name of its first thread. */
static tc_status name_thread(probes_builder *b, const probes_firing *firing, const tc_record *event)
{
    const tc_thread thread = event->thread;
    const tc_bytes text = firing->thread_name.size > 0 || !tc_is_made_up(thread.tid)
                              ? firing->thread_name
                              : tc_text_of("unknown thread");
    if (text.size == 0)
        return TC_OK;
    const tc_string *name;
    TC_TRY(make_name(b, text, &name));
    const probes_named_thread named = {thread, tc_name_key(name)};
    probes_named_thread *cached = &b->named[thread.tid % PROBES_NAMED_THREADS];
    if (memcmp(cached, &named, sizeof named) == 0)
        return TC_OK;
    *cached = named;
    if (firing->has_pid && thread.pid == thread.tid)
        TC_TRY(add_object(b, event, name, TC_OBJECT_PROCESS));
    return add_object(b, event, name, TC_OBJECT_THREAD);
}

static tc_status add_event(probes_builder *b, const tc_record *event)
{
    b->event_count++;
    return tc_batch_add(b->batch, event);
}

static tc_status add_mark(probes_builder *b, tc_record mark, tc_record_kind kind,
                          const tc_bytes *slices, size_t slice_count)
{
    tc_arg *args = tc_arena_alloc(&b->batch->arena, (mark.arg_count + slice_count) * sizeof *args);
    if (!args)
        return TC_ERR_MEMORY;
    memcpy(args, mark.args, mark.arg_count * sizeof *args);
    for (size_t i = 0; i < slice_count; i++) {
        tc_arg *arg = &args[mark.arg_count++];
        *arg = (tc_arg){.name = &tc_empty_string, .type = TC_ARG_STRING};
        TC_TRY(make_name(b, slices[i], &arg->value.string));
    }
    mark.kind = (uint8_t)kind;
    mark.args = args;
    return add_event(b, &mark);
}

static tc_status add_timed(probes_builder *b, const probes_firing *firing, tc_record *event,
                           const probes_role *role)
{
    b->has_real_times = true;
    event->time = b->latest_time = firing->time;
    if (firing->is_time_rounded)
        probes_report(b, TC_FOUND_ROUNDED_TIME, firing->offset, firing->line);
    if (role->end_count == 0 && role->starts.size == 0)
        return add_event(b, event);
    if (!firing->has_tid)
        probes_report(b, TC_FOUND_NO_THREAD, firing->offset, firing->line);
    event->as.id = firing->line;
    if (role->end_count > 0)
        TC_TRY(add_mark(b, *event, TC_ASYNC_END, role->ends, role->end_count));
    return role->starts.size > 0 ? add_mark(b, *event, TC_ASYNC_BEGIN, &role->starts, 1) : TC_OK;
}

tc_status probes_add_firing(probes_builder *builder, const probes_firing *firing)
{
    tc_record event = tc_record_of(TC_INSTANT);
    probes_role role;
    event.offset = firing->offset;
    builder->firing_count++;
    TC_TRY(describe_event(builder, firing, &event));
    TC_TRY(name_thread(builder, firing, &event));
    probes_find_role(&builder->pairs, tc_string_bytes(event.name), &role);
    if (firing->has_time)
        return add_timed(builder, firing, &event, &role);

    /* It is never paired, since the slice would have a made-up length. */
    probes_report(builder, TC_FOUND_MADE_UP_TIME, firing->offset, firing->line);
    if (!builder->has_real_times)
        builder->latest_time += MADE_UP_STEP;
    event.time = builder->latest_time;
    return add_event(builder, &event);
}
