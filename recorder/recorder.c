#include "recorder/recorder.h"

#include "core/options.h"
#include "recorder/delivery.h"
#include "recorder/process.h"

#include <errno.h>
#include <stdlib.h>

enum {
    DEFAULT_TEMPORARY_SLOTS = 100,
    MAX_PROVIDER_NAME_SIZE = 255,
    SMALLEST_EVENT_WORDS = 2,
};

static bool read_options(traceconv_recorder_options *options, const void *callers)
{
    if (!tc_copy_options(options, sizeof *options, callers))
        return false;
    if (!options->provider_name)
        options->provider_name = "traceconv";
    if (!options->temporary_slots)
        options->temporary_slots = DEFAULT_TEMPORARY_SLOTS;
    return (options->flags & ~(uint64_t)TRACECONV_RECORDER_BARE) == 0 &&
           options->temporary_slots <= TRACECONV_MAX_TEMPORARY_SLOTS &&
           strlen(options->provider_name) <= MAX_PROVIDER_NAME_SIZE;
}

static traceconv_recorder *new_recorder(traceconv_recording *recording, size_t temporary_slots)
{
    const size_t words = recording->buffer_words > TC_MAX_RECORD_WORDS ? recording->buffer_words
                                                                       : TC_MAX_RECORD_WORDS;
    traceconv_recorder *recorder = calloc(1, sizeof *recorder + (1 + words) * TC_WORD);
    if (!recorder)
        return NULL;
    recorder->cursor.reads_counter = recording->clock.reads_counter;
    recorder->recording = recording;
    recorder->first_permanent_slot = TRACECONV_FIRST_TEMPORARY_SLOT + temporary_slots;
    recorder->next_permanent_slot = recorder->first_permanent_slot;
    recorder->interned = TC_TABLE_OF(tc_interned);
    recorder->sites = TC_TABLE_OF(tc_site);
    recorder->string_is_set[0] = recorder->string_is_set[TC_PROCESS_SLOT] = true;
    recorder->event.status = TRACECONV_ERR_USAGE;
    return recorder;
}

static void start_delivery(traceconv_recorder *recorder)
{
    tc_recording_lock(recorder->recording);
    recorder->arrears.definitions = tc_definitions_new(recorder->provider);
    tc_take_buffer(recorder, SMALLEST_EVENT_WORDS);
    tc_recording_unlock(recorder->recording);
}

/* The same records, in the same order, as Jane Street's writer starts with. */
static void write_provider(traceconv_recorder *recorder, tc_bytes name)
{
    const tc_bytes process = tc_text_bytes(TC_PROCESS_TEXT);
    traceconv_cursor *cursor = tc_recorder_reserve(recorder, tc_text_record_words(name) + 1 +
                                                                 tc_text_record_words(process));
    tc_put_provider_info(cursor, recorder->provider, name);
    traceconv_fast_word(cursor, tc_provider_section(recorder->provider));
    tc_put_string(cursor, TC_PROCESS_SLOT, process);
}

static void write_surroundings(traceconv_recorder *recorder)
{
    const traceconv_recording *recording = recorder->recording;
    const tc_clock *clock = &recording->clock;
    (void)traceconv_recorder_set_clock(recorder, clock->ticks_per_second, clock->anchor_ticks,
                                       clock->anchor_wall_time);
    (void)traceconv_recorder_set_thread(recorder, TRACECONV_THIS_THREAD, recording->pid,
                                        recorder->opener.tid);
    const tc_bytes name = {recording->process_name.data, recording->process_name.size};
    if (name.size > 0)
        (void)tc_recorder_write_naming(recorder, &(tc_naming){.pid = recording->pid, .text = name});
}

traceconv_status traceconv_recorder_open(traceconv_recording *recording,
                                         const traceconv_recorder_options *options,
                                         traceconv_recorder **recorder)
{
    traceconv_recorder_options ours;
    *recorder = NULL;
    if (!read_options(&ours, options))
        return TRACECONV_ERR_USAGE;
    traceconv_recorder *made = new_recorder(recording, ours.temporary_slots);
    if (!made)
        return TRACECONV_ERR_MEMORY;
    const bool is_bare = ours.flags & TRACECONV_RECORDER_BARE;
    if (!is_bare)
        made->opener = tc_calling_opener();
    if (!tc_process_add_recorder(made)) {
        free(made);
        return TRACECONV_ERR_MEMORY;
    }
    start_delivery(made);
    write_provider(made, tc_text_bytes(ours.provider_name));
    if (!is_bare)
        write_surroundings(made);
    *recorder = made;
    return TRACECONV_OK;
}

traceconv_recorder *traceconv_recorder_of_thread(traceconv_recording *recording)
{
    traceconv_recorder *recorder = pthread_getspecific(recording->own_recorder);
    if (TC_LIKELY(recorder) || traceconv_recorder_open(recording, NULL, &recorder) != TRACECONV_OK)
        return recorder;
    if (pthread_setspecific(recording->own_recorder, recorder) == 0)
        return recorder;
    (void)traceconv_recorder_close(recorder);
    return NULL;
}

static traceconv_status switch_buffer(traceconv_recorder *recorder, size_t words, bool notify)
{
    traceconv_recording *recording = recorder->recording;
    tc_recording_lock(recording);
    tc_opener_glance(&recorder->opener);
    const traceconv_status status = tc_switch_buffer(recorder, words, notify);
    tc_recording_unlock(recording);
    return status;
}

/* From now on, the thread's pthread name is not sent. */
static bool claim_naming(traceconv_recorder *recorder, const tc_naming *naming)
{
    tc_recording_lock(recorder->recording);
    const bool claimed = tc_note_given_name(recorder->recording, naming->tid);
    if (recorder->chunk.segment) {
        /* That name may be in the file already, and after this chunk. */
        (void)tc_deliver_buffer(recorder);
        tc_take_buffer(recorder, tc_naming_words(naming));
    }
    tc_recording_unlock(recorder->recording);
    return claimed;
}

traceconv_status tc_recorder_write_naming(traceconv_recorder *recorder, const tc_naming *naming)
{
    const traceconv_recording *recording = recorder->recording;
    const bool is_of_our_thread =
        naming->of_thread && naming->pid == recording->pid && !recording->is_inherited;
    if (is_of_our_thread && !claim_naming(recorder, naming))
        return TRACECONV_ERR_MEMORY;
    tc_put_naming(tc_recorder_reserve(recorder, tc_naming_words(naming)), naming);
    return TRACECONV_OK;
}

TC_COLD void traceconv_fast_refill(traceconv_cursor *cursor, size_t words)
{
    /* A probe may sit between a call that failed and the test of errno. */
    const int error = errno;
    (void)switch_buffer((traceconv_recorder *)cursor, words, false);
    errno = error;
}

traceconv_status traceconv_recorder_switch_buffer(traceconv_recorder *recorder)
{
    return switch_buffer(recorder, SMALLEST_EVENT_WORDS, false);
}

traceconv_status traceconv_recorder_flush(traceconv_recorder *recorder)
{
    return switch_buffer(recorder, SMALLEST_EVENT_WORDS, true);
}

traceconv_status traceconv_recorder_close(traceconv_recorder *recorder)
{
    if (!recorder)
        return TRACECONV_OK;
    traceconv_recording *recording = recorder->recording;
    if (pthread_getspecific(recording->own_recorder) == recorder)
        (void)pthread_setspecific(recording->own_recorder, NULL);
    tc_recording_lock(recording);
    tc_opener_look_up(&recorder->opener);
    const traceconv_status status = tc_deliver_buffer(recorder);
    tc_recording_unlock(recording);
    tc_process_remove_recorder(recorder);
    tc_definitions_free(&recorder->arrears.definitions);
    tc_table_free(&recorder->interned);
    tc_arena_free(&recorder->interned_text);
    tc_table_free(&recorder->sites);
    free(recorder);
    return status;
}

traceconv_cursor *traceconv_recorder_cursor(traceconv_recorder *recorder)
{
    return &recorder->cursor;
}

uint64_t traceconv_recorder_now(const traceconv_recorder *recorder)
{
    return traceconv_fast_now(&recorder->cursor);
}

traceconv_status traceconv_recorder_set_clock(traceconv_recorder *recorder,
                                              uint64_t ticks_per_second, uint64_t anchor_ticks,
                                              uint64_t anchor_wall_time)
{
    if (ticks_per_second == 0)
        return TRACECONV_ERR_USAGE;
    tc_put_clock(tc_recorder_reserve(recorder, TC_CLOCK_WORDS), ticks_per_second, anchor_ticks,
                 anchor_wall_time);
    return TRACECONV_OK;
}
