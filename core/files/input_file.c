#include "core/files/input_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static bool is_instruments_bundle(const char *path)
{
    static const char extension[] = ".trace";
    const size_t size = strlen(extension);
    size_t length = strlen(path);
    while (length > 0 && path[length - 1] == '/')
        length--;
    return length >= size && strncasecmp(path + length - size, extension, size) == 0;
}

static tc_status inspect(tc_context *context, const char *path, tc_input_file *input)
{
    if (fstat(input->fd, &input->identity) != 0)
        return tc_fail_system(context, TC_ERR_READ, "cannot read", errno);
    if (S_ISDIR(input->identity.st_mode) && is_instruments_bundle(path))
        return tc_fail(context, TC_ERR_FORMAT,
                       "is an Instruments bundle, which is not read; export its signposts "
                       "with " TC_XCTRACE_COMMAND);
    if (S_ISDIR(input->identity.st_mode))
        return tc_fail(context, TC_ERR_FORMAT, "is a directory, not a trace");
    if (isatty(input->fd))
        return tc_fail(context, TC_ERR_READ, "is a terminal; name a trace, or pipe one in");
    return TC_OK;
}

tc_status tc_open_input(tc_context *context, const char *path, tc_input_file *input)
{
    input->fd =
        strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    if (input->fd < 0)
        return tc_fail_system(context, TC_ERR_READ, "cannot open", errno);
    const tc_status status = inspect(context, path, input);
    if (status != TC_OK)
        tc_close_input(input);
    return status;
}

void tc_close_input(tc_input_file *input)
{
    (void)close(input->fd);
    input->fd = -1;
}

uint64_t tc_input_size(const tc_input_file *input)
{
    return S_ISREG(input->identity.st_mode) ? (uint64_t)input->identity.st_size : 0;
}
