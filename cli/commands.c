#include "cli/commands.h"

const command commands[] = {
    {COMMAND_CONVERT, NULL, "IN... -o OUT", "convert a trace, or merge several", run_convert},
    {COMMAND_OPEN, "open", "open IN...", "show a trace in the browser", run_open},
    {COMMAND_CHECK, "check", "check IN...", "validate, and prove FXT's exact round trip",
     run_check},
    {COMMAND_DUMP, "dump", "dump IN", "print one line a record, with its offset", run_dump},
    {COMMAND_STATS, "stats", "stats IN...", "show what is in a trace, and where the time goes",
     run_stats},
    {COMMAND_SLOWEST, "slowest", "slowest IN", "list the longest slices, and say why", run_slowest},
    {COMMAND_DIFF, "diff", "diff BEFORE AFTER", "compare two runs, or two sets of runs", run_diff},
    {COMMAND_SPLIT, "split", "split IN -o OUT", "write pieces that each open alone", run_split},
    {0},
};
