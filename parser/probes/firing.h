/* One firing of a probe, as any layout gives it. Its text points into the input. */
#ifndef TC_PARSER_PROBES_FIRING_H
#define TC_PARSER_PROBES_FIRING_H

#include "core/limits.h"
#include "core/record.h"
#include "parser/text/numbers.h"

typedef enum probes_value_type {
    PROBES_UNTYPED, /* a number if it reads as one */
    PROBES_TEXT,
    PROBES_JSON,
} probes_value_type;

typedef struct probes_value {
    tc_bytes name; /* empty for the next of arg0, arg1... */
    tc_bytes text;
    probes_value_type type;
} probes_value;

typedef struct probes_firing {
    uint64_t offset;
    uint64_t line;
    int64_t time;
    tc_thread thread;
    bool has_time;
    bool has_pid;
    bool has_tid;
    bool is_time_rounded;
    bool has_distinct_layout; /* ordinary text is not likely to look like its line */
    tc_bytes thread_name;
    tc_bytes provider;
    tc_bytes function;
    tc_bytes name;
    tc_bytes cpu;
    tc_bytes stack;  /* a line for each frame */
    tc_bytes output; /* other text that it printed */
    size_t value_count;
    probes_value values[TC_MAX_PROBE_VALUES];
} probes_firing;

/* No clock that DTrace offers reads less, but for the first second after boot. */
enum {
    PROBES_LEAST_TIMESTAMP = 1000000000
};

TC_INLINE void probes_clear_firing(probes_firing *firing)
{
    memset(firing, 0, offsetof(probes_firing, values));
}

/* A firing as it was before a layout was tried on it. Values are only ever added. */
typedef struct probes_mark {
    uint8_t fields[offsetof(probes_firing, values)];
} probes_mark;

TC_INLINE probes_mark probes_mark_firing(const probes_firing *firing)
{
    probes_mark mark;
    memcpy(mark.fields, firing, sizeof mark.fields);
    return mark;
}

TC_INLINE void probes_restore_firing(probes_firing *firing, const probes_mark *mark)
{
    memcpy(firing, mark->fields, sizeof mark->fields);
}

/* Takes a word, with any blanks inside brackets, as in "-[View draw:rect:]" or "f(int, int)". */
tc_bytes probes_take_symbol(tc_bytes *rest);
/* Takes a word, with any blanks between double quotes. */
tc_bytes probes_take_value(tc_bytes *rest);

/* Each of these is false if the text is not what it should be. */
bool probes_set_time(probes_firing *firing, tc_bytes text, unsigned decimals);
bool probes_set_pid(probes_firing *firing, tc_bytes text);
bool probes_set_tid(probes_firing *firing, tc_bytes text);
/* Takes a probe as DTrace or bpftrace spells it, from "NAME" to "usdt:PATH:PROVIDER:NAME". */
bool probes_set_probe(probes_firing *firing, tc_bytes text);
/* Takes the "->" or "<-" of flow indentation, and the function after it. */
bool probes_set_arrow(probes_firing *firing, tc_bytes arrow, tc_bytes function);

/* A field as a value. It may be NAME=VALUE, and the value may be in double quotes. */
probes_value probes_value_of(tc_bytes field);
/* False if there is no room for it. */
bool probes_add_value(probes_firing *firing, probes_value value);
/* Adds each field of `text`. The last that has room takes the rest. */
void probes_add_fields(probes_firing *firing, tc_bytes text);
void probes_drop_values(probes_firing *firing, size_t count);

/* Makes the first value the time, if it could be DTrace's `timestamp`. */
bool probes_take_timestamp(probes_firing *firing);

#endif
