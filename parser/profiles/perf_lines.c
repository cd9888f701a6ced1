#include "parser/profiles/perf_lines.h"

#include "core/ticks.h"
#include "parser/text/numbers.h"

enum {
    SECOND_DECIMALS = 9,
    PERIOD_WIDTH = 10,
    MAX_THREAD_NAME_SIZE = 64, /* the kernel's are 15, but other tools print this layout too */
    PREAMBLE_LINES = 8,
};

static bool read_time(tc_bytes word, int64_t *time)
{
    if (!tc_drop_end(&word, ":"))
        return false;
    const size_t point = tc_count_digits(word);
    tc_fixed fixed;
    if (point == 0 || point == word.size || word.data[point] != '.' ||
        !tc_is_digits(tc_text_from(word, point + 1)) ||
        tc_parse_fixed(word, SECOND_DECIMALS, &fixed) >= TC_FIT_OVERFLOW)
        return false;
    *time = tc_time_after(0, fixed.value);
    return true;
}

static bool read_id(tc_bytes text, uint64_t *id)
{
    int64_t number = 0;
    if (!tc_parse_int(text, &number) || number < -1 || number > UINT32_MAX)
        return false;
    *id = (uint64_t)number;
    return true;
}

static bool is_cpu(tc_bytes word)
{
    int64_t cpu = 0;
    return tc_drop_start(&word, "[") && tc_drop_end(&word, "]") && tc_parse_int(word, &cpu);
}

/* Leftwards, since a thread's name can be anything. */
static void read_thread(tc_bytes head, perf_header *header)
{
    tc_bytes name = head;
    tc_bytes ids = tc_take_last_word(&name);
    if (is_cpu(ids)) {
        head = name;
        ids = tc_take_last_word(&name);
    }
    tc_thread thread = {TC_NO_PID, 0};
    const bool has_pid = tc_find_byte(ids, '/') < ids.size;
    header->has_tid =
        (!has_pid || read_id(tc_take_until(&ids, '/'), &thread.pid)) && read_id(ids, &thread.tid);
    header->thread_name = tc_trim(header->has_tid ? name : head);
    if (header->has_tid)
        header->thread = thread;
}

static bool is_event(tc_bytes word)
{
    return word.size > 1 && word.data[word.size - 1] == ':';
}

static bool read_period(tc_bytes word, perf_header *header)
{
    header->has_period = tc_is_digits(word) && tc_parse_int(word, &header->period);
    return header->has_period;
}

/* Without an event after it, only its width tells a period from an address. */
static void read_after_time(tc_bytes rest, perf_header *header)
{
    tc_bytes after_first = rest;
    const tc_bytes first = tc_take_word(&after_first);
    tc_bytes after_second = after_first;
    const tc_bytes second = tc_take_word(&after_second);
    const bool is_as_wide = rest.size - after_first.size <= PERIOD_WIDTH + 1;
    header->rest = rest;
    if ((is_event(second) || second.size == 0 || is_as_wide) && read_period(first, header))
        header->rest = after_first;
    const tc_bytes event = header->has_period ? second : first;
    if (!is_event(event))
        return;
    header->event = tc_text_before(event, event.size - 1);
    header->rest = header->has_period ? after_second : after_first;
}

/* Only its width tells a period from a tid that follows a name such as "worker 2". */
static void read_timeless(tc_bytes line, perf_header *header)
{
    tc_bytes head = line;
    tc_bytes word = tc_take_word(&line);
    for (size_t index = 0; word.size > 0 && (index == 0 || !is_event(word)); index++)
        word = tc_take_word(&line);
    head.size -= line.size + word.size;
    header->event = tc_text_before(word, word.size - (word.size > 0));
    header->rest = line;
    tc_bytes before = head;
    const tc_bytes last = tc_take_last_word(&before);
    const size_t width = before.size - tc_trim_end(before).size + last.size;
    read_thread(width > PERIOD_WIDTH && read_period(last, header) ? before : head, header);
}

bool perf_read_header(tc_bytes line, perf_header *header)
{
    *header = (perf_header){.thread.pid = TC_NO_PID};
    tc_bytes rest = line;
    tc_bytes word = tc_take_word(&rest);
    while (word.size > 0 && !read_time(word, &header->time))
        word = tc_take_word(&rest);
    header->has_time = word.size > 0;
    if (header->has_time) {
        read_thread(tc_text_before(line, line.size - rest.size - word.size), header);
        read_after_time(rest, header);
    } else {
        read_timeless(line, header);
    }
    return header->thread_name.size <= MAX_THREAD_NAME_SIZE &&
           (header->has_time || header->has_tid || header->has_period ||
            (header->event.size > 0 && tc_trim(header->rest).size == 0));
}

bool perf_is_distinct(const perf_header *header)
{
    return header->has_time || header->event.size > 0;
}

bool perf_is_tracepoint(tc_bytes event)
{
    static const char modifiers[] = "ukhpPGHSDIWebR";
    const tc_bytes last = tc_split_off_last(&event, ":");
    for (size_t i = 0; i < last.size; i++) {
        if (!memchr(modifiers, last.data[i], sizeof modifiers - 1))
            return true;
    }
    return false;
}

/* Takes " (...)" from the end. A path may hold parentheses of its own, as in "(deleted)". */
static bool take_parentheses(tc_bytes *text, tc_bytes *content)
{
    size_t depth = 0;
    for (size_t at = text->size; at-- > 1 && (depth > 0 || text->data[at] == ')');) {
        depth += text->data[at] == ')';
        depth -= text->data[at] == '(';
        if (depth > 0)
            continue;
        if (!tc_is_blank(text->data[at - 1]))
            break;
        *content = (tc_bytes){text->data + at + 1, text->size - at - 2};
        *text = tc_text_before(*text, at);
        return true;
    }
    return false;
}

bool perf_read_frame(tc_bytes line, perf_frame *frame)
{
    uint64_t number = 0;
    tc_bytes module = {0};
    if (!tc_parse_hex(tc_take_word(&line), &number))
        return false;
    line = tc_trim_end(line);
    *frame = (perf_frame){.has_parentheses = take_parentheses(&line, &module)};
    frame->site.is_inlined = tc_text_is(module, "inlined");
    if (!frame->site.is_inlined && !tc_text_is(module, "[unknown]"))
        frame->site.module = module;
    tc_bytes bare = frame->function = tc_trim(line);
    if (tc_parse_hex(tc_split_off_last(&bare, "+0x"), &number))
        frame->function = bare;
    if (frame->function.size == 0) {
        static const tc_string unknown = TC_STRING("[unknown]");
        frame->function = tc_string_bytes(&unknown);
    }
    return true;
}

bool perf_read_source_line(tc_bytes line, tc_site *site)
{
    if (tc_count_blanks(line) != 2)
        return false;
    line = tc_trim(line);
    site->is_inlined |= tc_drop_end(&line, " (inlined)");
    /* Without debugging information it is "MODULE[ADDRESS]", "FUNCTION+OFFSET" or "??:0". */
    tc_bytes file = line;
    uint64_t number = 0;
    if (!tc_parse_uint(tc_split_off_last(&file, ":"), &number))
        return tc_ends_with(line, "]") || tc_contains(line, "+");
    if (number > 0 && number <= UINT32_MAX) {
        site->file = file;
        site->line = (uint32_t)number;
    }
    return true;
}

typedef struct tally {
    size_t samples;
    size_t probes; /* which parser/probes/ reads */
    size_t others;
    bool follows_header; /* that is a sample only if a frame comes next */
    bool is_in_sample;
} tally;

static void count_header(tally *t, const perf_header *header)
{
    perf_frame frame;
    t->is_in_sample = true;
    if (perf_is_tracepoint(header->event) && !header->has_period)
        t->probes++;
    else if ((header->has_tid && header->has_time && header->has_period) ||
             (perf_is_distinct(header) && perf_read_frame(header->rest, &frame) &&
              frame.has_parentheses))
        t->samples++;
    else
        t->follows_header = true;
}

static void count_line(tally *t, tc_bytes line)
{
    perf_header header;
    perf_frame frame;
    tc_site site = {0};
    const bool is_header = perf_read_header(line, &header);
    const bool is_frame = t->is_in_sample && !(is_header && perf_is_distinct(&header)) &&
                          perf_read_frame(line, &frame) &&
                          (frame.has_parentheses || line.data[0] == '\t');
    t->samples += t->follows_header && is_frame;
    t->others += t->follows_header && !is_frame;
    t->follows_header = false;
    if (line.size == 0)
        t->is_in_sample = false;
    else if (is_frame || line.data[0] == '#' || tc_contains(line, "PERF_RECORD_"))
        return;
    else if (is_header && !tc_contains(header.thread_name, "\"") && !tc_is_binary(line))
        count_header(t, &header);
    else if (!t->is_in_sample || !perf_read_source_line(line, &site))
        t->others++;
}

bool perf_has_samples(tc_bytes text)
{
    tally t = {0};
    while (text.size > 0)
        count_line(&t, tc_take_line(&text));
    return t.samples > t.probes && t.others <= t.samples + PREAMBLE_LINES;
}
