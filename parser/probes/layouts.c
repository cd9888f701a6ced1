#include "parser/probes/layouts.h"

#include "parser/probes/pairs.h"

enum {
    LEAST_TIME_DIGITS = 7,
    TIMESTAMP_DIGITS = 10,
    MOST_CPU_DIGITS = 4,
    CPU_WIDTH = 3,
    THREAD_WIDTH = 16,
    ID_AND_PROBE_WIDTH = 40, /* " %6d %32s" */
    FRAME_INDENT = 8,
    SECOND_DECIMALS = 9,
};

static bool is_probe_name(tc_bytes name)
{
    for (size_t i = 0; i < name.size; i++) {
        if (!tc_is_word_byte(name.data[i]) && name.data[i] != '-')
            return false;
    }
    return name.size > 0;
}

static bool read_plain(tc_bytes line, probes_firing *firing)
{
    const tc_bytes time = tc_take_word(&line);
    if (!tc_is_digits(time) || !probes_set_time(firing, time, 0) ||
        !probes_set_pid(firing, tc_take_word(&line)) ||
        !probes_set_tid(firing, tc_take_word(&line)))
        return false;
    const tc_bytes probe = probes_take_symbol(&line);
    if (!probes_set_probe(firing, probe))
        return false;
    probes_add_fields(firing, line);
    tc_bytes stem;
    firing->has_distinct_layout =
        time.size >= LEAST_TIME_DIGITS && !tc_is_digit(probe.data[0]) &&
        is_probe_name(firing->name) &&
        (firing->name.size < probe.size || probes_side_of_name(probe, &stem) != PROBES_NEITHER);
    return true;
}

bool probes_read_printed_line(const probes_columns *columns, tc_bytes text, probes_firing *firing)
{
    if (columns->count > 0)
        return columns->has_probe && probes_read_columns(columns, text, firing);
    const probes_mark before = probes_mark_firing(firing);
    if (read_plain(text, firing) && firing->has_distinct_layout)
        return true;
    probes_restore_firing(firing, &before);
    return false;
}

/* TIME function-entry: FILE:FUNCTION:LINE */
static bool read_cpython(tc_bytes line, probes_firing *firing)
{
    const tc_bytes time = tc_take_word(&line);
    line = tc_trim(line);
    const bool is_entry = tc_drop_start(&line, "function-entry:");
    if (!(is_entry || tc_drop_start(&line, "function-return:")) || !tc_is_digits(time) ||
        !probes_set_time(firing, time, 0))
        return false;
    const probes_value number = {tc_text_of("line"), tc_split_off_last(&line, ":"), PROBES_UNTYPED};
    firing->function = tc_split_off_last(&line, ":");
    firing->provider = tc_text_of("python");
    firing->name = tc_text_of(is_entry ? "entry" : "return");
    firing->has_distinct_layout = true;
    const probes_value file = {tc_text_of("file"), tc_trim(line), PROBES_TEXT};
    return firing->function.size > 0 && tc_is_digits(number.text) &&
           probes_add_value(firing, file) && probes_add_value(firing, number);
}

static bool is_perf_time(tc_bytes field)
{
    return tc_drop_end(&field, ":") && tc_is_digits(tc_take_until(&field, '.')) &&
           tc_is_digits(field);
}

/* A thread's name can be anything, so the time is found first. Leaves the event in *line. */
static bool read_perf_head(tc_bytes *line, probes_firing *firing)
{
    tc_bytes head = *line;
    tc_bytes time = tc_take_word(line);
    while (time.size > 0 && !is_perf_time(time))
        time = tc_take_word(line);
    head.size -= line->size + time.size;
    if (!tc_drop_end(&time, ":") || !probes_set_time(firing, time, SECOND_DECIMALS))
        return false;

    tc_bytes ids = tc_take_last_word(&head);
    tc_bytes cpu = ids;
    if (tc_drop_start(&cpu, "[") && tc_drop_end(&cpu, "]")) {
        while (cpu.size > 1 && cpu.data[0] == '0')
            cpu = tc_text_from(cpu, 1);
        firing->cpu = cpu;
        ids = tc_take_last_word(&head);
    }
    firing->thread_name = tc_trim(head);
    const bool has_pid = tc_contains(ids, "/");
    return (!has_pid || probes_set_pid(firing, tc_take_until(&ids, '/'))) &&
           probes_set_tid(firing, ids);
}

tc_bytes probes_perf_event(tc_bytes line)
{
    probes_firing firing;
    probes_clear_firing(&firing);
    return read_perf_head(&line, &firing) ? tc_trim(line) : (tc_bytes){0};
}

/* perf numbers the further sites of one probe: "copy_end_1". */
static tc_bytes without_site_number(tc_bytes name)
{
    tc_bytes bare = name;
    tc_bytes stem;
    const bool has_number = tc_is_digits(tc_split_off_last(&bare, "_")) &&
                            probes_side_of_name(bare, &stem) != PROBES_NEITHER;
    return has_number ? bare : name;
}

/* THREAD PID/TID [CPU] SECONDS: sdt_PROVIDER:NAME: (ADDRESS) VALUE... */
static bool read_perf(tc_bytes line, probes_firing *firing)
{
    if (!read_perf_head(&line, firing))
        return false;
    tc_bytes name = tc_take_word(&line);
    firing->provider = tc_take_until(&name, ':');
    if (!tc_drop_end(&name, ":") || !is_probe_name(firing->provider) || !is_probe_name(name))
        return false;
    (void)tc_drop_start(&firing->provider, "sdt_");
    firing->name = without_site_number(name);
    /* Otherwise the line is more likely quoted in a log or in JSON. */
    const tc_bytes thread = firing->thread_name;
    firing->has_distinct_layout =
        thread.size <= THREAD_WIDTH && tc_find_byte(thread, '"') == thread.size;

    tc_bytes values = line;
    tc_bytes address = tc_take_word(&values);
    uint64_t number = 0;
    const bool has_address = tc_drop_start(&address, "(") && tc_drop_end(&address, ")") &&
                             tc_parse_hex(address, &number);
    probes_add_fields(firing, has_address ? values : line);
    return true;
}

/* The function may hold blanks and colons, and the name neither. */
static bool take_function_and_name(tc_bytes *rest, probes_firing *firing)
{
    const tc_bytes text = tc_text_from(*rest, tc_count_blanks(*rest));
    size_t depth = 0;
    for (size_t at = 0; at < text.size; at++) {
        const uint8_t byte = text.data[at];
        depth += byte == '(' || byte == '[';
        depth -= depth > 0 && (byte == ')' || byte == ']');
        if (byte != ':' || depth > 0 || (at > 0 && text.data[at - 1] == ':'))
            continue;
        size_t end = at + 1;
        while (end < text.size && (tc_is_word_byte(text.data[end]) || text.data[end] == '-'))
            end++;
        if (end > at + 1 && (end == text.size || tc_is_blank(text.data[end]))) {
            firing->function = tc_text_before(text, at);
            firing->name = tc_text_from(tc_text_before(text, end), at + 1);
            *rest = tc_text_from(text, end);
            return true;
        }
    }
    return false;
}

/* "CPU ID FUNCTION:NAME", "CPU -> FUNCTION" or "CPU | FUNCTION:NAME". Leaves the rest in *line. */
static bool read_dtrace_head(tc_bytes *line, probes_firing *firing)
{
    const size_t whole_size = line->size;
    firing->cpu = tc_take_word(line);
    if (!tc_is_digits(firing->cpu) || firing->cpu.size > MOST_CPU_DIGITS)
        return false;
    const size_t after_cpu = line->size;
    const tc_bytes second = tc_take_word(line);
    if (tc_is_digits(second)) {
        const bool is_read = take_function_and_name(line, firing);
        firing->has_distinct_layout = after_cpu - line->size >= ID_AND_PROBE_WIDTH;
        return is_read;
    }
    if (tc_text_is(second, "|"))
        return take_function_and_name(line, firing);
    const tc_bytes function = probes_take_symbol(line);
    firing->has_distinct_layout = whole_size - after_cpu == CPU_WIDTH && !tc_is_digits(function);
    return probes_set_arrow(firing, second, function);
}

static bool read_dtrace(const probes_columns *columns, tc_bytes line, probes_firing *firing)
{
    if (!read_dtrace_head(&line, firing))
        return false;
    if (tc_trim(line).size == 0 || probes_read_printed_line(columns, line, firing))
        return true;
    if (columns->count > 0)
        return probes_read_columns(columns, line, firing);
    probes_add_fields(firing, line);
    return true;
}

bool probes_read_line(probes_layout layout, const probes_columns *columns, tc_bytes line,
                      probes_firing *firing)
{
    probes_clear_firing(firing);
    if (layout == PROBES_DTRACE)
        return read_dtrace(columns, line, firing);
    if (columns->count > 0)
        return layout == PROBES_PLAIN && probes_read_printed_line(columns, line, firing);
    if (layout == PROBES_PERF)
        return read_perf(line, firing);
    return layout == PROBES_CPYTHON ? read_cpython(line, firing) : read_plain(line, firing);
}

static bool has_timestamp(tc_bytes line)
{
    size_t run = 0;
    for (size_t i = 0; i < line.size && run < TIMESTAMP_DIGITS; i++)
        run = tc_is_digit(line.data[i]) ? run + 1 : 0;
    return run == TIMESTAMP_DIGITS;
}

bool probes_resembles(probes_layout layout, tc_bytes line)
{
    if (layout != PROBES_PERF)
        return tc_count_digits(tc_trim(line)) > 0 ||
               (layout != PROBES_DTRACE && has_timestamp(line));
    for (tc_bytes field = tc_take_word(&line); field.size > 0; field = tc_take_word(&line)) {
        const bool is_cpu =
            tc_drop_start(&field, "[") && tc_drop_end(&field, "]") && tc_is_digits(field);
        if (is_cpu || is_perf_time(field))
            return true;
    }
    return false;
}

bool probes_is_frame(probes_layout layout, tc_bytes line)
{
    if (tc_count_blanks(line) < FRAME_INDENT && !tc_starts_with(line, "\t"))
        return false;
    if (layout == PROBES_PERF)
        return !probes_resembles(layout, line) && (line.data[0] == '\t' || tc_ends_with(line, ")"));
    return !tc_is_digits(tc_take_word(&line));
}
