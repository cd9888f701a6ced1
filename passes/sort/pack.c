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
};

_Static_assert((int)SORT_LAST_KIND < (int)KIND_MASK, "each kind that is packed must fit in a tag");
_Static_assert(TC_PLACE_BITS < 8 * PLACE_SIZE, "a place must fit beside its mark");

/* A count of bytes and then those bytes, which unlike a varint takes no branches. */
TC_INLINE uint8_t *put_number(uint8_t *to, uint64_t value)
{
    const unsigned size = (unsigned)(71 - __builtin_clzll(value | 1)) / 8;
    *to = (uint8_t)size;
    tc_store_word(to + 1, value, false);
    return to + 1 + size;
}

TC_INLINE uint64_t take_number(const uint8_t **from)
{
    const unsigned size = **from;
    const uint64_t word = tc_load_word(*from + 1, false);
    *from += 1 + size;
    return word & UINT64_MAX >> (64 - 8 * size);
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

TC_INLINE uint8_t *put_string(uint8_t *to, const tc_string *string)
{
    if (TC_LIKELY(string->symbol || string->size == 0)) {
        tc_store_word(to, string->symbol, false);
        return to + SYMBOL_SIZE;
    }
    if (string->place) {
        const uint64_t high = string->place >> PLACE_LOW_BITS << 8 * SYMBOL_SIZE;
        tc_store_word(to, (string->place & NO_SYMBOL) | PLACE_MARK | high, false);
        return to + PLACE_SIZE;
    }
    tc_store_word(to, NO_SYMBOL, false);
    to = put_number(to + SYMBOL_SIZE, string->size);
    memcpy(to, string->bytes, string->size);
    return to + string->size;
}

TC_INLINE uint8_t *put_sched(uint8_t *to, const tc_sched *sched)
{
    to = put_number(put_number(to, sched->next.pid), sched->next.tid);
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
    return put_number(put_number(to, record->as.id), record->track);
}

TC_INLINE uint8_t *put_details(uint8_t *to, unsigned kind, const tc_record *record)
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
        for (size_t i = 0; i < 2 && record->as.flow.has_target; i++)
            to = put_number(to, zigzag(record->as.flow.targets[i] - record->offset));
        return to;
    case TC_CONTEXT_SWITCH:
    case TC_WAKEUP:
        return put_sched(to, &record->as.sched);
    case TC_MAPPING:
        memcpy(to, record->as.mapping, sizeof(tc_mapping));
        return to + sizeof(tc_mapping);
    case TC_MODULE:
        return put_string(put_number(to, record->as.module.id), tc_payload_of(record));
    case TC_BLOB_PIECE:
    case TC_BLOB:
    case TC_DOCUMENT_KEY:
    case TC_JSON_TEXT:
        return put_string(put_number(to, record->as.blob.type), tc_payload_of(record));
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

TC_INLINE uint8_t *put_args(uint8_t *to, const tc_record *record)
{
    to = put_number(to, record->arg_count);
    for (uint32_t i = 0; i < record->arg_count; i++) {
        const tc_arg *arg = &record->args[i];
        *to = (uint8_t)arg->type;
        to = put_string(to + 1, arg->name);
        to = tc_arg_has_string(arg) ? put_string(to, arg->value.string)
                                    : put_number(to, arg->value.u);
    }
    return to;
}

TC_INLINE bool has_rank(unsigned kind)
{
    return kind == TC_COMPLETE || kind == TC_COMPLETE_SPAN;
}

TC_INLINE uint8_t *put_record(uint8_t *to, const tc_record *record, sort_head *before)
{
    const sort_head head = sort_head_of(record);
    const unsigned kind =
        record->kind == TC_BEGIN && record->as.slice.has_end ? PAIRED_BEGIN : record->kind;
    uint8_t *tag_place = to;
    unsigned tag = kind;
    to = put_number(to + 1, (uint64_t)head.time - (uint64_t)before->time);
    to = put_number(to, zigzag(head.offset - before->offset));
    if (has_rank(kind))
        to = put_number(to, head.rank);
    if (head.thread.tid != before->thread.tid || head.thread.pid != before->thread.pid) {
        tag |= HAS_THREAD;
        to = put_number(put_number(to, head.thread.pid), head.thread.tid);
    }
    if (record->category->size | record->name->size) {
        tag |= HAS_NAMES;
        to = put_string(put_string(to, record->category), record->name);
    }
    to = put_details(to, kind, record);
    if (record->arg_count) {
        tag |= HAS_ARGS;
        to = put_args(to, record);
    }
    *tag_place = (uint8_t)tag;
    *before = head;
    return to;
}

tc_status sort_pack(const sort_entry *entries, size_t count, tc_buffer *packed,
                    size_t *largest_block)
{
    for (size_t i = 0; i < count;) {
        if (!tc_buffer_push(packed, TC_WORD))
            return TC_ERR_MEMORY;
        const size_t start = packed->size;
        sort_head before = {0};
        for (; i < count && packed->size - start < SORT_BLOCK_SIZE; i++) {
            const tc_record *record = entries[i].record;
            TC_TRY(tc_buffer_reserve(packed, RECORD_ROOM + (size_t)record->arg_count * ARG_ROOM +
                                                 tc_text_size(record) +
                                                 tc_payload_of(record)->size));
            tc_buffer_end_at(packed, put_record(tc_buffer_end(packed), record, &before));
        }
        tc_store_word(packed->data + start - TC_WORD, packed->size - start, false);
        if (*largest_block < packed->size - start)
            *largest_block = packed->size - start;
    }
    return TC_OK;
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
    sched->next.pid = take_number(&from->at);
    sched->next.tid = take_number(&from->at);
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
    record->as.id = take_number(&from->at);
    record->track = (uint32_t)take_number(&from->at);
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
        record->as.id = take_number(&from->at);
        record->as.flow.has_target = *from->at++;
        for (size_t i = 0; i < 2 && record->as.flow.has_target; i++)
            record->as.flow.targets[i] = record->offset + unzigzag(take_number(&from->at));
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
        args[i] = (tc_arg){.type = (tc_arg_type)*from->at++};
        args[i].name = take_string(from);
        if (tc_arg_has_string(&args[i]))
            args[i].value.string = take_string(from);
        else
            args[i].value.u = take_number(&from->at);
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
    head->time = (int64_t)((uint64_t)head->time + take_number(at));
    head->offset += unzigzag(take_number(at));
    head->rank = has_rank(unpacker->tag & KIND_MASK) ? take_number(at) : 0;
    if (unpacker->tag & HAS_THREAD) {
        head->thread.pid = take_number(at);
        head->thread.tid = take_number(at);
    }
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
