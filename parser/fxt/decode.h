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

_Static_assert(TC_FINDING_COUNT <= 61, "findings must fit beside the outcomes");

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

#endif
