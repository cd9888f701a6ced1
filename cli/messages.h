/* Lines on standard error, and the pieces of text that go into them. */
#ifndef TC_CLI_MESSAGES_H
#define TC_CLI_MESSAGES_H

#include "core/text.h"

enum {
    MAX_SHOWN_NAME = 4096
};

/* Returned by value, so that a call can be an argument of say(). */
typedef struct shown_name {
    char text[TC_TEXT_GROWTH * MAX_SHOWN_NAME + TC_SLACK];
} shown_name;

typedef struct shown_size {
    char text[16];
} shown_size;

/* Text from outside, such as a file name, escaped so that it stays on its line. */
shown_name printable(const char *text);

/* As in "512 B" and "1.5 MB". */
shown_size readable_size(uint64_t bytes);

/* What follows a noun that is counted. */
const char *plural(uint64_t count);

/* One line, after the program's name. */
void say(const char *format, ...) TC_PRINTF(1, 2);

/* Like say(), with a pointer to --help. Returns false. */
bool usage_error(const char *format, ...) TC_PRINTF(1, 2);

/* For what was printed to standard output. Both return false once any write has failed, and say
 * why the first time, unless it was a closed pipe. */
bool flush_standard_output(void);
bool close_standard_output(void);

/* What to call a file in messages, where "-" is a standard stream. */
shown_name input_name(const char *path);
shown_name output_name(const char *path);

/* The name of one input, or the number of several. */
shown_name inputs_name(char *const *paths, size_t count);

#endif
