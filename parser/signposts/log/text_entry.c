/* The compact and default styles:
 *
 *     TIME Sp PROCESS[PID:TID] (SENDER) [SUBSYSTEM:CATEGORY] [spid ID, SCOPE, KIND] NAME: MESSAGE
 *     TIME 0xTID Signpost ACTIVITY PID TTL [spid ...] PROCESS: (SENDER) [...] NAME: MESSAGE */
#include "parser/signposts/log/entry.h"
#include "parser/signposts/scan.h"

bool log_is_header(tc_bytes line)
{
    if (!sp_is(sp_take_word(&line), "Timestamp"))
        return false;
    const tc_bytes second = sp_take_word(&line);
    const tc_bytes third = sp_take_word(&line);
    return (sp_is(second, "Ty") && sp_starts_with(third, "Process[")) ||
           (sp_is(second, "Thread") && sp_is(third, "Type")) || sp_is(second, "(process)[PID]");
}

/* Takes what follows "[spid ". */
static bool take_identity(tc_bytes *text, signpost *post)
{
    tc_bytes id;
    tc_bytes scope;
    tc_bytes kind;
    if (!sp_take_until(text, ",", &id) || !sp_take_until(text, ",", &scope) ||
        !sp_take_until(text, "]", &kind))
        return false;
    *text = sp_trim_start(*text);
    id = sp_trim(id);
    post->id = SP_EXCLUSIVE_ID;
    return (sp_is(id, "excl") || tc_parse_word(id, &post->id)) &&
           sp_parse_scope(sp_trim(scope), post) && sp_parse_kind(sp_trim(kind), post);
}

/* Takes the sender, subsystem and category, of those that are there. */
static void take_origin(tc_bytes *text, signpost *post)
{
    tc_bytes part;
    *text = sp_trim_start(*text);
    if (sp_starts_with(*text, "("))
        (void)sp_take_until(text, ") ", &part);
    if (!sp_starts_with(*text, "[") || !sp_take_until(text, "] ", &part))
        return;
    part = sp_after(part, 1);
    (void)sp_take_until(&part, ":", &post->texts[SP_SUBSYSTEM]);
    post->texts[SP_CATEGORY] = part;
}

static void split_name_and_message(tc_bytes text, signpost *post)
{
    if (sp_take_until(&text, ": ", &post->texts[SP_NAME])) {
        post->texts[SP_MESSAGE] = text;
        return;
    }
    /* An empty first line of a message leaves just the colon. */
    const bool has_message = text.size > 0 && text.data[text.size - 1] == ':';
    post->texts[SP_NAME] = sp_first(text, text.size - has_message);
    if (has_message)
        post->texts[SP_MESSAGE] = sp_after(text, text.size);
}

/* Takes "PROCESS[PID:TID]", where the name may have brackets of its own. */
static bool take_process(tc_bytes *text, signpost *post)
{
    enum {
        MAX_IDS_SIZE = 40
    };
    const tc_bytes start = sp_trim_start(*text);
    tc_bytes before;
    for (tc_bytes rest = start; sp_take_until(&rest, "[", &before);) {
        tc_bytes ids = sp_first(rest, MAX_IDS_SIZE);
        tc_bytes pid;
        tc_bytes tid;
        if (sp_take_until(&ids, ":", &pid) && sp_take_until(&ids, "]", &tid) &&
            tc_parse_uint(pid, &post->thread.pid) && tc_parse_hex(tid, &post->thread.tid)) {
            post->texts[SP_PROCESS_NAME] = sp_first(start, start.size - rest.size - 1);
            *text = sp_after(rest, pid.size + tid.size + 2);
            return true;
        }
    }
    return false;
}

static log_entry_type parse_compact(tc_bytes type, tc_bytes text, signpost *post)
{
    tc_bytes origin;
    const bool has_process = take_process(&text, post);
    if (!sp_is(type, "Sp"))
        return has_process || !sp_contains(text, "[spid ") ? LOG_OTHER : LOG_BROKEN;
    if (!has_process || !sp_take_until(&text, "[spid ", &origin) || !take_identity(&text, post))
        return LOG_BROKEN;
    take_origin(&origin, post);
    split_name_and_message(text, post);
    return LOG_SIGNPOST;
}

static log_entry_type parse_default(tc_bytes tid, tc_bytes text, signpost *post)
{
    const tc_bytes type = sp_take_word(&text);
    (void)sp_take_word(&text); /* the activity */
    const tc_bytes pid = sp_take_word(&text);
    (void)sp_take_word(&text); /* the time to live */
    text = sp_trim_start(text);
    const bool has_identity = sp_take(&text, "[spid ");
    if (sp_is(type, "Loss")) {
        post->kind = SP_LOSS;
        return LOG_SIGNPOST;
    }
    if (!has_identity && !sp_is(type, "Signpost"))
        return LOG_OTHER;
    if (!has_identity || !tc_parse_word(tid, &post->thread.tid) ||
        !tc_parse_uint(pid, &post->thread.pid) || !take_identity(&text, post) ||
        !sp_take_until(&text, ": ", &post->texts[SP_PROCESS_NAME]))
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
    const tc_bytes word = sp_take_word(&line);
    if (sp_trim(line).size > 0)
        entry.type = sp_starts_with(word, "0x") ? parse_default(word, line, &entry.post)
                                                : parse_compact(word, line, &entry.post);
    if (entry.post.thread.pid > INT64_MAX || entry.post.thread.tid > INT64_MAX)
        entry.type = LOG_BROKEN;
    return entry;
}
