/* Records and strings that a stage keeps after their batch is gone. */
#ifndef TC_CORE_HELD_H
#define TC_CORE_HELD_H

#include "core/batch.h"

/* Zeroed, it holds nothing. */
typedef struct tc_held {
    tc_record record;
    void *memory; /* its arguments and the strings that are not symbols, or NULL */
    size_t size;  /* of `memory` */
} tc_held;

/* Copies an event with all that it points to, but for its FXT leftovers. */
tc_status tc_hold(tc_held *held, const tc_record *event);

/* Hands the memory over to `batch`, into which the caller copies held->record. */
tc_status tc_held_release(tc_held *held, tc_batch *batch);

void tc_held_free(tc_held *held);

/* Whether a string lasts as long as its context. */
TC_INLINE bool tc_string_lasts(const tc_string *string)
{
    /* One with padding shares a symbol's text, but is itself part of a batch. */
    return (string->symbol && !string->fxt_padding) || string == &tc_empty_string;
}

/* The category, name, arguments and track of a record, for a stage that keeps very many and has its
 * own room for the other fields. Zeroed, it holds nothing. */
typedef union tc_held_details {
    struct tc_details_block *block;
    uint64_t symbols; /* if odd: there are only two names, and these are their symbols */
} tc_held_details;

typedef struct tc_details_block {
    const tc_string *category;
    const tc_string *name;
    uint32_t track;
    uint32_t arg_count;
    size_t size; /* of the arguments and the strings that follow */
    tc_arg args[];
} tc_details_block;

tc_status tc_hold_details(tc_held_details *held, const tc_record *record);

/* What to free(), or NULL. */
TC_INLINE tc_details_block *tc_details_memory(tc_held_details held)
{
    return held.symbols & 1 ? NULL : held.block;
}

/* Sets those fields of `record`, which then points into `held`. */
void tc_restore_details(tc_held_details held, const tc_symbols *symbols, tc_record *record);

/* A copy of `text` in one block from malloc, or NULL. */
tc_string *tc_string_new(tc_bytes text);

/* Returns `string` if it lasts, and otherwise a copy, or NULL if out of memory. */
const tc_string *tc_string_keep(const tc_string *string);

/* What to free() for a kept string: NULL if the string lasts or is NULL. */
void *tc_string_memory(const tc_string *kept);

/* The category and name of an event, kept. Zeroed, it holds nothing. */
typedef struct tc_kept_names {
    const tc_string *category;
    const tc_string *name;
} tc_kept_names;

/* *held_size grows by the size of any copies. */
tc_status tc_keep_names(tc_kept_names *kept, const tc_record *event, size_t *held_size);

/* Hands the copies over to `batch`, whose records may still point to them. */
tc_status tc_release_names(tc_kept_names *kept, tc_batch *batch, size_t *held_size);

void tc_free_names(tc_kept_names *kept);

/* Gives `event` these arguments too, in place of any of the same name. The result lives in
 * `batch`. */
tc_status tc_merge_args(tc_batch *batch, tc_record *event, const tc_arg *args, uint32_t count);

/* Takes the arguments of one type away from `event`. The result lives in `batch`. */
tc_status tc_remove_args(tc_batch *batch, tc_record *event, tc_arg_type type);

#endif
