#include "writers/tables/tabulator.h"

#include "passes/analysis/arguments.h"

#include <stdlib.h>

void tc_destroy_tabulator(void *state)
{
    tc_tabulator *t = state;
    tc_buffer_free(&t->file.bytes);
    tc_buffer_free(&t->args.bytes);
    tc_buffer_free(&t->other.bytes);
    tc_buffer_free(&t->notes);
    free(t);
}

static TC_COLD tc_thread_cells look_up_thread(const tc_timeline *whole, tc_thread thread)
{
    const tc_thread owned = {
        thread.pid == TC_NO_PID ? tc_pid_of(&whole->tracks, thread.tid) : thread.pid, thread.tid};
    const tc_thread stated = {tc_id_before_merge(whole->context, owned.pid),
                              tc_id_before_merge(whole->context, owned.tid)};
    return (tc_thread_cells){thread, tc_stated_pid(stated), tc_stated_tid(stated),
                             tc_process_name(&whole->tracks, owned.pid),
                             tc_thread_name(&whole->tracks, owned)};
}

const tc_thread_cells *tc_cells_of_thread(tc_tabulator *t, tc_thread thread)
{
    tc_thread_cells *cells = &t->recent[tc_hash_word(0, thread.tid) % TC_RECENT_THREADS];
    if (TC_UNLIKELY(!cells->process || cells->id.tid != thread.tid || cells->id.pid != thread.pid))
        *cells = look_up_thread(t->subject.whole, thread);
    return cells;
}

/* A string needs slack, which the name lacks. */
static TC_COLD tc_status copy_file_name(tc_tabulator *t, const char *name)
{
    t->file.bytes.size = 0;
    TC_TRY(tc_buffer_append(&t->file.bytes, name, strlen(name) + 1));
    tc_end_cell_text(&t->file, tc_buffer_end(&t->file.bytes) - 1);
    t->file_name = name;
    return TC_OK;
}

tc_status tc_put_place(tc_tabulator *t, tc_thread thread, uint64_t offset, tc_cell **cell)
{
    const char *name = t->input_names ? t->input_names[tc_source_of(offset)] : "";
    if (TC_UNLIKELY(name != t->file_name))
        TC_TRY(copy_file_name(t, name));
    const tc_thread_cells *place = tc_cells_of_thread(t, thread);
    tc_cell *next = *cell;
    next++->text = &t->file.string;
    next++->integer = place->pid;
    next++->text = place->process;
    next++->integer = place->tid;
    next++->text = place->thread;
    *cell = next;
    return TC_OK;
}

tc_status tc_put_args(tc_tabulator *t, const tc_record *event, tc_cell *cell)
{
    bool replaced = false;
    TC_TRY(tc_format_arguments(event, &t->args.bytes, &replaced));
    cell->text = tc_end_cell_text(&t->args, tc_buffer_end(&t->args.bytes));
    if (TC_UNLIKELY(replaced))
        tc_found(t->subject.whole->context, TC_FOUND_INVALID_UTF8, event->offset);
    return TC_OK;
}
