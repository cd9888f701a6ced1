#include "core/context.h"

#include "core/text_store.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Returns the error to describe, or NULL if an earlier failure holds it. */
static tc_error *claim_error(tc_context *context, tc_status status, uint64_t offset)
{
    if (atomic_exchange(&context->failed, true))
        return NULL;
    context->error.status = status;
    context->error.offset = offset;
    return &context->error;
}

TC_PRINTF(2, 0) static void describe(tc_error *error, const char *format, va_list values)
{
    if (error)
        (void)vsnprintf(error->message, sizeof error->message, format, values);
}

tc_status tc_fail(tc_context *context, tc_status status, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    describe(claim_error(context, status, 0), format, values);
    va_end(values);
    return status;
}

tc_status tc_fail_at(tc_context *context, tc_status status, uint64_t offset, const char *format,
                     ...)
{
    va_list values;
    va_start(values, format);
    describe(claim_error(context, status, offset), format, values);
    va_end(values);
    return status;
}

tc_status tc_fail_system(tc_context *context, tc_status status, const char *action,
                         int system_error)
{
    tc_error *error = claim_error(context, status, 0);
    if (!error)
        return status;
    char cause[96] = "unknown error";
    (void)strerror_r(system_error, cause, sizeof cause);
    (void)snprintf(error->message, sizeof error->message, "%s: %s", action, cause);
    error->system_error = system_error;
    return status;
}

TC_COLD tc_status tc_fail_limit(tc_context *context, uint64_t offset, size_t limit,
                                const char *things)
{
    return tc_fail_at(context, TC_ERR_LIMIT, offset, "over the limit of %zu %s", limit, things);
}

void tc_context_free(tc_context *context)
{
    tc_symbols_free(&context->symbols);
    tc_text_store_free(context->text_store);
    context->text_store = NULL;
    tc_buffer_free(&context->merged_ids);
}
