#include "writers/perfetto/spans.h"

#include "core/slots.h"

typedef struct open_span {
    uint64_t uuid;
    tc_key row;
} open_span;

perfetto_spans perfetto_spans_new(perfetto_tracks *tracks, bool groups_rows)
{
    return (perfetto_spans){.tracks = tracks, .groups_rows = groups_rows, .rows = tc_rows_new()};
}

void perfetto_spans_free(perfetto_spans *spans)
{
    tc_rows_free(&spans->rows);
    tc_buffer_free(&spans->open);
}

static tc_status take_track(perfetto_spans *spans, const tc_record *event, open_span *span)
{
    const tc_string *group = spans->groups_rows ? event->category : &tc_empty_string;
    span->row = tc_row_of(event, group);
    span->uuid = tc_take_free_track(&spans->rows, span->row);
    if (span->uuid)
        return TC_OK;
    if (perfetto_find_track(spans->tracks, event))
        return perfetto_add_uuid(spans->tracks, event->track, &span->uuid);
    uint64_t process = 0;
    TC_TRY(perfetto_process_track(spans->tracks, event->thread.pid, &process));
    return perfetto_new_track(spans->tracks, process, group, event->name, &span->uuid);
}

/* An instant has the slot 0, and outside any span it borrows a track for the moment. */
tc_status perfetto_span_track(perfetto_spans *spans, const tc_record *event, uint64_t *uuid)
{
    const uint32_t parent = event->as.slice.parent;
    open_span *span = tc_beside_slot(&spans->open, sizeof *span, event->as.slice.slot);
    if (!span)
        return TC_ERR_MEMORY;
    if (parent)
        *span = TC_ITEMS(open_span, &spans->open)[parent];
    else if (event->kind != TC_ASYNC_END)
        TC_TRY(take_track(spans, event, span));
    *uuid = span->uuid;
    return parent || event->kind == TC_ASYNC_BEGIN
               ? TC_OK
               : tc_free_track(&spans->rows, span->row, span->uuid);
}
