#include "writers/pprof/writer.h"

#include "core/limits.h"
#include "writers/pprof/definitions.h"

#include <stdlib.h>

enum {
    JOB_SIZE = 256 << 10
};

typedef struct weight_type {
    tc_key hash;
    const tc_string *name; /* kept */
    tc_buffer sums;        /* of int64_t, by frame */
} weight_type;

typedef struct profiler {
    tc_stacks *stacks;
    pprof_definitions definitions;
    tc_table types;
    size_t default_type;
    bool has_times;
    bool has_started;
    uint32_t next; /* frame */
    tc_buffer sample;
} profiler;

static tc_status add_weight(profiler *p, uint32_t frame, const tc_arg *weight, uint64_t offset)
{
    tc_context *context = p->stacks->names.context;
    const tc_key key = tc_word_key(tc_weight_type_key(weight));
    weight_type *type = tc_table_find(&p->types, key);
    if (!type && p->types.count == TC_MAX_WEIGHTS) {
        tc_found_about(context, TC_FOUND_OTHER_WEIGHT, offset, tc_weight_name(weight->name));
        return TC_OK;
    }
    if (!type &&
        (!(type = tc_table_add(&p->types, key)) || !(type->name = tc_string_keep(weight->name))))
        return TC_ERR_MEMORY;
    TC_TRY(tc_extend_zeroed(&type->sums, (size_t)frame + 1, sizeof(int64_t)));
    int64_t *sum = &TC_ITEMS(int64_t, &type->sums)[frame];
    if (__builtin_add_overflow(*sum, weight->value.i, sum)) {
        tc_found(context, TC_FOUND_ROUNDED_WEIGHT, offset);
        *sum = weight->value.i > 0 ? INT64_MAX : INT64_MIN;
    }
    return TC_OK;
}

static tc_status take_sample(void *state, uint32_t frame, const tc_record *sample)
{
    profiler *p = state;
    const bool is_first = p->types.count == 0;
    p->has_times |= !sample->as.sample.has_no_time;
    if (tc_is_uncounted(sample))
        TC_TRY(add_weight(p, frame, tc_weight_of_one(), sample->offset));
    for (uint32_t i = tc_frame_count(sample); i < sample->arg_count; i++)
        TC_TRY(add_weight(p, frame, &sample->args[i], sample->offset));
    const tc_key key = tc_word_key(tc_weight_type_key(tc_default_weight(sample)));
    const weight_type *type = is_first ? tc_table_find(&p->types, key) : NULL;
    if (type)
        p->default_type = tc_table_index_of(&p->types, type);
    return TC_OK;
}

static tc_status take_self_times(profiler *p)
{
    static const tc_string wall = TC_STRING("wall/nanoseconds");
    p->has_times = true;
    for (uint32_t i = 0; i < p->stacks->frames.count; i++) {
        const tc_sum self = tc_frame_at(p->stacks, i)->self;
        const tc_arg weight = {&wall, .value.i = self < INT64_MAX ? (int64_t)self : INT64_MAX};
        if (self > INT64_MAX)
            tc_found(p->stacks->names.context, TC_FOUND_ROUNDED_WEIGHT, TC_NOWHERE);
        TC_TRY(add_weight(p, i, &weight, TC_NOWHERE));
    }
    return TC_OK;
}

static tc_status write_type(profiler *p, unsigned field, size_t index, uint64_t *name)
{
    tc_buffer *output = p->definitions.output;
    const tc_string *type = ((const weight_type *)tc_table_at(&p->types, index))->name;
    uint64_t unit = 0;
    /* Only a whole string has slack after it. */
    p->sample.size = 0;
    TC_TRY(tc_buffer_append(&p->sample, type->bytes, type->size));
    TC_TRY(tc_buffer_reserve(&p->sample, 0));
    const tc_string copy = {.bytes = (const char *)p->sample.data, .size = type->size};
    TC_TRY(pprof_define_string(&p->definitions, tc_weight_name(&copy), name));
    TC_TRY(pprof_define_string(&p->definitions, tc_weight_unit(&copy), &unit));
    TC_TRY(tc_buffer_reserve(output, PPROF_MESSAGE_ROOM));
    uint8_t *message = pb_open(tc_buffer_end(output), field);
    uint8_t *to = pb_put_uint(pb_put_uint(message, PPROF_TYPE_NAME, *name), PPROF_TYPE_UNIT, unit);
    tc_buffer_end_at(output, pb_close(message, to));
    return TC_OK;
}

static tc_status write_header(profiler *p)
{
    tc_buffer *output = p->definitions.output;
    const tc_trace_facts *facts = &p->stacks->subject.selected->facts;
    uint64_t name = 0;
    p->has_started = true;
    if (p->types.count == 0)
        TC_TRY(take_self_times(p));
    TC_TRY(pprof_define_string(&p->definitions, tc_string_bytes(&tc_empty_string), &name));
    for (size_t i = 0; i < p->types.count; i++)
        TC_TRY(write_type(p, PPROF_SAMPLE_TYPE, i, &name));
    TC_TRY(write_type(p, PPROF_PERIOD_TYPE, p->default_type, &name));
    TC_TRY(tc_buffer_reserve(output, PPROF_MESSAGE_ROOM));
    uint8_t *to = pb_put_uint(tc_buffer_end(output), PPROF_DEFAULT_TYPE, name);
    int64_t duration = 0;
    if (p->has_times && !__builtin_sub_overflow(facts->latest, facts->earliest, &duration))
        to = pb_put_int(to, PPROF_DURATION, duration);
    tc_buffer_end_at(output, pb_put_uint(to, PPROF_PERIOD, 1));
    return TC_OK;
}

static int64_t sum_of(const profiler *p, size_t index, uint32_t frame)
{
    const tc_buffer *sums = &((const weight_type *)tc_table_at(&p->types, index))->sums;
    return frame < TC_ITEM_COUNT(int64_t, sums) ? TC_ITEMS(int64_t, sums)[frame] : 0;
}

static tc_status add_label(profiler *p, const tc_frame *owner, uint8_t **to)
{
    static const tc_string process = TC_STRING(PPROF_PROCESS_LABEL);
    static const tc_string thread = TC_STRING(PPROF_THREAD_LABEL);
    uint64_t key = 0;
    uint64_t text = 0;
    TC_TRY(pprof_define_string(&p->definitions,
                               tc_string_bytes(owner->is_process ? &process : &thread), &key));
    TC_TRY(pprof_define_string(
        &p->definitions, tc_string_bytes(tc_frame_text(p->stacks, tc_frame_name(owner))), &text));
    uint8_t *label = pb_open(*to, PPROF_SAMPLE_LABEL);
    *to = pb_close(label,
                   pb_put_uint(pb_put_uint(label, PPROF_LABEL_KEY, key), PPROF_LABEL_TEXT, text));
    return TC_OK;
}

/* The sample is put together apart, since what it uses is written as it goes. */
static tc_status write_sample(profiler *p, uint32_t innermost)
{
    const size_t numbers = tc_frame_at(p->stacks, innermost)->depth + p->types.count;
    p->sample.size = 0;
    TC_TRY(tc_buffer_reserve(&p->sample, 2 * PPROF_MESSAGE_ROOM + numbers * PB_MAX_VARINT_SIZE));
    uint8_t *message = pb_open(p->sample.data, PPROF_SAMPLE);
    uint8_t *list = pb_open(message, PPROF_SAMPLE_LOCATION);
    uint8_t *to = list;
    uint32_t frame = innermost;
    while (frame && (frame == innermost || !tc_frame_at(p->stacks, frame)->is_owner)) {
        uint64_t location = 0;
        TC_TRY(pprof_define_location(&p->definitions, &frame, &location));
        to = pb_put_varint(to, location);
    }
    to = list = pb_open(pb_close(list, to), PPROF_SAMPLE_VALUE);
    for (size_t i = 0; i < p->types.count; i++)
        to = pb_put_varint(to, (uint64_t)sum_of(p, i, innermost));
    to = pb_close(list, to);
    for (; frame; frame = tc_frame_parent(tc_frame_at(p->stacks, frame)))
        TC_TRY(add_label(p, tc_frame_at(p->stacks, frame), &to));
    tc_buffer_end_at(&p->sample, pb_close(message, to));
    return tc_buffer_append(p->definitions.output, p->sample.data, p->sample.size);
}

static tc_status drain(void *state, tc_job *job)
{
    profiler *p = state;
    p->definitions.output = &job->output;
    if (!p->has_started)
        TC_TRY(write_header(p));
    for (; p->next < p->stacks->frames.count && job->output.size < JOB_SIZE; p->next++) {
        bool has_weight = false;
        for (size_t i = 0; i < p->types.count; i++)
            has_weight |= sum_of(p, i, p->next) != 0;
        if (has_weight)
            TC_TRY(write_sample(p, p->next));
    }
    return job->output.size > 0 ? TC_OK : TC_END;
}

static void destroy(void *state)
{
    profiler *p = state;
    for (size_t i = 0; i < p->types.count; i++) {
        weight_type *type = tc_table_at(&p->types, i);
        free(tc_string_memory(type->name));
        tc_buffer_free(&type->sums);
    }
    tc_table_free(&p->types);
    pprof_definitions_free(&p->definitions);
    tc_buffer_free(&p->sample);
    free(p);
}

tc_status tc_add_pprof_writer(tc_pipeline *pipeline, tc_subject subject)
{
    tc_stacks *stacks;
    TC_TRY(tc_add_stacks(pipeline, subject, &stacks));
    const profiler initial = {.stacks = stacks,
                              .definitions = pprof_definitions_new(stacks),
                              .types = TC_TABLE_OF(weight_type)};
    const tc_stage stage = {.drain = drain, .destroy = destroy};
    stacks->take_sample = take_sample;
    stacks->taker = tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial);
    return stacks->taker ? TC_OK : TC_ERR_MEMORY;
}
