#include "parser/format.h"

#include "parser/foreign.h"
#include "parser/ftrace/reader.h"
#include "parser/ftrace/survey.h"
#include "parser/fxt/reader.h"
#include "parser/json/reader.h"
#include "parser/perfetto/reader.h"
#include "parser/probes/reader.h"
#include "parser/profiles/readers.h"
#include "parser/signposts/log/reader.h"
#include "parser/signposts/xctrace/reader.h"

#include <string.h>

static const tc_input_format *const formats[] = {
    &tc_input_fxt,    &tc_input_log,        &tc_input_xctrace,    &tc_input_perf,
    &tc_input_probes, &tc_input_cpuprofile, &tc_input_speedscope, &tc_input_json,
    &tc_input_pprof,  &tc_input_perfetto,   &tc_input_ftrace,     &tc_input_folded};

const tc_input_format *tc_find_input_format(const char *name)
{
    for (size_t i = 0; i < TC_COUNT_OF(formats); i++) {
        if (strcmp(formats[i]->name, name) == 0)
            return formats[i];
    }
    return NULL;
}

static tc_status refuse(tc_context *context, const tc_input *input, tc_bytes start)
{
    const char *foreign = tc_describe_foreign_file(start);
    if (foreign)
        return tc_fail(context, TC_ERR_FORMAT, "%s", foreign);
    if (tc_report_has(&context->report, TC_DAMAGE) && start.size < TC_PROBE_SIZE)
        return tc_fail(context, TC_ERR_FORMAT,
                       "the compressed data is cut short or corrupt before any trace is in it");
    bool is_json = false;
    TC_TRY(tc_is_other_json(start, &is_json));
    if (is_json)
        return tc_fail(context, TC_ERR_FORMAT, "%s", tc_json_is_no_trace);
    if (start.size == 0)
        return tc_fail(context, TC_ERR_FORMAT, "the input is empty%s",
                       tc_input_compression(input) == TC_PLAIN ? "" : " once decompressed");
    return tc_fail(context, TC_ERR_FORMAT,
                   "not a trace in a known format; if its start is damaged, use --from fxt or "
                   "--from json, and for probes in a layout of your own, --columns");
}

/* The user's columns describe any text that does not say what it is. */
static tc_status prefer_columns(tc_bytes start, const tc_input_format **format)
{
    ftrace_form form = FTRACE_OTHER_INPUT;
    if (*format == &tc_input_ftrace)
        TC_TRY(ftrace_survey(start, &form));
    if (form == FTRACE_BARE_EVENTS || *format == &tc_input_folded || *format == &tc_input_perf ||
        (!*format && !tc_describe_foreign_file(start)))
        *format = &tc_input_probes;
    return TC_OK;
}

void tc_count_progress(tc_progress *progress, const tc_batch *batch)
{
    uint64_t events = 0;
    for (size_t i = 0; i < tc_batch_count(batch); i++)
        events += tc_has_time(&tc_batch_records(batch)[i]);
    progress->records += tc_batch_count(batch);
    progress->events += events;
}

tc_status tc_choose_input_format(tc_context *context, tc_input *input,
                                 const tc_read_options *options, const tc_input_format **format)
{
    tc_bytes start;
    TC_TRY(tc_input_peek(input, TC_PROBE_SIZE, &start));
    bool is_document = false;
    if (!options->format)
        TC_TRY(tc_is_json_document(start, &is_document));
    *format = is_document ? &tc_input_json : options->format;
    for (size_t i = 0; i < TC_COUNT_OF(formats) && !*format; i++) {
        bool matches = false;
        TC_TRY(formats[i]->probe(start, &matches));
        if (matches)
            *format = formats[i];
    }
    const bool may_grow = start.size < TC_PROBE_SIZE && !tc_input_has_ended(input);
    if (may_grow && (!*format || (*format)->has_no_signature || start.size < sizeof(uint64_t)))
        return TC_PAUSED;
    if (!options->format && options->columns)
        TC_TRY(prefer_columns(start, format));
    if (!*format && options->pair_count > 0 && !tc_describe_foreign_file(start))
        *format = &tc_input_probes;
    return *format && start.size > 0 ? TC_OK : refuse(context, input, start);
}
