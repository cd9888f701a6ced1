#include "writers/perfetto/profile.h"

#include "core/limits.h"
#include "core/number.h"

enum {
    FRAME_ROOM = 128
};

typedef struct module {
    tc_key pid_and_id;
    uint64_t path_iid;
    uint64_t build_id_iid;
} module;

typedef struct mapping {
    uint64_t pid;
    uint64_t start;
    uint64_t size;
    uint64_t module_address;
    uint64_t iid;
} mapping;

typedef struct cached {
    tc_key key;
    uint64_t iid;
} cached;

perfetto_profile perfetto_profile_new(perfetto_sequence *sequence)
{
    return (perfetto_profile){.sequence = sequence,
                              .modules = TC_TABLE_OF(module),
                              .frames = TC_TABLE_OF(cached),
                              .stacks = TC_TABLE_OF(cached)};
}

void perfetto_profile_free(perfetto_profile *profile)
{
    tc_table_free(&profile->modules);
    tc_buffer_free(&profile->mappings);
    tc_buffer_free(&profile->by_address);
    tc_table_free(&profile->frames);
    tc_table_free(&profile->stacks);
}

/* Starts an interned entry under a new iid; *to is where its other fields go. */
static uint8_t *open_entry(perfetto_sequence *sequence, unsigned field, uint64_t *iid, uint8_t **to)
{
    uint8_t *entry = pb_open(tc_buffer_end(&sequence->interned), field);
    *iid = ++sequence->entry_count;
    *to = pb_put_uint(entry, ENTRY_IID, *iid);
    return entry;
}

static void close_entry(perfetto_sequence *sequence, uint8_t *entry, uint8_t *to)
{
    tc_buffer_end_at(&sequence->interned, pb_close(entry, to));
}

static void intern_module(perfetto_sequence *sequence, const tc_string *path,
                          const tc_string *build_id, module *interned)
{
    interned->path_iid = perfetto_intern_text(sequence, INTERNED_MAPPING_PATH, path);
    uint8_t *to;
    uint8_t *entry = open_entry(sequence, INTERNED_BUILD_ID, &interned->build_id_iid, &to);
    close_entry(sequence, entry, pb_put_bytes(to, ENTRY_TEXT, build_id->bytes, build_id->size));
}

/* `of` is NULL for a module that was not declared. */
static uint64_t intern_mapping(perfetto_sequence *sequence, const module *of, uint64_t start,
                               uint64_t size)
{
    static const tc_string unknown_path = TC_STRING("unknown");
    module unknown;
    if (!of) {
        intern_module(sequence, &unknown_path, &tc_empty_string, &unknown);
        of = &unknown;
    }
    uint64_t iid = 0;
    uint8_t *to;
    uint8_t *entry = open_entry(sequence, INTERNED_MAPPING, &iid, &to);
    to = pb_put_uint(pb_put_uint(to, MAPPING_BUILD_ID, of->build_id_iid), MAPPING_PATH,
                     of->path_iid);
    to = pb_put_uint(pb_put_uint(to, MAPPING_START, start), MAPPING_END, start + size);
    close_entry(sequence, entry, to);
    return iid;
}

static tc_status add_module(perfetto_profile *profile, const tc_record *record)
{
    module *added =
        tc_table_get(&profile->modules, (tc_key){record->thread.pid, record->as.module.id});
    if (!added)
        return TC_ERR_MEMORY;
    if (profile->modules.count > TC_MAX_MAPPINGS)
        return tc_fail_limit(profile->sequence->context, record->offset, TC_MAX_MAPPINGS,
                             "modules");
    intern_module(profile->sequence, record->name, record->as.module.build_id, added);
    return TC_OK;
}

_Static_assert(TC_MAX_MAPPINGS <= UINT16_MAX + 1, "an index must fit in by_address");

static mapping *mapping_at(const perfetto_profile *profile, size_t place)
{
    return &TC_ITEMS(mapping, &profile->mappings)[TC_ITEMS(uint16_t, &profile->by_address)[place]];
}

/* How many mappings start at or before this address. */
static size_t mappings_up_to(const perfetto_profile *profile, uint64_t pid, uint64_t address)
{
    size_t low = 0;
    for (size_t high = TC_ITEM_COUNT(mapping, &profile->mappings); low < high;) {
        const size_t middle = low + (high - low) / 2;
        const mapping *m = mapping_at(profile, middle);
        if (m->pid < pid || (m->pid == pid && m->start <= address))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static tc_status add_mapping(perfetto_profile *profile, const tc_record *record)
{
    const tc_mapping *given = record->as.mapping;
    const uint64_t pid = record->thread.pid;
    const module *of = tc_table_find(&profile->modules, (tc_key){pid, given->module});
    const mapping added = {pid, given->start, given->size, given->module_address,
                           intern_mapping(profile->sequence, of, given->start, given->size)};
    const size_t count = TC_ITEM_COUNT(mapping, &profile->mappings);
    const size_t place = mappings_up_to(profile, pid, given->start);
    mapping *before = place > 0 ? mapping_at(profile, place - 1) : NULL;
    if (before && before->pid == pid && before->start == given->start) {
        *before = added;
        return TC_OK;
    }
    if (count == TC_MAX_MAPPINGS)
        return tc_fail_limit(profile->sequence->context, record->offset, TC_MAX_MAPPINGS,
                             "mappings");
    TC_TRY(tc_buffer_append(&profile->mappings, &added, sizeof added));
    if (!tc_buffer_push(&profile->by_address, sizeof(uint16_t)))
        return TC_ERR_MEMORY;
    uint16_t *indexes = TC_ITEMS(uint16_t, &profile->by_address);
    memmove(indexes + place + 1, indexes + place, (count - place) * sizeof *indexes);
    indexes[place] = (uint16_t)count;
    return TC_OK;
}

static uint64_t unknown_mapping(perfetto_profile *profile)
{
    if (profile->unknown_mapping == 0)
        profile->unknown_mapping = intern_mapping(profile->sequence, NULL, 0, 0);
    return profile->unknown_mapping;
}

/* A frame as its mapping's iid and its place in that module, or as 0 and a hash of its name. */
static tc_key locate(perfetto_profile *profile, uint64_t pid, const tc_arg *frame)
{
    if (frame->type == TC_ARG_STRING)
        return (tc_key){0, tc_name_key(frame->value.string)};
    const uint64_t address = frame->value.u;
    const size_t place = mappings_up_to(profile, pid, address);
    const mapping *m = place > 0 ? mapping_at(profile, place - 1) : NULL;
    if (m && m->pid == pid && address - m->start < m->size)
        return (tc_key){m->iid, address - m->start + m->module_address};
    return (tc_key){unknown_mapping(profile), address};
}

/* An address is its own name, so that frames are told apart before they are symbolised. */
static uint64_t intern_frame(perfetto_profile *profile, const tc_arg *frame, tc_key place)
{
    perfetto_sequence *sequence = profile->sequence;
    uint8_t text[2 + TC_NUMBER_ROOM] = "0x";
    tc_string name = {.bytes = (const char *)text,
                      .size = (uint32_t)(tc_put_hex(text + 2, place.second) - text)};
    if (frame->type == TC_ARG_STRING) {
        name = *frame->value.string;
        place = (tc_key){unknown_mapping(profile), 0};
    }
    const uint64_t name_iid = perfetto_intern_text(sequence, INTERNED_FUNCTION_NAME, &name);
    uint64_t iid = 0;
    uint8_t *to;
    uint8_t *entry = open_entry(sequence, INTERNED_FRAME, &iid, &to);
    to = pb_put_uint(pb_put_uint(to, FRAME_FUNCTION_NAME, name_iid), FRAME_MAPPING, place.first);
    close_entry(sequence, entry, pb_put_uint(to, FRAME_RELATIVE_PC, place.second));
    return iid;
}

/* Interns the frames, and gives two hashes of their iids as the key of the stack. */
static tc_status intern_frames(perfetto_profile *profile, const tc_record *backtrace, tc_key *stack)
{
    if (profile->frames.count + backtrace->arg_count > PERFETTO_CACHE_SIZE)
        tc_table_free(&profile->frames);
    *stack = (tc_key){0, backtrace->arg_count};
    for (uint32_t i = 0; i < backtrace->arg_count; i++) {
        const tc_key place = locate(profile, backtrace->thread.pid, &backtrace->args[i]);
        cached *frame = tc_table_get(&profile->frames, place);
        if (!frame)
            return TC_ERR_MEMORY;
        if (frame->iid == 0)
            frame->iid = intern_frame(profile, &backtrace->args[i], place);
        *stack = (tc_key){tc_hash_word(stack->first, frame->iid),
                          tc_hash_word(stack->second, ~frame->iid)};
    }
    return TC_OK;
}

static tc_status intern_stack(perfetto_profile *profile, const tc_record *backtrace, uint64_t *iid)
{
    tc_key key;
    TC_TRY(intern_frames(profile, backtrace, &key));
    if (profile->stacks.count >= PERFETTO_CACHE_SIZE)
        tc_table_free(&profile->stacks);
    cached *stack = tc_table_get(&profile->stacks, key);
    if (!stack)
        return TC_ERR_MEMORY;
    if (stack->iid == 0) {
        uint8_t *to;
        uint8_t *entry = open_entry(profile->sequence, INTERNED_CALLSTACK, &stack->iid, &to);
        for (uint32_t i = backtrace->arg_count; i-- > 0;) {
            const tc_key place = locate(profile, backtrace->thread.pid, &backtrace->args[i]);
            const cached *frame = tc_table_find(&profile->frames, place);
            to = pb_put_uint(to, CALLSTACK_FRAME, frame->iid);
        }
        close_entry(profile->sequence, entry, to);
    }
    *iid = stack->iid;
    return TC_OK;
}

static tc_status put_sample(perfetto_profile *profile, const tc_record *backtrace, uint8_t **end)
{
    uint64_t stack = 0;
    if (backtrace->arg_count > 0)
        TC_TRY(intern_stack(profile, backtrace, &stack));
    uint8_t *sample =
        pb_open(perfetto_put_time(profile->sequence, *end, backtrace->time), PACKET_PERF_SAMPLE);
    uint8_t *to = pb_put_uint(sample, SAMPLE_PID, backtrace->thread.pid);
    to = pb_put_uint(to, SAMPLE_TID, backtrace->thread.tid);
    if (stack)
        to = pb_put_uint(to, SAMPLE_CALLSTACK, stack);
    /* Perfetto v47 draws this as a counter even where it is absent. */
    to = pb_put_uint(to, SAMPLE_TIMEBASE_COUNT, ++profile->sample_count);
    *end = pb_close(sample, pb_put_uint(to, SAMPLE_CPU_MODE, CPU_MODE_USER));
    return TC_OK;
}

tc_status perfetto_write_profile(perfetto_profile *profile, const tc_record *record)
{
    const size_t build_id_size = record->kind == TC_MODULE ? record->as.module.build_id->size : 0;
    uint8_t *packet = perfetto_open_packet(
        profile->sequence, ((size_t)record->arg_count + 1) * FRAME_ROOM +
                               TC_TEXT_GROWTH * (tc_text_size(record) + build_id_size));
    if (!packet)
        return TC_ERR_MEMORY;
    uint8_t *to = packet;
    if (record->kind == TC_BACKTRACE) {
        TC_TRY(put_sample(profile, record, &to));
    } else {
        to = perfetto_put_sequence(to);
        TC_TRY(record->kind == TC_MODULE ? add_module(profile, record)
                                         : add_mapping(profile, record));
    }
    perfetto_close_packet(profile->sequence, packet, to);
    return TC_OK;
}
