/* Recording FXT from a running program.
 *
 * A recording is one trace, which threads share. A recorder is one provider in it, with a buffer
 * and slots of its own. One thread at a time may use a recorder, and it takes the recording's lock
 * only to switch buffers or name a thread. Nothing here may be used in a signal handler. Handles
 * are not NULL unless a function says that they may be.
 *
 * If the process exits with a recording open, a file gets every thread's finished events, after the
 * program's exit handlers and static destructors have run. But what is in buffers is lost if exit()
 * is called from a signal handler while the library is writing.
 *
 * In a child of fork(), the parent's handles stay valid and write nothing: flushing, dumping and
 * setting a destination fail with TRACECONV_ERR_USAGE, and closing the recording does nothing.
 *
 * A destination that is full or has failed is no error for functions that write: their events are
 * dropped and counted. If it recovers, lost slots and names are written again, and FXT's "buffer
 * full" record marks the gap. */
#ifndef TRACECONV_RECORDER_H
#define TRACECONV_RECORDER_H

#include "destination.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* --- Recordings. Any thread may call these at any time, but for closing. --- */

typedef struct traceconv_recording traceconv_recording;

/* Ticks are nanoseconds of CLOCK_MONOTONIC, even where the CPU's counter is fit for use. */
#define TRACECONV_RECORDING_SYSTEM_CLOCK 1u

typedef struct traceconv_recording_options {
    size_t size;
    const char *process_name; /* copied; at most 32,000 bytes; none by default */
    size_t buffer_size;       /* bytes that a recorder gathers in its own memory; 64 KiB */
    size_t max_held_size;     /* bytes that are kept while there is no destination; 64 MiB */
    uint64_t flags;           /* TRACECONV_RECORDING_* */
} traceconv_recording_options;

/* Starts a trace, which takes about a millisecond if the clock must be calibrated. `destination`
 * may be NULL, to be set later. Fails, with *recording NULL, with TRACECONV_ERR_USAGE for bad
 * options, TRACECONV_ERR_MEMORY, or TRACECONV_ERR_LIMIT if no thread-specific key is left. */
TRACECONV_API traceconv_status traceconv_recording_open(traceconv_destination *destination,
                                                        const traceconv_recording_options *options,
                                                        traceconv_recording **recording);

/* Gives a recording that has no destination one, and passes it what was held. Fails with
 * TRACECONV_ERR_USAGE if it has one already or `destination` is NULL. Any other failure is that of
 * the destination, which is set all the same and takes no more. */
TRACECONV_API traceconv_status traceconv_recording_set_destination(
    traceconv_recording *recording, traceconv_destination *destination);

/* Writes what a ring holds to `destination`, as a trace that stands alone, while recording goes
 * on. The calling thread's own recorder is flushed first; events that are still in the buffers of
 * other recorders are left out. Fails with TRACECONV_ERR_USAGE if the recording is not to a ring,
 * TRACECONV_ERR_MEMORY, TRACECONV_ERR_LIMIT if `destination` is full, or its own failure. */
TRACECONV_API traceconv_status traceconv_recording_dump(traceconv_recording *recording,
                                                        traceconv_destination *destination);

/* The rate of the recording's clock. */
TRACECONV_API uint64_t traceconv_recording_ticks_per_second(const traceconv_recording *recording);

/* The events dropped so far. They are counted when their buffer is switched. */
TRACECONV_API uint64_t traceconv_recording_dropped(const traceconv_recording *recording);

/* Flushes and frees the recorders that are still open, whichever thread they belong to, then
 * closes the destination and frees the recording and its categories. Other threads must have
 * stopped using all of these; one that has its own recorder must also have been joined, or not
 * exit during this call. Sets *dropped, unless that is NULL, to the final count. Returns the
 * destination's first failure, with errno set for a file's TRACECONV_ERR_WRITE; being full is not
 * one. Accepts NULL. */
TRACECONV_API traceconv_status traceconv_recording_close(traceconv_recording *recording,
                                                         uint64_t *dropped);

/* --- Recorders --- */

typedef struct traceconv_recorder traceconv_recorder;

/* A recorder starts with provider info and section records and "process" in string slot 1. Unless
 * it is bare, the clock, TRACECONV_THIS_THREAD and the process's name follow, and that thread has
 * its pthread name until it is given another. That name is read again whenever a buffer is
 * switched, and at the close or exit.
 *
 * A bare recorder starts as Jane Street's writer does, and if all of its slots are temporary it can
 * reproduce that writer's traces byte for byte. */
#define TRACECONV_RECORDER_BARE 1u

typedef struct traceconv_recorder_options {
    size_t size;
    const char *provider_name; /* at most 255 bytes; "traceconv" */
    size_t temporary_slots;    /* at most TRACECONV_MAX_TEMPORARY_SLOTS; 100 */
    uint64_t flags;            /* TRACECONV_RECORDER_* */
} traceconv_recorder_options;

/* Adds a provider, with the lowest id from 0 that no open recorder has. It lasts until it or the
 * recording is closed. Fails, with *recorder NULL, with TRACECONV_ERR_USAGE for bad options or
 * TRACECONV_ERR_MEMORY. */
TRACECONV_API traceconv_status traceconv_recorder_open(traceconv_recording *recording,
                                                       const traceconv_recorder_options *options,
                                                       traceconv_recorder **recorder);

/* The calling thread's own recorder, which the first call opens with default options; NULL if
 * memory ran out. It is closed when the thread exits, unless that thread closed it before. No other
 * thread may use it. */
TRACECONV_API traceconv_recorder *traceconv_recorder_of_thread(traceconv_recording *recording);

/* Passes on what was written, and moves to the destination's next buffer. Returns the destination's
 * failure, or TRACECONV_ERR_LIMIT if it was too full for these records. */
TRACECONV_API traceconv_status traceconv_recorder_switch_buffer(traceconv_recorder *recorder);

/* The same, and notifies the destination. A file then has the records, though not yet synced. */
TRACECONV_API traceconv_status traceconv_recorder_flush(traceconv_recorder *recorder);

/* Passes on what was written and frees the recorder, with the same results. Accepts NULL. */
TRACECONV_API traceconv_status traceconv_recorder_close(traceconv_recorder *recorder);

/* The time in ticks of the recording's clock. */
TRACECONV_API uint64_t traceconv_recorder_now(const traceconv_recorder *recorder);

/* For a caller that supplies its own times: states the rate of this recorder's later ticks, and
 * the wall time, in nanoseconds since 1970, of `anchor_ticks`. Fails with TRACECONV_ERR_USAGE for
 * a rate of 0. */
TRACECONV_API traceconv_status traceconv_recorder_set_clock(traceconv_recorder *recorder,
                                                            uint64_t ticks_per_second,
                                                            uint64_t anchor_ticks,
                                                            uint64_t anchor_wall_time);

/* --- Slots and names. A slot means something only to the recorder in which it was set. --- */

/* 0 is the empty string and 1 is "process". The temporary slots follow, then the permanent ones. */
typedef uint16_t traceconv_string_slot;
#define TRACECONV_FIRST_TEMPORARY_SLOT 2
#define TRACECONV_MAX_TEMPORARY_SLOTS 32766

/* From 1 to 255. */
typedef uint8_t traceconv_thread_slot;
/* At first, the thread that opened the recorder. */
#define TRACECONV_THIS_THREAD 1

/* Sets *slot to the permanent slot that holds `text`, taking a new one if there is none. Fails,
 * with *slot 0, with TRACECONV_ERR_MEMORY, or TRACECONV_ERR_LIMIT if no slot is left or the text is
 * over 32,000 bytes. */
TRACECONV_API traceconv_status traceconv_recorder_intern(traceconv_recorder *recorder,
                                                         const char *text,
                                                         traceconv_string_slot *slot);

/* Puts `size` bytes in a temporary slot; earlier events keep the text that it had. Putting
 * "process" in slot 1 succeeds and writes nothing. Fails with TRACECONV_ERR_USAGE for any other
 * slot that is not temporary, or TRACECONV_ERR_LIMIT for over 32,000 bytes. */
TRACECONV_API traceconv_status traceconv_recorder_set_string(traceconv_recorder *recorder,
                                                             traceconv_string_slot slot,
                                                             const char *text, size_t size);

/* Earlier events keep the thread that the slot had. Fails with TRACECONV_ERR_USAGE for slot 0. */
TRACECONV_API traceconv_status traceconv_recorder_set_thread(traceconv_recorder *recorder,
                                                             traceconv_thread_slot slot,
                                                             uint64_t pid, uint64_t tid);

/* Both fail with TRACECONV_ERR_USAGE if `name` was never set, and the second with
 * TRACECONV_ERR_MEMORY. */
TRACECONV_API traceconv_status traceconv_recorder_name_process(traceconv_recorder *recorder,
                                                               uint64_t pid,
                                                               traceconv_string_slot name);
TRACECONV_API traceconv_status traceconv_recorder_name_thread(traceconv_recorder *recorder,
                                                              uint64_t pid, uint64_t tid,
                                                              traceconv_string_slot name);

/* --- Checked events --- */

/* How many arguments of each type an event has, at most 15 in all. 0 is none, and signatures add
 * up: traceconv_signature_of(TRACECONV_ARG_INT64, 2) + traceconv_signature_of(...). */
typedef uint64_t traceconv_signature;

static inline traceconv_signature traceconv_signature_of(traceconv_arg_type type, unsigned count)
{
    const uint64_t wide_count = count;
    const uint64_t impossible = 31;
    return (count <= 15 ? wide_count : impossible) << (5 * type);
}

/* An event is started, given its arguments in any order, and finished, which is when it is written
 * and its slots are read. Anything but another checked event may be recorded in between.
 *
 * A failure discards the event, and is returned again by the calls up to the finish, so checking
 * that one is enough. TRACECONV_ERR_USAGE is for an unknown kind, a slot that was never set, an
 * argument too many or too few for the signature, a complete event that ends before it starts, and
 * calls out of order; starting before the last event was finished discards both.
 * TRACECONV_ERR_LIMIT is for over 15 arguments, over 32,000 bytes in one, or 32,760 in all. */
TRACECONV_API traceconv_status traceconv_event_start(traceconv_recorder *recorder,
                                                     traceconv_event_kind kind,
                                                     traceconv_signature signature,
                                                     traceconv_thread_slot thread,
                                                     traceconv_string_slot category,
                                                     traceconv_string_slot name, uint64_t ticks);

TRACECONV_API traceconv_status traceconv_event_add_null(traceconv_recorder *recorder,
                                                        traceconv_string_slot name);
TRACECONV_API traceconv_status traceconv_event_add_bool(traceconv_recorder *recorder,
                                                        traceconv_string_slot name, bool value);
TRACECONV_API traceconv_status traceconv_event_add_int32(traceconv_recorder *recorder,
                                                         traceconv_string_slot name, int32_t value);
TRACECONV_API traceconv_status traceconv_event_add_uint32(traceconv_recorder *recorder,
                                                          traceconv_string_slot name,
                                                          uint32_t value);
TRACECONV_API traceconv_status traceconv_event_add_int64(traceconv_recorder *recorder,
                                                         traceconv_string_slot name, int64_t value);
TRACECONV_API traceconv_status traceconv_event_add_uint64(traceconv_recorder *recorder,
                                                          traceconv_string_slot name,
                                                          uint64_t value);
TRACECONV_API traceconv_status traceconv_event_add_double(traceconv_recorder *recorder,
                                                          traceconv_string_slot name, double value);
TRACECONV_API traceconv_status traceconv_event_add_pointer(traceconv_recorder *recorder,
                                                           traceconv_string_slot name,
                                                           uint64_t value);
TRACECONV_API traceconv_status traceconv_event_add_koid(traceconv_recorder *recorder,
                                                        traceconv_string_slot name, uint64_t value);
/* Both are of type TRACECONV_ARG_STRING. Text is copied into the event, as a blob is. */
TRACECONV_API traceconv_status traceconv_event_add_string(traceconv_recorder *recorder,
                                                          traceconv_string_slot name,
                                                          traceconv_string_slot value);
TRACECONV_API traceconv_status traceconv_event_add_text(traceconv_recorder *recorder,
                                                        traceconv_string_slot name,
                                                        const char *text, size_t size);
TRACECONV_API traceconv_status traceconv_event_add_blob(traceconv_recorder *recorder,
                                                        traceconv_string_slot name,
                                                        const void *data, size_t size);

/* `id_or_end` is the id of a counter, async or flow event, or the ticks at which a complete event
 * ends. Other kinds ignore it. */
TRACECONV_API traceconv_status traceconv_event_finish(traceconv_recorder *recorder,
                                                      uint64_t id_or_end);

#ifdef __cplusplus
}
#endif

#endif
