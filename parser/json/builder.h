/* What the parts of the reader share as they make records: times, ids, arguments and findings. */
#ifndef TC_PARSER_JSON_BUILDER_H
#define TC_PARSER_JSON_BUILDER_H

#include "core/table.h"
#include "parser/json/event.h"
#include "parser/profiles/v8.h"
#include "parser/text/json_values.h"
#include "parser/text/source.h"

enum {
    JSON_MICROSECONDS = 3, /* decimals that make nanoseconds */
    JSON_SECONDS = 9,
};

typedef struct json_builder {
    tc_context *context;
    tc_text_source source; /* stands at the start of what is being read */
    tc_json_decoder decoder;
    uint64_t offset; /* for new records */
    tc_table made_up_ids;
    uint64_t latest_pid; /* for samples that have none */
    bool ignores_losses;
    tc_buffer scratch;
    profile_builder profile;
    v8_profiles v8;
} json_builder;

json_builder json_builder_new(tc_context *context, tc_input *input);
void json_builder_free(json_builder *b);

/* Reports a finding with the offset and line of what is being read. */
void json_found(json_builder *b, tc_finding finding);

/* The builder of samples, at the place of what is being read. */
profile_builder *json_profile_builder(json_builder *b);

/* Reports that the event makes no sense, and gives TC_OK. */
tc_status json_reject(json_builder *b);

tc_status json_fail_limit(json_builder *b, size_t limit, const char *things);

TC_INLINE tc_record json_record(const json_builder *b, tc_record_kind kind)
{
    tc_record record = tc_record_of(kind);
    record.offset = b->offset;
    return record;
}

TC_INLINE tc_status json_add(json_builder *b, const tc_record *record)
{
    return tc_batch_add(b->decoder.batch, record);
}

/* Room for arguments in the batch, or NULL. */
TC_INLINE tc_arg *json_new_args(json_builder *b, size_t count)
{
    return tc_arena_alloc(&b->decoder.batch->arena, count * sizeof(tc_arg));
}

/* These keep a time within what a record holds, and report it if that changes it. */
int64_t json_clamp_time(json_builder *b, int64_t time);
int64_t json_add_times(json_builder *b, int64_t start, int64_t length);

/* False if the text is no number. Rounding is reported. */
bool json_parse_time(json_builder *b, tc_bytes text, unsigned decimals, tc_fixed *time);

/* An integer, however it is written: 7, 7.0, "7" or "0x7". False for NULL. */
bool json_integer(const tc_json_value *value, uint64_t *integer);

/* An id as a number: itself if it is an integer, and otherwise a hash of its text. */
tc_status json_id(json_builder *b, const tc_json_value *value, uint64_t *id);

/* An id that stands for both. */
TC_INLINE uint64_t json_join_ids(uint64_t first, uint64_t second)
{
    return tc_hash_word(tc_hash_word(UINT64_C(0x13198a2e03707344), first), second);
}

/* A pid or tid that is no integer is a name, and the first use of each adds a record that gives
 * it. Either may be NULL: then the process has no name, and the thread is its main one. */
tc_status json_process(json_builder *b, const tc_json_value *pid, uint64_t *id);
/* thread->pid is already set. */
tc_status json_thread(json_builder *b, const tc_json_value *tid, tc_thread *thread);

/* Adds the record that names a process or thread, with the members of `more` as arguments, but
 * for any named "name". `more` may be NULL. */
tc_status json_add_name(json_builder *b, uint8_t type, tc_thread thread, const tc_string *name,
                        const tc_buffer *more);

/* The name in a field, which may be NULL. */
TC_INLINE tc_status json_name(json_builder *b, const tc_json_value *value, const tc_string **name)
{
    *name = &tc_empty_string;
    return value ? tc_json_name(&b->decoder, value, name) : TC_OK;
}

/* Gives `record` the event's arguments, then `extra`, and then as event keys all that has not been
 * taken from it. */
tc_status json_attach_args(json_builder *b, json_event *event, const tc_arg *extra,
                           size_t extra_count, tc_record *record);

#endif
