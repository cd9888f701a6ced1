#include "passes/samples/choice.h"

#include "core/held.h"
#include "core/limits.h"
#include "core/sample.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct chooser {
    tc_context *context;
    const char *pattern;
    const tc_string *type; /* kept: the first that matched, which the others take */
    tc_topics offered;
    bool has_samples;
} chooser;

/* perf's "cycles:u" is also just "cycles". */
static bool matches(const char *pattern, const tc_string *type)
{
    const tc_bytes bytes = tc_shorten(tc_weight_name(type), TC_MAX_WEIGHT_NAME_SIZE);
    char name[TC_MAX_WEIGHT_NAME_SIZE + 1];
    memcpy(name, bytes.data, bytes.size);
    name[bytes.size] = '\0';
    const size_t size = strlen(pattern);
    return (strncmp(pattern, name, size) == 0 && (name[size] == '\0' || name[size] == ':')) ||
           fnmatch(pattern, name, 0) == 0;
}

static bool is_chosen(chooser *c, const tc_arg *weight, uint64_t offset)
{
    if (!c->type)
        tc_topics_add(&c->offered, tc_weight_name(weight->name), offset);
    if (!matches(c->pattern, weight->name))
        return false;
    const tc_bytes unit = tc_weight_unit(weight->name);
    const tc_bytes wanted = c->type ? tc_weight_unit(c->type) : unit;
    return unit.size == wanted.size && memcmp(unit.data, wanted.data, unit.size) == 0;
}

static const tc_arg *find_weight(chooser *c, const tc_record *sample)
{
    for (uint32_t i = tc_frame_count(sample); i < sample->arg_count; i++) {
        if (is_chosen(c, &sample->args[i], sample->offset))
            return &sample->args[i];
    }
    const tc_arg *one = tc_weight_of_one();
    return tc_is_uncounted(sample) && is_chosen(c, one, sample->offset) ? one : NULL;
}

static tc_status choose_weight(chooser *c, tc_batch *batch, tc_record *sample)
{
    const tc_arg *weight = find_weight(c, sample);
    if (!weight) {
        sample->kind = TC_REMOVED;
        return TC_OK;
    }
    const uint32_t count = tc_frame_count(sample);
    tc_arg *args = tc_arena_alloc(&batch->arena, (count + 1) * sizeof *args);
    if (!args || (!c->type && !(c->type = tc_string_keep(weight->name))))
        return TC_ERR_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        args[i] = sample->args[i];
    args[count] = (tc_arg){c->type, .value = weight->value, .type = TC_ARG_WEIGHT};
    sample->args = args;
    sample->arg_count = count + 1;
    sample->as.sample.default_weight = 0;
    return TC_OK;
}

static tc_status choose_in_job(void *state, tc_job *job)
{
    chooser *c = state;
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        tc_record *record = &tc_batch_records(&job->batch)[i];
        /* JSON output gets the samples from their records, so that the choice holds there too. */
        if (tc_is_samples_key(record))
            record->kind = TC_REMOVED;
        if (record->kind != TC_BACKTRACE)
            continue;
        c->has_samples = true;
        record->as.sample.is_in_document_keys = false;
        if (c->pattern)
            TC_TRY(choose_weight(c, &job->batch, record));
    }
    return TC_OK;
}

static tc_status judge(void *state, tc_job *job)
{
    const chooser *c = state;
    (void)job;
    if (!c->has_samples)
        tc_found(c->context, TC_FOUND_NO_SAMPLES, TC_NOWHERE);
    if (c->type || !c->pattern || !c->has_samples)
        return TC_END;
    char list[sizeof c->context->error.message] = "";
    for (size_t i = 0, size = 0; i < c->offered.count; i++, size = strlen(list))
        (void)snprintf(list + size, sizeof list - size, "%s%.60s", i ? ", " : "",
                       tc_topic_printable(&c->offered.items[i]).text);
    return tc_fail(c->context, TC_ERR_FORMAT, "--weight matches none of the samples' weights: %s%s",
                   list, c->offered.has_more ? " and more" : "");
}

static void destroy(void *state)
{
    chooser *c = state;
    free(tc_string_memory(c->type));
    free(c);
}

tc_status tc_add_sample_choice(tc_pipeline *pipeline, const char *weight)
{
    const chooser initial = {.context = pipeline->context, .pattern = weight};
    const tc_stage stage = {
        .run = choose_in_job, .ordered = true, .drain = judge, .destroy = destroy};
    return tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial) ? TC_OK : TC_ERR_MEMORY;
}
