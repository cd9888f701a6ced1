#include "writers/svg/flame_graph.h"

#include "core/literal.h"
#include "core/text.h"
#include "writers/svg/flame_changes.h"
#include "writers/svg/flame_layout.h"
#include "writers/svg/flame_script.h"

#include <stdlib.h>

/* In pixels; flame_script.c has them too. */
enum {
    PAGE_WIDTH = 1200,
    MARGIN = 10,
    TOP = 56,
    ROW = 18,
    BASELINE = 12,
    PADDING = 3,
};

/* In hundredths of a pixel. */
enum {
    PIXEL = 100,
    FULL_WIDTH = (PAGE_WIDTH - 2 * MARGIN) * PIXEL,
    LETTER = 665,
    NARROWEST = 40,
};

enum {
    SCRIPT_UNITS = 1000000000, /* in the width of the root */
    NAME_ROOM = TC_TEXT_GROWTH * FLAME_MAX_NAME_SIZE + TC_SLACK,
    MARKUP_ROOM = 2048,
};

#define ARROW " \xe2\x86\x92 "
#define ELLIPSIS "\xe2\x80\xa6"

static const char style[] =
    "<style>\n"
    "text{font:11px Menlo,'DejaVu Sans Mono','Liberation Mono',Consolas,monospace;fill:#1f2328;"
    "pointer-events:none;white-space:pre}\n"
    "#heading{font:bold 16px system-ui,sans-serif}\n"
    "#details{fill:#4d555e}\n"
    "#frames g{cursor:pointer}\n"
    "#frames g:hover rect{stroke:#1f2328}\n"
    ".hidden{display:none}\n"
    ".above{opacity:.5}\n"
    ".searching #frames rect{fill:#e3e5e8}\n"
    ".searching #frames .match rect{fill:#e58af0}\n"
    "#controls{display:flex;justify-content:flex-end;align-items:center;gap:10px;height:28px;"
    "padding-right:2px;font:13px system-ui,sans-serif}\n"
    "#search{width:200px}\n"
    "</style>\n";

typedef struct painter {
    tc_stacks *stacks;
    const tc_stack_changes *changes; /* NULL unless the graph is differential */
    tc_stack_source source;
    tc_buffer boxes;
    tc_sum total;
    uint32_t left_out;
    bool is_done;
} painter;

/* Valid UTF-8 with no controls. */
typedef struct shown_text {
    uint8_t bytes[NAME_ROOM];
    size_t size;
} shown_text;

static void report_change(const painter *p, uint32_t name, tc_finding finding)
{
    tc_found(p->stacks->names.context, finding, tc_names_offset(&p->stacks->names, name));
}

static void show_name(const painter *p, uint32_t name, shown_text *shown)
{
    const tc_string *whole = tc_frame_text(p->stacks, name);
    tc_string text = {.bytes = whole->bytes};
    text.size = (uint32_t)tc_shorten(tc_string_bytes(whole), FLAME_MAX_NAME_SIZE).size;
    bool is_replaced = false;
    uint8_t *end = tc_put_utf8(shown->bytes, &text, &is_replaced);
    bool has_controls = false;
    end = tc_blank_controls(shown->bytes, end, &has_controls);
    for (uint8_t *at = shown->bytes; at < end; at++) {
        if (at[0] == 0xef && at[1] == 0xbf && at[2] > 0xbd)
            at[2] = 0xbd; /* XML has no U+FFFE or U+FFFF */
    }
    if (is_replaced)
        report_change(p, name, TC_FOUND_INVALID_UTF8);
    if (text.size < whole->size)
        end = TC_PUT(end, ELLIPSIS);
    shown->size = (size_t)(end - shown->bytes);
}

static uint8_t *put_escaped(uint8_t *to, const uint8_t *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '&')
            to = TC_PUT(to, "&amp;");
        else if (text[i] == '<')
            to = TC_PUT(to, "&lt;");
        else if (text[i] == '>')
            to = TC_PUT(to, "&gt;");
        else
            *to++ = text[i];
    }
    return to;
}

/* How many bytes fit in `columns`. Letters from U+3000 on are taken to need two. */
static size_t fitting_size(const shown_text *text, uint64_t columns)
{
    uint64_t used = 0;
    for (size_t i = 0; i < text->size; i++) {
        if ((text->bytes[i] & 0xc0) != 0x80)
            used += text->bytes[i] >= 0xe3 ? 2 : 1;
        if (used > columns)
            return i;
    }
    return text->size;
}

static uint8_t *put_label(uint8_t *to, const shown_text *name, uint64_t width)
{
    const uint64_t columns =
        width > 2 * PADDING * PIXEL ? (width - 2 * PADDING * PIXEL) / LETTER : 0;
    if (fitting_size(name, columns) == name->size)
        return put_escaped(to, name->bytes, name->size);
    if (columns < 3)
        return to;
    return TC_PUT(put_escaped(to, name->bytes, fitting_size(name, columns - 1)), ELLIPSIS);
}

static uint8_t *put_weight(uint8_t *to, const painter *p, tc_sum weight)
{
    return tc_put_measured(to, weight, &p->stacks->weigher.dimension);
}

/* A warm colour that a name has in every graph. Processes and threads are cool. */
static uint8_t *put_colour(uint8_t *to, const tc_frame *frame, const shown_text *name)
{
    if (frame->depth == 0 || frame->is_owner)
        return frame->depth == 0 ? TC_PUT(to, "#d5dbe3") : TC_PUT(to, "#b9d3ee");
    uint32_t hash = 0x811c9dc5; /* FNV-1a */
    for (size_t i = 0; i < name->size; i++)
        hash = (hash ^ name->bytes[i]) * 0x01000193;
    const uint32_t green = 135 + (hash >> 8) % 86;
    const uint32_t red = 240 + (hash >> 16) % 16;
    const uint32_t blue = 75 + (hash >> 24) % 50;
    return tc_put_hex(TC_PUT(to, "#"), red << 16 | green << 8 | blue);
}

static uint64_t scale(const painter *p, tc_sum weight, uint64_t full)
{
    return (uint64_t)tc_divide_rounding(weight * full, p->total);
}

static bool is_visible(const painter *p, const flame_box *box)
{
    return scale(p, box->total, FULL_WIDTH) >= NARROWEST;
}

/* As in "2.00 ms -> 3.00 ms (+50.0%)". */
static uint8_t *put_change(uint8_t *to, const painter *p, const uint64_t weights[TC_SIDES])
{
    to = put_weight(TC_PUT(put_weight(to, p, weights[TC_BEFORE]), ARROW), p, weights[TC_AFTER]);
    if (weights[TC_BEFORE] == 0 || weights[TC_AFTER] == 0)
        return to;
    return TC_PUT(tc_put_growth(TC_PUT(to, " ("), weights[TC_BEFORE], weights[TC_AFTER]), ")");
}

static uint8_t *put_frame_change(uint8_t *to, const painter *p, const tc_frame_change *change)
{
    if (change->total[TC_BEFORE] == 0 || change->total[TC_AFTER] == 0)
        to = change->total[TC_BEFORE] == 0 ? TC_PUT(to, "new, ") : TC_PUT(to, "vanished, ");
    return put_change(TC_PUT(put_change(to, p, change->total), ", self "), p, change->self);
}

static uint8_t *put_tooltip(uint8_t *to, const painter *p, const flame_box *box,
                            const shown_text *name)
{
    to = TC_PUT(put_escaped(TC_PUT(to, "<title>"), name->bytes, name->size), "\n");
    if (p->changes)
        return TC_PUT(put_frame_change(to, p, tc_change_of_frame(p->changes, box->frame)),
                      "</title>");
    to = tc_put_share(TC_PUT(put_weight(to, p, box->total), " ("), box->total, p->total);
    to = put_weight(TC_PUT(to, "), self "), p, tc_frame_at(p->stacks, box->frame)->self);
    return TC_PUT(to, "</title>");
}

static uint8_t *put_box(uint8_t *to, const painter *p, const flame_box *box)
{
    const tc_frame *frame = tc_frame_at(p->stacks, box->frame);
    shown_text name = {"all", 3};
    if (frame->depth > 0)
        show_name(p, tc_frame_name(frame), &name);
    const uint64_t x = MARGIN * PIXEL + scale(p, box->start, FULL_WIDTH);
    const uint64_t y = TOP + frame->depth * ROW;
    const uint64_t width = scale(p, box->total, FULL_WIDTH);
    const uint64_t units = scale(p, box->total, SCRIPT_UNITS);

    to = tc_put_uint(TC_PUT(to, "<g data-at=\""), scale(p, box->start, SCRIPT_UNITS));
    to = tc_put_uint(TC_PUT(to, " "), units ? units : 1);
    to = is_visible(p, box) ? TC_PUT(to, "\">") : TC_PUT(to, "\" class=\"hidden\">");
    to = tc_put_decimal(TC_PUT(put_tooltip(to, p, box, &name), "<rect x=\""), x, 2);
    to = tc_put_uint(TC_PUT(to, "\" y=\""), y);
    to = tc_put_decimal(TC_PUT(to, "\" width=\""), width > 3 * PIXEL ? width - PIXEL : width, 2);
    to = tc_put_uint(TC_PUT(to, "\" height=\""), ROW - 1);
    to = TC_PUT(to, "\" fill=\"");
    to = p->changes ? flame_put_change_colour(to, tc_change_of_frame(p->changes, box->frame))
                    : put_colour(to, frame, &name);
    to = tc_put_decimal(TC_PUT(to, "\"/><text x=\""), x + PADDING * PIXEL, 2);
    to = tc_put_uint(TC_PUT(to, "\" y=\""), y + BASELINE);
    return TC_PUT(put_label(TC_PUT(to, "\">"), &name, width), "</text></g>\n");
}

static uint64_t page_height(const painter *p)
{
    uint32_t deepest = 0;
    for (size_t i = 0; i < TC_ITEM_COUNT(flame_box, &p->boxes); i++) {
        const flame_box *box = &TC_ITEMS(flame_box, &p->boxes)[i];
        const uint32_t depth = tc_frame_at(p->stacks, box->frame)->depth;
        if (depth > deepest && is_visible(p, box))
            deepest = depth;
    }
    return TOP + (deepest + 1) * ROW + MARGIN;
}

static uint8_t *put_opening(uint8_t *to, const painter *p)
{
    to = TC_PUT(to, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                    "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"");
    to = tc_put_uint(TC_PUT(tc_put_uint(to, PAGE_WIDTH), "\" height=\""), page_height(p));
    to = tc_put_uint(TC_PUT(to, "\" viewBox=\"0 0 "), PAGE_WIDTH);
    to = TC_PUT(tc_put_uint(TC_PUT(to, " "), page_height(p)), "\">\n");
    return TC_PUT(TC_PUT(to, style),
                  "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n<g id=\"frames\">\n");
}

static uint8_t *put_summary(uint8_t *to, const painter *p)
{
    const tc_dimension *dimension = &p->stacks->weigher.dimension;
    if (p->total == 0 && p->source == TC_STACKS_OF_SAMPLES)
        return TC_PUT(to, "No sample has any weight; --weight may pick another.");
    if (p->total == 0)
        return TC_PUT(to, "The trace has no slice that takes any time.");
    to = p->changes ? put_change(to, p, tc_change_of_frame(p->changes, 0)->total)
                    : put_weight(to, p, p->total);
    if (p->source == TC_STACKS_OF_SLICES)
        to = TC_PUT(to, " in slices");
    else if (p->source == TC_STACKS_OF_SPANS)
        to = TC_PUT(to, " in async spans");
    else if (dimension->unit != TC_IN_COUNTS)
        to = tc_put_bytes(TC_PUT(to, " of "), dimension->name, strlen(dimension->name));
    if (p->left_out > 0)
        to = TC_PUT(tc_put_uint(TC_PUT(to, " (the narrowest "), p->left_out),
                    " frames are left out)");
    if (p->changes)
        return TC_PUT(to, ". Each frame has room for both sides.");
    return TC_PUT(to, ". Each frame is as wide as its share, under its caller.");
}

/* It comes last so as to stay on top when the page scrolls. */
static uint8_t *put_header(uint8_t *to, const painter *p)
{
    to = TC_PUT(to, "</g>\n<g id=\"header\">\n"
                    "<rect width=\"100%\" height=\"54\" fill=\"#fff\"/>\n"
                    "<text id=\"heading\" x=\"10\" y=\"24\">");
    to = p->changes ? flame_put_legend(TC_PUT(to, "Before and after</text>\n"))
                    : TC_PUT(to, "Flame graph</text>\n");
    to = TC_PUT(to, "<text id=\"details\" x=\"10\" y=\"46\">");
    return TC_PUT(put_summary(to, p), "</text>\n</g>\n");
}

static tc_status append_text(tc_buffer *output, const char *text)
{
    return tc_buffer_append(output, text, strlen(text));
}

static tc_status append_script(tc_buffer *output)
{
    TC_TRY(append_text(output, "<script><![CDATA[\n"));
    for (const char *const *piece = flame_script; *piece; piece++)
        TC_TRY(append_text(output, *piece));
    return append_text(output, "]]></script>\n");
}

static tc_status drain(void *state, tc_job *job)
{
    painter *p = state;
    tc_buffer *output = &job->output;
    if (p->is_done)
        return TC_END;
    p->is_done = true;
    p->source = p->changes ? p->changes->source : tc_stacks_source(p->stacks);
    TC_TRY(flame_lay_out(p->stacks, p->changes != NULL, &p->boxes, &p->left_out));
    const flame_box *boxes = TC_ITEMS(flame_box, &p->boxes);
    p->total = boxes[0].total;

    TC_TRY(tc_buffer_reserve(output, MARKUP_ROOM));
    tc_buffer_end_at(output, put_opening(tc_buffer_end(output), p));
    for (size_t i = 0; p->total > 0 && i < TC_ITEM_COUNT(flame_box, &p->boxes); i++) {
        TC_TRY(tc_buffer_reserve(output, MARKUP_ROOM + 2 * NAME_ROOM));
        tc_buffer_end_at(output, put_box(tc_buffer_end(output), p, &boxes[i]));
    }
    TC_TRY(tc_buffer_reserve(output, MARKUP_ROOM));
    tc_buffer_end_at(output, put_header(tc_buffer_end(output), p));
    if (p->total > 0)
        TC_TRY(append_script(output));
    return append_text(output, "</svg>\n");
}

static void destroy(void *state)
{
    painter *p = state;
    tc_buffer_free(&p->boxes);
    free(p);
}

static tc_status add_painter(tc_pipeline *pipeline, painter initial)
{
    const tc_stage stage = {.drain = drain, .destroy = destroy};
    return tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial) ? TC_OK : TC_ERR_MEMORY;
}

tc_status tc_add_flame_graph_writer(tc_pipeline *pipeline, tc_subject subject)
{
    tc_stacks *stacks;
    TC_TRY(tc_add_stacks(pipeline, subject, &stacks));
    return add_painter(pipeline, (painter){.stacks = stacks});
}

tc_status tc_add_differential_flame_graph(tc_pipeline *pipeline, tc_stack_changes *changes)
{
    return add_painter(pipeline, (painter){.stacks = &changes->tree, .changes = changes});
}
