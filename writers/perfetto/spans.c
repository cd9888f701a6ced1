#include "writers/perfetto/spans.h"

#include "core/held.h"
#include "core/limits.h"

#include <stdlib.h>

enum {
    MAX_ROWS = 1 << 14, /* past these, free tracks are forgotten */
};

typedef struct open_span {
    uint64_t uuid;
    uint64_t pid;
    uint32_t track;            /* a described one, or 0 */
    const tc_string *row_name; /* kept */
} open_span;

typedef struct row {
    tc_key key;
    tc_buffer free_uuids;
} row;

perfetto_spans perfetto_spans_new(perfetto_tracks *tracks)
{
    return (perfetto_spans){.tracks = tracks,
                            .open = tc_open_spans_new(tracks->sequence->context, sizeof(open_span)),
                            .rows = TC_TABLE_OF(row)};
}

static void free_span(void *item)
{
    free(tc_string_memory(((open_span *)item)->row_name));
}

static void forget_free_tracks(perfetto_spans *spans)
{
    for (size_t i = 0; i < spans->rows.count; i++)
        tc_buffer_free(&((row *)tc_table_at(&spans->rows, i))->free_uuids);
    tc_table_free(&spans->rows);
}

void perfetto_spans_free(perfetto_spans *spans)
{
    tc_open_spans_free(&spans->open, free_span);
    forget_free_tracks(spans);
}

/* Empty unless rows are grouped. */
static const tc_string *group_of(const perfetto_spans *spans, const tc_record *event)
{
    return spans->open.context->groups_spans ? event->category : &tc_empty_string;
}

static tc_key row_key(const open_span *span, const tc_string *group)
{
    if (span->track)
        return (tc_key){0, span->track};
    return (tc_key){tc_hash_word(tc_hash_word(0, span->pid), tc_name_key(group)),
                    tc_name_key(span->row_name)};
}

static size_t size_held_for(const open_span *span)
{
    return tc_string_lasts(span->row_name) ? 0 : span->row_name->size;
}

static tc_status take_track(perfetto_spans *spans, open_span *span, const tc_string *group)
{
    row *own = tc_table_find(&spans->rows, row_key(span, group));
    if (own && own->free_uuids.size > 0) {
        own->free_uuids.size -= sizeof span->uuid;
        memcpy(&span->uuid, tc_buffer_end(&own->free_uuids), sizeof span->uuid);
        return TC_OK;
    }
    if (span->track)
        return perfetto_add_uuid(spans->tracks, span->track, &span->uuid);
    uint64_t process = 0;
    TC_TRY(perfetto_process_track(spans->tracks, span->pid, &process));
    return perfetto_new_track(spans->tracks, process, group, span->row_name, &span->uuid);
}

static tc_status begin_span(perfetto_spans *spans, const tc_record *event, uint64_t *uuid)
{
    void *item;
    TC_TRY(tc_begin_span(&spans->open, event, &item));
    open_span *span = item;
    const open_span *outer = tc_outer_span(&spans->open, span);
    span->pid = outer ? outer->pid : event->thread.pid;
    span->track = perfetto_find_track(spans->tracks, event) ? event->track : 0;
    span->row_name = tc_string_keep(outer ? outer->row_name : event->name);
    if (!span->row_name)
        return TC_ERR_MEMORY;
    spans->held_size += size_held_for(span);
    if (spans->held_size > TC_MAX_HELD_BYTES)
        return tc_fail_limit(spans->open.context, event->offset, TC_MAX_HELD_BYTES,
                             "bytes in open async spans");
    TC_TRY(take_track(spans, span, group_of(spans, event)));
    *uuid = span->uuid;
    return TC_OK;
}

static tc_status end_span(perfetto_spans *spans, const tc_record *event, uint64_t *uuid)
{
    open_span *span = tc_end_span(&spans->open, event);
    if (!span)
        return TC_OK;
    *uuid = span->uuid;
    if (spans->rows.count == MAX_ROWS)
        forget_free_tracks(spans);
    row *own = tc_table_get(&spans->rows, row_key(span, group_of(spans, event)));
    spans->held_size -= size_held_for(span);
    free_span(span);
    return own ? tc_buffer_append(&own->free_uuids, uuid, sizeof *uuid) : TC_ERR_MEMORY;
}

tc_status perfetto_span_track(perfetto_spans *spans, const tc_record *event, uint64_t *uuid)
{
    *uuid = 0;
    if (event->kind == TC_ASYNC_BEGIN)
        return begin_span(spans, event, uuid);
    if (event->kind == TC_ASYNC_END)
        return end_span(spans, event, uuid);
    const open_span *around = tc_innermost_span(&spans->open, event);
    if (around) {
        *uuid = around->uuid;
        return TC_OK;
    }
    /* An instant in no span borrows a track for the moment. */
    TC_TRY(begin_span(spans, event, uuid));
    return end_span(spans, event, uuid);
}
