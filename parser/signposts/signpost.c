#include "parser/signposts/signpost.h"

#include "core/hash.h"
#include "core/literal.h"

/* A packed signpost is its fields, and then each text after its size. */
enum {
    FIELDS_SIZE = offsetof(signpost, texts)
};

static bool find_word(tc_bytes word, const char *const *words, size_t count, uint8_t *index)
{
    for (size_t i = 0; i < count; i++) {
        if (tc_text_is_in_any_case(word, words[i])) {
            *index = (uint8_t)i;
            return true;
        }
    }
    return false;
}

bool signpost_parse_kind(tc_bytes word, signpost *post)
{
    static const char *const words[] = {
        [SIGNPOST_EVENT] = "event", [SIGNPOST_BEGIN] = "begin", [SIGNPOST_END] = "end"};
    return find_word(word, words, TC_COUNT_OF(words), &post->kind);
}

bool signpost_parse_scope(tc_bytes word, signpost *post)
{
    static const char *const words[] = {[SIGNPOST_PROCESS_SCOPE] = "process",
                                        [SIGNPOST_THREAD_SCOPE] = "thread",
                                        [SIGNPOST_SYSTEM_SCOPE] = "system"};
    return find_word(word, words, TC_COUNT_OF(words), &post->scope);
}

uint64_t signpost_hash_names(const signpost *post)
{
    uint64_t hash = 0;
    for (signpost_text_field i = SIGNPOST_SUBSYSTEM; i <= SIGNPOST_NAME; i++)
        hash = tc_hash_word(hash, tc_hash_bytes(post->texts[i].data, post->texts[i].size));
    return hash;
}

static const tc_string *pack(tc_arena *arena, const signpost *post)
{
    size_t size = FIELDS_SIZE;
    for (size_t i = 0; i < SIGNPOST_TEXT_COUNT; i++)
        size += sizeof(uint32_t) + post->texts[i].size;
    tc_string *packed = tc_arena_alloc(arena, sizeof *packed + size);
    if (!packed)
        return NULL;
    *packed = (tc_string){.bytes = (const char *)(packed + 1), .size = (uint32_t)size};
    uint8_t *to = tc_put_bytes((uint8_t *)(packed + 1), (const char *)post, FIELDS_SIZE);
    for (size_t i = 0; i < SIGNPOST_TEXT_COUNT; i++) {
        const uint32_t text_size = (uint32_t)post->texts[i].size;
        to = tc_put_bytes(to, (const char *)&text_size, sizeof text_size);
        if (text_size > 0)
            to = tc_put_bytes(to, (const char *)post->texts[i].data, text_size);
    }
    return packed;
}

tc_status signpost_enqueue(signpost_queue *queue, const signpost *post)
{
    static const tc_string name = TC_STRING("signpost");
    const tc_string *packed = pack(&queue->batch->arena, post);
    tc_arg *arg = packed ? tc_arena_alloc(&queue->batch->arena, sizeof *arg) : NULL;
    if (!arg)
        return TC_ERR_MEMORY;
    *arg = (tc_arg){.name = &name, .value.string = packed, .type = TC_ARG_BLOB};
    queue->packed_size += packed->size;
    tc_record record = tc_record_of(TC_INSTANT);
    record.time = post->time;
    record.offset = post->place.offset;
    record.args = arg;
    record.arg_count = 1;
    return tc_batch_add(queue->batch, &record);
}

signpost signpost_unpack(const tc_record *queued)
{
    signpost post;
    const uint8_t *from = tc_string_bytes(queued->args[0].value.string).data;
    memcpy(&post, from, FIELDS_SIZE);
    from += FIELDS_SIZE;
    for (size_t i = 0; i < SIGNPOST_TEXT_COUNT; i++) {
        uint32_t size;
        memcpy(&size, from, sizeof size);
        post.texts[i] = (tc_bytes){from + sizeof size, size};
        from += sizeof size + size;
    }
    return post;
}
