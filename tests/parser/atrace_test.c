#include "parser/ftrace/atrace.h"

#include <criterion/criterion.h>

Test(atrace, all_nine_markers_give_their_fields)
{
    static const struct {
        const char *body;
        uint32_t pid;
        const char *name;
        const char *track;
        int64_t cookie;
        int64_t value;
    } cases[] = {
        {"B|16|draw\n", 16, "draw", "", 0, 0},
        {"B|16|a|b=1|c", 16, "a|b=1|c", "", 0, 0},
        {"B|16|", 16, "", "", 0, 0},
        {"B|16", 16, "", "", 0, 0},
        {"E", 0, "", "", 0, 0},
        {"E|", 0, "", "", 0, 0},
        {"E|16|draw", 16, "", "", 0, 0},
        {"I|16|tick|more", 16, "tick", "", 0, 0},
        {"C|16|heap|-9223372036854775808", 16, "heap", "", 0, INT64_MIN},
        {"C|0|heap| +7|Blob", 0, "heap", "", 0, 7},
        {"S|16|load|-5", 16, "load", "", -5, 0},
        {"F|4294967295|load|5", UINT32_MAX, "load", "", 5, 0},
        {"G|16|net|get|3", 16, "get", "net", 3, 0},
        {"H|16|net|3", 16, "", "net", 3, 0},
        {"H|16|net|3|", 16, "", "net", 3, 0},
        {"H|16|net|12|3", 16, "", "net", 3, 0},
        {"N|16|net|up", 16, "up", "net", 0, 0},
    };
    for (size_t i = 0; i < TC_COUNT_OF(cases); i++) {
        const char *body = cases[i].body;
        atrace_marker marker;
        cr_assert(atrace_parse(tc_text_of(body), &marker), "%s", body);
        cr_expect((char)marker.kind == body[0] && marker.pid == cases[i].pid, "%s", body);
        cr_expect(tc_text_is(marker.name, cases[i].name), "%s", body);
        cr_expect(tc_text_is(marker.track, cases[i].track), "%s", body);
        cr_expect(marker.cookie == cases[i].cookie && marker.value == cases[i].value, "%s", body);
    }
}

Test(atrace, line_ends_and_zeros_after_a_marker_are_not_part_of_it)
{
    static const uint8_t body[] = "B|1|draw\n\0\n";
    atrace_marker marker;
    cr_assert(atrace_parse((tc_bytes){body, sizeof body}, &marker));
    cr_expect(tc_text_is(marker.name, "draw"));
}

Test(atrace, other_text_is_no_marker)
{
    static const char *const others[] = {
        "",         "\n",        "|",           "Entering idle", "B",
        "B|x|draw", "B|-1|draw", "Begin|1|a",   "X|1|a",         "B|4294967296|a",
        "I|1|",     "C|1|heap",  "C|1|heap|1x", "C|1||1",        "C|1|a|9223372036854775808",
        "S|1|load", "F|1||2",    "G|1|net|3",   "H|1|net",       "N|1|net",
    };
    atrace_marker marker;
    for (size_t i = 0; i < TC_COUNT_OF(others); i++)
        cr_expect(!atrace_parse(tc_text_of(others[i]), &marker), "%s", others[i]);
    cr_expect(!atrace_parse((tc_bytes){0}, &marker));
}
