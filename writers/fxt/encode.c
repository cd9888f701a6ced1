/* One function for each row of the format's table. Each writes what follows the header word, and
 * returns the header's bits but for the size. */
#include "writers/fxt/encode.h"

#include "core/fxt.h"

/* The most that the fields of one record can take: those of a large blob. */
enum {
    RECORD_ROOM = (FXT_MAX_ARGS + 4) * (FXT_MAX_RECORD_SIZE + TC_WORD)
};

typedef struct pen {
    uint8_t *at;
    bool big_endian;
} pen;

TC_INLINE void put_word(pen *p, uint64_t word)
{
    tc_store_word(p->at, word, p->big_endian);
    p->at += TC_WORD;
}

TC_INLINE uint8_t *skip_word(pen *p)
{
    p->at += TC_WORD;
    return p->at - TC_WORD;
}

/* Returns the size, which some header must state. */
TC_INLINE uint64_t put_text(pen *p, const tc_string *text)
{
    const char *from = text->bytes;
    size_t left = text->size;
    for (; left >= TC_WORD; left -= TC_WORD, from += TC_WORD)
        memcpy(skip_word(p), from, TC_WORD);
    if (left > 0) {
        const uint64_t padding = text->fxt_padding ^ tc_low_bytes(text->fxt_padding, left);
        tc_store_word(skip_word(p), tc_low_bytes(tc_load_word(from, false), left) | padding, false);
    }
    return text->size;
}

TC_INLINE uint64_t put_string(pen *p, fxt_field field, uint16_t ref, const tc_string *string)
{
    return fxt_put(field, ref == TC_FXT_INLINE ? TC_FXT_INLINE | put_text(p, string) : ref);
}

TC_INLINE uint64_t put_category(pen *p, fxt_field field, const tc_record *record)
{
    return put_string(p, field, record->fxt.category_ref, record->category);
}

TC_INLINE uint64_t put_name(pen *p, fxt_field field, const tc_record *record)
{
    return put_string(p, field, record->fxt.name_ref, record->name);
}

TC_INLINE uint64_t put_thread(pen *p, fxt_field field, uint8_t ref, tc_thread thread)
{
    if (ref == 0) {
        put_word(p, thread.pid);
        put_word(p, thread.tid);
    }
    return fxt_put(field, ref);
}

TC_INLINE uint64_t put_time_and_thread(pen *p, fxt_field field, const tc_record *record)
{
    put_word(p, record->fxt.ticks);
    return put_thread(p, field, record->fxt.thread_ref, record->thread);
}

/* Adds the leftovers of a record or argument, and fills in its header at `start`. */
TC_INLINE void close_words(pen *p, uint8_t *start, uint64_t header,
                           const tc_fxt_leftovers *leftovers)
{
    if (TC_UNLIKELY(leftovers)) {
        header |= leftovers->header_bits;
        memcpy(p->at, leftovers->spare.data, leftovers->spare.size);
        p->at += leftovers->spare.size;
    }
    tc_store_word(start, header | fxt_put(FXT_WORDS, (uint64_t)(p->at - start) / TC_WORD),
                  p->big_endian);
}

TC_INLINE uint64_t put_value(pen *p, const tc_arg *arg)
{
    switch (arg->type) {
    case TC_ARG_NULL:
        return 0;
    case TC_ARG_INT32:
    case TC_ARG_UINT32:
        return fxt_put(FXT_ARG_VALUE, arg->value.u);
    case TC_ARG_STRING:
        return put_string(p, FXT_ARG_STRING, arg->fxt.value_ref, arg->value.string);
    case TC_ARG_BOOL:
        return fxt_put(FXT_ARG_BOOL, arg->value.u);
    case TC_ARG_BLOB:
        return fxt_put(FXT_ARG_VALUE, put_text(p, arg->value.string));
    default:
        put_word(p, arg->value.u);
        return 0;
    }
}

TC_INLINE uint64_t put_args(pen *p, fxt_field field, const tc_record *record)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < record->arg_count; i++) {
        const tc_arg *arg = &record->args[i];
        if (TC_UNLIKELY(arg->type == TC_ARG_UNDECODED)) {
            put_text(p, arg->value.string);
            count += arg->fxt.stands_for;
            continue;
        }
        uint8_t *start = skip_word(p);
        uint64_t header = arg->type | put_string(p, FXT_ARG_NAME, arg->fxt.name_ref, arg->name);
        header |= put_value(p, arg);
        close_words(p, start, header, arg->fxt_leftovers);
        count++;
    }
    return fxt_put(field, count);
}

TC_INLINE uint64_t put_event(pen *p, const tc_record *record)
{
    uint64_t header = FXT_EVENT | fxt_put(FXT_KIND, record->kind);
    header |= put_time_and_thread(p, FXT_EVENT_THREAD, record);
    header |= put_category(p, FXT_EVENT_CATEGORY, record);
    header |= put_name(p, FXT_EVENT_NAME, record);
    header |= put_args(p, FXT_EVENT_ARGS, record);
    if (record->kind == TC_COMPLETE)
        put_word(p, record->fxt.end_ticks);
    else if (record->kind == TC_COUNTER || record->kind > TC_COMPLETE)
        put_word(p, record->as.id);
    else if (record->kind == TC_INSTANT && record->as.instant.fxt_has_scope)
        put_word(p, record->as.instant.scope);
    return header;
}

TC_INLINE uint64_t put_old_switch(pen *p, const tc_record *record)
{
    const tc_sched *sched = &record->as.sched;
    uint64_t header = put_time_and_thread(p, FXT_OLD_THREAD, record);
    header |= put_thread(p, FXT_OLD_NEXT_THREAD, sched->fxt_next_ref, sched->next);
    return header | FXT_SCHEDULING | fxt_put(FXT_SCHED_KIND, FXT_OLD_SWITCH) |
           fxt_put(FXT_OLD_CPU, sched->cpu) | fxt_put(FXT_OLD_STATE, sched->state) |
           fxt_put(FXT_OLD_PRIORITY, sched->priority) |
           fxt_put(FXT_OLD_NEXT_PRIORITY, sched->next_priority);
}

TC_INLINE uint64_t put_scheduling(pen *p, const tc_record *record)
{
    const tc_sched *sched = &record->as.sched;
    if (sched->has_priorities)
        return put_old_switch(p, record);
    uint64_t header = FXT_SCHEDULING | fxt_put(FXT_SCHED_CPU, sched->cpu);
    put_word(p, record->fxt.ticks);
    put_word(p, record->thread.tid);
    if (record->kind == TC_WAKEUP) {
        header |= fxt_put(FXT_SCHED_KIND, FXT_WAKEUP);
    } else {
        header |= fxt_put(FXT_SCHED_KIND, FXT_SWITCH) | fxt_put(FXT_SCHED_STATE, sched->state);
        put_word(p, sched->next.tid);
    }
    return header | put_args(p, FXT_SCHED_ARGS, record);
}

static uint64_t put_provider(pen *p, const tc_record *record)
{
    const uint64_t header = FXT_METADATA | fxt_put(FXT_PROVIDER_ID, record->as.provider.id);
    if (record->kind == TC_PROVIDER_INFO)
        return header | fxt_put(FXT_KIND, FXT_PROVIDER_INFO) |
               fxt_put(FXT_PROVIDER_NAME_SIZE, put_text(p, record->name));
    if (record->kind == TC_PROVIDER_SECTION)
        return header | fxt_put(FXT_KIND, FXT_PROVIDER_SECTION);
    return header | fxt_put(FXT_KIND, FXT_PROVIDER_EVENT) |
           fxt_put(FXT_PROVIDER_EVENT_ID, record->as.provider.event);
}

static uint64_t put_initialization(pen *p, const tc_record *record)
{
    put_word(p, record->as.clock.ticks_per_second);
    if (record->as.clock.has_anchor) {
        put_word(p, record->fxt.ticks);
        put_word(p, record->as.clock.wall_time);
    }
    return FXT_INITIALIZATION;
}

static uint64_t put_string_slot(pen *p, const tc_record *record)
{
    return FXT_STRING | fxt_put(FXT_STRING_SLOT, record->fxt.name_ref) |
           fxt_put(FXT_STRING_SIZE, put_text(p, record->name));
}

static uint64_t put_thread_slot(pen *p, const tc_record *record)
{
    put_word(p, record->thread.pid);
    put_word(p, record->thread.tid);
    return FXT_THREAD | fxt_put(FXT_THREAD_SLOT, record->fxt.thread_ref);
}

static uint64_t put_blob(pen *p, const tc_record *record)
{
    const uint64_t header = FXT_BLOB | put_name(p, FXT_BLOB_NAME, record);
    return header | fxt_put(FXT_BLOB_TYPE, record->as.blob.type) |
           fxt_put(FXT_BLOB_SIZE, put_text(p, record->as.blob.payload));
}

static uint64_t put_object(pen *p, const tc_record *record)
{
    uint64_t header = FXT_KERNEL_OBJECT | fxt_put(FXT_OBJECT_TYPE, record->as.object.type);
    put_word(p, record->as.object.id);
    if (record->kind == TC_USERSPACE_OBJECT) {
        header = FXT_USERSPACE_OBJECT | fxt_put(FXT_OBJECT_PROCESS, record->fxt.thread_ref);
        if (record->fxt.thread_ref == 0)
            put_word(p, record->thread.pid);
    }
    header |= put_name(p, FXT_OBJECT_NAME, record);
    return header | put_args(p, FXT_OBJECT_ARGS, record);
}

static uint64_t put_log(pen *p, const tc_record *record)
{
    const uint64_t header = FXT_LOG | put_time_and_thread(p, FXT_LOG_THREAD, record);
    return header | fxt_put(FXT_LOG_SIZE, put_text(p, record->name));
}

static uint64_t put_profiler(pen *p, const tc_record *record)
{
    uint64_t header = FXT_PROFILER | put_time_and_thread(p, FXT_PROFILER_THREAD, record);
    if (record->kind == TC_MODULE) {
        header |= fxt_put(FXT_MODULE_NAME_SIZE, put_text(p, record->name));
        header |= fxt_put(FXT_MODULE_BUILD_ID_SIZE, put_text(p, record->as.module.build_id));
        return header | fxt_put(FXT_KIND, FXT_MODULE) |
               fxt_put(FXT_MODULE_ID, record->as.module.id);
    }
    if (record->kind == TC_MAPPING) {
        const tc_mapping *mapping = record->as.mapping;
        put_word(p, mapping->start);
        put_word(p, mapping->size);
        put_word(p, mapping->module_address);
        return header | fxt_put(FXT_KIND, FXT_MAPPING) | fxt_put(FXT_MODULE_ID, mapping->module) |
               fxt_put(FXT_MAPPING_FLAGS, mapping->flags);
    }
    for (uint32_t i = 0; i < record->arg_count; i++)
        put_word(p, record->args[i].value.u);
    return header | fxt_put(FXT_KIND, FXT_BACKTRACE) |
           fxt_put(FXT_BACKTRACE_FRAMES, record->arg_count);
}

/* All of a large blob up to its payload, which later records bring. */
static void put_large_blob(pen *p, const tc_record *record)
{
    static const tc_fxt_leftovers none;
    const tc_fxt_leftovers *leftovers = record->fxt.leftovers ? record->fxt.leftovers : &none;
    const bool has_event = record->kind == TC_BLOB_EVENT;
    uint8_t *start = skip_word(p);
    uint8_t *second_word = skip_word(p);
    uint64_t format = leftovers->format_bits | put_category(p, FXT_LARGE_CATEGORY, record);
    format |= put_name(p, FXT_LARGE_NAME, record);
    if (has_event) {
        format |= put_time_and_thread(p, FXT_LARGE_THREAD, record);
        format |= put_args(p, FXT_LARGE_ARGS, record);
    }
    put_word(p, record->as.large.size);
    tc_store_word(second_word, format, p->big_endian);

    const uint64_t size = (uint64_t)(p->at - start) + tc_round_up_to_word(record->as.large.size) +
                          record->as.large.fxt_spare_size;
    const uint64_t header =
        FXT_LARGE | fxt_put(FXT_LARGE_WORDS, size / TC_WORD) | leftovers->header_bits |
        fxt_put(FXT_LARGE_FORM, has_event ? FXT_BLOB_WITH_EVENT : FXT_BLOB_ALONE);
    tc_store_word(start, header, p->big_endian);
}

static TC_COLD tc_status encode_other(const tc_record *record, bool big_endian, tc_buffer *output)
{
    static uint64_t (*const encoders[TC_REMOVED + 1])(pen *, const tc_record *) = {
        [TC_LOG] = put_log,
        [TC_MODULE] = put_profiler,
        [TC_MAPPING] = put_profiler,
        [TC_BACKTRACE] = put_profiler,
        [TC_BLOB] = put_blob,
        [TC_USERSPACE_OBJECT] = put_object,
        [TC_KERNEL_OBJECT] = put_object,
        [TC_CLOCK] = put_initialization,
        [TC_PROVIDER_INFO] = put_provider,
        [TC_PROVIDER_SECTION] = put_provider,
        [TC_PROVIDER_EVENT] = put_provider,
        [TC_BUFFER_FULL] = put_provider,
        [TC_STRING_SLOT] = put_string_slot,
        [TC_THREAD_SLOT] = put_thread_slot,
    };
    pen p = {tc_buffer_end(output), big_endian};
    if (encoders[record->kind]) {
        uint8_t *start = skip_word(&p);
        const uint64_t header = encoders[record->kind](&p, record);
        close_words(&p, start, header, record->fxt.leftovers);
    } else if (record->kind == TC_MAGIC) {
        put_word(&p, FXT_MAGIC);
    } else if (record->kind == TC_BLOB_EVENT || record->kind == TC_LARGE_BLOB) {
        put_large_blob(&p, record);
    } else if (record->kind != TC_REMOVED) {
        const tc_string *bytes = record->as.blob.payload;
        return tc_buffer_append(output, bytes->bytes, bytes->size);
    }
    tc_buffer_end_at(output, p.at);
    return TC_OK;
}

tc_status tc_fxt_encode(const tc_batch *batch, tc_buffer *output)
{
    const tc_record *records = tc_batch_records(batch);
    const size_t count = tc_batch_count(batch);
    const bool big_endian = batch->big_endian;
    for (size_t i = 0; i < count; i++) {
        const tc_record *record = &records[i];
        TC_TRY(tc_buffer_reserve(output, RECORD_ROOM));
        if (!tc_is_event(record) && !tc_is_sched(record)) {
            TC_TRY(encode_other(record, big_endian, output));
            continue;
        }
        pen p = {tc_buffer_end(output), big_endian};
        uint8_t *start = skip_word(&p);
        const uint64_t header =
            tc_is_event(record) ? put_event(&p, record) : put_scheduling(&p, record);
        close_words(&p, start, header, record->fxt.leftovers);
        tc_buffer_end_at(output, p.at);
    }
    return TC_OK;
}

static tc_status encode_job(void *state, tc_job *job)
{
    (void)state;
    return tc_fxt_encode(&job->batch, &job->output);
}

tc_status tc_add_fxt_encoder(tc_pipeline *pipeline)
{
    tc_pipeline_add(pipeline, (tc_stage){.run = encode_job});
    return TC_OK;
}
