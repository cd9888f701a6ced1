#include "parser/signposts/log/framing.h"

#include "core/limits.h"

enum {
    READ_SIZE = 64 << 10,
    LONGEST_LEAD = 256,    /* of what comes before an object on its line */
    MAX_FOREIGN_LINES = 64 /* that the probe passes over */
};

static const char filter_banner[] = "Filtering the log data using ";

log_framing log_framing_new(tc_context *context, tc_input *input)
{
    return (log_framing){.context = context,
                         .lines = {.source.input = input,
                                   .max_size = TC_MAX_ENTRY_SIZE,
                                   .report = &context->report}};
}

void log_framing_free(log_framing *framing)
{
    tc_text_source_free(&framing->lines.source);
    tc_json_decoder_free(&framing->decoder);
    tc_arena_free(&framing->texts);
    tc_buffer_free(&framing->held);
}

static bool is_banner(tc_bytes line)
{
    return tc_starts_with(line, filter_banner) || tc_starts_with(line, "Skipping info") ||
           tc_starts_with(line, "Skipping debug") || tc_starts_with(line, "getpwuid_r ");
}

static bool ends_capture(tc_bytes line)
{
    return tc_starts_with(line, "^C") || tc_starts_with(line, "Child process terminated") ||
           tc_starts_with(line, "----------------------------------------------------------") ||
           tc_starts_with(line, "Log      - Default:");
}

/* Whether a line is what remains of an entry, and so is no prompt. */
static bool is_remnant(tc_bytes line)
{
    return tc_contains(line, "[spid ") || tc_contains(line, "\"machTimestamp\"") ||
           (tc_ends_with(line, "}") && tc_contains(line, "\":"));
}

/* The size of the punctuation that lies between objects, with any "^C" that fell there. */
static size_t lead_size(tc_bytes text)
{
    size_t size = 0;
    while (size < text.size && size < LONGEST_LEAD) {
        if (tc_starts_with(tc_text_from(text, size), "^C"))
            size += 2;
        else if (text.data[size] && strchr(" \t[],}", text.data[size]))
            size++;
        else
            break;
    }
    return size;
}

bool log_is_output(tc_bytes start)
{
    bool has_dates = false;
    for (unsigned foreign = 0; start.size > 0 && foreign < MAX_FOREIGN_LINES;) {
        const tc_bytes lead = tc_text_from(start, lead_size(start));
        if (tc_starts_with(lead, "{") && !has_dates) {
            tc_json json = tc_json_over(lead);
            log_object object;
            log_read_object(&json, &object);
            if (log_is_own_object(&object) || json.fault != TC_JSON_BROKEN)
                return log_is_own_object(&object) || tc_starts_with(lead, "{\"count\":0,\"fin");
        }
        const tc_bytes line = tc_take_line(&start);
        const log_entry entry = log_parse_line(line);
        if (tc_starts_with(line, filter_banner) || log_is_header(line) ||
            entry.type == LOG_SIGNPOST)
            return true;
        if (tc_is_binary(line))
            return false;
        has_dates |= entry.has_time;
        foreign += !entry.has_time && line.size > 0;
    }
    return false;
}

static signpost_place current_place(log_framing *f)
{
    return (signpost_place){tc_text_offset(&f->lines.source), tc_text_line(&f->lines.source)};
}

/* Sets *text to the unread text, with more than `size` bytes unless the input has ended. */
static tc_status look_past(log_framing *f, size_t size, tc_bytes *text)
{
    tc_text_source *source = &f->lines.source;
    tc_status status = TC_OK;
    if (source->window.size - source->position <= size && !source->has_ended)
        status = tc_text_fill(source, 2 * size + READ_SIZE);
    if (status != TC_OK && status != TC_PAUSED)
        return status;
    *text = tc_text_unread(source);
    return text->size > size ? TC_OK : status;
}

static tc_status find_object(log_framing *f, size_t *lead, bool *is_found)
{
    tc_bytes text = {0};
    do {
        TC_TRY(look_past(f, text.size, &text));
        *lead = lead_size(text);
    } while ((*lead == text.size || tc_text_is(tc_text_from(text, *lead), "^")) &&
             !f->lines.source.has_ended);
    *is_found = tc_starts_with(tc_text_from(text, *lead), "{");
    return TC_OK;
}

static tc_status parse_object(log_framing *f, size_t lead, tc_json *json, log_object *object)
{
    tc_bytes text = {0};
    do {
        TC_TRY(look_past(f, text.size, &text));
        *json = tc_json_over(tc_text_from(text, lead));
        log_read_object(json, object);
        if ((size_t)(json->at - text.data) > TC_MAX_ENTRY_SIZE)
            json->fault = TC_JSON_BROKEN;
    } while (json->fault == TC_JSON_CUT && !f->lines.source.has_ended);
    return TC_OK;
}

static size_t indentation(tc_bytes line)
{
    return line.size - tc_trim_start(line).size;
}

/* The lines of a pretty-printed entry are indented further than its braces. */
static bool is_in_bad_entry(const log_framing *f, tc_bytes line)
{
    return f->is_in_bad_entry && indentation(line) > f->bad_column;
}

static void report_broken_object(log_framing *f, const tc_json *json, signpost_place place)
{
    const tc_bytes text = tc_text_unread(&f->lines.source);
    /* A broken line can take the last entry for one of its values. */
    const bool is_cut = json->fault == TC_JSON_CUT &&
                        !tc_contains(tc_text_from(text, tc_find_text(text, "\n")), "{\"");
    signpost_found(f->context, is_cut ? TC_FOUND_CUT_RECORD : TC_FOUND_BAD_LINE, place);
    if (is_cut)
        tc_report_add_amount(&f->context->report, TC_FOUND_CUT_RECORD, text.size);
    f->style = LOG_JSON;
    f->is_on_bad_line = f->is_in_bad_entry = true;
}

static tc_status read_object(log_framing *f, size_t lead, log_entry *entry, bool *has_entry)
{
    tc_text_source *source = &f->lines.source;
    tc_json json;
    log_object object;
    TC_TRY(parse_object(f, lead, &json, &object));
    const tc_bytes text = tc_text_unread(source);
    const signpost_place place = current_place(f);
    if (is_in_bad_entry(f, text) && (json.fault || !log_is_own_object(&object))) {
        f->is_on_bad_line = true;
        return TC_OK;
    }
    if (json.fault) {
        const tc_bytes sound = tc_text_before(text, (size_t)(json.at - text.data));
        if (f->style == LOG_OUTSIDE && sound.size == lead + 1 && json.fault == TC_JSON_BROKEN) {
            f->is_on_bad_line = true; /* a prompt that starts with a brace */
            return TC_OK;
        }
        report_broken_object(f, &json, place);
        f->bad_column = indentation(text);
        return TC_OK;
    }
    const tc_bytes whole = tc_text_before(text, (size_t)(json.at - text.data));
    if (tc_find_garbling(whole) == TC_BINARY)
        signpost_found(f->context, TC_FOUND_BINARY_TEXT, place);
    source->position += whole.size;
    tc_arena_reset(&f->texts);
    TC_TRY(log_decode_object(&object, &f->decoder, &f->texts, entry));
    if (f->decoder.replaced)
        signpost_found(f->context, TC_FOUND_INVALID_UTF8, place);
    f->decoder.replaced = f->is_in_bad_entry = false;
    f->style = entry->type == LOG_TRAILER ? LOG_OUTSIDE : LOG_JSON;
    entry->post.place = place;
    *has_entry = true;
    return TC_OK;
}

static bool give_held_entry(log_framing *f, log_entry *entry)
{
    tc_bytes text = tc_trim_end(tc_buffer_bytes(&f->held));
    if (text.size == 0)
        return false;
    const uint8_t *end = text.data + text.size;
    *entry = log_parse_line(tc_take_line(&text));
    entry->post.place = f->held_place;
    tc_bytes *message = &entry->post.texts[SIGNPOST_MESSAGE];
    if (message->data)
        message->size = (size_t)(end - message->data);
    f->held.size = 0;
    return true;
}

static tc_status start_text_entry(log_framing *f, tc_bytes line, signpost_place place,
                                  log_entry *entry, bool *has_entry)
{
    *entry = log_parse_line(line);
    if (entry->type == LOG_BROKEN && f->style == LOG_OUTSIDE && !is_remnant(line))
        return TC_OK; /* a prompt that starts with the date */
    entry->post.place = f->held_place = place;
    f->style = LOG_TEXT;
    const bool has_message = entry->post.texts[SIGNPOST_MESSAGE].data != NULL;
    f->takes_more_lines = entry->type != LOG_SIGNPOST || has_message;
    *has_entry = entry->type != LOG_SIGNPOST || !has_message;
    return *has_entry ? TC_OK : tc_append_text(&f->held, line);
}

static tc_status continue_message(log_framing *f, tc_bytes line, signpost_place place)
{
    if (f->held.size == 0)
        return TC_OK;
    if (f->held.size + line.size >= TC_MAX_ENTRY_SIZE) {
        signpost_found(f->context, TC_FOUND_BAD_LINE, place);
        return TC_OK;
    }
    TC_TRY(tc_buffer_append(&f->held, "\n", 1));
    return tc_append_text(&f->held, line);
}

static bool is_loss_notice(tc_bytes line)
{
    return tc_starts_with(line, "=== Messages dropped");
}

/* Whole or damaged. A message's own line may well start with a date. */
static bool is_text_entry(tc_bytes line)
{
    log_entry unused;
    tc_bytes rest = line;
    const bool is_cut_time =
        log_starts_with_date(line) && tc_find_text(line, " ") == tc_find_last(line, " ");
    return is_cut_time || log_take_time(&rest, &unused) || tc_contains(line, "[spid ");
}

static bool continues_message(const log_framing *f, tc_bytes line)
{
    return f->style == LOG_TEXT && f->takes_more_lines && !is_text_entry(line) &&
           !is_banner(line) && !ends_capture(line) && !log_is_header(line) && !is_loss_notice(line);
}

/* Takes a line that has no object, and continues no message. */
static tc_status take_line(log_framing *f, tc_bytes line, signpost_place place, log_entry *entry,
                           bool *has_entry)
{
    const tc_bytes rest = tc_text_from(line, lead_size(line));
    f->takes_more_lines = false;
    if (is_loss_notice(line)) {
        *entry = (log_entry){.type = LOG_SIGNPOST, .post = {.place = place, .kind = SIGNPOST_LOSS}};
        *has_entry = true;
    } else if (log_is_header(line)) {
        f->style = LOG_TEXT;
    } else if (is_banner(line) || ends_capture(line) ||
               (rest.size == 0 && tc_contains(line, "]") && !is_in_bad_entry(f, line))) {
        f->style = LOG_OUTSIDE;
        f->is_in_bad_entry = false;
    } else if (f->style != LOG_JSON && log_starts_with_date(line)) {
        return start_text_entry(f, line, place, entry, has_entry);
    } else if (rest.size > 0 && (f->style != LOG_OUTSIDE || is_remnant(line)) &&
               !is_in_bad_entry(f, line)) {
        signpost_found(f->context, TC_FOUND_BAD_LINE, place);
        f->is_in_bad_entry = f->style != LOG_TEXT;
        f->bad_column = indentation(line) ? indentation(line) - 1 : 0;
    }
    return TC_OK;
}

static tc_status read_line(log_framing *f, log_entry *entry, bool *has_entry)
{
    tc_line *next = &f->next_line;
    const tc_status status = f->has_next_line ? TC_OK : tc_next_line(&f->lines, next);
    f->has_next_line = false;
    f->is_reading_line = status == TC_PAUSED;
    if (status == TC_END && (*has_entry = give_held_entry(f, entry)))
        return TC_OK;
    TC_TRY(status);
    if (f->is_on_bad_line) {
        f->is_on_bad_line = false;
        return TC_OK;
    }
    const signpost_place place = {next->offset, next->number};
    tc_bytes line = tc_trim_end(next->text);
    /* The terminal puts its "^C" wherever the output had got to. */
    if (next->has_no_end && line.size > 2)
        (void)tc_drop_end(&line, "^C");
    if (tc_is_whole_line(next) && continues_message(f, line))
        return continue_message(f, line, place);
    if (give_held_entry(f, entry)) {
        *has_entry = f->has_next_line = true;
        return TC_OK;
    }
    if (tc_is_whole_line(next))
        return take_line(f, line, place, entry, has_entry);
    signpost_found(f->context, TC_FOUND_BAD_LINE, place);
    return TC_OK;
}

/* Passes over the rest of an overlong line, since an object may follow it. */
static tc_status leave_line(log_framing *f)
{
    tc_finish_line(&f->lines);
    while (f->lines.is_skipping) {
        tc_bytes text;
        TC_TRY(look_past(f, 0, &text));
        const size_t end = tc_find_text(text, "\n");
        f->lines.is_skipping = end == text.size && text.size > 0;
        f->lines.source.position += end + (end < text.size);
    }
    return TC_OK;
}

tc_status log_read_on(log_framing *f, log_entry *entry, bool *has_entry)
{
    *has_entry = false;
    if (f->style == LOG_TEXT || f->has_next_line || f->is_on_bad_line || f->is_reading_line)
        return read_line(f, entry, has_entry);
    size_t lead = 0;
    bool is_object = false;
    TC_TRY(leave_line(f));
    TC_TRY(find_object(f, &lead, &is_object));
    return is_object ? read_object(f, lead, entry, has_entry) : read_line(f, entry, has_entry);
}
