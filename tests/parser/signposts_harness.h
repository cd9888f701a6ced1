/* Reads signposts from text, and judges the dump. */
#ifndef TC_TESTS_PARSER_SIGNPOSTS_HARNESS_H
#define TC_TESTS_PARSER_SIGNPOSTS_HARNESS_H

#include "tests/support/compressed.h"
#include "tests/support/trial.h"

#include <criterion/criterion.h>

/* The latest reading. Its output is the dump. */
extern tc_outcome signpost_got;

/* For a suite's .fini. */
void signpost_clean_up(void);

void signpost_append(tc_buffer *text, const char *format, ...) TC_PRINTF(2, 3);

/* Reads the input whole, and again in small reads and batches with little memory; both must give
 * the same. Fails the test unless that is TC_OK. */
void signpost_read_bytes(tc_bytes input, uint64_t tick_rate);
void signpost_read(const char *text);

/* Compares the events, each as "KIND NAME@NANOSECONDS", with "#ID" after an interval's ends. */
void signpost_expect_events(const char *expected);

void signpost_expect_in_dump(const char *part);
void signpost_expect_finding(tc_finding finding, uint64_t count, uint64_t first_line);
void signpost_expect_no_damage(void);
void signpost_expect_refusal(const char *text, const char *cause);

#endif
