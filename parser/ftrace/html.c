#include "parser/ftrace/html.h"

#include "parser/ftrace/line.h"

enum {
    COLUMNS_BEFORE_NAME = 6 /* after the pid: PPID VSZ RSS WCHAN PC S */
};

static bool starts_in_any_case(tc_bytes text, const char *start)
{
    return tc_text_is_in_any_case(tc_text_before(text, strlen(start)), start);
}

bool ftrace_is_html(tc_bytes start)
{
    start = tc_trim_start(start);
    return starts_in_any_case(start, "<!doctype html") || starts_in_any_case(start, "<html");
}

/* The viewer's code speaks of these too, but not at the start of a line. */
static ftrace_section take_opening(tc_bytes *line, ftrace_section otherwise)
{
    tc_bytes rest = tc_trim(*line);
    (void)tc_drop_start(&rest, "<!-- BEGIN TRACE -->");
    rest = tc_trim_start(rest);
    if (tc_drop_start(&rest, "<script class=\"trace-data\" type=\"application/text\">")) {
        *line = rest;
        return FTRACE_IN_NEW_SECTION;
    }
    return tc_text_is(rest, "var linuxPerfData = \"\\") ? FTRACE_IN_SCRIPT_STRING : otherwise;
}

/* A marker's name may end in the tag, but hardly after the indent that systrace gives it. */
static bool take_closing(tc_bytes *line)
{
    *line = tc_trim_end(*line);
    if (!tc_starts_with(tc_trim_start(*line), "</script>"))
        return tc_drop_end(line, "  </script>");
    line->size = 0;
    return true;
}

static ftrace_section identify_section(const ftrace_builder *b, tc_bytes line)
{
    line = tc_trim(line);
    const bool is_json = tc_starts_with(line, "{") || tc_starts_with(line, "[");
    if (line.size == 0)
        return FTRACE_IN_NEW_SECTION;
    if (tc_starts_with(line, "PROCESS DUMP"))
        return FTRACE_IN_PROCESSES;
    if (!is_json && !tc_starts_with(line, "CGROUP DUMP"))
        return FTRACE_IN_TEXT;
    ftrace_found_about(b, TC_FOUND_SKIPPED_TEXT,
                       is_json ? "a section of JSON" : "the list of cgroups");
    return FTRACE_IN_OTHER_SECTION;
}

/* The tables are "USER PID PPID ... NAME COMM", and then "USER PID TID CMD". */
static tc_status read_listing(ftrace_builder *b, ftrace_section *section, tc_bytes line)
{
    tc_thread thread = {0};
    (void)tc_take_word(&line);
    const tc_bytes pid = tc_take_word(&line);
    if (tc_text_is(pid, "PID"))
        *section = tc_text_is(tc_take_word(&line), "TID") ? FTRACE_IN_THREADS : FTRACE_IN_PROCESSES;
    if (!ftrace_parse_id(pid, &thread.pid) || thread.pid == 0)
        return TC_OK;
    if (*section == FTRACE_IN_PROCESSES) {
        for (int i = 0; i < COLUMNS_BEFORE_NAME; i++)
            (void)tc_take_word(&line);
        return ftrace_add_object(b, TC_OBJECT_PROCESS, thread, tc_take_word(&line));
    }
    if (!ftrace_parse_id(tc_take_word(&line), &thread.tid) || thread.tid == 0)
        return TC_OK;
    TC_TRY(ftrace_learn_process(b, thread));
    return ftrace_add_object(b, TC_OBJECT_THREAD, thread, tc_trim(line));
}

static void unwrap_string(ftrace_section *section, tc_bytes *line)
{
    if (take_closing(line) || tc_drop_end(line, "\";"))
        *section = FTRACE_IN_VIEWER;
    (void)tc_drop_end(line, "\\");
    (void)tc_drop_end(line, "\\n");
}

tc_status ftrace_unwrap_html(ftrace_builder *b, ftrace_section *section, tc_bytes *line)
{
    if (*section == FTRACE_IN_SCRIPT_STRING) {
        unwrap_string(section, line);
        return TC_OK;
    }
    /* JSON is one line, which can be too long for its closing tag to be seen. */
    if (*section == FTRACE_IN_VIEWER || *section == FTRACE_IN_OTHER_SECTION)
        *section = take_opening(line, *section);
    if (*section == FTRACE_IN_VIEWER || *section == FTRACE_IN_SCRIPT_STRING) {
        line->size = 0;
        return TC_OK;
    }
    const bool is_last = take_closing(line);
    if (*section == FTRACE_IN_NEW_SECTION)
        *section = identify_section(b, *line);
    if (*section == FTRACE_IN_PROCESSES || *section == FTRACE_IN_THREADS)
        TC_TRY(read_listing(b, section, *line));
    if (*section != FTRACE_IN_TEXT)
        line->size = 0;
    if (is_last)
        *section = FTRACE_IN_VIEWER;
    return TC_OK;
}
