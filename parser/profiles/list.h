/* A list of numbers of any length, in bounded memory. Profiles give their parts in any order, so
 * their samples wait in these until the input has ended. */
#ifndef TC_PARSER_PROFILES_LIST_H
#define TC_PARSER_PROFILES_LIST_H

#include "core/spill.h"

typedef struct profile_list {
    uint64_t count;
    tc_spill spill;
    tc_buffer newest; /* not yet in the spill */
    tc_buffer page;   /* read back from it */
    uint64_t page_start;
} profile_list;

/* Some of a list's numbers. */
typedef struct profile_range {
    uint64_t next;
    uint64_t end;
} profile_range;

profile_list profile_list_new(tc_context *context);
void profile_list_free(profile_list *list);

tc_status profile_list_add(profile_list *list, int64_t number);

/* Takes the first number of a range that is not empty. */
tc_status profile_list_take(profile_list *list, profile_range *range, int64_t *number);

TC_INLINE uint64_t profile_range_size(profile_range range)
{
    return range.end - range.next;
}

#endif
