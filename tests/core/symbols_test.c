#include "core/symbols.h"

#include <criterion/criterion.h>
#include <string.h>

enum {
    LONG_TEXT = 30000
};

static tc_symbols symbols;

static void free_symbols(void)
{
    tc_symbols_free(&symbols);
}

TestSuite(symbols, .fini = free_symbols);

/* Pools a text of `size` bytes that starts with `number`. */
static const tc_string *intern(uint32_t number, size_t size)
{
    static uint8_t text[LONG_TEXT + TC_SLACK];
    memcpy(text, &number, sizeof number);
    const tc_string *pooled = NULL;
    cr_assert_eq(tc_symbols_intern(&symbols, (tc_bytes){text, size}, &pooled), TC_OK);
    cr_assert(!pooled || (pooled->size == size && memcmp(pooled->bytes, text, size) == 0));
    return pooled;
}

Test(symbols, equal_texts_share_a_symbol_and_others_do_not)
{
    const tc_string *first = intern(1, 4);
    cr_expect_neq(first->symbol, 0);
    cr_expect_neq(intern(2, 4)->symbol, first->symbol);
    cr_expect_neq(intern(1, 5)->symbol, first->symbol);
    cr_expect_eq(intern(1, 4), first);
    cr_expect_eq(tc_symbols_string(&symbols, first->symbol), first);
    cr_expect_eq(intern(1, 0), &tc_empty_string);
}

/* Offers `count` texts twice, and returns how many were pooled. */
static uint32_t expect_the_same_answers_again(uint32_t count, size_t size)
{
    static const tc_string *answers[TC_MAX_SYMBOLS + 1000];
    uint32_t pooled = 0;
    for (uint32_t i = 0; i < count; i++) {
        answers[i] = intern(i, size);
        pooled += answers[i] != NULL;
    }
    for (uint32_t i = 0; i < count; i++) {
        cr_assert_eq(intern(i, size), answers[i]);
        cr_assert(!answers[i] || tc_symbols_string(&symbols, answers[i]->symbol) == answers[i]);
    }
    return pooled;
}

Test(symbols, a_pool_that_is_out_of_numbers_keeps_what_it_has)
{
    cr_expect_eq(expect_the_same_answers_again(TC_MAX_SYMBOLS + 1000, 4), TC_MAX_SYMBOLS - 1);
}

Test(symbols, a_few_texts_take_a_small_pool)
{
    cr_expect_eq(expect_the_same_answers_again(100, 4), 100);
    cr_expect_leq(symbols.capacity, 256);
}

Test(symbols, a_pool_that_is_out_of_room_keeps_what_it_has)
{
    const uint32_t offered = 500;
    const uint32_t pooled = expect_the_same_answers_again(offered, LONG_TEXT);
    cr_expect(pooled > 0 && pooled < offered, "%u were pooled", pooled);
}
