/* The command line, parsed. A new option is a function and a line in option_table.c. */
#ifndef TC_CLI_OPTIONS_H
#define TC_CLI_OPTIONS_H

#include "convert/convert.h"
#include "convert/diff.h"

/* The value of a --shift. */
typedef struct file_shift {
    const char *file; /* the whole value, which starts with the file's name */
    size_t file_length;
    int64_t time;
} file_shift;

typedef struct options {
    const struct command *command;
    const struct option_entry *current; /* the one being parsed */
    const char *fault;                  /* what its `set` found wrong, if it can say */
    uint64_t seen;                      /* a bit for each entry of option_table */
    char **operands;                    /* without the command's word */
    size_t operand_count;
    bool first_operand_is_file; /* it came after "--" */

    const char *output; /* NULL if not given */
    tc_read_options reading;
    tc_write_options writing; /* format and compression are set only by --to */
    tc_selection selection;
    tc_buffer globs;       /* which the selection points into */
    int64_t window_length; /* 0 if not given */
    tc_selection only;     /* its globs pick rows; without any, it is not to be used */
    tc_buffer only_globs;
    tc_buffer shifts; /* of file_shift */
    tc_alignment alignment;
    int64_t piece_duration;
    size_t piece_size;
    unsigned jobs;
    size_t sort_memory;
    size_t top;       /* 0 if not given */
    const char *rate; /* NULL if not given */
    tc_metric metric;
    tc_criteria criteria;
    const char *min_change; /* NULL if not given; its unit depends on the metric */
    bool has_vs;
    size_t before_count; /* of the operands before --vs */
    const char *viewer;  /* NULL if not given */
    uint16_t port;       /* 0 if not given */
    int64_t timeout;     /* likewise */
    bool no_browser;
    bool checks_timeline;
    bool strict;
    bool json;
    bool quiet;
    bool help;
    bool version;
} options;

typedef struct option_entry {
    const char *name;
    char letter;            /* 0 if it has no short form */
    unsigned commands;      /* the command_id of each that takes it */
    const char *value_name; /* NULL for a flag */
    const char *help;
    size_t flag; /* the offset of a flag's bool in `options` */
    /* Stores a value, or returns false if it is not what `expected` describes. */
    bool (*set)(options *given, const char *value);
    const char *expected;
    tc_filter_field field; /* of a glob */
    const char *heading;   /* in the help, for a group that starts here */
} option_entry;

enum {
    MAX_OPTIONS = 64
};

/* Ends with an entry that has no name. */
extern const option_entry option_table[];

/* Reorders `argv`, which `given` then points into. On wrong usage, says why and returns false. */
bool parse_options(int argc, char **argv, options *given);
/* Whatever parse_options() returned. */
void free_options(options *given);

/* Both are NULL if they would keep everything. */
const tc_selection *selection_of(const options *given);
const tc_selection *rows_of(const options *given);

/* How many rows a list for people has. */
size_t top_of(const options *given);

#endif
