#include "parser/probes/text.h"

static void report(const probes_text_reader *r, tc_finding finding, const tc_line *line)
{
    probes_report(r->builder, finding, line->offset, line->number);
}

static void settle_doubts(probes_text_reader *r, tc_finding finding)
{
    for (; r->doubtful.count > 0; r->doubtful.count--)
        probes_report(r->builder, finding, r->doubtful.first_offset, r->doubtful.first_line);
}

static tc_status release_firing(probes_text_reader *r)
{
    const bool is_held = r->owner == PROBES_HELD_FIRING;
    r->owner = PROBES_NO_OWNER;
    if (!is_held)
        return TC_OK;
    probes_firing *firing = &r->lines[r->held].firing;
    firing->stack = tc_buffer_bytes(&r->stack);
    firing->output = tc_buffer_bytes(&r->output);
    r->stack.size = r->output.size = 0;
    return probes_add_firing(r->builder, firing);
}

/* A firing is held until it is clear that no more lines belong to it. */
static tc_status try_firing(probes_text_reader *r, tc_bytes text, const tc_line *line, bool *fits)
{
    probes_held_line *next = &r->lines[!r->held];
    next->text.size = 0;
    TC_TRY(tc_append_text(&next->text, text));
    *fits = probes_read_line(r->survey->layout, r->columns, (tc_bytes){next->text.data, text.size},
                             &next->firing);
    if (!*fits)
        return TC_OK;
    next->firing.offset = line->offset;
    next->firing.line = line->number;
    if (r->survey->traces_timestamp && !next->firing.has_time &&
        probes_take_timestamp(&next->firing))
        report(r, TC_FOUND_GUESSED_TIME, line);
    TC_TRY(release_firing(r));
    settle_doubts(r, TC_FOUND_BAD_LINE);
    r->held = !r->held;
    r->owner = PROBES_HELD_FIRING;
    r->is_in_run = true;
    r->has_started = r->is_interrupted = r->follows_blank = false;
    return TC_OK;
}

static tc_status attach(const probes_text_reader *r, tc_buffer *lines, tc_bytes text,
                        const tc_line *line)
{
    if (lines->size + text.size >= TC_MAX_PROBE_SIZE) {
        report(r, TC_FOUND_BAD_LINE, line);
        return TC_OK;
    }
    if (lines->size > 0)
        TC_TRY(tc_buffer_append(lines, "\n", 1));
    return tc_append_text(lines, text);
}

static tc_status take_notice(probes_text_reader *r, probes_notice notice, uint64_t drops,
                             const tc_line *line)
{
    probes_report_notice(r->builder, notice, drops, line->offset, line->number);
    if (notice == PROBES_BANNER) {
        settle_doubts(r, TC_FOUND_NO_PROBE);
        r->is_in_run = r->follows_blank = false;
        r->has_started = true;
    }
    /* Standard error's lines can fall in the middle of a stack. */
    if (notice != PROBES_BANNER && notice != PROBES_SKIPPED)
        return TC_OK;
    TC_TRY(release_firing(r));
    r->owner = notice == PROBES_SKIPPED ? PROBES_SKIPPED_EVENT : PROBES_NO_OWNER;
    return TC_OK;
}

/* Prompts and titles stand outside a run. Aggregations follow it after a blank line, and their rows
 * can look like anything. */
static tc_status take_unknown_line(probes_text_reader *r, tc_bytes text, const tc_line *line)
{
    const bool resembles = probes_resembles(r->survey->layout, text) || tc_starts_with(text, "{\"");
    const bool may_be_row = r->follows_blank && r->builder->firing_count > 0 &&
                            r->survey->layout != PROBES_PERF && tc_count_blanks(text) > 0;
    if (resembles && !may_be_row) {
        report(r, TC_FOUND_BAD_LINE, line);
        TC_TRY(release_firing(r));
        r->owner = PROBES_SKIPPED_EVENT;
    } else if (r->owner == PROBES_HELD_FIRING && r->survey->layout == PROBES_DTRACE) {
        report(r, TC_FOUND_EXTRA_OUTPUT, line);
        return attach(r, &r->output, text, line);
    } else if (r->has_started ||
               (r->is_interrupted && r->follows_blank && tc_count_blanks(text) > 0)) {
        report(r, TC_FOUND_NO_PROBE, line);
    } else if (r->is_in_run && r->doubtful.count++ == 0) {
        r->doubtful.first_offset = line->offset;
        r->doubtful.first_line = line->number;
    }
    return TC_OK;
}

static tc_status take_line(probes_text_reader *r, tc_bytes text, const tc_line *line)
{
    if (text.size == 0) {
        r->follows_blank = true;
        return release_firing(r);
    }
    /* The user's columns may be loose enough to fit a notice, such as "Lost 5 events". */
    uint64_t drops = 0;
    bool fits = false;
    if (r->columns->count == 0 || probes_read_notice(text, &drops) == PROBES_NO_NOTICE)
        TC_TRY(try_firing(r, text, line, &fits));
    if (fits)
        return TC_OK;
    const probes_notice notice = probes_read_notice(text, &drops);
    if (notice != PROBES_NO_NOTICE)
        return take_notice(r, notice, drops, line);
    if (r->owner == PROBES_NO_OWNER || !probes_is_frame(r->survey->layout, text))
        return take_unknown_line(r, text, line);
    if (r->owner == PROBES_HELD_FIRING)
        return attach(r, &r->stack, tc_trim(text), line);
    report(r, TC_FOUND_NO_PROBE, line);
    return TC_OK;
}

tc_status probes_read_text_line(probes_text_reader *reader, const tc_line *line)
{
    bool is_interrupted = false;
    const tc_bytes tidy = probes_tidy_line(line->text, &is_interrupted);
    tc_bytes text;
    TC_TRY(probes_unwrap(reader->decoder, tidy, &text));
    if (line->is_zeroed || (line->is_too_long && text.size >= tidy.size)) {
        report(reader, TC_FOUND_BAD_LINE, line);
        return release_firing(reader);
    }
    do
        TC_TRY(take_line(reader, probes_take_line(&text), line));
    while (text.size > 0);
    if (!is_interrupted)
        return TC_OK;
    settle_doubts(reader, TC_FOUND_NO_PROBE);
    reader->is_in_run = reader->has_started = false;
    reader->is_interrupted = true;
    return release_firing(reader);
}

tc_status probes_finish_text(probes_text_reader *reader)
{
    settle_doubts(reader, TC_FOUND_NO_PROBE);
    return release_firing(reader);
}

void probes_text_reader_free(probes_text_reader *reader)
{
    for (size_t i = 0; i < TC_COUNT_OF(reader->lines); i++)
        tc_buffer_free(&reader->lines[i].text);
    tc_buffer_free(&reader->stack);
    tc_buffer_free(&reader->output);
}
