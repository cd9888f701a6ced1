/* Takes in the frames and profiles of a speedscope file. */
#include "parser/profiles/speedscope.h"

#include "parser/profiles/readers.h"
#include "parser/profiles/walker.h"

#include <math.h>
#include <stdlib.h>

enum {
    DOCUMENT = PROFILE_FIRST_ROLE,
    SCHEMA,
    SHARED,
    FRAMES,
    FRAME,
    FRAME_NAME,
    FRAME_FILE,
    FRAME_LINE,
    FRAME_COLUMN,
    PROFILES,
    PROFILE,
    PROFILE_TYPE,
    PROFILE_NAME,
    UNIT,
    START_VALUE,
    SAMPLES,
    STACK,
    STACK_FRAME,
    WEIGHTS,
    WEIGHT,
    EVENTS,
    EVENT,
    EVENT_TYPE,
    EVENT_VALUE,
    EVENT_FRAME,
};

static const profile_rule rules[] = {
    {STACK, NULL, 0, STACK_FRAME},
    {EVENT, "type", 0, EVENT_TYPE},
    {EVENT, "at", 0, EVENT_VALUE},
    {EVENT, "frame", 0, EVENT_FRAME},
    {EVENTS, NULL, '{', EVENT},
    {SAMPLES, NULL, '[', STACK},
    {WEIGHTS, NULL, 0, WEIGHT},
    {FRAMES, NULL, '{', FRAME},
    {FRAME, "name", 0, FRAME_NAME},
    {FRAME, "file", 0, FRAME_FILE},
    {FRAME, "line", 0, FRAME_LINE},
    {FRAME, "col", 0, FRAME_COLUMN},
    {PROFILE_OUTSIDE, NULL, '{', DOCUMENT},
    {DOCUMENT, "$schema", 0, SCHEMA},
    {DOCUMENT, "shared", '{', SHARED},
    {DOCUMENT, "profiles", '[', PROFILES},
    {SHARED, "frames", '[', FRAMES},
    {PROFILES, NULL, '{', PROFILE},
    {PROFILE, "type", 0, PROFILE_TYPE},
    {PROFILE, "name", 0, PROFILE_NAME},
    {PROFILE, "unit", 0, UNIT},
    {PROFILE, "startValue", 0, START_VALUE},
    {PROFILE, "samples", '[', SAMPLES},
    {PROFILE, "weights", '[', WEIGHTS},
    {PROFILE, "events", '[', EVENTS},
};

typedef struct open_frame {
    const tc_string *name;
    const tc_string *file;
    tc_site site;
} open_frame;

typedef struct open_event {
    uint64_t offset;
    int64_t frame;
    double value;
    bool opens;
    bool closes;
} open_event;

typedef struct reader {
    speedscope_file file;
    tc_text_source source;
    profile_walker walker;
    bool has_ended;
    bool has_profiles; /* though the list may be empty */
    open_frame frame;
    speedscope_profile profile;
    open_event event;
} reader;

static tc_status open_value(void *state, unsigned role)
{
    reader *r = state;
    const speedscope_file *file = &r->file;
    r->has_profiles |= role == PROFILES;
    if (role == FRAME)
        r->frame = (open_frame){.name = &tc_empty_string, .file = &tc_empty_string};
    else if (role == EVENT || role == STACK)
        r->event = (open_event){.offset = file->builder.offset, .frame = -1, .value = NAN};
    else if (role == PROFILE)
        r->profile = (speedscope_profile){.name = &tc_empty_string,
                                          .unit = &tc_empty_string,
                                          .offset = file->builder.offset,
                                          .stacks = {file->stacks.count, file->stacks.count},
                                          .weights.next = file->weights.count,
                                          .events.next = file->events.count};
    return TC_OK;
}

static tc_status add_value(profile_list *list, double value)
{
    int64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return profile_list_add(list, bits);
}

static tc_status close_frame(reader *r)
{
    speedscope_file *file = &r->file;
    profile_builder *b = &file->builder;
    profile_frame frame;
    if (TC_ITEM_COUNT(profile_frame, &file->frames) == TC_MAX_FRAMES)
        return tc_fail_limit(b->context, b->offset, TC_MAX_FRAMES, "stack frames");
    r->frame.site.file = tc_string_bytes(r->frame.file);
    TC_TRY(profile_make_frame(b, tc_string_bytes(r->frame.name), r->frame.site, PROFILE_FOR_GOOD,
                              &frame));
    return tc_buffer_append(&file->frames, &frame, sizeof frame);
}

static tc_status close_event(reader *r)
{
    profile_list *events = &r->file.events;
    const open_event *event = &r->event;
    if (event->opens == event->closes || !isfinite(event->value)) {
        profile_found_about(&r->file.builder, TC_FOUND_BAD_SAMPLE,
                            "an event without its type or time");
        return TC_OK;
    }
    TC_TRY(profile_list_add(events, event->frame));
    TC_TRY(add_value(events, event->value));
    TC_TRY(profile_list_add(events, (int64_t)event->offset));
    return profile_list_add(events, event->opens);
}

static tc_status close_stack(reader *r)
{
    profile_list *stacks = &r->file.stacks;
    TC_TRY(profile_list_add(stacks, SPEEDSCOPE_END_OF_STACK));
    TC_TRY(profile_list_add(stacks, (int64_t)r->event.offset));
    r->profile.stacks.end = stacks->count;
    return TC_OK;
}

static tc_status close_profile(reader *r)
{
    speedscope_file *file = &r->file;
    if (TC_ITEM_COUNT(speedscope_profile, &file->profiles) == TC_MAX_PROFILE_PARTS)
        return tc_fail_limit(file->builder.context, r->profile.offset, TC_MAX_PROFILE_PARTS,
                             "profiles");
    r->profile.weights.end = file->weights.count;
    r->profile.events.end = file->events.count;
    return tc_buffer_append(&file->profiles, &r->profile, sizeof r->profile);
}

static tc_status close_value(void *state, unsigned role, bool is_whole)
{
    if (role == PROFILE)
        return close_profile(state);
    if (!is_whole)
        return TC_OK;
    if (role == FRAME)
        return close_frame(state);
    if (role == EVENT)
        return close_event(state);
    return role == STACK ? close_stack(state) : TC_OK;
}

/* -1 for anything else. */
static int64_t index_of(const tc_json_value *value)
{
    int64_t index = 0;
    return profile_integer(value, &index) && index >= 0 && index <= UINT32_MAX ? index : -1;
}

static uint32_t position_of(const tc_json_value *value)
{
    const int64_t position = index_of(value);
    return position < 0 ? 0 : (uint32_t)position;
}

static double number_of(const tc_json_value *value)
{
    double number = 0;
    return tc_parse_double(value->text, &number) ? number : (double)NAN;
}

static tc_status take_value(void *state, unsigned role, const tc_json_value *value)
{
    reader *r = state;
    switch (role) {
    case STACK_FRAME:
        return profile_list_add(&r->file.stacks, index_of(value));
    case WEIGHT:
        return add_value(&r->file.weights, number_of(value));
    case FRAME_NAME:
        return profile_keep_text(&r->walker, value, &r->frame.name);
    case FRAME_FILE:
        return profile_keep_text(&r->walker, value, &r->frame.file);
    case PROFILE_NAME:
        return profile_keep_text(&r->walker, value, &r->profile.name);
    case UNIT:
        return profile_keep_text(&r->walker, value, &r->profile.unit);
    case FRAME_LINE:
        r->frame.site.line = position_of(value);
        break;
    case FRAME_COLUMN:
        r->frame.site.column = position_of(value);
        break;
    case START_VALUE:
        r->profile.start = number_of(value);
        break;
    case EVENT_TYPE:
        r->event.opens = tc_json_is(value, "O");
        r->event.closes = tc_json_is(value, "C");
        break;
    case EVENT_VALUE:
        r->event.value = number_of(value);
        break;
    case EVENT_FRAME:
        r->event.frame = index_of(value);
        break;
    default:
        break;
    }
    return TC_OK;
}

/* Frames go by their place in the list, so those after damage are of no use. */
static const profile_grammar grammar = {
    rules,      TC_COUNT_OF(rules), 1U << DOCUMENT | 1U << PROFILES | 1U << PROFILE | 1U << EVENTS,
    open_value, take_value,         close_value};

static tc_status read_batch(void *state, tc_job *job)
{
    reader *r = state;
    profile_builder *b = &r->file.builder;
    profile_start_batch(b, &job->batch);
    while (!r->has_ended) {
        const tc_status status = profile_walk_source(&r->walker, &r->source);
        r->has_ended = status == TC_END;
        if (!r->has_ended)
            TC_TRY(status);
        else if (!r->has_profiles)
            return tc_fail(b->context, TC_ERR_FORMAT,
                           "not a speedscope file: no profile can be found in it");
    }
    TC_TRY(speedscope_release(&r->file));
    tc_count_progress(&b->context->progress, &job->batch);
    return TC_OK;
}

static void destroy(void *state)
{
    reader *r = state;
    tc_text_source_free(&r->source);
    profile_walker_free(&r->walker);
    profile_builder_free(&r->file.builder);
    tc_buffer_free(&r->file.frames);
    tc_buffer_free(&r->file.profiles);
    profile_list_free(&r->file.stacks);
    profile_list_free(&r->file.weights);
    profile_list_free(&r->file.events);
    tc_buffer_free(&r->file.open);
    free(r);
}

static tc_status add_reader(tc_pipeline *pipeline, tc_input *input, const tc_read_options *options)
{
    (void)options;
    tc_context *context = pipeline->context;
    const reader initial = {.file = {.builder.context = context,
                                     .stacks = profile_list_new(context),
                                     .weights = profile_list_new(context),
                                     .events = profile_list_new(context)},
                            .source.input = input};
    const tc_stage stage = {.drain = read_batch, .destroy = destroy};
    reader *r = tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial);
    if (!r)
        return TC_ERR_MEMORY;
    r->walker = (profile_walker){.grammar = &grammar, .state = r, .builder = &r->file.builder};
    return TC_OK;
}

static bool is_proof(unsigned role, const tc_json_value *value)
{
    if (role == SCHEMA)
        return tc_contains(value->text, "speedscope");
    if (role == PROFILE_TYPE)
        return tc_json_is(value, "sampled") || tc_json_is(value, "evented");
    return role == FRAME_NAME || role == EVENT_FRAME || role == STACK_FRAME;
}

static tc_status probe(tc_bytes start, bool *matches)
{
    return profile_probe_json(start, &grammar, is_proof, matches);
}

const tc_input_format tc_input_speedscope = {.name = "speedscope",
                                             .properties.may_lack_times = true,
                                             .probe = probe,
                                             .add_reader = add_reader};
