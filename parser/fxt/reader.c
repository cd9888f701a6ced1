#include "parser/fxt/reader.h"

#include "parser/fxt/unwritten.h"
#include "parser/fxt/zeros.h"

#include <stdlib.h>

/* How much input one batch is made of. Its records and its output stay in a core's own cache. */
enum {
    BLOCK_SIZE = 64 << 10
};

enum {
    MIN_TIMED_SIZE = 2 * TC_WORD
};

/* What is still to come of a large record. */
typedef struct large_rest {
    uint64_t record_offset;
    uint64_t payload_size;
    uint64_t filler_size;
    tc_record_kind payload_kind;
    int64_t time;
} large_rest;

typedef struct reader {
    tc_context *context;
    tc_input *input;
    fxt_decoder decoder;
    fxt_judge judge;
    fxt_unwritten unwritten;
    bool tick_rate_is_given;
    size_t block_size;

    tc_batch *batch;
    size_t position;        /* in judge.window */
    uint64_t window_offset; /* in the input */
    tc_buffer carried;      /* what the last batch left of its window */
    bool needs_more;        /* the batch ends here, as the window is too short to go on */
    bool needs_lookahead;
    bool is_paused; /* a live source could not fill the window */

    large_rest large;
    uint64_t zeros_start; /* of the latest run of zero words */
    uint64_t zeros_end;
    bool is_lost; /* in damage, looking for the next record */
    tc_finding damage;
    int64_t recent_time;
    uint64_t timed_records;
} reader;

static tc_bytes unread(const reader *r)
{
    return (tc_bytes){r->judge.window.data + r->position, r->judge.window.size - r->position};
}

static uint64_t current_offset(const reader *r)
{
    return r->window_offset + r->position;
}

/* Adds the next `size` bytes as a record without fields. */
static tc_status take_piece(reader *r, tc_record_kind kind, size_t size, int64_t time)
{
    if (size == 0)
        return TC_OK;
    tc_string *payload = tc_arena_alloc(&r->batch->arena, sizeof *payload);
    if (!payload)
        return TC_ERR_MEMORY;
    *payload = (tc_string){.bytes = (const char *)unread(r).data, .size = (uint32_t)size};
    tc_record piece = tc_record_of(kind);
    piece.offset = current_offset(r);
    piece.time = time;
    piece.as.blob.payload = payload;
    r->position += size;
    return tc_batch_add(r->batch, &piece);
}

static tc_status read_large_rest(reader *r)
{
    large_rest *large = &r->large;
    const bool in_payload = large->payload_size > 0;
    uint64_t *left = in_payload ? &large->payload_size : &large->filler_size;
    const size_t size = *left < unread(r).size ? (size_t)*left : unread(r).size;
    *left -= size;
    return take_piece(r, in_payload ? large->payload_kind : TC_FILLER, size, large->time);
}

static bool follows_long_zeros(const reader *r)
{
    return r->zeros_end == current_offset(r) && r->zeros_end - r->zeros_start >= FXT_LONG_ZEROS;
}

static tc_status read_filler(reader *r)
{
    const bool was_long = follows_long_zeros(r);
    const uint64_t offset = current_offset(r);
    if (r->zeros_end != offset)
        r->zeros_start = offset;
    TC_TRY(take_piece(r, TC_FILLER, fxt_leading_zeros(unread(r)), 0));
    r->zeros_end = current_offset(r);
    if (!follows_long_zeros(r))
        return TC_OK;
    if (!was_long)
        tc_found(r->context, TC_FOUND_ZEROS, r->zeros_start);
    tc_report_add_amount(&r->context->report, TC_FOUND_ZEROS,
                         r->zeros_end - (was_long ? offset : r->zeros_start));
    return TC_OK;
}

static tc_status read_zeroed_record(reader *r, size_t size)
{
    tc_found(r->context, TC_FOUND_UNPARSED, current_offset(r));
    tc_report_add_amount(&r->context->report, TC_FOUND_UNPARSED, size);
    return take_piece(r, TC_UNPARSED, size, 0);
}

/* Skips to the next run of records, from `first_candidate` on. */
static tc_status read_damage(reader *r, size_t first_candidate, bool may_be_cut)
{
    const size_t run = fxt_find_run(&r->judge, first_candidate);
    const bool at_end = run == r->judge.window.size;
    if (r->judge.out_of_memory)
        return TC_ERR_MEMORY;
    if (!r->is_lost) {
        r->damage = may_be_cut && at_end ? TC_FOUND_CUT_RECORD : TC_FOUND_UNPARSED;
        tc_found(r->context, r->damage, current_offset(r));
    }
    tc_report_add_amount(&r->context->report, r->damage, run - r->position);
    r->is_lost = at_end || r->judge.starved;
    r->needs_more = r->needs_lookahead = r->is_lost;
    return take_piece(r, TC_UNPARSED, run - r->position, 0);
}

static void expect_large_rest(reader *r, const tc_record *record, size_t taken)
{
    const uint64_t size = fxt_record_size(tc_load_word(unread(r).data, r->judge.big_endian));
    const bool is_blob = record->kind != TC_UNKNOWN;
    const uint64_t payload_size = is_blob ? record->as.large.size : size - taken;
    r->large = (large_rest){.record_offset = record->offset,
                            .payload_size = payload_size,
                            .filler_size = size - taken - payload_size,
                            .payload_kind = is_blob ? TC_BLOB_PIECE : TC_UNKNOWN,
                            .time = record->time};
}

static void report_findings(reader *r, const tc_record *record)
{
    fxt_findings findings = r->decoder.findings;
    if (record->kind == TC_CLOCK && r->tick_rate_is_given && record->as.clock.ticks_per_second)
        findings |= FXT_FOUND(TC_FOUND_TICK_RATE_UNUSED);
    for (; findings; findings &= findings - 1)
        tc_found(r->context, (tc_finding)__builtin_ctzll(findings), record->offset);
}

/* Carries out what a record other than a plain event means for reading on. */
static tc_status apply_record(reader *r, tc_record *record, size_t taken)
{
    report_findings(r, record);
    if (record->kind == TC_BUFFER_FULL)
        record->time = r->recent_time;
    if (record->kind == TC_BLOB_EVENT || record->kind == TC_LARGE_BLOB ||
        record->kind == TC_UNKNOWN)
        expect_large_rest(r, record, taken);
    return fxt_providers_apply(r->decoder.providers, record, r->batch);
}

/* One remark serves the whole trace. */
static void note_missing_tick_rate(reader *r, uint64_t offset)
{
    if (!r->tick_rate_is_given &&
        tc_report_tally(&r->context->report, TC_FOUND_NO_TICK_RATE).count == 0)
        tc_found(r->context, TC_FOUND_NO_TICK_RATE, offset);
}

static void note_times(reader *r, const tc_record *records, size_t count)
{
    r->judge.recent = (fxt_recent_time){records[count - 1].fxt.ticks, true};
    r->recent_time = records[count - 1].time;
    r->timed_records += count;
    if (!r->decoder.providers->rate_is_stated)
        note_missing_tick_rate(r, records[0].offset);
}

/* Whether to accept a record that is not plainly sound. Sets needs_more if it is too soon to say.
 */
static bool judge_record(reader *r)
{
    const bool can_see_further = !r->judge.window_is_last && unread(r).size < FXT_LOOKAHEAD;
    if (r->decoder.findings & FXT_INCOMPLETE) {
        r->needs_more = can_see_further;
        r->needs_lookahead = r->position == 0;
        return false;
    }
    r->judge.starved = false;
    const bool is_trusted = fxt_trust_record(&r->judge, r->position);
    r->needs_more = r->needs_lookahead = r->judge.starved && can_see_further;
    return is_trusted && !r->needs_more;
}

typedef enum verdict {
    ACCEPTED,
    FILLER,
    ZEROED,
    REFUSED, /* for good, unless needs_more is set */
} verdict;

static verdict verdict_on(reader *r, const tc_record *record, size_t taken)
{
    const fxt_findings findings = r->decoder.findings;
    if (unread(r).size >= TC_WORD && tc_load_word(unread(r).data, false) == 0)
        return FILLER;
    if (!(findings & (FXT_MALFORMED | FXT_INCOMPLETE))) {
        r->judge.starved = false;
        if (fxt_zeros_cut_record(&r->judge, r->position, taken, record, findings))
            return ZEROED;
        r->needs_more = r->needs_lookahead = r->judge.starved;
        if (r->needs_more ||
            (follows_long_zeros(r) && fxt_is_remnant(&r->judge, taken, record, findings)))
            return REFUSED;
        if (!(findings & FXT_ODDITIES) && fxt_time_fits(&r->judge.recent, record))
            return ACCEPTED;
    }
    return judge_record(r) ? ACCEPTED : REFUSED;
}

/* Deals with a record that was decoded into the batch's last place, but is no plain event. */
static tc_status settle_record(reader *r, tc_record *record, size_t taken)
{
    const fxt_findings findings = r->decoder.findings;
    if (findings & FXT_NO_MEMORY)
        return TC_ERR_MEMORY;
    const verdict result = verdict_on(r, record, taken);
    if (r->judge.out_of_memory)
        return TC_ERR_MEMORY;
    if (result == ACCEPTED) {
        TC_TRY(apply_record(r, record, taken));
        if (fxt_has_ticks(record))
            note_times(r, record, 1);
        r->position += taken;
        return TC_OK;
    }
    r->batch->records.size -= sizeof *record;
    if (result == FILLER)
        return read_filler(r);
    if (result == ZEROED)
        return read_zeroed_record(r, taken);
    return r->needs_more ? TC_OK : read_damage(r, r->position + 1, findings & FXT_INCOMPLETE);
}

/* Only a stretch's last record can have zeros after it. That one is then settled on its own. */
static void hold_back_before_zeros(reader *r, fxt_stretch *stretch)
{
    const tc_bytes next = {stretch->bytes.data + stretch->size,
                           stretch->bytes.size - stretch->size};
    if (stretch->count == 0 || (next.size >= TC_WORD && tc_load_word(next.data, false) != 0))
        return;
    const size_t start = (size_t)(stretch->records[--stretch->count].offset - stretch->offset);
    stretch->has_odd_one = true;
    stretch->odd_one_size = stretch->size - start;
    stretch->size = start;
    r->decoder.findings = 0;
}

static bool batch_has_room(const reader *r)
{
    return r->position < r->block_size && r->position < r->judge.window.size &&
           r->decoder.text_size < TC_BATCH_TEXT;
}

/* Reads plain events, and the first record that is something else. */
static tc_status read_records(reader *r)
{
    const size_t unwritten =
        fxt_take_unwritten(&r->unwritten, unread(r), r->context, current_offset(r));
    if (unwritten > 0)
        return take_piece(r, TC_FILLER, unwritten, 0);
    const size_t end = r->block_size < r->judge.window.size ? r->block_size : r->judge.window.size;
    tc_buffer *records = &r->batch->records;
    TC_TRY(
        tc_buffer_reserve(records, ((end - r->position) / MIN_TIMED_SIZE + 1) * sizeof(tc_record)));
    fxt_stretch stretch = {.bytes = unread(r),
                           .limit =
                               fxt_limit_to_written(&r->unwritten, unread(r), end - r->position),
                           .offset = current_offset(r),
                           .recent_ticks = r->judge.recent.ticks,
                           .records = tc_batch_records(r->batch) + tc_batch_count(r->batch)};
    fxt_decode_stretch(&r->decoder, &stretch);
    hold_back_before_zeros(r, &stretch);
    if (stretch.count > 0)
        note_times(r, stretch.records, stretch.count);
    r->position += stretch.size;
    records->size += (stretch.count + stretch.has_odd_one) * sizeof(tc_record);
    return stretch.has_odd_one
               ? settle_record(r, &stretch.records[stretch.count], stretch.odd_one_size)
               : TC_OK;
}

static bool is_in_large_record(const reader *r)
{
    return r->large.payload_size > 0 || r->large.filler_size > 0;
}

static tc_status read_window(reader *r)
{
    while (batch_has_room(r) && !r->needs_more) {
        if (is_in_large_record(r))
            TC_TRY(read_large_rest(r));
        else if (r->is_lost)
            TC_TRY(read_damage(r, r->position, false));
        else
            TC_TRY(read_records(r));
    }
    return TC_OK;
}

/* Windows are always filled, so where batches end depends on the content alone. */
static tc_status fill_window(reader *r, tc_batch *batch)
{
    const size_t wanted = r->block_size + (r->needs_lookahead ? FXT_LOOKAHEAD : 0);
    tc_buffer *window = &batch->input;
    r->is_paused = false;
    TC_TRY(tc_buffer_reserve(window, 0));
    TC_TRY(tc_buffer_append(window, r->carried.data, r->carried.size));
    if (window->size < wanted && !r->judge.window_is_last) {
        size_t got = 0;
        const tc_status status = tc_input_append(r->input, window, wanted - window->size, &got);
        r->is_paused = status == TC_PAUSED;
        if (!r->is_paused)
            TC_TRY(status);
        r->judge.window_is_last = window->size < wanted && !r->is_paused;
    }
    memset(tc_buffer_end(window), 0, TC_SLACK);

    r->judge.window = (tc_bytes){window->data, window->size};
    r->batch = batch;
    r->position = 0;
    r->needs_more = r->needs_lookahead = false;
    r->decoder.arena = &batch->arena;
    r->decoder.text_size = 0;
    r->timed_records = 0;
    return TC_OK;
}

static tc_status read_batch(void *state, tc_job *job)
{
    reader *r = state;
    tc_batch *batch = &job->batch;
    TC_TRY(fill_window(r, batch));
    if (r->judge.window.size == 0 && !r->is_paused) {
        if (is_in_large_record(r)) {
            tc_found(r->context, TC_FOUND_CUT_RECORD, r->large.record_offset);
            tc_report_add_amount(&r->context->report, TC_FOUND_CUT_RECORD,
                                 r->window_offset - r->large.record_offset);
        }
        return TC_END;
    }
    TC_TRY(read_window(r));

    batch->source = (tc_bytes){r->judge.window.data, r->position};
    batch->source_offset = r->window_offset;
    batch->big_endian = r->judge.big_endian;
    r->window_offset += r->position;
    r->context->progress.records += tc_batch_count(batch);
    r->context->progress.events += r->timed_records;
    r->carried.size = 0;
    TC_TRY(tc_buffer_append(&r->carried, unread(r).data, unread(r).size));
    return r->is_paused && r->position == 0 ? TC_PAUSED : TC_OK;
}

typedef enum byte_order {
    NOT_FXT,
    LITTLE_ENDIAN_FXT,
    BIG_ENDIAN_FXT
} byte_order;

/* TC_PAUSED if more of `start` may come, and could change the answer. */
static tc_status detect_byte_order(tc_bytes start, bool may_grow, byte_order *order)
{
    fxt_judge judge = {.providers = fxt_providers_new(NULL, 0),
                       .window = start,
                       .window_is_last = start.size < TC_PROBE_SIZE && !may_grow};
    if (!judge.providers)
        return TC_ERR_MEMORY;
    *order = NOT_FXT;
    if (fxt_starts_with_records(&judge)) {
        *order = LITTLE_ENDIAN_FXT;
    } else {
        judge.big_endian = true;
        if (fxt_starts_with_records(&judge))
            *order = BIG_ENDIAN_FXT;
    }
    fxt_providers_free(judge.providers);
    tc_arena_free(&judge.scratch);
    if (judge.out_of_memory)
        return TC_ERR_MEMORY;
    return may_grow && judge.starved ? TC_PAUSED : TC_OK;
}

static bool starts_with_magic(tc_bytes start, bool big_endian)
{
    return start.size >= TC_WORD && tc_load_word(start.data, big_endian) == FXT_MAGIC;
}

static tc_status probe(tc_bytes start, bool *matches)
{
    byte_order order = NOT_FXT;
    TC_TRY(detect_byte_order(start, false, &order));
    *matches = order != NOT_FXT;
    return TC_OK;
}

static void destroy(void *state)
{
    reader *r = state;
    fxt_providers_free(r->decoder.providers);
    tc_arena_free(&r->judge.scratch);
    tc_buffer_free(&r->carried);
    free(r);
}

static tc_status add_reader(tc_pipeline *pipeline, tc_input *input, const tc_read_options *options)
{
    tc_context *context = pipeline->context;
    tc_bytes start;
    byte_order order = NOT_FXT;
    TC_TRY(tc_input_peek(input, TC_PROBE_SIZE, &start));
    const bool may_grow = start.size < TC_PROBE_SIZE && !tc_input_has_ended(input);
    const bool has_magic = starts_with_magic(start, false) || starts_with_magic(start, true);
    TC_TRY(detect_byte_order(start, may_grow && !has_magic, &order));
    const bool big_endian = order == BIG_ENDIAN_FXT;
    if (!starts_with_magic(start, big_endian))
        tc_found(context, TC_FOUND_NO_MAGIC, 0);

    reader *r = malloc(sizeof *r);
    if (!r)
        return TC_ERR_MEMORY;
    fxt_providers *providers = fxt_providers_new(context, options->tick_rate);
    *r = (reader){
        .context = context,
        .input = input,
        .decoder = {.providers = providers, .symbols = &context->symbols, .big_endian = big_endian},
        .judge = {.providers = providers, .big_endian = big_endian},
        .unwritten = {.big_endian = big_endian},
        .tick_rate_is_given = options->tick_rate != 0,
        .block_size = context->batch_size ? context->batch_size : BLOCK_SIZE,
    };
    tc_pipeline_add(pipeline, (tc_stage){.state = r, .drain = read_batch, .destroy = destroy});
    return providers ? TC_OK : TC_ERR_MEMORY;
}

const tc_input_format tc_input_fxt = {
    .name = "fxt", .properties = {.is_fxt = true}, .probe = probe, .add_reader = add_reader};
