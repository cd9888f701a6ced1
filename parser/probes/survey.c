#include "parser/probes/survey.h"

#include "parser/probes/notices.h"
#include "parser/text/encoding.h"

enum {
    TEXT_SIZE = 512, /* in which a binary file, such as a tar archive, shows itself */
    MOST_CONTROLS = 4,
    PROMPT_LINES = 4,       /* what may come before a banner that has no firings after it */
    SCRIPT_LINES = 40,      /* a script that was typed at the prompt */
    FORWARD_STEPS_EACH = 8, /* a clock may be seen to step back, on a damaged line */
    CPUS = 64,              /* that are told apart */
};

typedef struct clock_evidence {
    size_t readings;
    size_t forward;
    size_t backward;
    int64_t first;
    struct {
        uint64_t cpu;
        int64_t time; /* 0 if there is none */
    } latest[CPUS];
} clock_evidence;

typedef struct tally {
    const probes_columns *columns;
    size_t fitting[PROBES_LAYOUT_COUNT];
    size_t distinct[PROBES_LAYOUT_COUNT];
    size_t firings;
    size_t others;
    size_t lines_before_banner;
    bool has_banner;
    bool is_dtrace_json;
    bool follows_firing; /* with no blank line since */
    int64_t first_time;
    clock_evidence clock;
} tally;

/* Each CPU's firings come in order, so a clock shows as a value that grows on each. */
static void weigh_first_value(clock_evidence *clock, probes_firing *firing)
{
    uint64_t cpu = 0;
    if (firing->has_time || !tc_parse_uint(firing->cpu, &cpu) || !probes_take_timestamp(firing))
        return;
    if (clock->readings++ == 0)
        clock->first = firing->time;
    const size_t slot = cpu % CPUS;
    if (clock->latest[slot].time && clock->latest[slot].cpu == cpu) {
        clock->forward += firing->time > clock->latest[slot].time;
        clock->backward += firing->time <= clock->latest[slot].time;
    }
    clock->latest[slot].cpu = cpu;
    clock->latest[slot].time = firing->time;
}

static bool count_firing(tally *t, tc_bytes line)
{
    bool fits = false;
    for (probes_layout layout = 0; layout < PROBES_LAYOUT_COUNT; layout++) {
        probes_firing firing;
        if (!probes_read_line(layout, t->columns, line, &firing))
            continue;
        fits = true;
        t->fitting[layout]++;
        t->distinct[layout] += firing.has_distinct_layout;
        if (firing.has_time && t->first_time == 0)
            t->first_time = firing.time;
        if (layout == PROBES_DTRACE)
            weigh_first_value(&t->clock, &firing);
    }
    return fits;
}

static void count_line(tally *t, tc_bytes line)
{
    uint64_t drops = 0;
    if (line.size == 0) {
        t->follows_firing = false;
    } else if (count_firing(t, line)) {
        t->firings++;
        t->follows_firing = true;
    } else if (!t->follows_firing || tc_count_blanks(line) == 0) {
        const probes_notice notice = probes_read_notice(line, &drops);
        t->others += notice == PROBES_NO_NOTICE;
        t->has_banner |= notice == PROBES_BANNER;
    }
    t->lines_before_banner += !t->has_banner && line.size > 0;
}

static bool starts_dtrace_json(tc_bytes text)
{
    tc_json json = tc_json_over(text);
    tc_json_value key;
    return tc_starts_with(text, "{") && tc_json_enter(&json, '{') &&
           tc_json_next_member(&json, &key) && tc_json_is(&key, "dtrace") &&
           tc_json_enter(&json, '{') && tc_json_next_member(&json, &key) &&
           tc_json_is(&key, "probes");
}

/* Ends each line of `text` with a zero byte as it goes. */
static tc_status count_lines(tally *t, tc_buffer *text, tc_json_decoder *decoder)
{
    for (size_t at = 0; at < text->size;) {
        tc_bytes rest = {text->data + at, text->size - at};
        t->is_dtrace_json = t->firings == 0 && t->others <= SCRIPT_LINES &&
                            starts_dtrace_json(tc_text_from(rest, tc_count_blanks(rest)));
        if (t->is_dtrace_json)
            break;
        bool is_interrupted = false;
        const tc_bytes whole = tc_take_until(&rest, '\n');
        text->data[at + whole.size] = 0;
        at += whole.size + 1;
        tc_bytes lines;
        TC_TRY(probes_unwrap(decoder, probes_tidy_line(whole, &is_interrupted), &lines));
        do
            count_line(t, probes_take_line(&lines));
        while (lines.size > 0);
    }
    return TC_OK;
}

static probes_layout best_layout(const tally *t)
{
    probes_layout best = 0;
    for (probes_layout layout = 1; layout < PROBES_LAYOUT_COUNT; layout++) {
        if (t->fitting[layout] + t->distinct[layout] > t->fitting[best] + t->distinct[best])
            best = layout;
    }
    return best;
}

static probes_survey conclude(const tally *t)
{
    const probes_layout layout = best_layout(t);
    const clock_evidence *clock = &t->clock;
    const size_t evidence = t->has_banner ? t->fitting[layout] : t->distinct[layout];
    const bool is_mostly_firings =
        evidence > 0 && 2 * evidence >= t->firings &&
        t->others <= evidence + (t->has_banner ? SCRIPT_LINES : PROMPT_LINES);
    const bool traces_timestamp = layout == PROBES_DTRACE && t->columns->count == 0 &&
                                  2 * clock->readings >= t->fitting[layout] &&
                                  clock->forward >= FORWARD_STEPS_EACH * clock->backward;
    return (probes_survey){
        .is_probes = t->is_dtrace_json || is_mostly_firings ||
                     (t->has_banner && t->lines_before_banner <= PROMPT_LINES),
        .is_dtrace_json = t->is_dtrace_json,
        .layout = layout,
        .traces_timestamp = traces_timestamp,
        .first_time = traces_timestamp ? clock->first : t->first_time,
    };
}

static bool looks_like_text(const tc_buffer *text)
{
    static const char of_terminals[] = "\a\b\t\n\r\033";
    size_t controls = 0;
    for (size_t i = 0; i < text->size && i < TEXT_SIZE; i++)
        controls +=
            text->data[i] < ' ' && !memchr(of_terminals, text->data[i], sizeof of_terminals - 1);
    return controls <= MOST_CONTROLS;
}

tc_status probes_survey_start(tc_bytes start, const probes_columns *columns, probes_survey *survey)
{
    tc_buffer text = {0};
    tc_json_decoder decoder = {0};
    tally t = {.columns = columns};
    tc_status status = tc_decode_start(start, &text);
    const bool is_text = looks_like_text(&text);
    if (status == TC_OK)
        status = count_lines(&t, &text, &decoder);
    *survey = conclude(&t);
    survey->is_probes &= is_text;
    tc_json_decoder_free(&decoder);
    tc_buffer_free(&text);
    return status;
}
