#include "convert/packets/window.h"

#include "core/limits.h"

enum {
    FEW_TRACKS = 4096, /* past these, a piece describes only the plain tracks that it uses */
    MAX_TRACK_SET_SIZE = 2 << 20,
};

static bool leaves_out_tracks(const pcut_window *window)
{
    return window->trace->plain_track_count > FEW_TRACKS;
}

static tc_status hand_over(pcut_window *window)
{
    TC_TRY(window->pieces->take(window->pieces->state, &window->queue.job));
    pcut_empty_queue(&window->queue);
    return TC_OK;
}

tc_status pcut_write(pcut_window *window, const pcut_part *part)
{
    if (part->track && leaves_out_tracks(window)) {
        const uint64_t size = 8 * window->trace->plain_track_count;
        window->used_tracks.size = size < MAX_TRACK_SET_SIZE ? (size_t)size : MAX_TRACK_SET_SIZE;
        TC_TRY(pcut_add_track(&window->used_tracks, part->track));
    }
    TC_TRY(pcut_add_record(&window->queue.job, part, &window->queue.size));
    return pcut_is_full(&window->queue) ? hand_over(window) : TC_OK;
}

tc_status pcut_carry_in(pcut_window *window, pcut_part part)
{
    part.time = window->begin;
    part.flags |= PCUT_IS_MOVED | (part.flags & PCUT_IS_COMPLETE ? PCUT_IS_OPENED : 0);
    if (part.form == PCUT_FTRACE_ROW)
        part.position = window->trace->first_bundle;
    return pcut_write(window, &part);
}

tc_status pcut_write_closing(pcut_window *window, const pcut_part *begin, int64_t time,
                             uint64_t position)
{
    const pcut_part end = {.time = time,
                           .position = position,
                           .form = begin->form,
                           .flags =
                               PCUT_IS_MOVED | PCUT_IS_DISPLACED | (begin->flags & PCUT_IS_OF_CPU),
                           .machine = begin->machine,
                           .cpu = begin->cpu,
                           .bytes = begin->closing};
    return pcut_write(window, &end);
}

static bool is_needed(const pcut_window *window, const tc_record *standing)
{
    const uint64_t track = leaves_out_tracks(window) ? pcut_part_of(standing).track : 0;
    return track == 0 || pcut_may_have_track(&window->used_tracks, track) ||
           pcut_may_have_track(&window->trace->needed_tracks, track);
}

static tc_status write_standing(pcut_window *window)
{
    tc_spool *standing = &window->trace->standing;
    tc_batch *batch = &window->queue.job.batch;
    tc_status status;
    for (tc_spool_rewind(standing); (status = tc_spool_read(standing, batch)) == TC_OK;) {
        tc_record *records = tc_batch_records(batch);
        size_t kept = 0;
        for (size_t i = 0; i < tc_batch_count(batch); i++) {
            if (is_needed(window, &records[i]))
                records[kept++] = records[i];
        }
        batch->records.size = kept * sizeof *records;
        TC_TRY(hand_over(window));
    }
    return status == TC_END ? TC_OK : status;
}

tc_status pcut_end_piece(pcut_window *window)
{
    TC_TRY(hand_over(window));
    if (!window->pieces->are_only_counted)
        TC_TRY(write_standing(window));
    window->used_tracks.bits.size = 0;
    return window->pieces->end_piece(window->pieces->state, window->begin, window->end);
}

tc_status pcut_hold(pcut_window *window, size_t old_size, size_t size, const pcut_part *part)
{
    window->held_size += size - old_size;
    if (window->held_size <= TC_MAX_HELD_BYTES)
        return TC_OK;
    return tc_fail_limit(window->trace->context, part->position, TC_MAX_HELD_BYTES,
                         "bytes in open slices, counters and names");
}
