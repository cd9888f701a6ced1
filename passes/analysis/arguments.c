#include "passes/analysis/arguments.h"

#include "core/json_values.h"

tc_status tc_format_arguments(const tc_record *slice, tc_buffer *text, bool *replaced)
{
    text->size = 0;
    TC_TRY(tc_buffer_reserve(text, ((size_t)slice->arg_count + 1) * JSON_ARG_ROOM +
                                       TC_TEXT_GROWTH * tc_text_size(slice)));
    uint8_t *to = TC_PUT(text->data, "{");
    for (uint32_t i = 0; i < slice->arg_count; i++) {
        const tc_arg *arg = &slice->args[i];
        if (arg->type > TC_ARG_THREAD_END_TIME)
            continue;
        to = TC_PUT(json_put_text(to, arg->name, replaced), ":");
        to = arg->type > TC_ARG_JSON ? tc_put_int(to, arg->value.i)
                                     : json_put_value(to, arg, replaced);
        to = TC_PUT(to, ",");
    }
    to = json_close_list(to, '}');
    *to = '\0';
    tc_buffer_end_at(text, to);
    return TC_OK;
}
