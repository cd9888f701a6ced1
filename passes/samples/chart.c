#include "passes/samples/chart.h"

#include "core/limits.h"
#include "core/table.h"
#include "core/ticks.h"
#include "passes/analysis/weigher.h"
#include "passes/samples/survey.h"
#include "passes/sort/sort.h"

#include <stdlib.h>

/* How many times its own length a sample may last, to reach the next. */
enum {
    KNOWN_STRETCH = 2,
    GUESSED_STRETCH = 10,
};

typedef struct row {
    tc_key sampled;
    tc_thread thread;
    tc_buffer open; /* a hash of each frame, from the outermost */
    int64_t time;   /* of the latest sample */
    int64_t length;
    int64_t stretch;
    uint64_t next_offset;
} row;

typedef struct charter {
    tc_context *context;
    chart_survey *survey; /* NULL if only untimed samples are charted */
    tc_weigher weigher;
    tc_table rows;
    size_t open_count;
    size_t closed_rows;
} charter;

/* Sorting breaks ties by offset. */
static tc_record *add_edge(tc_batch *batch, row *r, tc_record_kind kind, int64_t time)
{
    tc_record *edge = tc_batch_push(batch);
    if (!edge)
        return NULL;
    tc_record_init(edge, kind);
    edge->time = time;
    edge->thread = r->thread;
    edge->offset = r->next_offset++;
    return edge;
}

static size_t depth_of(const row *r)
{
    return TC_ITEM_COUNT(uint64_t, &r->open);
}

static tc_status close_frames(charter *c, tc_batch *batch, row *r, size_t depth, int64_t time)
{
    for (; depth_of(r) > depth; r->open.size -= sizeof(uint64_t), c->open_count--) {
        if (!add_edge(batch, r, TC_END_SLICE, time))
            return TC_ERR_MEMORY;
    }
    return TC_OK;
}

/* V8 gives the line and column where a function starts, which tell anonymous ones apart. Other
 * lines change within a call. */
static uint64_t identity_of(const tc_arg *frame)
{
    if (!tc_arg_has_string(frame))
        return tc_hash_word(1, frame->value.u);
    const tc_site site = tc_unpack_site(frame->name);
    const uint64_t place =
        site.column ? tc_name_key(frame->name) : tc_hash_bytes(site.file.data, site.file.size);
    return tc_hash_word(tc_hash_word(0, place), tc_name_key(frame->value.string));
}

static tc_status open_frame(charter *c, tc_batch *batch, row *r, const tc_arg *frame)
{
    static const tc_string category = TC_STRING("sample");
    const uint64_t identity = identity_of(frame);
    if (++c->open_count > TC_MAX_OPEN_SLICES)
        return tc_fail_limit(c->context, r->next_offset, TC_MAX_OPEN_SLICES, "open slices");
    TC_TRY(tc_buffer_append(&r->open, &identity, sizeof identity));
    tc_record *begin = add_edge(batch, r, TC_BEGIN, r->time);
    if (!begin)
        return TC_ERR_MEMORY;
    tc_frame_name_room room;
    const tc_string *name = tc_function_of(frame, &room);
    begin->category = &category;
    begin->name = name == &room.name ? tc_batch_string(batch, name->bytes, name->size) : name;
    return begin->name ? tc_set_site_args(batch, begin, frame->name) : TC_ERR_MEMORY;
}

static tc_status move_to_stack(charter *c, tc_batch *batch, row *r, const tc_record *sample)
{
    const uint64_t *open = TC_ITEMS(uint64_t, &r->open);
    uint32_t left = tc_frame_count(sample);
    size_t depth = 0;
    if (sample->as.sample.lies_on_previous && left == 1 && depth_of(r) > 0)
        depth = depth_of(r) - (open[depth_of(r) - 1] == identity_of(sample->args));
    while (left > 0 && depth < depth_of(r) && open[depth] == identity_of(&sample->args[left - 1])) {
        depth++;
        left--;
    }
    TC_TRY(close_frames(c, batch, r, depth, r->time));
    while (left > 0)
        TC_TRY(open_frame(c, batch, r, &sample->args[--left]));
    return TC_OK;
}

static tc_status find_row(charter *c, tc_batch *batch, const tc_record *sample, row **found)
{
    if ((*found = tc_table_find(&c->rows, tc_thread_key(sample->thread))))
        return TC_OK;
    if (c->rows.count == TC_MAX_THREADS)
        return tc_fail_limit(c->context, sample->offset, TC_MAX_THREADS, "threads");
    if (!(*found = tc_table_add(&c->rows, tc_thread_key(sample->thread))))
        return TC_ERR_MEMORY;
    (*found)->thread = sample->thread;
    return c->survey ? chart_choose_thread(c->survey, batch, sample, &(*found)->thread) : TC_OK;
}

static int64_t end_of(const row *r)
{
    return tc_time_after(r->time, r->length);
}

static tc_status chart_sample(charter *c, tc_batch *batch, const tc_record *sample)
{
    const bool has_time = !sample->as.sample.has_no_time;
    uint64_t weight = 0;
    if (!tc_weigh(&c->weigher, sample, &weight) || (weight == 0 && !has_time))
        return TC_OK;
    if (!has_time && tc_report_tally(&c->context->report, TC_FOUND_NO_TIMES).count == 0)
        tc_found(c->context, TC_FOUND_NO_TIMES, TC_NOWHERE);
    row *r;
    TC_TRY(find_row(c, batch, sample, &r));
    const int64_t time = has_time ? sample->time : end_of(r);
    if (r->next_offset < sample->offset)
        r->next_offset = sample->offset;
    if ((tc_int128)time - r->time > (tc_int128)r->length * r->stretch)
        TC_TRY(close_frames(c, batch, r, 0, end_of(r)));
    const bool knows_length = !has_time || c->weigher.dimension.unit == TC_IN_NANOSECONDS;
    r->time = time;
    r->length = knows_length ? (int64_t)weight : chart_usual_interval(c->survey);
    r->stretch = knows_length ? KNOWN_STRETCH : GUESSED_STRETCH;
    return move_to_stack(c, batch, r, sample);
}

static bool is_charted(const charter *c, const tc_record *record)
{
    return record->kind == TC_BACKTRACE && (c->survey || record->as.sample.has_no_time);
}

static tc_status chart_job(void *state, tc_job *job)
{
    charter *c = state;
    job->scratch.size = 0;
    tc_batch_take_records(&job->batch, &job->scratch);
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_record, &job->scratch); i++) {
        const tc_record *record = &TC_ITEMS(tc_record, &job->scratch)[i];
        TC_TRY(is_charted(c, record) ? chart_sample(c, &job->batch, record)
                                     : tc_batch_add(&job->batch, record));
    }
    job->scratch.size = 0;
    return TC_OK;
}

static tc_status close_rows(void *state, tc_job *job)
{
    charter *c = state;
    if (c->closed_rows == c->rows.count)
        return TC_END;
    while (c->closed_rows < c->rows.count && tc_batch_has_room(&job->batch, 0)) {
        row *r = tc_table_at(&c->rows, c->closed_rows++);
        TC_TRY(close_frames(c, &job->batch, r, 0, end_of(r)));
    }
    return TC_OK;
}

static void destroy(void *state)
{
    charter *c = state;
    for (size_t i = 0; i < c->rows.count; i++)
        tc_buffer_free(&((row *)tc_table_at(&c->rows, i))->open);
    tc_table_free(&c->rows);
    free(c);
}

static tc_status add_charter(tc_pipeline *pipeline, chart_survey *survey)
{
    const charter initial = {.context = pipeline->context,
                             .survey = survey,
                             .weigher.context = pipeline->context,
                             .rows = TC_TABLE_OF(row)};
    const tc_stage stage = {
        .run = chart_job, .ordered = true, .drain = close_rows, .destroy = destroy};
    return tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial) ? TC_OK : TC_ERR_MEMORY;
}

tc_status tc_add_chart(tc_pipeline *pipeline)
{
    chart_survey *survey;
    TC_TRY(chart_add_survey(pipeline, &survey));
    TC_TRY(tc_add_sort(pipeline, TC_KIND(TC_BACKTRACE), NULL));
    return add_charter(pipeline, survey);
}

tc_status tc_add_chart_of_untimed(tc_pipeline *pipeline)
{
    return add_charter(pipeline, NULL);
}
