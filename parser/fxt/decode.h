/* Turns the bytes of one FXT record into its fields. Decoding defines no slots and reports
 * nothing, so it also serves to try out bytes that may be no record at all. */
#ifndef TC_PARSER_FXT_DECODE_H
#define TC_PARSER_FXT_DECODE_H

#include "parser/fxt/providers.h"

/* A set of tc_finding values, and of the three outcomes below. */
typedef uint64_t fxt_findings;

#define FXT_FOUND(finding) ((fxt_findings)1 << (finding))
#define FXT_MALFORMED FXT_FOUND(61)  /* the fields do not fit in the stated size */
#define FXT_INCOMPLETE FXT_FOUND(62) /* the record goes on past the bytes given */
#define FXT_NO_MEMORY FXT_FOUND(63)

_Static_assert(TC_FOUND_TICK_RATE_UNUSED < 61, "FXT's findings must fit beside the outcomes");

typedef struct fxt_decoder {
    fxt_providers *providers;
    tc_arena *arena;     /* for what records point to, other than the bytes themselves */
    tc_symbols *symbols; /* where inline names are pooled, or NULL */
    bool big_endian;
    fxt_findings findings; /* of the latest record */
    size_t text_size;      /* grows by the size of each string that a record uses */
} fxt_decoder;

/* Decodes the record at the start of `bytes`, which have TC_SLACK readable bytes after them, and
 * sets decoder->findings. Returns how many bytes it took: the whole record, or for a large one
 * only what precedes its payload. After one of the three outcomes, the record is unusable. */
size_t fxt_decode(fxt_decoder *decoder, tc_bytes bytes, tc_record *record);

/* Random words are almost never within 2^44 ticks, which is an hour or more. */
TC_INLINE bool fxt_ticks_are_near(uint64_t a, uint64_t b)
{
    const uint64_t reach = UINT64_C(1) << 44;
    return a - b + reach < 2 * reach;
}

TC_INLINE bool fxt_times_are_near(const tc_record *record, uint64_t ticks)
{
    return fxt_ticks_are_near(record->fxt.ticks, ticks) &&
           (record->kind != TC_COMPLETE ||
            fxt_ticks_are_near(record->fxt.end_ticks, record->fxt.ticks));
}

/* A stretch of plain records: each has a time near the one before, and no findings. Nearly all of
 * a trace is read this way, without leaving one loop. */
typedef struct fxt_stretch {
    tc_bytes bytes;
    size_t limit; /* no record is started at or past this many bytes */
    uint64_t offset;
    uint64_t recent_ticks;
    tc_record *records; /* with room for all that start below the limit */

    size_t count;
    size_t size;
    bool has_odd_one;    /* records[count] ended the stretch, and decoder->findings are its own */
    size_t odd_one_size; /* as fxt_decode() returns it */
} fxt_stretch;

void fxt_decode_stretch(fxt_decoder *decoder, fxt_stretch *stretch);

#endif
