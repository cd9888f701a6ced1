#include "convert/packets/writer.h"

#include "convert/packets/fields.h"
#include "convert/packets/respell.h"
#include "convert/packets/rows.h"
#include "core/output.h"
#include "passes/sort/sort.h"

#include <stdlib.h>

enum {
    OUTPUT_SIZE = 64 << 10,
    PLACES_MEMORY = 2 << 20,
    FIRST_SPARE_ID = 1 << 20, /* far from the ids that a tracing service counts up */
};

/* A sequence of the input, or a spare one that repeats the state of one for displaced parts. */
typedef struct out_sequence {
    tc_key key;
    uint64_t context; /* the last link that has been written on it */
    uint32_t spare_id;
} out_sequence;

typedef struct writer {
    pcut_trace *trace;
    tc_table sequences; /* by id and machine */
    tc_table spares;    /* by the setup that they repeat, and machine */
    uint32_t last_spare_id;
    tc_spill places; /* of the links that are due, last first */
    tc_buffer sums;
    pcut_rows rows;
    /* One part can need any amount of state, so the output has a pipeline of its own. */
    tc_pipeline output;
    tc_job job;
} writer;

static tc_status flush(writer *w)
{
    TC_TRY(tc_pipeline_push(&w->output, &w->job));
    tc_job_reset(&w->job);
    w->job.scratch.size = 0;
    return TC_OK;
}

static tc_status append(writer *w, const pcut_part *part, pcut_changes changes)
{
    changes.trace_clock = w->trace->clocks->trace_clock;
    TC_TRY(pcut_append_packet(&w->job.output, &w->sums, part, changes));
    return w->job.output.size < OUTPUT_SIZE ? TC_OK : flush(w);
}

static tc_status fetch_link(writer *w, uint64_t place, pcut_link *link, tc_bytes *fields)
{
    TC_TRY(pcut_fetch(&w->trace->shelf, place, fields));
    memcpy(link, fields->data, sizeof *link);
    *fields = (tc_bytes){fields->data + sizeof *link, fields->size - sizeof *link};
    return TC_OK;
}

/* Writes the links up to `context` that the sequence lacks. */
static tc_status catch_up(writer *w, out_sequence *sequence, uint64_t context)
{
    pcut_link link;
    pcut_part state = {.flags = sequence->spare_id ? PCUT_IS_DISPLACED : 0,
                       .machine = (uint32_t)sequence->key.second};
    uint64_t place = context;
    for (; place > sequence->context; place = link.previous) {
        TC_TRY(tc_spill_append(&w->places, (const uint8_t *)&place, sizeof place));
        TC_TRY(fetch_link(w, place, &link, &state.bytes));
    }
    if (w->places.size == 0)
        return TC_OK;
    for (uint64_t end = w->places.size; end > 0; end -= sizeof place) {
        TC_TRY(tc_spill_read(&w->places, end - sizeof place, (uint8_t *)&place, sizeof place));
        TC_TRY(fetch_link(w, place, &link, &state.bytes));
        TC_TRY(append(w, &state, (pcut_changes){.sequence = sequence->spare_id}));
    }
    tc_spill_free(&w->places);
    sequence->context = context;
    return TC_OK;
}

static tc_status write_displaced(writer *w, const pcut_part *part)
{
    pcut_link link = {0};
    if (part->context)
        TC_TRY(fetch_link(w, part->context, &link, &(tc_bytes){0}));
    out_sequence *spare = tc_table_get(&w->spares, (tc_key){link.setup, part->machine});
    if (!spare)
        return TC_ERR_MEMORY;
    while (!spare->spare_id ||
           tc_table_find(&w->trace->sequences, (tc_key){spare->spare_id, part->machine}))
        spare->spare_id = ++w->last_spare_id;
    TC_TRY(catch_up(w, spare, part->context));
    return append(w, part, (pcut_changes){.sequence = spare->spare_id, .drops_state = true});
}

static tc_status write_packet(writer *w, const pcut_part *part)
{
    if (part->flags & PCUT_IS_DISPLACED)
        return write_displaced(w, part);
    if (!part->context)
        return append(w, part, (pcut_changes){0});
    out_sequence *sequence = tc_table_get(&w->sequences, (tc_key){part->sequence, part->machine});
    if (!sequence)
        return TC_ERR_MEMORY;
    const bool has_state = part->flags & PCUT_HAS_STATE;
    if (!has_state || sequence->context >= part->context) {
        TC_TRY(catch_up(w, sequence, part->context));
        return append(w, part, (pcut_changes){.drops_state = has_state});
    }
    pcut_link own;
    TC_TRY(fetch_link(w, part->context, &own, &(tc_bytes){0}));
    TC_TRY(catch_up(w, sequence, own.previous));
    sequence->context = part->context;
    return append(w, part, (pcut_changes){0});
}

static tc_status end_rows(writer *w)
{
    pcut_part packet;
    TC_TRY(pcut_end_rows(&w->rows, &packet));
    return write_packet(w, &packet);
}

static tc_status write_job(void *state, tc_job *job)
{
    writer *w = state;
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        const pcut_part part = pcut_part_of(&tc_batch_records(&job->batch)[i]);
        if (w->rows.has_rows && !pcut_continues_rows(&w->rows, &part))
            TC_TRY(end_rows(w));
        TC_TRY(part.form == PCUT_PACKET ? write_packet(w, &part) : pcut_add_row(&w->rows, &part));
    }
    return TC_OK;
}

static tc_status drain(void *state, tc_job *job)
{
    (void)job;
    writer *w = state;
    if (w->rows.has_rows)
        TC_TRY(end_rows(w));
    TC_TRY(flush(w));
    TC_TRY(tc_pipeline_run(&w->output));
    return TC_END;
}

static void destroy(void *state)
{
    writer *w = state;
    tc_table_free(&w->sequences);
    tc_table_free(&w->spares);
    tc_spill_free(&w->places);
    tc_buffer_free(&w->sums);
    pcut_rows_free(&w->rows);
    tc_pipeline_free(&w->output);
    tc_job_free(&w->job);
    free(w);
}

tc_status pcut_add_writer(tc_pipeline *pipeline, pcut_trace *trace, tc_byte_sink sink,
                          tc_compression compression)
{
    tc_context *context = pipeline->context;
    TC_TRY(tc_add_sort_by(pipeline, TC_BY_OFFSET, TC_KIND(TC_BLOB), NULL));
    const writer initial = {.trace = trace,
                            .sequences = TC_TABLE_OF(out_sequence),
                            .spares = TC_TABLE_OF(out_sequence),
                            .last_spare_id = FIRST_SPARE_ID - 1,
                            .places = {.context = context, .memory_limit = PLACES_MEMORY},
                            .rows.trace = trace,
                            .output.context = context};
    const tc_stage stage = {.run = write_job, .ordered = true, .drain = drain, .destroy = destroy};
    writer *w = tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial);
    return w ? tc_add_output(&w->output, sink, compression) : TC_ERR_MEMORY;
}
