/* Folded stacks: "outer;inner COUNT" on each line. */
#include "parser/profiles/line_reader.h"
#include "parser/profiles/readers.h"
#include "parser/text/numbers.h"

enum {
    PREAMBLE_LINES = 4, /* of other text, such as a profiler's own messages */
    LINES_FOR_EACH_ODD = 8,
};

typedef struct folded_line {
    tc_bytes stack;
    int64_t count;
    bool is_rounded;
} folded_line;

typedef struct survey {
    size_t fitting;
    size_t nested;
    size_t paired; /* with two counts */
    size_t prose;  /* they fit, but are more likely something else */
    size_t others;
} survey;

typedef struct reader {
    profile_line_reader base;
    bool has_two_counts;
    bool has_stacks;
    const tc_string *types[2];
} reader;

static bool read_line(tc_bytes text, folded_line *line)
{
    const tc_bytes count = tc_take_last_word(&text);
    tc_fixed fixed = {0};
    const bool is_number = count.size > 0 && tc_is_digit(count.data[count.size - 1]);
    const tc_fit fit = is_number ? tc_parse_fixed(count, 0, &fixed) : TC_FIT_NO_NUMBER;
    *line = (folded_line){tc_trim(text), fixed.value, fit == TC_FIT_ROUNDED};
    return fit < TC_FIT_OVERFLOW && line->stack.size > 0;
}

/* A C++ or Python frame has blanks only beside such marks, and a sentence has them anywhere. */
static bool is_prose(tc_bytes stack)
{
    const size_t blank = tc_find_byte(stack, ' ');
    const bool has_marks = tc_contains(stack, "(") || tc_contains(stack, "::");
    return tc_is_digits(tc_text_before(stack, blank)) || tc_contains(stack, ": ") ||
           tc_contains(stack, "\t") || (blank < stack.size && !has_marks);
}

static survey survey_text(tc_bytes text, bool is_partial)
{
    survey s = {0};
    while (text.size > 0) {
        const bool is_cut = is_partial && tc_find_byte(text, '\n') == text.size;
        const tc_bytes whole = tc_take_line(&text);
        folded_line line;
        folded_line before;
        if (profile_is_blank(whole) || is_cut)
            continue;
        if (tc_is_binary(whole) || !read_line(whole, &line)) {
            s.others += whole.data[0] != '#';
            continue;
        }
        const bool is_nested =
            tc_find_byte(line.stack, ';') < line.stack.size && !tc_contains(line.stack, "; ");
        s.fitting++;
        s.nested += is_nested;
        s.paired += read_line(line.stack, &before);
        s.prose += !is_nested && is_prose(line.stack);
    }
    return s;
}

static tc_status survey_start(tc_bytes start, survey *s)
{
    tc_buffer text = {0};
    const tc_status status = tc_decode_start(start, &text);
    *s = survey_text(tc_buffer_bytes(&text), start.size == TC_PROBE_SIZE);
    tc_buffer_free(&text);
    return status;
}

static tc_status probe(tc_bytes start, bool *matches)
{
    survey s;
    TC_TRY(survey_start(start, &s));
    const size_t odd = s.others + s.prose;
    *matches = s.nested > 0 ? s.others <= PREAMBLE_LINES + s.fitting / LINES_FOR_EACH_ODD &&
                                  odd <= s.nested + s.fitting / 2
                            : s.fitting > 0 && s.others == 0 && 2 * s.prose < s.fitting;
    return TC_OK;
}

static tc_status make_type(reader *r, size_t index, const char *name)
{
    return profile_make_type(&r->base.builder, tc_text_of(name), tc_text_of("count"),
                             PROFILE_FOR_GOOD, &r->types[index]);
}

/* A name may end in a number too, so two counts must be on every line. */
static tc_status survey_input(profile_line_reader *base, tc_bytes start)
{
    reader *r = (reader *)base;
    survey s;
    TC_TRY(survey_start(start, &s));
    r->has_two_counts = s.fitting > 1 && s.paired == s.fitting;
    TC_TRY(make_type(r, 0, r->has_two_counts ? "before" : "samples"));
    return r->has_two_counts ? make_type(r, 1, "after") : TC_OK;
}

static tc_status add_frames(profile_builder *b, tc_bytes stack)
{
    for (size_t end = stack.size; !b->is_too_deep; end--) {
        size_t start = end;
        while (start > 0 && stack.data[start - 1] != ';')
            start--;
        const tc_bytes name = {stack.data + start, end - start};
        profile_frame frame;
        TC_TRY(profile_make_frame(b, name, (tc_site){.is_inlined = tc_ends_with(name, "_[i]")},
                                  PROFILE_FOR_SAMPLE, &frame));
        /* Some profilers end each stack with a separator. */
        if (name.size > 0)
            TC_TRY(profile_add_frame(b, frame));
        if (start == 0)
            break;
        end = start;
    }
    return TC_OK;
}

static tc_status take_line(profile_line_reader *base, const tc_line *text)
{
    reader *r = (reader *)base;
    profile_builder *b = &base->builder;
    folded_line last;
    const bool fits = read_line(text->text, &last);
    folded_line first = last;
    if (!tc_is_whole_line(text) || !fits || (r->has_two_counts && !read_line(last.stack, &first))) {
        if (!profile_is_blank(text->text) && text->text.data[0] != '#')
            profile_found(b, TC_FOUND_BAD_LINE);
        return TC_OK;
    }
    if (first.is_rounded || last.is_rounded)
        profile_found(b, TC_FOUND_ROUNDED_WEIGHT);
    tc_record sample = tc_record_of(TC_BACKTRACE);
    sample.offset = text->offset;
    sample.thread = PROFILE_ONLY_THREAD;
    sample.as.sample.has_no_time = sample.as.sample.is_total = true;
    sample.as.sample.default_weight = r->has_two_counts;
    r->has_stacks = true;
    TC_TRY(add_frames(b, first.stack));
    TC_TRY(profile_add_weight(b, r->types[0], first.count));
    if (r->has_two_counts)
        TC_TRY(profile_add_weight(b, r->types[1], last.count));
    return profile_finish_sample(b, &sample);
}

static tc_status finish(profile_line_reader *base)
{
    return ((reader *)base)->has_stacks
               ? TC_OK
               : tc_fail(base->builder.context, TC_ERR_FORMAT,
                         "not folded stacks: no line is like \"outer;inner 12\"");
}

static tc_status add_reader(tc_pipeline *pipeline, tc_input *input, const tc_read_options *options)
{
    static const profile_line_format format = {
        .size = sizeof(reader), .start = survey_input, .take = take_line, .finish = finish};
    (void)options;
    return profile_add_line_reader(pipeline, input, &format);
}

const tc_input_format tc_input_folded = {.name = "folded",
                                         .properties.may_lack_times = true,
                                         .has_no_signature = true,
                                         .probe = probe,
                                         .add_reader = add_reader};
