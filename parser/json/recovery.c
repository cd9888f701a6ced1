#include "parser/json/recovery.h"

#include "parser/json/swallowing.h"
#include "parser/json/transcript.h"

/* How far past the limit on nesting an event may still show that it is broken. */
enum {
    DEEP_LOOKAHEAD = 4096
};

void json_end_damage(json_walker *w)
{
    if (w->is_cut)
        tc_report_add_amount(&w->builder.context->report, TC_FOUND_CUT_RECORD,
                             tc_text_offset(&w->builder.source) - w->damage_offset);
}

tc_status json_start_damage(json_walker *w, bool is_cut, size_t tried)
{
    json_builder *b = &w->builder;
    TC_TRY(json_transcribe_damage(w));
    const bool is_in_events = w->place == JSON_IN_EVENTS;
    w->is_cut = is_cut;
    w->has_damage = true;
    w->damage_offset = tc_text_offset(&b->source);
    json_found(b, is_cut         ? TC_FOUND_CUT_RECORD
                  : is_in_events ? TC_FOUND_BAD_EVENT
                                 : TC_FOUND_BAD_DOCUMENT);
    w->tried += tried;
    const bool is_costly = w->tried > JSON_MAX_TRIES * (w->damage_offset + tried);
    w->search = (json_search){.is_in_events = is_in_events,
                              .blind_size = is_costly && tried > 0 ? tried : 1,
                              .is_at_top = w->place == JSON_AT_TOP};
    for (unsigned i = 0; i < w->copier.depth; i++) {
        w->search.braces += w->copier.closers[i] == '}';
        w->search.squares += w->copier.closers[i] == ']';
    }
    if (!is_in_events && w->place != JSON_AT_TOP)
        w->outer = JSON_IN_DOCUMENT;
    w->place = JSON_IN_DAMAGE;
    return json_end_copy(b, &w->copier);
}

/* Whether the brackets from `json` on are garbage (BROKEN) or nesting (TOO_DEEP), unless that
 * takes more text (CUT). */
static tc_json_fault judge_depth(tc_json json, bool is_last)
{
    const uint8_t *start = json.at;
    while (json.fault == TC_JSON_TOO_DEEP && json.at - start < DEEP_LOOKAHEAD) {
        tc_json_value value;
        json.fault = TC_JSON_SOUND;
        json.depth = 0;
        (void)tc_json_read(&json, &value);
    }
    const bool is_known = json.fault == TC_JSON_BROKEN || (json.fault == TC_JSON_CUT && !is_last);
    return is_known && json.at - start < DEEP_LOOKAHEAD ? json.fault : TC_JSON_TOO_DEEP;
}

static bool has_swallowed(json_walker *w, const uint8_t *stop)
{
    if (w->place == JSON_IN_EVENTS)
        return json_undo_swallowing(json_unread(w), stop, "ph");
    const bool is_sample = w->place == JSON_IN_VALUE && w->use == JSON_SAMPLES;
    return is_sample && json_undo_swallowing(json_unread(w), stop, "ts");
}

tc_status json_recover(json_walker *w, const tc_json *failed, bool *needs_more)
{
    json_builder *b = &w->builder;
    const tc_bytes unread = tc_text_unread(&b->source);
    const bool has_ended = b->source.has_ended;
    const bool is_last = has_ended || unread.size >= TC_MAX_VALUE_SIZE;
    const bool is_too_deep = failed->fault == TC_JSON_TOO_DEEP && w->place == JSON_IN_EVENTS;
    tc_json_fault fault = is_too_deep ? judge_depth(*failed, is_last) : failed->fault;
    *needs_more = fault == TC_JSON_CUT && !is_last;
    if (*needs_more)
        return TC_OK;
    if (has_swallowed(w, failed->at))
        fault = TC_JSON_BROKEN;
    if (fault == TC_JSON_TOO_DEEP)
        return json_fail_limit(b, TC_MAX_NESTING, "levels of nesting in a JSON value");
    if (fault == TC_JSON_CUT && !has_ended)
        return json_fail_limit(b, TC_MAX_VALUE_SIZE, "bytes in one JSON event or string");
    return json_start_damage(w, fault == TC_JSON_CUT, (size_t)(failed->at - unread.data));
}

bool json_step_in_damage(json_walker *w, tc_json *json)
{
    tc_text_source *source = &w->builder.source;
    const uint8_t *start = json->at;
    const json_landmark landmark = json_search_on(&w->search, json, source->has_ended);
    source->position += (size_t)(json->at - start);
    if (landmark != JSON_NO_LANDMARK) {
        static const json_place places[] = {[JSON_AT_EVENT] = JSON_IN_EVENTS,
                                            [JSON_AT_END_OF_EVENTS] = JSON_IN_EVENTS,
                                            [JSON_AT_KEY] = JSON_IN_DOCUMENT,
                                            [JSON_AT_TRACE] = JSON_AT_TOP};
        json_end_damage(w);
        w->place = places[landmark];
    }
    return json->fault == TC_JSON_CUT;
}
