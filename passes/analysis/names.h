/* Numbers the distinct names that a summary counts by, up to the limits of core/limits.h. */
#ifndef TC_PASSES_ANALYSIS_NAMES_H
#define TC_PASSES_ANALYSIS_NAMES_H

#include "core/context.h"
#include "core/table.h"

/* "(other)", which stands for every name past the limits. */
enum {
    TC_OTHER_NAME = 0
};

typedef struct tc_names {
    tc_context *context;
    tc_table by_text;
    tc_buffer by_symbol; /* of uint32_t: a name's number, or 0 if that is not known yet */
    tc_arena copies;
    size_t copied_size;
} tc_names;

tc_names tc_names_new(tc_context *context);
void tc_names_free(tc_names *names);

tc_status tc_names_search(tc_names *names, const tc_string *name, uint64_t offset,
                          uint32_t *number);

/* Numbers count up from 1 in the order in which names are first given. */
TC_INLINE tc_status tc_names_number(tc_names *names, const tc_string *name, uint64_t offset,
                                    uint32_t *number)
{
    const bool is_listed = name->symbol < TC_ITEM_COUNT(uint32_t, &names->by_symbol);
    *number = TC_LIKELY(is_listed) ? TC_ITEMS(uint32_t, &names->by_symbol)[name->symbol] : 0;
    return TC_LIKELY(*number) ? TC_OK : tc_names_search(names, name, offset, number);
}

/* Sets *kept to the table's own text of a name. */
tc_status tc_names_keep(tc_names *names, const tc_string *name, const tc_string **kept);

/* One more than the highest number. */
TC_INLINE uint32_t tc_names_count(const tc_names *names)
{
    return (uint32_t)names->by_text.count + 1;
}

/* It lasts as long as both `names` and its context. */
const tc_string *tc_names_text(const tc_names *names, uint32_t number);

/* Where the name was first seen. */
uint64_t tc_names_offset(const tc_names *names, uint32_t number);

/* The size of a name without a serial number at its end, such as that of "ProfilerStep#12". */
uint32_t tc_size_without_serial(const tc_string *name);

/* Orders by bytes, as strcmp() does. */
int tc_compare_names(const tc_string *a, const tc_string *b);

#endif
