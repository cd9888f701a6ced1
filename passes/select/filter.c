#include "passes/select/filter.h"

#include "core/number.h"
#include "core/slots.h"

#include <fnmatch.h>

/* Two bits of a verdict: one that it is known, and above it whether it passes. */
enum {
    KNOWN = 1,
    PASSES = 2,
    NAME_SHIFT = 2
};

select_filter select_filter_new(const tc_selection *selection)
{
    select_filter filter = {.selection = selection};
    for (size_t i = 0; i < selection->glob_count; i++)
        filter.fields |= 1U << selection->globs[i].field;
    return filter;
}

void select_filter_free(select_filter *filter)
{
    tc_buffer_free(&filter->verdicts);
    tc_buffer_free(&filter->text);
}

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

static bool passes_globs(const tc_selection *selection, tc_filter_field field, char *text)
{
    bool must_match = false;
    bool has_matched = false;
    for (size_t i = 0; i < selection->glob_count; i++) {
        const tc_glob *glob = &selection->globs[i];
        if (glob->field != field)
            continue;
        const bool is_match = matches(glob->pattern, text) ||
                              (field == TC_BY_CATEGORY && matches_a_part(glob->pattern, text));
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
    if (!(filter->fields & 1U << field))
        return TC_OK;
    TC_TRY(tc_buffer_reserve(&filter->text, (size_t)text->size + 1));
    char *terminated = (char *)filter->text.data;
    memcpy(terminated, text->bytes, text->size);
    terminated[text->size] = '\0';
    *passes &= passes_globs(filter->selection, field, terminated);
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

static tc_status test_symbol(select_filter *filter, tc_filter_field field, const tc_string *text,
                             bool *passes)
{
    if (text->symbol == 0 && text->size > 0)
        return select_test_text(filter, field, text, passes);
    uint8_t *verdict = tc_beside_slot(&filter->verdicts, 1, text->symbol);
    if (!verdict)
        return TC_ERR_MEMORY;
    const unsigned shift = field == TC_BY_NAME ? NAME_SHIFT : 0;
    if (!(*verdict >> shift & KNOWN)) {
        bool is_passing = true;
        TC_TRY(select_test_text(filter, field, text, &is_passing));
        *verdict |= (uint8_t)((is_passing ? KNOWN | PASSES : KNOWN) << shift);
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
    TC_TRY(test_symbol(filter, TC_BY_CATEGORY, category, passes));
    return test_symbol(filter, TC_BY_NAME, is_nameless ? &names[record->kind] : record->name,
                       passes);
}
