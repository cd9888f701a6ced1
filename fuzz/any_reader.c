#include "fuzz/any_reader.h"

#include "fuzz/compression.h"
#include "fuzz/require.h"
#include "fuzz/trial.h"
#include "fuzz/valid_fxt.h"
#include "fuzz/valid_json.h"
#include "fuzz/valid_perfetto.h"

/* Returns whether the input is a trace at all. */
static bool test_reading(tc_bytes input, trial_settings settings, uint64_t *entropy)
{
    settings.writing = (tc_write_options){.format = &tc_output_dump};
    trial whole = try_convert(input, &settings);
    require(whole.status == TC_OK || whole.status == TC_ERR_FORMAT || whole.status == TC_ERR_LIMIT,
            "any bytes are read, or refused as no trace or as past a limit");
    settings.longest_read = 1 + choose(entropy, LONGEST_SHORT_READ);
    trial piecemeal = try_convert(input, &settings);
    require(same_output(&whole, &piecemeal), "the size of reads changes nothing");
    const bool is_trace = whole.status == TC_OK;
    trial_free(&whole);
    trial_free(&piecemeal);
    return is_trace;
}

static trial convert_to(const char *format, tc_bytes input, trial_settings settings)
{
    settings.writing.format = output_format(format);
    const trial result = try_convert(input, &settings);
    require(result.status == TC_OK, "what can be read can be converted");
    trial check = try_check(bytes_of(&result.output), &(trial_settings){0});
    require(check.status == TC_OK && !tc_report_has(&check.report, TC_DAMAGE),
            "the output is recognised, and reads back with no damage");
    trial_free(&check);
    return result;
}

static void test_outputs(tc_bytes input, trial_settings settings)
{
    trial_settings as_json = settings;
    as_json.writing.format = output_format("json");
    trial copy = try_convert(input, &as_json);
    require(copy.status == TC_OK, "what can be read can be copied");
    require_strict_json(bytes_of(&copy.output));
    trial_free(&copy);

    as_json.writing.repair = true;
    trial json = convert_to("json", input, as_json);
    require_valid_json(bytes_of(&json.output));
    trial_free(&json);

    trial_settings anew = settings;
    anew.writing.repair = true;
    trial perfetto = convert_to("perfetto", input, anew);
    require_valid_perfetto(bytes_of(&perfetto.output), false);
    trial_free(&perfetto);

    trial fxt = convert_to("fxt", input, settings);
    require_valid_fxt(bytes_of(&fxt.output));
    trial_free(&fxt);
}

void test_reader_of(const char *name, tc_bytes input)
{
    test_reader_with(name, input, (tc_read_options){0});
}

void test_reader_with(const char *name, tc_bytes input, tc_read_options reading)
{
    uint64_t entropy = entropy_of(input.size);
    trial_settings settings = choose_settings(&entropy);
    settings.reading = reading;
    settings.reading.format = format_to_force(input, name);
    unpacked plain = unpack(input);
    if (plain.is_usable && !is_other_format(input, name) && test_reading(input, settings, &entropy))
        test_outputs(input, settings);
    tc_buffer_free(&plain.bytes);
}
