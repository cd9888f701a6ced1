/* The brackets around the probes are not checked: a file may lack its closing ones, or hold several
 * runs, or have standard error's lines in it. */
#include "parser/probes/dtrace_json.h"

#include "parser/probes/layouts.h"

enum {
    READ_SIZE = 64 << 10,
    NOTICE_SIZE = 1 << 10, /* as much of a line as is looked at */
};

/* The members of a probe's object. One that is absent is null and has no text. */
typedef enum member {
    TIMESTAMP,
    CPU,
    PROVIDER,
    FUNCTION,
    NAME,
    OUTPUT,
    COUNT,
    KIND,
    MEMBER_COUNT
} member;

static void report(const probes_json_reader *r, tc_finding finding, tc_text_source *source)
{
    probes_report(r->builder, finding, tc_text_offset(source), tc_text_line(source));
}

/* The text lasts as long as the batch. */
static tc_status keep_text(const probes_json_reader *r, const tc_json_value *value, tc_bytes *text)
{
    return tc_json_keep_text(r->decoder, value, &r->builder->batch->arena, text);
}

static tc_status append_string(const probes_json_reader *r, const tc_json_value *value,
                               tc_buffer *buffer)
{
    tc_bytes text;
    TC_TRY(tc_json_text(r->decoder, value, &text));
    return tc_append_text(buffer, text);
}

static tc_status read_frames(probes_json_reader *r, const tc_json_value *frames)
{
    tc_json json = tc_json_over(frames->text);
    tc_json_value frame;
    tc_json_value symbol;
    (void)tc_json_enter(&json, '[');
    while (tc_json_next_element(&json) && tc_json_read(&json, &frame)) {
        if (r->stack.size > 0)
            TC_TRY(tc_buffer_append(&r->stack, "\n", 1));
        TC_TRY(append_string(r, tc_json_find(&frame, "symbol", &symbol) ? &symbol : &frame,
                             &r->stack));
    }
    return TC_OK;
}

static tc_status read_value(const probes_json_reader *r, const tc_json_value *key,
                            const tc_json_value *item, probes_firing *firing)
{
    probes_value value = {.type = item->type == TC_JSON_STRING ? PROBES_TEXT : PROBES_UNTYPED};
    if (!tc_json_is(key, "value"))
        TC_TRY(keep_text(r, key, &value.name));
    if (item->type >= TC_JSON_ARRAY) {
        const tc_string *nested;
        TC_TRY(tc_json_compact_string(r->decoder, item, &nested));
        value = (probes_value){value.name, tc_string_bytes(nested), PROBES_JSON};
    } else {
        TC_TRY(keep_text(r, item, &value.text));
    }
    if (!probes_add_value(firing, value))
        probes_report(r->builder, TC_FOUND_LOST_ARGUMENT, firing->offset, firing->line);
    return TC_OK;
}

/* *has_dummy is whether a 0 next would be the value that a printf without any gets. */
static tc_status read_item(probes_json_reader *r, const tc_json_value *item, probes_firing *firing,
                           bool *has_dummy)
{
    tc_json json = tc_json_over(item->text);
    tc_json_value key;
    tc_json_value value;
    (void)tc_json_enter(&json, '{');
    while (tc_json_next_member(&json, &key) && tc_json_read(&json, &value)) {
        const bool is_message = tc_json_is(&key, "message");
        const bool is_stack = tc_json_is(&key, "stack-frames") || tc_json_is(&key, "ustack-frames");
        if (is_message)
            TC_TRY(append_string(r, &value, &r->output));
        else if (is_stack && value.type == TC_JSON_ARRAY)
            TC_TRY(read_frames(r, &value));
        else if (!*has_dummy || !tc_text_is(value.text, "0"))
            TC_TRY(read_value(r, &key, &value, firing));
        *has_dummy = is_message && tc_find_byte(value.text, '0') == value.text.size;
    }
    return TC_OK;
}

static tc_status read_output(probes_json_reader *r, const tc_json_value *output,
                             probes_firing *firing)
{
    r->stack.size = r->output.size = 0;
    if (output->type != TC_JSON_ARRAY)
        return TC_OK;
    tc_json json = tc_json_over(output->text);
    tc_json_value item;
    bool has_dummy = false;
    (void)tc_json_enter(&json, '[');
    while (tc_json_next_element(&json) && tc_json_read(&json, &item)) {
        if (item.type == TC_JSON_OBJECT)
            TC_TRY(read_item(r, &item, firing, &has_dummy));
    }
    firing->stack = tc_buffer_bytes(&r->stack);
    firing->output = tc_buffer_bytes(&r->output);
    (void)tc_drop_end(&firing->output, "\n");
    return TC_OK;
}

static bool has_printed_line(const probes_columns *columns, probes_firing *firing)
{
    probes_firing printed;
    probes_clear_firing(&printed);
    if (!probes_read_printed_line(columns, firing->output, &printed))
        return false;
    firing->value_count = 0;
    (void)probes_read_printed_line(columns, firing->output, firing);
    firing->output.size = 0;
    return true;
}

/* The format has no pid or tid, so a script traces them. False if the columns do not fit. */
static bool find_thread(const probes_columns *columns, probes_firing *firing)
{
    if (firing->value_count == 0 || has_printed_line(columns, firing))
        return true;
    if (columns->count > 0)
        return probes_apply_columns(columns, firing);
    uint64_t pid = 0;
    tc_bytes name;
    if (firing->value_count >= 2 && tc_parse_uint(firing->values[0].text, &pid) &&
        probes_provider_has_pid(firing->provider, pid, &name) &&
        tc_is_digits(firing->values[1].text) && probes_set_pid(firing, firing->values[0].text) &&
        probes_set_tid(firing, firing->values[1].text))
        probes_drop_values(firing, 2);
    return true;
}

static void read_members(const tc_json_value *object, tc_json_value *members)
{
    static const char *const keys[MEMBER_COUNT] = {"timestamp", "cpu",    "provider", "function",
                                                   "name",      "output", "count",    "kind"};
    tc_json json = tc_json_over(object->text);
    tc_json_value key;
    tc_json_value value;
    (void)tc_json_enter(&json, '{');
    while (tc_json_next_member(&json, &key) && tc_json_read(&json, &value)) {
        for (member m = 0; m < MEMBER_COUNT; m++) {
            if (tc_json_is(&key, keys[m]))
                members[m] = value;
        }
    }
}

static tc_status read_object(probes_json_reader *r, const tc_json_value *object,
                             tc_text_source *source, bool *is_probe)
{
    tc_json_value members[MEMBER_COUNT] = {0};
    probes_firing firing;
    uint64_t drops = 0;
    read_members(object, members);
    probes_clear_firing(&firing);
    firing.offset = tc_text_offset(source);
    firing.line = tc_text_line(source);
    if (tc_json_is(&members[NAME], "DROP") && tc_parse_uint(members[COUNT].text, &drops)) {
        const bool is_of_firings = tc_text_is(members[KIND].text, "0");
        probes_report_notice(r->builder, is_of_firings ? PROBES_DROPS : PROBES_TROUBLE, drops,
                             firing.offset, firing.line);
        *is_probe = true;
        return TC_OK;
    }
    if (members[NAME].type != TC_JSON_STRING || members[NAME].text.size == 0 ||
        !probes_set_time(&firing, members[TIMESTAMP].text, 0))
        return TC_OK;
    firing.cpu = members[CPU].text;
    TC_TRY(keep_text(r, &members[PROVIDER], &firing.provider));
    TC_TRY(keep_text(r, &members[FUNCTION], &firing.function));
    TC_TRY(keep_text(r, &members[NAME], &firing.name));
    TC_TRY(read_output(r, &members[OUTPUT], &firing));
    *is_probe = find_thread(r->columns, &firing);
    return *is_probe ? probes_add_firing(r->builder, &firing) : TC_OK;
}

static void lose_the_way(probes_json_reader *r, tc_text_source *source)
{
    if (!r->is_lost && r->is_in_document)
        report(r, TC_FOUND_BAD_EVENT, source);
    r->is_lost = true;
}

/* Damage that leaves a probe's output open makes those after it part of that. */
static bool holds_later_probes(tc_bytes object)
{
    tc_bytes before;
    return tc_split_at(&object, "\"timestamp\":", &before) && tc_contains(object, "\"timestamp\":");
}

/* Reads the object that the unread text starts with, unless more text is needed to be sure of it.
 */
static tc_status try_object(probes_json_reader *r, tc_text_source *source, bool *needs_more)
{
    const tc_bytes text = tc_text_unread(source);
    tc_json json = tc_json_over(text);
    tc_json_value key;
    tc_json_value object;
    const bool has_key = tc_json_enter(&json, '{') && tc_json_next_member(&json, &key);
    if (has_key && (tc_json_is(&key, "dtrace") || tc_json_is(&key, "probes"))) {
        source->position += (size_t)(json.at - text.data);
        r->is_in_document = true;
        r->is_lost = false;
        return TC_OK;
    }
    const bool starts_probe = has_key && (tc_json_is(&key, "timestamp") || tc_json_is(&key, "cpu"));
    bool is_whole = false;
    if (starts_probe || (has_key && !r->is_lost)) {
        json = tc_json_over(text);
        is_whole = tc_json_read(&json, &object) && object.text.size <= TC_MAX_PROBE_SIZE &&
                   !holds_later_probes(object.text);
    }
    *needs_more = json.fault == TC_JSON_CUT && !source->has_ended && text.size <= TC_MAX_PROBE_SIZE;
    if (*needs_more)
        return TC_OK;
    if (is_whole && tc_find_garbling(object.text) == TC_BINARY)
        report(r, TC_FOUND_BINARY_TEXT, source);
    bool is_probe = false;
    if (is_whole)
        TC_TRY(read_object(r, &object, source, &is_probe));
    if (starts_probe) {
        r->is_in_document = true;
        r->is_lost = false;
    }
    if (!is_probe)
        lose_the_way(r, source);
    source->position += is_whole ? object.text.size : 1;
    return TC_OK;
}

/* Passes over text up to the next brace or line end. */
static void skip_other_text(probes_json_reader *r, tc_text_source *source)
{
    tc_bytes text = tc_text_unread(source);
    size_t size = 1;
    while (size < text.size && size < NOTICE_SIZE && text.data[size] != '\n' &&
           text.data[size] != '{')
        size++;
    bool is_interrupted = false;
    uint64_t drops = 0;
    text = probes_tidy_line(tc_text_before(text, size), &is_interrupted);
    const bool is_notice = tc_starts_with(text, "dtrace: ");
    if (is_notice) {
        const probes_notice notice = probes_read_notice(text, &drops);
        probes_report_notice(r->builder, notice, drops, tc_text_offset(source),
                             tc_text_line(source));
    }
    /* A prompt may follow the end. */
    r->is_in_document = r->is_in_document && !is_interrupted;
    if (!is_notice)
        lose_the_way(r, source);
    source->position += size;
}

static bool is_punctuation(uint8_t byte)
{
    return tc_json_is_space(byte) || byte == ',' || byte == '[' || byte == ']' || byte == '}';
}

tc_status probes_read_json(probes_json_reader *reader, tc_text_source *source)
{
    if (source->window.size - source->position < NOTICE_SIZE && !source->has_ended)
        TC_TRY(tc_text_fill(source, READ_SIZE));
    const tc_bytes text = tc_text_unread(source);
    if (text.size == 0)
        return TC_END;
    if (is_punctuation(text.data[0])) {
        /* The only bracket outside a probe's object is the one that closes the list. */
        if (text.data[0] == ']' && !reader->is_lost)
            reader->is_in_document = false;
        source->position++;
        return TC_OK;
    }
    if (text.data[0] != '{') {
        skip_other_text(reader, source);
        return TC_OK;
    }
    bool needs_more = false;
    TC_TRY(try_object(reader, source, &needs_more));
    return needs_more ? tc_text_fill(source, 2 * text.size + READ_SIZE) : TC_OK;
}

void probes_json_reader_free(probes_json_reader *reader)
{
    tc_buffer_free(&reader->stack);
    tc_buffer_free(&reader->output);
}
