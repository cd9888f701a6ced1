#include "writers/perfetto/profile.h"

#include "core/held.h"
#include "core/limits.h"
#include "core/number.h"

#include <stdlib.h>

enum {
    FRAME_ROOM = 128
};

/* Both are kept strings. */
typedef struct module_names {
    const tc_string *path;
    const tc_string *build_id;
} module_names;

typedef struct module {
    tc_key pid_and_id;
    module_names names;
} module;

typedef struct mapping {
    uint64_t pid;
    uint64_t start;
    uint64_t size;
    uint64_t module_address;
    module_names names; /* as they were when it was mapped */
    uint64_t iid;
    uint64_t stretch; /* the one in which `iid` holds, or 0 */
} mapping;

static const tc_string unknown_path = TC_STRING("unknown");
static const module_names unknown_module = {&unknown_path, &tc_empty_string};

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

static void free_names(perfetto_profile *profile, module_names *names)
{
    profile->names_size -= (names->path ? names->path->size : 0) +
                           (size_t)(names->build_id ? names->build_id->size : 0);
    free(tc_string_memory(names->path));
    free(tc_string_memory(names->build_id));
}

static tc_status keep_names(perfetto_profile *profile, module_names given, uint64_t offset,
                            module_names *kept)
{
    free_names(profile, kept);
    *kept = (module_names){tc_string_keep(given.path), tc_string_keep(given.build_id)};
    if (!kept->path || !kept->build_id)
        return TC_ERR_MEMORY;
    profile->names_size += (size_t)given.path->size + given.build_id->size;
    return profile->names_size <= TC_MAX_STRING_BYTES
               ? TC_OK
               : tc_fail_limit(profile->sequence->context, offset, TC_MAX_STRING_BYTES,
                               "bytes in the names of modules");
}

void perfetto_profile_free(perfetto_profile *profile)
{
    for (size_t i = 0; i < profile->modules.count; i++)
        free_names(profile, &((module *)tc_table_at(&profile->modules, i))->names);
    for (size_t i = 0; i < TC_ITEM_COUNT(mapping, &profile->mappings); i++)
        free_names(profile, &TC_ITEMS(mapping, &profile->mappings)[i].names);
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

static uint64_t intern_mapping(perfetto_sequence *sequence, module_names names, uint64_t start,
                               uint64_t size)
{
    const uint64_t path_iid = perfetto_intern_text(sequence, INTERNED_MAPPING_PATH, names.path);
    uint64_t build_id_iid = 0;
    uint64_t iid = 0;
    uint8_t *to;
    uint8_t *entry = open_entry(sequence, INTERNED_BUILD_ID, &build_id_iid, &to);
    close_entry(sequence, entry,
                pb_put_bytes(to, ENTRY_TEXT, names.build_id->bytes, names.build_id->size));
    entry = open_entry(sequence, INTERNED_MAPPING, &iid, &to);
    to = pb_put_uint(pb_put_uint(to, MAPPING_BUILD_ID, build_id_iid), MAPPING_PATH, path_iid);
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
    return keep_names(profile, (module_names){record->name, record->as.module.build_id},
                      record->offset, &added->names);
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
    const module_names names = of ? of->names : unknown_module;
    mapping added = {.pid = pid,
                     .start = given->start,
                     .size = given->size,
                     .module_address = given->module_address};
    const size_t count = TC_ITEM_COUNT(mapping, &profile->mappings);
    const size_t place = mappings_up_to(profile, pid, given->start);
    mapping *before = place > 0 ? mapping_at(profile, place - 1) : NULL;
    if (before && before->pid == pid && before->start == given->start) {
        added.names = before->names;
        *before = added;
        return keep_names(profile, names, record->offset, &before->names);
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
    return keep_names(profile, names, record->offset, &mapping_at(profile, place)->names);
}

static uint64_t unknown_mapping(perfetto_profile *profile)
{
    if (profile->unknown_mapping == 0)
        profile->unknown_mapping = intern_mapping(profile->sequence, unknown_module, 0, 0);
    return profile->unknown_mapping;
}

static mapping *mapping_of(const perfetto_profile *profile, uint64_t pid, uint64_t address)
{
    const size_t place = mappings_up_to(profile, pid, address);
    mapping *m = place > 0 ? mapping_at(profile, place - 1) : NULL;
    return m && m->pid == pid && address - m->start < m->size ? m : NULL;
}

/* Gives each mapping that a backtrace needs a packet, unless this stretch has had one. */
static tc_status intern_mappings(perfetto_profile *profile, const tc_record *backtrace)
{
    perfetto_sequence *sequence = profile->sequence;
    for (uint32_t i = 0; i < backtrace->arg_count; i++) {
        const tc_arg *frame = &backtrace->args[i];
        mapping *m = frame->type == TC_ARG_STRING
                         ? NULL
                         : mapping_of(profile, backtrace->thread.pid, frame->value.u);
        if (!m || m->stretch == sequence->stretch)
            continue;
        uint8_t *packet = perfetto_open_packet(
            sequence, TC_TEXT_GROWTH * (size_t)m->names.path->size + m->names.build_id->size);
        if (!packet)
            return TC_ERR_MEMORY;
        m->iid = intern_mapping(sequence, m->names, m->start, m->size);
        sequence->repeated_size += m->stretch ? sequence->interned.size : 0;
        m->stretch = sequence->stretch;
        perfetto_close_packet(sequence, packet, perfetto_put_sequence(packet));
    }
    return TC_OK;
}

/* A frame as its mapping's iid and its place in that module, or as 0 and a hash of its name. */
static tc_key locate(perfetto_profile *profile, uint64_t pid, const tc_arg *frame)
{
    if (frame->type == TC_ARG_STRING)
        return (tc_key){0, tc_name_key(frame->value.string)};
    const uint64_t address = frame->value.u;
    const mapping *m = mapping_of(profile, pid, address);
    if (m)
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

static tc_status write_sample(perfetto_profile *profile, const tc_record *backtrace)
{
    perfetto_sequence *sequence = profile->sequence;
    if (profile->stretch != sequence->stretch) {
        profile->stretch = sequence->stretch;
        profile->unknown_mapping = 0;
        tc_table_free(&profile->frames);
        tc_table_free(&profile->stacks);
    }
    TC_TRY(intern_mappings(profile, backtrace));
    uint8_t *packet =
        perfetto_open_packet(sequence, ((size_t)backtrace->arg_count + 1) * FRAME_ROOM +
                                           TC_TEXT_GROWTH * tc_text_size(backtrace));
    if (!packet)
        return TC_ERR_MEMORY;
    uint8_t *to = packet;
    TC_TRY(put_sample(profile, backtrace, &to));
    /* Which frames an earlier stretch had is forgotten, so all count as repeated. */
    sequence->repeated_size += sequence->stretch > 1 ? sequence->interned.size : 0;
    perfetto_close_packet(sequence, packet, to);
    return TC_OK;
}

tc_status perfetto_write_profile(perfetto_profile *profile, const tc_record *record)
{
    if (record->kind == TC_BACKTRACE)
        return write_sample(profile, record);
    return record->kind == TC_MODULE ? add_module(profile, record) : add_mapping(profile, record);
}
