/* Tells zeros that have taken the place of records from padding.
 *
 * A page that never reached the disk reads as zeros, and so can the room that another recorder had
 * left when it crashed. Zero words between records are also the format's filler, so they prove a
 * loss only where they start or end inside a record. */
#ifndef TC_PARSER_FXT_ZEROS_H
#define TC_PARSER_FXT_ZEROS_H

#include "parser/fxt/framing.h"

/* A shorter run may just align the next record to a cache line. */
enum {
    FXT_LONG_ZEROS = 64
};

/* The size of the zero words that `bytes` start with. */
size_t fxt_leading_zeros(tc_bytes bytes);

/* Whether a long run of zeros starts inside the record of `size` bytes at `position`, in a field
 * that producers do not leave zero. The judge starves if it is too soon to say. */
bool fxt_zeros_cut_record(fxt_judge *judge, size_t position, size_t size, const tc_record *record,
                          fxt_findings findings);

/* Whether what was decoded right after a long run is rather the rest of a record that began in it.
 */
bool fxt_is_remnant(const fxt_judge *judge, size_t size, const tc_record *record,
                    fxt_findings findings);

#endif
