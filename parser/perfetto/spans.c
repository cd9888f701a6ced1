#include "parser/perfetto/spans.h"

#include "core/held.h"
#include "core/limits.h"

#include <stdlib.h>

enum {
    MAX_SEARCH = 1024,        /* open spans, or waiting ends, of one track */
    MAX_EARLY_SIZE = 8 << 20, /* of all waiting ends; any more go out as they are */
};

typedef struct open_span {
    int64_t start;
    const tc_string *category; /* kept */
    const tc_string *name;
} open_span;

typedef struct early_ends {
    tc_key uuid;
    tc_buffer ends; /* of tc_held */
} early_ends;

pfr_spans pfr_spans_new(pfr_sink *sink)
{
    return (pfr_spans){.sink = sink, .early = TC_TABLE_OF(early_ends)};
}

void pfr_spans_free(pfr_spans *spans, pfr_tracks *tracks)
{
    for (size_t i = 0; i < tracks->table.count; i++) {
        const tc_buffer *open = &((pfr_track *)tc_table_at(&tracks->table, i))->open_spans;
        for (size_t j = 0; j < TC_ITEM_COUNT(open_span, open); j++) {
            free(tc_string_memory(TC_ITEMS(open_span, open)[j].category));
            free(tc_string_memory(TC_ITEMS(open_span, open)[j].name));
        }
    }
    for (size_t i = 0; i < spans->early.count; i++) {
        tc_buffer *ends = &((early_ends *)tc_table_at(&spans->early, i))->ends;
        for (size_t j = 0; j < TC_ITEM_COUNT(tc_held, ends); j++)
            tc_held_free(&TC_ITEMS(tc_held, ends)[j]);
        tc_buffer_free(ends);
    }
    tc_table_free(&spans->early);
}

static tc_record *last_record(const pfr_spans *spans)
{
    return &tc_batch_records(spans->sink->batch)[tc_batch_count(spans->sink->batch) - 1];
}

static void remove_item(tc_buffer *items, size_t index, size_t size)
{
    items->size -= size;
    memmove(items->data + index * size, items->data + (index + 1) * size,
            items->size - index * size);
}

static void name_end(pfr_sink *sink, tc_record *end, const tc_string *category,
                     const tc_string *name)
{
    end->category = category;
    end->name = name;
    sink->text_size += (size_t)category->size + name->size;
}

/* Adds a waiting end to the batch. */
static tc_status release_end(pfr_spans *spans, early_ends *early, size_t index)
{
    tc_held *held = &TC_ITEMS(tc_held, &early->ends)[index];
    held->record.offset = pfr_take_offset(spans->sink);
    TC_TRY(tc_held_release(held, spans->sink->batch));
    TC_TRY(tc_batch_add(spans->sink->batch, &held->record));
    spans->early_size -= sizeof *held + held->size;
    spans->sink->text_size += held->size;
    remove_item(&early->ends, index, sizeof *held);
    if (early->ends.size == 0) {
        tc_buffer_free(&early->ends);
        tc_table_remove(&spans->early, early);
    }
    return TC_OK;
}

static tc_status keep_name(pfr_sink *sink, const tc_string *name, const tc_string **kept)
{
    *kept = name;
    return tc_string_lasts(name) ? TC_OK : pfr_keep(sink, tc_string_bytes(name), false, kept);
}

tc_status pfr_begin_span(pfr_spans *spans, pfr_track *track)
{
    const tc_record *begin = last_record(spans);
    const tc_string *category = begin->category;
    const tc_string *name = begin->name;
    early_ends *early = tc_table_find(&spans->early, track->uuid);
    for (size_t i = 0; early && i < TC_ITEM_COUNT(tc_held, &early->ends); i++) {
        if (TC_ITEMS(tc_held, &early->ends)[i].record.time > begin->time) {
            TC_TRY(release_end(spans, early, i));
            name_end(spans->sink, last_record(spans), category, name);
            return TC_OK;
        }
    }
    if (++spans->open_count > TC_MAX_OPEN_IDS)
        return pfr_fail_limit(spans->sink, TC_MAX_OPEN_IDS, "open async spans");
    open_span *opened = tc_buffer_push(&track->open_spans, sizeof *opened);
    if (!opened)
        return TC_ERR_MEMORY;
    *opened = (open_span){.start = begin->time};
    TC_TRY(keep_name(spans->sink, category, &opened->category));
    return keep_name(spans->sink, name, &opened->name);
}

static tc_status hold_end(pfr_spans *spans, const pfr_track *track)
{
    if (spans->early_size > MAX_EARLY_SIZE)
        return TC_OK;
    early_ends *early = tc_table_get(&spans->early, track->uuid);
    if (!early)
        return TC_ERR_MEMORY;
    if (TC_ITEM_COUNT(tc_held, &early->ends) == MAX_SEARCH)
        return TC_OK;
    tc_held *held = tc_buffer_push(&early->ends, sizeof *held);
    if (!held)
        return TC_ERR_MEMORY;
    TC_TRY(tc_hold(held, last_record(spans)));
    spans->early_size += sizeof *held + held->size;
    spans->sink->batch->records.size -= sizeof(tc_record);
    return TC_OK;
}

tc_status pfr_end_span(pfr_spans *spans, pfr_track *track)
{
    tc_record *end = last_record(spans);
    open_span *open = TC_ITEMS(open_span, &track->open_spans);
    const size_t count = TC_ITEM_COUNT(open_span, &track->open_spans);
    size_t left = count;
    while (left > 0 && count - left < MAX_SEARCH && open[left - 1].start > end->time)
        left--;
    if (left == 0)
        return hold_end(spans, track);
    open_span *closed = &open[left - 1];
    name_end(spans->sink, end, closed->category, closed->name);
    TC_TRY(pfr_release(spans->sink, &closed->category));
    TC_TRY(pfr_release(spans->sink, &closed->name));
    remove_item(&track->open_spans, left - 1, sizeof *closed);
    if (track->open_spans.size == 0)
        tc_buffer_empty(&track->open_spans);
    spans->open_count--;
    return TC_OK;
}

tc_status pfr_finish_spans(pfr_spans *spans)
{
    while (spans->early.count > 0) {
        early_ends *early = tc_table_at(&spans->early, spans->early.count - 1);
        TC_TRY(release_end(spans, early, TC_ITEM_COUNT(tc_held, &early->ends) - 1));
    }
    return TC_OK;
}
