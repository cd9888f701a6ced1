/* Tells a mistyped command from the name of a file. */
#ifndef TC_CLI_SUGGESTION_H
#define TC_CLI_SUGGESTION_H

#include "cli/options.h"

/* If the first operand was meant as a command and is none, says so and returns true. */
bool refuse_unknown_command(const options *given);

#endif
