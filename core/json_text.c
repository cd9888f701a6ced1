#include "core/json_text.h"

tc_bytes tc_ftrace_seconds(tc_bytes line)
{
    size_t start = 0; /* 0 outside a number that follows a space */
    bool has_point = false;
    for (size_t i = 0; i < line.size; i++) {
        const uint8_t byte = line.data[i];
        if (byte == ':' && start > 0 && has_point)
            return (tc_bytes){line.data + start, i - start};
        has_point = byte == '.' || (has_point && byte != ' ');
        if (byte != '.' && (byte < '0' || byte > '9'))
            start = byte == ' ' ? i + 1 : 0;
    }
    return (tc_bytes){line.data, 0};
}
