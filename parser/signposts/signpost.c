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

bool sp_parse_kind(tc_bytes word, signpost *post)
{
    static const char *const words[] = {
        [SP_EVENT] = "event", [SP_BEGIN] = "begin", [SP_END] = "end"};
    return find_word(word, words, TC_COUNT_OF(words), &post->kind);
}

bool sp_parse_scope(tc_bytes word, signpost *post)
{
    static const char *const words[] = {
        [SP_PROCESS_SCOPE] = "process", [SP_THREAD_SCOPE] = "thread", [SP_SYSTEM_SCOPE] = "system"};
    return find_word(word, words, TC_COUNT_OF(words), &post->scope);
}

uint64_t sp_hash_names(const signpost *post)
{
    uint64_t hash = 0;
    for (sp_text i = SP_SUBSYSTEM; i <= SP_NAME; i++)
        hash = tc_hash_word(hash, tc_hash_bytes(post->texts[i].data, post->texts[i].size));
    return hash;
}
