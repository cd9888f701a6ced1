#include "passes/sort/pack.h"

#include "core/text_store.h"
#include "core/word.h"

/* A record starts with a tag: its kind, and which parts follow. */
enum {
    KIND_MASK = 0x1f,
    PAIRED_BEGIN = KIND_MASK, /* in place of TC_BEGIN, so that the usual begin takes no more room */
    HAS_THREAD = 0x20,
    HAS_NAMES = 0x40,
    HAS_ARGS = 0x80
};

enum {
    SYMBOL_SIZE = 3,
    SYMBOL_MASK = 0xffffff,
    NO_SYMBOL = 0x7fffff,  /* the size and the text follow */
    PLACE_MARK = 0x800000, /* the other bits, and the next bytes, are a place in the text store */
    PLACE_LOW_BITS = 23,
    PLACE_SIZE = 5,
    RECORD_ROOM = 160, /* for all of a record but its text and arguments */
    ARG_ROOM = 32,
    ARG_TYPE_MASK = 0x1f, /* the rest of that byte is the size of a number, less one */
    ARG_SIZE_SHIFT = 5,
};

_Static_assert((int)SORT_LAST_KIND < (int)KIND_MASK, "each kind that is packed must fit in a tag");
_Static_assert((int)TC_ARG_NOTHING <= (int)ARG_TYPE_MASK, "each type must fit beside a size");
_Static_assert(TC_PLACE_BITS < 8 * PLACE_SIZE, "a place must fit beside its mark");

TC_INLINE unsigned size_of_number(uint64_t value)
{
    return (unsigned)(71 - __builtin_clzll(value | 1)) / 8;
}

TC_INLINE uint64_t load_number(const uint8_t *from, unsigned size)
{
    static const uint64_t masks[] = {0,          0xff,         0xffff,         0xffffff,
                                     0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff,
                                     UINT64_MAX};
    return tc_load_word(from, false) & masks[size];
}

/* A count of bytes and then those bytes, which unlike a varint takes no branches. */
TC_INLINE uint8_t *put_number(uint8_t *to, uint64_t value)
{
    const unsigned size = size_of_number(value);
    *to = (uint8_t)size;
    tc_store_word(to + 1, value, false);
    return to + 1 + size;
}

TC_INLINE uint64_t take_number(const uint8_t **from)
{
    const unsigned size = **from;
    *from += 1 + size;
    return load_number(*from - size, size);
}

/* Two numbers share a count. Each count has to be loaded before the next can be found, and that
 * chain is what unpacking waits for. */
TC_INLINE uint8_t *put_pair(uint8_t *to, uint64_t first, uint64_t second)
{
    const unsigned first_size = size_of_number(first);
    const unsigned second_size = size_of_number(second);
    *to = (uint8_t)(first_size | second_size << 4);
    tc_store_word(to + 1, first, false);
    tc_store_word(to + 1 + first_size, second, false);
    return to + 1 + first_size + second_size;
}

TC_INLINE void take_pair(const uint8_t **from, uint64_t *first, uint64_t *second)
{
    const uint8_t *at = *from;
    const unsigned first_size = *at & 0xfU;
    const unsigned second_size = *at >> 4;
    *from = at + 1 + first_size + second_size;
    *first = load_number(at + 1, first_size);
    *second = load_number(at + 1 + first_size, second_size);
}

/* Small differences of either sign become small numbers. */
TC_INLINE uint64_t zigzag(uint64_t difference)
{
    return difference << 1 ^ (0 - (difference >> 63));
}

TC_INLINE uint64_t unzigzag(uint64_t number)
{
    return number >> 1 ^ (0 - (number & 1));
}

/* Room is made for each record without its text, which few have. */
typedef struct target {
    tc_buffer *packed;
    size_t record_room;
    bool has_failed;
} target;

/* It may move the buffer. */
static TC_COLD uint8_t *put_text(target *into, uint8_t *to, const tc_string *string)
{
    if (string->place) {
        const uint64_t high = string->place >> PLACE_LOW_BITS << 8 * SYMBOL_SIZE;
        tc_store_word(to, (string->place & NO_SYMBOL) | PLACE_MARK | high, false);
        return to + PLACE_SIZE;
    }
    tc_buffer_end_at(into->packed, to);
    if (tc_buffer_reserve(into->packed, into->record_room + string->size) != TC_OK) {
        into->has_failed = true;
        return to;
    }
    to = tc_buffer_end(into->packed);
    tc_store_word(to, NO_SYMBOL, false);
    to = put_number(to + SYMBOL_SIZE, string->size);
    memcpy(to, string->bytes, string->size);
    return to + string->size;
}

TC_INLINE uint8_t *put_string(target *into, uint8_t *to, const tc_string *string)
{
    const uint32_t symbol = string->symbol;
    if (TC_UNLIKELY(!symbol && string->size > 0))
        return put_text(into, to, string);
    tc_store_word(to, symbol, false);
    return to + SYMBOL_SIZE;
}

TC_INLINE uint8_t *put_sched(uint8_t *to, const tc_sched *sched)
{
    to = put_pair(to, sched->next.pid, sched->next.tid);
    memcpy(to, &sched->cpu, sizeof sched->cpu);
    to[2] = (uint8_t)(sched->state << 1 | sched->has_priorities);
    to[3] = sched->priority;
    to[4] = sched->next_priority;
    return to + 5;
}

TC_INLINE uint8_t *put_slice(uint8_t *to, const tc_record *record)
{
    const tc_slice_fields *slice = &record->as.slice;
    *to++ = (uint8_t)(slice->has_end | slice->is_complete << 1 | slice->has_flows << 2 |
                      slice->starts_after_flow << 3 | slice->ends_after_flow << 4 |
                      slice->is_local << 5);
    return slice->has_end && !tc_is_complete(record)
               ? put_number(to, (uint64_t)slice->end - (uint64_t)record->time)
               : to;
}

TC_INLINE uint8_t *put_id_and_track(uint8_t *to, const tc_record *record)
{
    return put_pair(to, record->as.id, record->track);
}

TC_INLINE uint8_t *put_details(target *into, uint8_t *to, unsigned kind, const tc_record *record)
{
    switch (kind) {
    case TC_BEGIN:
    case TC_END_SLICE:
        return to;
    case PAIRED_BEGIN:
    case TC_COMPLETE:
        return put_slice(to, record);
    case TC_COMPLETE_SPAN:
        return put_slice(put_id_and_track(to, record), record);
    case TC_FLOW_BEGIN:
    case TC_FLOW_STEP:
    case TC_FLOW_END:
        to = put_number(to, record->as.id);
        *to++ = record->as.flow.has_target;
        return record->as.flow.has_target
                   ? put_pair(to, zigzag(record->as.flow.targets[0] - record->offset),
                              zigzag(record->as.flow.targets[1] - record->offset))
                   : to;
    case TC_CONTEXT_SWITCH:
    case TC_WAKEUP:
        return put_sched(to, &record->as.sched);
    case TC_MAPPING:
        memcpy(to, record->as.mapping, sizeof(tc_mapping));
        return to + sizeof(tc_mapping);
    case TC_MODULE:
        return put_string(into, put_number(to, record->as.module.id), tc_payload_of(record));
    case TC_BLOB_PIECE:
    case TC_BLOB:
    case TC_DOCUMENT_KEY:
    case TC_JSON_TEXT:
        return put_string(into, put_number(to, record->as.blob.type), tc_payload_of(record));
    case TC_KERNEL_OBJECT:
        to = put_number(put_number(to, record->as.object.id), record->as.object.type);
        return put_number(to, record->track);
    case TC_ASYNC_BEGIN:
    case TC_ASYNC_INSTANT:
    case TC_ASYNC_END:
        *to = (uint8_t)(record->as.slice.is_local | record->as.slice.never_nests << 1);
        return put_id_and_track(to + 1, record);
    case TC_COUNTER:
        return put_id_and_track(to, record);
    case TC_TRACK:
        memcpy(to, &record->as.track, sizeof(tc_track));
        return put_number(to + sizeof(tc_track), record->track);
    case TC_CLOCK:
        return put_number(to, record->as.clock.has_anchor ? record->as.clock.wall_time : 0);
    default:
        /* All that matters of the other kinds is in the union's first word. */
        return put_number(to, record->as.id);
    }
}

TC_INLINE uint8_t *put_args(target *into, uint8_t *to, const tc_arg *args, uint32_t count)
{
    to = put_number(to, count);
    for (const tc_arg *arg = args; arg < args + count; arg++) {
        if (tc_arg_has_string(arg)) {
            *to = (uint8_t)arg->type;
            to = put_string(into, to + 1, arg->value.string);
        } else {
            const unsigned size = size_of_number(arg->value.u);
            *to = (uint8_t)(arg->type | (size - 1) << ARG_SIZE_SHIFT);
            tc_store_word(to + 1, arg->value.u, false);
            to += 1 + size;
        }
        to = put_string(into, to, arg->name);
    }
    return to;
}

TC_INLINE bool has_rank(unsigned kind)
{
    return kind == TC_COMPLETE || kind == TC_COMPLETE_SPAN;
}

TC_INLINE uint8_t *put_record(target *into, uint8_t *to, const tc_record *record, sort_head *before)
{
    const sort_head head = sort_head_of(record);
    const unsigned kind =
        record->kind == TC_BEGIN && record->as.slice.has_end ? PAIRED_BEGIN : record->kind;
    const bool has_thread =
        head.thread.tid != before->thread.tid || head.thread.pid != before->thread.pid;
    const bool has_names = (record->category->size | record->name->size) != 0;
    const uint32_t arg_count = record->arg_count;
    *to = (uint8_t)(kind | (has_thread ? HAS_THREAD : 0) | (has_names ? HAS_NAMES : 0) |
                    (arg_count ? HAS_ARGS : 0));
    to = put_pair(to + 1, (uint64_t)head.time - (uint64_t)before->time,
                  zigzag(head.offset - before->offset));
    *before = head;
    if (has_rank(kind))
        to = put_number(to, head.rank);
    if (has_thread)
        to = put_pair(to, head.thread.pid, head.thread.tid);
    if (has_names)
        to = put_string(into, put_string(into, to, record->category), record->name);
    to = put_details(into, to, kind, record);
    return arg_count ? put_args(into, to, record->args, arg_count) : to;
}

tc_status sort_pack(const sort_entry *entries, size_t count, tc_buffer *packed,
                    size_t *largest_block)
{
    target into = {.packed = packed};
    for (size_t i = 0; i < count && !into.has_failed;) {
        if (!tc_buffer_push(packed, TC_WORD))
            return TC_ERR_MEMORY;
        const size_t start = packed->size;
        sort_head before = {0};
        for (; i < count && packed->size - start < SORT_BLOCK_SIZE; i++) {
            const tc_record *record = entries[i].record;
            into.record_room = RECORD_ROOM + (size_t)record->arg_count * ARG_ROOM;
            TC_TRY(tc_buffer_reserve(packed, into.record_room));
            tc_buffer_end_at(packed, put_record(&into, tc_buffer_end(packed), record, &before));
        }
        tc_store_word(packed->data + start - TC_WORD, packed->size - start, false);
        if (*largest_block < packed->size - start)
            *largest_block = packed->size - start;
    }
    return into.has_failed ? TC_ERR_MEMORY : TC_OK;
}

typedef struct source {
    const uint8_t *at;
    tc_context *context;
    tc_batch *batch;
    size_t text_size;
    bool has_failed; /* for lack of memory, unless the context says otherwise */
} source;

static const tc_string *fetch_text(tc_context *context, const uint8_t *packed, tc_batch *batch)
{
    const uint64_t word = tc_low_bytes(tc_load_word(packed, false), PLACE_SIZE);
    const uint64_t place = (word & NO_SYMBOL) | word >> 8 * SYMBOL_SIZE << PLACE_LOW_BITS;
    const tc_string *string = NULL;
    return tc_fetch_text(context, place, batch, &string) == TC_OK ? string : NULL;
}

TC_INLINE const tc_string *take_string(source *from)
{
    const uint32_t symbol = (uint32_t)tc_load_word(from->at, false) & SYMBOL_MASK;
    from->at += SYMBOL_SIZE;
    if (symbol == 0)
        return &tc_empty_string;
    if (TC_LIKELY(symbol < NO_SYMBOL)) {
        const tc_string *pooled = tc_symbols_string(&from->context->symbols, symbol);
        from->text_size += pooled->size;
        return pooled;
    }
    const tc_string *string;
    if (symbol & PLACE_MARK) {
        string = fetch_text(from->context, from->at - SYMBOL_SIZE, from->batch);
        from->at += PLACE_SIZE - SYMBOL_SIZE;
    } else {
        const size_t size = take_number(&from->at);
        string = tc_batch_string(from->batch, from->at, size);
        from->at += size;
    }
    from->text_size += string ? string->size : 0;
    from->has_failed |= !string;
    return string;
}

TC_INLINE void take_sched(source *from, tc_sched *sched)
{
    take_pair(&from->at, &sched->next.pid, &sched->next.tid);
    memcpy(&sched->cpu, from->at, sizeof sched->cpu);
    sched->state = from->at[2] >> 1;
    sched->has_priorities = from->at[2] & 1;
    sched->priority = from->at[3];
    sched->next_priority = from->at[4];
    from->at += 5;
}

TC_INLINE const tc_mapping *take_mapping(source *from)
{
    tc_mapping *mapping = tc_arena_alloc(&from->batch->arena, sizeof *mapping);
    if (mapping)
        memcpy(mapping, from->at, sizeof *mapping);
    from->at += sizeof *mapping;
    from->has_failed |= !mapping;
    return mapping;
}

TC_INLINE void take_slice(source *from, uint64_t rank, tc_record *record)
{
    tc_slice_fields *slice = &record->as.slice;
    const unsigned flags = *from->at++;
    slice->has_end = flags & 1;
    slice->is_complete = flags & 2;
    slice->has_flows = flags & 4;
    slice->starts_after_flow = flags & 8;
    slice->ends_after_flow = flags & 16;
    slice->is_local = flags & 32;
    if (tc_is_complete(record))
        slice->end = (int64_t)((uint64_t)record->time + rank - 1);
    else if (slice->has_end)
        slice->end = (int64_t)((uint64_t)record->time + take_number(&from->at));
}

TC_INLINE void take_id_and_track(source *from, tc_record *record)
{
    uint64_t track = 0;
    take_pair(&from->at, &record->as.id, &track);
    record->track = (uint32_t)track;
}

TC_INLINE void take_flow(source *from, tc_record *record)
{
    tc_flow_fields *flow = &record->as.flow;
    flow->id = take_number(&from->at);
    flow->has_target = *from->at++;
    if (!flow->has_target)
        return;
    take_pair(&from->at, &flow->targets[0], &flow->targets[1]);
    flow->targets[0] = record->offset + unzigzag(flow->targets[0]);
    flow->targets[1] = record->offset + unzigzag(flow->targets[1]);
}

TC_INLINE void take_details(source *from, uint64_t rank, tc_record *record)
{
    switch (record->kind) {
    case TC_BEGIN:
    case TC_END_SLICE:
        break;
    case PAIRED_BEGIN:
        record->kind = TC_BEGIN;
        take_slice(from, rank, record);
        break;
    case TC_COMPLETE:
        take_slice(from, rank, record);
        break;
    case TC_COMPLETE_SPAN:
        take_id_and_track(from, record);
        take_slice(from, rank, record);
        break;
    case TC_FLOW_BEGIN:
    case TC_FLOW_STEP:
    case TC_FLOW_END:
        take_flow(from, record);
        break;
    case TC_CONTEXT_SWITCH:
    case TC_WAKEUP:
        take_sched(from, &record->as.sched);
        break;
    case TC_MAPPING:
        record->as.mapping = take_mapping(from);
        break;
    case TC_MODULE:
        record->as.module.id = (uint16_t)take_number(&from->at);
        record->as.module.build_id = take_string(from);
        break;
    case TC_BLOB_PIECE:
    case TC_BLOB:
    case TC_DOCUMENT_KEY:
    case TC_JSON_TEXT:
        record->as.blob.type = (uint8_t)take_number(&from->at);
        record->as.blob.payload = take_string(from);
        break;
    case TC_KERNEL_OBJECT:
        record->as.object.id = take_number(&from->at);
        record->as.object.type = (uint8_t)take_number(&from->at);
        record->track = (uint32_t)take_number(&from->at);
        break;
    case TC_ASYNC_BEGIN:
    case TC_ASYNC_INSTANT:
    case TC_ASYNC_END:
        record->as.slice.is_local = *from->at & 1;
        record->as.slice.never_nests = *from->at++ & 2;
        take_id_and_track(from, record);
        break;
    case TC_COUNTER:
        take_id_and_track(from, record);
        break;
    case TC_TRACK:
        memcpy(&record->as.track, from->at, sizeof(tc_track));
        from->at += sizeof(tc_track);
        record->track = (uint32_t)take_number(&from->at);
        break;
    case TC_CLOCK:
        record->as.clock.wall_time = take_number(&from->at);
        record->as.clock.has_anchor = record->as.clock.wall_time != 0;
        break;
    default:
        record->as.id = take_number(&from->at);
    }
}

TC_INLINE void take_args(source *from, tc_record *record)
{
    const uint32_t count = (uint32_t)take_number(&from->at);
    tc_arg *args = tc_arena_alloc(&from->batch->arena, count * sizeof *args);
    from->has_failed |= !args;
    for (uint32_t i = 0; args && i < count; i++) {
        const unsigned tag = *from->at++;
        tc_arg arg = {.type = (tc_arg_type)(tag & ARG_TYPE_MASK)};
        if (tc_arg_has_string(&arg)) {
            arg.value.string = take_string(from);
        } else {
            arg.value.u = load_number(from->at, (tag >> ARG_SIZE_SHIFT) + 1);
            from->at += (tag >> ARG_SIZE_SHIFT) + 1;
        }
        args[i] = (tc_arg){take_string(from), .value.u = arg.value.u, .type = arg.type};
    }
    from->text_size += count * sizeof *args;
    record->args = args;
    record->arg_count = count;
}

TC_INLINE void take_record(source *from, sort_unpacker *unpacker, tc_record *record)
{
    const unsigned tag = unpacker->tag;
    tc_record_init(record, (tc_record_kind)(tag & KIND_MASK));
    record->time = unpacker->head.time;
    record->offset = unpacker->head.offset;
    record->thread = unpacker->head.thread;
    if (tag & HAS_NAMES) {
        record->category = take_string(from);
        record->name = take_string(from);
    }
    take_details(from, unpacker->head.rank, record);
    if (tag & HAS_ARGS)
        take_args(from, record);
}

TC_INLINE void take_key(const uint8_t **at, sort_unpacker *unpacker)
{
    sort_head *head = &unpacker->head;
    unpacker->tag = *(*at)++;
    uint64_t time_step = 0;
    uint64_t offset_step = 0;
    take_pair(at, &time_step, &offset_step);
    head->time = (int64_t)((uint64_t)head->time + time_step);
    head->offset += unzigzag(offset_step);
    head->rank = has_rank(unpacker->tag & KIND_MASK) ? take_number(at) : 0;
    if (unpacker->tag & HAS_THREAD)
        take_pair(at, &head->thread.pid, &head->thread.tid);
    unpacker->key = sort_key_of(*head, unpacker->order);
}

void sort_unpack_start(sort_unpacker *unpacker, tc_bytes block, tc_sort_order order)
{
    *unpacker = (sort_unpacker){.at = block.data, .end = block.data + block.size, .order = order};
    take_key(&unpacker->at, unpacker);
}

tc_status sort_unpack(sort_unpacker *unpacker, const sort_key *until, tc_context *context,
                      tc_batch *batch, size_t *text_size, bool *block_ended)
{
    sort_unpacker state = *unpacker; /* a local, which stores to records cannot alias */
    source from = {.at = state.at, .context = context, .batch = batch, .text_size = *text_size};
    do {
        tc_record *record = tc_batch_push(batch);
        if (!record)
            return TC_ERR_MEMORY;
        take_record(&from, &state, record);
        if (from.has_failed)
            return TC_ERR_MEMORY;
        *block_ended = from.at == state.end;
        if (*block_ended)
            break;
        take_key(&from.at, &state);
    } while ((!until || sort_key_precedes(&state.key, until)) &&
             tc_batch_has_room(batch, from.text_size));
    state.at = from.at;
    *unpacker = state;
    *text_size = from.text_size;
    return TC_OK;
}
