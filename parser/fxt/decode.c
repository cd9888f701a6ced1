/* One function for each row of the format's table. Each returns false for an unknown kind. */
#include "parser/fxt/decode.h"

#include "parser/fxt/args.h"

TC_INLINE void take_end_time(fxt_cursor *cursor, tc_record *record)
{
    fxt_decoder *decoder = cursor->decoder;
    const uint64_t ticks = take_word(cursor);
    record->fxt.end_ticks = ticks;
    if (TC_LIKELY(ticks >= record->fxt.ticks)) {
        record->as.slice.end = time_of(decoder, &decoder->providers->rate, ticks);
        return;
    }
    record->as.slice.end = record->time;
    decoder->findings |= FXT_FOUND(TC_FOUND_END_BEFORE_START);
}

/* Fuchsia adds this word to instants, although the format does not list it. */
TC_INLINE void take_scope(fxt_cursor *cursor, tc_record *record)
{
    if (cursor->left == 0 || tc_load_word(cursor->at, cursor->big_endian) > TC_SCOPE_GLOBAL)
        return;
    record->as.instant.scope = (uint8_t)take_word(cursor);
    record->as.instant.fxt_has_scope = true;
}

TC_INLINE bool decode_event(fxt_cursor *cursor, tc_record *record)
{
    const uint64_t kind = take_field(cursor, FXT_KIND);
    if (kind > TC_FLOW_END)
        return false;
    const bool has_extra_word =
        TC_KIND(kind) & ~(TC_KIND(TC_INSTANT) | TC_KIND(TC_BEGIN) | TC_KIND(TC_END_SLICE));
    record->kind = (uint8_t)kind;
    take_time(cursor, record);
    record->thread = take_thread(cursor, FXT_EVENT_THREAD, &record->fxt.thread_ref);
    take_category(cursor, FXT_EVENT_CATEGORY, record);
    take_name(cursor, FXT_EVENT_NAME, record);
    take_args(cursor, FXT_EVENT_ARGS, has_extra_word ? TC_WORD : 0, record);
    if (kind == TC_COMPLETE)
        take_end_time(cursor, record);
    else if (has_extra_word)
        record->as.id = take_word(cursor);
    else if (kind == TC_INSTANT)
        take_scope(cursor, record);
    return true;
}

TC_INLINE void decode_old_switch(fxt_cursor *cursor, tc_record *record)
{
    tc_sched *sched = &record->as.sched;
    sched->has_priorities = true;
    sched->cpu = (uint16_t)take_field(cursor, FXT_OLD_CPU);
    sched->state = (uint8_t)take_field(cursor, FXT_OLD_STATE);
    sched->priority = (uint8_t)take_field(cursor, FXT_OLD_PRIORITY);
    sched->next_priority = (uint8_t)take_field(cursor, FXT_OLD_NEXT_PRIORITY);
    record->thread = take_thread(cursor, FXT_OLD_THREAD, &record->fxt.thread_ref);
    sched->next = take_thread(cursor, FXT_OLD_NEXT_THREAD, &sched->fxt_next_ref);
}

TC_INLINE bool decode_scheduling(fxt_cursor *cursor, tc_record *record)
{
    const uint64_t kind = take_field(cursor, FXT_SCHED_KIND);
    if (kind > FXT_WAKEUP)
        return false;
    record->kind = kind == FXT_WAKEUP ? TC_WAKEUP : TC_CONTEXT_SWITCH;
    take_time(cursor, record);
    if (kind == FXT_OLD_SWITCH) {
        decode_old_switch(cursor, record);
        return true;
    }
    record->as.sched.cpu = (uint16_t)take_field(cursor, FXT_SCHED_CPU);
    record->thread = (tc_thread){TC_NO_PID, take_word(cursor)};
    if (kind == FXT_SWITCH) {
        record->as.sched.state = (uint8_t)take_field(cursor, FXT_SCHED_STATE);
        record->as.sched.next = (tc_thread){TC_NO_PID, take_word(cursor)};
    }
    take_args(cursor, FXT_SCHED_ARGS, 0, record);
    return true;
}

static bool decode_metadata(fxt_cursor *cursor, tc_record *record)
{
    const uint64_t kind = take_field(cursor, FXT_KIND);
    record->as.provider.id = (uint32_t)take_field(cursor, FXT_PROVIDER_ID);
    switch (kind) {
    case FXT_PROVIDER_INFO:
        record->kind = TC_PROVIDER_INFO;
        record->name = take_text(cursor, take_field(cursor, FXT_PROVIDER_NAME_SIZE));
        return true;
    case FXT_PROVIDER_SECTION:
        record->kind = TC_PROVIDER_SECTION;
        return true;
    case FXT_PROVIDER_EVENT:
        record->as.provider.event = (uint8_t)take_field(cursor, FXT_PROVIDER_EVENT_ID);
        record->kind = TC_PROVIDER_EVENT;
        if (record->as.provider.event == FXT_BUFFER_FULL) {
            record->kind = TC_BUFFER_FULL;
            cursor->decoder->findings |= FXT_FOUND(TC_FOUND_BUFFER_FULL);
        }
        return true;
    default:
        return false;
    }
}

/* Jane Street's writer adds two words: a tick count, and the wall-clock time at it. */
static bool decode_initialization(fxt_cursor *cursor, tc_record *record)
{
    fxt_decoder *decoder = cursor->decoder;
    const uint64_t ticks_per_second = take_word(cursor);
    record->kind = TC_CLOCK;
    record->as.clock.ticks_per_second = ticks_per_second;
    if (ticks_per_second == 0)
        decoder->findings |= FXT_FOUND(TC_FOUND_ZERO_TICK_RATE);
    if (cursor->left != (size_t)2 * TC_WORD)
        return true;
    const tc_tick_rate rate =
        ticks_per_second ? tc_tick_rate_of(ticks_per_second) : decoder->providers->rate;
    record->fxt.ticks = take_word(cursor);
    record->time = time_of(decoder, &rate, record->fxt.ticks);
    record->as.clock.wall_time = take_word(cursor);
    record->as.clock.has_anchor = true;
    return true;
}

static bool decode_string(fxt_cursor *cursor, tc_record *record)
{
    record->kind = TC_STRING_SLOT;
    record->fxt.name_ref = (uint16_t)take_field(cursor, FXT_STRING_SLOT);
    record->name = take_text(cursor, take_field(cursor, FXT_STRING_SIZE));
    return true;
}

static bool decode_thread(fxt_cursor *cursor, tc_record *record)
{
    record->kind = TC_THREAD_SLOT;
    record->fxt.thread_ref = (uint8_t)take_field(cursor, FXT_THREAD_SLOT);
    record->thread.pid = take_word(cursor);
    record->thread.tid = take_word(cursor);
    return true;
}

static bool decode_blob(fxt_cursor *cursor, tc_record *record)
{
    record->kind = TC_BLOB;
    record->as.blob.type = (uint8_t)take_field(cursor, FXT_BLOB_TYPE);
    take_name(cursor, FXT_BLOB_NAME, record);
    record->as.blob.payload = take_text(cursor, take_field(cursor, FXT_BLOB_SIZE));
    return true;
}

static bool decode_userspace_object(fxt_cursor *cursor, tc_record *record)
{
    const uint8_t slot = (uint8_t)take_field(cursor, FXT_OBJECT_PROCESS);
    record->kind = TC_USERSPACE_OBJECT;
    record->as.object.id = take_word(cursor);
    record->fxt.thread_ref = slot;
    record->thread.pid = slot ? thread_in_slot(cursor->decoder, slot).pid : take_word(cursor);
    take_name(cursor, FXT_OBJECT_NAME, record);
    take_args(cursor, FXT_OBJECT_ARGS, 0, record);
    return true;
}

static bool decode_kernel_object(fxt_cursor *cursor, tc_record *record)
{
    const uint64_t id = take_word(cursor);
    record->kind = TC_KERNEL_OBJECT;
    record->as.object.id = id;
    record->as.object.type = (uint8_t)take_field(cursor, FXT_OBJECT_TYPE);
    take_name(cursor, FXT_OBJECT_NAME, record);
    take_args(cursor, FXT_OBJECT_ARGS, 0, record);
    if (record->as.object.type == TC_OBJECT_PROCESS) {
        record->thread.pid = id;
    } else if (record->as.object.type == TC_OBJECT_THREAD) {
        const tc_arg *process = tc_find_integer_arg(record, "process");
        record->thread = (tc_thread){process ? process->value.u : TC_NO_PID, id};
    }
    return true;
}

static bool decode_log(fxt_cursor *cursor, tc_record *record)
{
    record->kind = TC_LOG;
    take_time(cursor, record);
    record->thread = take_thread(cursor, FXT_LOG_THREAD, &record->fxt.thread_ref);
    record->name = take_text(cursor, take_field(cursor, FXT_LOG_SIZE));
    return true;
}

static void decode_module(fxt_cursor *cursor, tc_record *record)
{
    record->kind = TC_MODULE;
    record->as.module.id = (uint16_t)take_field(cursor, FXT_MODULE_ID);
    record->name = take_text(cursor, take_field(cursor, FXT_MODULE_NAME_SIZE));
    record->as.module.build_id = take_text(cursor, take_field(cursor, FXT_MODULE_BUILD_ID_SIZE));
}

static void decode_mapping(fxt_cursor *cursor, tc_record *record)
{
    tc_mapping *mapping = fxt_alloc(cursor->decoder, sizeof *mapping);
    if (!mapping)
        return;
    *mapping = (tc_mapping){.module = (uint16_t)take_field(cursor, FXT_MODULE_ID)};
    mapping->flags = (uint8_t)take_field(cursor, FXT_MAPPING_FLAGS);
    mapping->start = take_word(cursor);
    mapping->size = take_word(cursor);
    mapping->module_address = take_word(cursor);
    record->kind = TC_MAPPING;
    record->as.mapping = mapping;
}

static void decode_backtrace(fxt_cursor *cursor, tc_record *record)
{
    const size_t count = take_field(cursor, FXT_BACKTRACE_FRAMES);
    const uint8_t *words = take_bytes(cursor, count * TC_WORD);
    tc_arg *frames = words ? fxt_alloc(cursor->decoder, count * sizeof *frames) : NULL;
    if (!frames)
        return;
    for (size_t i = 0; i < count; i++) {
        frames[i] = (tc_arg){.name = &tc_empty_string,
                             .value.u = tc_load_word(words + i * TC_WORD, cursor->big_endian),
                             .type = TC_ARG_POINTER};
    }
    record->kind = TC_BACKTRACE;
    record->args = frames;
    record->arg_count = (uint32_t)count;
}

static bool decode_profiler(fxt_cursor *cursor, tc_record *record)
{
    const uint64_t kind = take_field(cursor, FXT_KIND);
    if (kind > FXT_BACKTRACE)
        return false;
    take_time(cursor, record);
    record->thread = take_thread(cursor, FXT_PROFILER_THREAD, &record->fxt.thread_ref);
    if (kind == FXT_MODULE)
        decode_module(cursor, record);
    else if (kind == FXT_MAPPING)
        decode_mapping(cursor, record);
    else
        decode_backtrace(cursor, record);
    return true;
}

static bool decode_rare(fxt_cursor *cursor, uint64_t type, tc_record *record)
{
    static bool (*const decoders[FXT_LARGE])(fxt_cursor *, tc_record *) = {
        [FXT_METADATA] = decode_metadata,
        [FXT_INITIALIZATION] = decode_initialization,
        [FXT_STRING] = decode_string,
        [FXT_THREAD] = decode_thread,
        [FXT_BLOB] = decode_blob,
        [FXT_USERSPACE_OBJECT] = decode_userspace_object,
        [FXT_KERNEL_OBJECT] = decode_kernel_object,
        [FXT_LOG] = decode_log,
        [FXT_PROFILER] = decode_profiler,
    };
    return decoders[type] && decoders[type](cursor, record);
}

static size_t keep_unknown(fxt_decoder *decoder, tc_bytes bytes, tc_record *record)
{
    decoder->findings = FXT_FOUND(TC_FOUND_UNKNOWN_RECORD);
    *record = tc_record_of(TC_UNKNOWN);
    record->as.blob.payload = fxt_view_string(decoder, bytes.data, bytes.size);
    return bytes.size;
}

TC_INLINE fxt_cursor cursor_after_header(fxt_decoder *decoder, tc_bytes bytes, uint64_t header,
                                         bool big_endian)
{
    return (fxt_cursor){.decoder = decoder,
                        .at = bytes.data + TC_WORD,
                        .left = bytes.size - TC_WORD,
                        .header = header & ~(fxt_mask(FXT_TYPE) | fxt_mask(FXT_WORDS)),
                        .big_endian = big_endian};
}

TC_INLINE size_t finish(const fxt_cursor *cursor, bool is_known, tc_bytes bytes, tc_record *record)
{
    if (TC_UNLIKELY(!is_known))
        return keep_unknown(cursor->decoder, bytes, record);
    if (TC_UNLIKELY(cursor->overrun))
        cursor->decoder->findings |= FXT_MALFORMED;
    else
        record->fxt.leftovers = take_leftovers(cursor);
    return bytes.size;
}

/* Takes the fields that a large blob's second word describes, and returns its reserved bits. */
static uint64_t take_large_blob_fields(fxt_cursor *cursor, uint64_t form, tc_record *record)
{
    cursor->header = take_word(cursor);
    record->kind = form == FXT_BLOB_WITH_EVENT ? TC_BLOB_EVENT : TC_LARGE_BLOB;
    take_category(cursor, FXT_LARGE_CATEGORY, record);
    take_name(cursor, FXT_LARGE_NAME, record);
    if (form == FXT_BLOB_WITH_EVENT) {
        take_time(cursor, record);
        record->thread = take_thread(cursor, FXT_LARGE_THREAD, &record->fxt.thread_ref);
        take_args(cursor, FXT_LARGE_ARGS, TC_WORD, record);
    }
    record->as.large.size = take_word(cursor);
    return cursor->header;
}

/* Whether an argument without a usable size has hidden where the payload starts. */
static bool args_lost_framing(const fxt_decoder *decoder, const tc_record *record)
{
    const tc_arg *last = record->arg_count ? &record->args[record->arg_count - 1] : NULL;
    if (!last || last->type != TC_ARG_UNDECODED)
        return false;
    const tc_string *words = last->value.string;
    return words->size == 0 || last->fxt.stands_for > 1 ||
           words->size !=
               TC_WORD * fxt_get(tc_load_word(words->bytes, decoder->big_endian), FXT_WORDS);
}

static size_t decode_large(fxt_decoder *decoder, tc_bytes bytes, uint64_t header, tc_record *record)
{
    const uint64_t size = fxt_record_size(header);
    const uint64_t form = fxt_get(header, FXT_LARGE_FORM);
    if (fxt_get(header, FXT_LARGE_KIND) != FXT_LARGE_BLOB || form > FXT_BLOB_ALONE)
        return keep_unknown(decoder, (tc_bytes){bytes.data, TC_WORD}, record);

    const bool is_whole = size <= bytes.size;
    const tc_bytes visible = {bytes.data, is_whole ? size : bytes.size - bytes.size % TC_WORD};
    fxt_cursor cursor = cursor_after_header(decoder, visible, header, decoder->big_endian);
    const tc_fxt_leftovers leftovers = {
        .header_bits = header & fxt_mask(FXT_LARGE_RESERVED),
        .format_bits = take_large_blob_fields(&cursor, form, record),
    };
    const size_t taken = visible.size - cursor.left;
    if (cursor.overrun || args_lost_framing(decoder, record))
        decoder->findings |= is_whole ? FXT_MALFORMED : FXT_INCOMPLETE;
    else if (record->as.large.size > size - taken)
        decoder->findings |= FXT_MALFORMED;
    else
        record->as.large.fxt_spare_size = size - taken - tc_round_up_to_word(record->as.large.size);
    if (record->as.large.fxt_spare_size)
        decoder->findings |= FXT_FOUND(TC_FOUND_SPARE_WORDS);
    if (leftovers.header_bits || leftovers.format_bits)
        record->fxt.leftovers = fxt_keep_leftovers(decoder, leftovers);
    return taken;
}

/* Everything but whole events and scheduling records, kept out of their way. */
static TC_COLD size_t decode_other(fxt_decoder *decoder, tc_bytes bytes, uint64_t header,
                                   tc_record *record)
{
    const uint64_t type = fxt_get(header, FXT_TYPE);
    const uint64_t size = fxt_record_size(header);
    if (size == 0 || (size > bytes.size && type != FXT_LARGE)) {
        decoder->findings = size == 0 ? FXT_MALFORMED : FXT_INCOMPLETE;
        return 0;
    }
    if (type == FXT_LARGE)
        return decode_large(decoder, bytes, header, record);
    if (header == FXT_MAGIC) {
        record->kind = TC_MAGIC;
        return TC_WORD;
    }
    bytes.size = size;
    fxt_cursor cursor = cursor_after_header(decoder, bytes, header, decoder->big_endian);
    return finish(&cursor, decode_rare(&cursor, type, record), bytes, record);
}

TC_INLINE size_t decode(fxt_decoder *decoder, tc_bytes bytes, bool big_endian, tc_record *record)
{
    tc_record_init(record, TC_UNKNOWN);
    if (TC_UNLIKELY(bytes.size < TC_WORD)) {
        decoder->findings = FXT_INCOMPLETE;
        return 0;
    }
    decoder->findings = 0;
    const uint64_t header = tc_load_word(bytes.data, big_endian);
    const uint64_t type = fxt_get(header, FXT_TYPE);
    const size_t size = TC_WORD * fxt_get(header, FXT_WORDS);
    if (TC_UNLIKELY((type != FXT_EVENT && type != FXT_SCHEDULING) || size == 0 ||
                    size > bytes.size))
        return decode_other(decoder, bytes, header, record);

    bytes.size = size;
    fxt_cursor cursor = cursor_after_header(decoder, bytes, header, big_endian);
    const bool is_known =
        type == FXT_EVENT ? decode_event(&cursor, record) : decode_scheduling(&cursor, record);
    return finish(&cursor, is_known, bytes, record);
}

size_t fxt_decode(fxt_decoder *decoder, tc_bytes bytes, tc_record *record)
{
    return decode(decoder, bytes, decoder->big_endian, record);
}

TC_INLINE void decode_stretch(fxt_decoder *decoder, fxt_stretch *stretch, bool big_endian)
{
    const uint8_t *const start = stretch->bytes.data;
    const size_t size = stretch->bytes.size;
    const size_t limit = stretch->limit;
    const uint64_t offset = stretch->offset;
    tc_record *record = stretch->records;
    uint64_t ticks = stretch->recent_ticks;
    size_t position = 0;
    stretch->has_odd_one = false;
    do {
        const size_t taken =
            decode(decoder, (tc_bytes){start + position, size - position}, big_endian, record);
        record->offset = offset + position;
        if (TC_UNLIKELY(decoder->findings || record->kind >= TC_BLOB_EVENT ||
                        !fxt_times_are_near(record, ticks))) {
            stretch->has_odd_one = true;
            stretch->odd_one_size = taken;
            break;
        }
        ticks = record++->fxt.ticks;
        position += taken;
    } while (position < limit && decoder->text_size < TC_BATCH_TEXT);
    stretch->count = (size_t)(record - stretch->records);
    stretch->size = position;
}

void fxt_decode_stretch(fxt_decoder *decoder, fxt_stretch *stretch)
{
    if (decoder->big_endian)
        decode_stretch(decoder, stretch, true);
    else
        decode_stretch(decoder, stretch, false);
}
