#include "fuzz/lean.h"

#include "core/block.h"
#include "fuzz/require.h"

static void require_sound_string(const tc_context *context, const tc_string *string)
{
    require(string != NULL, "a record has all of its strings");
    /* The sanitizer sees it if they are gone, or too short for writers to copy in whole blocks. */
    const volatile char *bytes = string->bytes;
    for (size_t at = 0; at < string->size; at += TC_BLOCK_SIZE)
        (void)bytes[at + TC_BLOCK_SIZE - 1];
    require(string->symbol == 0 ||
                (string->symbol <= context->symbols.count &&
                 tc_symbols_string(&context->symbols, string->symbol)->size == string->size),
            "a symbol is one of the pool");
}

static void require_sound_record(const tc_context *context, const tc_record *record)
{
    require(record->kind < TC_REMOVED, "a record is of a known kind");
    /* The records of one Perfetto packet take successive offsets, which may lead past its end. */
    require(record->offset <= context->progress.bytes_read + context->progress.records,
            "a record lies within the input");
    require(record->kind != TC_COMPLETE || record->as.slice.end >= record->time,
            "a complete event does not end before it starts");
    require_sound_string(context, record->category);
    require_sound_string(context, record->name);
    for (uint32_t i = 0; i < record->arg_count; i++) {
        require_sound_string(context, record->args[i].name);
        if (tc_arg_has_string(&record->args[i]))
            require_sound_string(context, record->args[i].value.string);
    }
}

static tc_status look_at_records(void *context, tc_job *job)
{
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++)
        require_sound_record(context, &tc_batch_records(&job->batch)[i]);
    return TC_OK;
}

static tc_status read_records(tc_context *context, tc_input *input, const tc_read_options *reading)
{
    tc_pipeline pipeline = {.context = context};
    tc_status status = reading->format->add_reader(&pipeline, input, reading);
    if (status == TC_OK) {
        tc_pipeline_add(&pipeline, (tc_stage){.state = context, .run = look_at_records});
        status = tc_pipeline_run(&pipeline);
    }
    tc_pipeline_free(&pipeline);
    return status;
}

void read_leanly(const char *name, tc_bytes input, tc_read_options reading)
{
    static const size_t batch_sizes[] = {0, 0, 100, 256};
    uint64_t entropy = entropy_of(input.size);
    tc_context context = {.batch_size = CHOOSE_FROM(&entropy, batch_sizes)};
    reading.format = tc_find_input_format(name);
    require(reading.format != NULL, "the input format exists");

    tc_input *stream = NULL;
    require(tc_input_open(&context, tc_source_from_memory(&input), &stream) == TC_OK,
            "an input in memory opens");
    if (tc_input_compression(stream) == TC_PLAIN) {
        /* Only now and then, since telling the format costs more than reading. */
        const tc_input_format *recognised;
        tc_status status =
            choose(&entropy, 8) == 0
                ? tc_choose_input_format(&context, stream, &(tc_read_options){0}, &recognised)
                : TC_OK;
        if (status == TC_OK)
            status = read_records(&context, stream, &reading);
        require(status == TC_OK || status == TC_ERR_FORMAT || status == TC_ERR_LIMIT,
                "any bytes are read, or refused as no trace or as past a limit");
        require(status == TC_OK || context.error.message[0], "a refusal names its cause");
    }
    tc_input_close(stream);
    tc_context_free(&context);
}
