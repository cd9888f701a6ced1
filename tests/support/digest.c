#include "tests/support/digest.h"

#include "tests/support/random.h"

#define MIX(digest, ...)                                                                           \
    mix_words(digest, (const uint64_t[]){__VA_ARGS__},                                             \
              sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static uint64_t mix_words(uint64_t digest, const uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t state = digest ^ words[i];
        digest = tc_random(&state);
    }
    return digest;
}

uint64_t tc_digest_bytes(uint64_t digest, tc_bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        digest = (digest + bytes.data[i] + 1) * UINT64_C(0x100000001b3);
    return digest;
}

static uint64_t of_text(const tc_string *text)
{
    return tc_digest_bytes(0, tc_string_bytes(text));
}

static uint64_t of_sched(const tc_sched *sched)
{
    return MIX(0, sched->next.pid, sched->next.tid, sched->cpu, sched->state, sched->has_priorities,
               sched->priority, sched->next_priority);
}

static uint64_t of_mapping(const tc_mapping *mapping)
{
    return MIX(0, mapping->start, mapping->size, mapping->module_address, mapping->module,
               mapping->flags);
}

static uint64_t of_details(const tc_record *record)
{
    switch (record->kind) {
    case TC_INSTANT:
        return record->as.instant.scope;
    case TC_COMPLETE:
        return (uint64_t)record->as.slice.end;
    case TC_CONTEXT_SWITCH:
        return of_sched(&record->as.sched);
    case TC_WAKEUP:
        return record->as.sched.cpu;
    case TC_MODULE:
        return MIX(0, record->as.module.id, of_text(record->as.module.build_id));
    case TC_MAPPING:
        return of_mapping(record->as.mapping);
    case TC_BLOB_EVENT:
    case TC_LARGE_BLOB:
        return record->as.large.size;
    case TC_BLOB:
        return MIX(0, record->as.blob.type, of_text(record->as.blob.payload));
    case TC_USERSPACE_OBJECT:
    case TC_KERNEL_OBJECT:
        return MIX(0, record->as.object.id, record->as.object.type);
    case TC_CLOCK:
        return MIX(0, record->as.clock.ticks_per_second, record->as.clock.wall_time,
                   record->as.clock.has_anchor);
    case TC_BUFFER_FULL:
    case TC_PROVIDER_INFO:
    case TC_PROVIDER_SECTION:
    case TC_PROVIDER_EVENT:
        return MIX(0, record->as.provider.id, record->as.provider.event);
    case TC_BEGIN:
    case TC_END_SLICE:
        return 0;
    default:
        return tc_is_event(record) ? record->as.id : 0;
    }
}

uint64_t tc_digest_meaning(const tc_record *record)
{
    const uint64_t details = of_details(record);
    uint64_t digest = MIX(0, record->kind, (uint64_t)record->time, record->thread.pid,
                          record->thread.tid, of_text(record->category), of_text(record->name));
    for (uint32_t i = 0; i < record->arg_count; i++) {
        const tc_arg *arg = &record->args[i];
        const uint64_t value = tc_arg_has_string(arg) ? of_text(arg->value.string) : arg->value.u;
        digest = MIX(digest, arg->type, of_text(arg->name), value);
    }
    return MIX(digest, details);
}

static uint64_t of_leftovers(const tc_fxt_leftovers *leftovers)
{
    if (!leftovers)
        return 0;
    return MIX(tc_digest_bytes(0, leftovers->spare), leftovers->header_bits,
               leftovers->format_bits);
}

uint64_t tc_digest_spelling(const tc_record *record)
{
    uint64_t digest = MIX(of_leftovers(record->fxt.leftovers), record->fxt.ticks,
                          record->fxt.category_ref, record->fxt.name_ref, record->fxt.thread_ref);
    for (uint32_t i = 0; i < record->arg_count; i++) {
        const tc_arg *arg = &record->args[i];
        digest =
            MIX(digest, arg->fxt.name_ref, arg->fxt.value_ref, of_leftovers(arg->fxt_leftovers));
    }
    if (record->kind == TC_COMPLETE)
        return MIX(digest, record->fxt.end_ticks);
    if (record->kind == TC_INSTANT)
        return MIX(digest, record->as.instant.fxt_has_scope);
    return record->kind == TC_CONTEXT_SWITCH ? MIX(digest, record->as.sched.fxt_next_ref) : digest;
}
