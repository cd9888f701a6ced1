#include "api/intake.h"

#include "writers/fxt/encode.h"

static tc_status copy_string(const tc_string **string, bool is_name, tc_symbols *symbols,
                             tc_batch *batch)
{
    const tc_string *original = *string;
    *string = NULL;
    if (is_name || original->symbol)
        TC_TRY(tc_symbols_intern(symbols, tc_string_bytes(original), string));
    if (!*string)
        *string = tc_batch_string(batch, original->bytes, original->size);
    return *string ? TC_OK : TC_ERR_MEMORY;
}

static tc_status copy_args(tc_record *copy, tc_symbols *symbols, tc_batch *batch)
{
    tc_arg *args = tc_arena_alloc(&batch->arena, copy->arg_count * sizeof *args);
    if (!args)
        return TC_ERR_MEMORY;
    for (uint32_t i = 0; i < copy->arg_count; i++) {
        args[i] = copy->args[i];
        args[i].fxt_leftovers = NULL;
        /* A symbol only if the reader made it one, since FXT gives those other slots. */
        TC_TRY(copy_string(&args[i].name, false, symbols, batch));
        if (tc_arg_has_string(&args[i]))
            TC_TRY(copy_string(&args[i].value.string, false, symbols, batch));
    }
    copy->args = args;
    return TC_OK;
}

static tc_status copy_details(tc_record *copy, tc_symbols *symbols, tc_batch *batch)
{
    if (copy->kind == TC_MODULE)
        return copy_string(&copy->as.module.build_id, false, symbols, batch);
    if (copy->kind == TC_BLOB || copy->kind == TC_BLOB_PIECE || copy->kind == TC_DOCUMENT_KEY ||
        copy->kind == TC_JSON_TEXT)
        return copy_string(&copy->as.blob.payload, false, symbols, batch);
    if (copy->kind != TC_MAPPING)
        return TC_OK;
    tc_mapping *mapping = tc_arena_alloc(&batch->arena, sizeof *mapping);
    if (!mapping)
        return TC_ERR_MEMORY;
    *mapping = *copy->as.mapping;
    copy->as.mapping = mapping;
    return TC_OK;
}

tc_status api_copy_record(const tc_record *record, tc_symbols *symbols, tc_batch *batch)
{
    tc_record copy = *record;
    copy.fxt.leftovers = NULL;
    TC_TRY(copy_string(&copy.category, true, symbols, batch));
    TC_TRY(copy_string(&copy.name, copy.kind != TC_LOG && copy.kind != TC_MODULE, symbols, batch));
    TC_TRY(copy_args(&copy, symbols, batch));
    TC_TRY(copy_details(&copy, symbols, batch));
    return tc_batch_add(batch, &copy);
}

static size_t inline_size(const tc_string *string, uint16_t ref)
{
    return ref == TC_FXT_INLINE ? tc_round_up_to_word(string->size) : 0;
}

static size_t spare_size(const tc_fxt_leftovers *leftovers)
{
    return leftovers ? leftovers->spare.size : 0;
}

bool api_fits_exactly(const tc_record *record)
{
    /* The most that the fixed words can be: header, time, thread and id; and header and value. */
    enum {
        RECORD_WORDS = 5,
        ARG_WORDS = 2
    };
    size_t size =
        (size_t)RECORD_WORDS * TC_WORD + spare_size(record->fxt.leftovers) +
        inline_size(record->category, record->fxt.category_ref) +
        inline_size(record->name, record->kind == TC_LOG ? TC_FXT_INLINE : record->fxt.name_ref);
    for (uint32_t i = 0; i < record->arg_count; i++) {
        const tc_arg *arg = &record->args[i];
        size += (size_t)ARG_WORDS * TC_WORD + spare_size(arg->fxt_leftovers) +
                inline_size(arg->name, arg->fxt.name_ref);
        if (tc_arg_has_string(arg))
            size += inline_size(arg->value.string,
                                arg->type == TC_ARG_STRING ? arg->fxt.value_ref : TC_FXT_INLINE);
    }
    return size <= FXT_MAX_RECORD_SIZE;
}

/* The first tick that is not before `time`. */
static uint64_t ticks_at(const tc_tick_rate *rate, int64_t time)
{
    const tc_uint128 ticks =
        ((tc_uint128)(uint64_t)time * rate->per_second + TC_NS_PER_SECOND - 1) / TC_NS_PER_SECOND;
    return ticks > UINT64_MAX ? UINT64_MAX : (uint64_t)ticks;
}

tc_status api_encode_record(const traceconv_record *record, fxt_providers *providers, tc_job *job)
{
    tc_batch *batch = &job->batch;
    tc_record spelled = record->record;
    if (spelled.kind != TC_STRING_SLOT && spelled.kind != TC_THREAD_SLOT)
        TC_TRY(fxt_providers_apply(providers, &spelled, batch));
    if (record->time_is_changed) {
        spelled.fxt.ticks = ticks_at(&providers->rate, spelled.time);
        if (spelled.kind == TC_COMPLETE)
            spelled.fxt.end_ticks = ticks_at(&providers->rate, spelled.as.slice.end);
    }
    batch->big_endian = record->batch->big_endian;
    TC_TRY(tc_batch_add(batch, &spelled));
    const tc_status status = tc_fxt_encode(batch, &job->output);
    batch->records.size = 0;
    return status;
}
