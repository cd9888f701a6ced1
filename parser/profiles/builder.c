#include "parser/profiles/builder.h"

#include "core/held.h"
#include "core/text.h"
#include "core/text_store.h"

#include <inttypes.h>
#include <stdio.h>

void profile_builder_free(profile_builder *b)
{
    tc_buffer_free(&b->args);
    tc_arena_free(&b->loose);
    tc_arena_free(&b->kept);
    tc_buffer_free(&b->scratch);
}

void profile_found(profile_builder *b, tc_finding finding)
{
    tc_report_add_on_line(&b->context->report, finding, b->offset, b->line);
}

void profile_found_about(profile_builder *b, tc_finding finding, const char *topic)
{
    if (b->is_in_events)
        finding = TC_FOUND_FAULTY_PROFILE;
    profile_found(b, finding);
    tc_report_add_topic(&b->context->report, finding, b->offset, tc_text_of(topic));
}

static TC_COLD tc_status copy_name(profile_builder *b, tc_bytes text, profile_life life,
                                   const tc_string **name)
{
    const bool is_kept = life == PROFILE_FOR_GOOD;
    b->has_loose |= !is_kept;
    b->kept_size += is_kept ? sizeof **name + text.size : 0;
    if (b->kept_size > TC_MAX_STRING_BYTES)
        return tc_fail_limit(b->context, b->offset, TC_MAX_STRING_BYTES,
                             "bytes in the names of stack frames");
    tc_string *copy = tc_arena_alloc(is_kept ? &b->kept : &b->loose, sizeof *copy + text.size);
    if (!copy)
        return TC_ERR_MEMORY;
    *copy = (tc_string){.bytes = memcpy(copy + 1, text.data, text.size), (uint32_t)text.size};
    *name = copy;
    return is_kept ? tc_store_text(b->context, copy) : TC_OK;
}

tc_status profile_make_name(profile_builder *b, tc_bytes text, profile_life life,
                            const tc_string **name)
{
    if (TC_UNLIKELY(text.size > TC_MAX_FUNCTION_SIZE)) {
        profile_found(b, TC_FOUND_SHORTENED);
        text = tc_shorten(text, TC_MAX_FUNCTION_SIZE);
    }
    TC_TRY(tc_symbols_intern(&b->context->symbols, text, name));
    return TC_LIKELY(*name) ? TC_OK : copy_name(b, text, life, name);
}

tc_status profile_make_frame(profile_builder *b, tc_bytes function, tc_site site, profile_life life,
                             profile_frame *frame)
{
    if (site.file.size > TC_MAX_SITE_PATH_SIZE || site.module.size > TC_MAX_SITE_PATH_SIZE)
        profile_found(b, TC_FOUND_SHORTENED);
    TC_TRY(profile_make_name(b, function, life, &frame->function));
    TC_TRY(tc_pack_site(site, &b->scratch));
    return profile_make_name(b, tc_buffer_bytes(&b->scratch), life, &frame->site);
}

tc_status profile_make_type(profile_builder *b, tc_bytes name, tc_bytes unit, profile_life life,
                            const tc_string **type)
{
    TC_TRY(tc_spell_weight_type(name, unit, &b->scratch));
    return profile_make_name(b, tc_buffer_bytes(&b->scratch), life, type);
}

tc_status profile_make_placeholder(profile_builder *b, const char *kind, uint64_t id,
                                   profile_frame *frame)
{
    char text[3 * TC_SLACK] = {0};
    (void)snprintf(text, sizeof text - TC_SLACK, "<%s %" PRId64 ">", kind, (int64_t)id);
    frame->site = &tc_empty_string;
    return profile_make_name(b, tc_text_of(text), PROFILE_FOR_SAMPLE, &frame->function);
}

tc_status profile_add_weight(profile_builder *b, const tc_string *type, int64_t weight)
{
    const tc_arg arg = {type, .value.i = weight, .type = TC_ARG_WEIGHT};
    return tc_buffer_append(&b->args, &arg, sizeof arg);
}

void profile_drop_sample(profile_builder *b)
{
    b->args.size = b->text_size = 0;
    if (b->has_loose)
        tc_arena_reset(&b->loose);
    b->is_too_deep = b->has_loose = false;
}

tc_status profile_move_to_batch(profile_builder *b, const tc_string **string)
{
    if (!tc_string_lasts(*string))
        *string = tc_batch_string(b->batch, (*string)->bytes, (*string)->size);
    return *string ? TC_OK : TC_ERR_MEMORY;
}

static TC_COLD tc_status move_strings(profile_builder *b, tc_record *sample, tc_arg *args)
{
    for (uint32_t i = 0; i < sample->arg_count; i++) {
        TC_TRY(profile_move_to_batch(b, &args[i].name));
        if (tc_arg_has_string(&args[i]))
            TC_TRY(profile_move_to_batch(b, &args[i].value.string));
    }
    return profile_move_to_batch(b, &sample->name);
}

tc_status profile_finish_sample(profile_builder *b, const tc_record *sample)
{
    tc_arg *args = tc_arena_alloc(&b->batch->arena, b->args.size);
    tc_record *added = args ? tc_batch_push(b->batch) : NULL;
    if (!added)
        return TC_ERR_MEMORY;
    if (b->is_too_deep)
        tc_found(b->context, TC_FOUND_DEEP_STACK, sample->offset);
    *added = *sample;
    added->args = b->args.size ? memcpy(args, b->args.data, b->args.size) : args;
    added->arg_count = (uint32_t)TC_ITEM_COUNT(tc_arg, &b->args);
    if (TC_UNLIKELY(b->has_loose))
        TC_TRY(move_strings(b, added, args));
    b->batch_text_size += b->text_size + b->args.size;
    profile_drop_sample(b);
    return TC_OK;
}

tc_status profile_add_name(profile_builder *b, uint8_t type, tc_thread thread,
                           const tc_string *name)
{
    static const tc_string process = TC_STRING("process");
    const bool is_thread = type == TC_OBJECT_THREAD;
    tc_arg *pid = tc_arena_alloc(&b->batch->arena, sizeof *pid);
    if (!pid)
        return TC_ERR_MEMORY;
    *pid = (tc_arg){&process, .value.u = thread.pid, .type = TC_ARG_KOID};
    tc_record object = tc_record_of(TC_KERNEL_OBJECT);
    object.offset = b->offset;
    object.thread = (tc_thread){thread.pid, is_thread ? thread.tid : 0};
    object.name = name;
    TC_TRY(profile_move_to_batch(b, &object.name));
    object.args = pid;
    object.arg_count = is_thread;
    object.as.object.type = type;
    object.as.object.id = is_thread ? thread.tid : thread.pid;
    return tc_batch_add(b->batch, &object);
}
