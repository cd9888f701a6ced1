#include "parser/json/builder.h"

#include "core/limits.h"

/* Leaves room for an offset to be added or subtracted. */
#define LATEST_TIME ((INT64_C(3) << 61) - 1)

typedef struct made_up_id {
    tc_key owner_and_name; /* the owner of a process is TC_NO_PID */
} made_up_id;

json_builder json_builder_new(tc_context *context, tc_input *input)
{
    return (json_builder){.context = context,
                          .source = {.input = input, .keeps_crs = true},
                          .decoder.symbols = &context->symbols,
                          .made_up_ids = TC_TABLE_OF(made_up_id)};
}

void json_builder_free(json_builder *b)
{
    v8_free(&b->v8);
    profile_builder_free(&b->profile);
    tc_text_source_free(&b->source);
    tc_json_decoder_free(&b->decoder);
    tc_table_free(&b->made_up_ids);
    tc_buffer_free(&b->scratch);
}

void json_found(json_builder *b, tc_finding finding)
{
    if (b->ignores_losses && finding != TC_FOUND_INVALID_UTF8 &&
        tc_finding_describe(finding)->severity == TC_LOSS)
        return;
    tc_report_add_on_line(&b->context->report, finding, tc_text_offset(&b->source),
                          tc_text_line(&b->source));
}

profile_builder *json_profile_builder(json_builder *b)
{
    b->profile.offset = tc_text_offset(&b->source);
    b->profile.line = tc_text_line(&b->source);
    return &b->profile;
}

tc_status json_reject(json_builder *b)
{
    json_found(b, TC_FOUND_BAD_EVENT);
    return TC_OK;
}

tc_status json_fail_limit(json_builder *b, size_t limit, const char *things)
{
    return tc_fail_limit(b->context, tc_text_offset(&b->source), limit, things);
}

int64_t json_clamp_time(json_builder *b, int64_t time)
{
    if (TC_LIKELY(time <= LATEST_TIME && time >= -LATEST_TIME))
        return time;
    json_found(b, TC_FOUND_TIME_OVERFLOW);
    return time > 0 ? LATEST_TIME : -LATEST_TIME;
}

int64_t json_add_times(json_builder *b, int64_t start, int64_t length)
{
    int64_t end = 0;
    if (__builtin_add_overflow(start, length, &end))
        end = length > 0 ? INT64_MAX : INT64_MIN;
    return json_clamp_time(b, end);
}

bool json_parse_time(json_builder *b, tc_bytes text, unsigned decimals, tc_fixed *time)
{
    const tc_fit fit = tc_parse_fixed(text, decimals, time);
    if (TC_UNLIKELY(fit == TC_FIT_ROUNDED))
        json_found(b, TC_FOUND_ROUNDED_TIME);
    time->value = json_clamp_time(b, time->value);
    return fit != TC_FIT_NO_NUMBER;
}

bool json_integer(const tc_json_value *value, uint64_t *integer)
{
    tc_fixed fixed;
    if (!value)
        return false;
    if (TC_LIKELY(tc_parse_word(value->text, integer)))
        return true;
    if (value->type != TC_JSON_DECIMAL || tc_parse_fixed(value->text, 0, &fixed) != TC_FIT_EXACT)
        return false;
    *integer = (uint64_t)fixed.value;
    return true;
}

static tc_status hash_text(json_builder *b, const tc_json_value *value, uint64_t *hash)
{
    tc_bytes text;
    TC_TRY(tc_json_text(&b->decoder, value, &text));
    *hash = tc_hash_bytes(text.data, text.size);
    return TC_OK;
}

tc_status json_id(json_builder *b, const tc_json_value *value, uint64_t *id)
{
    return json_integer(value, id) ? TC_OK : hash_text(b, value, id);
}

tc_status json_add_name(json_builder *b, uint8_t type, tc_thread thread, const tc_string *name,
                        const tc_buffer *more)
{
    static const tc_string process = TC_STRING("process");
    const size_t more_count = more ? TC_ITEM_COUNT(json_member, more) : 0;
    tc_record object = json_record(b, TC_KERNEL_OBJECT);
    tc_arg *args = json_new_args(b, more_count + 1);
    if (!args)
        return TC_ERR_MEMORY;
    if (type == TC_OBJECT_THREAD && thread.pid != TC_NO_PID)
        args[object.arg_count++] = (tc_arg){&process, .value.u = thread.pid, .type = TC_ARG_KOID};
    for (size_t i = 0; i < more_count; i++) {
        const json_member *member = &TC_ITEMS(json_member, more)[i];
        if (!tc_json_is(&member->key, "name"))
            TC_TRY(
                tc_json_arg(&b->decoder, &member->key, &member->value, &args[object.arg_count++]));
    }
    object.args = args;
    object.thread = thread;
    object.name = name;
    object.as.object.type = type;
    object.as.object.id = type == TC_OBJECT_THREAD ? thread.tid : thread.pid;
    return json_add(b, &object);
}

static TC_COLD tc_status make_up_id(json_builder *b, uint64_t owner, const tc_json_value *value,
                                    uint64_t *id)
{
    tc_key key = {owner, 0};
    if (value && value->text.size > 0)
        TC_TRY(hash_text(b, value, &key.second));
    const size_t known = b->made_up_ids.count;
    const made_up_id *entry = tc_table_get(&b->made_up_ids, key);
    if (!entry)
        return TC_ERR_MEMORY;
    *id = TC_MADE_UP_ID(tc_table_index_of(&b->made_up_ids, entry) + 1);
    if (b->made_up_ids.count == known || key.second == 0)
        return TC_OK;
    if (known >= TC_MAX_THREADS)
        return json_fail_limit(b, TC_MAX_THREADS, "threads and processes without a number");
    const tc_string *name;
    TC_TRY(json_name(b, value, &name));
    return owner == TC_NO_PID
               ? json_add_name(b, TC_OBJECT_PROCESS, (tc_thread){*id, 0}, name, NULL)
               : json_add_name(b, TC_OBJECT_THREAD, (tc_thread){owner, *id}, name, NULL);
}

/* The few numbers that have a meaning in the model serve as names. */
TC_INLINE bool is_own_id(const tc_json_value *value, uint64_t *id)
{
    return json_integer(value, id) &&
           (TC_LIKELY(*id < TC_NO_PID) || (*id > TC_STAND_IN_PID && !tc_is_made_up(*id)));
}

tc_status json_process(json_builder *b, const tc_json_value *pid, uint64_t *id)
{
    return is_own_id(pid, id) ? TC_OK : make_up_id(b, TC_NO_PID, pid, id);
}

tc_status json_thread(json_builder *b, const tc_json_value *tid, tc_thread *thread)
{
    thread->tid = thread->pid;
    if (!tid || tid->text.size == 0)
        return TC_OK;
    return is_own_id(tid, &thread->tid) ? TC_OK : make_up_id(b, thread->pid, tid, &thread->tid);
}

static tc_status make_event_key(json_builder *b, const tc_json_value *key,
                                const tc_json_value *value, tc_arg *arg)
{
    *arg = (tc_arg){.type = TC_ARG_EVENT_KEY};
    TC_TRY(tc_json_name(&b->decoder, key, &arg->name));
    return tc_json_compact_string(&b->decoder, value, &arg->value.string);
}

/* Bazel writes "cname" twice. Looking only a few keys ahead keeps the cost linear. */
static bool is_repeated(const json_member *member, const json_member *end)
{
    enum {
        KEYS_AHEAD = 16
    };
    const tc_bytes key = member->key.text;
    for (const json_member *later = member + 1; later < end && later - member <= KEYS_AHEAD;
         later++) {
        if (later->key.text.size == key.size &&
            memcmp(later->key.text.data, key.data, key.size) == 0)
            return true;
    }
    return false;
}

static TC_COLD tc_status make_event_keys(json_builder *b, const json_event *event, uint32_t fields,
                                         tc_arg *args, tc_record *record)
{
    for (; fields; fields &= fields - 1) {
        const json_field field = (json_field)__builtin_ctz(fields);
        const tc_json_value key = json_field_key(field);
        TC_TRY(make_event_key(b, &key, &event->fields[field], args++));
    }
    const json_member *others = TC_ITEMS(json_member, &event->others);
    const size_t count = TC_ITEM_COUNT(json_member, &event->others);
    for (size_t i = 0; i < count; i++) {
        if (is_repeated(&others[i], others + count))
            record->arg_count--;
        else
            TC_TRY(make_event_key(b, &others[i].key, &others[i].value, args++));
    }
    return TC_OK;
}

tc_status json_attach_args(json_builder *b, json_event *event, const tc_arg *extra,
                           size_t extra_count, tc_record *record)
{
    const uint32_t fields = event->present >> JSON_DUR << JSON_DUR;
    const size_t own_count = TC_ITEM_COUNT(json_member, &event->args);
    const size_t key_count = TC_ITEM_COUNT(json_member, &event->others) +
                             (TC_UNLIKELY(fields) ? (size_t)__builtin_popcount(fields) : 0);
    const size_t count = own_count + extra_count + key_count;
    if (count == 0)
        return TC_OK;
    if (count > TC_MAX_ARGS)
        return json_fail_limit(b, TC_MAX_ARGS, "arguments in one event");
    tc_arg *args = json_new_args(b, count);
    if (!args)
        return TC_ERR_MEMORY;
    record->args = args;
    record->arg_count = (uint32_t)count;
    const json_member *members = TC_ITEMS(json_member, &event->args);
    for (size_t i = 0; i < own_count; i++)
        TC_TRY(tc_json_arg(&b->decoder, &members[i].key, &members[i].value, args++));
    for (size_t i = 0; i < extra_count; i++)
        *args++ = extra[i];
    return key_count > 0 ? make_event_keys(b, event, fields, args, record) : TC_OK;
}
