/* The samples that `perf script` prints: a header, and then frames from the innermost. */
#include "core/table.h"
#include "parser/profiles/line_reader.h"
#include "parser/profiles/perf_lines.h"
#include "parser/profiles/readers.h"
#include "parser/text/numbers.h"

enum {
    MAX_CACHED_LINES = 1 << 16
};

/* The same lines come again and again, so each is taken apart once. */
typedef struct cached_line {
    tc_key hash_and_size;
    profile_frame frame;
    bool has_parentheses;
} cached_line;

typedef struct named_thread {
    tc_key id;
    uint64_t name;
} named_thread;

typedef enum place {
    BETWEEN_SAMPLES,
    IN_SAMPLE,
    IN_OTHER_LINES, /* whose frames belong to no sample */
} place;

typedef struct reader {
    profile_line_reader base;
    tc_table lines;
    tc_table threads;
    tc_table made_up_tids; /* by the thread's name */
    place place;
    tc_record sample;
    tc_arg weight;
    bool has_frame_of_header; /* which a call chain replaces */
    bool has_parentheses;     /* the latest frame had them */
    bool has_samples;
} reader;

static tc_status finish_sample(reader *r)
{
    const bool is_under_way = r->place == IN_SAMPLE;
    r->place = BETWEEN_SAMPLES;
    if (!is_under_way)
        return TC_OK;
    r->has_samples = true;
    if (r->weight.name)
        TC_TRY(profile_add_weight(&r->base.builder, r->weight.name, r->weight.value.i));
    return profile_finish_sample(&r->base.builder, &r->sample);
}

static tc_status get_thread(reader *r, tc_table *table, tc_key key, void **entry)
{
    *entry = tc_table_get(table, key);
    if (!*entry)
        return TC_ERR_MEMORY;
    return table->count <= TC_MAX_THREADS ? TC_OK
                                          : tc_fail_limit(r->base.builder.context, r->sample.offset,
                                                          TC_MAX_THREADS, "threads");
}

/* A thread whose process is not given is one of its own. */
static tc_status set_thread(reader *r, const perf_header *header)
{
    tc_record *sample = &r->sample;
    TC_TRY(profile_make_name(&r->base.builder, header->thread_name, PROFILE_FOR_SAMPLE,
                             &sample->name));
    const uint64_t name = tc_name_key(sample->name);
    void *entry;
    sample->thread = header->thread;
    if (!header->has_tid) {
        TC_TRY(get_thread(r, &r->made_up_tids, tc_word_key(name), &entry));
        sample->thread.tid = TC_MADE_UP_ID(tc_table_index_of(&r->made_up_tids, entry) + 1);
    }
    if (sample->thread.pid == TC_NO_PID)
        sample->thread.pid = sample->thread.tid;
    TC_TRY(get_thread(r, &r->threads, tc_thread_key(sample->thread), &entry));
    named_thread *thread = entry;
    if (thread->name == name)
        return TC_OK;
    thread->name = name;
    return profile_add_name(&r->base.builder, TC_OBJECT_THREAD, sample->thread, sample->name);
}

static tc_status set_weight(reader *r, const perf_header *header)
{
    const bool is_clock =
        tc_starts_with(header->event, "cpu-clock") || tc_starts_with(header->event, "task-clock");
    r->weight = (tc_arg){.value.i = header->has_period ? header->period : 1};
    if (header->event.size == 0 && !header->has_period)
        return TC_OK;
    return profile_make_type(&r->base.builder,
                             header->event.size ? header->event : tc_text_of("period"),
                             tc_text_of(is_clock && header->has_period ? "nanoseconds" : "count"),
                             PROFILE_FOR_SAMPLE, &r->weight.name);
}

TC_INLINE tc_status add_frame(reader *r, profile_frame frame, bool has_parentheses)
{
    profile_builder *b = &r->base.builder;
    if (TC_UNLIKELY(r->has_frame_of_header))
        b->args.size = 0;
    r->has_frame_of_header = false;
    r->has_parentheses = has_parentheses;
    return profile_add_frame(b, frame);
}

static tc_status add_new_frame(reader *r, const perf_frame *given, tc_key line)
{
    profile_builder *b = &r->base.builder;
    profile_frame frame;
    if (b->is_too_deep)
        return TC_OK;
    TC_TRY(profile_make_frame(b, given->function, given->site, PROFILE_FOR_SAMPLE, &frame));
    if (r->lines.count == MAX_CACHED_LINES)
        tc_table_free(&r->lines);
    if (line.second > 0 && !b->has_loose) {
        cached_line *cached = tc_table_add(&r->lines, line);
        if (!cached)
            return TC_ERR_MEMORY;
        *cached = (cached_line){line, frame, given->has_parentheses};
    }
    return add_frame(r, frame, given->has_parentheses);
}

static tc_status start_sample(reader *r, const perf_header *header)
{
    perf_frame frame;
    r->place = IN_SAMPLE;
    r->sample = tc_record_of(TC_BACKTRACE);
    r->sample.offset = r->base.builder.offset;
    r->sample.time = header->time;
    r->sample.as.sample.has_no_time = !header->has_time;
    r->has_frame_of_header = false;
    TC_TRY(set_thread(r, header));
    TC_TRY(set_weight(r, header));
    if (perf_is_tracepoint(header->event) || !perf_read_frame(header->rest, &frame))
        return TC_OK;
    TC_TRY(add_new_frame(r, &frame, (tc_key){0}));
    r->has_frame_of_header = true;
    return TC_OK;
}

static void take_notice(reader *r, tc_bytes line)
{
    profile_builder *b = &r->base.builder;
    uint64_t count = 0;
    r->place = IN_OTHER_LINES;
    if (!tc_contains(line, "PERF_RECORD_LOST") || !tc_parse_uint(tc_take_last_word(&line), &count))
        return;
    profile_found(b, TC_FOUND_DROPPED);
    tc_report_add_amount(&b->context->report, TC_FOUND_DROPPED, count);
}

static tc_status take_source_line(reader *r, tc_bytes line, bool *fits)
{
    profile_builder *b = &r->base.builder;
    if (r->place != IN_SAMPLE || b->args.size == 0)
        return TC_OK;
    tc_arg *frame = &TC_ITEMS(tc_arg, &b->args)[TC_ITEM_COUNT(tc_arg, &b->args) - 1];
    tc_site site = tc_unpack_site(frame->name);
    *fits = perf_read_source_line(line, &site);
    if (!*fits || b->is_too_deep)
        return TC_OK;
    TC_TRY(tc_pack_site(site, &b->scratch));
    b->text_size += b->scratch.size;
    return profile_make_name(b, tc_buffer_bytes(&b->scratch), PROFILE_FOR_SAMPLE, &frame->name);
}

/* A sample that has lost its outer frames would start from the wrong function. */
static tc_status take_broken_line(reader *r, const tc_line *line)
{
    profile_builder *b = &r->base.builder;
    const bool is_among_frames = r->place == IN_SAMPLE && !r->has_frame_of_header;
    profile_found(b, line->has_no_end ? TC_FOUND_CUT_RECORD : TC_FOUND_BAD_LINE);
    if (line->has_no_end)
        tc_report_add_amount(&b->context->report, TC_FOUND_CUT_RECORD, line->text.size);
    if (is_among_frames && !line->has_no_end && tc_is_whole_line(line))
        return TC_OK;
    if (is_among_frames)
        profile_drop_sample(b);
    else
        TC_TRY(finish_sample(r));
    r->place = IN_OTHER_LINES;
    return TC_OK;
}

static tc_status take_header(reader *r, const tc_line *line, const perf_header *header)
{
    perf_frame frame;
    const bool is_cut = line->has_no_end && r->has_parentheses &&
                        !(perf_read_frame(header->rest, &frame) && frame.has_parentheses);
    TC_TRY(finish_sample(r));
    return is_cut ? take_broken_line(r, line) : start_sample(r, header);
}

static tc_status take_frame(reader *r, const tc_line *line, const perf_frame *frame, tc_key key)
{
    if (r->place == IN_OTHER_LINES)
        return TC_OK;
    if (r->place == BETWEEN_SAMPLES ||
        (line->has_no_end && r->has_parentheses && !frame->has_parentheses))
        return take_broken_line(r, line);
    return add_new_frame(r, frame, key);
}

static tc_status take_new_line(reader *r, const tc_line *line, tc_key key)
{
    const tc_bytes text = line->text;
    perf_header header;
    perf_frame frame;
    if (!tc_is_whole_line(line))
        return take_broken_line(r, line);
    if (profile_is_blank(text))
        return finish_sample(r);
    const bool is_frame = perf_read_frame(text, &frame);
    if (is_frame && text.data[0] == '\t')
        return take_frame(r, line, &frame, key);
    const bool is_header = perf_read_header(text, &header);
    if (tc_starts_with(text, "#") && !(is_header && header.has_time && header.has_tid))
        return TC_OK;
    if (tc_starts_with(tc_trim_start(is_header ? header.rest : text), "PERF_RECORD_") ||
        tc_starts_with(header.event, "PERF_RECORD_")) {
        TC_TRY(finish_sample(r));
        take_notice(r, text);
        return TC_OK;
    }
    if (is_header && (perf_is_distinct(&header) || r->place == BETWEEN_SAMPLES))
        return take_header(r, line, &header);
    if (is_frame)
        return take_frame(r, line, &frame, key);
    bool fits = r->place == IN_OTHER_LINES && tc_count_blanks(text) > 0;
    TC_TRY(take_source_line(r, text, &fits));
    return fits ? TC_OK : take_broken_line(r, line);
}

static tc_status take_line(profile_line_reader *base, const tc_line *line)
{
    reader *r = (reader *)base;
    if (r->place != IN_SAMPLE || line->text.size == 0)
        return take_new_line(r, line, (tc_key){0});
    const tc_key key = {tc_hash_bytes(line->text.data, line->text.size), line->text.size};
    const cached_line *cached = tc_table_peek(&r->lines, key);
    return TC_LIKELY(cached) ? add_frame(r, cached->frame, cached->has_parentheses)
                             : take_new_line(r, line, key);
}

static tc_status start(profile_line_reader *base, tc_bytes first)
{
    reader *r = (reader *)base;
    (void)first;
    r->lines = TC_TABLE_OF(cached_line);
    r->threads = TC_TABLE_OF(named_thread);
    r->made_up_tids = TC_TABLE_OF(tc_key);
    return TC_OK;
}

static tc_status finish(profile_line_reader *base)
{
    reader *r = (reader *)base;
    TC_TRY(finish_sample(r));
    return r->has_samples ? TC_OK
                          : tc_fail(base->builder.context, TC_ERR_FORMAT,
                                    "no sample of `perf script` can be found in it");
}

static void release(profile_line_reader *base)
{
    reader *r = (reader *)base;
    tc_table_free(&r->lines);
    tc_table_free(&r->threads);
    tc_table_free(&r->made_up_tids);
}

static tc_status add_reader(tc_pipeline *pipeline, tc_input *input, const tc_read_options *options)
{
    static const profile_line_format format = {sizeof(reader), start, take_line, finish, release};
    (void)options;
    return profile_add_line_reader(pipeline, input, &format);
}

static tc_status probe(tc_bytes first, bool *matches)
{
    return tc_probe_text(first, perf_has_samples, matches);
}

const tc_input_format tc_input_perf = {.name = "perf",
                                       .properties.may_lack_times = true,
                                       .has_no_signature = true,
                                       .probe = probe,
                                       .add_reader = add_reader};
