/* Takes in the nodes and lists of V8's profiles. */
#include "parser/profiles/v8.h"

#include "core/ticks.h"

enum {
    PROFILE = PROFILE_FIRST_ROLE,
    START_TIME,
    END_TIME,
    NODES,
    NODE,
    NODE_ID,
    PARENT,
    CHILDREN,
    CHILD_ID,
    HIT_COUNT,
    SELF_SIZE,
    CALL_FRAME,
    FUNCTION,
    URL,
    LINE,
    COLUMN,
    OLD_LINE, /* these two count from 1 */
    OLD_COLUMN,
    SAMPLES,
    SAMPLE,
    DELTAS,
    DELTA,
    TIMESTAMPS,
    TIMESTAMP,
};

enum {
    MICROSECONDS = 3, /* decimals that make nanoseconds */
};

static const profile_rule rules[] = {
    {SAMPLES, NULL, 0, SAMPLE},
    {DELTAS, NULL, 0, DELTA},
    {TIMESTAMPS, NULL, 0, TIMESTAMP},
    {CHILDREN, NULL, 0, CHILD_ID},
    {CHILDREN, NULL, '{', NODE},
    {NODES, NULL, '{', NODE},
    {NODE, "id", 0, NODE_ID},
    {NODE, "parent", 0, PARENT},
    {NODE, "children", '[', CHILDREN},
    {NODE, "hitCount", 0, HIT_COUNT},
    {NODE, "selfSize", 0, SELF_SIZE},
    {NODE, "callFrame", '{', CALL_FRAME},
    {NODE, "functionName", 0, FUNCTION},
    {NODE, "url", 0, URL},
    {NODE, "lineNumber", 0, OLD_LINE},
    {NODE, "columnNumber", 0, OLD_COLUMN},
    {CALL_FRAME, "functionName", 0, FUNCTION},
    {CALL_FRAME, "url", 0, URL},
    {CALL_FRAME, "lineNumber", 0, LINE},
    {CALL_FRAME, "columnNumber", 0, COLUMN},
    {PROFILE_OUTSIDE, NULL, '{', PROFILE},
    {PROFILE, "cpuProfile", '{', PROFILE},
    {PROFILE, "profile", '{', PROFILE}, /* as the inspector's Profiler.stop returns it */
    {PROFILE, "nodes", '[', NODES},
    {PROFILE, "head", '{', NODE},
    {PROFILE, "samples", '[', SAMPLES},
    {PROFILE, "timeDeltas", '[', DELTAS},
    {PROFILE, "timestamps", '[', TIMESTAMPS},
    {PROFILE, "startTime", 0, START_TIME},
    {PROFILE, "endTime", 0, END_TIME},
};

typedef struct open_node {
    v8_node node;
    bool has_id;
    const tc_string *url;
    tc_site site;
    size_t first_child; /* a size of v8->children */
} open_node;

static open_node *innermost_node(const v8_profiles *v8)
{
    return &TC_ITEMS(open_node, &v8->open_nodes)[TC_ITEM_COUNT(open_node, &v8->open_nodes) - 1];
}

static tc_status open_value(void *state, unsigned role)
{
    v8_profiles *v8 = state;
    const open_node opened = {.node = {.frame.function = &tc_empty_string,
                                       .profile_and_id.first = v8->part.profile,
                                       .offset = v8->builder->offset},
                              .url = &tc_empty_string,
                              .first_child = v8->children.size};
    if (role == SAMPLES)
        v8->part.offset = v8->builder->offset;
    return role == NODE ? tc_buffer_append(&v8->open_nodes, &opened, sizeof opened) : TC_OK;
}

static tc_status get_node(v8_profiles *v8, uint64_t id, v8_node **node)
{
    *node = tc_table_get(&v8->nodes, (tc_key){v8->part.profile, id});
    if (!*node)
        return TC_ERR_MEMORY;
    return v8->nodes.count <= TC_MAX_FRAMES
               ? TC_OK
               : tc_fail_limit(v8->builder->context, v8->builder->offset, TC_MAX_FRAMES,
                               "nodes in profiles");
}

static tc_status add_child(v8_profiles *v8, uint64_t id)
{
    if (TC_ITEM_COUNT(uint64_t, &v8->children) == TC_MAX_FRAMES)
        return tc_fail_limit(v8->builder->context, v8->builder->offset, TC_MAX_FRAMES,
                             "nodes in profiles");
    return tc_buffer_append(&v8->children, &id, sizeof id);
}

static tc_status define_node(v8_profiles *v8, open_node *open)
{
    static const tc_string anonymous = TC_STRING("(anonymous)");
    const tc_string *function = open->node.frame.function;
    v8_node *node;
    TC_TRY(get_node(v8, open->node.profile_and_id.second, &node));
    if (!open->node.has_parent) {
        open->node.has_parent = node->has_parent;
        open->node.parent = node->parent;
    }
    *node = open->node;
    node->is_root = tc_string_equals(function, "(root)");
    open->site.file = tc_string_bytes(open->url);
    return profile_make_frame(v8->builder, tc_string_bytes(function->size ? function : &anonymous),
                              open->site, PROFILE_FOR_GOOD, &node->frame);
}

static tc_status close_value(void *state, unsigned role, bool is_whole)
{
    v8_profiles *v8 = state;
    if (role != NODE)
        return TC_OK;
    open_node open = *innermost_node(v8);
    const uint64_t id = open.node.profile_and_id.second;
    const size_t end = TC_ITEM_COUNT(uint64_t, &v8->children);
    v8->open_nodes.size -= sizeof open;
    v8->children.size = open.first_child;
    if (!open.has_id && is_whole)
        profile_found_about(v8->builder, TC_FOUND_BROKEN_STACK, "a node without an id");
    if (!open.has_id || (!is_whole && open.node.frame.function->size == 0))
        return TC_OK;
    for (size_t i = TC_ITEM_COUNT(uint64_t, &v8->children); i < end; i++) {
        v8_node *child;
        TC_TRY(get_node(v8, TC_ITEMS(uint64_t, &v8->children)[i], &child));
        child->parent = id;
        child->has_parent = true;
    }
    TC_TRY(define_node(v8, &open));
    return v8->open_nodes.size > 0 ? add_child(v8, id) : TC_OK;
}

static uint32_t position_of(int64_t number, bool counts_from_zero)
{
    return number >= 0 && number < UINT32_MAX ? (uint32_t)number + counts_from_zero : 0;
}

static tc_status take_of_node(v8_profiles *v8, unsigned role, const tc_json_value *value)
{
    open_node *open = innermost_node(v8);
    if (role == FUNCTION || role == URL)
        return profile_keep_text(&v8->walker, value,
                                 role == URL ? &open->url : &open->node.frame.function);
    int64_t number = 0;
    if (!profile_integer(value, &number))
        return TC_OK;
    switch (role) {
    case NODE_ID:
        open->node.profile_and_id.second = (uint64_t)number;
        open->has_id = true;
        break;
    case PARENT:
        open->node.parent = (uint64_t)number;
        open->node.has_parent = true;
        break;
    case CHILD_ID:
        return add_child(v8, (uint64_t)number);
    case HIT_COUNT:
    case SELF_SIZE:
        open->node.own_weight = number;
        open->node.weighs_bytes = role == SELF_SIZE;
        break;
    case LINE:
    case OLD_LINE:
        open->site.line = position_of(number, role == LINE);
        break;
    default:
        open->site.column = position_of(number, role == COLUMN);
    }
    return TC_OK;
}

/* What is no time reads as 0. */
static int64_t time_of(v8_profiles *v8, const tc_json_value *value)
{
    tc_fixed time = {0};
    const tc_fit fit = tc_parse_fixed(value->text, MICROSECONDS, &time);
    if (fit < TC_FIT_OVERFLOW)
        return tc_time_after(0, time.value);
    profile_found_about(v8->builder, TC_FOUND_BAD_SAMPLE, "a time");
    return 0;
}

static tc_status take_value(void *state, unsigned role, const tc_json_value *value)
{
    v8_profiles *v8 = state;
    v8_profile *profile = v8_profile_at(v8, v8->part.profile);
    int64_t node = -1;
    switch (role) {
    case SAMPLE:
        (void)profile_integer(value, &node);
        profile->has_samples = true;
        return profile_list_add(&v8->sampled_nodes, node);
    case DELTA:
    case TIMESTAMP:
        profile->has_absolute_times = role == TIMESTAMP;
        return profile_list_add(&v8->times, time_of(v8, value));
    case START_TIME:
        if (!profile->has_start)
            profile->start = time_of(v8, value);
        profile->has_start = true;
        return TC_OK;
    case END_TIME:
        profile->end = time_of(v8, value);
        return TC_OK;
    default:
        return take_of_node(v8, role, value);
    }
}

static const profile_grammar grammar = {rules,      TC_COUNT_OF(rules), 1U << PROFILE | 1U << NODES,
                                        open_value, take_value,         close_value};

void v8_init(v8_profiles *v8, profile_builder *builder)
{
    *v8 = (v8_profiles){.builder = builder,
                        .walker = {.grammar = &grammar, .state = v8, .builder = builder},
                        .profiles = TC_TABLE_OF(v8_profile),
                        .nodes = TC_TABLE_OF(v8_node),
                        .sampled_nodes = profile_list_new(builder->context),
                        .times = profile_list_new(builder->context)};
}

void v8_free(v8_profiles *v8)
{
    profile_walker_free(&v8->walker);
    tc_table_free(&v8->profiles);
    tc_table_free(&v8->nodes);
    tc_buffer_free(&v8->parts);
    profile_list_free(&v8->sampled_nodes);
    profile_list_free(&v8->times);
    tc_buffer_free(&v8->open_nodes);
    tc_buffer_free(&v8->children);
}

tc_status v8_start_part(v8_profiles *v8, tc_key profile, tc_thread thread, int64_t order)
{
    if (TC_ITEM_COUNT(v8_part, &v8->parts) == TC_MAX_PROFILE_PARTS)
        return tc_fail_limit(v8->builder->context, v8->builder->offset, TC_MAX_PROFILE_PARTS,
                             "chunks of profiles");
    v8_profile *entry = tc_table_find(&v8->profiles, profile);
    if (!entry) {
        if (!(entry = tc_table_add(&v8->profiles, profile)))
            return TC_ERR_MEMORY;
        entry->thread = thread;
        entry->start = order;
    }
    v8->part = (v8_part){.profile = (uint32_t)tc_table_index_of(&v8->profiles, entry),
                         .order = order,
                         .offset = v8->builder->offset,
                         .nodes.next = v8->sampled_nodes.count,
                         .times.next = v8->times.count};
    return TC_OK;
}

tc_status v8_end_part(v8_profiles *v8)
{
    v8->part.nodes.end = v8->sampled_nodes.count;
    v8->part.times.end = v8->times.count;
    return tc_buffer_append(&v8->parts, &v8->part, sizeof v8->part);
}

tc_status v8_take_event(v8_profiles *v8, const tc_record *event, uint64_t id,
                        const tc_json_value *data)
{
    const bool is_whole = tc_string_equals(event->name, "CpuProfile");
    const bool is_header = tc_string_equals(event->name, "Profile");
    const tc_key key = {is_whole ? TC_NO_PID : event->thread.pid, is_whole ? event->offset : id};
    v8->builder->offset = event->offset;
    TC_TRY(v8_start_part(v8, key, event->thread, event->time));
    /* Chunks come from the profiler's own thread, and "startTime" may be on another clock. */
    if (is_header) {
        v8_profile *profile = v8_profile_at(v8, v8->part.profile);
        profile->thread = event->thread;
        profile->start = event->time;
        profile->has_start = true;
    }
    if (data)
        TC_TRY(profile_walk_value(&v8->walker, data));
    return v8_end_part(v8);
}

static bool is_proof(unsigned role, const tc_json_value *value)
{
    (void)value;
    return role == FUNCTION || role == DELTA;
}

tc_status v8_probe(tc_bytes start, bool *matches)
{
    return profile_probe_json(start, &grammar, is_proof, matches);
}
