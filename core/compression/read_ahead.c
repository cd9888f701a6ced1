#include "core/compression/read_ahead.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

enum {
    BLOCK_SIZE = 1 << 17,
    RING_BLOCKS = 8
};

typedef struct block {
    tc_bytes unread;
    tc_decoding after; /* what follows these bytes */
    uint8_t data[BLOCK_SIZE];
} block;

/* One thread fills blocks and the other empties them. Only the counts need the lock. */
typedef struct ring {
    block blocks[RING_BLOCKS];
    size_t filled;
    size_t emptied;
} ring;

struct tc_read_ahead {
    tc_decompressor *decompressor;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool stopping;
    bool source_ended; /* the caller's alone */
    ring compressed;
    ring plain;
};

static block *block_to_fill(ring *queue)
{
    const bool full = queue->filled - queue->emptied == RING_BLOCKS;
    return full ? NULL : &queue->blocks[queue->filled % RING_BLOCKS];
}

static block *block_to_empty(ring *queue)
{
    return queue->filled == queue->emptied ? NULL : &queue->blocks[queue->emptied % RING_BLOCKS];
}

static void advance(tc_read_ahead *ahead, size_t *count)
{
    pthread_mutex_lock(&ahead->lock);
    ++*count;
    pthread_mutex_unlock(&ahead->lock);
    pthread_cond_signal(&ahead->changed);
}

/* Copies from the oldest block of a ring. The last block stays, to keep telling of the end. */
static tc_decoding copy_out(tc_read_ahead *ahead, ring *queue, block *oldest, tc_room *room)
{
    const size_t count = tc_bytes_take(&oldest->unread, room->data, room->size);
    *room = (tc_room){room->data + count, room->size - count};
    if (oldest->unread.size > 0)
        return TC_DECODING_ON;
    if (oldest->after != TC_DECODING_ON)
        return oldest->after;
    advance(ahead, &queue->emptied);
    return TC_DECODING_ON;
}

/* The thread's side. */

/* NULL once it is time to stop. */
static block *wait_for(tc_read_ahead *ahead, block *(*find)(ring *), ring *queue)
{
    pthread_mutex_lock(&ahead->lock);
    while (!ahead->stopping && !find(queue))
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    block *found = ahead->stopping ? NULL : find(queue);
    pthread_mutex_unlock(&ahead->lock);
    return found;
}

static int read_compressed(void *state, uint8_t *data, size_t size, size_t *got)
{
    tc_read_ahead *ahead = state;
    tc_room room = {data, size};
    tc_decoding after = TC_DECODING_ON;
    while (after == TC_DECODING_ON && room.size > 0) {
        block *oldest = wait_for(ahead, block_to_empty, &ahead->compressed);
        if (!oldest)
            return ECANCELED;
        after = copy_out(ahead, &ahead->compressed, oldest, &room);
    }
    *got = size - room.size;
    return after == TC_DECODING_READ_FAILED ? EIO : 0;
}

static void *decompress_all(void *state)
{
    tc_read_ahead *ahead = state;
    const tc_byte_source source = {read_compressed, ahead};
    tc_decoding after = TC_DECODING_ON;
    while (after == TC_DECODING_ON) {
        block *next = wait_for(ahead, block_to_fill, &ahead->plain);
        if (!next)
            break;
        tc_room room = {next->data, BLOCK_SIZE};
        after = tc_decompress(ahead->decompressor, source, &room);
        next->unread = (tc_bytes){next->data, BLOCK_SIZE - room.size};
        next->after = after;
        advance(ahead, &ahead->plain.filled);
    }
    return NULL;
}

/* The caller's side. */

static void feed(tc_read_ahead *ahead, tc_byte_source source, block *next)
{
    next->unread = (tc_bytes){next->data, 0};
    if (source.read(source.state, next->data, BLOCK_SIZE, &next->unread.size) != 0)
        next->after = TC_DECODING_READ_FAILED;
    else
        next->after = next->unread.size < BLOCK_SIZE ? TC_DECODING_DONE : TC_DECODING_ON;
    ahead->source_ended = next->after != TC_DECODING_ON;
    advance(ahead, &ahead->compressed.filled);
}

/* Waits for decompressed bytes, and keeps the thread supplied meanwhile. */
static block *wait_for_plain(tc_read_ahead *ahead, tc_byte_source source)
{
    block *plain = NULL;
    pthread_mutex_lock(&ahead->lock);
    while (!plain) {
        block *vacant = ahead->source_ended ? NULL : block_to_fill(&ahead->compressed);
        plain = block_to_empty(&ahead->plain);
        if (vacant) {
            pthread_mutex_unlock(&ahead->lock);
            feed(ahead, source, vacant);
            pthread_mutex_lock(&ahead->lock);
        } else if (!plain) {
            pthread_cond_wait(&ahead->changed, &ahead->lock);
        }
    }
    pthread_mutex_unlock(&ahead->lock);
    return plain;
}

tc_decoding tc_read_ahead_take(tc_read_ahead *ahead, tc_byte_source source, tc_room *room)
{
    tc_decoding decoding = TC_DECODING_ON;
    while (decoding == TC_DECODING_ON && room->size > 0)
        decoding = copy_out(ahead, &ahead->plain, wait_for_plain(ahead, source), room);
    return decoding;
}

/* The thread inherits a full signal mask, which leaves signals to the program's own threads. */
static bool start_thread(tc_read_ahead *ahead)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool started = pthread_create(&ahead->thread, NULL, decompress_all, ahead) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

static bool start(tc_read_ahead *ahead)
{
    if (pthread_mutex_init(&ahead->lock, NULL) != 0)
        return false;
    if (pthread_cond_init(&ahead->changed, NULL) == 0) {
        if (start_thread(ahead))
            return true;
        pthread_cond_destroy(&ahead->changed);
    }
    pthread_mutex_destroy(&ahead->lock);
    return false;
}

tc_status tc_read_ahead_start(tc_decompressor *decompressor, tc_read_ahead **ahead)
{
    *ahead = calloc(1, sizeof **ahead);
    if (!*ahead)
        return TC_ERR_MEMORY;
    (*ahead)->decompressor = decompressor;
    if (!start(*ahead)) {
        free(*ahead);
        *ahead = NULL;
    }
    return TC_OK;
}

void tc_read_ahead_stop(tc_read_ahead *ahead)
{
    if (!ahead)
        return;
    pthread_mutex_lock(&ahead->lock);
    ahead->stopping = true;
    pthread_mutex_unlock(&ahead->lock);
    pthread_cond_signal(&ahead->changed);
    pthread_join(ahead->thread, NULL);
    pthread_cond_destroy(&ahead->changed);
    pthread_mutex_destroy(&ahead->lock);
    free(ahead);
}
