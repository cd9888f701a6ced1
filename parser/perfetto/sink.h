/* Where the parts of the reader put their records and findings. */
#ifndef TC_PARSER_PERFETTO_SINK_H
#define TC_PARSER_PERFETTO_SINK_H

#include "core/batch.h"
#include "core/context.h"
#include "core/hash.h"
#include "core/perfetto.h"
#include "parser/text/json_values.h"

typedef struct pftrace_sink {
    tc_context *context;
    tc_batch *batch;
    size_t text_size;      /* of the batch's strings, counted at each use */
    uint64_t offset;       /* of the packet at hand, or of the compressed one that holds it */
    uint64_t next_offset;  /* the lowest that a record can have */
    bool is_broken;        /* something in the packet at hand is malformed */
    bool has_own_sequence; /* one has started as traceconv's writer starts its own */
    uint32_t machine;      /* of the packet at hand: 0 for the host, or the `n` of its ids */
    uint32_t namesakes;    /* the last `n` that was given out for TC_NAMESAKE_ID() */
    size_t total_count;    /* of the counters' running totals, over all sequences */
    size_t kept_size;      /* of the interned data and track names that are not symbols */
    tc_buffer text;        /* for putting a string together */
    tc_json_decoder json;
    tc_buffer json_copy; /* with the zero byte that the tokenizer needs */
} pftrace_sink;

void pftrace_sink_free(pftrace_sink *sink);

TC_INLINE pb_cursor pftrace_open(pftrace_sink *sink, tc_bytes message)
{
    return pb_cursor_on(message, &sink->is_broken);
}

TC_INLINE void pftrace_found(const pftrace_sink *sink, tc_finding finding)
{
    tc_found(sink->context, finding, sink->offset);
}

TC_INLINE tc_status pftrace_fail_limit(const pftrace_sink *sink, size_t limit, const char *things)
{
    (void)tc_fail_limit(sink->context, sink->offset, limit, things);
    return TC_ERR_LIMIT;
}

/* A pid, tid or track of the packet's machine as one of the whole trace. 0 is everywhere the same.
 */
TC_INLINE uint64_t pftrace_id(const pftrace_sink *sink, uint64_t id)
{
    return sink->machine && id && id <= UINT32_MAX ? TC_NAMESAKE_ID(id, sink->machine) : id;
}

TC_INLINE uint64_t pftrace_uuid(const pftrace_sink *sink, uint64_t uuid)
{
    return TC_UNLIKELY(sink->machine) && uuid ? uuid ^ tc_hash_word(0, sink->machine) : uuid;
}

/* Sorting breaks ties by offset, so the records of one packet take successive ones. */
TC_INLINE uint64_t pftrace_take_offset(pftrace_sink *sink)
{
    const uint64_t offset = sink->offset > sink->next_offset ? sink->offset : sink->next_offset;
    sink->next_offset = offset + 1;
    return offset;
}

/* Adds a record to fill in, which the next may move. NULL if out of memory. */
TC_INLINE tc_record *pftrace_add(pftrace_sink *sink, tc_record_kind kind, int64_t time,
                                 tc_thread thread)
{
    tc_record *record = tc_batch_push(sink->batch);
    if (!record)
        return NULL;
    tc_record_init(record, kind);
    record->offset = pftrace_take_offset(sink);
    record->time = time;
    record->thread = thread;
    return record;
}

/* Gives a record, which has its names, a copy of these arguments. */
tc_status pftrace_set_args(pftrace_sink *sink, tc_record *record, const tc_arg *args, size_t count);

/* Adds the object that names a process or thread. */
tc_status pftrace_add_object(pftrace_sink *sink, uint8_t type, tc_thread thread,
                             const tc_string *name);

/* The same for a made-up one that stands in for a track. */
tc_status pftrace_add_stand_in(pftrace_sink *sink, uint8_t type, tc_thread thread,
                               const tc_string *name, uint32_t track);

/* Turns a record into the object that names its process or thread. */
tc_status pftrace_make_object(pftrace_sink *sink, tc_record *object, uint8_t type,
                              const tc_string *name);

/* Sets *name to a symbol, or else to a copy that lives as long as the batch. */
tc_status pftrace_name(pftrace_sink *sink, tc_bytes text, const tc_string **name);

/* The same for a C string. It uses sink->text. */
tc_status pftrace_literal(pftrace_sink *sink, const char *text, const tc_string **name);

/* The placeholder "<kind id>" for what is used but not defined, which is reported. */
tc_status pftrace_placeholder(pftrace_sink *sink, const char *kind, uint64_t id,
                              const tc_string **name);

/* Sets *kept to a copy, or if `as_name` perhaps a symbol, that lasts until it is released. */
tc_status pftrace_keep(pftrace_sink *sink, tc_bytes text, bool as_name, const tc_string **kept);

/* Frees *kept, if it is not NULL, once the records that point to it are gone. */
tc_status pftrace_release(pftrace_sink *sink, const tc_string **kept);

/* Appends to sink->text, within the limit of one value. */
tc_status pftrace_reserve_text(pftrace_sink *sink, size_t size);
tc_status pftrace_put_bytes(pftrace_sink *sink, tc_bytes bytes);
tc_status pftrace_put(pftrace_sink *sink, const char *text);

TC_INLINE tc_bytes pftrace_text(const pftrace_sink *sink)
{
    return (tc_bytes){sink->text.data, sink->text.size};
}

#endif
