/* One signpost, as every export gives it, and what the readers of those exports share. */
#ifndef TC_PARSER_SIGNPOSTS_SIGNPOST_H
#define TC_PARSER_SIGNPOSTS_SIGNPOST_H

#include "core/batch.h"
#include "core/context.h"
#include "parser/text/scan.h"

#define SIGNPOST_NULL_ID UINT64_C(0)
#define SIGNPOST_INVALID_ID UINT64_MAX
#define SIGNPOST_EXCLUSIVE_ID UINT64_C(0xeeeeb0b5b2b2eeee)

/* Stands for a pid or tid that the export does not give. */
#define SIGNPOST_UNKNOWN TC_MADE_UP_ID(1)

#define SIGNPOST_MAX_TIME ((INT64_C(3) << 61) - 1)

typedef enum signpost_kind {
    SIGNPOST_EVENT,
    SIGNPOST_BEGIN,
    SIGNPOST_END,
    SIGNPOST_LOSS, /* a notice that records were dropped */
} signpost_kind;

typedef enum signpost_scope {
    SIGNPOST_PROCESS_SCOPE,
    SIGNPOST_THREAD_SCOPE,
    SIGNPOST_SYSTEM_SCOPE,
    SIGNPOST_ROW_SCOPE, /* the begin and the end come from one row, and so have the same offset */
} signpost_scope;

typedef enum signpost_text_field {
    SIGNPOST_SUBSYSTEM,
    SIGNPOST_CATEGORY,
    SIGNPOST_NAME,
    SIGNPOST_MESSAGE,
    SIGNPOST_LOCATION,
    SIGNPOST_PROCESS_NAME,
    SIGNPOST_THREAD_NAME,
    SIGNPOST_TEXT_COUNT
} signpost_text_field;

typedef struct signpost_place {
    uint64_t offset;
    uint64_t line;
} signpost_place;

typedef struct signpost {
    signpost_place place;
    int64_t time;
    uint64_t ticks; /* `log`'s, until they have become the time */
    uint64_t id;
    uint64_t run; /* tells apart boots or runs, across which nothing pairs */
    tc_thread thread;
    uint32_t table; /* which of an export's tables has it */
    uint8_t kind;   /* a signpost_kind */
    uint8_t scope;  /* a signpost_scope */
    /* Last, as they are packed apart. Each is empty, or has TC_SLACK readable bytes after it. */
    tc_bytes texts[SIGNPOST_TEXT_COUNT];
} signpost;

TC_INLINE void signpost_found(tc_context *context, tc_finding finding, signpost_place place)
{
    tc_report_add_on_line(&context->report, finding, place.offset, place.line);
}

/* These take the words of any export, in any letter case. */
bool signpost_parse_kind(tc_bytes word, signpost *post);
bool signpost_parse_scope(tc_bytes word, signpost *post);

/* Stands for the subsystem, category and name. */
uint64_t signpost_hash_names(const signpost *post);

/* Signposts that must wait, as records that passes/sort can take. Each is an instant whose one
 * argument, "signpost", holds it packed. */
typedef struct signpost_queue {
    tc_batch *batch;
    size_t packed_size;
} signpost_queue;

tc_status signpost_enqueue(signpost_queue *queue, const signpost *post);

/* Its texts last as long as the record. */
signpost signpost_unpack(const tc_record *queued);

#endif
