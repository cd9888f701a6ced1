#include "parser/probes/firing.h"

#define TIME_BOUND (INT64_C(3) << 61)

/* bpftrace prints a program's path as it was typed. Gives 0 for any other text. */
static size_t size_of_type_and_path(tc_bytes text)
{
    tc_bytes path = text;
    if (!tc_drop_start(&path, "usdt:") && !tc_drop_start(&path, "uprobe:") &&
        !tc_drop_start(&path, "uretprobe:"))
        return 0;
    const size_t colon = tc_find_byte(path, ':');
    const bool is_path = colon < path.size && tc_find_byte(path, '/') < colon;
    return is_path ? text.size - path.size + colon : 0;
}

tc_bytes probes_take_symbol(tc_bytes *rest)
{
    const tc_bytes text = tc_text_from(*rest, tc_count_blanks(*rest));
    size_t size = size_of_type_and_path(text);
    size_t depth = 0;
    for (; size < text.size && (depth > 0 || !tc_is_blank(text.data[size])); size++) {
        const uint8_t byte = text.data[size];
        depth += byte == '(' || byte == '[';
        depth -= depth > 0 && (byte == ')' || byte == ']');
    }
    if (depth > 0)
        return tc_take_word(rest);
    *rest = tc_text_from(text, size);
    return tc_text_before(text, size);
}

tc_bytes probes_take_value(tc_bytes *rest)
{
    const tc_bytes text = tc_text_from(*rest, tc_count_blanks(*rest));
    size_t size = 0;
    bool is_quoted = false;
    for (; size < text.size && (is_quoted || !tc_is_blank(text.data[size])); size++)
        is_quoted ^= text.data[size] == '"';
    if (is_quoted)
        return tc_take_word(rest);
    *rest = tc_text_from(text, size);
    return tc_text_before(text, size);
}

bool probes_set_time(probes_firing *firing, tc_bytes text, unsigned decimals)
{
    tc_fixed time;
    if (tc_count_digits(text) == 0)
        return false;
    const tc_fit fit = tc_parse_fixed(text, decimals, &time);
    if (fit > TC_FIT_ROUNDED || time.value >= TIME_BOUND)
        return false;
    firing->time = time.value;
    firing->has_time = true;
    firing->is_time_rounded = fit == TC_FIT_ROUNDED;
    return true;
}

bool probes_set_pid(probes_firing *firing, tc_bytes text)
{
    uint64_t pid = 0;
    if (!tc_parse_word(text, &pid) || (pid >= TC_NO_PID && !tc_is_small_negative(pid)))
        return false;
    firing->thread.pid = pid;
    firing->has_pid = true;
    return true;
}

bool probes_set_tid(probes_firing *firing, tc_bytes text)
{
    firing->has_tid = tc_parse_word(text, &firing->thread.tid);
    return firing->has_tid;
}

/* bpftrace's probes on functions, which have their side in their type. */
static bool set_function_probe(probes_firing *firing, tc_bytes type, tc_bytes function)
{
    static const char *const types[][2] = {{"uprobe", "uretprobe"},
                                           {"kprobe", "kretprobe"},
                                           {"kfunc", "kretfunc"},
                                           {"fentry", "fexit"}};
    for (size_t i = 0; i < TC_COUNT_OF(types); i++) {
        const bool is_entry = tc_text_is(type, types[i][0]);
        if (!is_entry && !tc_text_is(type, types[i][1]))
            continue;
        /* A path or module comes first, and a C++ name has only double colons. */
        const size_t colon = tc_find_byte(function, ':');
        const bool has_place =
            colon < function.size && !tc_starts_with(tc_text_from(function, colon), "::");
        firing->provider = tc_text_of(types[i][0]);
        firing->function = has_place ? tc_text_from(function, colon + 1) : function;
        firing->name = tc_text_of(is_entry ? "entry" : "return");
        return true;
    }
    return false;
}

/* Of "MODULE:FUNCTION" or "FUNCTION", where the function may have colons of its own. */
static tc_bytes without_module(tc_bytes text)
{
    const size_t colon = tc_find_byte(text, ':');
    const bool has_module = colon < text.size && !tc_starts_with(tc_text_from(text, colon), "::") &&
                            tc_find_byte(text, '[') > colon;
    return has_module ? tc_text_from(text, colon + 1) : text;
}

bool probes_set_probe(probes_firing *firing, tc_bytes text)
{
    const size_t last_colon = tc_find_last(text, ":");
    if (last_colon == text.size) {
        firing->name = text;
        return text.size > 0 && !tc_is_digits(text);
    }
    tc_bytes rest = text;
    const tc_bytes first = tc_take_until(&rest, ':');
    if (set_function_probe(firing, first, rest))
        return firing->function.size > 0;

    firing->name = tc_text_from(text, last_colon + 1);
    const bool has_middle = rest.size > firing->name.size;
    const tc_bytes middle = tc_text_before(rest, rest.size - firing->name.size - has_middle);
    if (tc_text_is(first, "usdt") || tc_text_is(first, "tracepoint")) {
        const size_t colon = tc_find_last(middle, ":");
        if (colon < middle.size)
            firing->provider = tc_text_from(middle, colon + 1);
        else
            firing->provider = tc_text_is(first, "usdt") ? first : middle;
    } else {
        firing->provider = first;
        firing->function = without_module(middle);
    }
    return firing->name.size > 0;
}

bool probes_set_arrow(probes_firing *firing, tc_bytes arrow, tc_bytes function)
{
    const bool is_entry = tc_text_is(arrow, "->") || tc_text_is(arrow, "=>");
    if (function.size == 0 || !(is_entry || tc_text_is(arrow, "<-") || tc_text_is(arrow, "<=")))
        return false;
    firing->function = function;
    firing->name = tc_text_of(is_entry ? "entry" : "return");
    return true;
}

bool probes_add_value(probes_firing *firing, probes_value value)
{
    if (firing->value_count == TC_MAX_PROBE_VALUES)
        return false;
    firing->values[firing->value_count++] = value;
    return true;
}

probes_value probes_value_of(tc_bytes field)
{
    probes_value value = {.text = field};
    const tc_bytes name = tc_take_until(&field, '=');
    if (name.size < value.text.size && tc_is_identifier(name))
        value = (probes_value){name, field, PROBES_UNTYPED};
    tc_bytes inside = value.text;
    if (tc_drop_start(&inside, "\"") && tc_drop_end(&inside, "\""))
        value = (probes_value){value.name, inside, PROBES_TEXT};
    return value;
}

void probes_add_fields(probes_firing *firing, tc_bytes text)
{
    text = tc_trim(text);
    while (text.size > 0 && firing->value_count < TC_MAX_PROBE_VALUES - 1)
        (void)probes_add_value(firing, probes_value_of(probes_take_value(&text)));
    if (text.size > 0)
        (void)probes_add_value(firing, (probes_value){.text = tc_trim(text)});
}

void probes_drop_values(probes_firing *firing, size_t count)
{
    firing->value_count -= count;
    memmove(firing->values, firing->values + count, firing->value_count * sizeof *firing->values);
}

bool probes_take_timestamp(probes_firing *firing)
{
    uint64_t time = 0;
    if (firing->value_count == 0 || !tc_parse_uint(firing->values[0].text, &time) ||
        time < PROBES_LEAST_TIMESTAMP || !probes_set_time(firing, firing->values[0].text, 0))
        return false;
    probes_drop_values(firing, 1);
    return true;
}
