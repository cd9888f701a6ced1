/* Hashes that stand for a record once its batch is gone. */
#ifndef TC_TESTS_SUPPORT_DIGEST_H
#define TC_TESTS_SUPPORT_DIGEST_H

#include "core/record.h"

/* Continues `digest`, with the same result however the bytes are cut up. */
uint64_t tc_digest_bytes(uint64_t digest, tc_bytes bytes);

/* Of every field that the record's kind has, but for its offset, its lane and those under `fxt`. */
uint64_t tc_digest_meaning(const tc_record *record);

/* Of the fields under `fxt`. */
uint64_t tc_digest_spelling(const tc_record *record);

#endif
