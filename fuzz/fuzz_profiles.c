/* The formats that hold only a profile, and the writers that profiles have of their own. */
#include "fuzz/any_reader.h"
#include "fuzz/compression.h"
#include "fuzz/require.h"
#include "fuzz/trial.h"
#include "fuzz/valid_json.h"

static trial convert_to(const char *format, tc_bytes input)
{
    return try_convert(input, &(trial_settings){.writing.format = output_format(format)});
}

static void test_writer(const char *format, tc_bytes input)
{
    trial written = convert_to(format, input);
    if (written.status == TC_OK) {
        if (strcmp(format, "speedscope") == 0)
            require_strict_json(bytes_of(&written.output));
        trial again = convert_to("folded", bytes_of(&written.output));
        require(again.status == TC_OK && !tc_report_has(&again.report, TC_DAMAGE),
                "the output is recognised, and reads back with no damage");
        trial_free(&again);
    }
    trial_free(&written);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"cpuprofile", "perf", "pprof", "folded", "speedscope"};
    const tc_bytes input = {data, size};
    for (size_t i = 0; i < TC_COUNT_OF(names); i++) {
        if (!format_to_force(input, names[i]))
            test_reader_of(names[i], input);
    }
    unpacked plain = unpack(input);
    if (plain.is_usable) {
        test_writer("pprof", input);
        test_writer("speedscope", input);
    }
    tc_buffer_free(&plain.bytes);
    return 0;
}
