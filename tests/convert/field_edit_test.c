/* The FXT writer encodes fields and does not copy input: a field that is changed on the way changes
 * its own bytes, and no others. */
#include "core/word.h"
#include "tests/support/compressed.h"
#include "tests/support/samples.h"
#include "tests/support/trial.h"
#include "writers/fxt/encode.h"

#include <criterion/criterion.h>

typedef enum edited_part {
    IN_RECORD,
    IN_FIRST_ARG,
    IN_MAPPING,
    IN_PAYLOAD_PIECE
} edited_part;

typedef struct field_change {
    edited_part part;
    size_t offset;
    size_t size;
    const void *value;
} field_change;

typedef struct field_edit {
    const char *sample;
    field_change change;
    size_t word; /* the first that changes */
    const char *becomes;
} field_edit;

#define CHANGE(part, type, member, to)                                                             \
    {                                                                                              \
        part, offsetof(type, member), sizeof(__typeof__(((type *)0)->member)), &(const type)       \
        {                                                                                          \
            .member = (to)                                                                         \
        }                                                                                          \
    }
#define FIELD(member, to) CHANGE(IN_RECORD, tc_record, member, to)
#define ARG(member, to) CHANGE(IN_FIRST_ARG, tc_arg, member, to)
#define MAPPING(member, to) CHANGE(IN_MAPPING, tc_mapping, member, to)
#define PAYLOAD(to) CHANGE(IN_PAYLOAD_PIECE, tc_record, as.blob.payload, TC_TEXT(to))

static const field_edit edits[] = {
    {"instant", FIELD(fxt.ticks, 0x777), 1, "777"},
    {"scoped instant", FIELD(as.instant.scope, TC_SCOPE_PROCESS), 2, "1"},
    {"counter", FIELD(as.id, 0x77), 3, "77"},
    {"begin", FIELD(fxt.name_ref, 4), 0, "0004_0001_05_0_2_002_4"},
    {"begin", FIELD(fxt.category_ref, 4), 0, "0002_0004_05_0_2_002_4"},
    {"begin", FIELD(kind, TC_END_SLICE), 0, "0002_0001_05_0_3_002_4"},
    {"inline begin", FIELD(thread.pid, 0x77), 2, "77"},
    {"inline begin", FIELD(thread.tid, 0x77), 3, "77"},
    {"inline begin", FIELD(category, TC_TEXT("db")), 4, "'db'"},
    {"inline begin", FIELD(name, TC_TEXT("edited text")), 5, "'edited text'"},
    {"end", FIELD(fxt.thread_ref, 6), 0, "0002_0001_06_0_3_002_4"},
    {"complete", FIELD(fxt.end_ticks, 0x777), 2, "777"},
    {"async begin", FIELD(as.id, 0x77), 2, "77"},
    {"async instant", FIELD(as.id, 0x77), 2, "77"},
    {"async end", FIELD(as.id, 0x77), 2, "77"},
    {"flow begin", FIELD(as.id, 0x77), 2, "77"},
    {"flow step", FIELD(as.id, 0x77), 2, "77"},
    {"flow end", FIELD(as.id, 0x77), 2, "77"},

    {"null", ARG(fxt.name_ref, 4), 2, "0004_001_0"},
    {"int32", ARG(value.i, -3), 2, "fffffffd_0003_001_1"},
    {"uint32", ARG(value.u, 0x77), 2, "00000077_0003_001_2"},
    {"int64", ARG(value.i, -3), 3, "fffffffffffffffd"},
    {"uint64", ARG(value.u, 0x77), 3, "77"},
    {"double", ARG(value.real, -1.0), 3, "bff0000000000000"},
    {"string", ARG(fxt.value_ref, 1), 2, "0001_0003_001_6"},
    {"inline string", ARG(name, TC_TEXT("q")), 3, "'q'"},
    {"inline string", ARG(value.string, TC_TEXT("new word")), 4, "'new word'"},
    {"pointer", ARG(value.u, 0x77), 3, "77"},
    {"koid", ARG(value.u, 0x77), 3, "77"},
    {"bool", ARG(value.u, 0), 2, "0_0003_001_9"},
    {"blob argument", ARG(value.string, TC_TEXT("abc")), 3, "'abc'"},

    {"provider info", FIELD(as.provider.id, 8), 0, "04_00000008_1_002_0"},
    {"provider info", FIELD(name, TC_TEXT("edit")), 1, "'edit'"},
    {"provider section", FIELD(as.provider.id, 8), 0, "00000008_2_001_0"},
    {"buffer full", FIELD(as.provider.id, 8), 0, "0_00000008_3_001_0"},
    {"provider event", FIELD(as.provider.event, 2), 0, "2_00000007_3_001_0"},
    {"tick rate", FIELD(as.clock.ticks_per_second, 0x77), 1, "77"},
    {"anchor", FIELD(fxt.ticks, 0x77), 2, "77"},
    {"anchor", FIELD(as.clock.wall_time, 0x77), 3, "77"},
    {"string slot", FIELD(fxt.name_ref, 9), 0, "0003_0009_002_2"},
    {"string slot", FIELD(name, TC_TEXT("old")), 1, "'old'"},
    {"thread slot", FIELD(fxt.thread_ref, 9), 0, "09_003_3"},
    {"thread slot", FIELD(thread.tid, 0x77), 2, "77"},
    {"blob", FIELD(as.blob.type, 3), 0, "03_0003_0002_002_5"},
    {"blob", FIELD(as.blob.payload, TC_TEXT("abc")), 1, "'abc'"},
    {"userspace object", FIELD(as.object.id, 0x77), 1, "77"},
    {"inline userspace object", FIELD(thread.pid, 0x77), 2, "77"},
    {"process", FIELD(as.object.type, 4), 0, "0_800b_04_004_7"},
    {"thread", FIELD(as.object.id, 0x77), 1, "77"},
    {"thread", ARG(value.u, 0x77), 4, "77"},
    {"old switch", FIELD(as.sched.priority, 0x77), 0, "0_15_77_06_05_3_02_002_8"},
    {"old switch", FIELD(as.sched.next_priority, 0x77), 0, "0_77_14_06_05_3_02_002_8"},
    {"inline old switch", FIELD(as.sched.next.pid, 0x77), 4, "77"},
    {"switch", FIELD(as.sched.state, 5), 0, "1_00000_5_0102_1_005_8"},
    {"switch", FIELD(as.sched.next.tid, 0x77), 3, "77"},
    {"wakeup", FIELD(as.sched.cpu, 0xffff), 0, "2_000000_ffff_1_004_8"},
    {"log", FIELD(name, TC_TEXT("howdy")), 2, "'howdy'"},
    {"log with leftovers", FIELD(fxt.ticks, 0x777), 1, "777"},
    {"module", FIELD(as.module.id, 8), 0, "02_03_0008_05_0_004_a"},
    {"module", FIELD(as.module.build_id, TC_TEXT("ID")), 3, "'ID'"},
    {"mapping", MAPPING(flags, 2), 0, "2_0007_05_1_005_a"},
    {"mapping", MAPPING(module_address, 0x77), 4, "77"},
    {"backtrace", ARG(value.u, 0x77), 4, "77"},
    {"blob event", FIELD(fxt.ticks, 0x777), 2, "777"},
    {"blob event", PAYLOAD("PAYLOAD?"), 5, "'PAYLOAD?'"},
    {"large blob", FIELD(fxt.name_ref, 4), 1, "0004_0001"},
    {"large blob", PAYLOAD("PAYLOAD?"), 3, "'PAYLOAD?'"},
};

/* What the editing stage is to do to the last record of the trace. */
static const field_change *change;

static tc_status edit_last_record(void *state, tc_job *job)
{
    (void)state;
    static tc_arg args[2];
    static tc_mapping mapping;
    tc_record *record = &tc_batch_records(&job->batch)[tc_batch_count(&job->batch) - 1];
    if (record->kind == TC_BLOB_PIECE && change->part != IN_PAYLOAD_PIECE)
        record--;
    void *part = record;
    if (change->part == IN_FIRST_ARG)
        record->args = part = memcpy(args, record->args, record->arg_count * sizeof *args);
    if (change->part == IN_MAPPING)
        record->as.mapping = part = memcpy(&mapping, record->as.mapping, sizeof mapping);
    memcpy((char *)part + change->offset, (const char *)change->value + change->offset,
           change->size);
    return TC_OK;
}

static tc_status add_editor_and_encoder(tc_pipeline *pipeline)
{
    tc_pipeline_add(pipeline, (tc_stage){.run = edit_last_record, .ordered = true});
    return tc_add_fxt_encoder(pipeline);
}

static void expect_edit(const field_edit *edit, bool big_endian)
{
    tc_buffer trace = {0};
    tc_buffer changed = {0};
    tc_outcome got = {0};
    tc_append_spelled(&trace, tc_sample_prelude, big_endian);
    const size_t start = tc_append_spelled(&trace, tc_find_sample(edit->sample)->words, big_endian);
    change = &edit->change;
    tc_try_reading(&got, &trace, (tc_trial){.add_stages = add_editor_and_encoder});
    cr_expect_not(tc_buffers_equal(&got.output, &trace), "%s is as it was", edit->sample);

    tc_append_spelled(&changed, edit->becomes, big_endian);
    memcpy(trace.data + start + edit->word * TC_WORD, changed.data, changed.size);
    cr_expect(tc_buffers_equal(&got.output, &trace), "%s: more or less than word %zu became %s",
              edit->sample, edit->word, edit->becomes);
    tc_outcome_free(&got);
    tc_buffer_free(&changed);
    tc_buffer_free(&trace);
}

Test(field_edit, changes_just_the_bytes_of_that_field)
{
    for (size_t i = 0; i < TC_COUNT_OF(edits); i++) {
        expect_edit(&edits[i], false);
        expect_edit(&edits[i], true);
    }
}

Test(field_edit, is_tried_on_every_kind_that_has_fields)
{
    uint64_t kinds = TC_KIND(TC_MAGIC);
    for (size_t i = 0; i < TC_COUNT_OF(edits); i++) {
        const bool is_piece = edits[i].change.part == IN_PAYLOAD_PIECE;
        kinds |= TC_KIND(is_piece ? TC_BLOB_PIECE : tc_find_sample(edits[i].sample)->record.kind);
    }
    cr_expect_eq(kinds, TC_FXT_KINDS);
}
