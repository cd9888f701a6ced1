/* pprof's profiles, whose samples are totals without times. */
#include "parser/profiles/pprof_index.h"
#include "parser/profiles/readers.h"

#include <stdlib.h>

enum {
    READ_SIZE = 64 << 10
};

typedef struct reader {
    profile_builder builder;
    tc_input *input;
    tc_buffer bytes;
    bool is_indexed;
    pprof_index index;
    tc_bytes unread;
    tc_table owners; /* processes and threads, by their names */
} reader;

typedef struct sample_parts {
    int64_t values[TC_MAX_WEIGHTS];
    size_t value_count;
    uint64_t process; /* the numbers of their names */
    uint64_t thread;
    bool is_broken;
} sample_parts;

static tc_status read_all(reader *r)
{
    tc_context *context = r->builder.context;
    for (size_t got = READ_SIZE; got == READ_SIZE;) {
        TC_TRY(tc_input_append(r->input, &r->bytes, READ_SIZE, &got));
        if (r->bytes.size > TC_MAX_PPROF_SIZE)
            return tc_fail_limit(context, TC_MAX_PPROF_SIZE, TC_MAX_PPROF_SIZE,
                                 "bytes in a pprof profile");
    }
    memset(tc_buffer_end(&r->bytes), 0, TC_SLACK);
    r->is_indexed = true;
    r->unread = tc_buffer_bytes(&r->bytes);
    TC_TRY(pprof_build_index(&r->index, &r->unread));
    return r->unread.size > 0 ? TC_OK : tc_fail(context, TC_ERR_FORMAT, "not a pprof profile");
}

static tc_status take_number(reader *r, uint64_t field, uint64_t number, sample_parts *parts)
{
    if (field == PPROF_SAMPLE_LOCATION)
        return r->builder.is_too_deep ? TC_OK : pprof_add_location(&r->index, number);
    if (parts->value_count < TC_MAX_WEIGHTS)
        parts->values[parts->value_count++] = (int64_t)number;
    return TC_OK;
}

static void take_label(reader *r, tc_bytes message, sample_parts *parts)
{
    const pb_cursor label = pb_cursor_on(message, &parts->is_broken);
    const tc_bytes key = pprof_string(&r->index, pb_get(label, PB_NUMBER(PPROF_LABEL_KEY)).value);
    const uint64_t text = pb_get(label, PB_NUMBER(PPROF_LABEL_TEXT)).value;
    /* Go gives each heap sample the size of its objects, which follows from its weights. */
    if (text == 0 && tc_text_is(key, "bytes"))
        return;
    if (text > 0 && tc_text_is(key, PPROF_PROCESS_LABEL))
        parts->process = text;
    else if (text > 0 && tc_text_is(key, PPROF_THREAD_LABEL))
        parts->thread = text;
    else
        profile_found_about(&r->builder, TC_FOUND_SKIPPED_PROFILE, "the labels of samples");
}

static tc_status read_parts(reader *r, tc_bytes message, sample_parts *parts)
{
    pb_cursor cursor = pb_cursor_on(message, &parts->is_broken);
    for (pb_field field; pb_next(&cursor, &field);) {
        const uint64_t number = field.tag >> 3;
        if (field.tag == PB_BYTES(PPROF_SAMPLE_LABEL))
            take_label(r, pb_content(&field), parts);
        if (number > PPROF_SAMPLE_VALUE)
            continue;
        if ((field.tag & 7) != PB_LENGTH) {
            TC_TRY(take_number(r, number, field.value, parts));
            continue;
        }
        pb_cursor packed = pb_cursor_on(pb_content(&field), &parts->is_broken);
        for (uint64_t value = 0; pb_next_packed(&packed, PB_VARINT, &value);)
            TC_TRY(take_number(r, number, value, parts));
    }
    return TC_OK;
}

/* Sets the pid or the tid. */
static tc_status make_up_id(reader *r, uint8_t type, uint64_t name_number, tc_thread *thread)
{
    profile_builder *b = &r->builder;
    const bool is_process = type == TC_OBJECT_PROCESS;
    const size_t known = r->owners.count;
    const void *owner =
        tc_table_get(&r->owners, (tc_key){is_process ? 0 : thread->pid, name_number});
    if (!owner)
        return TC_ERR_MEMORY;
    if (r->owners.count > TC_MAX_THREADS)
        return tc_fail_limit(b->context, b->offset, TC_MAX_THREADS, "threads");
    *(is_process ? &thread->pid : &thread->tid) =
        TC_MADE_UP_ID(tc_table_index_of(&r->owners, owner) + 1);
    if (r->owners.count == known || name_number == 0)
        return TC_OK;
    const tc_string *name;
    TC_TRY(profile_make_name(b, pprof_string(&r->index, name_number), PROFILE_FOR_SAMPLE, &name));
    return profile_add_name(b, type, *thread, name);
}

static tc_status read_sample(reader *r, tc_bytes message)
{
    profile_builder *b = &r->builder;
    const pprof_index *index = &r->index;
    sample_parts parts = {0};
    TC_TRY(read_parts(r, message, &parts));
    if (parts.is_broken || parts.value_count == 0 ||
        (index->type_count > 0 && parts.value_count != index->type_count)) {
        profile_found_about(b, TC_FOUND_BAD_SAMPLE,
                            parts.is_broken ? "a malformed sample" : "a wrong number of values");
        profile_drop_sample(b);
        return TC_OK;
    }
    tc_record sample = tc_record_of(TC_BACKTRACE);
    sample.offset = b->offset;
    sample.as.sample.has_no_time = sample.as.sample.is_total = true;
    sample.as.sample.default_weight = (uint8_t)index->default_type;
    TC_TRY(make_up_id(r, TC_OBJECT_PROCESS, parts.process, &sample.thread));
    TC_TRY(make_up_id(r, TC_OBJECT_THREAD, parts.thread, &sample.thread));
    for (size_t i = 0; i < index->type_count; i++)
        TC_TRY(profile_add_weight(b, index->types[i], parts.values[i]));
    /* The types can be lost with the end of the file. */
    if (index->type_count == 0)
        TC_TRY(profile_add_weight(b, tc_weight_of_one()->name, parts.values[0]));
    return profile_finish_sample(b, &sample);
}

static tc_status read_batch(void *state, tc_job *job)
{
    reader *r = state;
    profile_builder *b = &r->builder;
    profile_start_batch(b, &job->batch);
    if (!r->is_indexed)
        TC_TRY(read_all(r));
    if (r->unread.size == 0)
        return TC_END;
    bool is_broken = false;
    pb_cursor cursor = pb_cursor_on(r->unread, &is_broken);
    for (pb_field field;
         profile_has_room(b) && pb_next_tagged(&cursor, PB_BYTES(PPROF_SAMPLE), &field);) {
        b->offset = (uint64_t)(field.data - r->bytes.data);
        TC_TRY(read_sample(r, pb_content(&field)));
    }
    r->unread = (tc_bytes){cursor.at, (size_t)(cursor.end - cursor.at)};
    tc_count_progress(&b->context->progress, &job->batch);
    return TC_OK;
}

static void destroy(void *state)
{
    reader *r = state;
    pprof_index_free(&r->index);
    tc_table_free(&r->owners);
    tc_buffer_free(&r->bytes);
    profile_builder_free(&r->builder);
    free(r);
}

static tc_status add_reader(tc_pipeline *pipeline, tc_input *input, const tc_read_options *options)
{
    (void)options;
    const reader initial = {
        .builder.context = pipeline->context, .input = input, .owners = TC_TABLE_OF(tc_key)};
    const tc_stage stage = {.drain = read_batch, .destroy = destroy};
    reader *r = tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial);
    if (!r)
        return TC_ERR_MEMORY;
    r->index.builder = &r->builder;
    return TC_OK;
}

/* Whether a message is well formed, and has no field past `last`. */
static bool has_only_fields(tc_bytes message, unsigned last, bool only_numbers)
{
    bool is_broken = false;
    pb_cursor cursor = pb_cursor_on(message, &is_broken);
    for (pb_field field; pb_next(&cursor, &field);) {
        if (field.tag >> 3 > last || (only_numbers && (field.tag & 7) != PB_VARINT))
            return false;
    }
    return !is_broken;
}

static bool is_plausible(const pb_field *field, bool has_strings)
{
    const uint64_t number = field->tag >> 3;
    if (number > PPROF_LAST_FIELD || !pprof_is_possible(field))
        return false;
    if (number == PPROF_SAMPLE_TYPE || number == PPROF_PERIOD_TYPE)
        return has_only_fields(pb_content(field), PPROF_TYPE_UNIT + 1, true);
    if (number == PPROF_STRING)
        return has_strings || field->value == 0;
    return number > PPROF_STRING || has_only_fields(pb_content(field), PPROF_LAST_FIELD, false);
}

/* There is no magic, and a Perfetto trace starts with the same byte as some profiles. So the start
 * must be plausible fields, and not all of that first kind. */
static tc_status probe(tc_bytes start, bool *matches)
{
    enum {
        ENOUGH_FIELDS = 3
    };
    bool is_broken = false;
    pb_cursor cursor = pb_cursor_on(start, &is_broken);
    size_t count = 0;
    unsigned kinds = 0;
    bool has_strings = false;
    for (pb_field field; pb_next(&cursor, &field) && is_plausible(&field, has_strings); count++) {
        has_strings |= field.tag == PB_BYTES(PPROF_STRING);
        if ((field.tag & 7) == PB_LENGTH)
            kinds |= 1U << (field.tag >> 3);
    }
    const bool has_samples = kinds & 1U << PPROF_SAMPLE;
    *matches = count >= ENOUGH_FIELDS && (has_strings || has_samples || (kinds & (kinds - 1)));
    return TC_OK;
}

const tc_input_format tc_input_pprof = {.name = "pprof",
                                        .properties.may_lack_times = true,
                                        .has_no_signature = true,
                                        .probe = probe,
                                        .add_reader = add_reader};
