#include "convert/split_plan.h"

#include "passes/select/select.h"

enum {
    MAX_STRETCHES = 1 << 18
};

typedef struct stretch {
    int64_t begin;
    double size;
} stretch;

static size_t stretch_count(const tc_split_plan *plan)
{
    return TC_ITEM_COUNT(stretch, &plan->stretches);
}

double tc_plan_total(const tc_split_plan *plan)
{
    double total = 0;
    for (size_t i = 0; i < stretch_count(plan); i++)
        total += TC_ITEMS(stretch, &plan->stretches)[i].size;
    return total;
}

static void join_neighbours(tc_split_plan *plan)
{
    stretch *all = TC_ITEMS(stretch, &plan->stretches);
    for (size_t i = 0; i < MAX_STRETCHES / 2; i++)
        all[i] = (stretch){all[2 * i].begin, all[2 * i].size + all[2 * i + 1].size};
    plan->stretches.size /= 2;
    plan->grain = 2 * tc_plan_total(plan) / MAX_STRETCHES;
}

static tc_status start_stretch(tc_split_plan *plan, int64_t begin)
{
    if (stretch_count(plan) == MAX_STRETCHES)
        join_neighbours(plan);
    const stretch added = {begin, 0};
    return tc_buffer_append(&plan->stretches, &added, sizeof added);
}

static stretch *last_stretch(const tc_split_plan *plan)
{
    return &TC_ITEMS(stretch, &plan->stretches)[stretch_count(plan) - 1];
}

tc_status tc_plan_weigh(tc_split_plan *plan, const tc_batch *batch, bool has_parts)
{
    for (size_t i = 0; i < tc_batch_count(batch); i++) {
        const tc_record *record = &tc_batch_records(batch)[i];
        if (!has_parts && !tc_is_dated(record))
            continue;
        if (stretch_count(plan) == 0 ||
            (record->time > plan->last_time && last_stretch(plan)->size >= plan->grain))
            TC_TRY(start_stretch(plan, record->time));
        plan->last_time = record->time;
        last_stretch(plan)->size +=
            (double)(has_parts ? tc_payload_of(record)->size : tc_guess_size(record));
    }
    return TC_OK;
}

tc_status tc_plan_cut(tc_split_plan *plan, double size)
{
    plan->cuts.size = 0;
    plan->corrected = 0;
    double filled = 0;
    for (size_t i = 0; i < stretch_count(plan); i++) {
        const stretch *next = &TC_ITEMS(stretch, &plan->stretches)[i];
        if (filled > 0 && filled + next->size > size) {
            TC_TRY(tc_buffer_append(&plan->cuts, &next->begin, sizeof next->begin));
            filled = 0;
        }
        filled += next->size;
    }
    return TC_OK;
}

bool tc_plan_correct(tc_split_plan *plan, int64_t begin, int64_t end, uint64_t size)
{
    stretch *all = TC_ITEMS(stretch, &plan->stretches);
    const size_t count = stretch_count(plan);
    /* The filters left nothing of those that no piece covers. */
    while (plan->corrected + 1 < count && all[plan->corrected + 1].begin <= begin)
        all[plan->corrected++].size = 0;
    const size_t first = plan->corrected;
    double guessed = 0;
    for (; plan->corrected < count && all[plan->corrected].begin < end; plan->corrected++)
        guessed += all[plan->corrected].size;
    for (size_t i = first; i < plan->corrected && guessed > 0; i++)
        all[i].size *= (double)size / guessed;
    return plan->corrected - first > 1;
}

void tc_plan_free(tc_split_plan *plan)
{
    tc_buffer_free(&plan->stretches);
    tc_buffer_free(&plan->cuts);
}
