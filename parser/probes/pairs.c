#include "parser/probes/pairs.h"

probes_side probes_side_of_word(tc_bytes word)
{
    if (text_is(word, "start") || text_is(word, "begin") || text_is(word, "entry"))
        return PROBES_START;
    if (text_is(word, "end") || text_is(word, "done") || text_is(word, "return"))
        return PROBES_END;
    return PROBES_NEITHER;
}

probes_side probes_side_of_name(tc_bytes name, tc_bytes *stem)
{
    size_t size = name.size;
    while (size > 0 && name.data[size - 1] >= 'a' && name.data[size - 1] <= 'z')
        size--;
    *stem = text_before(name, size);
    const bool is_joined =
        drop_end(stem, "__") || drop_end(stem, "_") || drop_end(stem, "-") || drop_end(stem, ":");
    return is_joined && stem->size > 0 ? probes_side_of_word(text_from(name, size))
                                       : PROBES_NEITHER;
}

const char *probes_parse_pair(const char *text, probes_pair *pair)
{
    tc_bytes rest = text_of(text);
    const size_t equals = find_byte(rest, '=');
    if (equals == rest.size)
        return "there is no =";
    *pair = (probes_pair){.start = trimmed(text_before(rest, equals)),
                          .end = trimmed(text_from(rest, equals + 1))};
    if (pair->start.size == 0 || pair->end.size == 0)
        return "a name is missing";
    if (find_byte(pair->end, '=') < pair->end.size)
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
        if (texts_equal(name, pair->start)) {
            pair->has_started = true;
            role->starts = pair->slice;
        }
        if (texts_equal(name, pair->end)) {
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
