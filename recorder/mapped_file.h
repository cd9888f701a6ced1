/* The destination whose buffers are chunks of the file itself.
 *
 * The file is FXT at every moment, but for the one record that each recorder may be in the middle
 * of. Room that is not yet written holds FXT_UNWRITTEN, which is also how a reader tells that
 * record: it is still its last word. The rest of a chunk that is given back is lent again or
 * padded, so a closed file holds nothing but what the format defines. */
#ifndef TC_RECORDER_MAPPED_FILE_H
#define TC_RECORDER_MAPPED_FILE_H

#include "recorder/destination.h"

typedef struct tc_chunk {
    struct tc_segment *segment; /* NULL for no chunk */
    uint64_t *start;
    uint64_t *end;
} tc_chunk;

bool tc_is_mapped_file(const traceconv_destination *destination);

/* Lends the file's next words: as many as are wanted, or fewer, but at least `min_words`. There is
 * no chunk if the file cannot grow. */
tc_chunk tc_mapped_file_lend(traceconv_destination *destination, size_t min_words,
                             size_t wanted_words);

/* Takes back a chunk whose first `used_words` are whole records. */
void tc_mapped_file_take_back(traceconv_destination *destination, tc_chunk chunk,
                              size_t used_words);

#endif
