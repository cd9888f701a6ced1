/* Whatever damage costs events gives a finding, in every input format. docs/reliability.md lists
 * the exceptions, and the damage here stays clear of them. */
#include "tests/support/compressed.h"
#include "tests/support/random.h"
#include "tests/support/trace.h"
#include "tests/support/trial.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

enum {
    EVENTS = 120,
    ROUNDS = 30,
    PACKED_ROUNDS = 5,
    SECTOR = 512,
    MIN_RUN = 64,
    DATE_SIZE = 12,
    FIRST_NUMBER = 1000,
};

/* In `event`, each @ stands for the event's number, of four digits, and ' for ". */
typedef struct layout {
    const char *start;
    const char *event;
    const char *between;
    const char *end;
} layout;

typedef struct span {
    size_t offset;
    size_t size;
} span;

static tc_buffer whole;
static tc_buffer packed;
static tc_buffer damaged;
static tc_outcome got;
static uint64_t seed;

static void free_buffers(void)
{
    tc_buffer_free(&whole);
    tc_buffer_free(&packed);
    tc_buffer_free(&damaged);
    tc_outcome_free(&got);
}

TestSuite(sweep, .fini = free_buffers);

static void append_filled_in(const char *text, unsigned number)
{
    for (; *text; text++) {
        char piece[16] = {*text == '\'' ? '"' : *text};
        if (*text == '@')
            (void)snprintf(piece, sizeof piece, "%u", number);
        cr_assert_eq(tc_buffer_append(&whole, piece, strlen(piece)), TC_OK);
    }
}

static void start_from(const tc_buffer *original)
{
    damaged.size = 0;
    cr_assert_eq(tc_buffer_append(&damaged, original->data, original->size), TC_OK);
}

static span zero_a_sector(void)
{
    const size_t offset = tc_random_below(&seed, damaged.size) / SECTOR * SECTOR;
    const span s = {offset, damaged.size - offset < SECTOR ? damaged.size - offset : SECTOR};
    memset(damaged.data + s.offset, 0, s.size);
    return s;
}

static span zero_the_tail(void)
{
    const size_t size = MIN_RUN + 8 + tc_random_below(&seed, damaged.size / 2);
    memset(damaged.data + damaged.size - size, 0, size);
    return (span){damaged.size - size, size};
}

static span overwrite_a_run(void)
{
    const size_t size = MIN_RUN + tc_random_below(&seed, 3 * (size_t)MIN_RUN);
    const span s = {tc_random_below(&seed, damaged.size - size), size};
    for (size_t i = 0; i < size; i++)
        damaged.data[s.offset + i] = (uint8_t)tc_random(&seed);
    return s;
}

/* The line keeps some of its text, a date and the digit after it, and its end. */
static span cut_a_line(void)
{
    size_t offset = 1 + tc_random_below(&seed, damaged.size - 1);
    while (offset < damaged.size && damaged.data[offset - 1] <= ' ')
        offset++;
    for (size_t kept = 1; kept < DATE_SIZE && kept <= offset; kept++) {
        if (strncmp((const char *)damaged.data + offset - kept, "2026-", 5) == 0)
            offset += DATE_SIZE - kept;
    }
    const uint8_t *end = memchr(damaged.data + offset, '\n', damaged.size - offset);
    const size_t size = end ? (size_t)(end - damaged.data) - offset : 0;
    memmove(damaged.data + offset, damaged.data + offset + size, damaged.size - offset - size);
    damaged.size -= size;
    return (span){offset, size};
}

static size_t count_events(const tc_buffer *trace)
{
    size_t count = 0;
    tc_try_reading(&got, trace, (tc_trial){0});
    for (size_t i = 0; i < tc_seen_count(&got); i++)
        count += (TC_KIND(tc_seen_at(&got, i)->kind) & TC_TIMED_KINDS) != 0;
    return count;
}

/* What makes `check --strict` fail. */
static bool is_reported(void)
{
    return tc_count_findings(&got, TC_DAMAGE) + tc_count_findings(&got, TC_QUIRK) > 0;
}

/* A damaged start may hide the format, or claim a zstd window past the limit. */
static bool is_refused(void)
{
    tc_try(&got, tc_buffer_bytes(&damaged), (tc_trial){0});
    cr_expect(got.status == TC_OK || got.status == TC_ERR_FORMAT || got.status == TC_ERR_LIMIT);
    return got.status != TC_OK;
}

/* With `is_local`, damage past the start costs about the events that it touches. */
static void sweep(const tc_buffer *original, span (*damage)(void), const char *how, bool is_local)
{
    const bool is_packed = original == &packed;
    const size_t event_size = original->size / EVENTS;
    unsigned losses = 0;
    for (unsigned round = 0; round < (is_packed ? PACKED_ROUNDS : ROUNDS); round++) {
        start_from(original);
        const span s = damage();
        const bool is_near_start = is_packed || s.offset < 2 * (size_t)SECTOR;
        const bool refused = is_near_start && is_refused();
        const size_t count = refused ? 0 : count_events(&damaged);
        const size_t lost = count < EVENTS ? EVENTS - count : 0;
        losses += lost > 0;
        cr_expect(lost == 0 || refused || is_reported(),
                  "%s of %zu bytes at %zu loses %zu events in silence", how, s.size, s.offset,
                  lost);
        cr_expect(!is_local || is_near_start || lost <= s.size * 5 / 4 / event_size + 2,
                  "%s of %zu bytes at %zu loses %zu events", how, s.size, s.offset, lost);
    }
    cr_expect(losses > 0 || damage == cut_a_line, "%s never lost an event", how);
}

static void sweep_bytes(const tc_buffer *original, bool is_local)
{
    cr_assert_eq(count_events(original), EVENTS);
    cr_assert_not(is_reported());
    sweep(original, zero_a_sector, "a zeroed sector", is_local);
    sweep(original, zero_the_tail, "a zeroed tail", is_local);
    sweep(original, overwrite_a_run, "garbage", is_local);
}

static void sweep_plain_and_compressed(bool is_local)
{
    sweep_bytes(&whole, is_local);
    for (tc_compression kind = TC_GZIP; kind <= TC_ZSTD; kind++) {
        packed.size = 0;
        tc_append_compressed(&packed, kind, tc_buffer_bytes(&whole), SECTOR / 2);
        sweep_bytes(&packed, false);
    }
}

static void sweep_text(layout text)
{
    append_filled_in(text.start, 0);
    for (unsigned i = 0; i < EVENTS; i++) {
        append_filled_in(i > 0 && text.between ? text.between : "", 0);
        append_filled_in(text.event, FIRST_NUMBER + i);
    }
    append_filled_in(text.end ? text.end : "", 0);
    sweep_plain_and_compressed(true);
    if (memchr(whole.data, '\n', whole.size))
        sweep(&whole, cut_a_line, "a cut", true);
}

static void make_fxt(void)
{
    tc_start_trace(&whole);
    tc_append_string_slot(&whole, 1, "in a slot");
    for (uint64_t i = 0; i < EVENTS; i++) {
        const tc_test_arg *args = TC_ARGS(TC_NUMBER_ARG("n", TC_ARG_INT64, i % 3),
                                          TC_TEXT_ARG("s", TC_ARG_STRING, "some text"));
        TC_APPEND(&whole, TC_INSTANT, UINT64_C(5000000000) + 100 * i, .name = "spelled out",
                  .name_slot = i % 2, .args = args);
    }
}

Test(sweep, fxt)
{
    make_fxt();
    sweep_plain_and_compressed(true);
}

Test(sweep, perfetto)
{
    make_fxt();
    tc_try_converting(&got, &whole, (tc_trial){.to = "perfetto"});
    tc_buffer_swap(&whole, &got.output);
    sweep_plain_and_compressed(false);
}

#define LONG_TEXT                                                                                  \
    "text so long that damage often starts in one event and ends in the next, which is @"
#define JSON_EVENT                                                                                 \
    "{'ph':'i','name':'" LONG_TEXT "','pid':1,'tid':2,'ts':@,'args':{'d':[[8,@],[]]}}"

Test(sweep, json_with_an_event_to_a_line)
{
    sweep_text((layout){"{'traceEvents':[\n", JSON_EVENT, ",\n", "\n],'z':1}\n"});
}

Test(sweep, json_on_one_line)
{
    sweep_text((layout){"[", JSON_EVENT, ",", "]"});
}

Test(sweep, json_lines)
{
    sweep_text((layout){"", "{'stack':[1,2,3],'name':'" LONG_TEXT "','ts':@,'ph':'i'}\n", "", ""});
}

Test(sweep, json_pretty)
{
    sweep_text((layout){"{\n 'traceEvents': [\n",
                        "  {\n   'args': {\n    'd': [\n     8,\n     [1, @]\n    ]\n   },\n"
                        "   'name': '" LONG_TEXT "',\n   'ph': 'i', 'ts': @\n  }",
                        ",\n", "\n ]\n}\n"});
}

#define FTRACE_LINE                                                                                \
    "  app-7  (  7) [000] d..2  5.00@: sched_waking: comm=worker pid=@ prio=120 target_cpu=001"

Test(sweep, json_with_ftrace_text)
{
    sweep_text((layout){"{'traceEvents':[],'systemTraceEvents':'", FTRACE_LINE "\\n", "", "'}"});
}

Test(sweep, json_with_samples)
{
    append_filled_in("{'traceEvents':[],'stackFrames':{'1':{'name':'f'}},'samples':[\n", 0);
    for (unsigned i = 0; i < EVENTS; i++)
        append_filled_in("{'name':'" LONG_TEXT "','ts':@,'tid':2,'stack':[1,1]},\n", i);
    append_filled_in("]}\n", 0);
    sweep_plain_and_compressed(false);
    sweep(&whole, cut_a_line, "a cut", false);
}

Test(sweep, ftrace_text)
{
    sweep_text((layout){"# tracer: nop\n#\n", FTRACE_LINE "\n", "", ""});
}

Test(sweep, ftrace_markers)
{
    sweep_text((layout){"# tracer: nop\n",
                        " app-7 [000] ...1 5.00@: tracing_mark_write: I|7|" LONG_TEXT "\n", "",
                        ""});
}

#define LOG_ENTRY(space)                                                                           \
    "{" space "'eventType':'signpostEvent'," space "'signpostID':1," space "'threadID':7," space   \
    "'signpostType':'event'," space "'timestamp':'2026-03-01 09:30:00.00@+0100'," space            \
    "'machTimestamp':@000," space "'signpostName':'n'," space "'eventMessage':'" LONG_TEXT         \
    "'," space "'processID':7"

Test(sweep, log_ndjson)
{
    sweep_text((layout){"", LOG_ENTRY("") "}\n", "", ""});
}

Test(sweep, log_json)
{
    sweep_text((layout){"[", LOG_ENTRY("\n  ") "\n}", ",", "]\n"});
}

Test(sweep, log_text)
{
    sweep_text(
        (layout){"Timestamp                       Thread     Type        Activity             "
                 "PID    TTL\n",
                 "2026-03-01 09:30:00.00@+0100 0x2bc      Signpost    0x0                  70"
                 "     0    [spid 0x1, process, event] App: [org.example:load] n: " LONG_TEXT "\n",
                 "", ""});
}

#define COLUMN(name) "<col><mnemonic>" name "</mnemonic></col>"

Test(sweep, xctrace)
{
    sweep_text((layout){
        "<?xml version='1.0'?>\n<trace-query-result>\n<node><schema name='os-signpost'>" //
        COLUMN("time") COLUMN("event-type") COLUMN("name") COLUMN("thread")
            COLUMN("identifier") "</schema>",
        "<row><event-time id='@1'>@</event-time><event-type id='@2'>Event</event-type>"
        "<signpost-name id='@3'>" LONG_TEXT "</signpost-name><sentinel/><sentinel/></row>\n",
        "", "</node></trace-query-result>\n"});
}

Test(sweep, probes_of_dtrace)
{
    sweep_text((layout){"", "500000000@ 400 401 app400:work:tick " LONG_TEXT "\n", "", ""});
}

Test(sweep, probes_of_dtrace_in_json)
{
    sweep_text((layout){"{\n 'dtrace': {\n  'probes': [\n",
                        "   {\n    'timestamp': 500000000@,\n    'cpu': 0,\n    'id': 7,\n    "
                        "'provider': 'app',\n    'module': 'app',\n    'function': 'work',\n    "
                        "'name': 'tick',\n    'output': [{'value': '" LONG_TEXT "'}]\n   }",
                        ",\n", "\n  ]\n }\n}\n"});
}

Test(sweep, probes_of_bpftrace_in_json)
{
    sweep_text((layout){
        "{'type': 'attached_probes', 'data': {'probes': 1}}\n",
        "{'type': 'printf', 'data': '500000000@ 400 401 usdt:./app:app:tick " LONG_TEXT "\\n'}\n",
        "", ""});
}

Test(sweep, probes_of_perf)
{
    sweep_text((layout){"",
                        "  worker 400/401 [000]  5000.00000@: sdt_app:tick: (55d0c0de1000) arg1=@\n"
                        "\t    1000 work+0x10 (/opt/app)\n\n",
                        "", ""});
}

Test(sweep, samples_of_perf)
{
    sweep_text((layout){"",
                        "worker 400/401 [000]  5000.00000@:     250000 cpu-clock: \n"
                        "\t    1000 work+0x10 (/opt/app)\n\t    2000 main+0x10 (/opt/app)\n\n",
                        "", ""});
}

Test(sweep, folded_stacks)
{
    sweep_text((layout){"", "main;" LONG_TEXT ";leaf @\n", "", ""});
}

Test(sweep, speedscope)
{
    append_filled_in("{'shared':{'frames':[{'name':'f'}]},'profiles':[{'unit':'seconds','events':[",
                     0);
    for (unsigned i = 0; i < EVENTS / 2; i++)
        append_filled_in("{'type':'O','frame':0,'at':@},\n{'type':'C','frame':0,'at':@},\n", i);
    append_filled_in("]}]}\n", 0);
    sweep_plain_and_compressed(true);
}
