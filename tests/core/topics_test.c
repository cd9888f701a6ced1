#include "core/topics.h"

#include <criterion/criterion.h>
#include <pthread.h>

static tc_topics topics;

static void add(const char *name, uint64_t offset)
{
    tc_topics_add(&topics, (tc_bytes){(const uint8_t *)name, strlen(name)}, offset);
}

static void expect_name(size_t index, const char *expected)
{
    const tc_topic_text name = tc_topic_printable(&topics.items[index]);
    cr_expect_str_eq(name.text, expected);
}

Test(topics, are_distinct_and_ordered_by_first_offset_then_name)
{
    add("c", 9);
    add("b", 5);
    add("a", 5);
    add("c", 1);
    add("a", 7);
    cr_assert(topics.count == 3 && !topics.has_more);
    expect_name(0, "c");
    expect_name(1, "a");
    expect_name(2, "b");
}

Test(topics, are_escaped_and_cut_between_characters)
{
    add("\x1b[2J\n\xff", 0);
    add("0123456789012345678901234567890123456789012\xc3\xa9 and so on", 1);
    expect_name(0, "\\x1b[2J\\n\\xff");
    expect_name(1, "0123456789012345678901234567890123456789012...");
}

static void *add_letters_backwards(void *unused)
{
    for (uint64_t offset = 2600; offset-- > 0;)
        add((char[]){(char)('z' - offset % 26), 0}, offset);
    return unused;
}

Test(threads_topics, the_first_in_the_input_stay_whoever_adds_them)
{
    pthread_t threads[3];
    for (size_t i = 0; i < TC_COUNT_OF(threads); i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, add_letters_backwards, NULL), 0);
    for (size_t i = 0; i < TC_COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    cr_assert(topics.count == TC_MAX_TOPICS && topics.has_more);
    for (size_t i = 0; i < TC_MAX_TOPICS; i++)
        expect_name(i, (char[]){(char)('z' - i), 0});
}
