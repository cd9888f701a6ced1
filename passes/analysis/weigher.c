#include "passes/analysis/weigher.h"

#include "core/literal.h"

static bool is_harmless(uint8_t byte)
{
    const bool is_letter = (uint8_t)((byte | 0x20) - 'a') < 26;
    return is_letter || (byte >= ',' && byte <= ':') || byte == '_' || byte == '=';
}

static void settle(tc_weigher *weigher, const tc_record *sample)
{
    const tc_arg *weight = tc_default_weight(sample);
    const tc_bytes name = tc_weight_name(weight->name);
    const tc_bytes unit = tc_weight_unit(weight->name);
    const uint64_t nanoseconds = tc_nanoseconds_in(unit);
    const bool is_in_bytes = unit.size == strlen("bytes") && !memcmp(unit.data, "bytes", unit.size);
    weigher->type = tc_weight_type_key(weight);
    weigher->scale = nanoseconds ? nanoseconds : 1;
    weigher->lacks_times = sample->as.sample.has_no_time;
    weigher->counts_samples = tc_string_equals(weight->name, TC_SAMPLE_COUNT);
    weigher->dimension.unit = nanoseconds   ? TC_IN_NANOSECONDS
                              : is_in_bytes ? TC_IN_BYTES
                                            : TC_IN_COUNTS;
    for (size_t i = 0; i < name.size && i + 1 < TC_DIMENSION_NAME_ROOM; i++)
        weigher->dimension.name[i] = is_harmless(name.data[i]) ? (char)name.data[i] : '_';
}

static const tc_arg *find_weight(const tc_weigher *weigher, const tc_record *sample)
{
    for (uint32_t i = tc_frame_count(sample); i < sample->arg_count; i++) {
        if (tc_weight_type_key(&sample->args[i]) == weigher->type)
            return &sample->args[i];
    }
    return weigher->counts_samples && tc_is_uncounted(sample) ? tc_weight_of_one() : NULL;
}

bool tc_weigh(tc_weigher *weigher, const tc_record *sample, uint64_t *weight)
{
    if (TC_UNLIKELY(weigher->scale == 0))
        settle(weigher, sample);
    const tc_arg *found = find_weight(weigher, sample);
    if (!found) {
        if (!weigher->is_quiet)
            tc_found_about(weigher->context, TC_FOUND_OTHER_WEIGHT, sample->offset,
                           tc_weight_name(tc_default_weight(sample)->name));
        return false;
    }
    if (found->value.i < 0) {
        if (!weigher->is_quiet)
            tc_found(weigher->context, TC_FOUND_NEGATIVE_WEIGHT, sample->offset);
        return false;
    }
    if (__builtin_mul_overflow(found->value.u, weigher->scale, weight) || *weight > INT64_MAX) {
        if (!weigher->is_quiet)
            tc_found(weigher->context, TC_FOUND_TIME_OVERFLOW, sample->offset);
        *weight = INT64_MAX;
    }
    return true;
}

static uint8_t *put_size(uint8_t *to, tc_sum bytes)
{
    static const char prefixes[] = "KMGT";
    if (bytes < 1024)
        return TC_PUT(tc_put_sum(to, bytes), " B");
    unsigned power = 1;
    while (power < strlen(prefixes) && bytes >> 10 * power >= 1024)
        power++;
    to = TC_PUT(tc_put_decimal(to, tc_divide_rounding(100 * bytes, (tc_sum)1 << 10 * power), 2),
                " ");
    *to = (uint8_t)prefixes[power - 1];
    return TC_PUT(to + 1, "iB");
}

const char *tc_unit_name(tc_value_unit unit)
{
    static const char *const names[] = {[TC_IN_NANOSECONDS] = "ns",
                                        [TC_IN_CALLS] = "calls",
                                        [TC_IN_BYTES] = "bytes",
                                        [TC_IN_COUNTS] = "count"};
    return names[unit];
}

uint8_t *tc_put_value(uint8_t *to, tc_sum value, tc_value_unit unit)
{
    if (unit == TC_IN_NANOSECONDS)
        return tc_put_duration(to, value);
    return unit == TC_IN_BYTES ? put_size(to, value) : tc_put_sum(to, value);
}

uint8_t *tc_put_measured(uint8_t *to, tc_sum value, const tc_dimension *dimension)
{
    if (dimension->unit != TC_IN_COUNTS)
        return tc_put_value(to, value, dimension->unit);
    const size_t size =
        strlen(dimension->name) - (value == 1 && !strcmp(dimension->name, "samples"));
    to = TC_PUT(tc_put_sum(to, value), " ");
    return tc_put_bytes(to, dimension->name, size);
}
