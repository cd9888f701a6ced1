#include "passes/select/filter.h"

#include "core/number.h"
#include "core/slots.h"

#include <fnmatch.h>

/* Two bits of a verdict: one that it is known, and above it whether it passes. */
enum {
    KNOWN = 1,
    PASSES = 2,
    VERDICT_BITS = 2
};

select_filter select_filter_new(const tc_selection *selection)
{
    select_filter filter = {.selection = selection};
    for (size_t i = 0; selection && i < selection->glob_count; i++)
        filter.fields |= 1U << selection->globs[i].field;
    return filter;
}

void select_filter_free(select_filter *filter)
{
    tc_buffer_free(&filter->verdicts);
    tc_buffer_free(&filter->text);
}

_Static_assert((TC_BY_ARGUMENT + 1) * VERDICT_BITS <= 16, "a verdict has room for each field");

/* A name such as "operator[]" can be given as it is. */
static bool matches(const char *pattern, const char *text)
{
    return strcmp(pattern, text) == 0 || fnmatch(pattern, text, 0) == 0;
}

/* Chrome's categories are lists with commas. */
static bool matches_a_part(const char *pattern, char *list)
{
    for (char *comma; (comma = strchr(list, ',')); list = comma + 1) {
        *comma = '\0';
        const bool is_match = matches(pattern, list);
        *comma = ',';
        if (is_match)
            return true;
    }
    return matches(pattern, list);
}

static bool matches_without_value(const char *pattern, char *name)
{
    bool is_match = false;
    for (char *at = name; !is_match && (at = strstr(at, TC_NAME_SEPARATOR)); at++) {
        *at = '\0';
        is_match = matches(pattern, name);
        *at = TC_NAME_SEPARATOR[0];
    }
    return is_match;
}

static bool matches_field(const select_filter *filter, const tc_glob *glob, char *text)
{
    if (matches(glob->pattern, text))
        return true;
    if (glob->field == TC_BY_CATEGORY)
        return matches_a_part(glob->pattern, text);
    return glob->field >= TC_BY_NAME && glob->field != TC_BY_ARGUMENT &&
           select_has_globs(filter, TC_BY_ARGUMENT) && matches_without_value(glob->pattern, text);
}

/* A name that is left out cannot be that of the slowest slice. */
static bool applies_to(const tc_glob *glob, tc_filter_field field)
{
    return glob->field == field ||
           (field == TC_BY_SLOWEST && glob->field == TC_BY_NAME && glob->excludes);
}

static bool passes_globs(const select_filter *filter, tc_filter_field field, char *text)
{
    const tc_selection *selection = filter->selection;
    bool must_match = false;
    bool has_matched = false;
    for (size_t i = 0; i < selection->glob_count; i++) {
        const tc_glob *glob = &selection->globs[i];
        if (!applies_to(glob, field))
            continue;
        const bool is_match = matches_field(filter, glob, text);
        if (is_match && glob->excludes)
            return false;
        must_match |= !glob->excludes;
        has_matched |= is_match;
    }
    return has_matched || !must_match;
}

tc_status select_test_text(select_filter *filter, tc_filter_field field, const tc_string *text,
                           bool *passes)
{
    if (!select_has_globs(filter, field))
        return TC_OK;
    TC_TRY(tc_buffer_reserve(&filter->text, (size_t)text->size + 1));
    char *terminated = (char *)filter->text.data;
    memcpy(terminated, text->bytes, text->size);
    terminated[text->size] = '\0';
    *passes &= passes_globs(filter, field, terminated);
    return TC_OK;
}

tc_status select_test_id(select_filter *filter, tc_filter_field field, uint64_t id,
                         const tc_string *name, bool *passes)
{
    if (tc_is_made_up(id))
        return select_test_text(filter, field, name, passes);
    uint8_t digits[2 * TC_SLACK];
    const uint8_t *end = id == TC_NO_PID            ? digits
                         : tc_is_small_negative(id) ? tc_put_int(digits, (int64_t)id)
                                                    : tc_put_uint(digits, id);
    const tc_string text = {.bytes = (const char *)digits, .size = (uint32_t)(end - digits)};
    return select_test_text(filter, field, &text, passes);
}

tc_status select_test_symbol(select_filter *filter, tc_filter_field field, const tc_string *text,
                             bool *passes)
{
    if (!select_has_globs(filter, field))
        return TC_OK;
    if (text->symbol == 0 && text->size > 0)
        return select_test_text(filter, field, text, passes);
    uint16_t *verdict = tc_beside_slot(&filter->verdicts, sizeof *verdict, text->symbol);
    if (!verdict)
        return TC_ERR_MEMORY;
    const unsigned shift = VERDICT_BITS * (unsigned)field;
    if (!(*verdict >> shift & KNOWN)) {
        bool is_passing = true;
        TC_TRY(select_test_text(filter, field, text, &is_passing));
        *verdict |= (uint16_t)((is_passing ? KNOWN | PASSES : KNOWN) << shift);
    }
    *passes &= (*verdict >> shift & PASSES) != 0;
    return TC_OK;
}

tc_status select_test_named(select_filter *filter, const tc_record *record, bool *passes)
{
    static const tc_string sched = TC_STRING("sched");
    static const tc_string names[TC_BACKTRACE + 1] = {
        [TC_LOG] = TC_STRING("log"),
        [TC_CONTEXT_SWITCH] = TC_STRING("sched_switch"),
        [TC_WAKEUP] = TC_STRING("sched_waking"),
        [TC_BACKTRACE] = TC_STRING("backtrace"),
    };
    const bool is_nameless = record->kind <= TC_BACKTRACE && names[record->kind].bytes;
    const tc_string *category = tc_is_sched(record) ? &sched : record->category;
    TC_TRY(select_test_symbol(filter, TC_BY_CATEGORY, category, passes));
    return select_test_symbol(filter, TC_BY_NAME, is_nameless ? &names[record->kind] : record->name,
                              passes);
}
