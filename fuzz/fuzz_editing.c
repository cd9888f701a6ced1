/* Cutting, filtering, splitting and merging: each result is valid, and has the slices it should. */
#include "convert/split.h"
#include "fuzz/census.h"
#include "fuzz/compression.h"
#include "fuzz/require.h"
#include "fuzz/trial.h"
#include "fuzz/valid_fxt.h"
#include "fuzz/valid_json.h"
#include "fuzz/valid_perfetto.h"

#include <string.h>

typedef struct subject {
    tc_bytes input;
    trial_settings settings;
    uint64_t starts; /* of slices and spans in the input */
    tc_buffer piece;
    uint64_t starts_in_pieces;
} subject;

static uint64_t starts_in_fxt(tc_bytes trace, const tc_read_options *reading)
{
    const census found = take_census(trace, reading);
    return slice_starts(&found) + found.counts[TC_ASYNC_BEGIN];
}

/* Returns how many slices and spans start in the output. */
static uint64_t require_valid(const subject *s, const tc_buffer *output)
{
    const char *format = s->settings.writing.format->name;
    if (strcmp(format, "json") == 0)
        return require_valid_json(bytes_of(output)).starts;
    if (strcmp(format, "perfetto") == 0)
        return require_valid_perfetto(bytes_of(output), false).starts;
    require_valid_fxt(bytes_of(output));
    return starts_in_fxt(bytes_of(output), &s->settings.reading);
}

static tc_selection choose_selection(uint64_t *entropy)
{
    static const tc_glob globs[] = {
        {TC_BY_NAME, true, "*e*"}, {TC_BY_TID, true, "*[13]"}, {TC_BY_CATEGORY, false, "*"}};
    static const int64_t times[] = {1, 100, 1000, 20000, 1000000};
    const int64_t begin = times[choose(entropy, TC_COUNT_OF(times))];
    const int64_t length = times[choose(entropy, TC_COUNT_OF(times))];
    tc_selection selection = {.end = {true, false, begin + length}, .globs = globs};
    selection.begin = (tc_moment){choose(entropy, 2) == 0, false, begin};
    selection.glob_count = choose(entropy, TC_COUNT_OF(globs) + 1);
    selection.min_duration = choose(entropy, 4) == 0 ? 10 : 0;
    selection.max_depth = choose(entropy, 3);
    selection.no_args = choose(entropy, 4) == 0;
    return selection;
}

static void test_selection(const subject *s, const tc_selection *selection)
{
    trial_settings settings = s->settings;
    settings.writing.selection = selection;
    trial result = try_convert(s->input, &settings);
    require(result.status == TC_OK, "the selection succeeds");
    require(require_valid(s, &result.output) <= s->starts, "a selection adds no slice");
    trial_free(&result);
}

static tc_status open_piece(void *state, tc_byte_sink *sink)
{
    subject *s = state;
    s->piece.size = 0;
    *sink = tc_sink_to_buffer(&s->piece);
    return TC_OK;
}

static tc_status close_piece(void *state)
{
    subject *s = state;
    s->starts_in_pieces += require_valid(s, &s->piece);
    return TC_OK;
}

static void discard_pieces(void *state)
{
    ((subject *)state)->starts_in_pieces = 0;
}

static tc_context new_context(const subject *s)
{
    return (tc_context){.batch_size = s->settings.batch_size,
                        .sort_memory = s->settings.sort_memory};
}

/* By time if there is a selection, whose end bounds the number of pieces; otherwise by size. */
static void test_split(subject *s, const tc_selection *selection)
{
    tc_context context = new_context(s);
    tc_bytes unread = s->input;
    tc_write_options writing = s->settings.writing;
    writing.selection = selection;
    const tc_split_options splitting = {.every = selection ? selection->end.time / 3 + 1 : 0,
                                        .size = selection ? 0 : s->input.size + 1024,
                                        .store = {s, open_piece, close_piece, discard_pieces}};
    const tc_status status = tc_split(&context, tc_source_from_memory(&unread),
                                      &s->settings.reading, &writing, &splitting);
    require(status == TC_OK || (status == TC_ERR_LIMIT && !selection),
            "the split succeeds, or the size is refused as too small");
    require(selection || status != TC_OK || s->starts_in_pieces >= s->starts,
            "each slice is in some piece");
    tc_context_free(&context);
}

static void test_merge(subject *s, tc_alignment alignment)
{
    tc_context context = new_context(s);
    tc_merger *merger = tc_merger_new(&context, alignment);
    require(merger != NULL, "there is memory");
    for (int64_t shift = 0; shift >= -1; shift--) {
        tc_bytes unread = s->input;
        require(tc_merge_input(&context, merger, tc_source_from_memory(&unread),
                               &s->settings.reading, "label", shift) == TC_OK,
                "each input is read");
    }
    s->piece.size = 0;
    require(tc_write_merged(&context, merger, tc_sink_to_buffer(&s->piece), &s->settings.writing) ==
                TC_OK,
            "the merge succeeds");
    require(require_valid(s, &s->piece) == 2 * s->starts, "a merge has the slices of both inputs");
    tc_merger_free(merger);
    tc_context_free(&context);
}

static void test_editing(tc_bytes input)
{
    static const char *const formats[] = {"json", "perfetto", "fxt"};
    uint64_t entropy = entropy_of(input.size);
    subject s = {.input = input, .settings = choose_settings(&entropy)};
    s.settings.reading.format = tc_find_input_format("fxt");
    s.settings.writing.format = output_format(formats[choose(&entropy, TC_COUNT_OF(formats))]);
    s.settings.writing.stream = false; /* editing needs the trace in order */
    s.starts = starts_in_fxt(input, &s.settings.reading);
    const tc_selection selection = choose_selection(&entropy);
    test_selection(&s, &selection);
    test_split(&s, choose(&entropy, 2) == 0 ? &selection : NULL);
    test_merge(&s, (tc_alignment)choose(&entropy, TC_ALIGN_NONE + 1));
    tc_buffer_free(&s.piece);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const tc_bytes input = {data, size};
    unpacked plain = unpack(input);
    if (plain.is_usable && !is_other_format(input, "fxt"))
        test_editing(input);
    tc_buffer_free(&plain.bytes);
    return 0;
}
