#include "parser/probes/pairs.h"

probes_side probes_side_of_word(tc_bytes word)
{
    if (tc_text_is(word, "start") || tc_text_is(word, "begin") || tc_text_is(word, "entry"))
        return PROBES_START;
    if (tc_text_is(word, "end") || tc_text_is(word, "done") || tc_text_is(word, "return"))
        return PROBES_END;
    return PROBES_NEITHER;
}

probes_side probes_side_of_name(tc_bytes name, tc_bytes *stem)
{
    size_t size = name.size;
    while (size > 0 && name.data[size - 1] >= 'a' && name.data[size - 1] <= 'z')
        size--;
    *stem = tc_text_before(name, size);
    const bool is_joined = tc_drop_end(stem, "__") || tc_drop_end(stem, "_") ||
                           tc_drop_end(stem, "-") || tc_drop_end(stem, ":");
    return is_joined && stem->size > 0 ? probes_side_of_word(tc_text_from(name, size))
                                       : PROBES_NEITHER;
}

const char *probes_parse_pair(const char *text, probes_pair *pair)
{
    tc_bytes rest = tc_text_of(text);
    tc_bytes start;
    if (!tc_split_at(&rest, "=", &start))
        return "there is no =";
    *pair = (probes_pair){.start = tc_trim(start), .end = tc_trim(rest)};
    if (pair->start.size == 0 || pair->end.size == 0)
        return "a name is missing";
    if (tc_contains(pair->end, "="))
        return "each pair takes a --pair of its own";
    if (probes_side_of_name(pair->start, &pair->slice) != PROBES_START)
        pair->slice = pair->start;
    return NULL;
}

void probes_find_role(probes_pairs *pairs, tc_bytes name, probes_role *role)
{
    role->starts = (tc_bytes){0};
    role->end_count = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        probes_pair *pair = &pairs->pairs[i];
        if (tc_texts_equal(name, pair->start)) {
            pair->has_started = true;
            role->starts = pair->slice;
        }
        if (tc_texts_equal(name, pair->end)) {
            pair->has_ended = true;
            role->ends[role->end_count++] = pair->slice;
        }
    }
    tc_bytes stem;
    const probes_side side = probes_side_of_name(name, &stem);
    if (side == PROBES_START)
        role->starts = stem;
    else if (side == PROBES_END)
        role->ends[role->end_count++] = stem;
}

bool probes_has_unused_pair(const probes_pairs *pairs)
{
    for (size_t i = 0; i < pairs->count; i++) {
        if (!pairs->pairs[i].has_started || !pairs->pairs[i].has_ended)
            return true;
    }
    return false;
}
