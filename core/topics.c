#include "core/topics.h"

#include <sched.h>

static tc_topic make_topic(tc_bytes name, uint64_t offset)
{
    const size_t dots = name.size > TC_MAX_TOPIC_SIZE ? 3 : 0;
    if (dots > 0)
        name = tc_shorten(name, TC_MAX_TOPIC_SIZE - dots);
    tc_topic topic = {.first_offset = offset, .size = (uint8_t)(name.size + dots)};
    if (name.size > 0)
        memcpy(topic.name, name.data, name.size);
    memset(topic.name + name.size, '.', dots);
    return topic;
}

static int compare_names(const tc_topic *a, const tc_topic *b)
{
    const int order = memcmp(a->name, b->name, sizeof a->name);
    return order != 0 ? order : a->size - b->size;
}

static bool comes_before(const tc_topic *a, const tc_topic *b)
{
    return a->first_offset != b->first_offset ? a->first_offset < b->first_offset
                                              : compare_names(a, b) < 0;
}

static void insert(tc_topics *topics, const tc_topic *topic)
{
    tc_topic *items = topics->items;
    size_t at = 0;
    while (at < topics->count && compare_names(&items[at], topic) != 0)
        at++;
    if (at == TC_MAX_TOPICS) {
        topics->has_more = true;
        at--;
    }
    if (at == topics->count)
        topics->count++;
    else if (!comes_before(topic, &items[at]))
        return;
    for (; at > 0 && comes_before(topic, &items[at - 1]); at--)
        items[at] = items[at - 1];
    items[at] = *topic;
}

void tc_topics_add(tc_topics *topics, tc_bytes name, uint64_t offset)
{
    const tc_topic topic = make_topic(name, offset);
    /* No mutex, since a report starts as zeroes and is copied by value. */
    while (atomic_exchange_explicit(&topics->is_locked, true, memory_order_acquire))
        sched_yield();
    insert(topics, &topic);
    atomic_store_explicit(&topics->is_locked, false, memory_order_release);
}

tc_topic_text tc_topic_printable(const tc_topic *topic)
{
    tc_topic_text result;
    *tc_put_printable((uint8_t *)result.text, (tc_bytes){topic->name, topic->size}) = '\0';
    return result;
}
