/* Records of every kind beside their words, worked out from the format's table. */
#ifndef TC_TESTS_SUPPORT_SAMPLES_H
#define TC_TESTS_SUPPORT_SAMPLES_H

#include "core/record.h"

#define TC_TEXT(literal) (&(const tc_string)TC_STRING(literal))

/* The kinds that FXT has fields for. */
#define TC_FXT_KINDS                                                                               \
    ((TC_KIND(TC_UNKNOWN) - 1) &                                                                   \
     ~(TC_KIND(TC_COMPLETE_SPAN) | TC_KIND(TC_TRACK) | TC_KIND(TC_METADATA) |                      \
       TC_KIND(TC_DOCUMENT_KEY) | TC_KIND(TC_JSON_TEXT) | TC_KIND(TC_TIME_OFFSET)))

typedef struct tc_sample {
    const char *label;
    /* Words in hex, with "_" between their fields, and 'text', which is padded to a word. */
    const char *words;
    tc_record record;         /* NULL strings stand for empty ones */
    const tc_string *payload; /* that follows a large blob */
} tc_sample;

/* Ends with a NULL label. */
extern const tc_sample tc_samples[];

/* A magic record, and the slots that the samples use. */
extern const char tc_sample_prelude[];

/* Fails the test if there is none. */
const tc_sample *tc_find_sample(const char *label);

tc_record tc_sample_record(const tc_sample *sample);

/* Appends words written as in a sample, and returns their offset. */
size_t tc_append_spelled(tc_buffer *trace, const char *words, bool big_endian);

#endif
