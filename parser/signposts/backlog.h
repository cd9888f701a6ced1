/* Holds any number of signposts in bounded memory, and gives them back in the order of their
 * ranks, or else in that in which they came. */
#ifndef TC_PARSER_SIGNPOSTS_BACKLOG_H
#define TC_PARSER_SIGNPOSTS_BACKLOG_H

#include "core/spill.h"
#include "parser/signposts/signpost.h"

typedef struct signpost_backlog {
    size_t memory;
    tc_buffer fresh; /* packed signposts that are not sorted yet */
    tc_buffer index; /* of those */
    tc_spill spill;  /* sorted runs */
    tc_buffer runs;
    int64_t last_rank; /* of the last run */
    bool is_merging;
    tc_buffer windows; /* one for each run */
    size_t window_size;
    tc_buffer packed; /* what is being written, or was last given */
} signpost_backlog;

signpost_backlog signpost_backlog_new(tc_context *context);

/* Leaves it empty. Nothing can be added afterwards. */
void signpost_backlog_free(signpost_backlog *backlog);

tc_status signpost_backlog_add(signpost_backlog *backlog, const signpost *post, int64_t rank);

/* TC_OK with a signpost that is valid until the next call, or TC_END. It ends all adding. */
tc_status signpost_backlog_next(signpost_backlog *backlog, signpost *post);

#endif
