#include "parser/fxt/framing.h"

#include "parser/fxt/unwritten.h"

enum {
    RUN_LENGTH = 3,      /* sound records that make a run */
    WEAK_RUN_LENGTH = 6, /* if any is far off in time or uses undefined slots */
    MAX_RUN_STEPS = 16,  /* with the odd records and filler among them */
    MAX_FOLLOWERS = 4,
    FEW_SPARE_BYTES = 32 * TC_WORD,
};

#define UNDEFINED_SLOTS                                                                            \
    (FXT_FOUND(TC_FOUND_UNDEFINED_STRING) | FXT_FOUND(TC_FOUND_UNDEFINED_THREAD))
#define UNREAD_ARGUMENTS (FXT_FOUND(TC_FOUND_BAD_ARGUMENT) | FXT_FOUND(TC_FOUND_UNKNOWN_ARGUMENT))

typedef enum shape {
    SOUND,
    ODD,
    FILLER,
    MALFORMED,
    CUT,    /* by the end of the input */
    HIDDEN, /* by the end of the window */
    END,    /* of the input */
} shape;

typedef struct candidate {
    shape shape;
    uint64_t start;
    uint64_t end; /* where its header says that the next record starts */
    fxt_findings findings;
    tc_record record; /* what it points to lasts until the next inspection */
} candidate;

static shape shape_past_window(fxt_judge *judge, uint64_t position)
{
    if (judge->window_is_last)
        return position == judge->window.size ? END : CUT;
    judge->starved = true;
    return HIDDEN;
}

/* One changed byte can make an event's header that of a clock or a slot, with its other fields as
 * reserved bits. To believe that would spoil all that follows. */
static bool overwrites_state(fxt_judge *judge, const tc_record *record)
{
    fxt_providers *providers = judge->providers;
    if (!judge->recent.is_set)
        return false;
    if (record->kind == TC_CLOCK)
        return record->as.clock.ticks_per_second != providers->rate.per_second;
    if (record->kind == TC_THREAD_SLOT)
        return fxt_thread_in(providers, record->fxt.thread_ref) != NULL;
    return record->kind == TC_STRING_SLOT && record->fxt.name_ref != 0 &&
           fxt_string_in(providers, record->fxt.name_ref) != NULL;
}

static shape shape_of(fxt_judge *judge, const candidate *c, uint64_t header)
{
    if (c->findings & FXT_NO_MEMORY)
        judge->out_of_memory = true;
    if (c->findings & (FXT_MALFORMED | FXT_NO_MEMORY))
        return MALFORMED;
    /* A large record can claim gigabytes, so one that cannot be seen whole must look right. */
    const bool is_large = fxt_get(header, FXT_TYPE) == FXT_LARGE;
    if (is_large && fxt_get(header, FXT_LARGE_RESERVED) && c->end - c->start > FXT_MAX_RECORD_SIZE)
        return MALFORMED;
    if (c->findings & FXT_INCOMPLETE)
        return shape_past_window(judge, c->start);
    if ((c->findings & FXT_FOUND(TC_FOUND_RESERVED_BITS)) && overwrites_state(judge, &c->record))
        return MALFORMED;
    return c->findings & FXT_ODDITIES ? ODD : SOUND;
}

static void inspect(fxt_judge *judge, uint64_t position, candidate *c)
{
    c->start = position;
    c->end = position + TC_WORD;
    c->record.kind = TC_UNPARSED;
    c->findings = 0;
    if (c->end > judge->window.size) {
        c->shape = shape_past_window(judge, position);
        return;
    }
    const tc_bytes bytes = {judge->window.data + position, judge->window.size - position};
    const uint64_t header = tc_load_word(bytes.data, judge->big_endian);
    if (header == 0 || fxt_is_unwritten_word(header)) {
        c->shape = FILLER;
        return;
    }
    tc_arena_reset(&judge->scratch);
    fxt_decoder decoder = {
        .providers = judge->providers, .arena = &judge->scratch, .big_endian = judge->big_endian};
    fxt_decode(&decoder, bytes, &c->record);
    c->end = position + fxt_record_size(header);
    c->findings = decoder.findings;
    c->shape = shape_of(judge, c, header);
}

/* Small arguments can look just like records of one word, such as a switch to provider 0. */
static bool can_start_run(fxt_judge *judge, const candidate *c)
{
    if (c->shape != SOUND)
        return false;
    if (c->record.kind == TC_PROVIDER_SECTION)
        return c->record.as.provider.id != 0 &&
               fxt_provider_is_known(judge->providers, c->record.as.provider.id);
    return c->end - c->start > TC_WORD || c->record.kind == TC_MAGIC;
}

/* Whether enough sound records follow from `c`, which is overwritten. */
static bool continues_as_run(fxt_judge *judge, candidate *c)
{
    unsigned sound = 0;
    bool is_weak = false;
    for (unsigned step = 0; step < MAX_RUN_STEPS; step++) {
        if (c->shape == SOUND) {
            is_weak |=
                (c->findings & UNDEFINED_SLOTS) || !fxt_time_fits(&judge->recent, &c->record);
            if (c->record.kind == TC_MAGIC || ++sound >= (is_weak ? WEAK_RUN_LENGTH : RUN_LENGTH))
                return true;
        } else if (c->shape != ODD && c->shape != FILLER) {
            break;
        }
        inspect(judge, c->end, c);
    }
    /* There is nothing further to judge by. */
    return c->shape != MALFORMED && c->shape != ODD && sound > (is_weak ? 1U : 0U);
}

static bool run_starts_at(fxt_judge *judge, uint64_t position)
{
    candidate c;
    inspect(judge, position, &c);
    return can_start_run(judge, &c) && continues_as_run(judge, &c);
}

static bool run_starts_within(fxt_judge *judge, uint64_t from, uint64_t to)
{
    if (to > judge->window.size && !judge->window_is_last)
        judge->starved = true;
    for (uint64_t position = from; position < to && position < judge->window.size; position++) {
        if (run_starts_at(judge, position))
            return true;
    }
    return false;
}

static uint64_t spare_size(const tc_record *record)
{
    if (record->kind == TC_BLOB_EVENT || record->kind == TC_LARGE_BLOB)
        return record->as.large.fxt_spare_size;
    return record->fxt.leftovers ? record->fxt.leftovers->spare.size : 0;
}

/* Whether a wrong size has made good records part of this one. */
static bool swallows_records(fxt_judge *judge, const candidate *c)
{
    const bool is_opaque = c->record.kind == TC_UNKNOWN || (c->findings & UNREAD_ARGUMENTS);
    const uint64_t from = is_opaque ? c->start + 1 : c->end - spare_size(&c->record);
    return run_starts_within(judge, from, c->end);
}

static bool followers_fit(fxt_judge *judge, uint64_t position, unsigned odd_ones_allowed)
{
    for (unsigned odd_ones = 0;; odd_ones++) {
        candidate c;
        inspect(judge, position, &c);
        if (c.shape == CUT)
            return !run_starts_within(judge, position + 1, judge->window.size);
        if (c.shape != ODD)
            return c.shape != MALFORMED;
        if (odd_ones_allowed == 0 || swallows_records(judge, &c))
            return false;
        if (odd_ones + 1 == odd_ones_allowed)
            return true;
        position = c.end;
    }
}

bool fxt_trust_record(fxt_judge *judge, size_t position)
{
    candidate c;
    inspect(judge, position, &c);
    if (c.shape != SOUND && c.shape != ODD)
        return false;
    const bool time_vouches = fxt_has_ticks(&c.record) && judge->recent.is_set &&
                              fxt_time_fits(&judge->recent, &c.record);
    /* This is what garbage with a known type looks like, and it could overwrite a slot. */
    const bool is_wild =
        spare_size(&c.record) > FEW_SPARE_BYTES &&
        (c.findings & (FXT_FOUND(TC_FOUND_RESERVED_BITS) | FXT_FOUND(TC_FOUND_PADDING) |
                       UNDEFINED_SLOTS | FXT_FOUND(TC_FOUND_BAD_ARGUMENT)));
    if (swallows_records(judge, &c))
        return false;
    return time_vouches || followers_fit(judge, c.end, is_wild ? 0 : MAX_FOLLOWERS);
}

static bool has_fitting_time(const fxt_judge *judge, const candidate *c)
{
    return c->shape == SOUND && fxt_has_ticks(&c->record) &&
           fxt_time_fits(&judge->recent, &c->record);
}

/* The real records behind damage vouch for whatever its last bytes happen to spell. That shows
 * where the trace's own time carries on inside the first record, or right after one that is far
 * off. */
static bool is_false_start(fxt_judge *judge, uint64_t position)
{
    candidate c;
    inspect(judge, position, &c);
    if (!judge->recent.is_set || has_fitting_time(judge, &c))
        return false;
    const uint64_t last = fxt_has_ticks(&c.record) ? c.end : c.end - 1;
    for (uint64_t at = position + 1; at <= last && at <= position + FEW_SPARE_BYTES; at++) {
        inspect(judge, at, &c);
        if (has_fitting_time(judge, &c) && continues_as_run(judge, &c))
            return true;
    }
    return false;
}

size_t fxt_find_run(fxt_judge *judge, size_t from)
{
    for (size_t position = from; position < judge->window.size; position++) {
        judge->starved = false;
        const bool found = run_starts_at(judge, position) && !is_false_start(judge, position);
        if (judge->starved && judge->window.size - position >= FXT_LOOKAHEAD)
            judge->starved = false;
        if (found || judge->starved)
            return position;
    }
    return judge->window.size;
}

bool fxt_starts_with_records(fxt_judge *judge)
{
    candidate c;
    inspect(judge, 0, &c);
    while (c.shape == FILLER)
        inspect(judge, c.end, &c);
    return c.shape != HIDDEN && continues_as_run(judge, &c);
}
