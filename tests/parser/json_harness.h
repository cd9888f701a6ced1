/* For tests of the JSON reader. All JSON here is written with ' in place of ". */
#ifndef TC_TESTS_PARSER_JSON_HARNESS_H
#define TC_TESTS_PARSER_JSON_HARNESS_H

#include "tests/support/compressed.h"
#include "tests/support/trial.h"

#define OWN "'pid':1,'tid':2"

typedef struct json_case {
    tc_buffer input;
    tc_outcome got;
} json_case;

void json_append(json_case *c, const char *text);
void json_repeat(json_case *c, const char *text, size_t count);

/* Converts `text`, or the input so far if that is NULL. The first fails the test unless that works
 * and gives valid JSON. */
void json_convert(json_case *c, const char *text);
void json_try(json_case *c, const char *text, tc_trial trial);

bool json_output_has(const json_case *c, const char *part);
void json_expect(const json_case *c, const char *part);

/* The output's events, with a newline between them in place of the comma. */
void json_expect_events(const json_case *c, const char *events);

/* Expects no other damage or quirk. */
void json_expect_finding(const json_case *c, tc_finding finding, uint64_t count, uint64_t line);

void json_case_free(json_case *c);

#endif
