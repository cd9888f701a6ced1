#include "passes/timeline/flow_aliases.h"

#include "core/limits.h"

/* Lasts while an end waits under the id itself, or a flow is open under its alias. */
typedef struct busy_id {
    tc_key id;
    uint64_t alias;
    bool has_alias;
    bool is_awaited;
} busy_id;

tc_flow_aliases tc_flow_aliases_new(void)
{
    return (tc_flow_aliases){.ids = TC_TABLE_OF(busy_id)};
}

void tc_flow_aliases_free(tc_flow_aliases *aliases)
{
    tc_table_free(&aliases->ids);
}

static void forget_if_idle(tc_flow_aliases *aliases, busy_id *busy)
{
    if (!busy->is_awaited && !busy->has_alias)
        tc_table_remove(&aliases->ids, busy);
}

static tc_status start_wait(tc_flow_aliases *aliases, tc_context *context, const tc_record *end)
{
    if (aliases->ids.count == TC_MAX_OPEN_IDS)
        return tc_fail_limit(context, end->offset, TC_MAX_OPEN_IDS, "open flows");
    busy_id *busy = tc_table_add(&aliases->ids, tc_word_key(end->as.id));
    if (!busy)
        return TC_ERR_MEMORY;
    busy->is_awaited = true;
    return TC_OK;
}

tc_status tc_alias_flow(tc_flow_aliases *aliases, tc_context *context, tc_record *event, bool waits)
{
    busy_id *busy = tc_table_find(&aliases->ids, tc_word_key(event->as.id));
    if (!busy)
        return waits ? start_wait(aliases, context, event) : TC_OK;
    if (!busy->has_alias)
        busy->alias = tc_hash_word(tc_hash_word(0, ++aliases->alias_count), event->as.id);
    event->as.id = busy->alias;
    busy->has_alias = event->kind != TC_FLOW_END;
    forget_if_idle(aliases, busy);
    return TC_OK;
}

void tc_end_flow_wait(tc_flow_aliases *aliases, uint64_t id)
{
    busy_id *busy = tc_table_find(&aliases->ids, tc_word_key(id));
    if (busy) {
        busy->is_awaited = false;
        forget_if_idle(aliases, busy);
    }
}
