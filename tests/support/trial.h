/* Runs the library on a trace in memory, and keeps all that came of it. */
#ifndef TC_TESTS_SUPPORT_TRIAL_H
#define TC_TESTS_SUPPORT_TRIAL_H

#include "convert/split.h"

/* Zeroed settings are the defaults. */
typedef struct tc_trial {
    const char *from; /* an input format's name, or NULL to tell it by content */
    const char *to;   /* an output format's name, or NULL to check the input */
    const char *table;
    bool sort;
    bool stream;
    bool repair;
    bool no_rebase;
    tc_compression compression;
    uint64_t tick_rate;
    const char *columns;
    const char *pairs[3];
    const char *weight;
    bool charts_samples;
    unsigned threads;
    size_t batch_size;
    size_t sort_memory;
    size_t read_size; /* the most that one read gives */
    const tc_selection *selection;
    tc_bytes merge_with; /* a second input */
    int64_t split_every; /* with this or the next, all pieces go to the one output */
    uint64_t split_size;
    /* For tc_try_reading(): appends stages after the reader. */
    tc_status (*add_stages)(tc_pipeline *pipeline);
} tc_trial;

/* What is remembered of a record. The pieces of one run of bytes count as one record. */
typedef struct tc_seen {
    tc_record_kind kind;
    uint64_t offset;
    int64_t time;
    int64_t end; /* of a complete event */
    tc_thread thread;
    uint32_t lane;
    char name[32];    /* cut short if need be */
    uint64_t size;    /* of a run of bytes */
    uint64_t pieces;  /* how many records that run came in */
    uint64_t meaning; /* see tests/support/digest.h; for a run, the digest of its bytes */
    uint64_t spelling;
} tc_seen;

/* Zeroed, it is ready. Each trial replaces what it held. */
typedef struct tc_outcome {
    tc_status status;
    tc_error error;
    tc_tally findings[TC_FINDING_COUNT];
    tc_buffer output; /* followed by a zero byte */
    tc_buffer seen;   /* of tc_seen */
} tc_outcome;

tc_read_options tc_trial_reading(const tc_trial *trial);

/* Converts or checks, and leaves it to the caller to judge the status. */
void tc_try_streams(tc_outcome *outcome, tc_byte_source source, tc_byte_sink sink, tc_trial trial);
void tc_try(tc_outcome *outcome, tc_bytes input, tc_trial trial);

/* These two fail the test unless the status is TC_OK. The second fills outcome->seen. */
void tc_try_converting(tc_outcome *outcome, const tc_buffer *input, tc_trial trial);
void tc_try_reading(tc_outcome *outcome, const tc_buffer *input, tc_trial trial);

void tc_outcome_free(tc_outcome *outcome);

size_t tc_seen_count(const tc_outcome *outcome);
/* Fails the test if there are too few. */
const tc_seen *tc_seen_at(const tc_outcome *outcome, size_t index);
/* The record that was read at `offset`, or NULL. They must be in input order. */
const tc_seen *tc_seen_from(const tc_outcome *outcome, uint64_t offset);

/* How many findings there were of this severity. */
uint64_t tc_count_findings(const tc_outcome *outcome, tc_severity severity);

/* The key of the first finding whose tallies differ, or NULL. */
const char *tc_differing_finding(const tc_outcome *a, const tc_outcome *b);

#endif
