#include "parser/ftrace/line.h"

enum {
    /* Far more than the columns before the CPU take, even after the name of an instance. */
    MAX_TASK_SIZE = 512,
    MAX_FLAGS_SIZE = 8,
};

static bool is_dashes(tc_bytes text)
{
    while (tc_drop_start(&text, "-"))
        continue;
    return text.size == 0;
}

/* "<...>", "<idle>" and "<7952>" stand for no name. */
static bool is_placeholder(tc_bytes name)
{
    return tc_drop_start(&name, "<") && tc_drop_end(&name, ">") &&
           (tc_text_is(name, "...") || tc_text_is(name, "idle") || tc_is_digits(name));
}

static bool read_task(tc_bytes task, ftrace_line *line)
{
    tc_thread *thread = &line->stamp.thread;
    thread->pid = TC_NO_PID;
    task = tc_trim_end(task);
    if (tc_drop_end(&task, ")")) {
        const tc_bytes pid = tc_trim(tc_split_off_last(&task, "("));
        if (!is_dashes(pid) && !ftrace_parse_id(pid, &thread->pid))
            return false;
    }
    if (!ftrace_parse_id(tc_trim_end(tc_split_off_last(&task, "-")), &thread->tid))
        return false;
    line->name = is_placeholder(tc_trim(task)) ? tc_text_of("") : tc_trim(task);
    return true;
}

static bool is_time(tc_bytes word)
{
    (void)tc_drop_start(&word, "-");
    const size_t digits = tc_count_digits(word);
    word = tc_text_from(word, digits);
    return digits > 0 && (word.size == 0 || (tc_drop_start(&word, ".") && tc_is_digits(word)));
}

/* Takes "CPU] FLAGS TIME:". */
static bool take_cpu_and_time(tc_bytes *text, ftrace_line *line)
{
    uint64_t cpu = 0;
    const size_t digits = tc_count_digits(*text);
    if (!tc_parse_uint(tc_text_before(*text, digits), &cpu) || cpu > UINT16_MAX)
        return false;
    line->stamp.cpu = (uint16_t)cpu;
    *text = tc_text_from(*text, digits);
    if (!tc_drop_start(text, "]"))
        return false;
    line->time = tc_take_word(text);
    if (!tc_ends_with(line->time, ":") && line->time.size <= MAX_FLAGS_SIZE)
        line->time = tc_take_word(text);
    return tc_drop_end(&line->time, ":") && is_time(line->time);
}

/* System calls print "sys_read(fd: 3)" and functions "vfs_read <-ksys_read", with no colon. */
static bool read_event(tc_bytes text, ftrace_line *line)
{
    text = tc_trim(text);
    size_t size = 0;
    while (size < text.size && text.data[size] != ':' && text.data[size] != '(' &&
           !tc_is_blank(text.data[size]))
        size++;
    size = tc_starts_with(text, "<") ? text.size : size; /* "<stack trace>" */
    line->event = tc_text_before(text, size);
    text = tc_text_from(text, size);
    (void)tc_drop_start(&text, ":");
    line->body = tc_trim_start(text);
    return size > 0;
}

bool ftrace_split_line(tc_bytes text, ftrace_line *line)
{
    /* A hole in a file reads as zeros, and joins the halves of two lines. */
    while (text.size > 0 && text.data[text.size - 1] == 0)
        text.size--;
    if (tc_find_byte(text, 0) < text.size)
        return false;
    const tc_bytes head = tc_text_before(text, MAX_TASK_SIZE);
    for (size_t at = tc_find_byte(head, '['); at < head.size;
         at += 1 + tc_find_byte(tc_text_from(head, at + 1), '[')) {
        tc_bytes rest = tc_text_from(text, at + 1);
        if (take_cpu_and_time(&rest, line) && read_task(tc_text_before(text, at), line))
            return read_event(rest, line);
    }
    return false;
}

/* The kernel prints "CPU:2 [LOST 40 EVENTS]", and trace-cmd "CPU:2 [40 EVENTS DROPPED]". */
static bool read_loss(tc_bytes text, uint64_t *count)
{
    tc_bytes cpu;
    if (!tc_drop_start(&text, "CPU:") || !tc_split_at(&text, " [", &cpu) ||
        !(tc_drop_start(&text, "LOST ") || tc_ends_with(text, "EVENTS DROPPED]")))
        return false;
    if (!tc_parse_uint(tc_take_word(&text), count))
        *count = 0;
    return true;
}

static ftrace_notice read_comment(tc_bytes text, uint64_t *count)
{
    uint64_t kept = 0;
    uint64_t written = 0;
    if (tc_starts_with(text, "# tracer:"))
        return FTRACE_BANNER;
    if (tc_starts_with(text, "##### CPU ") && tc_contains(text, " buffer started #"))
        return FTRACE_LATE_START;
    if (!tc_drop_start(&text, "# entries-in-buffer/entries-written: ") ||
        !tc_parse_uint(tc_take_until(&text, '/'), &kept) ||
        !tc_parse_uint(tc_take_word(&text), &written) || written <= kept)
        return FTRACE_COMMENT;
    *count = written - kept;
    return FTRACE_OVERWRITTEN;
}

static bool is_number_after(tc_bytes text, const char *start)
{
    return tc_drop_start(&text, start) && tc_is_digits(text);
}

ftrace_notice ftrace_read_notice(tc_bytes text, uint64_t *count)
{
    *count = 0;
    text = tc_trim(text);
    if (text.size == 0 || text.data[0] == '#')
        return read_comment(text, count);
    if (read_loss(text, count))
        return FTRACE_LOST;
    if (tc_starts_with(text, "=> "))
        return FTRACE_STACK_FRAME;
    if (tc_ends_with(text, "TRACE:") && (text.size == strlen("TRACE:") || tc_contains(text, "...")))
        return FTRACE_BANNER;
    const bool is_chatter = is_number_after(text, "cpus=") || is_number_after(text, "version = ") ||
                            (tc_drop_end(&text, " is empty") && is_number_after(text, "CPU ")) ||
                            tc_starts_with(text, "capturing trace...");
    return is_chatter ? FTRACE_COMMENT : FTRACE_NO_NOTICE;
}
