#include "fuzz/trial.h"

#include "fuzz/require.h"

#include <string.h>

typedef struct uneven_source {
    tc_bytes unread;
    size_t longest_read;
    size_t read_count;
} uneven_source;

trial_settings choose_settings(uint64_t *entropy)
{
    static const uint64_t tick_rates[] = {0, 0, 0, 0, 1, 3, 2400000000, UINT64_MAX};
    static const size_t batch_sizes[] = {1, 40, 100, 256, 1000};
    static const size_t sort_memories[] = {1, 1024, 8192, 0};
    trial_settings settings = {0};
    settings.writing.sort = choose(entropy, 2) == 0;
    settings.writing.no_rebase = choose(entropy, 4) == 0;
    settings.reading.tick_rate = CHOOSE_FROM(entropy, tick_rates);
    settings.batch_size = CHOOSE_FROM(entropy, batch_sizes);
    settings.sort_memory = CHOOSE_FROM(entropy, sort_memories);
    settings.writing.stream = !settings.writing.sort && choose(entropy, 2) == 0;
    return settings;
}

const tc_output_format *output_format(const char *name)
{
    const tc_output_format *const *format = tc_output_formats;
    while (*format && strcmp((*format)->name, name) != 0)
        format++;
    require(*format != NULL, "the output format exists");
    return *format;
}

bool is_other_format(tc_bytes input, const char *name)
{
    const tc_input_format *format = recognised_format(input);
    return format && strcmp(format->name, name) != 0;
}

const tc_input_format *format_to_force(tc_bytes input, const char *name)
{
    const tc_input_format *format = tc_find_input_format(name);
    require(format != NULL, "the input format exists");
    return recognised_format(input) == format ? NULL : format;
}

static int read_unevenly(void *state, uint8_t *data, size_t size, size_t *got)
{
    uneven_source *source = state;
    const size_t most =
        source->longest_read ? 1 + source->read_count++ % source->longest_read : size;
    *got = tc_bytes_take(&source->unread, data, size < most ? size : most);
    return 0;
}

static trial run(tc_bytes input, const trial_settings *settings, bool only_check)
{
    tc_context context = {.batch_size = settings->batch_size, .sort_memory = settings->sort_memory};
    uneven_source uneven = {.unread = input, .longest_read = settings->longest_read};
    const tc_byte_source source = settings->can_restart ? tc_source_from_memory(&input)
                                                        : (tc_byte_source){read_unevenly, &uneven};
    trial result = {0};
    result.status = only_check ? tc_check(&context, source, &settings->reading)
                               : tc_convert(&context, source, &settings->reading,
                                            tc_sink_to_buffer(&result.output), &settings->writing);
    result.report = context.report;
    tc_context_free(&context);
    return result;
}

trial try_convert(tc_bytes input, const trial_settings *settings)
{
    return run(input, settings, false);
}

trial try_check(tc_bytes input, const trial_settings *settings)
{
    return run(input, settings, true);
}

void trial_free(trial *result)
{
    tc_buffer_free(&result->output);
}

uint64_t times_found(const trial *result, tc_finding finding)
{
    return tc_report_tally(&result->report, finding).count;
}

bool same_findings(const trial *a, const trial *b)
{
    for (tc_finding finding = 0; finding < TC_FINDING_COUNT; finding++) {
        const tc_tally x = tc_report_tally(&a->report, finding);
        const tc_tally y = tc_report_tally(&b->report, finding);
        if (x.count != y.count || x.first_offset != y.first_offset || x.amount != y.amount ||
            x.first_line != y.first_line)
            return false;
    }
    return a->status == b->status;
}

bool same_output(const trial *a, const trial *b)
{
    return same_findings(a, b) && same_bytes(bytes_of(&a->output), bytes_of(&b->output));
}

bool same_bytes(tc_bytes a, tc_bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}
