/* The ndjson and json styles. */
#include "core/hash.h"
#include "parser/signposts/log/entry.h"

typedef enum key {
    EVENT_TYPE,
    TIMESTAMP,
    MACH_TIMESTAMP,
    BOOT_UUID,
    ID,
    SCOPE,
    KIND,
    NAME,
    SUBSYSTEM,
    CATEGORY,
    EVENT_MESSAGE,
    PROCESS_ID,
    THREAD_ID,
    PROCESS_IMAGE_PATH,
    SOURCE,
    LOSS_COUNT,
    FINISHED,
    KEY_COUNT
} key;

_Static_assert((int)KEY_COUNT == (int)LOG_KEY_COUNT, "an object has a value for each key");

static const tc_string key_names[KEY_COUNT] = {
    [EVENT_TYPE] = TC_STRING("eventType"),
    [TIMESTAMP] = TC_STRING("timestamp"),
    [MACH_TIMESTAMP] = TC_STRING("machTimestamp"),
    [BOOT_UUID] = TC_STRING("bootUUID"),
    [ID] = TC_STRING("signpostID"),
    [SCOPE] = TC_STRING("signpostScope"),
    [KIND] = TC_STRING("signpostType"),
    [NAME] = TC_STRING("signpostName"),
    [SUBSYSTEM] = TC_STRING("subsystem"),
    [CATEGORY] = TC_STRING("category"),
    [EVENT_MESSAGE] = TC_STRING("eventMessage"),
    [PROCESS_ID] = TC_STRING("processID"),
    [THREAD_ID] = TC_STRING("threadID"),
    [PROCESS_IMAGE_PATH] = TC_STRING("processImagePath"),
    [SOURCE] = TC_STRING("source"),
    [LOSS_COUNT] = TC_STRING("lossCount"),
    [FINISHED] = TC_STRING("finished"),
};

static key find_key(const tc_json_value *name)
{
    key found = 0;
    for (; found < KEY_COUNT; found++) {
        const tc_string *known = &key_names[found];
        if (name->has_escapes ? tc_json_is(name, known->bytes)
                              : tc_texts_equal(name->text, tc_string_bytes(known)))
            break;
    }
    return found;
}

void log_read_object(tc_json *json, log_object *object)
{
    tc_json_value name;
    tc_json_value value;
    *object = (log_object){0};
    if (!tc_json_enter(json, '{'))
        return;
    while (tc_json_next_member(json, &name) && tc_json_read(json, &value)) {
        const key found = find_key(&name);
        if (found < KEY_COUNT)
            object->values[found] = value;
    }
}

static bool has(const log_object *object, key wanted)
{
    return object->values[wanted].type != TC_JSON_NULL;
}

bool log_is_own_object(const log_object *object)
{
    return has(object, EVENT_TYPE) && (has(object, MACH_TIMESTAMP) ||
                                       tc_json_is(&object->values[EVENT_TYPE], "signpostEvent"));
}

/* Tools that pass the entries on may quote large numbers. */
static bool get_number(const log_object *object, key wanted, uint64_t *number)
{
    return has(object, wanted) && tc_parse_word(object->values[wanted].text, number);
}

static bool get_thread_id(const log_object *object, key wanted, uint64_t *id)
{
    *id = SIGNPOST_UNKNOWN;
    return !has(object, wanted) || (get_number(object, wanted, id) && *id <= INT64_MAX);
}

static void decode_clocks(const log_object *object, log_entry *entry)
{
    const tc_bytes boot = object->values[BOOT_UUID].text;
    tc_bytes timestamp = object->values[TIMESTAMP].text;
    entry->has_ticks =
        log_take_time(&timestamp, entry) && get_number(object, MACH_TIMESTAMP, &entry->post.ticks);
    entry->post.run = boot.size ? tc_hash_bytes(boot.data, boot.size) : 0;
}

static bool decode_fields(const log_object *object, signpost *post)
{
    const tc_json_value *values = object->values;
    post->id = SIGNPOST_EXCLUSIVE_ID;
    return values[NAME].type == TC_JSON_STRING && signpost_parse_kind(values[KIND].text, post) &&
           (!has(object, SCOPE) || signpost_parse_scope(values[SCOPE].text, post)) &&
           (!has(object, ID) || get_number(object, ID, &post->id)) &&
           get_thread_id(object, PROCESS_ID, &post->thread.pid) &&
           get_thread_id(object, THREAD_ID, &post->thread.tid);
}

static tc_status decode_text(const tc_json_value *value, tc_json_decoder *decoder, tc_arena *texts,
                             tc_bytes *text)
{
    return value->type == TC_JSON_NULL ? TC_OK : tc_json_keep_text(decoder, value, texts, text);
}

static tc_status decode_texts(const log_object *object, tc_json_decoder *decoder, tc_arena *texts,
                              signpost *post)
{
    const tc_json_value *values = object->values;
    tc_json_value symbol;
    tc_bytes *path = &post->texts[SIGNPOST_PROCESS_NAME];
    TC_TRY(decode_text(&values[SUBSYSTEM], decoder, texts, &post->texts[SIGNPOST_SUBSYSTEM]));
    TC_TRY(decode_text(&values[CATEGORY], decoder, texts, &post->texts[SIGNPOST_CATEGORY]));
    TC_TRY(decode_text(&values[NAME], decoder, texts, &post->texts[SIGNPOST_NAME]));
    TC_TRY(decode_text(&values[EVENT_MESSAGE], decoder, texts, &post->texts[SIGNPOST_MESSAGE]));
    TC_TRY(decode_text(&values[PROCESS_IMAGE_PATH], decoder, texts, path));
    if (tc_json_find(&values[SOURCE], "symbol", &symbol))
        TC_TRY(decode_text(&symbol, decoder, texts, &post->texts[SIGNPOST_LOCATION]));
    const size_t slash = tc_find_last(*path, "/");
    if (slash < path->size)
        *path = tc_text_from(*path, slash + 1);
    return TC_OK;
}

tc_status log_decode_object(const log_object *object, tc_json_decoder *decoder, tc_arena *texts,
                            log_entry *entry)
{
    const tc_json_value *type = &object->values[EVENT_TYPE];
    *entry = (log_entry){.type = LOG_BROKEN};
    decode_clocks(object, entry);
    if (!has(object, EVENT_TYPE)) {
        entry->type = has(object, FINISHED) ? LOG_TRAILER : LOG_BROKEN;
    } else if (tc_json_is(type, "lossEvent")) {
        entry->type = LOG_SIGNPOST;
        entry->post.kind = SIGNPOST_LOSS;
        (void)get_number(object, LOSS_COUNT, &entry->loss_count);
    } else if (!tc_json_is(type, "signpostEvent")) {
        const bool is_garbled = !tc_json_is(type, "logEvent") &&
                                signpost_parse_kind(object->values[KIND].text, &entry->post);
        entry->type = is_garbled ? LOG_BROKEN : LOG_OTHER;
    } else if (entry->has_ticks && decode_fields(object, &entry->post)) {
        entry->type = LOG_SIGNPOST;
        return decode_texts(object, decoder, texts, &entry->post);
    }
    return TC_OK;
}
