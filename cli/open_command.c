#include "cli/commands.h"
#include "cli/merging.h"
#include "cli/open/browser.h"
#include "cli/open/landing.h"
#include "cli/open/page.h"
#include "cli/open/server.h"
#include "convert/format_names.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    TRACE_IN_MEMORY = 4 << 20,
    MAX_ORIGIN_SIZE = 512
};

#define DEFAULT_PATIENCE (INT64_C(10) * 60 * 1000 * 1000 * 1000)

static void warn_of_size(const viewer *to, const conversion *job)
{
    const bool is_whole = job->writing.selection == NULL;
    if (job->kept->size <= to->most_bytes && !(is_whole && job->event_count > to->most_events))
        return;
    say("warning: the trace is %s, and may be too large for the viewer; shrink it with --begin and "
        "--for, --slowest, --thread, --min-duration, --max-depth or --no-args",
        readable_size(job->kept->size).text);
}

static void announce(listener *l, const options *given)
{
    if (given->no_browser) {
        (void)puts(l->url);
        (void)flush_standard_output();
    } else {
        say("opening %s", l->url);
        start_browser(l->url);
    }
    if (given->no_browser && !given->quiet)
        say("to open it from another machine, first run there: ssh -L %u:127.0.0.1:%u HOST",
            l->port, l->port);
}

static bool deliver(listener *l, const viewer *to, const conversion *job, const char *page)
{
    char origin[MAX_ORIGIN_SIZE];
    (void)snprintf(origin, sizeof origin, "%.*s", origin_length(to->url), to->url);
    const site content = {page, to->trace_name, job->kept, to->fetches ? origin : NULL};
    announce(l, job->given);
    const serving_result result =
        serve(l, &content, job->given->timeout ? job->given->timeout : DEFAULT_PATIENCE);
    if (result == SERVING_TIMED_OUT)
        say("no browser fetched the trace in time; --timeout waits longer, --no-browser helps with "
            "another machine, and -o without `open` writes a file to drag into the viewer");
    return result == SERVING_DELIVERED;
}

static bool show(listener *l, const viewer *to, const conversion *job)
{
    tc_context context = {.threads = job->given->jobs, .sort_memory = job->given->sort_memory};
    job->kept->context = &context;
    tc_buffer page = {0};
    route landing = {""};
    tc_status status = to->fetches ? TC_OK : find_landing(job->kept, job->given, &landing);
    if (status == TC_OK)
        status =
            make_page(to, inputs_name(job->inputs, job->input_count).text, landing.text, &page);
    if (status != TC_OK)
        say("%s", context.failed ? printable(context.error.message).text : "out of memory");
    const bool is_shown = status == TC_OK && deliver(l, to, job, (const char *)page.data);
    tc_buffer_free(&page);
    job->kept->context = NULL;
    tc_context_free(&context);
    return is_shown;
}

exit_status run_open(const options *given)
{
    viewer to;
    (void)find_viewer(given->viewer, &to);
    options own = *given;
    own.selection.frames_slowest = true;
    tc_spill trace = {.memory_limit = TRACE_IN_MEMORY};
    conversion job = {.given = &own,
                      .inputs = given->operands,
                      .input_count = given->operand_count,
                      .output = to.name,
                      .kept = &trace,
                      .writing = given->writing};
    job.writing.format = tc_format_by_name(to.format);
    if (!check_merge(&job))
        return STATUS_USAGE;
    /* A port that is taken should not cost a conversion. */
    listener l;
    if (!start_listening(given->port, &l))
        return STATUS_FAILED;

    exit_status result = run_conversion(&job, needs_merging(&job) ? merge_files : convert_file);
    if (result != STATUS_FAILED) {
        warn_of_size(&to, &job);
        result = show(&l, &to, &job) ? result : STATUS_FAILED;
    }
    stop_listening(&l);
    tc_spill_free(&trace);
    return result;
}
