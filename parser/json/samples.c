#include "parser/json/samples.h"

#include "core/limits.h"

enum {
    MEMORY_LIMIT = 1 << 20,
    SAMPLES_AT_ONCE = 256,
    MAX_DEPTH = 1024,
    MAX_STACK_TEXT = 64 << 10,
};

/* The second word of a frame's key. Zeroed, a key is no frame. */
enum {
    LISTED_FRAME = 1,
    INLINE_FRAME
};

typedef struct known_frame {
    tc_key id;
    tc_key parent;
    const tc_string *name;
} known_frame;

typedef struct waiting_sample {
    int64_t time;
    tc_thread thread; /* the pid may be TC_NO_PID */
    tc_key frame;
    uint64_t offset;
    const tc_string *weight_type; /* or NULL */
    int64_t weight;
} waiting_sample;

json_samples json_samples_new(tc_context *context)
{
    return (json_samples){.frames = TC_TABLE_OF(known_frame),
                          .waiting = {.context = context, .memory_limit = MEMORY_LIMIT}};
}

void json_samples_free(json_samples *samples)
{
    tc_table_free(&samples->frames);
    tc_spill_free(&samples->waiting);
}

static tc_status keep_name(json_builder *b, const tc_json_value *value, const tc_string **name)
{
    tc_bytes text;
    TC_TRY(tc_json_text(&b->decoder, value, &text));
    return profile_make_name(json_profile_builder(b), text, PROFILE_FOR_GOOD, name);
}

static tc_status define_frame(json_builder *b, json_samples *samples, tc_key id, tc_key parent,
                              const tc_json_value *name)
{
    known_frame *frame = tc_table_get(&samples->frames, id);
    if (!frame)
        return TC_ERR_MEMORY;
    if (samples->frames.count > TC_MAX_FRAMES)
        return json_fail_limit(b, TC_MAX_FRAMES, "stack frames");
    frame->parent = parent;
    return keep_name(b, name, &frame->name);
}

static tc_status key_of(json_builder *b, const tc_json_value *id, tc_key *key)
{
    *key = (tc_key){0, id && id->type != TC_JSON_NULL ? LISTED_FRAME : 0};
    return key->second ? json_id(b, id, &key->first) : TC_OK;
}

tc_status json_keep_frame(json_builder *b, json_samples *samples, const tc_json_value *id,
                          const tc_json_value *frame)
{
    tc_json_value value;
    tc_key key;
    tc_key parent;
    TC_TRY(key_of(b, id, &key));
    TC_TRY(key_of(b, tc_json_find(frame, "parent", &value) ? &value : NULL, &parent));
    return define_frame(b, samples, key, parent, tc_json_find(frame, "name", &value) ? &value : id);
}

/* "stack" has the frames themselves, outermost first. */
static tc_status keep_stack(json_builder *b, json_samples *samples, const tc_json_value *stack,
                            tc_key *innermost)
{
    tc_json json = tc_json_over(stack->text);
    tc_json_value name;
    tc_json_enter(&json, '[');
    while (tc_json_next_element(&json) && tc_json_read(&json, &name)) {
        const uint64_t hash = tc_hash_bytes(name.text.data, name.text.size);
        const tc_key key = {json_join_ids(innermost->first, hash), INLINE_FRAME};
        if (!tc_table_find(&samples->frames, key))
            TC_TRY(define_frame(b, samples, key, *innermost, &name));
        *innermost = key;
    }
    return TC_OK;
}

/* A sample's name says what its weight counts. */
static tc_status keep_weight(json_builder *b, const json_event *sample, waiting_sample *kept)
{
    const tc_json_value *weight = json_find_member(&sample->others, "weight");
    const tc_json_value *name = json_field_of(sample, JSON_NAME);
    tc_fixed fixed;
    const tc_fit fit = weight ? tc_parse_fixed(weight->text, 0, &fixed) : TC_FIT_NO_NUMBER;
    if (fit >= TC_FIT_OVERFLOW)
        return TC_OK;
    if (fit == TC_FIT_ROUNDED && !b->ignores_losses)
        json_found(b, TC_FOUND_ROUNDED_WEIGHT);
    tc_bytes text = {0};
    if (name)
        TC_TRY(tc_json_text(&b->decoder, name, &text));
    kept->weight = fixed.value;
    if (text.size == 0 && fixed.value == 1)
        return TC_OK;
    return profile_make_type(json_profile_builder(b), text.size ? text : tc_text_of("samples"),
                             tc_text_of("count"), PROFILE_FOR_GOOD, &kept->weight_type);
}

tc_status json_keep_sample(json_builder *b, json_samples *samples, const json_event *sample)
{
    const tc_json_value *ts = json_field_of(sample, JSON_TS);
    const tc_json_value *pid = json_field_of(sample, JSON_PID);
    const tc_json_value *stack = json_find_member(&sample->others, "stack");
    tc_fixed time;
    if (!ts || !json_parse_time(b, ts->text, JSON_MICROSECONDS, &time))
        return json_reject(b);
    waiting_sample kept = {time.value, {TC_NO_PID, 0}, .offset = tc_text_offset(&b->source)};
    const tc_json_value *tid = json_field_of(sample, JSON_TID);
    if (pid || !json_integer(tid, &kept.thread.tid)) {
        TC_TRY(json_process(b, pid, &kept.thread.pid));
        TC_TRY(json_thread(b, tid, &kept.thread));
    }
    TC_TRY(key_of(b, json_find_member(&sample->others, "sf"), &kept.frame));
    if (!kept.frame.second && stack && stack->type == TC_JSON_ARRAY)
        TC_TRY(keep_stack(b, samples, stack, &kept.frame));
    TC_TRY(keep_weight(b, sample, &kept));
    return tc_spill_append(&samples->waiting, (const uint8_t *)&kept, sizeof kept);
}

/* The bounds keep a long chain of parents, or a cycle, from making every sample huge. */
static tc_status collect_frames(json_builder *b, json_samples *samples,
                                const waiting_sample *sample, tc_buffer *args)
{
    static const tc_string unknown = TC_STRING("<unknown frame>");
    size_t text_size = 0;
    for (tc_key key = sample->frame; key.second;) {
        if (TC_ITEM_COUNT(tc_arg, args) == MAX_DEPTH || text_size >= MAX_STACK_TEXT) {
            tc_found(b->context, TC_FOUND_DEEP_STACK, sample->offset);
            break;
        }
        const known_frame *frame = tc_table_find(&samples->frames, key);
        const tc_arg arg = {&tc_empty_string, .value.string = frame ? frame->name : &unknown,
                            .type = TC_ARG_STRING};
        if (!frame)
            tc_found(b->context, TC_FOUND_UNRESOLVED, sample->offset);
        TC_TRY(tc_buffer_append(args, &arg, sizeof arg));
        text_size += arg.value.string->size;
        key = frame ? frame->parent : (tc_key){0};
    }
    return TC_OK;
}

static tc_status add_backtrace(json_builder *b, json_samples *samples, const waiting_sample *sample,
                               size_t *text_size)
{
    tc_record record = json_record(b, TC_BACKTRACE);
    record.time = json_add_times(b, sample->time, -samples->time_offset);
    record.thread = sample->thread;
    if (record.thread.pid == TC_NO_PID)
        record.thread.pid = b->latest_pid;
    record.as.sample.is_in_document_keys = true;

    b->scratch.size = 0;
    TC_TRY(tc_buffer_reserve(&b->scratch, 0));
    TC_TRY(collect_frames(b, samples, sample, &b->scratch));
    const tc_arg weight = {sample->weight_type, .value.i = sample->weight, .type = TC_ARG_WEIGHT};
    TC_TRY(tc_buffer_append(&b->scratch, &weight, weight.name ? sizeof weight : 0));
    record.arg_count = (uint32_t)TC_ITEM_COUNT(tc_arg, &b->scratch);
    tc_arg *args = json_new_args(b, record.arg_count);
    if (!args)
        return TC_ERR_MEMORY;
    record.args = memcpy(args, b->scratch.data, b->scratch.size);
    *text_size += tc_text_size(&record) + b->scratch.size;
    return json_add(b, &record);
}

tc_status json_release_samples(json_builder *b, json_samples *samples)
{
    waiting_sample some[SAMPLES_AT_ONCE];
    const uint64_t left = samples->waiting.size - samples->released;
    const size_t size = left < sizeof some ? (size_t)left : sizeof some;
    if (size == 0)
        return TC_END;
    TC_TRY(tc_spill_read(&samples->waiting, samples->released, (uint8_t *)some, size));
    size_t text_size = 0;
    for (size_t i = 0; i < size / sizeof *some && text_size < TC_BATCH_TEXT; i++) {
        TC_TRY(add_backtrace(b, samples, &some[i], &text_size));
        samples->released += sizeof *some;
    }
    return TC_OK;
}
