#include "parser/ftrace/survey.h"

#include "parser/ftrace/html.h"
#include "parser/ftrace/line.h"
#include "parser/ftrace/packed.h"
#include "parser/text/encoding.h"

enum {
    PROMPT_LINES = 4,
    SCRIPT_LINES = 40, /* the commands that set up the trace, pasted above its header */
    ENOUGH_EVENTS = 100,
};

static ftrace_form form_of_text(tc_bytes text)
{
    size_t events = 0;
    size_t others = 0;
    while (text.size > 0 && events < ENOUGH_EVENTS) {
        const tc_bytes line = tc_take_line(&text);
        ftrace_line parts;
        uint64_t count = 0;
        if (events == 0 && tc_is_binary(line)) /* such as the header of an archive */
            return FTRACE_OTHER_INPUT;
        if (events == 0 && others <= PROMPT_LINES && ftrace_is_html(line))
            return FTRACE_HTML;
        const ftrace_notice notice = ftrace_read_notice(line, &count);
        if (notice == FTRACE_BANNER && others <= SCRIPT_LINES)
            return FTRACE_HEADED_TEXT;
        if (notice == FTRACE_NO_NOTICE)
            ++*(ftrace_split_line(line, &parts) ? &events : &others);
    }
    return events > 0 && others <= events + PROMPT_LINES ? FTRACE_BARE_EVENTS : FTRACE_OTHER_INPUT;
}

tc_status ftrace_survey(tc_bytes start, ftrace_form *form)
{
    *form = FTRACE_PACKED;
    if (ftrace_is_packed(start))
        return TC_OK;
    tc_buffer text = {0};
    const tc_status status = tc_decode_start(start, &text);
    *form = status == TC_OK ? form_of_text(tc_buffer_bytes(&text)) : FTRACE_OTHER_INPUT;
    tc_buffer_free(&text);
    return status;
}
