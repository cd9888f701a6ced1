#include "writers/tables/tables.h"

#include "writers/tables/tabulator.h"

const tc_table_kind *const tc_table_kinds[] = {&tc_slice_table,
                                               &tc_counter_table,
                                               &tc_instant_table,
                                               &tc_flow_table,
                                               &tc_sample_table,
                                               &tc_sched_table,
                                               NULL};

const tc_table_kind *tc_find_table_kind(const char *name)
{
    const tc_table_kind *const *kind = tc_table_kinds;
    while (*kind && strcmp((*kind)->name, name) != 0)
        kind++;
    return *kind;
}

static tc_status tabulate_job(void *state, tc_job *job)
{
    tc_tabulator *t = state;
    const tc_record *records = tc_batch_records(&job->batch);
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        if (tc_is_one_of(&records[i], t->kind->kinds))
            TC_TRY(t->kind->add_rows(t, job, &records[i]));
    }
    return TC_OK;
}

static tc_status drain(void *state, tc_job *job)
{
    tc_tabulator *t = state;
    if (t->has_drained || !t->kind->add_last_rows)
        return TC_END;
    t->has_drained = true;
    return t->kind->add_last_rows(t, job);
}

tc_status tc_add_table(tc_pipeline *pipeline, const tc_table_kind *kind, tc_subject subject,
                       const char *const *input_names, tc_row_writer *writer)
{
    const tc_tabulator initial = {.kind = kind, .subject = subject, .input_names = input_names};
    const tc_stage stage = {.run = kind->add_rows ? tabulate_job : NULL,
                            .ordered = true,
                            .drain = drain,
                            .destroy = tc_destroy_tabulator};
    tc_tabulator *tabulator = tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial);
    if (!tabulator)
        return TC_ERR_MEMORY;
    if (kind->add_stages)
        TC_TRY(kind->add_stages(pipeline, tabulator));
    return writer(pipeline, kind->schema, &tabulator->sink);
}
