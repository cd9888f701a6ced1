#include "parser/ftrace/atrace.h"

#include "parser/text/numbers.h"

tc_bytes atrace_trim(tc_bytes body)
{
    while (body.size && (body.data[body.size - 1] == '\n' || body.data[body.size - 1] == '\0'))
        body.size--;
    return body;
}

static bool take_text(tc_bytes *fields, tc_bytes *text)
{
    *text = tc_take_until(fields, '|');
    return text->size != 0;
}

static bool take_number(tc_bytes *fields, int64_t *number)
{
    tc_bytes text = tc_trim(tc_take_until(fields, '|'));
    (void)tc_drop_start(&text, "+");
    return tc_parse_int(text, number);
}

static bool take_pid(tc_bytes *fields, uint32_t *pid)
{
    int64_t number;
    if (!take_number(fields, &number) || number < 0 || number > UINT32_MAX)
        return false;
    *pid = (uint32_t)number;
    return true;
}

/* Some versions of Android repeat the slice's name before the cookie. */
static bool take_end_cookie(tc_bytes *fields, int64_t *cookie)
{
    tc_bytes first = tc_take_until(fields, '|');
    tc_bytes second = tc_take_until(fields, '|');
    return take_number(second.size ? &second : &first, cookie);
}

bool atrace_parse(tc_bytes body, atrace_marker *marker)
{
    tc_bytes fields = atrace_trim(body);
    const tc_bytes letter = tc_take_until(&fields, '|');
    if (letter.size != 1)
        return false;
    *marker = (atrace_marker){.kind = (atrace_kind)letter.data[0]};
    if (!take_pid(&fields, &marker->pid))
        return marker->kind == ATRACE_END;
    switch (marker->kind) {
    case ATRACE_BEGIN:
        marker->name = fields;
        return true;
    case ATRACE_END:
        return true;
    case ATRACE_INSTANT:
        return take_text(&fields, &marker->name);
    case ATRACE_COUNTER:
        return take_text(&fields, &marker->name) && take_number(&fields, &marker->value);
    case ATRACE_ASYNC_BEGIN:
    case ATRACE_ASYNC_END:
        return take_text(&fields, &marker->name) && take_number(&fields, &marker->cookie);
    case ATRACE_TRACK_BEGIN:
        return take_text(&fields, &marker->track) && take_text(&fields, &marker->name) &&
               take_number(&fields, &marker->cookie);
    case ATRACE_TRACK_END:
        return take_text(&fields, &marker->track) && take_end_cookie(&fields, &marker->cookie);
    case ATRACE_TRACK_INSTANT:
        return take_text(&fields, &marker->track) && take_text(&fields, &marker->name);
    }
    return false;
}
