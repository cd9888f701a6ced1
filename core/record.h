/* The record model: what every reader yields and every pass and writer takes.
 *
 * Fields under `fxt` say how FXT spelled a record. Only the FXT encoder and `dump` read them;
 * passes may leave them zero or stale. */
#ifndef TC_CORE_RECORD_H
#define TC_CORE_RECORD_H

#include "core/buffer.h"

#include <stdbool.h>
#include <string.h>

/* Any bytes, not terminated, and readable up to the next multiple of 16 from their start. */
typedef struct tc_string {
    const char *bytes;
    uint32_t size;
    uint32_t symbol : 31; /* its number in core/symbols.h, or 0; equal symbols are equal text */
    bool is_plain : 1;    /* known to be ASCII that JSON need not escape */
    uint64_t fxt_padding; /* its last word as little-endian, with the text's bytes zeroed */
    uint64_t place;       /* in core/text_store.h, or 0 */
} tc_string;

/* What absent names and categories point to; a record's strings are never NULL. */
extern const tc_string tc_empty_string;

/* An FXT string ref is 0 for the empty string, a slot number, or this. */
enum {
    TC_FXT_INLINE = 0x8000
};

/* What FXT leaves open in a record or argument, kept so that re-encoding is exact. */
typedef struct tc_fxt_leftovers {
    uint64_t header_bits; /* reserved bits of the header word */
    uint64_t format_bits; /* reserved bits of a large blob's second word */
    tc_bytes spare;       /* words after the known fields */
} tc_fxt_leftovers;

typedef enum tc_arg_type {
    /* These have FXT's numbers. */
    TC_ARG_NULL,
    TC_ARG_INT32,   /* value.i */
    TC_ARG_UINT32,  /* value.u */
    TC_ARG_INT64,   /* value.i */
    TC_ARG_UINT64,  /* value.u */
    TC_ARG_DOUBLE,  /* value.real */
    TC_ARG_STRING,  /* value.string */
    TC_ARG_POINTER, /* value.u */
    TC_ARG_KOID,    /* value.u */
    TC_ARG_BOOL,    /* value.u, 0 or 1 */
    TC_ARG_BLOB,    /* value.string */
    TC_ARG_JSON,    /* value.string: a nested object or array, as compact, strictly valid JSON */
    /* value.i: nanoseconds of the thread's CPU time. JSON has keys for them; elsewhere they are
     * integers under the names that core/record.c gives them. */
    TC_ARG_THREAD_TIME,     /* at the event; on a complete event, at its start */
    TC_ARG_THREAD_END_TIME, /* at an end, or at the end of a complete event */
    /* A key of a JSON event that has no field, such as "cname", with its value as for TC_ARG_JSON.
     * Only JSON output holds it. */
    TC_ARG_EVENT_KEY,
    /* On a flow's end: it binds to the next slice to begin, not the enclosing one. No name. */
    TC_ARG_BINDS_NEXT,
    /* On a flow event: it binds to the innermost async span of the id value.u, and not to a slice
     * of its thread. Its name is that span's category. */
    TC_ARG_BINDS_SPAN,
    /* value.string is the words of fxt.stands_for arguments, unknown or damaged. No name. */
    TC_ARG_UNDECODED,
    /* Made by the timeline: value.u numbers an arrow between two slices. No name. */
    TC_ARG_FLOW_OUT,
    TC_ARG_FLOW_IN,
    TC_ARG_FLOW_IN_LATE, /* for the end to carry, since the other slice does not start earlier */
    /* On a TC_COMPLETE_SPAN, in this order: value.u gives the thread that ended it, and the
     * arguments after these are those of its end. No name. */
    TC_ARG_END_PID,
    TC_ARG_END_TID,
    /* value.u is where writers/json/excerpt.h has put the text of an event, or of the begin or the
     * end of a slice. No name. */
    TC_ARG_SOURCE,
    TC_ARG_BEGIN_SOURCE,
    TC_ARG_END_SOURCE,
    TC_ARG_WEIGHT,  /* value.i: of a sample; see core/sample.h */
    TC_ARG_NOTHING, /* gives a JSON event "args", even if those are empty. No name. */
} tc_arg_type;

typedef struct tc_arg {
    const tc_string *name;
    union {
        int64_t i;
        uint64_t u;
        double real;
        const tc_string *string;
    } value;
    tc_arg_type type;
    struct {
        uint16_t name_ref;
        union {
            uint16_t value_ref;
            uint16_t stands_for;
        };
    } fxt;
    const tc_fxt_leftovers *fxt_leftovers; /* NULL if there are none */
} tc_arg;

typedef struct tc_thread {
    uint64_t pid;
    uint64_t tid;
} tc_thread;

/* The pid of a thread whose process the record does not give. Negative ids, which are kept in two's
 * complement, do not come near it. */
#define TC_NO_PID (UINT64_C(1) << 63)
/* The pid of the stand-in for an undefined thread slot. The slot is the low byte of its tid. */
#define TC_STAND_IN_PID (TC_NO_PID + 1)
#define TC_STAND_IN_TIDS (UINT64_C(0xff) << 56)
/* The pid or tid that a reader gives its process or thread number `n` (from 1) of those that have a
 * name but no id. Outputs give it a free id without remark. */
#define TC_MADE_UP_ID(n) (UINT64_C(0xfe) << 56 | (uint64_t)(n) << 31)
/* The pid or tid of number `n` (from 1) of those that share a 32-bit id, being on another machine,
 * in another namespace, or later. Outputs give it that id if it is free. */
#define TC_NAMESAKE_ID(id, n) (UINT64_C(0xfd) << 56 | (uint64_t)(n) << 32 | (uint32_t)(id))

typedef enum tc_record_kind {
    /* Events, with FXT's numbers: time, thread, category, name and args. */
    TC_INSTANT, /* as.instant */
    TC_COUNTER, /* as.id; each argument is a series */
    TC_BEGIN,   /* core/properties.h says how it pairs with an end */
    TC_END_SLICE,
    TC_COMPLETE,    /* as.slice */
    TC_ASYNC_BEGIN, /* as.id; spans match on category and id */
    TC_ASYNC_INSTANT,
    TC_ASYNC_END,
    TC_FLOW_BEGIN, /* as.id; flows match on id alone, and bind to the enclosing slice */
    TC_FLOW_STEP,
    TC_FLOW_END,

    /* Other records with a time and a thread. */
    TC_COMPLETE_SPAN,  /* as.slice: an async begin with its end, only inside the timeline */
    TC_LOG,            /* name is the message */
    TC_CONTEXT_SWITCH, /* as.sched, args; thread is the outgoing one */
    TC_WAKEUP,         /* as.sched.cpu, args; thread is the one that wakes */
    TC_MODULE,         /* as.module, name */
    TC_MAPPING,        /* as.mapping */
    TC_BACKTRACE,      /* as.sample, name, args: see core/sample.h */
    TC_BLOB_EVENT,     /* as.large, category, name, args; TC_BLOB_PIECE records follow */
    TC_BUFFER_FULL,    /* as.provider; no thread, and the time is that of its last event */

    /* Records without a time. */
    TC_LARGE_BLOB,       /* as.large, category, name; TC_BLOB_PIECE records follow */
    TC_BLOB_PIECE,       /* as.blob.payload: the next bytes of a large blob, at its time */
    TC_BLOB,             /* as.blob, name */
    TC_USERSPACE_OBJECT, /* as.object.id is the pointer; thread.pid, name, args */
    TC_KERNEL_OBJECT,    /* as.object, name, args; thread is set for processes and threads */
    TC_CLOCK,            /* as.clock: FXT's initialization record */

    TC_TRACK, /* as.track, name: describes the track numbered `track`, before any event on it */

    /* Only JSON output holds these two, but for the sort indexes and labels that Perfetto has. */
    TC_METADATA,     /* a JSON "M" event that names nothing: thread, name, args */
    TC_DOCUMENT_KEY, /* as.blob: the next piece of the value of the top-level key `name`, as
                        strictly valid JSON; the type is 1 on a key's first piece */
    TC_JSON_TEXT,    /* as.blob: see core/json_text.h; only from a reader that is asked for them */
    /* as.id: nanoseconds (signed) that a writer subtracted from every time in the trace, both
     * before and after this record. */
    TC_TIME_OFFSET,

    /* FXT's bookkeeping, which the reader has already applied. */
    TC_MAGIC,
    TC_PROVIDER_INFO,    /* as.provider, name */
    TC_PROVIDER_SECTION, /* as.provider */
    TC_PROVIDER_EVENT,   /* as.provider; any event but "buffer full" */
    TC_STRING_SLOT,      /* name goes into slot fxt.name_ref */
    TC_THREAD_SLOT,      /* thread goes into slot fxt.thread_ref */

    /* Bytes without fields, in as.blob.payload. A long run is several records. */
    TC_UNKNOWN,  /* a record of an unknown kind, with its header */
    TC_FILLER,   /* zero or unwritten words, or what follows the payload of a large blob */
    TC_UNPARSED, /* damage */

    TC_REMOVED, /* a pass took this record out of its batch */
} tc_record_kind;

/* Sets of kinds, one bit for each. */
#define TC_KIND(kind) (UINT64_C(1) << (kind))
#define TC_FLOW_KINDS (TC_KIND(TC_FLOW_BEGIN) | TC_KIND(TC_FLOW_STEP) | TC_KIND(TC_FLOW_END))
#define TC_THREAD_SLICE_KINDS (TC_KIND(TC_BEGIN) | TC_KIND(TC_END_SLICE) | TC_KIND(TC_COMPLETE))
#define TC_SPAN_KINDS (TC_KIND(TC_ASYNC_BEGIN) | TC_KIND(TC_ASYNC_END) | TC_KIND(TC_COMPLETE_SPAN))
#define TC_SLICE_KINDS (TC_THREAD_SLICE_KINDS | TC_SPAN_KINDS)
#define TC_SCHED_KINDS (TC_KIND(TC_CONTEXT_SWITCH) | TC_KIND(TC_WAKEUP))
#define TC_TIMED_KINDS (TC_KIND(TC_BUFFER_FULL + 1) - 1)
#define TC_LARGE_BLOB_KINDS                                                                        \
    (TC_KIND(TC_BLOB_EVENT) | TC_KIND(TC_LARGE_BLOB) | TC_KIND(TC_BLOB_PIECE))

typedef enum tc_scope {
    TC_SCOPE_THREAD,
    TC_SCOPE_PROCESS,
    TC_SCOPE_GLOBAL,
} tc_scope;

typedef enum tc_thread_state {
    TC_THREAD_NEW,
    TC_THREAD_RUNNING,
    TC_THREAD_SUSPENDED,
    TC_THREAD_BLOCKED,
    TC_THREAD_DYING,
    TC_THREAD_DEAD,
} tc_thread_state;

enum {
    TC_OBJECT_PROCESS = 1,
    TC_OBJECT_THREAD = 2
};
enum {
    TC_BLOB_PERFETTO = 3
};

/* As many as Perfetto takes. */
enum {
    TC_MAX_CPUS = 1024
};

typedef struct tc_sched {
    tc_thread next; /* the incoming thread */
    uint16_t cpu;
    uint8_t state;       /* a tc_thread_state, of the outgoing thread */
    bool has_priorities; /* FXT's old form, which also has pids and no arguments */
    uint8_t priority;
    uint8_t next_priority;
    uint8_t fxt_next_ref;
    const tc_string *next_name; /* set by writers/sched.h */
} tc_sched;

/* A track that needs no TC_TRACK record, since it is named after its events and lies directly in
 * their process. Described tracks have higher numbers. */
enum {
    TC_PLAIN_TRACK = 1
};

/* Where a track lies in the tree. Without a parent it lies in the record's thread; in its process
 * if the tid is 0; or at the top if the pid is TC_NO_PID. Its events may repeat its path in the
 * string argument "track". */
typedef struct tc_track {
    uint32_t parent; /* the number of a track that was described earlier, or 0 */
    int32_t order;   /* among its siblings, lowest first */
    bool has_order;
    uint8_t child_ordering; /* Perfetto's number for it, or 0 */
    bool is_counter;        /* then its one argument, if any, is "unit"; else it is "track" */
} tc_track;

typedef struct tc_mapping {
    uint64_t start;
    uint64_t size;
    uint64_t module_address; /* where `start` lies within the module */
    uint16_t module;
    uint8_t flags;
} tc_mapping;

/* A complete event, or the begin or end of a slice or async span. A reader sets only `id`, `end`
 * and the first two flags, and the timeline the rest. */
typedef struct tc_slice_fields {
    uint64_t id; /* of a span */
    int64_t end; /* nanoseconds, never before the start; TC_NEVER if it has none */
    /* Numbers the slice, from 1, among those that are open, and is used again once it has ended. So
     * what follows the timeline keeps its own notes in an array, and needs no stack. */
    uint32_t slot;
    uint32_t parent; /* the slot of the slice that it lies in, or 0 */
    uint32_t depth;
    bool is_local : 1;    /* a span or async instant is to be drawn in its process */
    bool never_nests : 1; /* an async begin means nothing while another of its id is open */
    bool has_end : 1;     /* a begin knows its `end` */
    bool is_complete : 1; /* it was one event, or lies among such */
    bool has_flows : 1;
    bool has_lent_names : 1;    /* an end without a name was given those of the begin before it */
    bool starts_after_flow : 1; /* a flow event of its start time lies outside it */
    bool ends_after_flow : 1;   /* a flow event of its end time lies inside it */
} tc_slice_fields;

typedef struct tc_flow_fields {
    uint64_t id;
    uint32_t slot; /* of the slice that the timeline bound it to, or 0 */
    bool has_target;
    uint64_t targets[2]; /* the offsets of the slices whose inner one that is; mostly the same */
} tc_flow_fields;

typedef struct tc_record {
    uint8_t kind; /* a tc_record_kind */
    /* Which extra row of its thread a slice is drawn on; 0 until the timeline finds
     * overlaps. */
    uint32_t lane;
    uint32_t arg_count;
    /* Of a counter or async event: the track that its input drew it on, or 0 if that has none. Of a
     * made-up process or thread: the track that it stands in for in outputs without a tree. */
    uint32_t track;
    uint64_t offset; /* in the decompressed input */
    int64_t time;    /* nanoseconds */
    tc_thread thread;
    const tc_string *category;
    const tc_string *name;
    const tc_arg *args;
    union {
        uint64_t id;
        tc_slice_fields slice;
        tc_flow_fields flow;
        struct {
            uint8_t scope; /* a tc_scope */
            bool fxt_has_scope;
            char json_phase; /* a phase that only JSON has, such as 'P' or 'O'; otherwise 0 */
        } instant;
        struct {
            bool is_in_document_keys; /* or in other events, so that JSON output has it already */
            bool is_from_events;      /* V8's, which carry its profiles in Chrome's JSON */
            bool has_no_time;         /* its time is 0 */
            bool is_total;            /* of any number of samples with this stack */
            bool lies_on_previous;  /* its stack is known only to have been that of the last one */
            uint8_t default_weight; /* an index among its weights */
        } sample;
        tc_sched sched;
        tc_track track;
        struct {
            const tc_string *build_id;
            uint16_t id;
        } module;
        const tc_mapping *mapping;
        struct {
            const tc_string *payload;
            uint8_t type;
        } blob;
        struct {
            uint64_t size;           /* of the payload */
            uint64_t fxt_spare_size; /* bytes of the record after the payload and its padding */
        } large;
        struct {
            uint64_t id;
            uint8_t type;
            bool is_extra_row;   /* a thread that a writer made up, and that no CPU runs */
            uint32_t label_size; /* how much a merge has added to the end of the name */
        } object;
        struct {
            uint64_t ticks_per_second;
            uint64_t wall_time; /* nanoseconds since 1970 at `time` (fxt.ticks), if has_anchor */
            bool has_anchor;
        } clock;
        struct {
            uint32_t id;
            uint8_t event;
        } provider;
    } as;
    struct {
        uint64_t ticks;
        uint64_t end_ticks;                /* of a complete event */
        const tc_fxt_leftovers *leftovers; /* NULL if there are none */
        uint16_t category_ref;
        uint16_t name_ref;
        uint8_t thread_ref; /* 0 for inline */
    } fxt;
} tc_record;

/* Where inputs are merged, the top bits of a record's offset number its input, from 0. */
enum {
    TC_SOURCE_SHIFT = 48
};

TC_INLINE size_t tc_source_of(uint64_t offset)
{
    return (size_t)(offset >> TC_SOURCE_SHIFT);
}

TC_INLINE uint64_t tc_offset_in_source(uint64_t offset)
{
    return offset & ((UINT64_C(1) << TC_SOURCE_SHIFT) - 1);
}

TC_INLINE bool tc_is_event(const tc_record *record)
{
    return record->kind <= TC_FLOW_END;
}

TC_INLINE bool tc_is_flow(const tc_record *record)
{
    return record->kind >= TC_FLOW_BEGIN && record->kind <= TC_FLOW_END;
}

TC_INLINE bool tc_is_one_of(const tc_record *record, uint64_t kinds)
{
    return (kinds & TC_KIND(record->kind)) != 0;
}

TC_INLINE bool tc_is_complete(const tc_record *record)
{
    return record->kind == TC_COMPLETE || record->kind == TC_COMPLETE_SPAN;
}

TC_INLINE bool tc_is_sched(const tc_record *record)
{
    return record->kind == TC_CONTEXT_SWITCH || record->kind == TC_WAKEUP;
}

TC_INLINE bool tc_has_time(const tc_record *record)
{
    return record->kind <= TC_BUFFER_FULL;
}

/* Whether a record's time counts towards when its trace starts and ends. */
TC_INLINE bool tc_is_dated(const tc_record *record)
{
    return record->kind < TC_BUFFER_FULL && record->kind != TC_MODULE && record->kind != TC_MAPPING;
}

/* Whether a record is the object of a process or thread. */
TC_INLINE bool tc_is_name(const tc_record *record)
{
    return record->kind == TC_KERNEL_OBJECT && (record->as.object.type == TC_OBJECT_PROCESS ||
                                                record->as.object.type == TC_OBJECT_THREAD);
}

/* Whether an id is better shown with a sign. */
TC_INLINE bool tc_is_small_negative(uint64_t id)
{
    return id >= (uint64_t)(int64_t)INT32_MIN;
}

TC_INLINE bool tc_is_made_up(uint64_t id)
{
    return id >> 56 == 0xfe && (id & INT32_MAX) == 0;
}

/* The `n` of TC_MADE_UP_ID(n). */
TC_INLINE size_t tc_made_up_number(uint64_t id)
{
    return (size_t)((id ^ TC_MADE_UP_ID(0)) >> 31);
}

/* The `id` of TC_NAMESAKE_ID(id, n). Any other id is itself. */
TC_INLINE uint64_t tc_shared_id(uint64_t id)
{
    return id >> 56 == 0xfd ? (uint32_t)id : id;
}

TC_INLINE bool tc_is_stand_in(tc_thread thread)
{
    return thread.pid == TC_STAND_IN_PID && thread.tid >= TC_STAND_IN_TIDS;
}

TC_INLINE bool tc_arg_has_string(const tc_arg *arg)
{
    const unsigned types = 1U << TC_ARG_STRING | 1U << TC_ARG_BLOB | 1U << TC_ARG_JSON |
                           1U << TC_ARG_EVENT_KEY | 1U << TC_ARG_UNDECODED;
    return types >> arg->type & 1;
}

TC_INLINE bool tc_is_counter_value(const tc_arg *arg)
{
    return arg->type >= TC_ARG_INT32 && arg->type <= TC_ARG_DOUBLE;
}

TC_INLINE bool tc_is_perfetto_blob(const tc_record *record)
{
    return record->kind == TC_BLOB && record->as.blob.type == TC_BLOB_PERFETTO;
}

/* Makes a record of `kind` with empty strings and all else zero. */
TC_INLINE void tc_record_init(tc_record *record, tc_record_kind kind)
{
    /* Compilers clear anything larger with a string instruction that is slow to start. */
    enum {
        PART = 64
    };
    memset(record, 0, PART);
    memset((uint8_t *)record + PART, 0, PART);
    memset((uint8_t *)record + 2 * PART, 0, sizeof *record - 2 * PART);
    record->kind = (uint8_t)kind;
    record->category = record->name = &tc_empty_string;
}

TC_INLINE tc_record tc_record_of(tc_record_kind kind)
{
    tc_record record;
    tc_record_init(&record, kind);
    return record;
}

TC_INLINE tc_bytes tc_string_bytes(const tc_string *string)
{
    return (tc_bytes){(const uint8_t *)string->bytes, string->size};
}

TC_INLINE size_t tc_arg_text_size(const tc_arg *arg)
{
    return (size_t)arg->name->size + (tc_arg_has_string(arg) ? arg->value.string->size : 0);
}

/* The size of a record's names, category and argument strings, for reserving room. */
TC_INLINE size_t tc_text_size(const tc_record *record)
{
    size_t size = (size_t)record->category->size + record->name->size;
    for (uint32_t i = 0; i < record->arg_count; i++)
        size += tc_arg_text_size(&record->args[i]);
    return size;
}

/* The bytes that a record holds in `as`, which for most kinds are none. */
TC_INLINE const tc_string *tc_payload_of(const tc_record *record)
{
    const uint64_t kinds = TC_KIND(TC_BLOB) | TC_KIND(TC_BLOB_PIECE) | TC_KIND(TC_DOCUMENT_KEY) |
                           TC_KIND(TC_JSON_TEXT) | TC_KIND(TC_UNKNOWN) | TC_KIND(TC_FILLER) |
                           TC_KIND(TC_UNPARSED);
    if (record->kind == TC_MODULE)
        return record->as.module.build_id;
    return kinds & TC_KIND(record->kind) ? record->as.blob.payload : &tc_empty_string;
}

/* An argument of type TC_ARG_THREAD_TIME or TC_ARG_THREAD_END_TIME. */
tc_arg tc_thread_time_arg(tc_arg_type type, int64_t nanoseconds);

bool tc_string_equals(const tc_string *string, const char *text);

/* Other metadata has whatever tid its writer chose, which should not become a thread. */
bool tc_is_thread_metadata(const tc_record *record);

/* Whether this is a piece of JSON's "samples", which also travel as TC_BACKTRACE records. */
bool tc_is_samples_key(const tc_record *record);

/* The first argument with this name and an integer or id as its value, or NULL. */
const tc_arg *tc_find_integer_arg(const tc_record *record, const char *name);

/* The first argument of this type, or NULL. */
const tc_arg *tc_find_arg_of_type(const tc_record *record, tc_arg_type type);

/* Whether a scheduling record's own thread, or as.sched.next, stands for an idle CPU. */
bool tc_is_idle_thread(const tc_record *sched);
bool tc_is_next_idle(const tc_record *sched);

/* A string for a literal, with the slack that strings need. */
#define TC_STRING(literal)                                                                         \
    {                                                                                              \
        .bytes = literal "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0", .size = sizeof(literal) - 1             \
    }

#endif
