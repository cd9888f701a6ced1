/* The compact and default styles:
 *
 *     TIME Sp PROCESS[PID:TID] (SENDER) [SUBSYSTEM:CATEGORY] [spid ID, SCOPE, KIND] NAME: MESSAGE
 *     TIME 0xTID Signpost ACTIVITY PID TTL [spid ...] PROCESS: (SENDER) [...] NAME: MESSAGE */
#include "parser/signposts/log/entry.h"

bool log_is_header(tc_bytes line)
{
    if (!tc_text_is(tc_take_word(&line), "Timestamp"))
        return false;
    const tc_bytes second = tc_take_word(&line);
    const tc_bytes third = tc_take_word(&line);
    return (tc_text_is(second, "Ty") && tc_starts_with(third, "Process[")) ||
           (tc_text_is(second, "Thread") && tc_text_is(third, "Type")) ||
           tc_text_is(second, "(process)[PID]");
}

/* Takes what follows "[spid ". */
static bool take_identity(tc_bytes *text, signpost *post)
{
    tc_bytes id;
    tc_bytes scope;
    tc_bytes kind;
    if (!tc_split_at(text, ",", &id) || !tc_split_at(text, ",", &scope) ||
        !tc_split_at(text, "]", &kind))
        return false;
    *text = tc_trim_start(*text);
    id = tc_trim(id);
    post->id = SIGNPOST_EXCLUSIVE_ID;
    return (tc_text_is(id, "excl") || tc_parse_word(id, &post->id)) &&
           signpost_parse_scope(tc_trim(scope), post) && signpost_parse_kind(tc_trim(kind), post);
}

/* Takes the sender, subsystem and category, of those that are there. */
static void take_origin(tc_bytes *text, signpost *post)
{
    tc_bytes part;
    *text = tc_trim_start(*text);
    if (tc_starts_with(*text, "("))
        (void)tc_split_at(text, ") ", &part);
    if (!tc_starts_with(*text, "[") || !tc_split_at(text, "] ", &part))
        return;
    part = tc_text_from(part, 1);
    (void)tc_split_at(&part, ":", &post->texts[SIGNPOST_SUBSYSTEM]);
    post->texts[SIGNPOST_CATEGORY] = part;
}

static void split_name_and_message(tc_bytes text, signpost *post)
{
    if (tc_split_at(&text, ": ", &post->texts[SIGNPOST_NAME])) {
        post->texts[SIGNPOST_MESSAGE] = text;
        return;
    }
    /* An empty first line of a message leaves just the colon. */
    post->texts[SIGNPOST_NAME] = text;
    if (tc_drop_end(&post->texts[SIGNPOST_NAME], ":"))
        post->texts[SIGNPOST_MESSAGE] = tc_text_from(text, text.size);
}

/* Takes "PROCESS[PID:TID]", where the name may have brackets of its own. */
static bool take_process(tc_bytes *text, signpost *post)
{
    enum {
        MAX_IDS_SIZE = 40
    };
    const tc_bytes start = tc_trim_start(*text);
    tc_bytes before;
    for (tc_bytes rest = start; tc_split_at(&rest, "[", &before);) {
        tc_bytes ids = tc_text_before(rest, MAX_IDS_SIZE);
        tc_bytes pid;
        tc_bytes tid;
        if (tc_split_at(&ids, ":", &pid) && tc_split_at(&ids, "]", &tid) &&
            tc_parse_uint(pid, &post->thread.pid) && tc_parse_hex(tid, &post->thread.tid)) {
            post->texts[SIGNPOST_PROCESS_NAME] = tc_text_before(start, start.size - rest.size - 1);
            *text = tc_text_from(rest, pid.size + tid.size + 2);
            return true;
        }
    }
    return false;
}

static log_entry_type parse_compact(tc_bytes type, tc_bytes text, signpost *post)
{
    tc_bytes origin;
    const bool has_process = take_process(&text, post);
    if (!tc_text_is(type, "Sp"))
        return has_process || !tc_contains(text, "[spid ") ? LOG_OTHER : LOG_BROKEN;
    if (!has_process || !tc_split_at(&text, "[spid ", &origin) || !take_identity(&text, post))
        return LOG_BROKEN;
    take_origin(&origin, post);
    split_name_and_message(text, post);
    return LOG_SIGNPOST;
}

static log_entry_type parse_default(tc_bytes tid, tc_bytes text, signpost *post)
{
    const tc_bytes type = tc_take_word(&text);
    (void)tc_take_word(&text); /* the activity */
    const tc_bytes pid = tc_take_word(&text);
    (void)tc_take_word(&text); /* the time to live */
    text = tc_trim_start(text);
    const bool has_identity = tc_drop_start(&text, "[spid ");
    if (tc_text_is(type, "Loss")) {
        post->kind = SIGNPOST_LOSS;
        return LOG_SIGNPOST;
    }
    if (!has_identity && !tc_text_is(type, "Signpost"))
        return pid.size > 0 ? LOG_OTHER : LOG_BROKEN;
    if (!has_identity || !tc_parse_word(tid, &post->thread.tid) ||
        !tc_parse_uint(pid, &post->thread.pid) || !take_identity(&text, post) ||
        !tc_split_at(&text, ": ", &post->texts[SIGNPOST_PROCESS_NAME]))
        return LOG_BROKEN;
    take_origin(&text, post);
    split_name_and_message(text, post);
    return LOG_SIGNPOST;
}

log_entry log_parse_line(tc_bytes line)
{
    log_entry entry = {.type = LOG_BROKEN};
    if (!log_take_time(&line, &entry))
        return entry;
    const tc_bytes word = tc_take_word(&line);
    if (tc_trim(line).size > 0)
        entry.type = tc_starts_with(word, "0x") ? parse_default(word, line, &entry.post)
                                                : parse_compact(word, line, &entry.post);
    if (entry.post.thread.pid > INT64_MAX || entry.post.thread.tid > INT64_MAX)
        entry.type = LOG_BROKEN;
    return entry;
}
