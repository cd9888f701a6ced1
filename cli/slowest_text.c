#include "cli/cells.h"
#include "cli/messages.h"
#include "cli/slowest_report.h"
#include "passes/analysis/arguments.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    BAR_WIDTH = 40,
    LEAST_CAUSES = 5, /* however few slices are asked for */
    MAX_ARGUMENTS_SIZE = 300,
};

#define INDENT "                       "

/* With every digit, in the largest unit that it fills. */
static cell exact_duration(uint64_t nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    unsigned unit = 0;
    for (uint64_t rest = nanoseconds; rest >= 1000 && unit + 1 < TC_COUNT_OF(units); rest /= 1000)
        unit++;
    cell shown;
    uint8_t *start = (uint8_t *)shown.text;
    uint8_t *end =
        unit ? tc_put_decimal(start, nanoseconds, 3 * unit) : tc_put_sum(start, nanoseconds);
    while (unit && end[-1] == '0')
        end--;
    end -= end[-1] == '.';
    memcpy(end, units[unit], strlen(units[unit]) + 1);
    return shown;
}

static cell id_option(const char *name, uint64_t id, int64_t stated)
{
    cell shown = {""};
    if (stated != 0 || id == 0)
        (void)snprintf(shown.text, sizeof shown.text, " --%s %" PRId64, name, stated);
    /* Filters take any other id of 64 bits to have no sign. */
    if (stated < 0 && !tc_is_small_negative(id))
        (void)snprintf(shown.text, sizeof shown.text, " --%s %" PRIu64, name, id);
    return shown;
}

cut_options options_to_cut(const tc_long_slice *slice)
{
    const tc_thread id = slice->event.record.thread;
    cut_options cut;
    /* The work of a span may be on any thread. */
    (void)snprintf(cut.text, sizeof cut.text, "--begin %.24s --for %.24s%.32s%.32s",
                   moment(slice->start).text,
                   exact_duration(slice->duration ? slice->duration : 1).text,
                   id_option("pid", id.pid, tc_stated_pid(id)).text,
                   slice->is_async ? "" : id_option("tid", id.tid, tc_stated_tid(id)).text);
    return cut;
}

static bool print_arguments(const tc_record *event)
{
    tc_buffer text = {0};
    bool replaced = false;
    const bool is_formatted = tc_format_arguments(event, &text, &replaced) == TC_OK;
    if (is_formatted && text.size > strlen("{}")) {
        const size_t size = tc_shorten(tc_buffer_bytes(&text), MAX_ARGUMENTS_SIZE).size;
        const uint8_t *end = tc_blank_controls(text.data, text.data + size, &replaced);
        printf(INDENT "%.*s%s\n", (int)(end - text.data), (const char *)text.data,
               size < text.size ? "..." : "");
    }
    tc_buffer_free(&text);
    return is_formatted;
}

static bool print_slice(const tc_long_slice *slice)
{
    printf("%10s %10s  %s%s%s", duration(slice->duration).text, duration(slice->self).text,
           name_or(slice->event.record.name, "(none)").text, slice->is_async ? " (async)" : "",
           slice->is_finished ? "" : " (never ends)");
    if (slice->process->size + slice->thread->size > 0)
        printf("  in %s / %s", name_or(slice->process, "-").text, name_or(slice->thread, "-").text);
    printf("\n" INDENT "%s\n", options_to_cut(slice).text);
    return print_arguments(&slice->event.record);
}

static void print_histogram(const tc_string *name, const tc_explanation *explanation)
{
    static const char full_bar[BAR_WIDTH + 1] = "########################################";
    const tc_percentiles *all = &explanation->percentiles;
    printf("\n%" PRIu64 " call%s of %s: p50 %s, p99 %s, max %s\n%10s %9s\n", all->count,
           plural(all->count), name_or(name, "(none)").text, duration(all->p50).text,
           duration(all->p99).text, duration(all->max).text, "from", "calls");
    const tc_bar *bars = explanation->bars;
    uint64_t most = 1;
    for (size_t i = 0; i < explanation->bar_count; i++)
        most = bars[i].count > most ? bars[i].count : most;
    /* Rounding up lets a single call show. */
    for (size_t i = 0; i < explanation->bar_count; i++)
        printf("%10s %9" PRIu64 "%s%.*s\n", duration(bars[i].from).text, bars[i].count,
               bars[i].count ? "  " : "",
               (int)(((tc_sum)bars[i].count * BAR_WIDTH + most - 1) / most), full_bar);
}

static void print_cause(const tc_cause *cause, const tc_call_group *groups)
{
    const uint64_t slow = groups[TC_SLOW].count;
    const uint64_t typical = groups[TC_TYPICAL].count;
    printf("%11s %10s %10s %11.1f %14.1f  %s\n", signed_duration(cause->excess).text,
           duration(tc_divide_rounding(cause->self[TC_SLOW], slow)).text,
           duration(tc_divide_rounding(cause->self[TC_TYPICAL], typical)).text,
           (double)cause->count[TC_SLOW] / (double)slow,
           (double)cause->count[TC_TYPICAL] / (double)typical,
           cause->name ? name_or(cause->name, "(none)").text : "(itself)");
}

static void print_causes(const tc_explanation *explanation, size_t top)
{
    const tc_call_group *slow = &explanation->groups[TC_SLOW];
    const tc_call_group *typical = &explanation->groups[TC_TYPICAL];
    const tc_cause *causes = TC_ITEMS(tc_cause, &explanation->causes);
    const size_t count = TC_ITEM_COUNT(tc_cause, &explanation->causes);
    if (count == 0)
        return;
    printf("\nWhy: self time inside the %" PRIu64 " slowest (mean %s) and %" PRIu64
           " typical (mean %s), for each call\n",
           slow->count, duration(tc_divide_rounding(slow->time, slow->count)).text, typical->count,
           duration(tc_divide_rounding(typical->time, typical->count)).text);
    printf("%11s %10s %10s %11s %14s  name\n", "extra", "slow", "typical", "slow calls",
           "typical calls");
    for (size_t i = 0; i < count && i < top; i++)
        print_cause(&causes[i], explanation->groups);
}

bool print_slowest(const tc_slowest *slowest, const options *given)
{
    const tc_longest *longest = &slowest->longest;
    const size_t count = TC_ITEM_COUNT(tc_long_slice, &longest->slices);
    printf("%s: the %zu longest of %" PRIu64 " slice%s\n", input_name(given->operands[0]).text,
           count, longest->picked_count, plural(longest->picked_count));
    if (count > 0)
        printf("%10s %10s  name, the options that cut it out, and arguments\n", "duration", "self");
    for (size_t i = 0; i < count; i++) {
        if (!print_slice(&TC_ITEMS(tc_long_slice, &longest->slices)[i]))
            return false;
    }
    if (slowest->is_explained && slowest->explanation.percentiles.count > 1) {
        print_histogram(longest->name, &slowest->explanation);
        print_causes(&slowest->explanation,
                     top_of(given) > LEAST_CAUSES ? top_of(given) : LEAST_CAUSES);
    }
    return true;
}
