/* Holds any number of signposts in bounded memory, and gives them back in the order of their
 * ranks, or else in that in which they came. */
#ifndef TC_PARSER_SIGNPOSTS_BACKLOG_H
#define TC_PARSER_SIGNPOSTS_BACKLOG_H

#include "core/spill.h"
#include "parser/signposts/signpost.h"

typedef struct sp_backlog {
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
} sp_backlog;

sp_backlog sp_backlog_new(tc_context *context);

/* Leaves it empty. Nothing can be added afterwards. */
void sp_backlog_free(sp_backlog *backlog);

tc_status sp_backlog_add(sp_backlog *backlog, const signpost *post, int64_t rank);

/* TC_OK with a signpost that is valid until the next call, or TC_END. It ends all adding. */
tc_status sp_backlog_next(sp_backlog *backlog, signpost *post);

#endif
