/* The FXT reader: it loses no byte, and reads the same however the bytes arrive. */
#include "fuzz/compression.h"
#include "fuzz/require.h"
#include "fuzz/trial.h"

static void require_round_trip(tc_bytes input, tc_bytes plain, trial_settings settings,
                               const trial *dump)
{
    trial check = try_check(input, &settings);
    require(check.status != TC_ERR_MISMATCH, "check finds the round trip exact");
    require(same_findings(&check, dump), "check and dump find the same");
    trial_free(&check);

    /* A tick rate would ask for FXT that is written anew. */
    settings.reading.tick_rate = 0;
    settings.writing = (tc_write_options){.format = output_format("fxt")};
    trial copy = try_convert(input, &settings);
    require(copy.status == TC_OK && same_bytes(bytes_of(&copy.output), plain),
            "FXT to FXT gives the same bytes");
    trial_free(&copy);
}

static void require_same_dump(tc_bytes input, const trial_settings *settings, const trial *dump,
                              const char *property)
{
    trial again = try_convert(input, settings);
    require(same_output(&again, dump), property);
    trial_free(&again);
}

/* Dumps may differ here, since long runs of bytes are cut where batches end. */
static void require_same_findings_in_one_batch(tc_bytes input, trial_settings settings,
                                               const trial *dump)
{
    settings.batch_size = 0;
    trial whole = try_check(input, &settings);
    require(same_findings(&whole, dump), "findings do not depend on where batches end");
    trial_free(&whole);
}

static void require_same_dump_compressed(tc_bytes input, const trial_settings *settings,
                                         const trial *dump, uint64_t *entropy)
{
    const tc_compression compression = choose(entropy, 2) ? TC_GZIP : TC_ZSTD;
    tc_buffer packed = pack_in_two(input, choose(entropy, input.size + 1), compression);
    require_same_dump(bytes_of(&packed), settings, dump, "compression changes nothing");
    tc_buffer_free(&packed);
}

static void test_reader(tc_bytes input, const unpacked *plain)
{
    uint64_t entropy = entropy_of(input.size);
    trial_settings settings = choose_settings(&entropy);
    settings.writing = (tc_write_options){.format = &tc_output_dump};
    settings.reading.format = format_to_force(input, "fxt");
    trial dump = try_convert(input, &settings);
    require(dump.status == TC_OK, "any bytes can be read as FXT");

    trial_settings short_reads = settings;
    short_reads.longest_read = 1 + choose(&entropy, LONGEST_SHORT_READ);
    if (plain->compression == TC_PLAIN && choose(&entropy, 2))
        require_same_dump_compressed(input, &short_reads, &dump, &entropy);
    else
        require_same_dump(input, &short_reads, &dump, "the size of reads changes nothing");
    require_round_trip(input, bytes_of(&plain->bytes), short_reads, &dump);
    require_same_findings_in_one_batch(input, settings, &dump);
    trial_free(&dump);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const tc_bytes input = {data, size};
    unpacked plain = unpack(input);
    require(plain.compression != TC_PLAIN || same_bytes(bytes_of(&plain.bytes), input),
            "plain input arrives as it is");
    if (plain.is_usable && !is_other_format(input, "fxt"))
        test_reader(input, &plain);
    tc_buffer_free(&plain.bytes);
    return 0;
}
