#include "core/table.h"

#include "tests/support/faults.h"
#include "tests/support/random.h"

#include <criterion/criterion.h>

enum {
    MAX_KEYS = 2000
};

typedef struct entry {
    tc_key key;
    uint64_t value;
} entry;

/* The numbers of the keys, in the order in which a table promises to keep them. */
typedef struct model {
    uint64_t numbers[MAX_KEYS];
    size_t count;
} model;

/* Many keys share either word. */
static tc_key key_of(uint64_t number)
{
    return (tc_key){number % 7 << 40, number / 7};
}

static size_t index_in(const model *expected, uint64_t number)
{
    size_t index = 0;
    while (index < expected->count && expected->numbers[index] != number)
        index++;
    return index;
}

static void expect_same_entries(tc_table *table, const model *expected)
{
    cr_assert_eq(table->count, expected->count);
    for (size_t i = 0; i < expected->count; i++) {
        const entry *found = tc_table_find(table, key_of(expected->numbers[i]));
        cr_assert_eq(found, tc_table_at(table, i));
        cr_assert_eq(found->value, expected->numbers[i] + 1);
    }
}

static void add_or_remove(tc_table *table, model *expected, uint64_t number)
{
    const size_t index = index_in(expected, number);
    entry *found = tc_table_find(table, key_of(number));
    cr_assert_eq(found != NULL, index < expected->count);
    if (found) {
        cr_assert_eq(tc_table_index_of(table, found), index);
        tc_table_remove(table, found);
        cr_assert_null(tc_table_find(table, key_of(number)));
        expected->numbers[index] = expected->numbers[--expected->count];
        return;
    }
    entry *added = tc_table_get(table, key_of(number));
    cr_assert(added && added->value == 0);
    added->value = number + 1;
    expected->numbers[expected->count++] = number;
}

Test(table, adding_and_removing_match_a_list)
{
    static const uint64_t key_counts[] = {1, 5, 40, MAX_KEYS};
    tc_table table = TC_TABLE_OF(entry);
    uint64_t random = 1;
    for (size_t i = 0; i < TC_COUNT_OF(key_counts); i++) {
        model expected = {0};
        for (int step = 0; step < 10000; step++) {
            add_or_remove(&table, &expected, tc_random_below(&random, key_counts[i]));
            if (step % 500 == 0)
                expect_same_entries(&table, &expected);
        }
        expect_same_entries(&table, &expected);
        tc_table_free(&table);
    }
}

Test(table, a_failed_addition_leaves_it_as_it_was)
{
    tc_table table = TC_TABLE_OF(entry);
    model expected = {0};
    size_t failures = 0;
    for (uint64_t number = 0; number < MAX_KEYS; number++) {
        tc_fault_arm((tc_fault){.site = TC_FAULT_ALLOCATION, .permanent = true});
        entry *added = tc_table_add(&table, key_of(number));
        cr_assert_eq(tc_fault_disarm(), added == NULL);
        if (!added) {
            failures++;
            expect_same_entries(&table, &expected);
            added = tc_table_add(&table, key_of(number));
        }
        added->value = number + 1;
        expected.numbers[expected.count++] = number;
    }
    cr_expect_gt(failures, 1);
    tc_table_free(&table);
}
