#include "parser/perfetto/owners.h"

#include "core/limits.h"

typedef struct known {
    tc_key key;
    tc_thread id;
} known;

pftrace_owners pftrace_owners_new(pftrace_sink *sink)
{
    return (pftrace_owners){.sink = sink,
                            .outer_ids = TC_TABLE_OF(known),
                            .awaited = TC_TABLE_OF(known),
                            .described = TC_TABLE_OF(known)};
}

void pftrace_owners_free(pftrace_owners *owners)
{
    tc_table_free(&owners->outer_ids);
    tc_table_free(&owners->awaited);
    tc_table_free(&owners->described);
}

static tc_status note(pftrace_owners *owners, tc_table *table, tc_key key, tc_thread id)
{
    known *entry = tc_table_get(table, key);
    if (!entry)
        return TC_ERR_MEMORY;
    entry->id = id;
    /* A process and its thread have two entries each. */
    return table->count / 4 < TC_MAX_THREADS
               ? TC_OK
               : pftrace_fail_limit(owners->sink, TC_MAX_THREADS, "threads");
}

tc_status pftrace_note_inner_id(pftrace_owners *owners, tc_thread outer, uint64_t inner)
{
    return note(owners, &owners->outer_ids, (tc_key){outer.pid, inner}, outer);
}

tc_status pftrace_needs_outer_id(pftrace_owners *owners, tc_bytes descriptor, bool *is_due)
{
    bool is_broken = false;
    const pb_cursor fields = pb_cursor_on(descriptor, &is_broken);
    const pb_field thread = pb_get(fields, PB_BYTES(TRACK_THREAD));
    const pb_field owner = thread.tag ? thread : pb_get(fields, PB_BYTES(TRACK_PROCESS));
    const pb_cursor ids = pb_cursor_on(pb_content(&owner), &is_broken);
    const uint64_t pid = pb_get(ids, PB_NUMBER(PROCESS_PID)).value; /* or THREAD_PID, its equal */
    const tc_key key = {owners->producer_pid,
                        thread.tag ? pb_get(ids, PB_NUMBER(THREAD_TID)).value : pid};
    *is_due = pid != 0 && pid != owners->producer_pid && !tc_table_find(&owners->outer_ids, key) &&
              !tc_table_find(&owners->awaited, key);
    return *is_due ? note(owners, &owners->awaited, key, (tc_thread){0}) : TC_OK;
}

static uint64_t outer_id(pftrace_owners *owners, uint64_t id)
{
    const known *outer = tc_table_find(
        &owners->outer_ids, (tc_key){pftrace_id(owners->sink, owners->producer_pid), id});
    return outer ? outer->id.tid : pftrace_id(owners->sink, id);
}

static const known *find(pftrace_owners *owners, tc_thread id, uint64_t uuid)
{
    return tc_table_find(&owners->described,
                         (tc_key){tc_hash_word(tc_hash_word(1, id.pid), id.tid), uuid});
}

static tc_status claim(pftrace_owners *owners, tc_thread id, uint64_t uuid, tc_thread given)
{
    const uint64_t ids = tc_hash_word(tc_hash_word(1, id.pid), id.tid);
    TC_TRY(note(owners, &owners->described, (tc_key){ids, uuid}, given));
    return note(owners, &owners->described, (tc_key){ids, 0}, given);
}

tc_status pftrace_identify_process(pftrace_owners *owners, uint64_t uuid, uint64_t *pid)
{
    const tc_thread id = {outer_id(owners, *pid), TC_NO_PID};
    const known *same = find(owners, id, uuid);
    *pid = same ? same->id.pid : id.pid;
    if (same || uuid == 0)
        return TC_OK;
    if (find(owners, id, 0))
        *pid = TC_NAMESAKE_ID(id.pid, ++owners->sink->namesakes);
    return claim(owners, id, uuid, (tc_thread){*pid, 0});
}

tc_status pftrace_identify_thread(pftrace_owners *owners, uint64_t uuid, uint64_t process_uuid,
                                  tc_thread *thread)
{
    const tc_thread id = {outer_id(owners, thread->pid), outer_id(owners, thread->tid)};
    const known *same = find(owners, id, uuid);
    if (same) {
        *thread = same->id;
        return TC_OK;
    }
    /* Outside its namespace, such a tid is another thread's. */
    const bool is_inner = id.pid != pftrace_id(owners->sink, thread->pid) &&
                          id.tid == pftrace_id(owners->sink, thread->tid);
    /* A thread can be described just before the process that takes over a pid. */
    const bool may_be_later = find(owners, (tc_thread){id.pid, TC_NO_PID}, 0) != NULL;
    TC_TRY(pftrace_identify_process(owners, may_be_later ? process_uuid : 0, &thread->pid));
    const known *latest = find(owners, id, 0);
    const bool is_taken = is_inner || (latest && latest->id.pid == thread->pid);
    thread->tid = is_taken && uuid ? TC_NAMESAKE_ID(id.tid, ++owners->sink->namesakes) : id.tid;
    return uuid ? claim(owners, id, uuid, *thread) : TC_OK;
}
