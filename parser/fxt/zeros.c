#include "parser/fxt/zeros.h"

#define ZEROED_FIELDS                                                                              \
    (FXT_FOUND(TC_FOUND_BAD_ARGUMENT) | FXT_FOUND(TC_FOUND_END_BEFORE_START) |                     \
     FXT_FOUND(TC_FOUND_ZERO_TICK_RATE))

size_t fxt_leading_zeros(tc_bytes bytes)
{
    static const uint8_t page[4096];
    size_t size = 0;
    while (bytes.size - size >= sizeof page && memcmp(bytes.data + size, page, sizeof page) == 0)
        size += sizeof page;
    while (bytes.size - size >= TC_WORD && tc_load_word(bytes.data + size, false) == 0)
        size += TC_WORD;
    return size;
}

static size_t trailing_zeros(tc_bytes bytes)
{
    size_t size = 0;
    while (size < bytes.size && bytes.data[bytes.size - size - 1] == 0)
        size++;
    return size;
}

static bool ends_with_zero(const tc_string *text)
{
    return text->size > 0 && text->bytes[text->size - 1] == '\0';
}

static bool has_zeroed_text(const tc_record *record)
{
    bool has_any = ends_with_zero(record->name) || ends_with_zero(record->category);
    for (uint32_t i = 0; i < record->arg_count; i++) {
        const tc_arg *arg = &record->args[i];
        has_any |= ends_with_zero(arg->name) ||
                   (arg->type == TC_ARG_STRING && ends_with_zero(arg->value.string));
    }
    return has_any;
}

/* Ids, the values of arguments, payloads and the idle thread of a CPU are often zero. */
static bool has_zeroed_word(const fxt_judge *judge, const tc_record *record, fxt_findings findings)
{
    const bool spells_thread = record->kind == TC_THREAD_SLOT ||
                               (record->kind <= TC_FLOW_END && record->fxt.thread_ref == 0);
    return (findings & ZEROED_FIELDS) || (spells_thread && record->thread.tid == 0) ||
           (fxt_has_ticks(record) && record->fxt.ticks == 0 && judge->recent.ticks != 0);
}

bool fxt_zeros_cut_record(fxt_judge *judge, size_t position, size_t size, const tc_record *record,
                          fxt_findings findings)
{
    const uint8_t *start = judge->window.data + position;
    const size_t left = judge->window.size - position - size;
    const tc_bytes next = {start + size, left < FXT_LONG_ZEROS ? left : FXT_LONG_ZEROS};
    const size_t after = fxt_leading_zeros(next);
    const bool may_go_on = !judge->window_is_last && left - after < TC_WORD;
    if ((after == 0 && !may_go_on) || (TC_KIND(record->kind) & TC_LARGE_BLOB_KINDS))
        return false;
    const size_t inside = trailing_zeros((tc_bytes){start, size});
    if (!(inside > 0 && has_zeroed_text(record)) &&
        !(inside >= TC_WORD && has_zeroed_word(judge, record, findings)))
        return false;
    const bool is_long = after > 0 && inside + after >= FXT_LONG_ZEROS;
    judge->starved = !is_long && may_go_on;
    return is_long;
}

bool fxt_is_remnant(const fxt_judge *judge, size_t size, const tc_record *record,
                    fxt_findings findings)
{
    if (fxt_has_ticks(record) && fxt_time_fits(&judge->recent, record))
        return false;
    /* An argument of 32 bits that is zero reads as one that empties the slot of its name. */
    return (findings & FXT_ODDITIES) || (record->kind == TC_STRING_SLOT && size == TC_WORD);
}
