#include "cli/cells.h"

#include <math.h>
#include <stdio.h>

cell duration(tc_sum nanoseconds)
{
    cell shown;
    *tc_put_duration((uint8_t *)shown.text, nanoseconds) = '\0';
    return shown;
}

cell amount(tc_value_unit unit, tc_sum value)
{
    cell shown;
    *tc_put_value((uint8_t *)shown.text, value, unit) = '\0';
    return shown;
}

cell share(tc_sum part, tc_sum whole)
{
    cell shown;
    *tc_put_share((uint8_t *)shown.text, part, whole) = '\0';
    return shown;
}

cell quantity(double value)
{
    static const char *const prefixes[] = {"", " k", " M", " G", " T", " P", " E"};
    cell shown = {"-"};
    const double size = value < 0 ? -value : value;
    if (!isfinite(value))
        return shown;
    if (size < 999.995 || size >= 1e21) {
        (void)snprintf(shown.text, sizeof shown.text, "%.5g", value);
        return shown;
    }
    size_t prefix = 0;
    for (; (value >= 999.995 || value <= -999.995) && prefix + 1 < TC_COUNT_OF(prefixes); prefix++)
        value /= 1000;
    (void)snprintf(shown.text, sizeof shown.text, "%.2f%s", value, prefixes[prefix]);
    return shown;
}

name_cell name_or(const tc_string *name, const char *otherwise)
{
    name_cell shown;
    const tc_bytes kept = tc_shorten(tc_string_bytes(name), MAX_NAME_SIZE);
    uint8_t *end = tc_put_printable((uint8_t *)shown.text, kept);
    const char *ending = kept.size < name->size ? "..." : "";
    (void)snprintf((char *)end, TC_SLACK, "%s", name->size == 0 ? otherwise : ending);
    return shown;
}

cell signed_duration(tc_int128 nanoseconds)
{
    cell shown = {{nanoseconds < 0 ? '-' : '+'}};
    *tc_put_duration((uint8_t *)shown.text + 1,
                     (tc_sum)(nanoseconds < 0 ? -nanoseconds : nanoseconds)) = '\0';
    return shown;
}

cell moment(int64_t time)
{
    cell shown = {"@-"};
    const uint64_t size = time < 0 ? 0 - (uint64_t)time : (uint64_t)time;
    memcpy(tc_put_seconds((uint8_t *)shown.text + 1 + (time < 0), size), "s", sizeof "s");
    return shown;
}
