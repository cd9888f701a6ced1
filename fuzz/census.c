#include "fuzz/census.h"

#include "core/hash.h"
#include "fuzz/require.h"

uint64_t digest_bytes(uint64_t digest, tc_bytes bytes)
{
    for (size_t at = 0; at < bytes.size; at += TC_WORD) {
        uint64_t word = 0;
        memcpy(&word, bytes.data + at, bytes.size - at < TC_WORD ? bytes.size - at : TC_WORD);
        digest = tc_hash_word(digest, word);
    }
    return tc_hash_word(digest, ~(uint64_t)bytes.size);
}

static uint64_t digest_arg(uint64_t digest, const tc_arg *arg)
{
    digest = digest_bytes(tc_hash_word(digest, arg->type), tc_string_bytes(arg->name));
    return tc_arg_has_string(arg) ? digest_bytes(digest, tc_string_bytes(arg->value.string))
                                  : tc_hash_word(digest, arg->value.u);
}

/* Threads are left out, since stand-ins and lanes get new ids. */
static uint64_t digest_record(const tc_record *record)
{
    const uint64_t time = tc_is_flow(record) ? 0 : (uint64_t)record->time;
    uint64_t digest = digest_bytes(time, tc_string_bytes(record->category));
    digest = digest_bytes(digest, tc_string_bytes(record->name));
    if (record->kind == TC_COMPLETE)
        digest = tc_hash_word(digest, (uint64_t)record->as.slice.end);
    else if (record->kind == TC_COUNTER || (tc_is_event(record) && record->kind > TC_COMPLETE))
        digest = tc_hash_word(digest, record->as.id);
    for (uint32_t i = 0; i < record->arg_count; i++) {
        if (record->args[i].type != TC_ARG_UNDECODED)
            digest = digest_arg(digest, &record->args[i]);
    }
    return digest;
}

static tc_status count_job(void *state, tc_job *job)
{
    census *result = state;
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        const tc_record *record = &tc_batch_records(&job->batch)[i];
        result->counts[record->kind]++;
        result->digests[record->kind] += digest_record(record);
        if (tc_is_flow(record))
            result->flow_time_sum += (uint64_t)record->time;
        if (record->kind == TC_BLOB && record->as.blob.type == TC_BLOB_PERFETTO)
            result->has_perfetto_blob = true;
        if (tc_has_time(record)) {
            result->is_unsorted |= record->time < result->last_time;
            result->last_time = record->time;
        }
    }
    return TC_OK;
}

census take_census(tc_bytes input, const tc_read_options *reading)
{
    census result = {0};
    tc_context context = {0};
    tc_pipeline pipeline = {.context = &context};
    tc_input *stream = NULL;
    require(tc_input_open(&context, tc_source_from_memory(&input), &stream) == TC_OK &&
                reading->format->add_reader(&pipeline, stream, reading) == TC_OK,
            "the reader starts");
    tc_pipeline_add(&pipeline, (tc_stage){.state = &result, .run = count_job, .ordered = true});
    require(tc_pipeline_run(&pipeline) == TC_OK, "the reader finishes");
    tc_pipeline_free(&pipeline);
    tc_input_close(stream);
    tc_context_free(&context);
    return result;
}
