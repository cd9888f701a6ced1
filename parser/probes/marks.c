#include "parser/probes/marks.h"

#include "core/held.h"
#include "core/limits.h"
#include "core/table.h"
#include "parser/text/scan.h"

#include <stdlib.h>

enum {
    DEEP_STACK = 1024 /* so many starts of one slice are more likely unended than recursive */
};

/* Each start that waits is in two lists, oldest first: of all starts, and of its slice's. */
typedef enum list_kind {
    OF_ALL,
    OF_SLICE,
    LIST_KINDS
} list_kind;

typedef struct start {
    tc_held held;
    tc_key slice;
    uint64_t number;
    struct {
        struct start *older;
        struct start *newer;
    } links[LIST_KINDS];
} start;

typedef struct start_list {
    start *oldest;
    start *newest;
    size_t count;
} start_list;

typedef struct open_slice {
    tc_key key;
    start_list starts;
} open_slice;

typedef struct pairer {
    tc_context *context;
    tc_table slices; /* only those that have a start waiting */
    start_list all;
    size_t held_size;
    uint64_t start_count;
    tc_batch *batch;
} pairer;

static void list_add(start_list *list, list_kind kind, start *added)
{
    added->links[kind].older = list->newest;
    added->links[kind].newer = NULL;
    *(list->newest ? &list->newest->links[kind].newer : &list->oldest) = added;
    list->newest = added;
    list->count++;
}

static void list_remove(start_list *list, list_kind kind, const start *removed)
{
    start *older = removed->links[kind].older;
    start *newer = removed->links[kind].newer;
    if (older)
        older->links[kind].newer = newer;
    if (newer)
        newer->links[kind].older = older;
    if (list->oldest == removed)
        list->oldest = newer;
    if (list->newest == removed)
        list->newest = older;
    list->count--;
}

/* How many of a mark's arguments come before the names of its slices. */
static uint32_t own_arg_count(const tc_record *mark)
{
    uint32_t count = mark->arg_count;
    while (count > 0 && mark->args[count - 1].name->size == 0)
        count--;
    return count;
}

/* Two words cannot hold four, so each is a hash of 64 bits. */
static tc_key slice_key(const tc_record *mark, const tc_string *slice)
{
    return (tc_key){tc_hash_word(tc_hash_word(1, mark->thread.pid), mark->thread.tid),
                    tc_hash_word(tc_hash_word(1, tc_name_key(mark->category)), tc_name_key(slice))};
}

static tc_status add_lone_mark(const pairer *p, tc_record mark, tc_finding finding)
{
    tc_report_add_on_line(&p->context->report, finding, mark.offset, mark.as.id);
    mark.kind = TC_INSTANT;
    mark.as.id = 0;
    mark.arg_count = own_arg_count(&mark);
    return tc_batch_add(p->batch, &mark);
}

/* Stops waiting for a start, whose record then lives in the batch. */
static tc_status take_start(pairer *p, start *taken, tc_record *mark)
{
    TC_TRY(tc_held_release(&taken->held, p->batch));
    open_slice *slice = tc_table_find(&p->slices, taken->slice);
    list_remove(&slice->starts, OF_SLICE, taken);
    list_remove(&p->all, OF_ALL, taken);
    if (slice->starts.count == 0)
        tc_table_remove(&p->slices, slice);
    p->held_size -= taken->held.size;
    *mark = taken->held.record;
    free(taken);
    return TC_OK;
}

static tc_status give_up(pairer *p, start *lone, tc_finding finding)
{
    tc_record mark;
    TC_TRY(take_start(p, lone, &mark));
    return add_lone_mark(p, mark, finding);
}

/* A script that traces only starts must not use up memory. Those of a slice that piles them up go
 * first, so that an outer slice survives them. */
static tc_status make_room(pairer *p, tc_key key)
{
    while (p->all.count >= TC_MAX_WAITING_STARTS || p->held_size >= TC_MAX_WAITING_BYTES) {
        const open_slice *slice = tc_table_find(&p->slices, key);
        const bool is_piling_up = slice && slice->starts.count >= DEEP_STACK;
        TC_TRY(give_up(p, is_piling_up ? slice->starts.oldest : p->all.oldest,
                       TC_FOUND_ABANDONED_START));
    }
    return TC_OK;
}

static tc_status hold_start(pairer *p, const tc_record *mark)
{
    const tc_key key = slice_key(mark, mark->args[mark->arg_count - 1].value.string);
    TC_TRY(make_room(p, key));
    open_slice *slice = tc_table_get(&p->slices, key);
    start *added = slice ? malloc(sizeof *added) : NULL;
    if (!added)
        return TC_ERR_MEMORY;
    added->slice = key;
    added->number = p->start_count++;
    list_add(&slice->starts, OF_SLICE, added);
    list_add(&p->all, OF_ALL, added);
    TC_TRY(tc_hold(&added->held, mark));
    p->held_size += added->held.size;
    return TC_OK;
}

static bool is_same_text(const tc_string *a, const tc_string *b)
{
    return a == b || tc_texts_equal(tc_string_bytes(a), tc_string_bytes(b));
}

static const tc_arg *find_arg(const tc_arg *args, uint32_t count, const tc_string *name)
{
    for (uint32_t i = 0; i < count; i++) {
        if (is_same_text(args[i].name, name))
            return &args[i];
    }
    return NULL;
}

static tc_status prefix_name(const pairer *p, const tc_string **name)
{
    const tc_bytes parts[] = {tc_text_of("start_"), tc_string_bytes(*name)};
    *name = tc_batch_name(p->batch, &p->context->symbols, parts, TC_COUNT_OF(parts));
    return *name ? TC_OK : TC_ERR_MEMORY;
}

static tc_status join_args(const pairer *p, tc_record *slice, const tc_record *end)
{
    const uint32_t start_count = own_arg_count(slice);
    const uint32_t end_count = own_arg_count(end);
    tc_arg *args = tc_arena_alloc(&p->batch->arena, (start_count + end_count) * sizeof *args);
    if (!args)
        return TC_ERR_MEMORY;
    memcpy(args, end->args, end_count * sizeof *args);
    uint32_t count = end_count;
    for (uint32_t i = 0; i < start_count; i++) {
        tc_arg arg = slice->args[i];
        const tc_arg *twin = find_arg(args, end_count, arg.name);
        if (twin && twin->type == TC_ARG_STRING && arg.type == TC_ARG_STRING &&
            is_same_text(twin->value.string, arg.value.string))
            continue;
        while (find_arg(args, count, arg.name))
            TC_TRY(prefix_name(p, &arg.name));
        args[count++] = arg;
    }
    slice->args = args;
    slice->arg_count = count;
    return TC_OK;
}

static tc_status end_slice(pairer *p, const tc_record *end)
{
    start *latest = NULL;
    for (uint32_t i = own_arg_count(end); i < end->arg_count; i++) {
        const open_slice *open =
            tc_table_find(&p->slices, slice_key(end, end->args[i].value.string));
        if (open && (!latest || open->starts.newest->number > latest->number))
            latest = open->starts.newest;
    }
    if (!latest)
        return add_lone_mark(p, *end, TC_FOUND_LONE_END_PROBE);
    tc_record slice;
    TC_TRY(take_start(p, latest, &slice));
    slice.kind = TC_COMPLETE;
    slice.name = slice.args[slice.arg_count - 1].value.string;
    slice.as.slice.end = end->time;
    slice.fxt.end_ticks = 0;
    TC_TRY(join_args(p, &slice, end));
    return tc_batch_add(p->batch, &slice);
}

static tc_status pair_job(void *state, tc_job *job)
{
    pairer *p = state;
    p->batch = &job->batch;
    tc_batch_take_records(p->batch, &job->scratch);
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_record, &job->scratch); i++) {
        const tc_record *record = &TC_ITEMS(tc_record, &job->scratch)[i];
        if (record->kind == TC_ASYNC_BEGIN)
            TC_TRY(hold_start(p, record));
        else if (record->kind == TC_ASYNC_END)
            TC_TRY(end_slice(p, record));
        else
            TC_TRY(tc_batch_add(p->batch, record));
    }
    return TC_OK;
}

static tc_status drain(void *state, tc_job *job)
{
    pairer *p = state;
    p->batch = &job->batch;
    const size_t size_before = p->held_size;
    while (p->all.count > 0 && tc_batch_has_room(p->batch, size_before - p->held_size))
        TC_TRY(give_up(p, p->all.oldest, TC_FOUND_LONE_START_PROBE));
    return tc_batch_count(p->batch) > 0 ? TC_OK : TC_END;
}

static void destroy(void *state)
{
    pairer *p = state;
    for (start *next = p->all.oldest; next;) {
        start *waiting = next;
        next = waiting->links[OF_ALL].newer;
        tc_held_free(&waiting->held);
        free(waiting);
    }
    tc_table_free(&p->slices);
    free(p);
}

tc_status probes_add_mark_pairing(tc_pipeline *pipeline)
{
    pairer *p = malloc(sizeof *p);
    if (!p)
        return TC_ERR_MEMORY;
    *p = (pairer){.context = pipeline->context, .slices = TC_TABLE_OF(open_slice)};
    tc_pipeline_add(
        pipeline,
        (tc_stage){
            .state = p, .run = pair_job, .ordered = true, .drain = drain, .destroy = destroy});
    return TC_OK;
}
