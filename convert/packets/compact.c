/* The switches and wakings that a bundle holds as columns. */
#include "convert/packets/intake.h"

#include "convert/packets/thinning.h"
#include "core/limits.h"

typedef enum column {
    TIME,
    NAME_INDEX,
    TID,
    PRIORITY,
    DETAIL, /* a switch's state, or a waking's CPU */
    FLAGS,
    COLUMNS
} column;

static const unsigned switch_fields[COLUMNS] = {COMPACT_SWITCH_TIME, COMPACT_SWITCH_NAME,
                                                COMPACT_SWITCH_TID, COMPACT_SWITCH_PRIORITY,
                                                COMPACT_SWITCH_STATE};
static const unsigned waking_fields[COLUMNS] = {COMPACT_WAKING_TIME, COMPACT_WAKING_NAME,
                                                COMPACT_WAKING_TID,  COMPACT_WAKING_PRIORITY,
                                                COMPACT_WAKING_CPU,  COMPACT_WAKING_FLAGS};

/* Walks the rows of one kind. */
typedef struct rows {
    const unsigned *fields;
    pb_cursor columns[COLUMNS];
    bool has_row;
    uint64_t cells[COLUMNS]; /* the time is whole */
    unsigned missing;        /* a bit for each column that has ended */
    pcut_part part;          /* without its bytes */
} rows;

typedef struct compact {
    const pcut_bundle *bundle;
    const tc_bytes *names;
    size_t name_count;
    bool is_broken;
    bool needs_reader; /* for the sake of a time */
    uint64_t row_count;
    rows switches;
    rows wakings;
} compact;

TC_INLINE void take_cell(rows *r, column c)
{
    if (TC_LIKELY(pb_next_packed(&r->columns[c], PB_VARINT, &r->cells[c])))
        return;
    r->cells[c] = 0;
    r->missing |= 1U << c;
}

/* Passes over rows on an unknown clock. */
TC_INLINE void next_row(compact *c, rows *r)
{
    for (uint64_t step = 0; (r->has_row = pb_next_packed(&r->columns[TIME], PB_VARINT, &step));) {
        r->cells[TIME] += step;
        take_cell(r, NAME_INDEX);
        take_cell(r, TID);
        take_cell(r, PRIORITY);
        take_cell(r, DETAIL);
        take_cell(r, FLAGS);
        if (TC_UNLIKELY((r->missing & 1U << NAME_INDEX) || r->cells[NAME_INDEX] >= c->name_count)) {
            r->has_row = pb_break(&r->columns[TIME]);
            return;
        }
        if (TC_LIKELY(pcut_bundle_time(c->bundle, r->cells[TIME], &r->part.time))) {
            c->row_count++;
            c->needs_reader |= !pcut_may_vouch(c->bundle->in, r->part.time);
            return;
        }
        c->needs_reader = true;
    }
}

static void start_rows(compact *c, rows *r, const tc_bytes *columns, pcut_role role)
{
    r->fields = role == PCUT_SWITCH ? switch_fields : waking_fields;
    r->part = c->bundle->row;
    r->part.form = PCUT_COMPACT_ROW;
    r->part.role = role;
    for (column i = 0; i < COLUMNS; i++)
        r->columns[i] = pb_cursor_on(columns[r->fields[i]], &c->is_broken);
    next_row(c, r);
}

/* In time order, since a waking's waker is whichever thread runs. */
TC_FLATTEN static tc_status thin_rows(compact *c, pcut_trace *trace)
{
    for (;;) {
        const bool is_switch_next =
            !c->wakings.has_row ||
            (c->switches.has_row && c->switches.part.time <= c->wakings.part.time);
        rows *r = is_switch_next ? &c->switches : &c->wakings;
        if (!r->has_row || r->part.time >= trace->thinned_before)
            return TC_OK;
        const pcut_mention seen = {(uint64_t)(int64_t)(int32_t)r->cells[TID], r->cells[PRIORITY],
                                   c->names[r->cells[NAME_INDEX]]};
        pcut_place_part(trace, &r->part);
        TC_TRY(pcut_thin_compact(trace, &r->part, &seen, r->cells[DETAIL]));
        next_row(c, r);
    }
}

static TC_COLD tc_status add_row(const compact *c, rows *r)
{
    pcut_intake *in = c->bundle->in;
    TC_TRY(pcut_start(&in->built, PCUT_MAX_NAME_SIZE));
    uint8_t *to = in->built.data;
    for (column i = 0; i < COLUMNS; i++)
        to = r->missing & 1U << i ? to : pb_put_uint(to, r->fields[i], r->cells[i]);
    to = pcut_put_message(to, COMPACT_NAME, c->names[r->cells[NAME_INDEX]]);
    r->part.bytes = pcut_finish(&in->built, to);
    return pcut_add_timed(in->trace, &r->part);
}

TC_FLATTEN static tc_status add_rows(compact *c, rows *r, pcut_trace *trace)
{
    for (; r->has_row; next_row(c, r)) {
        if (r->part.time > trace->sorted_until)
            pcut_place_part(trace, &r->part);
        else
            TC_TRY(add_row(c, r));
    }
    return TC_OK;
}

/* Lists the names, and sets the columns by their numbers. */
static tc_status find_fields(tc_bytes message, tc_buffer *names, tc_bytes *columns)
{
    names->size = 0;
    for (pcut_walk walk = {.rest = message}; pcut_step(&walk);) {
        tc_bytes content = pb_content(&walk.field);
        if ((walk.field.tag & 7) != PB_LENGTH || walk.field.tag > PB_BYTES(COMPACT_WAKING_FLAGS))
            continue;
        columns[pcut_number(&walk.field)] = content;
        content.size = content.size < PCUT_MAX_NAME_SIZE ? content.size : PCUT_MAX_NAME_SIZE;
        if (walk.field.tag == PB_BYTES(COMPACT_NAME) &&
            TC_ITEM_COUNT(tc_bytes, names) < TC_MAX_THREADS)
            TC_TRY(tc_buffer_append(names, &content, sizeof content));
    }
    return TC_OK;
}

/* Whether the reader would find nothing wrong. It does without a waking's CPU. */
static bool is_sound(const compact *c)
{
    return !c->is_broken && !(c->switches.missing & ~(1U << FLAGS)) &&
           !(c->wakings.missing & ~(1U << FLAGS | 1U << DETAIL));
}

tc_status pcut_take_compact(const pcut_bundle *bundle, tc_bytes message)
{
    pcut_intake *in = bundle->in;
    pcut_trace *trace = in->trace;
    tc_bytes columns[COMPACT_WAKING_FLAGS + 1] = {0};
    TC_TRY(find_fields(message, &in->names, columns));
    compact c = {.bundle = bundle,
                 .names = TC_ITEMS(tc_bytes, &in->names),
                 .name_count = TC_ITEM_COUNT(tc_bytes, &in->names)};
    start_rows(&c, &c.switches, columns, PCUT_SWITCH);
    start_rows(&c, &c.wakings, columns, PCUT_WAKING);
    if (trace->thinner && !trace->thinner->leaves_scheduling)
        TC_TRY(thin_rows(&c, trace));
    TC_TRY(add_rows(&c, &c.switches, trace));
    TC_TRY(add_rows(&c, &c.wakings, trace));
    if (is_sound(&c) && !c.needs_reader)
        in->heard->vouched_count = c.row_count;
    return TC_OK;
}
