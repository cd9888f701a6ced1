#include "parser/perfetto/process_tree.h"

static tc_status read_process(pftrace_sink *sink, pb_cursor process)
{
    const pb_field pid = pb_get(process, PB_NUMBER(TREE_ID));
    if (sink->is_broken || pid.value == 0)
        return TC_OK;
    pb_field command;
    const tc_string *name = &tc_empty_string;
    if (pb_next_tagged(&process, PB_BYTES(TREE_PROCESS_COMMAND), &command))
        TC_TRY(pftrace_name(sink, pb_content(&command), &name));
    /* The main thread is not listed, and has the pid as its tid. */
    const tc_thread main_thread = {pb_int32(&pid), pb_int32(&pid)};
    TC_TRY(pftrace_add_object(sink, TC_OBJECT_PROCESS, main_thread, name));
    return pftrace_add_object(sink, TC_OBJECT_THREAD, main_thread, &tc_empty_string);
}

static tc_status read_thread(pftrace_sink *sink, pb_cursor thread)
{
    const pb_field tid = pb_get(thread, PB_NUMBER(TREE_ID));
    const pb_field pid = pb_get(thread, PB_NUMBER(TREE_THREAD_PID));
    const pb_field text = pb_get(thread, PB_BYTES(TREE_THREAD_NAME));
    if (sink->is_broken || tid.value == 0)
        return TC_OK;
    const tc_string *name;
    TC_TRY(pftrace_name(sink, pb_content(&text), &name));
    return pftrace_add_object(sink, TC_OBJECT_THREAD,
                              (tc_thread){pid.value ? pb_int32(&pid) : TC_NO_PID, pb_int32(&tid)},
                              name);
}

tc_status pftrace_read_tree_entry(pftrace_sink *sink, pb_cursor *tree)
{
    pb_field entry;
    if (!pb_next(tree, &entry))
        return TC_END;
    if (entry.tag == PB_BYTES(TREE_PROCESS))
        return read_process(sink, pftrace_open(sink, pb_content(&entry)));
    if (entry.tag == PB_BYTES(TREE_THREAD))
        return read_thread(sink, pftrace_open(sink, pb_content(&entry)));
    return TC_OK;
}
