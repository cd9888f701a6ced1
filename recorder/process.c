#include "recorder/process.h"

#include "recorder/delivery.h"

#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static traceconv_recording *recordings;

/* A destination's callback may fork while its thread is exiting, and so holds the lock. */
static _Thread_local volatile unsigned lock_depth;

static void lock_process(void)
{
    if (lock_depth++ == 0)
        (void)pthread_mutex_lock(&lock);
}

static void unlock_process(void)
{
    if (lock_depth == 1)
        (void)pthread_mutex_unlock(&lock);
    lock_depth--;
}

static size_t id_count(const traceconv_recording *recording)
{
    return TC_ITEM_COUNT(traceconv_recorder *, &recording->recorders);
}

static traceconv_recorder **by_id(const traceconv_recording *recording)
{
    return TC_ITEMS(traceconv_recorder *, &recording->recorders);
}

/* Threads that the child lacks may have held the recording's lock, and been in the middle of
 * anything under it. Cursors must leave buffers that are shared with the parent. */
static void disown_in_child(void)
{
    for (traceconv_recording *recording = recordings; recording; recording = recording->next) {
        recording->is_inherited = true;
        (void)pthread_mutex_init(&recording->lock, NULL);
        for (size_t id = 0; id < id_count(recording); id++) {
            if (by_id(recording)[id])
                tc_take_buffer(by_id(recording)[id], TC_MAX_RECORD_WORDS);
        }
    }
    unlock_process();
}

/* Nothing is freed, since other threads may go on recording until the process is gone. */
static void end_at_exit(traceconv_recording *recording)
{
    traceconv_recorder *own = pthread_getspecific(recording->own_recorder);
    tc_recording_lock(recording);
    for (size_t id = 0; id < id_count(recording); id++) {
        if (by_id(recording)[id])
            tc_deliver_finished(by_id(recording)[id]);
    }
    if (own) {
        tc_abandon_unfinished(own);
        (void)tc_deliver_buffer(own);
    }
    tc_destination_end_at_exit(recording->destination);
    if (own)
        tc_take_buffer(own, TC_MAX_RECORD_WORDS);
    tc_recording_unlock(recording);
}

/* Unlike a function given to atexit(), this runs after all of the program's own, and after its
 * static destructors, which may record or close. */
__attribute__((destructor(101))) static void end_all_at_exit(void)
{
    /* A signal handler or callback has called exit() from within the library. */
    if (lock_depth > 0 || tc_thread_holds_recording_lock())
        return;
    lock_process();
    for (traceconv_recording *recording = recordings; recording; recording = recording->next) {
        /* Not every way to make a process runs the fork handlers. */
        const bool is_ours = !recording->is_inherited && recording->pid == (uint64_t)getpid();
        if (is_ours && recording->ends_at_exit)
            end_at_exit(recording);
    }
    unlock_process();
}

static bool handles_forks;

static void handle_forks(void)
{
    handles_forks = pthread_atfork(lock_process, unlock_process, disown_in_child) == 0;
}

bool tc_process_add_recording(traceconv_recording *recording)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (pthread_once(&once, handle_forks) != 0 || !handles_forks)
        return false;
    lock_process();
    recording->next = recordings;
    recordings = recording;
    unlock_process();
    return true;
}

void tc_process_remove_recording(traceconv_recording *recording)
{
    lock_process();
    traceconv_recording **link = &recordings;
    while (*link && *link != recording)
        link = &(*link)->next;
    if (*link)
        *link = recording->next;
    unlock_process();
}

/* Ids are used again, so that what a ring or a reader keeps for providers does not grow as threads
 * come and go. */
bool tc_process_add_recorder(traceconv_recorder *recorder)
{
    traceconv_recording *recording = recorder->recording;
    lock_process();
    uint32_t id = 0;
    while (id < id_count(recording) && by_id(recording)[id])
        id++;
    const bool has_room = id < id_count(recording) ||
                          tc_buffer_push(&recording->recorders, sizeof(traceconv_recorder *));
    if (has_room) {
        by_id(recording)[id] = recorder;
        recorder->provider = id;
    }
    unlock_process();
    return has_room;
}

void tc_process_remove_recorder(traceconv_recorder *recorder)
{
    lock_process();
    by_id(recorder->recording)[recorder->provider] = NULL;
    unlock_process();
}

bool tc_process_has_recorder_of(traceconv_recording *recording, uint64_t tid)
{
    bool found = false;
    lock_process();
    for (size_t id = 0; id < id_count(recording) && !found; id++)
        found = by_id(recording)[id] && by_id(recording)[id]->opener.tid == tid;
    unlock_process();
    return found;
}
