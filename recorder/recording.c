#include "recorder/recording.h"

#include "core/options.h"
#include "recorder/process.h"
#include "recorder/ring.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    DEFAULT_BUFFER_SIZE = 64 << 10,
    MAX_BUFFER_SIZE = 1 << 30,
    DEFAULT_MAX_HELD_SIZE = 64 << 20,
};

static _Thread_local volatile unsigned locks_held;

bool tc_thread_holds_recording_lock(void)
{
    return locks_held > 0;
}

void tc_recording_lock(traceconv_recording *recording)
{
    int cancel_state;
    (void)pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    locks_held++;
    (void)pthread_mutex_lock(&recording->lock);
    recording->holders_cancel_state = cancel_state;
}

void tc_recording_unlock(traceconv_recording *recording)
{
    int cancel_state = recording->holders_cancel_state;
    (void)pthread_mutex_unlock(&recording->lock);
    locks_held--;
    (void)pthread_setcancelstate(cancel_state, &cancel_state);
}

void tc_recording_count_dropped(traceconv_recording *recording, uint64_t events)
{
    atomic_fetch_add_explicit(&recording->dropped, events, memory_order_relaxed);
}

bool tc_recording_send_magic(traceconv_recording *recording)
{
    const uint64_t magic = FXT_MAGIC;
    if (!recording->has_magic)
        recording->has_magic =
            tc_destination_append_all(recording->destination, (tc_words){&magic, 1});
    return recording->has_magic;
}

static void close_at_thread_exit(void *own_recorder)
{
    traceconv_recorder *recorder = own_recorder;
    traceconv_recording *recording = recorder->recording;
    const uint64_t tid = recorder->opener.tid;
    (void)traceconv_recorder_close(recorder);
    if (recording->is_inherited || tc_process_has_recorder_of(recording, tid))
        return;
    tc_recording_lock(recording);
    tc_forget_given_name(recording, tid);
    tc_recording_unlock(recording);
}

static bool read_options(traceconv_recording_options *options, const void *callers)
{
    if (!tc_copy_options(options, sizeof *options, callers))
        return false;
    if (!options->process_name)
        options->process_name = "";
    if (!options->buffer_size)
        options->buffer_size = DEFAULT_BUFFER_SIZE;
    if (!options->max_held_size)
        options->max_held_size = DEFAULT_MAX_HELD_SIZE;
    return (options->flags & ~(uint64_t)TRACECONV_RECORDING_SYSTEM_CLOCK) == 0 &&
           options->buffer_size <= MAX_BUFFER_SIZE &&
           strlen(options->process_name) <= FXT_MAX_STRING_SIZE;
}

/* A recording that traceconv_recording_close() can free. */
static traceconv_status new_recording(traceconv_recording **recording)
{
    traceconv_recording *made = calloc(1, sizeof *made);
    if (!made || pthread_mutex_init(&made->lock, NULL) != 0) {
        free(made);
        return TRACECONV_ERR_MEMORY;
    }
    if (pthread_key_create(&made->own_recorder, close_at_thread_exit) != 0) {
        (void)pthread_mutex_destroy(&made->lock);
        free(made);
        return TRACECONV_ERR_LIMIT;
    }
    made->named_threads = TC_TABLE_OF(tc_key);
    *recording = made;
    return TRACECONV_OK;
}

static traceconv_status start(traceconv_recording *recording,
                              const traceconv_recording_options *options)
{
    const tc_bytes name = tc_text_bytes(options->process_name);
    if (tc_buffer_append(&recording->process_name, name.data, name.size) != TC_OK)
        return TRACECONV_ERR_MEMORY;
    if (!recording->destination) {
        const traceconv_status status =
            traceconv_destination_memory(options->max_held_size, &recording->held,
                                         &recording->held_size, &recording->destination);
        if (status != TRACECONV_OK)
            return status;
        recording->is_holding = true;
    }
    recording->clock = tc_choose_clock(!(options->flags & TRACECONV_RECORDING_SYSTEM_CLOCK));
    recording->pid = (uint64_t)getpid();
    recording->buffer_words = traceconv_fast_words(options->buffer_size);
    recording->ends_at_exit = recording->destination->callbacks.at_exit != NULL;
    (void)tc_recording_send_magic(recording);
    return tc_process_add_recording(recording) ? TRACECONV_OK : TRACECONV_ERR_MEMORY;
}

traceconv_status traceconv_recording_open(traceconv_destination *destination,
                                          const traceconv_recording_options *options,
                                          traceconv_recording **recording)
{
    traceconv_recording_options ours;
    *recording = NULL;
    traceconv_status status =
        read_options(&ours, options) ? new_recording(recording) : TRACECONV_ERR_USAGE;
    if (status != TRACECONV_OK) {
        (void)traceconv_destination_close(destination);
        return status;
    }
    (*recording)->destination = destination;
    status = start(*recording, &ours);
    if (status != TRACECONV_OK) {
        (void)traceconv_recording_close(*recording, NULL);
        *recording = NULL;
    }
    return status;
}

/* Moves what was held to `destination`, or drops it if that is NULL. */
static traceconv_status stop_holding(traceconv_recording *recording,
                                     traceconv_destination *destination)
{
    (void)traceconv_destination_close(recording->destination);
    recording->destination = destination;
    recording->is_holding = false;
    recording->ends_at_exit = destination && destination->callbacks.at_exit;
    const tc_words held = {recording->held, recording->held_size / TC_WORD};
    const size_t taken = destination ? tc_destination_append(destination, held) : 0;
    tc_recording_count_dropped(recording, tc_count_events(tc_words_after(held, taken)));
    free(recording->held);
    if (!destination || taken == held.count)
        return TRACECONV_OK;
    /* Later events would need the slots that were just lost. */
    destination->room = 0;
    return tc_destination_refusal(destination);
}

traceconv_status traceconv_recording_set_destination(traceconv_recording *recording,
                                                     traceconv_destination *destination)
{
    tc_recording_lock(recording);
    const bool allowed = destination && !recording->is_inherited && recording->is_holding;
    const traceconv_status status =
        allowed ? stop_holding(recording, destination) : TRACECONV_ERR_USAGE;
    tc_recording_unlock(recording);
    if (!allowed)
        (void)traceconv_destination_close(destination);
    return status;
}

/* The ring is copied, so that other threads do not wait while the copy is written. */
static traceconv_status write_dump(traceconv_recording *recording,
                                   traceconv_destination *destination)
{
    traceconv_recorder *own = pthread_getspecific(recording->own_recorder);
    if (own)
        (void)traceconv_recorder_switch_buffer(own);
    tc_buffer snapshot = {0};
    tc_recording_lock(recording);
    traceconv_status status = tc_ring_snapshot(recording->destination, &snapshot);
    tc_recording_unlock(recording);
    const tc_words trace = tc_buffer_words(&snapshot);
    if (status == TRACECONV_OK && tc_destination_append(destination, trace) < trace.count)
        status = tc_destination_refusal(destination);
    tc_buffer_free(&snapshot);
    return status;
}

traceconv_status traceconv_recording_dump(traceconv_recording *recording,
                                          traceconv_destination *destination)
{
    if (!destination)
        return TRACECONV_ERR_USAGE;
    const traceconv_status status =
        recording->is_inherited ? TRACECONV_ERR_USAGE : write_dump(recording, destination);
    const traceconv_status closed = traceconv_destination_close(destination);
    return status != TRACECONV_OK ? status : closed;
}

uint64_t traceconv_recording_ticks_per_second(const traceconv_recording *recording)
{
    return recording->clock.ticks_per_second;
}

uint64_t traceconv_recording_dropped(const traceconv_recording *recording)
{
    return atomic_load_explicit(&recording->dropped, memory_order_relaxed);
}

static void free_recording(traceconv_recording *recording)
{
    while (recording->categories) {
        traceconv_category *category = recording->categories;
        recording->categories = category->next;
        free(category);
    }
    (void)pthread_key_delete(recording->own_recorder);
    (void)pthread_mutex_destroy(&recording->lock);
    tc_buffer_free(&recording->recorders);
    tc_table_free(&recording->named_threads);
    tc_buffer_free(&recording->process_name);
    free(recording);
}

traceconv_status traceconv_recording_close(traceconv_recording *recording, uint64_t *dropped)
{
    if (dropped)
        *dropped = 0;
    if (!recording || recording->is_inherited)
        return TRACECONV_OK;
    for (size_t id = 0; id < TC_ITEM_COUNT(traceconv_recorder *, &recording->recorders); id++)
        (void)traceconv_recorder_close(TC_ITEMS(traceconv_recorder *, &recording->recorders)[id]);
    tc_process_remove_recording(recording);
    if (recording->is_holding)
        (void)stop_holding(recording, NULL);
    if (dropped)
        *dropped = traceconv_recording_dropped(recording);
    traceconv_destination *destination = recording->destination;
    free_recording(recording);
    return traceconv_destination_close(destination);
}
