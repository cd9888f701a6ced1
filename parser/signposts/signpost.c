#include "parser/signposts/signpost.h"

#include "core/hash.h"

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
