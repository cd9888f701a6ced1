/* Makes the records of samples, for every reader of profiles. */
#ifndef TC_PARSER_PROFILES_BUILDER_H
#define TC_PARSER_PROFILES_BUILDER_H

#include "core/context.h"
#include "core/limits.h"
#include "core/sample.h"
#include "parser/text/scan.h"

/* The thread of a profile that has none. */
#define PROFILE_ONLY_THREAD ((tc_thread){TC_MADE_UP_ID(1), TC_MADE_UP_ID(1)})

/* Zeroed but for its context, a builder is ready. */
typedef struct profile_builder {
    tc_context *context;
    /* Of a trace, which keeps them whole, so a fault in the profile is no damage. A tracer whose
     * buffer wraps drops the chunks that define the first nodes. */
    bool is_in_events;
    tc_batch *batch;
    size_t batch_text_size;
    uint64_t offset; /* for new records and findings */
    uint64_t line;   /* for findings, or 0 */

    tc_buffer args; /* of the sample under way */
    size_t text_size;
    bool is_too_deep;
    tc_arena loose; /* its strings that are no symbols */
    bool has_loose;

    tc_arena kept;
    size_t kept_size;
    tc_buffer scratch;
} profile_builder;

typedef struct profile_frame {
    const tc_string *function;
    const tc_string *site;
} profile_frame;

void profile_builder_free(profile_builder *b);

TC_INLINE void profile_start_batch(profile_builder *b, tc_batch *batch)
{
    b->batch = batch;
    b->batch_text_size = 0;
}

TC_INLINE bool profile_has_room(const profile_builder *b)
{
    return tc_batch_has_room(b->batch, b->batch_text_size);
}

void profile_found(profile_builder *b, tc_finding finding);
void profile_found_about(profile_builder *b, tc_finding finding, const char *topic);

/* How long a string that is no symbol must last. */
typedef enum profile_life {
    PROFILE_FOR_SAMPLE, /* the one under way, which may be finished in a later batch */
    PROFILE_FOR_GOOD,   /* as long as the builder */
} profile_life;

/* In these three, TC_SLACK readable bytes follow any text. */
tc_status profile_make_name(profile_builder *b, tc_bytes text, profile_life life,
                            const tc_string **name);
tc_status profile_make_frame(profile_builder *b, tc_bytes function, tc_site site, profile_life life,
                             profile_frame *frame);
tc_status profile_make_type(profile_builder *b, tc_bytes name, tc_bytes unit, profile_life life,
                            const tc_string **type);

/* "<kind id>", for what is used but not defined. The caller reports it. */
tc_status profile_make_placeholder(profile_builder *b, const char *kind, uint64_t id,
                                   profile_frame *frame);

/* Adds the next frame outwards to the sample under way, unless that is full. */
TC_INLINE tc_status profile_add_frame(profile_builder *b, profile_frame frame)
{
    b->is_too_deep =
        b->args.size == TC_MAX_SAMPLE_DEPTH * sizeof(tc_arg) || b->text_size > TC_MAX_SAMPLE_TEXT;
    if (TC_UNLIKELY(b->is_too_deep))
        return TC_OK;
    tc_arg *arg = tc_buffer_push(&b->args, sizeof *arg);
    if (!arg)
        return TC_ERR_MEMORY;
    *arg = (tc_arg){frame.site, .value.string = frame.function, .type = TC_ARG_STRING};
    b->text_size += (size_t)frame.function->size + frame.site->size;
    return TC_OK;
}

/* After the frames. */
tc_status profile_add_weight(profile_builder *b, const tc_string *type, int64_t weight);

/* Adds the sample under way to the batch, with the other fields of `sample`. */
tc_status profile_finish_sample(profile_builder *b, const tc_record *sample);
void profile_drop_sample(profile_builder *b);

/* Replaces a string that is no symbol by a copy in the batch. */
tc_status profile_move_to_batch(profile_builder *b, const tc_string **string);

/* Adds the record that names a process or thread. */
tc_status profile_add_name(profile_builder *b, uint8_t type, tc_thread thread,
                           const tc_string *name);

#endif
