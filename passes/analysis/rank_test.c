#include "passes/analysis/rank_test.h"

#include <math.h>

enum {
    MAX_EXACT_PAIRS = 900 /* so that the number of orders fits 64 bits */
};

/* The pairs in which the first side has the greater value, twice, and the tied pairs once. */
static uint64_t count_wins_twice(tc_observations a, tc_observations b)
{
    uint64_t wins = 0;
    size_t below = 0;
    size_t up_to = 0;
    for (size_t i = 0; i < a.count; i++) {
        while (below < b.count && b.values[below] < a.values[i])
            below++;
        while (up_to < b.count && b.values[up_to] <= a.values[i])
            up_to++;
        wins += below + up_to;
    }
    return wins;
}

/* The orders with each number of wins are the coefficients of a Gaussian binomial, which is the
 * product of (1 - q^(m + i)) / (1 - q^i) for i from 1 to n. */
static double exact_tail(size_t n, size_t m, size_t wins)
{
    uint64_t orders[MAX_EXACT_PAIRS / 2 + 2] = {1};
    double all = 1;
    for (size_t i = 1; i <= n; i++) {
        for (size_t k = wins; k >= m + i; k--)
            orders[k] -= orders[k - m - i];
        for (size_t k = i; k <= wins; k++)
            orders[k] += orders[k - i];
        all = all * (double)(m + i) / (double)i;
    }
    uint64_t tail = 0;
    for (size_t k = 0; k <= wins; k++)
        tail += orders[k];
    return (double)tail / all;
}

static double normal_tail(size_t n, size_t m, uint64_t wins)
{
    const double pairs = (double)n * (double)m;
    const double variance = pairs * (double)(n + m + 1) / 12;
    return erfc((pairs / 2 - (double)wins - 0.5) / sqrt(2 * variance)) / 2;
}

static double p_value(size_t n, size_t m, uint64_t wins)
{
    const double tail = (uint64_t)n * m <= MAX_EXACT_PAIRS ? exact_tail(n, m, (size_t)wins)
                                                           : normal_tail(n, m, wins);
    return tail < 0.5 ? 2 * tail : 1;
}

double tc_rank_test(tc_observations a, tc_observations b)
{
    const uint64_t wins = count_wins_twice(a, b);
    const uint64_t losses = 2 * (uint64_t)a.count * b.count - wins;
    return p_value(a.count, b.count, ((wins < losses ? wins : losses) + 1) / 2);
}

double tc_least_p_value(size_t a_count, size_t b_count)
{
    return p_value(a_count, b_count, 0);
}
