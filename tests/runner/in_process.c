/* Runs Criterion tests one after another in this process, and stops at the first failure.
 *
 * Criterion's own runner maps memory at addresses that ThreadSanitizer has reserved, and aborts.
 * So that build links this file, whose definitions take the place of the library's. */
#include <criterion/criterion.h>
#include <criterion/internal/ordered-set.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void criterion_internal_test_setup(void)
{
}

void criterion_internal_test_main(void (*fn)(void))
{
    fn();
}

void criterion_internal_test_teardown(void)
{
}

void cri_asserts_passed_incr(void)
{
}

void criterion_send_assert(struct criterion_assert_stats *stats)
{
    (void)fprintf(stderr, "%s:%u: %s\n", stats->file, stats->line, stats->message);
    _Exit(EXIT_FAILURE);
}

static void call_if_set(void (*hook)(void))
{
    if (hook)
        hook();
}

static void run_test(const struct criterion_suite *suite, const struct criterion_test *test)
{
    (void)fprintf(stderr, "%s/%s\n", suite->name, test->name);
    cr_assert_eq(test->data->kind_, CR_TEST_NORMAL, "this runner takes only plain tests");
    call_if_set(suite->data ? suite->data->init : NULL);
    call_if_set(test->data->init);
    test->test();
    call_if_set(test->data->fini);
    call_if_set(suite->data ? suite->data->fini : NULL);
}

static size_t run_suite(const struct criterion_suite_set *suite, const char *pattern)
{
    size_t count = 0;
    FOREACH_SET(const struct criterion_test *test, suite->tests)
    {
        if (!test->data->disabled && fnmatch(pattern, test->data->identifier_, 0) == 0) {
            run_test(&suite->suite, test);
            count++;
        }
    }
    return count;
}

int main(int argc, char **argv)
{
    const bool filtered = argc == 3 && strcmp(argv[1], "--filter") == 0;
    if (argc > 1 && !filtered) {
        (void)fprintf(stderr, "usage: %s [--filter PATTERN]\n", argv[0]);
        return EXIT_FAILURE;
    }
    struct criterion_test_set *tests = criterion_initialize();
    size_t count = 0;
    FOREACH_SET(const struct criterion_suite_set *suite, tests->suites)
    {
        if (suite->tests)
            count += run_suite(suite, filtered ? argv[2] : "*");
    }
    criterion_finalize(tests);
    (void)fprintf(stderr, "%zu tests passed\n", count);
    return count > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
