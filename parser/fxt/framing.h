/* Tells records from damage by looking at what surrounds them.
 *
 * FXT has no checksums or sync marks, and almost any word can be read as a header. The evidence is
 * that real records are *sound*: of a known kind, exactly as long as their fields, with no reserved
 * bits or padding set, and close in time. Garbage is sound less than once in a million tries. */
#ifndef TC_PARSER_FXT_FRAMING_H
#define TC_PARSER_FXT_FRAMING_H

#include "parser/fxt/decode.h"

/* The findings that make a record less than sound. */
#define FXT_ODDITIES                                                                               \
    (FXT_FOUND(TC_FOUND_BAD_ARGUMENT) | FXT_FOUND(TC_FOUND_RESERVED_BITS) |                        \
     FXT_FOUND(TC_FOUND_PADDING) | FXT_FOUND(TC_FOUND_UNKNOWN_RECORD) |                            \
     FXT_FOUND(TC_FOUND_UNKNOWN_ARGUMENT) | FXT_FOUND(TC_FOUND_SPARE_WORDS) |                      \
     FXT_FOUND(TC_FOUND_ZERO_TICK_RATE))

/* No judgement needs to see further than this. It covers the fields of any large blob. */
enum {
    FXT_LOOKAHEAD = 640 << 10
};

/* The time of the latest record that was accepted. */
typedef struct fxt_recent_time {
    uint64_t ticks;
    bool is_set;
} fxt_recent_time;

typedef struct fxt_judge {
    fxt_providers *providers;
    bool big_endian;
    fxt_recent_time recent;
    tc_bytes window; /* the input that is in view */
    bool window_is_last;
    bool starved; /* a judgement wanted to see past the window, and should be made again */
    bool out_of_memory;
    tc_arena scratch;
} fxt_judge;

TC_INLINE bool fxt_has_ticks(const tc_record *record)
{
    return record->kind < TC_BUFFER_FULL;
}

/* Whether a record's times fit those before it. A record without any fits. */
TC_INLINE bool fxt_time_fits(const fxt_recent_time *recent, const tc_record *record)
{
    return !fxt_has_ticks(record) ||
           fxt_times_are_near(record, recent->is_set ? recent->ticks : record->fxt.ticks);
}

/* Whether to accept the record at `position`, which decodes but is odd or far off in time. */
bool fxt_trust_record(fxt_judge *judge, size_t position);

/* Returns the first position, at any byte from `from` on, where a run of sound records starts or
 * where the judge starved. That is the window's size if there is none. */
size_t fxt_find_run(fxt_judge *judge, size_t from);

/* Whether the window reads as records from its very start. */
bool fxt_starts_with_records(fxt_judge *judge);

#endif
