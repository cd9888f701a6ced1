/* Turns signposts into records: events into instants, and intervals into async spans. */
#ifndef TC_PARSER_SIGNPOSTS_EVENTS_H
#define TC_PARSER_SIGNPOSTS_EVENTS_H

#include "core/batch.h"
#include "parser/signposts/pairing.h"

typedef struct signpost_events {
    tc_context *context;
    signpost_pairing pairing;
    tc_table names; /* of the processes and threads that were lately named */
    tc_batch *batch;
    size_t text_size; /* of the batch */
    uint64_t offset;  /* of the latest record; sorted signposts must not take it back */
} signpost_events;

signpost_events signpost_events_new(tc_context *context);
void signpost_events_free(signpost_events *events);

/* Records go to this batch from now on. */
void signpost_start_batch(signpost_events *events, tc_batch *batch);
bool signpost_batch_has_room(const signpost_events *events);

/* An end must come after its begin. */
tc_status signpost_add_records(signpost_events *events, const signpost *post);

/* Says that the time of `post` is `wall_time` nanoseconds since 1970. */
tc_status signpost_add_anchor(signpost_events *events, const signpost *post, int64_t wall_time);

#endif
