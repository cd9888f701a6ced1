#include "writers/perfetto/profile.h"

#include "core/held.h"
#include "core/limits.h"
#include "core/sample.h"

#include <stdlib.h>

enum {
    FRAME_ROOM = 256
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

static const tc_string unknown_path = TC_STRING(PERFETTO_UNKNOWN_MODULE);
static const module_names unknown_module = {&unknown_path, &tc_empty_string};

typedef struct cached {
    tc_key key;
    uint64_t iid;
} cached;

perfetto_profile perfetto_profile_new(perfetto_sequence *sequence)
{
    return (perfetto_profile){.sequence = sequence,
                              .modules = TC_TABLE_OF(module),
                              .named_modules = TC_TABLE_OF(cached),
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
    tc_table_free(&profile->named_modules);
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
    for (uint32_t i = 0, count = tc_frame_count(backtrace); i < count; i++) {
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

/* A frame as its mapping's iid and its place in that module, or as 0 and a hash of its name and
 * site. */
static tc_key locate(perfetto_profile *profile, uint64_t pid, const tc_arg *frame)
{
    if (frame->type == TC_ARG_STRING)
        return (tc_key){0, tc_hash_word(tc_hash_word(1, tc_name_key(frame->name)),
                                        tc_name_key(frame->value.string))};
    const uint64_t address = frame->value.u;
    const mapping *m = mapping_of(profile, pid, address);
    if (m)
        return (tc_key){m->iid, address - m->start + m->module_address};
    return (tc_key){unknown_mapping(profile), address};
}

static tc_string text_of(tc_bytes bytes)
{
    return (tc_string){.bytes = (const char *)bytes.data, .size = (uint32_t)bytes.size};
}

static tc_status intern_named_module(perfetto_profile *profile, tc_bytes path, uint64_t *iid)
{
    const tc_key key = {tc_hash_bytes(path.data, path.size), path.size};
    cached *known = tc_table_find(&profile->named_modules, key);
    if (!known && path.size > 0 && profile->named_modules.count < TC_MAX_MAPPINGS) {
        if (!(known = tc_table_add(&profile->named_modules, key)))
            return TC_ERR_MEMORY;
        const tc_string text = text_of(path);
        known->iid =
            intern_mapping(profile->sequence, (module_names){&text, &tc_empty_string}, 0, 0);
    }
    *iid = known ? known->iid : unknown_mapping(profile);
    return TC_OK;
}

static uint8_t *put_unless_zero(uint8_t *to, unsigned field, uint64_t value)
{
    return value ? pb_put_uint(to, field, value) : to;
}

/* An address is its own name, so that frames are told apart before they are symbolised. */
static tc_status intern_frame(perfetto_profile *profile, tc_arg frame, tc_key place, uint64_t *iid)
{
    perfetto_sequence *sequence = profile->sequence;
    const tc_site site = tc_unpack_site(frame.name);
    const tc_string file = text_of(site.file);
    if (frame.type == TC_ARG_STRING) {
        place.second = 0;
        TC_TRY(intern_named_module(profile, site.module, &place.first));
    } else {
        frame.value.u = place.second;
    }
    tc_frame_name_room room;
    const uint64_t name_iid =
        perfetto_intern_text(sequence, INTERNED_FUNCTION_NAME, tc_function_of(&frame, &room));
    const uint64_t file_iid =
        file.size ? perfetto_intern_text(sequence, INTERNED_SOURCE_PATH, &file) : 0;
    uint8_t *to;
    uint8_t *entry = open_entry(sequence, INTERNED_FRAME, iid, &to);
    to = pb_put_uint(pb_put_uint(to, FRAME_FUNCTION_NAME, name_iid), FRAME_MAPPING, place.first);
    to = pb_put_uint(to, FRAME_RELATIVE_PC, place.second);
    to = put_unless_zero(put_unless_zero(to, FRAME_SOURCE_PATH, file_iid), FRAME_LINE, site.line);
    to = put_unless_zero(to, FRAME_OWN_COLUMN, site.column);
    close_entry(sequence, entry, put_unless_zero(to, FRAME_OWN_IS_INLINED, site.is_inlined));
    return TC_OK;
}

/* Interns the frames, and gives two hashes of their iids as the key of the stack. */
static tc_status intern_frames(perfetto_profile *profile, const tc_record *backtrace, tc_key *stack)
{
    const uint32_t count = tc_frame_count(backtrace);
    if (profile->frames.count + count > PERFETTO_CACHE_SIZE)
        tc_table_free(&profile->frames);
    *stack = (tc_key){0, count};
    for (uint32_t i = 0; i < count; i++) {
        const tc_key place = locate(profile, backtrace->thread.pid, &backtrace->args[i]);
        cached *frame = tc_table_get(&profile->frames, place);
        if (!frame)
            return TC_ERR_MEMORY;
        if (frame->iid == 0)
            TC_TRY(intern_frame(profile, backtrace->args[i], place, &frame->iid));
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
        for (uint32_t i = tc_frame_count(backtrace); i-- > 0;) {
            const tc_key place = locate(profile, backtrace->thread.pid, &backtrace->args[i]);
            const cached *frame = tc_table_find(&profile->frames, place);
            to = pb_put_uint(to, CALLSTACK_FRAME, frame->iid);
        }
        close_entry(profile->sequence, entry, to);
    }
    *iid = stack->iid;
    return TC_OK;
}

/* The only samples that v47 shows have no field for them. */
static uint8_t *put_weights(perfetto_sequence *sequence, uint8_t *to, const tc_record *backtrace)
{
    const tc_arg *weight;
    for (uint32_t i = 0; (weight = tc_weight_from_default(backtrace, i)); i++) {
        uint8_t *content = pb_open(to, SAMPLE_OWN_WEIGHT);
        to = perfetto_put_string(sequence, content, PERFETTO_ARG_NAMES, ANNOTATION_NAME_IID,
                                 ANNOTATION_NAME, weight->name);
        to = pb_close(content, pb_put_int(to, ANNOTATION_INT, weight->value.i));
    }
    return to;
}

static tc_status put_sample(perfetto_profile *profile, const tc_record *backtrace, uint8_t **end)
{
    /* Perfetto v47 takes a sample without frames for an error. */
    static const tc_string unnamed = TC_STRING("(unnamed)");
    static const tc_arg frame = {&tc_empty_string, .value.string = &unnamed, .type = TC_ARG_STRING};
    static const tc_record unknown = {.args = &frame, .arg_count = 1};
    uint64_t stack = 0;
    TC_TRY(intern_stack(profile, tc_frame_count(backtrace) > 0 ? backtrace : &unknown, &stack));
    uint8_t *sample =
        pb_open(perfetto_put_time(profile->sequence, *end, backtrace->time), PACKET_PERF_SAMPLE);
    uint8_t *to = pb_put_uint(sample, SAMPLE_PID, backtrace->thread.pid);
    to = pb_put_uint(to, SAMPLE_TID, backtrace->thread.tid);
    to = pb_put_uint(to, SAMPLE_CALLSTACK, stack);
    /* Perfetto v47 draws this as a counter even where it is absent. */
    profile->total_weight += tc_default_weight(backtrace)->value.u;
    to = pb_put_uint(to, SAMPLE_TIMEBASE_COUNT, profile->total_weight);
    to = put_weights(profile->sequence, to, backtrace);
    *end = pb_close(sample, pb_put_uint(to, SAMPLE_CPU_MODE, CPU_MODE_USER));
    return TC_OK;
}

static tc_status write_sample(perfetto_profile *profile, const tc_record *backtrace)
{
    perfetto_sequence *sequence = profile->sequence;
    if (profile->stretch != sequence->stretch) {
        profile->stretch = sequence->stretch;
        profile->unknown_mapping = 0;
        tc_table_free(&profile->named_modules);
        tc_table_free(&profile->frames);
        tc_table_free(&profile->stacks);
    }
    TC_TRY(intern_mappings(profile, backtrace));
    uint8_t *packet =
        perfetto_open_packet(sequence, ((size_t)backtrace->arg_count + 2) * FRAME_ROOM +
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
