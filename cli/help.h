/* The text of --help, made from the tables of commands, options and formats. */
#ifndef TC_CLI_HELP_H
#define TC_CLI_HELP_H

void print_help(void);

#endif
