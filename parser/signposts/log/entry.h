/* One entry of `log show` or `log stream`, in the JSON styles or the text styles. */
#ifndef TC_PARSER_SIGNPOSTS_LOG_ENTRY_H
#define TC_PARSER_SIGNPOSTS_LOG_ENTRY_H

#include "parser/signposts/signpost.h"
#include "parser/text/json_values.h"

typedef enum log_entry_type {
    LOG_SIGNPOST, /* or a notice of loss */
    LOG_OTHER,
    LOG_TRAILER,
    LOG_BROKEN,
} log_entry_type;

typedef struct log_entry {
    log_entry_type type;
    signpost post;       /* its time is the wall clock's, and its run stands for the boot */
    bool has_time;       /* a signpost always has */
    bool has_ticks;      /* only with a time */
    bool has_zone;       /* without one, the time is read as UTC */
    uint64_t resolution; /* of the time, in nanoseconds */
    uint64_t loss_count;
} log_entry;

/* Takes "2026-01-05 10:00:01.000125-0800", with any number of decimals and maybe no zone. */
bool log_take_time(tc_bytes *text, log_entry *entry);

/* Whether a line starts with a date, and so is no part of the entry before. */
bool log_starts_with_date(tc_bytes line);

bool log_is_header(tc_bytes line);

/* Reads the first line of an entry in the compact or default style. */
log_entry log_parse_line(tc_bytes line);

enum {
    LOG_KEY_COUNT = 17
};

/* The values of the keys that are read; null where a key is absent. */
typedef struct log_object {
    tc_json_value values[LOG_KEY_COUNT];
} log_object;

/* Reads the object that comes next, as far as it is sound. */
void log_read_object(tc_json *json, log_object *object);

/* Whether `log` wrote it, as far as it was read. */
bool log_is_own_object(const log_object *object);

/* The entry's texts are in the object's own text or in `texts`. */
tc_status log_decode_object(const log_object *object, tc_json_decoder *decoder, tc_arena *texts,
                            log_entry *entry);

#endif
