#include "parser/profiles/list.h"

enum {
    MEMORY_LIMIT = 1 << 20,
    PAGE_COUNT = 1024,
    PAGE_BYTES = PAGE_COUNT * sizeof(int64_t),
};

profile_list profile_list_new(tc_context *context)
{
    const size_t limit = context->sort_memory ? context->sort_memory : MEMORY_LIMIT;
    return (profile_list){.spill = {.context = context, .memory_limit = limit}};
}

void profile_list_free(profile_list *list)
{
    tc_spill_free(&list->spill);
    tc_buffer_free(&list->newest);
    tc_buffer_free(&list->page);
}

tc_status profile_list_add(profile_list *list, int64_t number)
{
    TC_TRY(tc_buffer_append(&list->newest, &number, sizeof number));
    if (++list->count % PAGE_COUNT != 0)
        return TC_OK;
    list->newest.size = 0;
    return tc_spill_append(&list->spill, list->newest.data, PAGE_BYTES);
}

tc_status profile_list_take(profile_list *list, profile_range *range, int64_t *number)
{
    const uint64_t index = range->next++;
    const uint64_t start = index - index % PAGE_COUNT;
    const bool is_spilled = start * sizeof *number < list->spill.size;
    if (is_spilled && (list->page.size == 0 || start != list->page_start)) {
        TC_TRY(tc_extend_zeroed(&list->page, PAGE_COUNT, sizeof *number));
        TC_TRY(tc_spill_read(&list->spill, start * sizeof *number, list->page.data, PAGE_BYTES));
        list->page_start = start;
    }
    *number = TC_ITEMS(int64_t, is_spilled ? &list->page : &list->newest)[index - start];
    return TC_OK;
}
