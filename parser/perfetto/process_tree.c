#include "parser/perfetto/process_tree.h"

/* Other kernels than Linux have ids of 64 bits. */
static uint64_t id_in(const pftrace_sink *sink, pb_cursor entry, unsigned number, bool is_linux)
{
    const pb_field id = pb_get(entry, PB_NUMBER(number));
    return pftrace_id(sink, is_linux ? pb_int32(&id) : id.value);
}

/* Of the ids that a thread has in nested namespaces, the last is the one that it knows itself by.
 */
static tc_status note_inner_id(pftrace_owners *owners, pb_cursor entry, unsigned number,
                               tc_thread outer)
{
    uint64_t inner = pb_get(entry, PB_NUMBER(number)).value;
    const pb_field packed = pb_get(entry, PB_BYTES(number));
    pb_cursor ids = pftrace_open(owners->sink, pb_content(&packed));
    while (pb_next_packed(&ids, PB_VARINT, &inner))
        continue;
    return inner ? pftrace_note_inner_id(owners, outer, inner) : TC_OK;
}

tc_status pftrace_note_inner_ids(pftrace_owners *owners, tc_bytes tree)
{
    pftrace_sink *sink = owners->sink;
    pb_cursor entries = pftrace_open(sink, tree);
    for (pb_field field; pb_next(&entries, &field);) {
        const bool is_thread = field.tag == PB_BYTES(TREE_THREAD);
        if (!is_thread && field.tag != PB_BYTES(TREE_PROCESS))
            continue;
        const pb_cursor entry = pftrace_open(sink, pb_content(&field));
        const tc_thread outer = {id_in(sink, entry, is_thread ? TREE_THREAD_PID : TREE_ID, true),
                                 id_in(sink, entry, TREE_ID, true)};
        TC_TRY(note_inner_id(owners, entry,
                             is_thread ? TREE_THREAD_INNER_TID : TREE_PROCESS_INNER_PID, outer));
    }
    return TC_OK;
}

static tc_status read_process(pftrace_owners *owners, tc_bytes message, bool is_linux)
{
    pftrace_sink *sink = owners->sink;
    pb_cursor process = pftrace_open(sink, message);
    const uint64_t pid = id_in(sink, process, TREE_ID, is_linux);
    if (sink->is_broken || pid == 0)
        return TC_OK;
    /* Linux's main thread is not listed, and has the pid as its tid. */
    const tc_thread main_thread = {pid, pid};
    TC_TRY(note_inner_id(owners, process, TREE_PROCESS_INNER_PID, main_thread));
    pb_field command;
    const tc_string *name = &tc_empty_string;
    if (pb_next_tagged(&process, PB_BYTES(TREE_PROCESS_COMMAND), &command))
        TC_TRY(pftrace_name(sink, pb_content(&command), &name));
    TC_TRY(pftrace_add_object(sink, TC_OBJECT_PROCESS, main_thread, name));
    return is_linux ? pftrace_add_object(sink, TC_OBJECT_THREAD, main_thread, &tc_empty_string)
                    : TC_OK;
}

tc_status pftrace_read_listed_thread(pftrace_owners *owners, tc_bytes message, bool is_linux)
{
    pftrace_sink *sink = owners->sink;
    const pb_cursor entry = pftrace_open(sink, message);
    const uint64_t pid =
        id_in(sink, entry, is_linux ? TREE_THREAD_PID : GENERIC_THREAD_PID, is_linux);
    const tc_thread thread = {pid ? pid : TC_NO_PID, id_in(sink, entry, TREE_ID, is_linux)};
    pb_field text = pb_get(entry, PB_BYTES(TREE_THREAD_NAME));
    text = text.tag ? text : pb_get(entry, PB_BYTES(GENERIC_THREAD_NAME));
    if (sink->is_broken || thread.tid == 0)
        return TC_OK;
    if (is_linux)
        TC_TRY(note_inner_id(owners, entry, TREE_THREAD_INNER_TID, thread));
    const tc_string *name;
    TC_TRY(pftrace_name(sink, pb_content(&text), &name));
    return pftrace_add_object(sink, TC_OBJECT_THREAD, thread, name);
}

tc_status pftrace_read_tree_entry(pftrace_owners *owners, pb_field entry, bool is_linux)
{
    if (entry.tag == PB_BYTES(TREE_PROCESS))
        return read_process(owners, pb_content(&entry), is_linux);
    if (entry.tag == PB_BYTES(TREE_THREAD))
        return pftrace_read_listed_thread(owners, pb_content(&entry), is_linux);
    return TC_OK;
}
