/* Matches the fields of records against a selection's globs. */
#ifndef TC_PASSES_SELECT_FILTER_H
#define TC_PASSES_SELECT_FILTER_H

#include "passes/select/select.h"

typedef struct select_filter {
    const tc_selection *selection;
    unsigned fields;    /* a bit for each tc_filter_field that has a glob */
    tc_buffer verdicts; /* a uint16_t for each symbol: what is known of it in each field */
    tc_buffer text;
} select_filter;

/* All passes a `selection` that is NULL. */
select_filter select_filter_new(const tc_selection *selection);
void select_filter_free(select_filter *filter);

TC_INLINE bool select_has_globs(const select_filter *filter, tc_filter_field field)
{
    return filter->fields >> field & 1;
}

/* Each of these clears *passes if the field does not pass, and otherwise leaves it. */
tc_status select_test_text(select_filter *filter, tc_filter_field field, const tc_string *text,
                           bool *passes);
/* The same, but remembers its verdict on a symbol. */
tc_status select_test_symbol(select_filter *filter, tc_filter_field field, const tc_string *text,
                             bool *passes);
/* A pid or tid. One that was made up goes by the `name` of its process or thread. */
tc_status select_test_id(select_filter *filter, tc_filter_field field, uint64_t id,
                         const tc_string *name, bool *passes);
tc_status select_test_named(select_filter *filter, const tc_record *record, bool *passes);

/* The category and name. Records that have none go by those that viewers show. */
TC_INLINE tc_status select_test_names(select_filter *filter, const tc_record *record, bool *passes)
{
    const unsigned fields = 1U << TC_BY_CATEGORY | 1U << TC_BY_NAME;
    return filter->fields & fields ? select_test_named(filter, record, passes) : TC_OK;
}

#endif
