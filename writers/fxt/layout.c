#include "writers/fxt/layout.h"

#include "core/fxt.h"
#include "core/slots.h"
#include "core/table.h"
#include "core/text.h"
#include "core/ticks.h"
#include "writers/fxt/fold.h"
#include "writers/viewer.h"

#include <stdlib.h>

enum {
    MAX_SHORT_STRING_SIZE = 255, /* of a module's name and build id */
    /* What is left for blob arguments beside the most that an event's other fields can take. */
    BLOB_ARG_ROOM = FXT_MAX_RECORD_SIZE - (3 + 2 * FXT_MAX_ARGS) * TC_WORD,
};

typedef struct thread_slot {
    tc_key thread;
    uint8_t slot;
} thread_slot;

typedef struct string_slot {
    uint32_t symbol;
    uint64_t used_by;
} string_slot;

typedef struct layout {
    tc_context *context;
    tc_batch *batch;
    bool has_started;
    uint64_t record_number;
    uint64_t blob_left; /* of the large blob under way */
    uint8_t blob_padding;

    tc_table threads;
    uint8_t last_thread_slot;
    struct {
        tc_thread thread;
        uint64_t used_by; /* the number of the latest record that refers to it, or 0 */
    } thread_slots[FXT_THREAD_SLOTS];

    uint16_t last_string_slot;
    tc_buffer slot_of_symbol; /* of uint16_t */
    tc_buffer string_slots;   /* of string_slot */
} layout;

/* `string` without its padding, and within `limit`. */
static tc_status fit_string(layout *l, const tc_string **string, size_t limit, uint64_t offset)
{
    if ((*string)->size <= limit && (*string)->fxt_padding == 0)
        return TC_OK;
    if ((*string)->size > limit)
        tc_found(l->context, TC_FOUND_SHORTENED, offset);
    const tc_bytes text = tc_shorten(tc_string_bytes(*string), limit);
    *string = tc_batch_string(l->batch, text.data, text.size);
    return *string ? TC_OK : TC_ERR_MEMORY;
}

/* Takes the next slot that this record does not use from the string that had it. */
static tc_status define_string(layout *l, const tc_string *string, uint64_t offset, uint16_t *ref)
{
    string_slot *slot;
    do {
        *ref = l->last_string_slot = (uint16_t)(l->last_string_slot % (FXT_STRING_SLOTS - 1) + 1);
        slot = tc_beside_slot(&l->string_slots, sizeof *slot, *ref);
    } while (slot && slot->used_by == l->record_number);
    if (!slot || !tc_beside_slot(&l->slot_of_symbol, sizeof *ref, string->symbol))
        return TC_ERR_MEMORY;
    uint16_t *slot_of_symbol = TC_ITEMS(uint16_t, &l->slot_of_symbol);
    slot_of_symbol[slot->symbol] = 0;
    *slot = (string_slot){string->symbol, l->record_number};
    if (string->symbol)
        slot_of_symbol[string->symbol] = *ref;

    tc_record definition = tc_record_of(TC_STRING_SLOT);
    definition.name = string;
    definition.fxt.name_ref = *ref;
    TC_TRY(fit_string(l, &definition.name, FXT_MAX_STRING_SIZE, offset));
    return tc_batch_add(l->batch, &definition);
}

TC_INLINE tc_status assign_string(layout *l, const tc_string *string, uint64_t offset,
                                  uint16_t *ref)
{
    const bool is_listed = string->symbol < TC_ITEM_COUNT(uint16_t, &l->slot_of_symbol);
    *ref = TC_LIKELY(is_listed) ? TC_ITEMS(uint16_t, &l->slot_of_symbol)[string->symbol] : 0;
    if (*ref == 0)
        return string->size == 0 ? TC_OK : define_string(l, string, offset, ref);
    TC_ITEMS(string_slot, &l->string_slots)[*ref].used_by = l->record_number;
    return TC_OK;
}

static tc_status assign_thread(layout *l, tc_thread thread, uint8_t *ref)
{
    thread_slot *known = tc_table_find(&l->threads, tc_thread_key(thread));
    if (known) {
        *ref = known->slot;
        l->thread_slots[*ref].used_by = l->record_number;
        return TC_OK;
    }
    do {
        *ref = l->last_thread_slot = (uint8_t)(l->last_thread_slot % (FXT_THREAD_SLOTS - 1) + 1);
    } while (l->thread_slots[*ref].used_by == l->record_number);
    if (l->thread_slots[*ref].used_by)
        tc_table_remove(&l->threads,
                        tc_table_find(&l->threads, tc_thread_key(l->thread_slots[*ref].thread)));
    known = tc_table_add(&l->threads, tc_thread_key(thread));
    if (!known)
        return TC_ERR_MEMORY;
    known->slot = *ref;
    l->thread_slots[*ref].thread = thread;
    l->thread_slots[*ref].used_by = l->record_number;

    tc_record definition = tc_record_of(TC_THREAD_SLOT);
    definition.thread = thread;
    definition.fxt.thread_ref = *ref;
    return tc_batch_add(l->batch, &definition);
}

static tc_status lay_out_arg(layout *l, tc_arg *arg, uint64_t offset, size_t *blob_room)
{
    arg->fxt_leftovers = NULL;
    TC_TRY(assign_string(l, arg->name, offset, &arg->fxt.name_ref));
    if (arg->type == TC_ARG_STRING)
        return assign_string(l, arg->value.string, offset, &arg->fxt.value_ref);
    if (arg->type == TC_ARG_BLOB) {
        TC_TRY(fit_string(l, &arg->value.string, *blob_room, offset));
        *blob_room -= tc_round_up_to_word(arg->value.string->size);
    }
    return TC_OK;
}

static tc_status lay_out_args(layout *l, const tc_record *record, tc_arg *args)
{
    size_t blob_room = BLOB_ARG_ROOM;
    for (uint32_t i = 0; i < record->arg_count && record->kind != TC_BACKTRACE; i++)
        TC_TRY(lay_out_arg(l, &args[i], record->offset, &blob_room));
    return TC_OK;
}

static tc_status lay_out_threads(layout *l, tc_record *record)
{
    record->fxt.thread_ref = 0;
    if (!tc_has_time(record) || (tc_is_sched(record) && !record->as.sched.has_priorities))
        return TC_OK;
    TC_TRY(assign_thread(l, record->thread, &record->fxt.thread_ref));
    if (record->kind == TC_CONTEXT_SWITCH)
        TC_TRY(assign_thread(l, record->as.sched.next, &record->as.sched.fxt_next_ref));
    return TC_OK;
}

static tc_status lay_out_strings(layout *l, tc_record *record)
{
    if (record->kind == TC_LOG)
        return fit_string(l, &record->name, FXT_MAX_STRING_SIZE, record->offset);
    if (record->kind == TC_MODULE) {
        TC_TRY(fit_string(l, &record->name, MAX_SHORT_STRING_SIZE, record->offset));
        return fit_string(l, &record->as.module.build_id, MAX_SHORT_STRING_SIZE, record->offset);
    }
    if (record->kind == TC_BLOB)
        TC_TRY(
            fit_string(l, &record->as.blob.payload, FXT_MAX_RECORD_SIZE - TC_WORD, record->offset));
    TC_TRY(assign_string(l, record->category, record->offset, &record->fxt.category_ref));
    return assign_string(l, record->name, record->offset, &record->fxt.name_ref);
}

static tc_status add_folded(layout *l, tc_record record, tc_arg *args)
{
    l->record_number++;
    record.fxt.leftovers = NULL;
    record.fxt.ticks = (uint64_t)record.time;
    if (record.kind == TC_COMPLETE)
        record.fxt.end_ticks = (uint64_t)record.as.slice.end;
    if (record.kind == TC_INSTANT)
        record.as.instant.fxt_has_scope = record.as.instant.scope != TC_SCOPE_THREAD;
    TC_TRY(lay_out_threads(l, &record));
    TC_TRY(lay_out_strings(l, &record));
    TC_TRY(lay_out_args(l, &record, args));
    return tc_batch_add(l->batch, &record);
}

static tc_status add_laid_out(layout *l, tc_record record)
{
    tc_arg *args = NULL;
    /* As more instants, these would only repeat the events that they were read from. */
    if (record.kind == TC_BACKTRACE && record.as.sample.is_from_events &&
        record.as.sample.is_in_document_keys)
        return TC_OK;
    if (record.arg_count > 0)
        TC_TRY(tc_fxt_fold(l->context, l->batch, &record, &args));
    /* The series of a counter lose nothing by being in several events. */
    while (record.kind == TC_COUNTER && record.arg_count > FXT_MAX_ARGS) {
        tc_record part = record;
        part.arg_count = FXT_MAX_ARGS;
        TC_TRY(add_folded(l, part, args));
        record.args = args += FXT_MAX_ARGS;
        record.arg_count -= FXT_MAX_ARGS;
    }
    return add_folded(l, record, args);
}

static tc_status add_blob_start(layout *l, tc_record blob)
{
    blob.as.large.fxt_spare_size = 0;
    l->blob_left = blob.as.large.size;
    l->blob_padding = (uint8_t)(tc_round_up_to_word(l->blob_left) - l->blob_left);
    return add_laid_out(l, blob);
}

static tc_status add_blob_piece(layout *l, const tc_record *piece)
{
    static const uint8_t zeros[TC_WORD];
    TC_TRY(tc_batch_add(l->batch, piece));
    l->blob_left -= piece->as.blob.payload->size;
    if (l->blob_left > 0)
        return TC_OK;
    tc_record padding = tc_record_of(TC_FILLER);
    padding.as.blob.payload = tc_batch_string(l->batch, zeros, l->blob_padding);
    return padding.as.blob.payload ? tc_batch_add(l->batch, &padding) : TC_ERR_MEMORY;
}

static tc_status add_clock(layout *l, tc_record clock)
{
    clock.as.clock.ticks_per_second = TC_NS_PER_SECOND;
    return add_laid_out(l, clock);
}

static tc_status add_start(layout *l)
{
    static const tc_string name = TC_STRING("traceconv");
    const tc_record magic = tc_record_of(TC_MAGIC);
    tc_record provider = tc_record_of(TC_PROVIDER_INFO);
    provider.as.provider.id = 1;
    provider.name = &name;
    l->has_started = true;
    TC_TRY(tc_batch_add(l->batch, &magic));
    TC_TRY(tc_batch_add(l->batch, &provider));
    return add_clock(l, tc_record_of(TC_CLOCK));
}

static tc_status lay_out(layout *l, const tc_record *record)
{
    tc_arg provider;
    switch (record->kind) {
    case TC_BUFFER_FULL:
        return add_laid_out(l, tc_mark_buffer_full(record, &provider));
    case TC_BLOB_EVENT:
    case TC_LARGE_BLOB:
        return add_blob_start(l, *record);
    case TC_BLOB_PIECE:
        return add_blob_piece(l, record);
    case TC_CLOCK:
        return record->as.clock.has_anchor ? add_clock(l, *record) : TC_OK;
    case TC_METADATA:
    case TC_DOCUMENT_KEY:
        tc_report_lost_json(l->context, record);
        return TC_OK;
    case TC_PROVIDER_EVENT:
        tc_found(l->context, TC_FOUND_LOST_OBJECT, record->offset);
        return TC_OK;
    default:
        return record->kind < TC_CLOCK ? add_laid_out(l, *record) : TC_OK;
    }
}

static tc_status lay_out_job(void *state, tc_job *job)
{
    layout *l = state;
    l->batch = &job->batch;
    l->batch->big_endian = false;
    tc_batch_take_records(l->batch, &job->scratch);
    if (!l->has_started)
        TC_TRY(add_start(l));
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_record, &job->scratch); i++)
        TC_TRY(lay_out(l, &TC_ITEMS(tc_record, &job->scratch)[i]));
    return TC_OK;
}

static void destroy(void *state)
{
    layout *l = state;
    tc_table_free(&l->threads);
    tc_buffer_free(&l->slot_of_symbol);
    tc_buffer_free(&l->string_slots);
    free(l);
}

tc_status tc_add_fxt_layout(tc_pipeline *pipeline)
{
    layout *l = calloc(1, sizeof *l);
    if (!l)
        return TC_ERR_MEMORY;
    l->context = pipeline->context;
    l->threads = TC_TABLE_OF(thread_slot);
    tc_pipeline_add(
        pipeline, (tc_stage){.state = l, .run = lay_out_job, .ordered = true, .destroy = destroy});
    return TC_OK;
}
