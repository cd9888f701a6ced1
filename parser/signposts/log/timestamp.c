#include "core/ticks.h"
#include "parser/signposts/log/entry.h"

enum {
    FIRST_YEAR = 1970,
    LAST_YEAR = 2180, /* short of SIGNPOST_MAX_TIME */
};

/* Takes exactly `digits` digits, and then `separator`. */
static bool take_field(tc_bytes *text, size_t digits, const char *separator, int64_t *value)
{
    uint64_t number = 0;
    if (text->size < digits || !tc_parse_uint(tc_text_before(*text, digits), &number))
        return false;
    *value = (int64_t)number;
    *text = tc_text_from(*text, digits);
    return tc_drop_start(text, separator);
}

/* Counts years from March, which puts the leap day last. */
static int64_t day_number(int64_t year, int64_t month, int64_t day)
{
    year -= month <= 2;
    month += month <= 2 ? 9 : -3;
    return 365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day;
}

static bool take_date(tc_bytes *text, int64_t *days)
{
    int64_t year = 0;
    int64_t month = 0;
    int64_t day = 0;
    if (!take_field(text, 4, "-", &year) || !take_field(text, 2, "-", &month) ||
        !take_field(text, 2, "", &day) || !(tc_drop_start(text, " ") || tc_drop_start(text, "T")))
        return false;
    *days = day_number(year, month, day) - day_number(FIRST_YEAR, 1, 1);
    return year >= FIRST_YEAR - 1 && year <= LAST_YEAR && month >= 1 && month <= 12 && day >= 1 &&
           day_number(year, month, day) < day_number(year, month + 1, 1);
}

static bool take_time_of_day(tc_bytes *text, int64_t *seconds)
{
    int64_t hour = 0;
    int64_t minute = 0;
    int64_t second = 0;
    if (!take_field(text, 2, ":", &hour) || !take_field(text, 2, ":", &minute) ||
        !take_field(text, 2, ".", &second))
        return false;
    *seconds = (hour * 60 + minute) * 60 + second;
    return hour < 24 && minute < 60 && second <= 60;
}

static int64_t take_fraction(tc_bytes *text, uint64_t *resolution)
{
    uint64_t nanoseconds = 0;
    for (*resolution = TC_NS_PER_SECOND;
         *resolution > 1 && text->size > 0 && tc_is_digit(text->data[0]);
         *text = tc_text_from(*text, 1)) {
        *resolution /= 10;
        nanoseconds += (uint64_t)(text->data[0] - '0') * *resolution;
    }
    return (int64_t)nanoseconds;
}

/* Sets *seconds to how far the zone is ahead of UTC. */
static bool take_zone(tc_bytes *text, int64_t *seconds)
{
    tc_bytes rest = *text;
    int64_t hours = 0;
    int64_t minutes = 0;
    if (tc_drop_start(text, "Z"))
        return true;
    const bool is_behind = tc_drop_start(&rest, "-");
    if (!(is_behind || tc_drop_start(&rest, "+")) || !take_field(&rest, 2, "", &hours))
        return false;
    (void)tc_drop_start(&rest, ":");
    if (!take_field(&rest, 2, "", &minutes) || hours > 23 || minutes > 59)
        return false;
    *seconds = (is_behind ? -60 : 60) * (hours * 60 + minutes);
    *text = rest;
    return true;
}

bool log_take_time(tc_bytes *text, log_entry *entry)
{
    int64_t days = 0;
    int64_t seconds = 0;
    int64_t zone = 0;
    if (!take_date(text, &days) || !take_time_of_day(text, &seconds))
        return false;
    const int64_t fraction = take_fraction(text, &entry->resolution);
    entry->has_zone = take_zone(text, &zone);
    entry->post.time = (days * 86400 + seconds - zone) * (int64_t)TC_NS_PER_SECOND + fraction;
    entry->has_time = entry->post.time >= 0 && entry->resolution < TC_NS_PER_SECOND &&
                      (text->size == 0 || tc_is_space(text->data[0]));
    return entry->has_time;
}

bool log_starts_with_date(tc_bytes line)
{
    int64_t field = 0;
    return take_field(&line, 4, "-", &field) && take_field(&line, 2, "-", &field) &&
           take_field(&line, 2, " ", &field);
}
