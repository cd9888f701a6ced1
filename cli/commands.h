/* What the program can be asked to do. A new command is a function and a line in commands.c. */
#ifndef TC_CLI_COMMANDS_H
#define TC_CLI_COMMANDS_H

#include "cli/options.h"
#include "cli/outcome.h"

/* One bit each, so that an option can list the commands that take it. */
typedef enum command_id {
    COMMAND_CONVERT = 1 << 0,
    COMMAND_CHECK = 1 << 1,
    COMMAND_DUMP = 1 << 2,
    COMMAND_STATS = 1 << 3,
    COMMAND_SPLIT = 1 << 4,
    COMMAND_DIFF = 1 << 5,
    COMMAND_SLOWEST = 1 << 6,
    COMMAND_OPEN = 1 << 7,
} command_id;

typedef struct command {
    command_id id;
    const char *word; /* that selects it; NULL for the default command */
    const char *usage;
    const char *purpose;
    exit_status (*run)(const options *given);
} command;

/* The first is the default. Ends with an entry that has no function. */
extern const command commands[];

exit_status run_convert(const options *given);
exit_status run_open(const options *given);
exit_status run_check(const options *given);
exit_status run_dump(const options *given);
exit_status run_stats(const options *given);
exit_status run_split(const options *given);
exit_status run_diff(const options *given);
exit_status run_slowest(const options *given);

#endif
