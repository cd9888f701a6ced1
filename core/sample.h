/* What a TC_BACKTRACE record holds.
 *
 * Its arguments are its frames, innermost first, and then its weights. A frame's value is an
 * address or a function, and its name is its packed site, or empty. A weight's name is its type,
 * "NAME/UNIT". The record's own name, if any, is what its thread was called at the time. */
#ifndef TC_CORE_SAMPLE_H
#define TC_CORE_SAMPLE_H

#include "core/batch.h"

/* The type of a weight that counts samples. */
#define TC_SAMPLE_COUNT "samples/count"

/* Where a frame lies. What is not known is empty or 0. */
typedef struct tc_site {
    tc_bytes file;
    tc_bytes module;
    uint32_t line; /* from 1, as is the column */
    uint32_t column;
    bool is_inlined; /* into the next frame outwards */
} tc_site;

/* Replaces the content of `packed`, which is empty for a site of which nothing is known. */
tc_status tc_pack_site(tc_site site, tc_buffer *packed);

/* The result points into `packed`. */
tc_site tc_unpack_site(const tc_string *packed);

/* Gives the begin of a slice what is known of a site as its arguments, which live in `batch`. */
tc_status tc_set_site_args(tc_batch *batch, tc_record *begin, const tc_string *packed);

TC_INLINE uint32_t tc_frame_count(const tc_record *sample)
{
    uint32_t count = sample->arg_count;
    while (count > 0 && sample->args[count - 1].type == TC_ARG_WEIGHT)
        count--;
    return count;
}

typedef struct tc_frame_name_room {
    uint8_t digits[2 * TC_SLACK];
    tc_string name;
} tc_frame_name_room;

/* The frame's function, or else its address, which is spelled in `room`. */
const tc_string *tc_function_of(const tc_arg *frame, tc_frame_name_room *room);

/* The weight that counts unless another is asked for. A sample without any counts as one. */
const tc_arg *tc_default_weight(const tc_record *sample);

/* Its weights in turn, from the default one, which readers take to be the first; then NULL. */
const tc_arg *tc_weight_from_default(const tc_record *sample, uint32_t index);

/* One sample, as a weight. */
const tc_arg *tc_weight_of_one(void);

/* Whether a sample is a single one that has no weight to say so. */
bool tc_is_uncounted(const tc_record *sample);

tc_bytes tc_weight_name(const tc_string *type);
tc_bytes tc_weight_unit(const tc_string *type);

/* Replaces the content of `type`. */
tc_status tc_spell_weight_type(tc_bytes name, tc_bytes unit, tc_buffer *type);

/* The length of a unit such as "milliseconds", or 0 if it is not one of time. */
uint64_t tc_nanoseconds_in(tc_bytes unit);

#endif
