#include "cli/messages.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

shown_name printable(const char *text)
{
    shown_name shown;
    const size_t size = strnlen(text, MAX_SHOWN_NAME);
    uint8_t *end = tc_put_printable((uint8_t *)shown.text, (tc_bytes){(const uint8_t *)text, size});
    (void)snprintf((char *)end, TC_SLACK, "%s", text[size] ? "..." : "");
    return shown;
}

shown_size readable_size(uint64_t bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 999.95; unit++)
        amount /= 1000;
    shown_size shown;
    (void)snprintf(shown.text, sizeof shown.text, "%.*f %s", unit > 0, amount, units[unit]);
    return shown;
}

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

TC_PRINTF(1, 0) static void say_and_end(const char *format, va_list values, const char *ending)
{
    (void)fputs("traceconv: ", stderr);
    (void)vfprintf(stderr, format, values);
    (void)fputs(ending, stderr);
}

void say(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    say_and_end(format, values, "\n");
    va_end(values);
}

bool usage_error(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    say_and_end(format, values, "\nTry 'traceconv --help'.\n");
    va_end(values);
    return false;
}

static bool note_write(bool succeeded)
{
    static bool has_failed;
    if (!succeeded && !has_failed && errno != EPIPE)
        say("standard output: cannot write: %s", strerror(errno));
    has_failed = has_failed || !succeeded;
    return !has_failed;
}

bool flush_standard_output(void)
{
    return note_write(fflush(stdout) == 0 && !ferror(stdout));
}

bool close_standard_output(void)
{
    return flush_standard_output() && note_write(fclose(stdout) == 0);
}

shown_name input_name(const char *path)
{
    return printable(strcmp(path, "-") == 0 ? "standard input" : path);
}

shown_name output_name(const char *path)
{
    return printable(strcmp(path, "-") == 0 ? "standard output" : path);
}

shown_name inputs_name(char *const *paths, size_t count)
{
    if (count == 1)
        return input_name(paths[0]);
    shown_name name;
    (void)snprintf(name.text, sizeof name.text, "%zu inputs", count);
    return name;
}
