#include "parser/profiles/walker.h"

#include "parser/json/probe.h"

enum {
    MAX_LEVELS = 1 << 16, /* V8's old form nests twice for each frame */
    MAX_LASTING_LEVELS = 4,
    DOS_END_OF_FILE = 0x1a,
};

typedef struct level {
    uint8_t role;
    char closer;
} level;

void profile_walker_free(profile_walker *w)
{
    tc_buffer_free(&w->levels);
    tc_json_decoder_free(&w->decoder);
}

bool profile_integer(const tc_json_value *value, int64_t *integer)
{
    tc_fixed fixed;
    if (TC_LIKELY(tc_parse_int(value->text, integer)))
        return true;
    if (tc_parse_fixed(value->text, 0, &fixed) != TC_FIT_EXACT)
        return false;
    *integer = fixed.value;
    return true;
}

tc_status profile_keep_text(profile_walker *w, const tc_json_value *value, const tc_string **kept)
{
    tc_bytes text;
    if (value->type != TC_JSON_STRING)
        return TC_OK;
    TC_TRY(tc_json_text(&w->decoder, value, &text));
    if (w->decoder.replaced)
        profile_found(w->builder, TC_FOUND_INVALID_UTF8);
    w->decoder.replaced = false;
    return profile_make_name(w->builder, text, PROFILE_FOR_GOOD, kept);
}

static level innermost(const profile_walker *w)
{
    const size_t count = TC_ITEM_COUNT(level, &w->levels);
    return count ? TC_ITEMS(level, &w->levels)[count - 1] : (level){PROFILE_OUTSIDE, 0};
}

static uint8_t role_of(const profile_grammar *grammar, uint8_t parent, const tc_json_value *key,
                       char bracket)
{
    for (size_t i = 0; i < grammar->rule_count && parent != PROFILE_IGNORED; i++) {
        const profile_rule *rule = &grammar->rules[i];
        if (rule->parent == parent && rule->bracket == bracket &&
            (!rule->key || tc_json_is(key, rule->key)))
            return rule->role;
    }
    return PROFILE_IGNORED;
}

static tc_status leave(profile_walker *w, bool is_whole)
{
    const uint8_t role = innermost(w).role;
    w->levels.size -= sizeof(level);
    return role ? w->grammar->close(w->state, role, is_whole) : TC_OK;
}

static tc_status leave_until(profile_walker *w, size_t depth)
{
    while (TC_ITEM_COUNT(level, &w->levels) > depth)
        TC_TRY(leave(w, false));
    return TC_OK;
}

static tc_status enter(profile_walker *w, tc_json *json, uint8_t role)
{
    if (TC_ITEM_COUNT(level, &w->levels) == MAX_LEVELS) {
        json->fault = TC_JSON_TOO_DEEP;
        return TC_OK;
    }
    const level entered = {role, *json->at++ == '{' ? '}' : ']'};
    w->has_started = true;
    TC_TRY(tc_buffer_append(&w->levels, &entered, sizeof entered));
    return role ? w->grammar->open(w->state, role) : TC_OK;
}

/* Takes a comma, a bracket, or a number or string with its key. With a fault it has no effect. */
static tc_status step(profile_walker *w, tc_json *json)
{
    const level around = innermost(w);
    if (around.closer && (*json->at == ',' || *json->at == (uint8_t)around.closer))
        return *json->at++ == ',' ? TC_OK : leave(w, true);
    tc_json_value key = {0};
    if (around.closer == '}' && !(tc_json_read_string(json, &key) && tc_json_expect(json, ':')))
        return TC_OK;
    const char first = (char)tc_json_peek(json);
    if (first == '{' || first == '[')
        return enter(w, json, role_of(w->grammar, around.role, &key, first));
    tc_json_value value;
    if (!tc_json_read(json, &value))
        return TC_OK;
    /* A number may go on. */
    if (json->at == json->end || !around.closer) {
        tc_json_fail(json);
        return TC_OK;
    }
    const uint8_t role = role_of(w->grammar, around.role, &key, 0);
    return role ? w->grammar->take(w->state, role, &value) : TC_OK;
}

static tc_status walk_text(profile_walker *w, tc_bytes text)
{
    tc_json json = tc_json_over(text);
    do {
        (void)tc_json_peek(&json);
        TC_TRY(step(w, &json));
    } while (w->levels.size > 0 && !json.fault);
    return leave_until(w, 0);
}

tc_status profile_walk_value(profile_walker *w, const tc_json_value *value)
{
    return value->type == TC_JSON_OBJECT ? walk_text(w, value->text) : TC_OK;
}

static void report_here(profile_walker *w, tc_text_source *source, tc_finding finding)
{
    w->builder->offset = tc_text_offset(source);
    w->builder->line = tc_text_line(source);
    profile_found(w->builder, finding);
    w->builder->line = 0;
}

/* For text that ends before its next token does. */
static tc_status read_more(profile_walker *w, tc_text_source *source)
{
    const size_t had = source->window.size - source->position;
    const size_t block = tc_batch_input_size(w->builder->context);
    if (source->has_ended) {
        if (!w->is_lost && (w->levels.size > 0 || had > 0)) {
            report_here(w, source, TC_FOUND_CUT_RECORD);
            tc_report_add_amount(&w->builder->context->report, TC_FOUND_CUT_RECORD, had);
        }
        TC_TRY(leave_until(w, 0));
        return TC_END;
    }
    if (had > TC_MAX_VALUE_SIZE)
        return tc_fail_limit(w->builder->context, tc_text_offset(source), TC_MAX_VALUE_SIZE,
                             "bytes in one JSON value");
    const tc_status status = tc_text_fill(source, had + (had > block ? had : block));
    return status == TC_PAUSED && source->window.size - source->position > had ? TC_OK : status;
}

/* Only the outer levels last, so that each attempt to go on looks at a few. */
static tc_status start_damage(profile_walker *w, tc_text_source *source)
{
    size_t lasting = 0;
    while (lasting < TC_ITEM_COUNT(level, &w->levels) && lasting < MAX_LASTING_LEVELS &&
           w->grammar->lasting_roles >> TC_ITEMS(level, &w->levels)[lasting].role & 1)
        lasting++;
    report_here(w, source, TC_FOUND_UNPARSED);
    w->is_lost = true;
    return leave_until(w, lasting);
}

/* How many of the open levels hold what follows the brace or comma at the cursor; 0 if none does.
 */
static size_t find_home(const profile_walker *w, tc_json *json)
{
    const bool starts_object = *json->at++ == '{';
    tc_json_value key;
    if (!tc_json_read_string(json, &key) || !tc_json_expect(json, ':') ||
        (!tc_json_peek(json) && !tc_json_fail(json)))
        return 0;
    const char bracket = *json->at == '{' || *json->at == '[' ? (char)*json->at : 0;
    for (size_t depth = TC_ITEM_COUNT(level, &w->levels); depth > 0; depth--) {
        const level around = TC_ITEMS(level, &w->levels)[depth - 1];
        const uint8_t owner =
            starts_object ? role_of(w->grammar, around.role, &key, '{') : around.role;
        if (starts_object == (around.closer == ']') && (starts_object || bracket) &&
            role_of(w->grammar, owner, &key, bracket))
            return depth;
    }
    return 0;
}

static tc_status pass_damage(profile_walker *w, tc_text_source *source)
{
    const uint64_t start = tc_text_offset(source);
    tc_json json = {0};
    size_t home = 0;
    for (; source->position < source->window.size; source->position++) {
        const uint8_t byte = source->window.data[source->position];
        if (byte != '{' && byte != ',')
            continue;
        json = tc_json_over(tc_text_unread(source));
        home = find_home(w, &json);
        if (home > 0 || (json.fault == TC_JSON_CUT && !source->has_ended))
            break;
    }
    tc_report_add_amount(&w->builder->context->report, TC_FOUND_UNPARSED,
                         tc_text_offset(source) - start);
    w->is_lost = home == 0;
    return w->is_lost ? read_more(w, source) : leave_until(w, home);
}

static bool starts_comment(uint8_t byte)
{
    return byte == '/' || byte == '#';
}

tc_status profile_walk_source(profile_walker *w, tc_text_source *source)
{
    if (source->position == source->window.size)
        return read_more(w, source);
    if (w->is_lost)
        return pass_damage(w, source);
    tc_json json = tc_json_over(tc_text_unread(source));
    while (!json.fault) {
        const uint8_t first = tc_json_peek(&json);
        source->position = (size_t)(json.at - source->window.data);
        if (json.at == json.end)
            return TC_OK;
        w->builder->offset = tc_text_offset(source);
        if (first == DOS_END_OF_FILE && w->levels.size == 0)
            json.at++;
        else if (starts_comment(first) && !w->has_started)
            json_pass_comment(&json, source->has_ended);
        else if (w->has_started && w->levels.size == 0)
            break;
        else
            TC_TRY(step(w, &json));
    }
    return json.fault == TC_JSON_CUT ? read_more(w, source) : start_damage(w, source);
}

typedef struct prober {
    bool (*is_proof)(unsigned role, const tc_json_value *value);
    bool matches;
} prober;

static tc_status probe_opening(void *state, unsigned role)
{
    (void)state;
    (void)role;
    return TC_OK;
}

static tc_status probe_value(void *state, unsigned role, const tc_json_value *value)
{
    prober *p = state;
    p->matches = p->is_proof(role, value);
    return p->matches ? TC_END : TC_OK;
}

static tc_status probe_closing(void *state, unsigned role, bool is_whole)
{
    (void)is_whole;
    return probe_opening(state, role);
}

tc_status profile_probe_json(tc_bytes start, const profile_grammar *grammar,
                             bool (*is_proof)(unsigned role, const tc_json_value *value),
                             bool *matches)
{
    const profile_grammar probing = {grammar->rules, grammar->rule_count, 0,
                                     probe_opening,  probe_value,         probe_closing};
    prober p = {is_proof, false};
    profile_walker w = {.grammar = &probing, .state = &p};
    tc_buffer text = {0};
    tc_status status = tc_decode_start(start, &text);
    if (status == TC_OK) {
        tc_json json = tc_json_over(tc_buffer_bytes(&text));
        while (!json.fault && starts_comment(tc_json_peek(&json)))
            json_pass_comment(&json, true);
        const tc_bytes document = {json.at, (size_t)(json.end - json.at)};
        if (!json.fault && *json.at == '{' && json_judge_object(&json) < JSON_EVENT)
            status = walk_text(&w, document);
    }
    *matches = p.matches;
    profile_walker_free(&w);
    tc_buffer_free(&text);
    return status == TC_END ? TC_OK : status;
}
