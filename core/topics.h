/* What a finding is about: a few distinct names, such as "binder transactions". */
#ifndef TC_CORE_TOPICS_H
#define TC_CORE_TOPICS_H

#include "core/text.h"

#include <stdatomic.h>

enum {
    TC_MAX_TOPICS = 6,
    TC_MAX_TOPIC_SIZE = 47,
    TC_TOPIC_ROOM = TC_TEXT_GROWTH * TC_MAX_TOPIC_SIZE + TC_SLACK,
};

typedef struct tc_topic {
    uint64_t first_offset;
    uint8_t size;
    uint8_t name[TC_MAX_TOPIC_SIZE];
} tc_topic;

/* Those that come first in the input, in that order, whichever thread adds them first. Zeroed, the
 * list is empty. Any thread may add to it; read it once all have finished. */
typedef struct tc_topics {
    _Atomic bool is_locked;
    bool has_more;
    uint8_t count;
    tc_topic items[TC_MAX_TOPICS];
} tc_topics;

typedef struct tc_topic_text {
    char text[TC_TOPIC_ROOM];
} tc_topic_text;

/* Copies `name`, which may be any bytes. One that is too long is shortened, and ends in "...". */
void tc_topics_add(tc_topics *topics, tc_bytes name, uint64_t offset);

/* The name, escaped for a terminal. */
tc_topic_text tc_topic_printable(const tc_topic *topic);

#endif
