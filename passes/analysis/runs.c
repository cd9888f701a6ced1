#include "passes/analysis/runs.h"

#include <stdlib.h>

enum {
    SPILL_MEMORY = 1 << 20,
    BLOCK_ENTRIES = 1 << 12,
    MAX_CELLS = 1 << 18, /* in one pass over the spill */
};

typedef struct entry {
    uint32_t name;
    uint32_t run;
    uint64_t value;
    uint64_t calls;
} entry;

/* The measures of some names in all runs. */
typedef struct sheet {
    uint32_t first_name;
    uint32_t name_count;
    size_t run_count;
    tc_measure *cells;
} sheet;

tc_runs tc_runs_new(tc_context *context, tc_value_unit unit, tc_value_kind kind)
{
    return (tc_runs){.unit = unit,
                     .kind = kind,
                     .names = tc_names_new(context),
                     .entries = {.context = context, .memory_limit = SPILL_MEMORY}};
}

void tc_runs_free(tc_runs *runs)
{
    tc_names_free(&runs->names);
    tc_buffer_free(&runs->wholes);
    tc_spill_free(&runs->entries);
    tc_buffer_free(&runs->unspilled);
}

static size_t run_count(const tc_runs *runs)
{
    return runs->counts[TC_BEFORE] + runs->counts[TC_AFTER];
}

tc_status tc_runs_add(tc_runs *runs, const tc_string *name, uint64_t value, uint64_t calls)
{
    entry added = {.run = (uint32_t)run_count(runs), .value = value, .calls = calls};
    TC_TRY(tc_names_number(&runs->names, name, TC_NOWHERE, &added.name));
    return tc_buffer_append(&runs->unspilled, &added, sizeof added);
}

tc_status tc_runs_end(tc_runs *runs, tc_side side, tc_sum whole)
{
    const uint64_t size = tc_saturate(whole);
    TC_TRY(tc_buffer_append(&runs->wholes, &size, sizeof size));
    runs->counts[side]++;
    if (runs->unspilled.size > 0)
        TC_TRY(tc_spill_append(&runs->entries, runs->unspilled.data, runs->unspilled.size));
    tc_buffer_free(&runs->unspilled);
    return TC_OK;
}

static void enter(const sheet *s, const entry *entries, size_t count)
{
    for (const entry *e = entries; e < entries + count; e++) {
        if (e->name - s->first_name >= s->name_count)
            continue;
        /* Names past the limit share one cell. */
        tc_measure *cell = &s->cells[(e->name - s->first_name) * s->run_count + e->run];
        *cell = (tc_measure){cell->value + e->value, cell->calls + e->calls, true};
    }
}

static tc_status fill_sheet(tc_runs *runs, const sheet *s)
{
    const size_t block_size = BLOCK_ENTRIES * sizeof(entry);
    memset(s->cells, 0, s->name_count * s->run_count * sizeof *s->cells);
    TC_TRY(tc_buffer_reserve(&runs->unspilled, block_size));
    for (uint64_t at = 0; at < runs->entries.size; at += block_size) {
        const uint64_t left = runs->entries.size - at;
        const size_t size = left < block_size ? (size_t)left : block_size;
        TC_TRY(tc_spill_read(&runs->entries, at, runs->unspilled.data, size));
        enter(s, TC_ITEMS(entry, &runs->unspilled), size / sizeof(entry));
    }
    return TC_OK;
}

static bool has_any(const tc_measure *measures, size_t count)
{
    while (count > 0 && !measures[count - 1].is_present)
        count--;
    return count > 0;
}

static tc_status visit_sheets(tc_runs *runs, sheet s, tc_name_visitor *visit, void *state)
{
    for (; s.first_name < tc_names_count(&runs->names); s.first_name += s.name_count) {
        TC_TRY(fill_sheet(runs, &s));
        for (uint32_t i = 0; i < s.name_count; i++) {
            const tc_measure *measures = &s.cells[i * s.run_count];
            if (has_any(measures, s.run_count))
                TC_TRY(visit(state, tc_names_text(&runs->names, s.first_name + i), measures));
        }
    }
    return TC_OK;
}

tc_status tc_visit_names(tc_runs *runs, tc_name_visitor *visit, void *state)
{
    sheet s = {.name_count = tc_names_count(&runs->names), .run_count = run_count(runs)};
    if (s.run_count == 0)
        return TC_OK;
    if (s.name_count > MAX_CELLS / s.run_count)
        s.name_count = (uint32_t)(MAX_CELLS / s.run_count) + 1;
    s.cells = malloc(s.name_count * s.run_count * sizeof *s.cells);
    const tc_status status = s.cells ? visit_sheets(runs, s, visit, state) : TC_ERR_MEMORY;
    free(s.cells);
    return status;
}
