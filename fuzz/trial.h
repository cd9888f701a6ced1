/* One conversion in memory, with settings that the input chooses, and all that came of it. */
#ifndef TC_FUZZ_TRIAL_H
#define TC_FUZZ_TRIAL_H

#include "convert/convert.h"
#include "fuzz/choices.h"

enum {
    LONGEST_SHORT_READ = 17
};

/* Zeroed, these are the defaults. */
typedef struct trial_settings {
    tc_read_options reading;
    tc_write_options writing;
    size_t batch_size;
    size_t sort_memory;
    size_t longest_read; /* the source's reads take 1 to this many bytes in turn; 0 for any */
    bool can_restart;    /* instead, the source is one that can be read again */
} trial_settings;

typedef struct trial {
    tc_status status;
    tc_report report;
    tc_buffer output;
} trial;

trial_settings choose_settings(uint64_t *entropy);

const tc_output_format *output_format(const char *name);

/* Whether the content is recognised as a format other than `name`. Targets share their seeds, and
 * pass over those of the others. */
bool is_other_format(tc_bytes input, const char *name);
/* NULL if the content is recognised as `name`, so that recognising it is tested too. */
const tc_input_format *format_to_force(tc_bytes input, const char *name);

trial try_convert(tc_bytes input, const trial_settings *settings);
trial try_check(tc_bytes input, const trial_settings *settings);
void trial_free(trial *result);

uint64_t times_found(const trial *result, tc_finding finding);
bool same_findings(const trial *a, const trial *b);
bool same_output(const trial *a, const trial *b); /* and the same findings */
bool same_bytes(tc_bytes a, tc_bytes b);

static inline tc_bytes bytes_of(const tc_buffer *buffer)
{
    return (tc_bytes){buffer->data, buffer->size};
}

#endif
