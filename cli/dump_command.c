#include "cli/commands.h"
#include "cli/conversion.h"
#include "convert/format_names.h"

exit_status run_dump(const options *given)
{
    if (given->operand_count > 1) {
        usage_error("dump takes one input");
        return STATUS_USAGE;
    }
    const char *output = given->output ? given->output : "-";
    conversion job = {
        .given = given,
        .inputs = given->operands,
        .input_count = 1,
        .output = output,
        .writing = {.format = &tc_output_dump, .compression = tc_compression_by_extension(output)},
    };
    return run_conversion(&job, convert_file);
}
