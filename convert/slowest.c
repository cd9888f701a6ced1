#include "convert/slowest.h"

#include "convert/job.h"

static tc_status add_stages(tc_conversion *c, tc_slowest *slowest)
{
    tc_subject subject;
    TC_TRY(tc_add_subject(&c->pipeline, slowest->selection, c->format->properties, TC_SLICE_KINDS,
                          true, &subject));
    return tc_add_longest(&c->pipeline, subject, &slowest->longest);
}

tc_status tc_find_slowest(tc_context *context, tc_byte_source source,
                          const tc_read_options *reading, tc_slowest *slowest)
{
    tc_conversion c;
    tc_status status = tc_start(&c, context, source, reading);
    if (status == TC_OK)
        status = add_stages(&c, slowest);
    TC_TRY(tc_finish(&c, status));
    slowest->is_explained = slowest->longest.name != NULL;
    if (!slowest->is_explained)
        return TC_OK;
    return tc_conclude(context, tc_explain_calls(&slowest->longest.calls, &slowest->explanation));
}

void tc_slowest_free(tc_slowest *slowest)
{
    tc_longest_free(&slowest->longest);
    tc_buffer_free(&slowest->explanation.causes);
}
