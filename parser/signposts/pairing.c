#include "parser/signposts/pairing.h"

#include "core/limits.h"

/* Nodes are numbered from 1, so that 0 ends a list. */
typedef struct node {
    signpost_interval interval;
    signpost_place place;
    uint32_t next;
} node;

typedef struct open_key {
    tc_key key;
    uint32_t latest;
} open_key;

signpost_pairing signpost_pairing_new(tc_context *context)
{
    return (signpost_pairing){.context = context, .keys = TC_TABLE_OF(open_key)};
}

void signpost_pairing_free(signpost_pairing *pairing)
{
    tc_table_free(&pairing->keys);
    tc_buffer_free(&pairing->nodes);
}

static node *node_at(const signpost_pairing *pairing, uint32_t number)
{
    return &TC_ITEMS(node, &pairing->nodes)[number - 1];
}

static tc_key key_of(const signpost *post)
{
    if (post->scope == SIGNPOST_ROW_SCOPE)
        return (tc_key){0, post->place.offset};
    uint64_t hash = tc_hash_word(tc_hash_word(signpost_hash_names(post), post->run), post->scope);
    if (post->scope != SIGNPOST_SYSTEM_SCOPE)
        hash = tc_hash_word(hash, post->thread.pid);
    if (post->scope == SIGNPOST_THREAD_SCOPE)
        hash = tc_hash_word(hash, post->thread.tid);
    return (tc_key){hash, post->id};
}

static tc_status add_unused_node(signpost_pairing *pairing, uint64_t offset)
{
    const size_t count = TC_ITEM_COUNT(node, &pairing->nodes);
    if (count == TC_MAX_OPEN_IDS)
        return tc_fail_limit(pairing->context, offset, TC_MAX_OPEN_IDS, "open intervals");
    const node added = {0};
    TC_TRY(tc_buffer_append(&pairing->nodes, &added, sizeof added));
    pairing->unused = (uint32_t)count + 1;
    return TC_OK;
}

tc_status signpost_open_interval(signpost_pairing *pairing, const signpost *begin,
                                 signpost_interval *opened)
{
    if (pairing->unused == 0)
        TC_TRY(add_unused_node(pairing, begin->place.offset));
    open_key *open = tc_table_get(&pairing->keys, key_of(begin));
    if (!open)
        return TC_ERR_MEMORY;
    if (open->latest)
        signpost_found(pairing->context, TC_FOUND_REUSED_ID, begin->place);

    const uint32_t number = pairing->unused;
    node *taken = node_at(pairing, number);
    pairing->unused = taken->next;
    *opened = (signpost_interval){++pairing->interval_count, begin->time, begin->thread};
    *taken = (node){*opened, begin->place, open->latest};
    open->latest = number;
    return TC_OK;
}

bool signpost_close_interval(signpost_pairing *pairing, const signpost *end,
                             signpost_interval *closed)
{
    open_key *open = tc_table_find(&pairing->keys, key_of(end));
    if (!open || node_at(pairing, open->latest)->interval.start > end->time)
        return false;
    const uint32_t number = open->latest;
    node *freed = node_at(pairing, number);
    *closed = freed->interval;
    open->latest = freed->next;
    *freed = (node){.next = pairing->unused};
    pairing->unused = number;
    if (open->latest == 0)
        tc_table_remove(&pairing->keys, open);
    return true;
}

void signpost_report_open_intervals(const signpost_pairing *pairing)
{
    const node *nodes = TC_ITEMS(node, &pairing->nodes);
    for (size_t i = 0; i < TC_ITEM_COUNT(node, &pairing->nodes); i++) {
        if (nodes[i].interval.number)
            signpost_found(pairing->context, TC_FOUND_LONE_BEGIN, nodes[i].place);
    }
}
