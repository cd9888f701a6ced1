/* Copying, cutting and splitting Perfetto's packets. */
#include "convert/split.h"
#include "core/perfetto.h"
#include "fuzz/require.h"
#include "fuzz/trial.h"

static void require_whole_packets(tc_buffer *output)
{
    require(tc_buffer_reserve(output, 0) == TC_OK, "there is memory");
    bool is_broken = false;
    pb_cursor packets = pb_cursor_on(bytes_of(output), &is_broken);
    for (pb_field packet; pb_next(&packets, &packet);) {
        require(packet.tag == PB_BYTES(TRACE_PACKET), "the output has only packets");
        (void)pb_get(pb_cursor_on(pb_content(&packet), &is_broken), 0);
    }
    require(!is_broken, "each packet is well formed");
}

static tc_status open_piece(void *state, tc_byte_sink *sink)
{
    ((tc_buffer *)state)->size = 0;
    *sink = tc_sink_to_buffer(state);
    return TC_OK;
}

static tc_status close_piece(void *state)
{
    require_whole_packets(state);
    return TC_OK;
}

static void discard_pieces(void *state)
{
    (void)state;
}

/* Without `every`, it goes by size. */
static void test_split(tc_bytes input, const trial_settings *settings, int64_t every)
{
    tc_context context = {0};
    tc_buffer piece = {0};
    const tc_split_options splitting = {every, every ? 0 : input.size / 2 + 256,
                                        .store = {&piece, open_piece, close_piece, discard_pieces}};
    const tc_status status = tc_split(&context, tc_source_from_memory(&input), &settings->reading,
                                      &settings->writing, &splitting);
    require(status == TC_OK || status == TC_ERR_LIMIT, "the split succeeds, or names a limit");
    tc_buffer_free(&piece);
    tc_context_free(&context);
}

static void test_cut(tc_bytes input, trial_settings settings)
{
    trial cut = try_convert(input, &settings);
    require(cut.status == TC_OK, "what can be copied can be cut");
    require_whole_packets(&cut.output);
    settings.batch_size = settings.sort_memory = 1;
    settings.can_restart = true;
    trial again = try_convert(input, &settings);
    require(same_output(&cut, &again), "a cut does not depend on batches, spills or thinning");
    trial_free(&again);
    trial_free(&cut);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const int64_t times[] = {1, 3, 100, 1000, 2500, 10000, 1000000};
    const tc_bytes input = {data, size};
    uint64_t entropy = entropy_of(size);
    trial_settings settings = {.reading.format = tc_find_input_format("perfetto"),
                               .writing.format = output_format("perfetto")};
    if (size == 0 || data[0] != PB_BYTES(TRACE_PACKET))
        return 0;
    trial copy = try_convert(input, &settings);
    if (copy.status == TC_OK) {
        require_whole_packets(&copy.output);
        require(tc_report_has(&copy.report, TC_DAMAGE) || same_bytes(bytes_of(&copy.output), input),
                "without damage, a copy has the same bytes");
        const int64_t begin = CHOOSE_FROM(&entropy, times);
        const int64_t length = CHOOSE_FROM(&entropy, times);
        const tc_selection selection = {.begin = {.is_set = true, .time = begin},
                                        .end = {.is_set = true, .time = begin + length}};
        const size_t job = choose(&entropy, 4);
        settings.writing.selection = job == 0 ? NULL : &selection;
        if (job < 2)
            test_split(input, &settings, job == 0 ? 0 : length / 3 + 1);
        else
            test_cut(input, settings);
    }
    trial_free(&copy);
    return 0;
}
